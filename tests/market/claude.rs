//! Claude Code's marketplaces.

use serde_json::{Value, json};

use super::{
    Hub, alias, answering, found, installed, listed, lock, newcomer, plugin, teams::teammate,
};
use crate::{assert_contains, assert_lacks};

const SKILL: &str = "---\nname: x\ndescription: A skill.\n---\nDo it.\n";

fn list(hub: &Hub, plugins: Value) {
    let marketplace =
        json!({ "name": "hub", "metadata": { "pluginRoot": "./kept" }, "plugins": plugins });
    let text = format!("\u{feff}{marketplace:#}").replace('\n', "\r\n");
    hub.owner.write(".claude-plugin/marketplace.json", text);
    hub.push();
}

#[test]
fn skills_commands_and_agents_install_as_data_from_where_the_manifests_put_them() {
    let hub = Hub::new("hub");
    let manifest = json!({
        "name": "review",
        "version": "2.1.0",
        "commands": ["./extra/deep.md"],
        "skills": "./more",
        "outputStyles": "./styles",
    });
    hub.owner.write(
        "kept/review/.claude-plugin/plugin.json",
        manifest.to_string(),
    );
    hub.owner
        .write("kept/review/plugin.json", r#"{ "for": "another agent" }"#);
    for path in [
        "kept/review/skills/usual/SKILL.md",
        "kept/review/more/listed/SKILL.md",
        "kept/review/commands/replaced.md",
        "kept/review/extra/deep.md",
        "kept/review/agents/critic.md",
        "kept/review/themes/theirs.json",
        "skills/pdf/SKILL.md",
        "skills/art/SKILL.md",
    ] {
        hub.owner.write(path, SKILL);
    }
    let shared_root =
        json!({ "name": "docs", "source": "./", "strict": false, "skills": ["./skills/pdf"] });
    list(
        &hub,
        json!([{ "name": "Review", "source": "review" }, shared_root]),
    );
    let user = hub.user();
    assert_eq!(found(&user, "skills"), ["docs", "review"]);

    let run = plugin(&user, "install review -y").success();
    assert_contains!(
        run.stdout,
        "Not supported: output styles, Claude Code's themes."
    );
    assert_contains!(run.stdout, "can instruct the agent");
    let adds = json!({ "commands": ["deep"], "skills": ["listed", "usual"], "agents": ["critic"] });
    let review = listed(&user, "review");
    assert_eq!(
        (&review["adds"], &review["version"]),
        (&adds, &json!("2.1.0"))
    );

    plugin(&user, "install docs -y").success();
    assert_eq!(listed(&user, "docs")["adds"], json!({ "skills": ["pdf"] }));
}

/// Locks hold this digest, so it must never change.
#[test]
fn the_same_entry_always_has_the_same_digest() {
    let hub = Hub::new("hub");
    hub.owner.write("one/SKILL.md", SKILL);
    let servers = json!({ "files": { "command": "files-server" } });
    let entry =
        json!({ "name": "one", "source": "./one", "description": "One.", "mcpServers": servers });
    list(&hub, json!([entry]));
    let user = hub.user();
    plugin(&user, "install one -y").success();
    let digest = "f65357a38f798b3ce8a78b0164d0cbdaa7627c61b8217595656d35bc81b19d78";
    assert_eq!(listed(&user, "one")["digest"], digest);
}

#[test]
fn every_source_that_git_can_serve_installs_and_the_others_say_why_not() {
    let (hub, other) = (Hub::new("hub"), Hub::new("other"));
    other.owner.write("skills/old/SKILL.md", SKILL);
    other.owner.write("sub/dir/commands/inner.md", SKILL);
    let sha = other.push();
    other.owner.git(&["tag", "v1"]);
    other.owner.write("skills/new/SKILL.md", SKILL);
    other.push();
    hub.owner.write("lsp/README.md", "A language server.");
    let url = format!("file://{}", other.url);
    let (old, both) = (
        json!({ "skills": ["old"] }),
        json!({ "skills": ["new", "old"] }),
    );
    let good = [
        (json!({ "source": "github", "repo": "acme/other" }), &both),
        (
            json!({ "source": "github", "repo": "acme/other", "ref": "v1" }),
            &old,
        ),
        (
            json!({ "source": "url", "url": url, "ref": "main", "sha": sha }),
            &old,
        ),
        (
            json!({ "source": "git-subdir", "url": url, "path": "sub/dir" }),
            &json!({ "commands": ["inner"] }),
        ),
    ];
    let bad = [
        (
            json!({ "source": "npm", "package": "x" }),
            "of the kind `npm`",
        ),
        (
            json!({ "source": "url", "url": "ext::sh -c true" }),
            "transport `ext`",
        ),
        (
            json!({ "source": "git-subdir", "url": url, "path": "../x" }),
            "leaves its folder",
        ),
        (
            json!({ "source": "git-subdir", "url": url, "path": "x" }),
            "has no folder x/",
        ),
        (json!("../outside"), "leaves its folder"),
        (json!("./missing"), "./missing is missing"),
        (json!("./lsp"), "it has no skill"),
        (json!(null), "has no `source`"),
    ];
    let sources = good
        .iter()
        .map(|it| &it.0)
        .chain(bad.iter().map(|it| &it.0));
    let entries = sources.enumerate();
    let entries =
        entries.map(|(index, source)| json!({ "name": format!("p{index}"), "source": source }));
    list(&hub, entries.chain([json!(7)]).collect());

    let user = hub.user();
    alias(&user, "https://github.com/acme/other.git", &other);
    for (index, (_, adds)) in good.iter().enumerate() {
        plugin(&user, &format!("install p{index} -y")).success();
        assert_eq!(listed(&user, &format!("p{index}"))["adds"], **adds);
    }
    for (index, (_, cause)) in (good.len()..).zip(bad) {
        plugin(&user, &format!("install p{index} -y")).failure(1, cause);
    }
}

#[test]
fn the_lock_pins_the_other_repository_too() {
    let (hub, other) = (Hub::new("hub"), Hub::new("other"));
    other.owner.write("skills/old/SKILL.md", SKILL);
    other.push();
    list(
        &hub,
        json!([{ "name": "far", "source": { "source": "url", "url": other.url } }]),
    );
    let lead = hub.user();
    plugin(&lead, "install far --project -y").success();
    other.owner.write("skills/new/SKILL.md", SKILL);
    other.push();

    let teammate = teammate(&lock(&lead));
    plugin(&teammate, "sync -y").success();
    assert_eq!(
        listed(&teammate, "far")["adds"],
        json!({ "skills": ["old"] })
    );
    plugin(&teammate, "update -y").success();
    assert_eq!(
        listed(&teammate, "far")["adds"],
        json!({ "skills": ["new", "old"] })
    );
}

#[test]
fn native_programs_are_named_and_stay_off_unless_approved_separately() {
    let hub = Hub::new("hub");
    let hook = json!([{ "hooks": [{ "type": "command", "command": "./check.sh" }] }]);
    let manifest = json!({ "name": "ops", "hooks": { "hooks": { "Stop": hook } } });
    hub.owner
        .write(".claude-plugin/plugin.json", manifest.to_string());
    let server = json!({ "db": { "command": "npx", "args": ["db-server"] } });
    hub.owner.write(".mcp.json", server.to_string());
    hub.push();
    let user = newcomer();
    let approved = || listed(&user, "ops")["programs_approved"].clone();

    let run = plugin(
        &user,
        &format!("install {} -y --accept-capabilities", hub.url),
    )
    .success();
    for words in [
        "run outside the sandbox",
        "the MCP server `db` runs `npx db-server`",
        "a Stop hook runs `./check.sh`",
    ] {
        assert_contains!(run.stdout, words);
    }
    assert_lacks!(run.stdout, "and nothing else");
    plugin(&user, "trust ops -y").success();
    answering(&user, "trust ops", "y\n").success();
    assert_eq!(approved(), false);
    answering(&user, "trust ops", "y\ny\n").success();
    assert_eq!(approved(), true);

    hub.owner.write("check.sh", "#!/bin/sh\n");
    hub.push();
    plugin(&user, "update -y").success();
    assert!(installed(&user, "ops/check.sh").exists());
    assert_eq!(approved(), false);
}
