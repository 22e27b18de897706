//! Works out what a shell line would run, read and write.
//!
//! The grammar is made for editors, and forgives what bash reads otherwise. So only listed syntax
//! is accepted, every byte between its nodes is checked, and all else makes the line opaque.

#[cfg(test)]
mod fuzz;
mod redirect;
mod script;
#[cfg(test)]
mod tests;
mod word;
mod wrappers;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use agent_core::{
    ToolError,
    permissions::{Command, CommandLine},
};
use agent_system::Workspace;

use self::{
    redirect::Redirect,
    script::{Script, Simple},
    wrappers::Inner,
};

/// Just under what Linux allows one argument.
const MAX_BYTES: usize = 128_000;
/// For a broken pipeline the grammar takes memory that grows with the square, in one step.
const MAX_PIPES: usize = 2000;
/// Recovering from some syntax errors takes the grammar time that grows with the square.
const MAX_PARSE_TIME: Duration = Duration::from_secs(2);
/// How many commands and scripts may be found inside others.
const MAX_UNWRAPPED: usize = 500;
/// How many changes of directory are followed.
const MAX_FOLDERS: usize = 16;
/// After these, a relative path may start anywhere.
const MAY_CHANGE_FOLDER: [&str; 7] = ["cd", "pushd", "popd", "eval", "source", ".", "trap"];

pub(super) fn parse(text: &str, workspace: &Workspace) -> Result<CommandLine, ToolError> {
    let problem = match text {
        _ if text.trim().is_empty() => "The command is empty. Give one to run.",
        _ if text.contains('\0') => "The command has a NUL character. Write it as an escape.",
        _ if is_too_long(text) => "The command is too long. Put its text in a file with write.",
        _ => return analyse(text, workspace).ok_or_else(too_complex),
    };
    Err(ToolError(problem.to_owned()))
}

/// A program and its arguments that run with no shell, as the rules about commands see them.
pub fn command_line(arguments: &[String], workspace: &Workspace) -> Result<CommandLine, ToolError> {
    if arguments.first().is_none_or(String::is_empty) {
        return Err(ToolError(
            "The command names no program. Give one to run.".to_owned(),
        ));
    }
    let line = CommandLine {
        text: Vec::from_iter(arguments.iter().map(|word| quoted(word))).join(" "),
        commands: vec![Command {
            assignments: Vec::new(),
            words: arguments.to_vec(),
        }],
        ..CommandLine::default()
    };
    let deadline = Instant::now() + MAX_PARSE_TIME;
    complete(line, Script::default(), deadline, workspace).ok_or_else(too_complex)
}

/// A word as a person would type it into a shell.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "%+,-./:=@_".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn is_too_long(script: &str) -> bool {
    script.len() > MAX_BYTES || script.matches('|').count() > MAX_PIPES
}

fn too_complex() -> ToolError {
    ToolError("The command is too complex to check. Split it into simpler ones.".to_owned())
}

/// `None` where a limit would hide part of the line from deny rules.
fn analyse(text: &str, workspace: &Workspace) -> Option<CommandLine> {
    let deadline = Instant::now() + MAX_PARSE_TIME;
    let script = Script::parse(text, deadline)?;
    let line = CommandLine {
        text: text.to_owned(),
        commands: script.commands.iter().map(Simple::to_command).collect(),
        opaque: script.opaque || script.commands.is_empty(),
        ..CommandLine::default()
    };
    complete(line, script, deadline, workspace)
}

/// Adds what the line's commands run in turn, and every redirect.
fn complete(
    mut line: CommandLine,
    mut script: Script,
    deadline: Instant,
    workspace: &Workspace,
) -> Option<CommandLine> {
    line.nested = unwrap(&line.commands, &mut script, deadline)?;
    let commands = || line.commands.iter().chain(&line.nested);
    let moves = commands()
        .filter_map(|command| command.words.first())
        .any(|program| MAY_CHANGE_FOLDER.contains(&program.as_str()));
    let folders = folders(commands(), workspace);
    for redirect in &script.redirects {
        line.opaque |= moves && redirect.is_relative();
        add_redirect(&mut line, redirect, &folders, workspace);
    }
    Some(line)
}

/// The commands inside others, and the guesses. It adds their redirects to the script's.
fn unwrap(commands: &[Command], script: &mut Script, deadline: Instant) -> Option<Vec<Command>> {
    let mut nested = std::mem::take(&mut script.guesses);
    let mut pending: Vec<_> = commands
        .iter()
        .chain(&nested)
        .flat_map(wrappers::inside)
        .collect();
    for _ in 0..MAX_UNWRAPPED {
        let found = match pending.pop() {
            None => return Some(nested),
            Some(Inner::Command(command)) => vec![command],
            Some(Inner::Script(text)) if is_too_long(&text) => return None,
            Some(Inner::Script(text)) => {
                let inner = Script::parse(&text, deadline)?;
                script.redirects.extend(inner.redirects);
                let commands = inner.commands.iter().map(Simple::to_command);
                commands.chain(inner.guesses).collect()
            }
        };
        pending.extend(found.iter().flat_map(wrappers::inside));
        nested.extend(found);
    }
    None
}

/// The current directory, and where each `cd` in turn seems to lead from there.
fn folders<'a>(commands: impl Iterator<Item = &'a Command>, workspace: &Workspace) -> Vec<PathBuf> {
    let mut folder = workspace.cwd().to_owned();
    let mut folders = vec![folder.clone()];
    let moves = commands.filter_map(|command| match &command.words[..] {
        [program, .., to] if program == "cd" || program == "pushd" => Some(Path::new(to)),
        _ => None,
    });
    for to in moves.take(MAX_FOLDERS) {
        folder = if to.starts_with("~") {
            to.to_owned()
        } else {
            folder.join(to)
        };
        folders.push(folder.clone());
    }
    folders
}

fn add_redirect(
    line: &mut CommandLine,
    redirect: &Redirect,
    folders: &[PathBuf],
    workspace: &Workspace,
) {
    for folder in folders {
        match workspace.target(redirect.path_from(folder)) {
            Ok(target) => {
                // Bash opens sockets for some of these, and others differ from process to process.
                line.opaque |=
                    target.named.starts_with("/dev") || target.named.starts_with("/proc");
                let access = redirect.access(target);
                if !line.redirects.contains(&access) {
                    line.redirects.push(access);
                }
            }
            Err(_) => line.opaque = true,
        }
    }
}
