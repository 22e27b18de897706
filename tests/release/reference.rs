//! Completions and the manual page.

use crate::{
    assert_contains,
    support::{Project, Run},
};

#[test]
fn bash_completes_subcommands_flags_and_values() {
    let project = Project::new();
    project.write(
        "script",
        project.run(&["completions", "bash"]).success().stdout,
    );
    for (typed, expected) in [
        ("agent plugin pub", "publish\n"),
        ("agent --max", "--max-turns\n"),
        ("agent --output-format str", "stream-json\n"),
    ] {
        let complete = format!(
            r#". ./script; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _agent agent "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        let run = Run::of(project.program("bash").args(["-c", &complete]));
        assert_eq!(run.success().stdout, expected);
    }
}

#[test]
fn each_shell_gets_a_script_whatever_the_settings_say() {
    let project = Project::new();
    project.write(project.home.join("settings.json"), "broken");
    for shell in ["zsh", "Fish", "elvish", "powershell"] {
        let run = project.run(&["completions", shell]).success();
        assert_contains!(run.stdout, "trust-project");
    }
    project
        .run(&["completions", "csh"])
        .failure(2, "bash, elvish, fish");
}

#[test]
fn the_manual_page_has_every_flag_and_subcommand() {
    let project = Project::new();
    let page = project.run(&["man"]).success().stdout.replace(r"\-", "-");
    let help = project.run(&["--help"]).stdout;
    for flag in help
        .split([' ', '\n'])
        .filter(|word| word.starts_with("--"))
    {
        assert_contains!(page, flag);
    }
    for part in [
        ".TH AGENT 1",
        "agent plugin install ",
        "--accept-capabilities",
        "AGENT_HOME",
    ] {
        assert_contains!(page, part);
    }
}
