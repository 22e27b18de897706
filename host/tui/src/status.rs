//! The status line: what the session is set to, and what it has used.

use agent_protocol::{
    Mode, Status, Usage,
    text::{count, dollars},
};
use ratatui::text::Span;

use crate::{
    theme::Theme,
    widgets::Widgets,
    wrap::{self, Row},
};

const SEPARATOR: &str = " · ";
/// The least space between the two sides.
const GAP: &str = "  ";
/// From here on, a compaction is near.
const CROWDED_PERCENT: u64 = 75;

/// What the session has used.
#[derive(Default)]
pub(crate) struct Meters {
    pub(crate) usage: Usage,
    /// On top of that.
    pub(crate) subagents: Usage,
    /// How much of the model's window, once the engine has said.
    percent: Option<u64>,
}

impl Meters {
    pub(crate) fn set_window(&mut self, used: u64, size: u64) {
        self.percent = used.saturating_mul(100).checked_div(size);
    }
}

/// What the line gives up to fit. Each comes with all before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Loss {
    Nothing,
    FoldersParents,
    Tokens,
    Branch,
    Folder,
    Provider,
}

const LOSSES: [Loss; 5] = [
    Loss::Nothing,
    Loss::FoldersParents,
    Loss::Tokens,
    Loss::Branch,
    Loss::Folder,
];

pub(crate) fn model(status: &Status) -> String {
    wrap::label(status.model.as_deref().unwrap_or("no model"))
}

/// Plugins get half of the line at most, and nothing of theirs can hide the mode or a warning.
pub(crate) fn row(
    status: &Status,
    meters: &Meters,
    widgets: &Widgets,
    width: usize,
    theme: &Theme,
) -> Row {
    let sides = |loss| {
        (
            left(status, loss, theme),
            right(status, meters, loss, theme),
        )
    };
    let cells = |(left, right): &(Row, Row)| left.width() + right.width();
    let barest = sides(Loss::Provider);
    let segments = widgets.segments(width.saturating_sub(cells(&barest)).min(width / 2), theme);
    let room = width.saturating_sub(segments.width());
    let fitting = LOSSES.into_iter().map(sides).find(|it| cells(it) <= room);
    let (left, right) = fitting.unwrap_or(barest);

    let beside = room.saturating_sub(right.width());
    let mut row = wrap::clip_row(left, beside.max(room / 2));
    row.push_span(" ".repeat(beside.saturating_sub(row.width())));
    row.extend(segments);
    row.extend(right);
    row
}

fn left(status: &Status, loss: Loss, theme: &Theme) -> Row {
    let mode_style = match status.mode {
        Mode::Ask => theme.text,
        Mode::Plan => theme.accent,
        _ => theme.warning,
    };
    let mode = Span::styled(format!("{} mode", status.mode), mode_style);
    let model = model(status);
    let model = match model.split_once(':') {
        _ if status.is_scripted() => Span::styled("scripted replies", theme.warning),
        _ if status.model.is_none() => Span::styled(model, theme.warning),
        Some((_, id)) if loss >= Loss::Provider => Span::styled(id.to_owned(), theme.muted),
        _ => Span::styled(model, theme.muted),
    };
    let mut place = wrap::label(&status.scene.folder);
    if let Some((parents, name)) = place.rsplit_once('/')
        && parents.len() > 1
        && loss >= Loss::FoldersParents
    {
        place = format!("…/{name}");
    }
    if let Some(branch) = status.scene.branch.as_ref().filter(|_| loss < Loss::Branch) {
        place += &format!(" ({})", wrap::label(branch));
    }
    let place = (loss < Loss::Folder && !place.is_empty()).then_some(place);
    let place = place.map(|place| Span::styled(place, theme.muted));
    let effort = status.effort.filter(|_| loss < Loss::Folder);
    let effort = effort.map(|effort| Span::styled(format!("effort {effort}"), theme.muted));
    separated([Some(mode), Some(model), effort, place], theme)
}

fn right(status: &Status, meters: &Meters, loss: Loss, theme: &Theme) -> Row {
    let untrusted = match status.scene.untrusted.len() {
        0 => None,
        count if loss >= Loss::Branch => Some(format!("{count} untrusted")),
        1 => Some("1 untrusted plugin".to_owned()),
        count => Some(format!("{count} untrusted plugins")),
    };
    let untrusted = untrusted.map(|text| Span::styled(text, theme.warning));
    let context = meters.percent.map(|percent| {
        let style = match percent {
            CROWDED_PERCENT.. => theme.warning,
            _ => theme.muted,
        };
        Span::styled(format!("{percent}% context"), style)
    });
    let mut usage = meters.usage;
    usage += meters.subagents;
    let (input, output) = (usage.input_tokens, usage.output_tokens);
    let tokens = (loss < Loss::Tokens && (input, output) != (0, 0))
        .then(|| format!("{} in · {} out", count(input), count(output)))
        .map(|text| Span::styled(text, theme.muted));
    let cost = usage.cost_usd.filter(|_| loss < Loss::Provider);
    let cost = cost.map(|cost| Span::styled(dollars(cost), theme.muted));
    let mut row = separated([untrusted, context, tokens, cost], theme);
    if row.width() > 0 {
        row.spans.insert(0, GAP.into());
    }
    row
}

fn separated(items: [Option<Span<'static>>; 4], theme: &Theme) -> Row {
    let items = items.into_iter().flatten();
    let pairs = items.flat_map(|item| [Span::styled(SEPARATOR, theme.muted), item]);
    pairs.skip(1).collect()
}

#[cfg(test)]
mod tests {
    use agent_protocol::Scene;

    use super::*;

    #[test]
    fn a_narrow_line_gives_up_the_least_needed_first() {
        let mut status = Status::default();
        status.model = Some("acme:large".into());
        status.scene = Scene {
            folder: "~/code/app".into(),
            branch: Some("main".into()),
            untrusted: vec!["new".into()],
            ..Scene::default()
        };
        let mut meters = Meters::default();
        (meters.usage.input_tokens, meters.usage.output_tokens) = (1200, 5);
        meters.set_window(12, 100);
        for expected in [
            "ask mode · acme:large · ~/code/app (main)  \
             1 untrusted plugin · 12% context · 1.2k in · 5 out",
            "ask mode · acme:large · …/app (main)  1 untrusted plugin · 12% context",
            "ask mode · acme:large · …/app  1 untrusted · 12% context",
            "ask mode · acme:large  1 untrusted · 12% context",
            "ask mode · large  1 untrusted · 12% context",
        ] {
            let (width, theme) = (wrap::width(expected), Theme::terminal());
            let row = row(&status, &meters, &Widgets::default(), width, &theme);
            assert_eq!(row.to_string(), expected);
        }
    }
}
