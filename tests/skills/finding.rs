//! Where skills come from, and how they reach the model.

use super::*;

#[test]
fn only_names_and_descriptions_are_sent_until_a_skill_is_asked_for() {
    let project = Project::new();
    assert_lacks!(send(&project, "Go.", &[]).0.tool_names().join(" "), "skill");

    let folders = [
        project.home.join("skills/s0"),
        project.user.join(".agents/skills/s1"),
        project.user.join(".claude/skills/s2"),
        ".agent/skills/s3".into(),
        ".agents/skills/s4".into(),
        ".claude/skills/team/s5".into(),
        write_kit(&project).join("skills/s6"),
    ];
    for (n, folder) in folders.into_iter().enumerate() {
        let head = format!("description: Does job {n}.");
        write_skill(&project, folder, &head, &format!("Secret step {n}."));
    }
    assert_lacks!(send(&project, "Go.", &[]).0.text(), "Does job 6.");
    project.trust_plugin("kit");
    let (request, told) = send(&project, "Go.", &[]);
    assert_eq!(told, "");
    assert_lacks!(request.text(), "Secret step");
    let results = project.calls(&[], &Vec::from_iter((0..7).map(|n| open(&format!("s{n}")))));
    for (n, result) in results.iter().enumerate() {
        assert_contains!(request.text(), format!("- s{n}: Does job {n}."));
        assert_contains!(result, format!("Secret step {n}."));
    }

    let without = send(&project, "Go.", &["--no-project"]).0.text();
    let listed = Vec::from_iter((0..7).filter(|n| without.contains(&format!("Does job {n}."))));
    assert_eq!(listed, [0, 1, 2, 6]);
}

#[test]
fn a_file_as_people_write_it_loads_and_a_broken_one_is_named() {
    let project = Project::new();
    let file = "\u{feff}---\nName: PDF Forms\ndescription: Use when: a form\n  needs filling\n\
        when_to_use: 'Also for scans.'\nmetadata:\n  name: other\n---\n\nFill it.\n";
    project.write(".claude/skills/a/skill.md", file.replace('\n', "\r\n"));
    project.write(".claude/skills/a/examples/SKILL.md", "Not a skill.");
    project.write(".claude/skills/bare/SKILL.md", "# Tidy up\nSweep.");
    project.write(".claude/skills/README.md", "About these.");
    project.write(".claude/skills/open/SKILL.md", "---\nname: open\nBody.");
    project.write(".claude/skills/empty/SKILL.md", "\n");
    project.write(".claude/skills/wide/SKILL.md", b"\xff\xfea\0");
    for (name, head) in [
        ("unsure", "disable-model-invocation: maybe"),
        ("unread", "description: d\n  disable-model-invocation: true"),
        ("nameless", "name: '???'"),
    ] {
        write_skill(&project, format!(".claude/skills/{name}"), head, "Body.");
    }
    let (request, told) = send(&project, "Go.", &[]);
    assert_contains!(
        request.text(),
        r#"Skills:\n- pdf-forms: Use when: a form needs filling Also for scans.\n- bare: Tidy up""#
    );
    for cause in [
        "open/SKILL.md: its front matter never ends",
        "empty/SKILL.md: it is empty",
        "wide/SKILL.md: ",
        "unsure/SKILL.md: its `disable-model-invocation` must be true or false",
        "unread/SKILL.md: its `disable-model-invocation` would have no effect",
        "nameless/SKILL.md: give it a name",
    ] {
        assert_contains!(told, cause);
    }
}

#[test]
fn the_users_skill_keeps_its_name_and_a_copy_counts_once() {
    let project = Project::new();
    let mine = write_skill(&project, project.user.join("dotfiles/a"), "", "Mine.");
    for shelf in [".agents/skills", ".claude/skills"] {
        std::fs::create_dir_all(project.user.join(shelf)).unwrap();
        symlink(&mine, project.user.join(shelf).join("a")).unwrap();
    }
    write_skill(&project, ".claude/skills/a", "", "The project's.");
    let kit = write_kit(&project);
    write_skill(&project, kit.join("skills/a"), "", "As approved.");
    project.trust_plugin("kit");
    write_skill(&project, kit.join("skills/a"), "", "Changed since.");
    assert_contains!(
        send(&project, "Go.", &[]).0.text(),
        r#"Skills:\n- a: Mine.\n- project:a: The project's.\n- kit:a: As approved.""#
    );
    let results = project.calls(&[], &[open("A"), open("kit:a"), open("b")]);
    assert_contains!(results[0], format!("start at {}\n\nMine.", mine.display()));
    assert_contains!(results[1], "As approved.");
    assert_contains!(results[2], "There is no skill `b`. The nearest are: a,");
}

#[test]
fn skills_are_found_from_the_current_directory_up_to_the_root() {
    let project = Project::new();
    write_skill(&project, ".agents/skills/top", "", "Top.");
    write_skill(&project, "web/.agents/skills/near", "", "Near.");
    write_skill(&project, "api/.agents/skills/far", "", "Far.");
    let mut command = project.command(&["-p", "/skills"]);
    let run = Run::of(command.current_dir(project.root.join("web"))).success();
    assert_eq!(
        run.stdout,
        "near  project  skill  Near.\ntop   project  skill  Top.\n"
    );
}

#[test]
fn a_long_skill_says_where_it_goes_on() {
    let project = Project::new();
    let body = String::from_iter((1..9000).map(|n| format!("Step {n}.\n")));
    write_skill(
        &project,
        project.home.join("skills/long"),
        "name: long",
        &body,
    );
    let first = project.calls(&[], &[open("long")]).remove(0);
    let (shown, note) = first
        .split_once("[It goes on. For the rest, read ")
        .unwrap();
    let (path, offset) = note
        .trim_end_matches(".]")
        .split_once(" with offset ")
        .unwrap();
    let input = json!({ "path": path, "offset": offset, "limit": 1 });
    let next = format!("\tStep {}.", shown.matches("Step ").count() + 1);
    assert_contains!(project.call(&[], "read", input), next);
}

#[test]
fn a_skill_that_is_written_during_a_turn_can_be_used_in_it() {
    let write = |text| {
        let input = json!({ "path": ".agent/skills/new/SKILL.md", "content": text });
        ("write", input)
    };
    let as_elsewhere = ("Skill", json!({ "skill": "new", "args": "now" }));
    let calls = [write("Fresh."), open("new"), write("Go $1."), as_elsewhere];
    let results = Project::new().calls(&["-y"], &calls);
    assert_contains!(results[1], "Fresh.");
    assert_contains!(results[3], "Go now.");
}

#[test]
fn settings_turn_off_a_skill_or_all_of_an_owners() {
    let project = Project::new();
    write_skill(&project, project.home.join("skills/a"), "", "First.");
    write_skill(&project, project.home.join("skills/b"), "", "Second.");
    write_skill(&project, ".agent/skills/c", "", "Third.");
    project.settings(&json!({ "skills": { "disabled": ["project:*"] } }));
    let run = |line| project.run(&["-p", line]).success().stdout;
    assert_eq!(run("/skills disable A"), "The skill `a` is disabled.\n");
    let (request, _) = send(&project, "/a", &[]);
    assert_eq!(said(&request), "/a");
    assert_contains!(request.text(), r#"Skills:\n- b: Second.""#);
    assert_contains!(project.calls(&[], &[open("a")])[0], "There is no skill `a`");
    assert_contains!(run("/skills"), "a  user     disabled  First.");

    assert_eq!(run("/skills enable a"), "The skill `a` is enabled.\n");
    assert_contains!(run("/skills enable c"), "overrules it");
}
