//! Each subcommand, flag, slash command and setting is in the manual.

use std::{collections::BTreeSet, fs};

use serde_json::Value;

use super::{assert_none, found, pages};
use crate::support::{Project, Reply, Server, repository};

const FLAG: &str = r"(?:^|[\s`\[(])(--[a-z-]+|-[a-zA-Z])\b";

/// A command that has no subcommands, or `agent` itself.
struct Usage {
    words: String,
    /// Each in all its spellings.
    flags: Vec<BTreeSet<String>>,
}

fn flags(text: &str) -> BTreeSet<String> {
    found(FLAG, text).into_iter().map(str::to_owned).collect()
}

/// As `-h` gives them, from `words` down.
fn usages(project: &Project, words: &[&str]) -> Vec<Usage> {
    let help = project.run(&[words, &["-h"]].concat()).success().stdout;
    let options = found(r"(?m)^ +(-\w, --[a-z-]+|--[a-z-]+|-\w)\b", &help);
    let list = found(r"(?s)Commands:\n(.*?)\n\n", &help).concat();
    let below = found(r"(?m)^  (\S+)", &list);
    let mut all = Vec::from_iter((words.is_empty() || below.is_empty()).then(|| Usage {
        words: [&["agent"], words].concat().join(" "),
        flags: options.into_iter().map(flags).collect(),
    }));
    for name in below.into_iter().filter(|name| *name != "help") {
        all.extend(usages(project, &[words, &[name]].concat()));
    }
    all
}

#[test]
fn the_command_lines_page_has_exactly_the_subcommands_and_flags_of_the_binary() {
    let page = &pages()["docs/command-line.md"];
    let mut usages = usages(&Project::new(), &[]);
    let shared = usages.remove(0).flags;
    let tabled = flags(&found(r"(?m)^\| (`-.*?) \|", page).join(" "));
    assert_eq!(tabled, shared.iter().flatten().cloned().collect());

    let mut rows = found(r"(?m)^\| `(agent .*?)` \|", page);
    let mut faults = Vec::new();
    for Usage { words, flags: own } in usages {
        let is_its = |row: &&str| format!("{row} ").starts_with(&format!("{words} "));
        let Some(index) = rows.iter().position(is_its) else {
            faults.push(format!("there is no row for `{words}`"));
            continue;
        };
        let written = flags(rows.remove(index));
        let lacking = own
            .iter()
            .filter(|it| !shared.contains(it) && it.is_disjoint(&written));
        faults.extend(lacking.map(|flag| format!("the row for `{words}` lacks {flag:?}")));
        let invented = written
            .iter()
            .filter(|flag| !own.iter().any(|it| it.contains(*flag)));
        faults.extend(invented.map(|flag| format!("`{words}` has no {flag}")));
    }
    faults.extend(rows.iter().map(|row| format!("there is no `{row}`")));
    assert_none(&faults);
}

#[test]
fn every_slash_command_is_in_the_manual() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Ok.")]));
    let run = project
        .turn(&server, &["--output-format", "stream-json"])
        .success();
    let events = run.events().into_iter();
    let mut statuses = events.filter(|event| event["type"] == "status");
    let status = statuses.next_back().unwrap();
    let commands = status["commands"].as_array().unwrap();
    assert!(commands.len() > 20);

    let page = &pages()["docs/commands.md"];
    let listed = found(r"`/([a-z-]+)", page);
    let names = commands.iter().map(|it| it["name"].as_str().unwrap());
    let lacking = names.filter(|name| !listed.contains(name));
    assert_none(&Vec::from_iter(lacking.map(str::to_owned)));
}

/// The name of each property, at any depth.
fn properties<'a>(schema: &'a Value, names: &mut BTreeSet<&'a str>) {
    let own = schema["properties"].as_object().into_iter().flatten();
    names.extend(own.map(|(name, _)| name.as_str()));
    match schema {
        Value::Object(fields) => fields.values().for_each(|it| properties(it, names)),
        Value::Array(items) => items.iter().for_each(|it| properties(it, names)),
        _ => {}
    }
}

#[test]
fn every_setting_is_on_the_settings_page_or_one_that_it_links_to() {
    let pages = pages();
    let page = &pages["docs/settings.md"];
    let schema = fs::read(repository().join("docs/schemas/settings.json")).unwrap();
    let schema: Value = serde_json::from_slice(&schema).unwrap();
    let words = |text: &str| {
        let code = found("`([^`\n]+)`", text).join(" ");
        BTreeSet::from_iter(found(r"([\w$]+)", &code).into_iter().map(str::to_owned))
    };
    let mut known = words(page);
    let top = schema["properties"].as_object().unwrap().keys();
    assert_none(&Vec::from_iter(
        top.filter(|it| !known.contains(*it)).cloned(),
    ));

    for linked in found(r"\]\(([\w-]+\.md)", page) {
        known.extend(words(&pages[&format!("docs/{linked}")]));
    }
    let mut names = BTreeSet::new();
    properties(&schema, &mut names);
    assert!(names.len() > 50);
    names.retain(|name| !known.contains(*name));
    assert_none(&Vec::from_iter(names.into_iter().map(str::to_owned)));
}
