//! Finds danger in a whole line: in its commands, in how they are joined, and in nested scripts.

use crate::{
    paths,
    programs::{Invocation, among},
    shell::{self, Command, Link, MOST_DEPTH, SUBSTITUTION},
};

const SHELLS: &str = "sh bash zsh dash ksh fish";
const INTERPRETERS: &str = "python python3 perl ruby node php eval source .";
const DATABASES: &str = "psql mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client mongo mongosh";
const DOWNLOAD: &str = "runs a script straight from the network";

/// What the line would do, in words that follow "This command".
pub(crate) fn danger(line: &str) -> Option<String> {
    in_script(line, ".", 0)
}

fn in_script(source: &str, folder: &str, depth: usize) -> Option<String> {
    match shell::parse(source).filter(|_| depth <= MOST_DEPTH) {
        Some(commands) if is_fork_bomb(source, &commands) => Some("is a fork bomb".to_owned()),
        Some(commands) => in_commands(&commands, folder, depth),
        None => Some("nests too deeply to be checked".to_owned()),
    }
}

fn in_commands(commands: &[Command], start: &str, depth: usize) -> Option<String> {
    let mut folder = start.to_owned();
    for pipeline in commands.split_inclusive(|command| command.link != Link::Pipe) {
        let each = || {
            pipeline
                .iter()
                .find_map(|it| in_command(it, &folder, depth))
        };
        if let Some(danger) = in_pipeline(pipeline).or_else(each) {
            return Some(danger);
        }
        let last = pipeline.last()?;
        let run = Invocation::of(&last.words);
        if run.program == "cd" {
            folder = paths::resolve(&folder, run.operands().next().unwrap_or("~"));
        }
        // Without `&&`, what follows also runs if the `cd` failed.
        if last.link != Link::And && !paths::is_precious(&folder) {
            start.clone_into(&mut folder);
        }
    }
    None
}

fn in_command(command: &Command, folder: &str, depth: usize) -> Option<String> {
    if let Some(disk) = command.writes.iter().find(|path| paths::is_disk(path)) {
        return Some(format!("overwrites the disk {disk}"));
    }
    let run = Invocation::of(&command.words);
    let script = match run.program {
        "eval" => Some(run.arguments.join(" ")),
        shell if among(SHELLS, shell) && run.has('c', "--command") => run
            .operands()
            .find(|word| *word != "pipefail")
            .map(str::to_owned),
        shell if among(SHELLS, shell) => Some(command.input.clone()),
        _ => None,
    };
    run.danger(folder)
        .or_else(|| in_commands(&command.nested, folder, depth))
        .or_else(|| in_script(&script?, folder, depth + 1))
}

fn in_pipeline(pipeline: &[Command]) -> Option<String> {
    let mut downloading = false;
    for command in pipeline {
        let run = Invocation::of(&command.words);
        if among(SHELLS, run.program) || among(INTERPRETERS, run.program) {
            let script = run.operands().next();
            let from_pipe = script.is_none_or(|script| script == "-")
                || among(SHELLS, run.program) && run.has('s', "--stdin");
            let from_nested = script == Some(SUBSTITUTION) && command.nested.iter().any(downloads);
            if downloading && from_pipe || from_nested {
                return Some(DOWNLOAD.to_owned());
            }
        }
        downloading |= downloads(command);
    }
    let drops = pipeline.iter().any(is_database) && pipeline.iter().any(has_drop);
    drops.then(|| "drops or empties a database or a table".to_owned())
}

fn downloads(command: &Command) -> bool {
    among("curl wget", Invocation::of(&command.words).program)
}

fn is_database(command: &Command) -> bool {
    let run = Invocation::of(&command.words);
    let elsewhere = among("docker docker-compose podman kubectl ssh", run.program);
    among(DATABASES, run.program) || elsewhere && run.operands().any(|it| among(DATABASES, it))
}

fn has_drop(command: &Command) -> bool {
    let text = format!("{} {}", command.words.join(" "), command.input).to_ascii_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let is_drop =
        |pair: &[&str]| among("drop truncate", pair[0]) && among("database schema table", pair[1]);
    words.contains(&"dropdatabase") || words.windows(2).any(is_drop)
}

/// A function that pipes itself into itself.
fn is_fork_bomb(source: &str, commands: &[Command]) -> bool {
    commands.windows(2).any(|pair| {
        let [first, second] = [0, 1].map(|index| Invocation::of(&pair[index].words).program);
        pair[0].link == Link::Pipe
            && first == second
            && String::from_iter(source.split_whitespace())
                .contains(&format!("{first}(){{{first}|"))
    })
}
