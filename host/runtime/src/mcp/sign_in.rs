//! Signs the user in to a remote server and out of it, for `agent mcp` and `/mcp`.

use agent_bridges::mcp::{Definition, sign_in::SignIn};
use agent_core::Session;
use agent_protocol::{Answer, Asker, Expected, Inquiry, Level, Question};

use crate::{Error, plugins::Plugins};

/// A sign-in that waits for the user.
pub struct SigningIn {
    name: String,
    sign_in: SignIn,
}

impl SigningIn {
    pub(crate) async fn begin(
        plugins: &Plugins,
        name: &str,
        definition: &Definition,
    ) -> Result<Self, Error> {
        let url = url_of(name, definition)?;
        let sign_in = plugins.sign_ins.begin(url, definition.oauth()).await;
        Ok(Self {
            sign_in: sign_in.map_err(|problem| failed(name, &problem))?,
            name: name.to_owned(),
        })
    }

    pub fn page(&self) -> &str {
        self.sign_in.page.as_str()
    }

    /// Show the address too, since there may be no browser.
    pub fn open_page(&self) {
        _ = open::that_detached(self.page());
    }

    /// Waits for the browser, or for the address that it ended at. False if `pasted` gave up.
    pub async fn finish(self, pasted: impl Future<Output = Option<String>>) -> Result<bool, Error> {
        let Self { name, sign_in } = self;
        let address = tokio::select! {
            address = sign_in.address() => address.map_err(|problem| failed(&name, &problem))?,
            pasted = pasted => match pasted {
                Some(address) => address,
                None => return Ok(false),
            },
        };
        let finished = sign_in.finish(&address).await;
        finished.map_err(|problem| failed(&name, &problem))?;
        Ok(true)
    }
}

/// False if the user gave up.
pub(crate) async fn log_in(
    plugins: &Plugins,
    name: &str,
    definition: &Definition,
    session: &Session,
) -> Result<bool, Error> {
    if !session.attended() {
        let advice = format!("A sign-in needs a person. Run `agent mcp login {name}`.");
        return Err(Error::Usage(advice));
    }
    let sign_in = SigningIn::begin(plugins, name, definition).await?;
    sign_in.open_page();
    // Outside the dialog's border the address can be copied whole.
    session.notify(Level::Info, format!("To sign in, open\n{}", sign_in.page()));
    let question = Question::Inquiry(Inquiry::new(
        Asker::Agent,
        format!(
            "Waiting for you to sign in to `{name}` with the browser.\n\
             If that runs on another machine, paste the address that it ends at."
        ),
        Expected::Secret,
    ));
    let pasted = async {
        match session.ask(question).await? {
            Answer::Text { text } => Some(text),
            _ => None,
        }
    };
    sign_in.finish(pasted).await
}

pub(crate) fn log_out(
    plugins: &Plugins,
    name: &str,
    definition: &Definition,
) -> Result<String, Error> {
    let forgotten = plugins.sign_ins.forget(url_of(name, definition)?);
    Ok(match forgotten.map_err(Error::Failed)? {
        true => format!("Signed out of `{name}`."),
        false => format!("You were not signed in to `{name}`."),
    })
}

fn url_of<'a>(name: &str, definition: &'a Definition) -> Result<&'a str, Error> {
    definition.url().ok_or_else(|| {
        Error::Usage(format!(
            "`{name}` is a program, which has no sign-in. Put any key that it needs in its `env`"
        ))
    })
}

fn failed(name: &str, problem: &str) -> Error {
    Error::Failed(format!("cannot sign in to `{name}`: {problem}"))
}
