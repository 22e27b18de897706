//! The layers of settings, `agent config` and `agent trust`.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Run},
};

const SHARED: &str = ".agent/settings.json";
const LOCAL: &str = ".agent/settings.local.json";

fn get(project: &Project, flags: &[&str], key: &str) -> String {
    Run::of(project.command(flags).args(["config", "get", key]))
        .stdout
        .trim()
        .to_owned()
}

#[test]
fn later_layers_win_and_deny_lists_add_up() {
    let project = Project::new();
    let layer = |name: &str| {
        let rules = [format!("bash({name})")];
        json!({ "model": name, "permissions": { "allow": rules, "deny": rules } })
    };
    project.settings(&layer("user"));
    assert_eq!(get(&project, &[], "model"), "user");
    project.write(SHARED, layer("project").to_string());
    assert_eq!(get(&project, &["--trust-project"], "model"), "project");
    project.write(LOCAL, layer("local").to_string());
    project.run(&["trust", "-y"]).success();
    assert_eq!(get(&project, &[], "model"), "local");
    assert_eq!(get(&project, &["--no-project"], "model"), "user");

    let with_env = |args: &[&str]| Run::of(project.command(args).env("AGENT_MODEL", "env")).stdout;
    assert_eq!(with_env(&["config", "get", "model"]), "env\n");
    assert_eq!(
        with_env(&["-m", "flag", "config", "get", "model"]),
        "flag\n"
    );

    assert_eq!(
        get(&project, &["--allow", "edit"], "permissions.allow"),
        r#"["bash(local)","edit"]"#
    );
    assert_eq!(
        get(
            &project,
            &["--set", "permissions.deny=[]", "--deny", "edit"],
            "permissions.deny"
        ),
        r#"["bash(user)","bash(project)","bash(local)","edit"]"#
    );
}

#[test]
fn files_load_as_people_save_them() {
    let project = Project::new();
    for text in [
        "\u{feff}{\"permissions\": {\"mode\": \"edit\"}}",
        "// mine\r\n{\r\n  /* why */ \"permissions\": {\"mode\": \"Edit\",},\r\n}\r\n\r\n",
    ] {
        project.write(project.home.join("settings.json"), text);
        assert_eq!(get(&project, &[], "permissions.mode"), "edit", "{text:?}");
    }
    for empty in ["", "\n", "// nothing yet\n"] {
        project.write(project.home.join("settings.json"), empty);
        assert_eq!(get(&project, &[], "permissions.mode"), "ask", "{empty:?}");
    }
}

#[test]
fn a_bad_file_is_named_with_its_place_and_never_written_over() {
    let project = Project::new();
    for (bytes, message) in [
        (
            &b"{\n  \"model\": \"a\"\n  \"x\": 1\n}"[..],
            "settings.json:2:15",
        ),
        (
            b"{\n  \"prompt\": { \"files\": \"a.md\" }\n}",
            "settings.json:2:24",
        ),
        (
            b"{ \"permissions\": { \"mode\": \"fast\" } }",
            "`fast` is not a mode",
        ),
        (
            b"{ \"permissions\": { \"deny\": [\"read(.env\"] } }",
            "`read(.env` is not a rule",
        ),
        (
            b"{ \"permissions\": [] }",
            "`permissions` must be an object",
        ),
        (b"[]", "an object"),
        (b"{ \"version\": 2 }", "Upgrade agent"),
        (b"\xff\xfe{\0}\0", "not UTF-8"),
    ] {
        let path = project.write(project.home.join("settings.json"), bytes);
        project.run(&["-p", "Go."]).failure(2, message);
        project
            .run(&["config", "set", "model", "x"])
            .failure(2, "settings.json");
        assert_eq!(fs::read(path).unwrap(), bytes);
    }
}

#[test]
fn an_unknown_key_gets_a_warning_that_names_the_nearest() {
    let project = Project::new();
    project.settings(&json!({
        "modle": "x",
        "deny": [],
        "permissions": { "Allow": [] },
        "providers": { "lab": { "base_url": "x" } },
    }));
    let warnings = project.run(&["config", "list"]).success().stderr;
    for nearest in [
        "model",
        "permissions.deny",
        "permissions.allow",
        "providers.lab.baseUrl",
    ] {
        assert_contains!(warnings, format!("Did you mean `{nearest}`?"));
    }
    project
        .run(&["config", "get", "permisions.mode"])
        .failure(2, "`permissions`");
    project
        .run(&["config", "get", "model"])
        .failure(1, "not set");
}

