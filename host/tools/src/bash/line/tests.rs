use agent_core::permissions::{Access, Command, CommandLine};
use agent_system::{Home, Workspace};
use tempfile::TempDir;

use super::{command_line, parse};

pub(super) fn in_workspace<T>(work: impl FnOnce(&Workspace) -> T) -> T {
    let scratch = TempDir::new().unwrap();
    let home = Home::at(&scratch.path().join("home")).unwrap();
    work(&Workspace::around(scratch.path(), &home).unwrap())
}

fn try_parse(text: &str) -> Result<CommandLine, String> {
    in_workspace(|workspace| parse(text, workspace)).map_err(|error| error.0)
}

fn try_arguments(arguments: &[&str]) -> Result<CommandLine, String> {
    let arguments = Vec::from_iter(arguments.iter().map(|&word| word.to_owned()));
    in_workspace(|workspace| command_line(&arguments, workspace)).map_err(|error| error.0)
}

fn texts(commands: &[Command]) -> Vec<String> {
    commands.iter().map(Command::to_string).collect()
}

#[test]
fn listed_syntax_yields_exactly_the_commands_that_would_run() {
    let cases: &[(&str, &[&str])] = &[
        ("ls -la", &["ls -la"]),
        (
            "a && b || c; d & e | f |& g\nh",
            &["a", "b", "c", "d", "e", "f", "g", "h"],
        ),
        ("(a; b) && { c; }", &["a", "b", "c"]),
        ("! a", &["a"]),
        ("\n a # b; c\n\n# d\ne\n", &["a", "e"]),
        ("# first\na", &["a"]),
        ("a b#c", &["a b#c"]),
        ("a \\\n  b &&\n c", &["a b", "c"]),
        (r#"'l's "a b" c\ d \;"#, &["ls a b c d ;"]),
        (r#"\rm "a\"\$b\n" 'it'\''s'"#, &[r#"rm a"$b\n it's"#]),
        (
            r#"a $B ${C} "$D $E/f" $? "x$" y$"#,
            &["a $B ${C} $D $E/f $? x$ y$"],
        ),
        ("a '$(b)' '`c`'", &["a $(b) `c`"]),
        ("a \"b\nc\" é", &["a b\nc é"]),
        (
            r#"a $(b $(c)) "x $(d)""#,
            &["a $(b $(c)) x $(d)", "b $(c)", "c", "d"],
        ),
        (
            "a *.rs [ab] {c,d} HEAD~1 -n 5",
            &["a *.rs [ab] {c,d} HEAD~1 -n 5"],
        ),
        (r"find . -exec wc {} \;", &["find . -exec wc {} ;"]),
        ("A=1 B='x y' a", &["A=1 B='x y' a"]),
        ("PATH=.; A= B=$(c); ls", &["PATH=.", "A= B=$(c)", "c", "ls"]),
        ("git >/dev/null push 2>&1 --force", &["git push --force"]),
        ("a && git >/dev/null push", &["a", "git push"]),
        ("a | git >&- push", &["a", "git push"]),
        (">/dev/null a b", &["a b"]),
        ("a <<< \"$(b)\"", &["a", "b"]),
        ("a <<EOF\nrm x\nEOF\nb", &["a", "b"]),
        ("a <<'EOF' | b\n$(rm x)\nEOF", &["a", "b"]),
        ("a <<-EOF && b\n\tx\n\tEOF\n", &["a", "b"]),
        (
            "a \"$(b <<'E'\n`x`\nE\n)\"",
            &["a $(b <<'E'\n`x`\nE\n)", "b"],
        ),
        ("printf '%s' $A; test -f a", &["printf %s $A", "test -f a"]),
    ];
    for (text, commands) in cases {
        let line = try_parse(text).unwrap();
        assert_eq!(texts(&line.commands), *commands, "{text:?}");
        assert!(!line.opaque, "{text:?}");
    }
}

#[test]
fn other_syntax_is_opaque() {
    for text in [
        "# only a comment",
        "> f",
        "ls 'open",
        "ls &&",
        "ls;; ls",
        "ls\r",
        "\u{feff}ls",
        "ls\u{a0}a",
        "l\\\ns",
        "{ls;}",
        "((ls))",
        "$A b",
        "l? a",
        "{ls,a}",
        "'git status'",
        "ls ${A:=b}",
        "ls ${!A}",
        "ls ${A@P}",
        "ls $((A))",
        "ls \"$[A]\"",
        "ls $\"a\"",
        "A[1]=b",
        "A=(b)",
        "[ -f a ]",
        "export A=b",
        "printf -v PATH .",
        "test -v 'a[$(b)]'",
        "ls > $A",
        "ls > a*",
        "ls > {a,b}",
        "ls > ~root/a",
        "ls >& '$(a)'",
        "ls <> a",
        "ls {A}>/dev/null",
        "ls 1<a >/dev/stdout",
        "ls <a >&0",
        "ls <a >/dev/stdin",
        "ls > /dev/tcp/localhost/1",
        "ls < //dev/./udp/localhost/1",
        "ls > /proc/self/cwd/a",
        "cd a && ls > b",
        "ls > b; builtin cd a",
        "cat <<EOF\n$A\nEOF",
        "cat <<EOF\nnever closed",
    ] {
        assert!(try_parse(text).unwrap().opaque, "{text:?}");
    }
}

pub(super) const HIDING_PLACES: [&str; 25] = [
    "for a in b; do rm x; done",
    "if a; then rm x; fi",
    "while a; do b; done > $(rm x)",
    "case a in b) rm x;; esac",
    "f() { rm x; }; f",
    "[[ -n $(rm x) ]]",
    "export A=$(rm x)",
    "ls <(rm x)",
    "ls `rm x`",
    r"ls `ls \`rm x\``",
    "ls \"`rm x`\"",
    "ls ${A:-$(rm x)}",
    "ls ${A#$(rm x)}",
    "ls \"${A:-`rm x`}\"",
    "r\\\nm x",
    "ls a\\\n#b; rm x",
    "ls \\ #; rm x",
    "ls\n\\rm x",
    r"ls $'\\'; rm x #'",
    "$'rm' x",
    "time { rm x; }",
    "cat <<EOF\n  $(rm x)\nEOF",
    "cat <<EOF\n`rm x`\nEOF",
    "cat <<EOF; rm x\na\nEOF",
    "cat <<E'O'F\nEOF\nrm x\nE'O'F",
];

#[test]
fn a_command_is_seen_wherever_it_stands() {
    for text in HIDING_PLACES {
        let line = try_parse(text).unwrap();
        let is_rm = |command: &Command| command.words == ["rm", "x"];
        let listed = line.commands.iter().any(is_rm);
        assert!(
            listed || (line.opaque && line.nested.iter().any(is_rm)),
            "{line:#?}"
        );
    }
}

#[test]
fn wrappers_are_looked_into() {
    for (text, wrapped) in [
        ("sudo rm x", true),
        ("/usr/bin/sudo -u root -- rm x", true),
        ("env -i A=b nice -n 5 nohup rm x", true),
        ("env -S 'rm x'", true),
        ("timeout -s KILL 5s rm x", true),
        ("a | xargs -I {} rm x", true),
        ("time command exec rm x", true),
        (r"find . -exec a {} + -execdir rm x \;", true),
        ("bash -o pipefail -ec 'a; sh -c \"rm x\"'", true),
        ("eval 'a &&' rm x", true),
        ("trap 'rm x' EXIT", true),
        ("echo rm x", false),
        ("sudo echo rm x", false),
        ("command -v rm x", false),
        ("sh script 'rm x'", false),
    ] {
        let nested = texts(&try_parse(text).unwrap().nested);
        assert_eq!(
            nested.contains(&"rm x".to_owned()),
            wrapped,
            "{text:?}: {nested:?}"
        );
    }
}

#[test]
fn redirects_are_reads_and_writes() {
    let cases: &[(&str, &[&str])] = &[
        (
            "a > b >> c 2> d &> e &>> f >| g >& h",
            &[">b", ">c", ">d", ">e", ">f", ">g", ">h"],
        ),
        ("a < b > 'c d'", &["<b", ">c d"]),
        (
            "a 2>&1 >&2 2>&- >/dev/null 2>/dev/stdout >/dev/stderr </dev/null",
            &[],
        ),
        ("a > 1", &[">1"]),
        ("a > '~/b'", &[">~/b"]),
        ("{ a; } > b; c $(d > e)", &[">b", ">e"]),
        ("cat > a <<EOF\nb > c\nEOF", &[">a"]),
        ("cat <<EOF > a\nb\nEOF", &[">a"]),
        ("sh -c 'a > b'", &[">b"]),
    ];
    for (text, expected) in cases {
        let line = try_parse(text).unwrap();
        let found = line.redirects.iter().map(|access| match access {
            Access::Write(target) => format!(">{target}"),
            other => format!("<{}", other.subject()),
        });
        assert_eq!(Vec::from_iter(found), *expected, "{text:?}");
        assert!(!line.opaque, "{text:?}");
    }
}

#[test]
fn a_line_that_cannot_be_checked_whole_is_an_error() {
    for (text, problem) in [
        (" \n".to_owned(), "empty"),
        ("a\0b".to_owned(), "NUL"),
        ("a".repeat(200_000), "too long"),
        ("a|".repeat(3000), "too long"),
        (
            format!("{}a{}", "$(".repeat(5000), ")".repeat(5000)),
            "too complex",
        ),
        ("sudo -a ".repeat(600) + "rm x", "too complex"),
    ] {
        assert!(try_parse(&text).unwrap_err().contains(problem), "{problem}");
    }
}

/// Bash is the judge. With no programs on its path, it names each one that it tries to run.
#[test]
fn bash_runs_nothing_but_the_commands_of_a_line_that_is_not_opaque() {
    const PIECES: [&str; 40] = [
        "a", "b", "c", "a ", "b ", " c", " ", " ", "\t", "\n", "\\\n", "\\", "\\ ", ";", "&&",
        "||", "|", "'", "''", "\"", "\"\"", "#", " #", "$", "$(", "$(b)", "(", ")", "{ ", "; }",
        "{", "}", "[", "]", "`", "=", "!", "2>&1", " <<E\n", "\nE\n",
    ];
    const PRELUDE: &str = "command_not_found_handle() { printf '%s\\0' \"$1\" >&9; }";
    let Some(bash) = agent_system::process::find_program("bash", None) else {
        return eprintln!("skipped: there is no bash");
    };
    let scratch = TempDir::new().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut compared = 0;
    while compared < 500 {
        let pieces = (0..random.usize(3..12)).map(|_| PIECES[random.usize(..PIECES.len())]);
        let text: String = pieces.collect();
        let Some(line) = try_parse(&text).ok().filter(|line| !line.opaque) else {
            continue;
        };
        let mut shell = std::process::Command::new(&bash);
        shell
            .arg("-c")
            .arg(format!("exec 9>&1 >/dev/null; {PRELUDE}\n{text}"));
        let ran = shell
            .env("PATH", scratch.path())
            .current_dir(&scratch)
            .output()
            .unwrap();
        for program in String::from_utf8(ran.stdout)
            .unwrap()
            .split_terminator('\0')
        {
            let starts = |command: &Command| command.words.first().is_some_and(|w| w == program);
            assert!(
                line.commands.iter().any(starts),
                "{text:?} ran {program:?}: {line:#?}"
            );
        }
        compared += 1;
    }
}

#[test]
fn an_argument_list_is_one_command_and_what_that_runs_in_turn() {
    let cases: &[(&[&str], &str, &[&str])] = &[
        (&["a", "b; c", "$(d)", ">e"], "a 'b; c' '$(d)' '>e'", &[]),
        (&["a", "", "it's"], r"a '' 'it'\''s'", &[]),
        (&["timeout", "5", "rm", "x"], "timeout 5 rm x", &["rm x"]),
        (
            &["sh", "-c", "env rm x"],
            "sh -c 'env rm x'",
            &["env rm x", "rm x"],
        ),
    ];
    for &(arguments, text, nested) in cases {
        let line = try_arguments(arguments).unwrap();
        assert_eq!(line.text, text);
        assert_eq!(texts(&line.commands), [arguments.join(" ")]);
        assert_eq!(texts(&line.nested), nested);
        assert!(!line.opaque && line.redirects.is_empty());
    }
    let line = try_arguments(&["sh", "-c", "a > f"]).unwrap();
    assert!(matches!(&line.redirects[..], [Access::Write(file)] if file.to_string() == "f"));
}

#[test]
fn an_argument_list_that_cannot_be_checked_is_an_error() {
    let pipes = "a|".repeat(3000);
    for (arguments, problem) in [
        (&[][..], "no program"),
        (&[""], "no program"),
        (&["sh", "-c", &pipes], "too complex"),
    ] {
        assert!(try_arguments(arguments).unwrap_err().contains(problem));
    }
    assert!(try_arguments(&["grep", &pipes]).is_ok());
}
