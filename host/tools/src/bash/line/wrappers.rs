//! Finds what programs such as `sudo` and `sh -c` seem to run. Only deny rules see it, so where
//! there is doubt, every reading is offered.

use agent_core::permissions::Command;

use super::script::is_keyword;

/// After their options, these take a command.
const WRAPPERS: [&str; 19] = [
    "builtin",
    "busybox",
    "caffeinate",
    "chrt",
    "command",
    "doas",
    "env",
    "exec",
    "ionice",
    "nice",
    "nohup",
    "setsid",
    "stdbuf",
    "sudo",
    "taskset",
    "time",
    "timeout",
    "watch",
    "xargs",
];
const SHELLS: [&str; 7] = ["ash", "bash", "dash", "ksh", "sh", "su", "zsh"];
const FIND_ACTIONS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];
/// How many words of one command are tried as the program.
const MAX_READINGS: usize = 16;

pub(super) enum Inner {
    Command(Command),
    Script(String),
}

pub(super) fn inside(command: &Command) -> Vec<Inner> {
    let [program, arguments @ ..] = &command.words[..] else {
        return Vec::new();
    };
    match program.rsplit('/').next().unwrap_or(program) {
        "command"
            if arguments
                .first()
                .is_some_and(|flag| flag.eq_ignore_ascii_case("-v")) =>
        {
            Vec::new()
        }
        "eval" => vec![Inner::Script(without_dashes(arguments).join(" "))],
        "trap" => Vec::from_iter(
            without_dashes(arguments)
                .first()
                .cloned()
                .map(Inner::Script),
        ),
        "find" => found_by_find(arguments),
        name if SHELLS.contains(&name) => script_of_shell(arguments),
        name if WRAPPERS.contains(&name) || is_keyword(name) || program.contains('=') => {
            after_options(arguments)
        }
        _ => Vec::new(),
    }
}

/// A word after an option may be that option's value, or the program.
fn after_options(arguments: &[String]) -> Vec<Inner> {
    let mut readings = Vec::new();
    let mut may_be_value = false;
    for (index, word) in arguments.iter().enumerate() {
        let is_option = word.starts_with('-');
        let is_setting = word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit());
        if !is_option && !is_setting {
            readings.push(reading(&arguments[index..]));
            if !may_be_value || readings.len() == MAX_READINGS {
                break;
            }
        }
        may_be_value = is_option && word != "--" && !word.contains('=');
    }
    readings
}

/// `watch` and `env -S` take a whole line as one word.
fn reading(words: &[String]) -> Inner {
    match words {
        [line, ..] if line.contains(' ') => Inner::Script(words.join(" ")),
        _ => Inner::Command(Command {
            assignments: Vec::new(),
            words: words.to_vec(),
        }),
    }
}

fn script_of_shell(arguments: &[String]) -> Vec<Inner> {
    let asks_for_script =
        |word: &&String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let rest = arguments.iter().skip_while(|word| !asks_for_script(word));
    let scripts = rest.filter(|word| !word.starts_with('-')).take(2);
    scripts.cloned().map(Inner::Script).collect()
}

fn found_by_find(arguments: &[String]) -> Vec<Inner> {
    let actions = arguments
        .split(|word| FIND_ACTIONS.contains(&word.as_str()))
        .skip(1);
    let commands = actions.filter_map(|rest| rest.split(|word| word == ";" || word == "+").next());
    commands.map(reading).collect()
}

fn without_dashes(arguments: &[String]) -> &[String] {
    match arguments {
        [dashes, rest @ ..] if dashes == "--" => rest,
        all => all,
    }
}