#[test]
fn set_changes_one_value_and_no_other_byte() {
    let project = Project::new();
    let before =
        "\u{feff}{\r\n\t// why\r\n\t\"model\":   \"a:b\", // note\r\n\t\"prompt\": {},\r\n}\r\n";
    let real = project.write(project.user.join("dotfiles/agent.json"), before);
    fs::create_dir(&project.home).unwrap();
    symlink(&real, project.home.join("settings.json")).unwrap();
    project.run(&["config", "set", "model", "c:d"]).success();
    assert_eq!(project.read(&real), before.replace("a:b", "c:d"));

    project
        .run(&["config", "set", "permissions.allow", r#"["bash(ls*)"]"#])
        .success();
    project
        .run(&["config", "set", "permissions.mode", "fast"])
        .failure(2, "not a mode");
    let listed = project.run(&["config", "list"]).stdout;
    assert_contains!(listed, "model = \"c:d\"\n");
    assert_contains!(listed, "permissions.allow = [\"bash(ls*)\"]\n");
    assert_contains!(listed, "permissions.mode = \"ask\"\n");
}

#[test]
fn a_project_only_narrows_until_its_exact_content_is_trusted() {
    let project = Project::new();
    let settings =
        json!({ "permissions": { "allow": ["bash"], "deny": ["bash(rm *)"] } }).to_string();
    project.write(SHARED, &settings);
    assert_contains!(project.bash(&[], "echo ran"), "Refused");
    assert_contains!(project.bash(&["-y"], "rm x"), "the deny rule");
    assert_contains!(
        project.run(&["config", "list"]).stderr,
        "skipped permissions.allow. Run `agent trust`"
    );

    let declined = project.run(&["trust"]).failure(1, "Did not trust");
    assert_contains!(declined.stdout, "permissions.allow = [\"bash\"]");
    Run::with_stdin(&mut project.command(&["trust"]), b"y\n").success();
    assert_eq!(project.bash(&[], "echo ran").trim(), "ran");

    project.write(SHARED, format!("{settings} "));
    assert_eq!(get(&project, &[], "permissions.allow"), "[]");
    project.write(SHARED, &settings);
    assert_eq!(get(&project, &[], "permissions.allow"), r#"["bash"]"#);
    project.run(&["untrust"]).success();
    assert_eq!(get(&project, &[], "permissions.allow"), "[]");
}

#[test]
fn no_project_can_set_providers_or_a_scripted_model() {
    let project = Project::new();
    let providers = json!({ "openai": { "baseUrl": "http://127.0.0.1:1/v1" } });
    project.write(
        SHARED,
        json!({ "model": "script:x", "providers": providers }).to_string(),
    );
    project.run(&["trust", "-y"]).success();
    let run = project
        .run(&["--trust-project", "config", "list"])
        .success();
    assert_lacks!(run.stdout, "127.0.0.1");
    assert_lacks!(run.stdout, "script:");
    assert_contains!(run.stderr, "skipped `providers`");
    let set = [
        "config",
        "set",
        "providers.lab.api",
        "chat",
        "--scope",
        "project",
    ];
    project.run(&set).failure(2, "--scope user");
}

#[test]
fn a_change_made_through_agent_keeps_trust_but_never_grants_it() {
    let project = Project::new();
    let set = |value| {
        project
            .run(&["config", "set", "model", value, "--scope", "local"])
            .success()
    };
    set("a:1");
    set("a:2");
    assert_eq!(get(&project, &[], "model"), "a:2");
    project.git(&["check-ignore", "-q", LOCAL]);

    project.write(LOCAL, r#"{ "permissions": { "allow": ["bash"] } }"#);
    assert_contains!(set("a:3").stderr, "agent trust");
    assert_eq!(get(&project, &[], "permissions.allow"), "[]");
}

#[test]
fn work_trees_share_trust_and_look_alikes_do_not() {
    let project = Project::new();
    let settings = r#"{ "model": "a:b" }"#;
    project.write(SHARED, settings);
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "Add settings"]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.git(&["clone", "-q", ".", "../clone"]);
    project.write("../forged/.git", project.read("../linked/.git"));
    project.write(format!("../forged/{SHARED}"), settings);
    project.run(&["trust", "-y"]).success();
    for (folder, model) in [("../linked", "a:b"), ("../clone", ""), ("../forged", "")] {
        assert_eq!(get(&project, &["-C", folder], "model"), model, "{folder}");
    }
}

#[test]
fn a_project_file_that_is_a_link_out_of_the_workspace_is_refused() {
    let project = Project::new();
    let outside = project.write(project.user.join("other.json"), "{}");
    fs::create_dir(project.root.join(".agent")).unwrap();
    symlink(&outside, project.root.join(SHARED)).unwrap();
    project
        .run(&["config", "set", "model", "x", "--scope", "project"])
        .failure(2, "leads outside");
    assert_eq!(project.read(outside), "{}");
}

#[test]
fn a_damaged_trust_record_trusts_nothing_and_can_be_replaced() {
    let project = Project::new();
    project.write(SHARED, r#"{ "model": "a:b" }"#);
    project.run(&["trust", "-y"]).success();
    for record in fs::read_dir(project.home.join("trust")).unwrap() {
        fs::write(record.unwrap().path(), "{\"version\": 1, \"sett").unwrap();
    }
    project
        .run(&["config", "get", "model"])
        .failure(1, "is damaged");
    project.run(&["trust", "-y"]).success();
    assert_eq!(get(&project, &[], "model"), "a:b");
}

#[test]
fn set_refuses_a_key_that_means_nothing_and_takes_a_model_id_with_dots() {
    let project = Project::new();
    let set = |key, value| project.run(&["config", "set", key, value]);
    set("permisions.mode", "plan").failure(2, "Did you mean `permissions`?");
    set("providers.lab.apiKey", "k").failure(2, "`providers.lab.apiKeyEnv`");
    set("permissions.deny", "read(.env)").failure(2, "expected a list");
    assert!(!project.home.join("settings.json").exists());
    set("providers.lab.models.qwen2.5.contextWindow", "32768").success();
    assert_eq!(
        get(&project, &[], "providers.lab.models"),
        r#"{"qwen2.5":{"contextWindow":32768}}"#
    );
}

#[test]
fn each_of_a_models_settings_can_be_set_even_where_its_id_has_dots() {
    let project = Project::new();
    for (field, value) in [
        ("contextWindow", "4096"),
        ("maxOutputTokens", "512"),
        ("tier", "small"),
        ("images", "false"),
        ("prices", r#"{"input":1.5,"output":2.5}"#),
        ("prices.cacheRead", "0.5"),
    ] {
        let key = format!("providers.lab.models.qwen3.5.{field}");
        project.run(&["config", "set", &key, value]).success();
        let got = project.run(&["config", "get", &key]).success();
        assert_eq!(got.stdout.trim(), value);
    }
}
