//! Lists a tool's topics in its description, in the room that there is.

use agent_protocol::text::shortened;

use super::TOOL_SEARCH;

/// Tried in order, in characters. Below the last, a description tells no more than the name.
const WIDTHS: [usize; 9] = [usize::MAX, 700, 500, 400, 300, 220, 160, 110, 70];
/// For the note on what is left out.
const NOTE_BYTES: usize = 80;

/// Something that a tool gives by its `name` argument, as `skill` does a skill.
#[derive(Clone, Debug, PartialEq)]
pub struct Topic {
    pub name: String,
    /// On one line.
    pub description: String,
}

impl Topic {
    /// Of its line, with the whole description.
    pub(super) fn size(&self) -> usize {
        encoded_size("\n- : ") + self.name.len() + encoded_size(&self.description)
    }
}

pub(super) struct Catalogue {
    pub(super) text: String,
    /// Whether a search could tell more.
    pub(super) is_abridged: bool,
}

impl Catalogue {
    /// The descriptions shrink alike until they fit in `room` bytes, and then only names are left.
    pub(super) fn new(topics: &[Topic], room: usize) -> Self {
        let mut texts = WIDTHS
            .into_iter()
            .map(|width| (described(topics, width), width));
        let fitting = texts.find(|(text, _)| encoded_size(text) <= room);
        let (text, width) = fitting.unwrap_or_else(|| (named(topics, room), 0));
        let is_cut = |topic: &Topic| topic.description.chars().nth(width).is_some();
        Self {
            text,
            is_abridged: width == 0 || topics.iter().any(is_cut),
        }
    }
}

/// In JSON, where a line break or a quote takes two bytes.
pub(super) fn encoded_size(text: &str) -> usize {
    text.len() + text.matches(['\n', '"', '\\']).count()
}

fn described(topics: &[Topic], width: usize) -> String {
    let line = |it: &Topic| format!("\n- {}: {}", it.name, shortened(&it.description, width));
    topics.iter().map(line).collect()
}

fn named(topics: &[Topic], room: usize) -> String {
    let mut room = room.saturating_sub(NOTE_BYTES);
    let mut names = Vec::from_iter(topics.iter().map_while(|topic| {
        room = room.checked_sub(topic.name.len() + ", ".len())?;
        Some(topic.name.clone())
    }));
    let unnamed = topics.len() - names.len();
    names.extend((unnamed > 0).then(|| format!("and {unnamed} more")));
    format!(
        " {}. Find the right one with {TOOL_SEARCH}.",
        names.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptions_shrink_before_they_go_and_names_go_last() {
        let topics = Vec::from_iter((0..20).map(|number| Topic {
            name: format!("topic-{number}"),
            description: "é".repeat(200),
        }));
        for (room, is_abridged, ending) in [
            (9000, false, "éé"),
            (4000, true, "é…"),
            (400, true, "topic-19. Find the right one with tool_search."),
            (
                100,
                true,
                "and 18 more. Find the right one with tool_search.",
            ),
        ] {
            let catalogue = Catalogue::new(&topics, room);
            assert!(encoded_size(&catalogue.text) <= room, "{room}");
            assert!(catalogue.text.ends_with(ending), "{}", catalogue.text);
            assert_eq!(catalogue.is_abridged, is_abridged, "{room}");
        }
    }
}
