//! The site that hosts a marketplace: forks and pull requests, through `gh` or as links.

use agent_protocol::text::printable;
use agent_system::process;
use tokio::process::Command;
use url::Url;

use crate::market::Remote;

const MAX_OUTPUT: usize = 64_000;

pub(super) struct Forge<'a> {
    remote: &'a Remote,
    /// The host, the owner and the repository's name.
    parts: Option<[String; 3]>,
}

impl<'a> Forge<'a> {
    pub(super) fn of(remote: &'a Remote) -> Self {
        let parts = parts(remote);
        Self { remote, parts }
    }

    /// Makes the user's fork, or finds the one that they have. An error is a sentence.
    pub(super) async fn fork(&self) -> Result<Remote, String> {
        let [host, owner, _] = self
            .parts
            .as_ref()
            .ok_or("It is not on a site with forks")?;
        let run = async |arguments: &[&str]| match gh(arguments).await {
            Some(outcome) => outcome.map_err(|cause| format!("Forking failed: {cause}")),
            None => Err("There is no `gh` on PATH to fork it with".to_owned()),
        };
        run(&["repo", "fork", &self.name(), "--clone=false"]).await?;
        let user = run(&["api", "user", "--hostname", host, "--jq", ".login"]).await?;
        let url = self.remote.url();
        let (before, after) = url.rsplit_once(&format!("{owner}/")).unwrap_or((url, ""));
        Remote::new(&format!("{before}{user}/{after}"), None)
    }

    /// The new pull request's address. `None` without `gh`.
    pub(super) async fn open(
        &self,
        base: &str,
        head: &str,
        title: &str,
        body: &str,
    ) -> Option<Result<String, String>> {
        let name = self.name();
        let place = [
            "pr", "create", "--repo", &name, "--base", base, "--head", head,
        ];
        gh(&[&place[..], &["--title", title, "--body", body]].concat()).await
    }

    /// Most sites answer a push with the address of a page that opens a request.
    pub(super) fn link(&self, base: &str, head: &str, remarks: &str) -> Option<String> {
        let from_server = remarks.lines().filter(|line| line.starts_with("remote:"));
        let mut words = from_server.flat_map(str::split_whitespace);
        let is_link = |word: &&str| word.starts_with("https://") && word.contains("publish");
        words.find(is_link).map(printable).or_else(|| {
            let [host, owner, name] = self.parts.as_ref()?;
            let page = format!("https://{host}/{owner}/{name}/compare");
            Some(format!("{page}/{base}...{head}?expand=1"))
        })
    }

    fn name(&self) -> String {
        match &self.parts {
            Some([host, owner, name]) if host == "github.com" => format!("{owner}/{name}"),
            Some(parts) => parts.join("/"),
            None => self.remote.public_url(),
        }
    }
}

pub(super) fn owner(remote: &Remote) -> Option<String> {
    parts(remote).map(|[_, owner, _]| owner)
}

fn parts(remote: &Remote) -> Option<[String; 3]> {
    let url = match remote.url() {
        _ if remote.is_local() => return None,
        url if url.contains("://") => Url::parse(url),
        short => Url::parse(&format!("ssh://{}", short.replacen(':', "/", 1))),
    };
    let url = url.ok()?;
    let path = url.path().trim_matches('/').trim_end_matches(".git");
    let (owner, name) = path.rsplit_once('/')?;
    Some([url.host_str()?, owner, name].map(str::to_owned))
}

/// `None` if it is not installed.
async fn gh(arguments: &[&str]) -> Option<Result<String, String>> {
    let mut command = Command::new(process::find_program("gh", None)?);
    // Away from the user's repository, to which it would add a remote.
    command.args(arguments).current_dir("/");
    let text = |bytes: &[u8]| printable(String::from_utf8_lossy(bytes).trim());
    Some(match process::run(command, Vec::new(), MAX_OUTPUT).await {
        Ok(output) if output.status.success() => Ok(text(&output.stdout)),
        Ok(output) => Err(format!("gh says \"{}\"", text(&output.stderr))),
        Err(error) => Err(format!("cannot run gh: {error}")),
    })
}
