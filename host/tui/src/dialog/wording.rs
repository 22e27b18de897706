//! What a question says, as rows. Of an approval, nothing is dropped or cut short.

use agent_protocol::{
    Approval, Asker, Inquiry, Preview, SourceFile,
    text::{printable, spelled_out},
};
use ratatui::{style::Style, text::Span};

use crate::{
    diff,
    theme::Theme,
    wrap::{self, Row},
};

/// Rules that need more rows than this scroll with the rest.
const PINNED_ROWS: usize = 3;
const ALWAYS: &str = "Always saves ";

pub(super) fn inquiry(inquiry: &Inquiry, width: usize, theme: &Theme) -> Vec<Row> {
    // The agent's own questions ask for trust, so they hide nothing of what they quote.
    let text = match inquiry.asker {
        Asker::Agent | Asker::Plan => spelled_out(&inquiry.text),
        _ => printable(&inquiry.text),
    };
    prose(text.trim_end(), width, theme.text)
}

pub(super) fn approval(approval: &Approval, width: usize, theme: &Theme) -> Vec<Row> {
    let Approval {
        subject, preview, ..
    } = approval;
    let mut rows = Vec::new();
    let is_the_command = matches!(preview, Some(Preview::Command(command)) if command == subject);
    if !subject.is_empty() && !is_the_command {
        rows.extend(verbatim("".into(), subject, width, theme.strong));
    }
    let reason = format!("Asking because {}.", spelled_out(&approval.reason));
    rows.extend(prose(&reason, width, theme.muted));
    if let Some(subagent) = &approval.subagent {
        let asker = format!("For the subagent {}", wrap::label(subagent));
        rows.extend(prose(&asker, width, theme.accent));
    }
    if let Some(preview) = preview {
        rows.push(Row::default());
        rows.extend(previewed(preview, width, theme));
    }
    let rules = rules(approval, width, theme);
    if rules.len() > PINNED_ROWS {
        rows.push(Row::default());
        rows.extend(rules);
    }
    rows
}

/// What stands beside the choice of "Always", however the rest is scrolled.
pub(super) fn pinned_rules(approval: &Approval, width: usize, theme: &Theme) -> Vec<Row> {
    match rules(approval, width, theme) {
        rows if rows.len() <= PINNED_ROWS => rows,
        _ => {
            let text = format!("{ALWAYS}what is listed at the end above.");
            vec![Row::styled(text, theme.warning)]
        }
    }
}

fn rules(approval: &Approval, width: usize, theme: &Theme) -> Vec<Row> {
    if !approval.choices.is_empty() {
        return Vec::new();
    }
    let rows = approval.rules.iter().enumerate().flat_map(|(index, rule)| {
        let lead = match index {
            0 => ALWAYS.to_owned(),
            _ => format!("{:>1$}", "and ", ALWAYS.len()),
        };
        let lead = Span::styled(lead, theme.muted);
        // The widest rule is also the shortest, and would look the most harmless.
        let (reach, style) = match rule.contains('(') {
            true => ("", theme.text),
            false => (", which allows every call of it", theme.warning),
        };
        verbatim(lead, &(wrap::label(rule) + reach), width, style)
    });
    rows.collect()
}

fn previewed(preview: &Preview, width: usize, theme: &Theme) -> Vec<Row> {
    match preview {
        Preview::Command(command) => verbatim(
            Span::styled("$ ", theme.muted),
            command,
            width,
            theme.strong,
        ),
        Preview::Diff(diff) => diff::rows(&spelled_out(diff), width, theme).collect(),
        Preview::Arguments(arguments) => verbatim("".into(), arguments, width, theme.text),
        Preview::Plugin { description, files } => {
            let mut rows = prose(&spelled_out(description), width, theme.text);
            rows.extend(files.iter().flat_map(|file| source(file, width, theme)));
            rows
        }
        _ => Vec::new(),
    }
}

fn source(file: &SourceFile, width: usize, theme: &Theme) -> Vec<Row> {
    let path = verbatim("".into(), &wrap::label(&file.path), width, theme.strong);
    let margin = Span::styled("│ ", theme.muted);
    let text = match &file.text {
        Some(text) => verbatim(margin, text.trim_end(), width, theme.text),
        None => vec![Row::styled("(not shown)", theme.warning)],
    };
    [vec![Row::default()], path, text].concat()
}

fn prose(text: &str, width: usize, style: Style) -> Vec<Row> {
    wrap::hang("".into(), wrap::prose(text, width), style)
}

/// Each line gets the mark, so that a new line cannot pass for the rest of a wrapped one.
fn verbatim(mark: Span<'static>, text: &str, width: usize, style: Style) -> Vec<Row> {
    let room = width.saturating_sub(mark.width());
    let rows = |line: &str| wrap::hang(mark.clone(), wrap::code(line, room), style);
    spelled_out(text).split('\n').flat_map(rows).collect()
}
