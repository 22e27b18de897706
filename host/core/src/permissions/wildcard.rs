//! Patterns for text, in which `*` stands for any text, `\*` for a star and all else for itself.

/// Whether the whole of `text` matches `pattern`.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let mut pieces = pieces(pattern).into_iter();
    let Some(mut rest) = text.strip_prefix(&pieces.next().unwrap_or_default()) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(&piece) else {
            return false;
        };
        rest = after;
    }
    rest.ends_with(&last)
}

/// Whether `pattern` stands for `tool`. `mcp__SERVER` stands for all of that server's.
pub fn names_tool(pattern: &str, tool: &str) -> bool {
    let is_server = || pattern.starts_with("mcp__") && pattern.matches("__").count() == 1;
    wildcard_match(pattern, tool) || (is_server() && wildcard_match(&format!("{pattern}__*"), tool))
}

/// The pattern that matches `text` and nothing else.
pub(super) fn escape(text: &str) -> String {
    text.replace('*', r"\*")
}

/// The texts between the wildcards.
fn pieces(pattern: &str) -> Vec<String> {
    let mut pieces = Vec::<String>::new();
    for piece in pattern.split('*') {
        match pieces.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.pop();
                last.extend(["*", piece]);
            }
            _ => pieces.push(piece.to_owned()),
        }
    }
    pieces
}
