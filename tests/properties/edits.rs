//! An edit against the plainest model of one.

use std::fs;

use agent_fuzz::{Rng, pick};
use serde_json::json;

use super::some;
use crate::support::{Project, Reply, Server};

const PIECES: [&str; 7] = ["a", "b", "c", " ", "é", "語", "\n"];
/// No edit names these, so each must survive: a byte order mark, and a byte that is not UTF-8.
const HEADS: [&[u8]; 3] = [b"", b"\xef\xbb\xbf", b"\xe9#"];

struct Case {
    head: &'static [u8],
    /// The file's one line ending, or `None` for a mixture.
    ending: Option<&'static str>,
    body: String,
    old: String,
    new: String,
    is_for_all: bool,
}

impl Case {
    fn new(rng: &mut Rng) -> Self {
        let ending = *pick(&[Some("\n"), Some("\r\n"), None], rng);
        let mut pieces = some(&PIECES, 30, rng);
        pieces.push("\n");
        let start = rng.usize(..pieces.len());
        let old = pieces[start..pieces.len().min(start + rng.usize(1..8))].concat();
        for piece in pieces.iter_mut().filter(|piece| **piece == "\n") {
            *piece = ending.unwrap_or(if rng.bool() { "\n" } else { "\r\n" });
        }
        Self {
            head: HEADS[rng.usize(..HEADS.len())],
            ending,
            body: pieces.concat(),
            old,
            new: some(&PIECES, 6, rng).concat(),
            is_for_all: rng.bool(),
        }
    }

    fn check(&self, after: &[u8]) {
        let Self { body, old, new, .. } = self;
        let after = str::from_utf8(after.strip_prefix(self.head).unwrap()).unwrap();
        let (plain, told) = (
            body.replace("\r\n", "\n"),
            format!("{old:?} to {new:?} in {body:?}"),
        );
        let is_ambiguous = plain.find(old) != plain.rfind(old) && !self.is_for_all;
        let edited = plain.replace(old, new);
        match self.ending {
            _ if is_ambiguous || old == new => assert_eq!(after, body, "{told}"),
            Some(ending) => assert_eq!(after, edited.replace('\n', ending), "{told}"),
            None => assert_eq!(after.replace("\r\n", "\n"), edited, "{told}"),
        }
    }
}

#[test]
fn an_edit_changes_what_it_names_and_no_other_byte_or_else_nothing() {
    agent_fuzz::cases(2, |rng| {
        let project = Project::new();
        let cases = Vec::from_iter((0..100).map(|name| (name.to_string(), Case::new(rng))));
        let mut reply = Reply::text("");
        for (path, case) in &cases {
            project.write(path, [case.head, case.body.as_bytes()].concat());
            let input = json!({
                "path": path,
                "old_text": case.old,
                "new_text": case.new,
                "replace_all": case.is_for_all,
            });
            reply = reply.and_call("edit", input);
        }
        project
            .turn(&Server::new([reply, Reply::text("Done.")]), &["-y"])
            .success();
        for (path, case) in &cases {
            case.check(&fs::read(project.root.join(path)).unwrap());
        }
    });
}
