//! A unified diff as the old and new text that editors compare.

use std::path::Path;

use agent_client_protocol::v1::schema::{Diff, ToolCallContent, ToolCallLocation};
use agent_protocol::text::fenced;

#[derive(Debug, Default, PartialEq)]
struct Hunk {
    /// In the new text.
    line: Option<u32>,
    old: String,
    new: String,
}

/// One diff for each hunk, and where the first one is.
pub(super) fn show(
    path: Option<&Path>,
    diff: &str,
) -> (Vec<ToolCallContent>, Option<ToolCallLocation>) {
    let (Some(path), Some(hunks)) = (path, hunks(diff)) else {
        return (vec![fenced("diff", diff).into()], None);
    };
    let location = hunks
        .first()
        .map(|it| ToolCallLocation::new(path).line(it.line));
    let diffs = hunks.into_iter().map(|hunk| {
        let old = Some(hunk.old).filter(|old| !old.is_empty());
        Diff::new(path, hunk.new).old_text(old).into()
    });
    (diffs.collect(), location)
}

/// `None` for a diff that was cut short, whose halves would show changes that are not there.
fn hunks(diff: &str) -> Option<Vec<Hunk>> {
    let mut hunks = Vec::new();
    let mut lines = diff.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if let Some(header) = line.strip_prefix("@@ ") {
            let start = header.split_once('+')?.1.split([',', ' ']).next()?;
            hunks.push(Hunk {
                line: start.parse().ok().filter(|&line| line > 0),
                ..Hunk::default()
            });
            continue;
        }
        let (mark, mut text) = line.split_at_checked(1)?;
        if lines
            .next_if(|it| it.starts_with("\\ No newline"))
            .is_some()
        {
            text = text.trim_end_matches('\n');
        }
        let hunk = hunks.last_mut()?;
        match mark {
            "-" => hunk.old += text,
            "+" => hunk.new += text,
            " " => {
                hunk.old += text;
                hunk.new += text;
            }
            _ => return None,
        }
    }
    Some(hunks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hunk_gives_its_old_and_new_text() {
        let diff = "@@ -1,2 +1,2 @@\n a\n-b\n+@@ c\n\
            @@ -9 +9 @@\n-y\n\\ No newline at end of file\n+y\n";
        let hunk = |line, old: &str, new: &str| Hunk {
            line: Some(line),
            old: old.to_owned(),
            new: new.to_owned(),
        };
        let expected = vec![hunk(1, "a\nb\n", "a\n@@ c\n"), hunk(9, "y", "y\n")];
        assert_eq!(hunks(diff), Some(expected));
    }

    #[test]
    fn a_diff_that_was_cut_short_has_no_halves() {
        let diff = "@@ -1,2 +1,2 @@\n-a\n\\ 3 more lines of this diff are not shown\n";
        assert_eq!(hunks(diff), None);
    }
}
