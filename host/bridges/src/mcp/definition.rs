//! A server's settings, checked and with their variables filled in.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use agent_system::template;
use http::{HeaderName, HeaderValue};
use url::Url;

use super::{ServerSettings, Word, sign_in::OAuth};

const TIMEOUT: Duration = Duration::from_secs(300);
const STARTUP_TIMEOUT: Duration = Duration::from_secs(60);
const STARTUP_WAIT: Duration = Duration::from_secs(5);

/// What a definition takes from the agent around it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The workspace's root.
    pub folder: &'a Path,
    /// The variables that hold providers' keys.
    pub hidden_variables: &'a [String],
    /// The files of the plugin that brings the server.
    pub plugin_root: Option<&'a Path>,
}

/// Sessions with equal definitions share one server. It holds secrets, so it is not `Debug`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Definition {
    pub(super) name: String,
    pub(super) endpoint: Endpoint,
    pub(super) root: PathBuf,
    pub(super) secrets: Vec<String>,
    pub(super) timeout: Duration,
    pub(super) startup_timeout: Duration,
    pub(super) startup_wait: Duration,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Endpoint {
    Program(Program),
    Remote(Remote),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Program {
    pub(super) command: String,
    pub(super) args: Vec<String>,
    pub(super) folder: PathBuf,
    /// How its environment differs from the agent's. `None` removes a variable.
    pub(super) variables: BTreeMap<String, Option<String>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Remote {
    pub(super) url: String,
    pub(super) headers: Vec<(HeaderName, HeaderValue)>,
    pub(super) oauth: Option<OAuth>,
}

impl Definition {
    /// An error is a clause. It quotes no variable's value.
    pub fn new(name: &str, settings: &ServerSettings, context: Context) -> Result<Self, String> {
        let kind = settings.kind.as_deref().map(|kind| {
            let letters = kind.chars().filter(char::is_ascii_alphabetic);
            String::from_iter(letters).to_lowercase()
        });
        let endpoint = match (kind.as_deref(), &settings.command, &settings.url) {
            (Some("stdio"), Some(command), _) | (None, Some(command), None) => {
                Endpoint::Program(context.program(command, settings)?)
            }
            (Some("http" | "streamablehttp"), _, Some(url)) | (None, None, Some(url)) => {
                Endpoint::Remote(context.remote(url, settings)?)
            }
            (kind, command, _) => return Err(misfit(kind, command.is_some())),
        };
        let time = |given: Option<u32>| given.map(|given| Duration::from_millis(given.into()));
        // Some agents count these in seconds, and nobody means less than one.
        let limit = |given: Option<u32>| {
            let given = time(given.filter(|&given| given > 0))?;
            Some(if given.as_secs() == 0 {
                given * 1000
            } else {
                given
            })
        };
        Ok(Self {
            name: name.to_owned(),
            endpoint,
            root: context.folder.to_owned(),
            secrets: settings.secrets(),
            timeout: limit(settings.timeout).unwrap_or(TIMEOUT),
            startup_timeout: limit(settings.startup_timeout).unwrap_or(STARTUP_TIMEOUT),
            startup_wait: time(settings.startup_wait).unwrap_or(STARTUP_WAIT),
        })
    }

    pub fn url(&self) -> Option<&str> {
        match &self.endpoint {
            Endpoint::Program(_) => None,
            Endpoint::Remote(remote) => Some(&remote.url),
        }
    }

    pub fn oauth(&self) -> Option<&OAuth> {
        match &self.endpoint {
            Endpoint::Program(_) => None,
            Endpoint::Remote(remote) => remote.oauth.as_ref(),
        }
    }
}

fn misfit(kind: Option<&str>, has_command: bool) -> String {
    match kind {
        None if has_command => "it has both a `command` and a `url`; remove one".to_owned(),
        None => "it needs a `command` or a `url`".to_owned(),
        Some("stdio") => "its `type` is `stdio`, so it needs a `command`".to_owned(),
        Some("http" | "streamablehttp") => "its `type` is `http`, so it needs a `url`".to_owned(),
        Some("sse") => "the older SSE transport is not supported; set its `type` to `http` and \
            its `url` to the server's streamable HTTP address, which often ends in /mcp"
            .to_owned(),
        Some(other) => format!("`{other}` is not a `type`; write `stdio` or `http`"),
    }
}

impl Context<'_> {
    fn program(self, command: &str, settings: &ServerSettings) -> Result<Program, String> {
        let hidden = self.hidden_variables.iter();
        let mut variables = BTreeMap::from_iter(hidden.map(|name| (name.clone(), None)));
        variables.extend(self.own().map(|(name, path)| (name.into(), Some(path))));
        for (name, value) in &settings.env {
            variables.insert(name.clone(), Some(self.word(value)?));
        }
        let args = settings.args.iter().flatten().map(|arg| self.word(arg));
        let cwd = settings.cwd.as_deref().map(|cwd| self.path(cwd));
        Ok(Program {
            command: self.path(command.trim())?,
            args: args.collect::<Result<_, _>>()?,
            folder: (cwd.transpose()?).map_or(self.folder.to_owned(), |cwd| self.folder.join(cwd)),
            variables,
        })
    }

    fn remote(self, written: &str, settings: &ServerSettings) -> Result<Remote, String> {
        let url = self.expand(written.trim())?;
        if !Url::parse(&url).is_ok_and(|url| ["http", "https"].contains(&url.scheme())) {
            return Err(format!("`{written}` is not a URL; start it with https://"));
        }
        let header = |(name, value): (&String, &Word)| {
            let value = HeaderValue::try_from(self.word(value)?.trim());
            let header = HeaderName::try_from(name.trim()).ok().zip(value.ok());
            header.ok_or_else(|| format!("the header `{name}` has a character that none may have"))
        };
        let headers = settings.headers.iter().map(header);
        let mut oauth = settings.oauth.clone();
        let client = oauth.iter_mut();
        let client = client.flat_map(|it| [&mut it.client_id, &mut it.client_secret]);
        for text in client.flatten() {
            *text = self.expand(text)?;
        }
        Ok(Remote {
            url,
            headers: headers.collect::<Result<_, String>>()?,
            oauth,
        })
    }

    /// The variables that the agent adds.
    fn own(self) -> impl Iterator<Item = (&'static str, String)> {
        let paths = [
            ("CLAUDE_PROJECT_DIR", Some(self.folder)),
            ("CLAUDE_PLUGIN_ROOT", self.plugin_root),
        ];
        let paths = paths.into_iter();
        paths.filter_map(|(name, path)| Some((name, path?.display().to_string())))
    }

    fn word(self, word: &Word) -> Result<String, String> {
        self.expand(&word.to_string())
    }

    fn path(self, text: &str) -> Result<String, String> {
        match text.strip_prefix("~/") {
            Some(rest) => self.expand(&format!("${{HOME}}/{rest}")),
            None => self.expand(text),
        }
    }

    fn expand(self, text: &str) -> Result<String, String> {
        let expanded = template::expand(text, |name| {
            let own = self.own().find(|(own, _)| *own == name);
            own.map(|(_, path)| path).or_else(|| env::var(name).ok())
        });
        expanded.map_err(|name| {
            format!("it needs the variable {name}; set that, then start agent again")
        })
    }
}
