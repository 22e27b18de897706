//! What a `SKILL.md` or a `commands/*.md` file says.

use agent_protocol::text::{printable, shortened};

use crate::{Kind, documents, front_matter::Document};

const MAX_NAME_BYTES: usize = 64;
/// As the Agent Skills convention has it.
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_NAMED_COMMANDS: usize = 3;
/// The keys that take rights away, and so must not be passed over.
const LIMITS: [&str; 2] = ["disable-model-invocation", "disallowed-tools"];
/// Elsewhere, these approve calls, run programs or choose who gets the conversation.
const GRANTS: [&str; 9] = [
    "allowed-tools",
    "tools",
    "permission-mode",
    "hooks",
    "mcp-servers",
    "shell",
    "context",
    "agent",
    "model",
];

/// Instructions that enter the conversation when they are called for.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub name: String,
    /// On one line.
    pub description: String,
    /// How its arguments are written.
    pub hint: Option<String>,
    /// Those that `$name` stands for, in order.
    pub argument_names: Vec<String>,
    pub for_model: bool,
    pub for_user: bool,
    pub denied_tools: Vec<String>,
    /// The keys and the inline commands that have no effect here, as the user is told of them.
    pub ignored: Vec<String>,
    pub has_inline_commands: bool,
    pub body: String,
    /// The line of the file at which the body starts, from 1.
    pub first_line: usize,
}

/// The name of the command in the file at `path` below a `commands` folder, if it holds one.
pub fn command_name(path: &str) -> Option<String> {
    documents::classify(&format!("commands/{path}")).filter(|it| it.0 == Kind::Commands)?;
    let (stem, _) = path.rsplit_once('.')?;
    Some(Vec::from_iter(stem.split('/').map(typeable)).join(":"))
}

impl Recipe {
    /// `folder` is the name of the skill's. An error is a clause.
    pub fn of_skill(folder: &str, text: &str) -> Result<Self, String> {
        let document = Document::parse_strictly(text, &LIMITS)?;
        let name = document.text("name");
        Self::new(typeable(name.as_deref().unwrap_or(folder)), document, text)
    }

    /// `name` is from [`command_name`]. An error is a clause.
    pub fn of_command(name: &str, text: &str) -> Result<Self, String> {
        let document = Document::parse_strictly(text, &LIMITS)?;
        if document.body.is_empty() {
            return Err("it has no prompt; write one below the front matter".to_owned());
        }
        Ok(Self {
            for_model: false,
            for_user: true,
            ..Self::new(name.to_owned(), document, text)?
        })
    }

    fn new(name: String, document: Document, text: &str) -> Result<Self, String> {
        let is_bad = |part: &str| part.is_empty() || part.len() > MAX_NAME_BYTES;
        if name.split(':').any(is_bad) {
            return Err(format!(
                "give it a name of up to {MAX_NAME_BYTES} letters, digits and dashes"
            ));
        }
        let description = description(&document).ok_or("it is empty; write instructions in it")?;
        let commands = inline_commands(&document.body);
        let keys = GRANTS.iter().filter(|key| document.has(key));
        let mut ignored = Vec::from_iter(keys.map(|key| format!("`{key}`")));
        let named = commands.iter().take(MAX_NAMED_COMMANDS);
        ignored.extend(named.map(|it| format!("the inline command `{}`", one_line(it, 40))));
        if commands.len() > MAX_NAMED_COMMANDS {
            ignored.push(format!("{} more", commands.len() - MAX_NAMED_COMMANDS));
        }
        let lines = text.trim_end().lines().count();
        Ok(Self {
            name,
            description,
            hint: document.text("argument-hint").map(|it| one_line(&it, 80)),
            argument_names: document.list("arguments").unwrap_or_default(),
            for_model: !document.flag("disable-model-invocation")?.unwrap_or(false),
            for_user: document.flag("user-invocable")?.unwrap_or(true),
            denied_tools: document.list("disallowed-tools").unwrap_or_default(),
            ignored,
            has_inline_commands: !commands.is_empty(),
            first_line: lines.saturating_sub(document.body.lines().count()) + 1,
            body: document.body,
        })
    }
}

/// The first line of the body stands in for one that is missing.
fn description(document: &Document) -> Option<String> {
    let given = ["description", "when-to-use"].map(|key| document.text(key));
    let given = Vec::from_iter(given.into_iter().flatten()).join(" ");
    let text = match given.is_empty() {
        true => document.body.lines().next()?.trim_start_matches('#'),
        false => &given,
    };
    Some(one_line(text, MAX_DESCRIPTION_CHARS))
}

fn one_line(text: &str, most: usize) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    shortened(&printable(&line), most)
}

/// As it can be typed after a slash.
fn typeable(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    words.join("-").to_lowercase()
}

/// Each ``!`command` `` that starts a word, and each block that is fenced with ```` ```! ````.
fn inline_commands(body: &str) -> Vec<&str> {
    let after = |opening: &'static str| {
        body.match_indices(opening).filter_map(move |(at, _)| {
            let before = body[..at].chars().next_back();
            let (command, _) = body[at + opening.len()..].split_once('`')?;
            before.is_none_or(char::is_whitespace).then_some(command)
        })
    };
    Vec::from_iter(after("!`").chain(after("```!")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commands_name_follows_from_its_path() {
        for (path, name) in [
            ("Fix.MD", Some("fix")),
            ("git/new branch.md", Some("git:new-branch")),
            ("kit.plan.md", Some("kit-plan")),
            ("README.md", None),
            ("notes.txt", None),
        ] {
            assert_eq!(command_name(path).as_deref(), name, "{path}");
        }
    }

    #[test]
    fn an_exclamation_mark_in_code_is_no_command() {
        let body = "!`date` and `#REF!`, `!`, then !`git status`\n```!\nls\n```";
        assert_eq!(inline_commands(body), ["date", "git status", "\nls\n"]);
    }
}
