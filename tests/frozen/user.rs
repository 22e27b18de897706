//! Moves the frozen user, who had run release 0.1, into a scratch folder.

use agent_system::digest::Digest;

use super::{contents, frozen};
use crate::support::{Project, Server};

/// The model's server and the MCP server, as they were.
const ADDRESSES: [&str; 2] = ["127.0.0.1:33103", "127.0.0.1:34545"];

/// Only what says where things are changes: paths, the digests of paths that name files, and
/// addresses, which all become that of `server`.
pub(crate) fn restore(project: &Project, server: &Server) {
    let digest = |path: String| Digest::of(path).to_string();
    let places = |home: &str| {
        let repository = digest(format!("{home}/work/.git"))[..32].to_owned();
        [home.to_owned(), digest(format!("{home}/work")), repository]
    };
    let (then, now) = (places("/home/me"), places(project.user.to_str().unwrap()));
    let address = server.url().replace("http://", "");
    let moved = |text: &str| {
        let text = (ADDRESSES.iter()).fold(text.to_owned(), |it, old| it.replace(old, &address));
        (then.iter().zip(&now)).fold(text, |it, (old, new)| it.replace(old, new))
    };
    for (name, bytes) in contents(&frozen("user")) {
        let text = str::from_utf8(&bytes).map(|text| moved(text).into_bytes());
        project.write(project.user.join(moved(&name)), text.unwrap_or(bytes));
    }
    project.git(&["clone", "-q", "../market.bundle", "../market"]);
    project.share_compiled_code();
}
