//! Lays out plugins' views. Each gets a share of its slot, and stands behind its plugin's name.

use agent_protocol::{Slot, View};
use ratatui::{style::Modifier, text::Span};

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

const NAME_CELLS: usize = 20;
/// How many rows of the sidebar one line may fill.
const WRAPPED_ROWS: usize = 3;
/// A narrower status segment would be all name.
const SEGMENT_CELLS: usize = 16;

/// The views that have something to show.
#[derive(Default)]
pub(crate) struct Widgets(Vec<View>);

impl Widgets {
    pub(crate) fn new(mut views: Vec<View>) -> Self {
        views.retain(|view| {
            view.lines
                .iter()
                .flatten()
                .any(|span| !span.text.trim().is_empty())
        });
        Self(views)
    }

    fn within(&self, slots: &[Slot]) -> Vec<&View> {
        self.0
            .iter()
            .filter(|view| slots.contains(&view.slot))
            .collect()
    }

    pub(crate) fn has_sidebar(&self) -> bool {
        self.0.iter().any(|view| view.slot == Slot::Sidebar)
    }

    /// Each view under a heading, with long lines wrapped.
    pub(crate) fn sidebar(&self, width: usize, height: usize, theme: &Theme) -> Vec<Row> {
        let section = |view: &&View| {
            let name = name(view) + " ";
            let rule = "─".repeat(width.saturating_sub(wrap::width(&name)));
            let heading = Row::from(vec![
                Span::styled(name, theme.muted),
                Span::styled(rule, theme.border),
            ]);
            let lines = lines(view, theme).flat_map(|line| {
                let rows = wrap::styled(&line, width.saturating_sub(1), WRAPPED_ROWS);
                rows.into_iter().map(|row| behind(" ".into(), row))
            });
            [Row::default(), heading].into_iter().chain(lines).collect()
        };
        let sections: Vec<Vec<_>> = self.within(&[Slot::Sidebar]).iter().map(section).collect();
        let shares = shares(sections.iter().map(Vec::len).collect(), height);
        let sections = sections.into_iter().zip(shares);
        let cut = sections.flat_map(|(rows, share)| {
            let count = rows.len();
            shortened(rows.into_iter(), count, share, width, theme)
        });
        cut.collect()
    }

    /// The views of these slots, one line to a row.
    pub(crate) fn strip(
        &self,
        slots: &[Slot],
        width: usize,
        height: usize,
        theme: &Theme,
    ) -> Vec<Row> {
        let views = self.within(slots);
        let shares = shares(views.iter().map(|view| view.lines.len()).collect(), height);
        let names = views.iter().map(|view| wrap::width(&name(view)));
        let column = names.max().unwrap_or_default();
        let rows = views.into_iter().zip(shares).flat_map(|(view, share)| {
            let mut name = Some(name(view));
            let kept = without_finished(lines(view, theme), view.lines.len() - share);
            let rows = kept.map(move |line| {
                let margin = format!("{:column$} ┆ ", name.take().unwrap_or_default());
                behind(Span::styled(margin, theme.muted), line)
            });
            shortened(rows, view.lines.len(), share, width, theme)
        });
        rows.collect()
    }

    /// The first line of each status view.
    pub(crate) fn segments(&self, width: usize, theme: &Theme) -> Row {
        let segment = |view: &&View| {
            let margin = Span::styled(format!("  {} ┆ ", name(view)), theme.muted);
            behind(margin, lines(view, theme).next().unwrap_or_default())
        };
        let views = self.within(&[Slot::Status]);
        let segments: Vec<_> = views
            .iter()
            .take(width / SEGMENT_CELLS)
            .map(segment)
            .collect();
        let shares = shares(segments.iter().map(Row::width).collect(), width);
        let segments = segments.into_iter().zip(shares);
        segments
            .flat_map(|(row, share)| wrap::clip_row(row, share))
            .collect()
    }
}

fn name(view: &View) -> String {
    let mark = if view.stale { " (stale)" } else { "" };
    wrap::clip(&wrap::label(&view.plugin), NAME_CELLS) + mark
}

fn lines(view: &View, theme: &Theme) -> impl Iterator<Item = Row> {
    let span = |span: &agent_protocol::Span| {
        let style = theme.span(span);
        Span::styled(
            wrap::label(&span.text),
            if view.stale { style.dim() } else { style },
        )
    };
    view.lines
        .iter()
        .map(move |line| line.iter().map(span).collect())
}

/// Leaves out up to `excess` lines that are struck through, so a list shows what is left to do.
fn without_finished(
    lines: impl Iterator<Item = Row>,
    mut excess: usize,
) -> impl Iterator<Item = Row> {
    let is_struck = |span: &Span| span.style.add_modifier.contains(Modifier::CROSSED_OUT);
    lines.filter(move |line| {
        let goes = excess > 0 && line.iter().any(is_struck);
        excess -= usize::from(goes);
        !goes
    })
}

fn behind(margin: Span<'static>, mut row: Row) -> Row {
    row.spans.insert(0, margin);
    row
}

/// The first `share` of `count` rows. The last of them says how many are left out.
fn shortened(
    rows: impl Iterator<Item = Row>,
    count: usize,
    share: usize,
    width: usize,
    theme: &Theme,
) -> Vec<Row> {
    let mut rows: Vec<_> = rows
        .take(share)
        .map(|row| wrap::clip_row(row, width))
        .collect();
    if let Some(last) = rows.pop_if(|_| share < count) {
        let more = format!("  +{} more", count - share);
        let mut last = wrap::clip_row(last, width.saturating_sub(more.len()));
        last.push_span(Span::styled(more, theme.muted));
        rows.push(last);
    }
    rows
}

/// Divides `room` evenly, and passes on what the modest do not want.
fn shares(wants: Vec<usize>, room: usize) -> Vec<usize> {
    let mut shares = vec![0; wants.len()];
    let rounds = (0..room).flat_map(|round| {
        let wanting = wants
            .iter()
            .enumerate()
            .filter(move |&(_, &want)| want > round);
        wanting.map(|(index, _)| index)
    });
    rounds.take(room).for_each(|index| shares[index] += 1);
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_greedy_view_gets_only_what_the_others_leave() {
        assert_eq!(shares(vec![50, 1, 2], 6), [3, 1, 2]);
        assert_eq!(shares(vec![50, 50], 5), [3, 2]);
        assert_eq!(shares(vec![1, 2], 9), [1, 2]);
        assert_eq!(shares(vec![1, 1, 1], 2), [1, 1, 0]);
    }
}
