//! Long pastes and images, which stand in a draft as short tags.
//!
//! A tag keeps its meaning until the program ends, since undo, yank or history may bring it back.

use std::ops::Range;

use agent_protocol::{Part, Prompt};

use super::{history::Entry, mention};

const MAX_PLAIN_LINES: usize = 10;
const MAX_PLAIN_CHARS: usize = 1_000;

struct Tag {
    label: String,
    part: Part,
}

impl Tag {
    fn paste(&self) -> Option<&str> {
        match &self.part {
            Part::Text { text } => Some(text),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Tags(Vec<Tag>);

impl Tags {
    pub(crate) fn labels(&self) -> Vec<String> {
        self.0.iter().map(|tag| tag.label.clone()).collect()
    }

    /// The tag for `text`, if it is too long to show.
    pub(crate) fn of_paste(&mut self, text: &str) -> Option<String> {
        let size = match (text.lines().count(), text.chars().count()) {
            (lines, _) if lines > MAX_PLAIN_LINES => format!("{lines} lines"),
            (_, characters) if characters > MAX_PLAIN_CHARS => format!("{characters} characters"),
            _ => return None,
        };
        let number = self.0.iter().filter_map(Tag::paste).count() + 1;
        Some(self.add(format!("[Paste #{number} · {size}]"), Part::text(text)))
    }

    pub(crate) fn of_image(&mut self, image: Part) -> String {
        let number = self.images().count() + 1;
        self.add(format!("[Image #{number}]"), image)
    }

    /// What has a tag already keeps it.
    fn add(&mut self, label: String, part: Part) -> String {
        if let Some(known) = self.0.iter().find(|tag| tag.part == part) {
            return known.label.clone();
        }
        self.0.push(Tag {
            label: label.clone(),
            part,
        });
        label
    }

    fn images(&self) -> impl Iterator<Item = &Tag> {
        self.0.iter().filter(|tag| tag.paste().is_none())
    }

    /// In the order that they stand in `draft`.
    fn found_in(&self, draft: &str) -> Vec<(Range<usize>, &Tag)> {
        let mut found = Vec::new();
        for tag in &self.0 {
            let starts = draft.match_indices(&tag.label).map(|(start, _)| start);
            found.extend(starts.map(|start| (start..start + tag.label.len(), tag)));
        }
        found.sort_by_key(|(bytes, _)| bytes.start);
        found
    }

    /// The draft with each paste written out. The tags of images stay, for the model to refer to.
    pub(crate) fn unfold(&self, draft: &str) -> Entry {
        let (mut entry, mut done) = (Entry::default(), 0);
        for (bytes, tag) in self.found_in(draft) {
            let Some(paste) = tag.paste() else { continue };
            entry.text += &draft[done..bytes.start];
            entry
                .pastes
                .push(entry.text.len()..entry.text.len() + paste.len());
            entry.text += paste;
            done = bytes.end;
        }
        entry.text += &draft[done..];
        entry
    }

    /// The opposite of `unfold`, also for an entry that an earlier run made.
    pub(crate) fn fold(&mut self, entry: &Entry) -> String {
        let (mut draft, mut done) = (String::new(), 0);
        for bytes in &entry.pastes {
            // The file that they come from may have been edited.
            if let Some(before) = entry.text.get(done..bytes.start)
                && let Some(paste) = entry.text.get(bytes.clone())
                && let Some(label) = self.of_paste(paste)
            {
                draft.extend([before, &label]);
                done = bytes.end;
            }
        }
        draft + &entry.text[done..]
    }

    /// Puts back the tags of `draft` whose pastes came through an edit unchanged.
    pub(crate) fn refold(&self, draft: &str, edited: String) -> String {
        let pastes = self.found_in(draft).into_iter();
        let pastes = pastes.filter_map(|(_, tag)| Some((tag.paste()?, &tag.label)));
        pastes.fold(edited, |text, (paste, label)| {
            text.replacen(paste, label, 1)
        })
    }

    /// For another run, in which their numbers would mean other images.
    pub(crate) fn without_images(&self, draft: &str) -> String {
        let images = self.images();
        images.fold(draft.to_owned(), |draft, Tag { label, .. }| {
            draft.replace(&format!("{label} "), "").replace(label, "")
        })
    }

    /// An `@` inside a long paste is not the user's, so it attaches nothing.
    pub(crate) fn prompt(&self, draft: &str) -> Prompt {
        let mut content = vec![Part::text(self.unfold(draft).text)];
        for (_, tag) in self.found_in(draft) {
            if tag.paste().is_none() && !content.contains(&tag.part) {
                content.push(tag.part.clone());
            }
        }
        Prompt::from(content).mentioning(mention::paths(draft))
    }
}
