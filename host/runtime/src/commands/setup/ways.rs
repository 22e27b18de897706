//! The first question: where the model is to come from.

use agent_protocol::{Choice, Choices, Expected};
use agent_providers::{
    BUILT_INS, BuiltIn, KeySource, KnownProvider, LocalServer, Models, base_url,
};

use super::{Pick, Run, Setback};

pub(super) enum Way {
    /// A provider that has a key or an address.
    SetUp(String),
    Local(LocalServer),
    /// One that has no key yet.
    Hosted(&'static BuiltIn),
    Address,
    Demo,
}

impl Run<'_> {
    /// What is likeliest to work at once comes first.
    pub(super) async fn choose_way(&self) -> Option<Way> {
        self.show_step("Looking for local servers");
        let models = self.loader.models();
        let mut set_up = models.providers();
        set_up.retain(|provider| provider.is_set_up);
        let lacks_key = |it: &&BuiltIn| set_up.iter().all(|other| other.name != it.name);
        let hosted = BUILT_INS.iter().filter(|it| it.key_page.is_some());

        let mut ways = Vec::from_iter(set_up.iter().map(set_up_way));
        ways.extend(models.local_servers().await.into_iter().map(local_way));
        let has_none = ways.is_empty();
        ways.extend(hosted.filter(lacks_key).map(hosted_way));
        let any_server = "any that speaks OpenAI's Chat Completions";
        ways.push((Way::Address, Choice::new("Another server", any_server)));
        if self.session.history().messages().is_empty() {
            let tour = Choice::new(
                "No model yet",
                "take the tour, `agent demo`, which needs none",
            );
            ways.push((Way::Demo, tour));
        }

        let title = match has_none {
            true => "Set up a model. No key or local server was found",
            false => "Set up a model",
        };
        let (mut ways, options): (Vec<_>, Vec<_>) = ways.into_iter().unzip();
        let current = self.session.setup().model().unwrap_or_default();
        let current = title_of(current.split(':').next().unwrap_or_default());
        match self
            .pick(title, Choices::from_iter(options).on(current))
            .await
        {
            Pick::Chosen(index, _) => Some(ways.swap_remove(index)),
            _ => None,
        }
    }

    pub(super) async fn ask_for_address(&self) -> Result<String, Setback> {
        let question = "The server's address, such as http://127.0.0.1:8000/v1".to_owned();
        let typed = self.ask_for_text(question, Expected::Text).await?;
        base_url(&typed).map_err(Setback::failed)
    }

    pub(super) fn unused_name(&self) -> String {
        let settings = self.loader.settings();
        let numbered = (2..).map(|number| format!("local{number}"));
        let mut names = ["local".to_owned()].into_iter().chain(numbered);
        let unused = names.find(|name| !settings.providers.contains_key(name));
        unused.unwrap_or_default()
    }
}

pub(super) fn title_of(provider: &str) -> &str {
    let built_in = BuiltIn::named(provider).map(|built_in| built_in.title);
    (built_in.or(LocalServer::title_of(provider))).unwrap_or(provider)
}

fn set_up_way(provider: &KnownProvider) -> (Way, Choice) {
    let host = &provider.state;
    let detail = match &provider.key {
        Some(KeySource::Variable(variable)) => format!("at {host}, with the key in {variable}"),
        Some(KeySource::Saved) => format!("at {host}, with the saved key"),
        None => format!("at {host}"),
    };
    let choice = Choice::new(title_of(&provider.name), detail);
    (Way::SetUp(provider.name.clone()), choice)
}

fn local_way(server: LocalServer) -> (Way, Choice) {
    let models = match &server.models[..] {
        [] => "no model yet".to_owned(),
        [only] => only.id.clone(),
        several => format!("{} models", several.len()),
    };
    let detail = format!("running at {} with {models}", server.address());
    let choice = Choice::new(server.title, detail);
    (Way::Local(server), choice)
}

fn hosted_way(built_in: &'static BuiltIn) -> (Way, Choice) {
    let detail = match Models::can_sign_in(built_in.name) {
        true => "sign in with a browser, or paste a key",
        false => "paste a key",
    };
    (Way::Hosted(built_in), Choice::new(built_in.title, detail))
}
