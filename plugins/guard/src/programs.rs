//! Finds danger in one program's arguments.

use crate::paths;

const KEYWORDS: &str = "! { if then elif else while until do";
/// Programs that run another, each with those of its options that take a value.
const WRAPPERS: &[(&str, &str)] = &[
    ("sudo", "-u -g -h -p -C -D --user --group"),
    ("doas", "-u -C"),
    ("env", "-u -C"),
    ("nice", "-n"),
    ("timeout", "-k -s"),
    ("xargs", "-I -L -n -P -d"),
    ("busybox", ""),
    ("command", ""),
    ("exec", "-a"),
    ("nohup", ""),
    ("time", ""),
];

pub(crate) fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(crate) struct Invocation<'a> {
    /// Without its folder; empty if there is none.
    pub(crate) program: &'a str,
    pub(crate) arguments: &'a [String],
}

impl<'a> Invocation<'a> {
    /// The program that does the work, past keywords, assignments and wrappers such as `sudo`.
    pub(crate) fn of(mut words: &'a [String]) -> Self {
        while let [first, rest @ ..] = words {
            let program = first.rsplit('/').next().unwrap_or(first);
            let is_duration = first.starts_with(|c: char| c.is_ascii_digit());
            if let Some((_, valued)) = WRAPPERS.iter().find(|(name, _)| *name == program) {
                words = skip_options(rest, valued);
            } else if among(KEYWORDS, first) || first.contains('=') || is_duration {
                words = rest;
            } else {
                return Self {
                    program,
                    arguments: rest,
                };
            }
        }
        Self {
            program: "",
            arguments: &[],
        }
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let words = self.arguments.iter().map(String::as_str);
        words.filter(|word| *word == "-" || !word.starts_with('-'))
    }

    /// Whether it has this option, alone or among other letters.
    pub(crate) fn has(&self, short: char, long: &str) -> bool {
        let has_short = |word: &str| {
            let letters = word.strip_prefix('-').unwrap_or_default();
            letters.chars().all(|c| c.is_ascii_alphanumeric()) && letters.contains(short)
        };
        self.has_word(long) || self.arguments.iter().any(|word| has_short(word))
    }

    fn has_word(&self, word: &str) -> bool {
        self.arguments.iter().any(|argument| argument == word)
    }

    /// What it would do if run in `folder`, in words that follow "This command".
    pub(crate) fn danger(&self, folder: &str) -> Option<String> {
        let paths = || {
            self.operands()
                .filter(|it| !it.is_empty())
                .map(|it| paths::resolve(folder, it))
        };
        let recursive = self.has('R', "--recursive");
        match self.program {
            "rm" if recursive || self.has('r', "--recursive") => {
                let path = paths().find(|path| paths::is_precious(path))?;
                Some(format!("deletes everything in `{path}`"))
            }
            "find" if self.has_word("-delete") && !self.has_find_filter() => {
                let path = paths().next().filter(|path| paths::is_precious(path))?;
                Some(format!("deletes everything in `{path}`"))
            }
            "chmod" | "chown" | "chgrp" if recursive => {
                let path = paths().find(|path| paths::is_system(path))?;
                Some(format!("changes who may use everything in `{path}`"))
            }
            "dd" => {
                let mut outputs = self.operands().filter_map(|word| word.strip_prefix("of="));
                let disk = outputs.find(|path| paths::is_disk(path))?;
                Some(format!("overwrites the disk {disk}"))
            }
            name if name.starts_with("mkfs") || among("mke2fs mkswap wipefs shred tee", name) => {
                let disk = paths().find(|path| paths::is_disk(path));
                let unknown = || self.operands().find(|word| word.starts_with('$'));
                let disk = disk
                    .as_deref()
                    .or_else(|| unknown().filter(|_| name.starts_with("mk")))?;
                Some(format!("erases the disk {disk}"))
            }
            "dropdb" => Some("drops a database".to_owned()),
            "git" => self.git().map(str::to_owned),
            _ => None,
        }
    }

    fn has_find_filter(&self) -> bool {
        let selects_all = "-delete -depth -mindepth -maxdepth -type -xdev -print";
        let mut options = self.arguments.iter().filter(|word| word.starts_with('-'));
        options.any(|option| !among(selects_all, option))
    }

    fn git(&self) -> Option<&'static str> {
        let (program, arguments) =
            skip_options(self.arguments, "-C -c --git-dir --work-tree").split_first()?;
        let git = Self { program, arguments };
        let is_dry = git.has('n', "--dry-run");
        let everything = git.operands().any(|path| among(". ./ :/ *", path));
        let only_unstages = git.has('S', "--staged") && !git.has('W', "--worktree");
        match git.program {
            "push" if git.forces_push() && !is_dry => {
                Some("force-pushes, which can erase commits on the remote")
            }
            "reset" if git.has_word("--hard") => Some("discards all uncommitted changes"),
            "checkout" | "restore" if everything && !only_unstages && !git.has('p', "--patch") => {
                Some("discards all uncommitted changes")
            }
            "clean" if git.has('f', "--force") && !is_dry => Some("deletes untracked files"),
            "stash" if git.operands().next() == Some("clear") => Some("deletes every stash"),
            _ => None,
        }
    }

    fn forces_push(&self) -> bool {
        let forces =
            |word: &String| word.starts_with('+') || word.starts_with("--force-with-lease");
        self.has('f', "--force") || self.has_word("--mirror") || self.arguments.iter().any(forces)
    }
}

fn skip_options<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    while let [option, rest @ ..] = words
        && option.starts_with('-')
    {
        words = rest
            .get(usize::from(among(valued, option))..)
            .unwrap_or_default();
    }
    words
}
