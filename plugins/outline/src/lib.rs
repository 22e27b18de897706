//! A tool that lists a source file's definitions, or a Markdown file's headings.

use agent_plugin::{Plugin, Result, workspace};
use schemars::JsonSchema;
use serde::Deserialize;

const MODIFIERS: &str = "pub pub(crate) pub(super) async unsafe const export default declare \
    public private protected internal static final abstract sealed open data";
const KEYWORDS: &str = "fn struct enum union trait impl mod macro_rules type class def func fun \
    function interface module namespace record";

#[derive(Deserialize, JsonSchema)]
struct Input {
    path: String,
}

fn plugin() -> Plugin {
    let description = "List a source file's definitions, or a Markdown file's headings, with \
        line numbers. Use it before reading a long file.";
    Plugin::new().tool("outline", description, |Input { path }| -> Result<String> {
        Ok(outline(&path, &workspace::read(&path)?))
    })
}

agent_plugin::export!(plugin);

fn outline(path: &str, text: &str) -> String {
    let markdown = path.to_lowercase().ends_with(".md");
    let mut in_fence = false;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let kept = lines.filter(|(_, line)| {
        in_fence ^= line.trim_start().starts_with("```");
        if markdown {
            !in_fence && is_heading(line)
        } else {
            is_definition(line)
        }
    });
    let kept: Vec<_> = kept
        .map(|(number, line)| format!("{number}: {}", line.trim_end_matches([' ', '{'])))
        .collect();
    if kept.is_empty() {
        return format!("Found no definitions in {path}. Use read or grep instead.");
    }
    kept.join("\n")
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

fn is_definition(line: &str) -> bool {
    let among = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let mut words = line
        .split_whitespace()
        .skip_while(|word| among(MODIFIERS, word));
    let keyword = words
        .next()
        .and_then(|word| word.split(['<', '!', '*']).next());
    // A keyword in one language is a variable in the next: `type = 1`.
    let named = words
        .next()
        .is_some_and(|name| name.starts_with(|c: char| c.is_alphabetic() || "_(".contains(c)));
    named && keyword.is_some_and(|keyword| among(KEYWORDS, keyword))
}

#[cfg(test)]
mod tests {
    use super::outline;

    #[test]
    fn definitions_keep_their_indentation_and_line_numbers() {
        let text =
            "use x;\r\nimpl<T> A<T> {\r\n    pub const fn b() {\r\n// fn not\r\ntype = 1\r\n";
        assert_eq!(
            outline("a.rs", text),
            "2: impl<T> A<T>\n3:     pub const fn b()"
        );
    }

    #[test]
    fn a_comment_in_a_fence_is_no_heading() {
        let text = "\u{feff}# One\n```sh\n# comment\n```\n## Two\n#tag\n";
        assert_eq!(outline("README.MD", text), "1: # One\n5: ## Two");
    }
}
