//! Files as editors save them, in folders as people name them.

use std::fs;

use serde_json::json;

use super::write_keeper;
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

const FILES: [(&str, &str); 6] = [
    (
        ".agent/settings.json",
        "{\n  // 注释\n  \"permissions\": { \"deny\": [\"write(мои заметки/**)\"] },\n}\n",
    ),
    ("AGENTS.md", "# Правила\n\n日本語で答える。\n"),
    (
        ".agent/skills/tidy/SKILL.md",
        "---\nname: tidy\ndescription: >\n  Räumt auf,\n  بسرعة\n---\nΒήμα ένα.\nΒήμα δύο.\n",
    ),
    (
        ".agent/agents/critic.md",
        "---\nname: critic\ndescription: 批评家\ntools: read\n---\nBe frank.\n",
    ),
    (
        "../.agent ü 家/plugins/keeper/plugin.json",
        "{\n  \"name\": \"keeper\",\n  \"version\": \"1.0.0\",\n  \"description\": \"שלום\",\n  \
         \"main\": \"plugin.js\",\n  \"capabilities\": { \"hooks\": [\"tool_call\"] }\n}\n",
    ),
    ("l'été 2026/メモ 1.txt", "один\nдва\nтри\n"),
];

/// A user whose home and workspace have spaces, quotes, brackets and other scripts in their names.
fn abroad() -> Project {
    let mut project = Project::new();
    let user = project.user.join("Zoë O'Neil");
    let root = user.join("Мой проект [v2] #1 & 100% $x");
    fs::create_dir(&user).unwrap();
    fs::rename(&project.root, &root).unwrap();
    (project.home, project.root) = (user.join(".agent ü 家"), root);
    project.user = user;
    project
}

/// All that the model is sent in a turn that uses each file, and the file that it edits.
fn outcome(project: &Project, save: fn(&str) -> String) -> (String, String) {
    write_keeper(project, "héllo");
    for (path, text) in FILES {
        project.write(path, save(text));
    }
    project.trust_plugin("keeper");
    let edited = FILES[5].0;
    let edit = json!({ "path": edited, "old_text": "один\nдва", "new_text": "1\n2" });
    let calls = Reply::call("hello", json!({}))
        .and_call("skill", json!({ "name": "tidy" }))
        .and_call("write", json!({ "path": "мои заметки/a", "content": "" }))
        .and_call("edit", edit);
    let server = Server::new([calls, Reply::text("Done.")]);
    project.turn(&server, &["-y"]).success();
    (server.last_request().text(), project.read(edited))
}

#[test]
fn each_kind_of_file_gives_the_same_result_however_it_was_saved() {
    let project = abroad();
    let (clean, _) = outcome(&project, str::to_owned);
    let parts = [
        "日本語で答える。",
        "Räumt auf, بسرعة",
        "Βήμα δύο.",
        "批评家",
    ];
    for part in parts.into_iter().chain(["héllo", "the deny rule"]) {
        assert_contains!(clean, part);
    }
    let ways: [fn(&str) -> String; 4] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().to_owned(),
    ];
    for save in ways {
        assert_eq!(
            outcome(&project, save),
            (clean.clone(), save("1\n2\nтри\n"))
        );
    }
}

#[test]
fn markdown_whose_lines_end_in_carriage_returns_alone_gives_the_same_result() {
    let project = abroad();
    let clean = outcome(&project, str::to_owned);
    let save = |text: &str| match text.starts_with(['#', '-']) {
        true => text.replace('\n', "\r"),
        false => text.to_owned(),
    };
    assert_eq!(outcome(&project, save), clean);
}

#[test]
fn a_file_saved_as_utf_16_is_named_with_the_cause() {
    for (path, text) in FILES {
        let project = abroad();
        write_keeper(&project, "hi");
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        let path = project.write(path, Vec::from_iter(units.flat_map(u16::to_le_bytes)));
        let edit = json!({ "path": FILES[5].0, "old_text": "один", "new_text": "1" });
        let server = Server::new([Reply::call("edit", edit), Reply::text("Done.")]);
        let mut said = project.turn(&server, &["-y"]).stderr;
        said.extend(server.requests().iter().flat_map(|it| it.tool_results()));
        assert_contains!(said, path.file_name().unwrap().display());
        assert_contains!(said, "UTF-");
    }
}

#[test]
fn commands_searches_hooks_and_rewind_work_in_folders_with_any_name() {
    let project = abroad();
    project.share_compiled_code();
    let hook = json!({ "type": "command", "command": "touch \"$CLAUDE_PROJECT_DIR/hooked\"" });
    project.settings(&json!({ "hooks": { "PreToolUse": [{ "hooks": [hook] }] } }));
    let (path, text) = FILES[5];
    project.write(path, text);
    let calls = [
        ("bash", json!({ "command": "pwd; echo четыре >> l*/*.txt" })),
        ("grep", json!({ "pattern": "четыре" })),
        ("glob", json!({ "pattern": "**/メモ *.txt" })),
    ];
    let auto = crate::support::sandboxed().map(|_| "auto");
    for mode in ["ask"].into_iter().chain(auto) {
        let results = project.calls(&["-y", "--mode", mode, "-s", mode], &calls);
        assert_contains!(results[0], project.root.display());
        assert_contains!(results[1], path);
        assert_contains!(results[2], path);
        assert!(project.exists("hooked"));
        project.run(&["sessions", "rewind", mode, "1"]).success();
        assert_eq!(project.read(path), text);
    }
}
