//! Rules about shell lines.

use super::{
    Fate::{self, Asks, Denied, Runs},
    assert_all, bash,
};
use crate::support::Project;

/// No line that is held back may create the file `m`.
#[track_caller]
fn assert_lines(flags: &[&str], lines: &[&str], expected: Fate) {
    let project = Project::new();
    let calls: Vec<_> = lines.iter().map(|line| bash(line)).collect();
    assert_all(&project, flags, &calls, expected);
    assert!(expected == Runs || !(project.exists("m") || project.exists("../m")));
}

#[test]
fn an_allow_rule_must_cover_every_command() {
    let lines = [
        "cd . && touch m",
        "cd x || touch m",
        "cd .; touch m",
        "cd . & touch m",
        "cd . | touch m",
        "cd .\ntouch m",
        "cd $(touch m)",
        "cd \"$(touch m)\"",
        "cd `touch m`",
        "cd <(touch m)",
        "cd ${A:-$(touch m)}",
        "cd . # \\\ntouch m",
        "cd .\n\\touch m",
        "cd . <<E\n $(touch m)\nE",
        "cd . <<< $(touch m)",
        "(cd .; touch m)",
        "cd () { touch m; }; cd .",
        "A=$(touch m) cd .",
        "PATH=. cd .",
        "PATH=.; cd .",
        "# cd .",
    ];
    assert_lines(&["--allow", "bash(cd *)"], &lines, Asks);
}

#[test]
fn a_line_of_allowed_commands_runs() {
    let lines = [
        "ls | wc -l",
        "ls -a && (ls; ls) # touch m",
        "ls 2>&1 >/dev/null | wc",
        "ls '$(touch m); >m' \"$HOME\" $(ls)",
        "wc <<'E'\n$(touch m)\nE",
        "wc < .git/HEAD",
    ];
    assert_lines(
        &["--allow", "bash(ls*)", "--allow", "bash(wc*)"],
        &lines,
        Runs,
    );
}

#[test]
fn a_pattern_covers_the_command_that_it_names_and_no_other() {
    for (rule, covered, other) in [
        ("bash(ls*)", "'l's -a", "ls=1 touch m"),
        ("bash(ls*)", "ls", "lsd/run"),
        ("bash(git log *)", "git   log", "git logs"),
        ("bash(git status)", "git status", "git >/dev/null status -s"),
        ("bash(echo \"a b\")", "echo 'a b'", "echo a c"),
        ("Bash(ls:*)", "ls; ls -a", "lsof"),
        ("bash(echo test:*)", "echo test:unit", "echo tests"),
        (r"bash(ls \*.o)", "ls *.o", "ls -r src x.o"),
        (r"bash(ls \* *)", "ls *; ls * a", "ls a"),
        (r"bash(ls a\\*)", r"ls 'a\*'", r"ls 'a\b'"),
        ("bash(CI=1 ls*)", "CI=1 ls -a", "CI='1 ls' touch m"),
        ("bash(CI=* ls*)", "CI='a b' ls", "CI=1 touch m ls"),
    ] {
        assert_lines(&["--allow", rule], &[covered], Runs);
        assert_lines(&["--allow", rule], &[other], Asks);
    }
}

#[test]
fn a_redirect_is_judged_as_a_read_or_a_write() {
    let ask = ["--allow", "bash(ls*)", "--allow", "bash(cd *)"];
    assert_lines(
        &ask,
        &["ls > m", "ls 2>> m", "ls &> m", "ls >& m", "{ ls; } > m"],
        Asks,
    );
    assert_lines(
        &[&ask[..], &["--allow", "write(m)"]].concat(),
        &["ls > m"],
        Runs,
    );

    let edit = [&ask[..], &["--mode", "edit"]].concat();
    assert_lines(&edit, &["ls > m"], Runs);
    let lines = [
        "ls > ../m",
        "ls > ~/m",
        "ls > $HOME/m",
        "cd .. && ls > m",
        "ls < ../m",
        "ls > .git/m",
        "> m",
    ];
    assert_lines(&edit, &lines, Asks);
}

#[test]
fn the_rule_for_every_command_still_asks_about_protected_paths() {
    assert_lines(
        &["--allow", "bash"],
        &["for a in b; do ls > ../m; done"],
        Runs,
    );
    assert_lines(
        &["--allow", "bash"],
        &["ls > .git/m", "cd .git && ls > m"],
        Asks,
    );
}

#[test]
fn a_deny_rule_needs_to_match_only_one_command() {
    let flags = ["-y", "--allow", "bash", "--deny", "bash(touch *)"];
    let lines = [
        "ls && touch m",
        "echo $(touch m)",
        "A=1 /usr/bin/touch m",
        "'to'u\\ch m",
        "to\\\nuch m",
        ">/dev/null touch m",
        "if true; then touch m; fi",
        "env A=1 nice -n 1 touch m",
        "echo m | xargs touch",
        r"find . -maxdepth 0 -exec touch m \;",
        "sh -c 'ls; touch m'",
        "eval touch m",
    ];
    assert_lines(&flags, &lines, Denied);
    assert_lines(&flags, &["echo touch m", "cat <<E\ntouch m\nE"], Runs);
}

#[test]
fn deny_rules_about_files_cover_redirects() {
    let flags = ["-y", "--deny", "write(m)", "--deny", "read(.env)"];
    assert_lines(
        &flags,
        &["ls > m", "ls > \"$PWD/m\"", "sh -c 'ls > m'", "cat < .env"],
        Denied,
    );
}

#[test]
fn a_deny_rule_covers_its_command_with_any_further_arguments() {
    for rule in ["Bash(touch:*)", "bash(touch)", "bash(\"touch *\")"] {
        let flags = ["-y", "--deny", rule];
        assert_lines(&flags, &["touch", "touch m", "env touch m"], Denied);
        assert_lines(&flags, &["touchy m"], Runs);
    }
    assert_lines(
        &["-y", "--deny", "bash(echo 'a, b')"],
        &["echo a, b"],
        Denied,
    );
}
