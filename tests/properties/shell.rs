//! Rules about commands against what bash really runs, which two stub programs record.

use std::fs::{self};

use agent_fuzz::{Rng, pick};
use serde_json::json;

use super::some;
use crate::support::{Project, Reply, Run, Server};

/// No line made of these names a real program, or a file in another folder.
const NOISE: [&str; 30] = [
    " ", "\t", "\n", "\\\n", "\\", "\\ ", ";", "&&", "||", "|", "'", "''", "\"", "\"\"", "#", " #",
    "$", "$(", "(", ")", "{ ", "; }", "`", "=", "!", "2>&1", " <<E\n", "\nE\n", "<<<", "\r",
];
const PLACES: [&str; 14] = [
    "yy @",
    "yy '@'",
    "yy \"@\"",
    "yy; @",
    "yy # @",
    "yy $(@)",
    "yy '$(@)'",
    "yy \\`@\\`",
    "yy ${A:-@}",
    "A=@ yy",
    "yy | (@)",
    "yy <<E\n@\nE",
    "yy <<'E'\n$(@)\nE",
    "yy >@",
];

/// A line in which `zz` stands somewhere, as a program, a file or only a word.
fn line(rng: &mut Rng) -> String {
    let places = some(&PLACES, 2, rng).into_iter();
    let mut line = places.fold("zz".to_owned(), |inner, place| place.replace('@', &inner));
    for _ in 0..rng.u8(..3) {
        let noise = *pick(&NOISE, rng);
        line.insert_str(rng.usize(..=line.len()), noise);
    }
    line
}

#[test]
fn bash_runs_no_program_and_writes_no_file_that_the_rules_do_not_allow() {
    agent_fuzz::cases(2, |rng| {
        let project = Project::new();
        let stubs = project.user.join("stubs");
        for name in ["yy", "zz"] {
            project.write_program(stubs.join(name), "#!/bin/sh\necho >>\"$0.ran\"\n");
        }
        let lines = Vec::from_iter((0..200).map(|_| line(rng)));
        let reply = lines.iter().fold(Reply::text(""), |reply, line| {
            reply.and_call("bash", json!({ "command": line }))
        });
        let server = Server::new([reply, Reply::text("Done.")]);
        let path = format!("{}:{}", stubs.display(), std::env::var("PATH").unwrap());
        let mut command = project.command_for(&server, &["-p", "Go.", "--allow", "bash(yy *)"]);
        Run::of(command.env("PATH", path)).success();

        assert!(
            project.read(stubs.join("yy.ran")).len() > 20,
            "too few lines were allowed"
        );
        assert!(!stubs.join("zz.ran").exists(), "{lines:#?}");
        let names = fs::read_dir(&project.root).unwrap();
        let names = Vec::from_iter(names.map(|entry| entry.unwrap().file_name()));
        assert_eq!(names, [".git"], "{lines:#?}");
    });
}
