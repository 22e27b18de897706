//! Styled text, and its division into messages.
//!
//! Styles travel beside the text as entities, so nothing in the text is ever read as markup.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Telegram takes 4,096 UTF-16 units. The rest is room for a note that delivery may add.
const MAX_UNITS: usize = 4000;
/// Telegram ignores any more.
const MAX_ENTITIES: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Style {
    Bold,
    Italic,
    Strikethrough,
    Code,
    Pre {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        language: String,
    },
}

#[derive(Default)]
pub(super) struct Text {
    text: String,
    /// By their bytes, in order. Two ranges are the same or apart, as Telegram's nesting needs.
    styles: Vec<(Range<usize>, Style)>,
}

/// One message.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) entities: Vec<Entity>,
    /// In rows.
    pub(super) buttons: Vec<Vec<Button>>,
}

/// It counts UTF-16 units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entity {
    offset: usize,
    length: usize,
    #[serde(flatten)]
    style: Style,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Button {
    pub(super) text: String,
    pub(super) callback_data: String,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        let styles = Vec::new();
        Self { text, styles }
    }
}

impl Text {
    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn push(&mut self, text: &str, styles: &[Style]) {
        let range = self.text.len()..self.text.len() + text.len();
        self.text += text;
        let styles = styles.iter().map(|style| (range.clone(), style.clone()));
        self.styles.extend(styles);
    }

    pub(super) fn push_block(&mut self, text: &str, language: &str) {
        let language = language.to_owned();
        self.push(text.trim_end_matches('\n'), &[Style::Pre { language }]);
    }

    /// None of them is blank, which Telegram would refuse.
    pub(super) fn pieces(&self) -> Vec<Piece> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < self.text.len() {
            let end = self.end_of_piece(start);
            let text = self.text[start..end].trim_end();
            if !text.is_empty() {
                pieces.push(self.piece(start..start + text.len()));
            }
            start = end;
        }
        pieces
    }

    /// After a paragraph, a line or a word, where one ends in the second half of what fits.
    fn end_of_piece(&self, start: usize) -> usize {
        let (rest, mut units) = (&self.text[start..], 0);
        let overflow = rest.find(|character: char| {
            units += character.len_utf16();
            units > MAX_UNITS
        });
        let mut styles = self.styles.iter().filter(|(range, _)| range.end > start);
        let crowded = styles.nth(MAX_ENTITIES);
        let crowded = crowded.map(|(range, _)| range.start - start);
        let Some(room) = overflow.into_iter().chain(crowded).min() else {
            return self.text.len();
        };
        let gap = ["\n\n", "\n", " "].into_iter().find_map(|gap| {
            let at = rest[..room].rfind(gap)?;
            (at >= room / 2).then_some(at + gap.len())
        });
        start + gap.unwrap_or(room)
    }

    fn piece(&self, whole: Range<usize>) -> Piece {
        let units = |range: Range<usize>| self.text[range].encode_utf16().count();
        let entities = self.styles.iter().filter_map(|(range, style)| {
            let (start, end) = (range.start.max(whole.start), range.end.min(whole.end));
            (start < end).then(|| Entity {
                offset: units(whole.start..start),
                length: units(start..end),
                style: style.clone(),
            })
        });
        Piece {
            entities: entities.collect(),
            text: self.text[whole].to_owned(),
            buttons: Vec::new(),
        }
    }
}
