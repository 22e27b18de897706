//! Finds notes by their words.

use crate::notes::Note;

/// A shorter word must match whole, or `a` would find half of all notes.
const SHORTEST_STEM: usize = 3;

/// The notes that have any word of `query`, the best first. With no words, all of them.
pub(crate) fn ranked<'a>(notes: &'a [Note], query: &str) -> Vec<&'a Note> {
    let query = words(query);
    if query.is_empty() {
        return notes.iter().collect();
    }
    let texts = Vec::from_iter(notes.iter().map(|note| words(&note.text)));
    let mut scored = Vec::from_iter(notes.iter().map(|note| (0.0_f64, note)));
    for wanted in &query {
        let has_it = |&index: &usize| texts[index].iter().any(|word| is_alike(word, wanted));
        let holders = Vec::from_iter((0..notes.len()).filter(has_it));
        // The rarer a word is, the more it says.
        for &index in &holders {
            scored[index].0 += 1.0 / holders.len() as f64;
        }
    }
    scored.retain(|&(score, _)| score > 0.0);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, note)| note).collect()
}

/// The notes whose id or text is `name`, or else those that contain it.
pub(crate) fn named<'a>(notes: &'a [Note], name: &str) -> Vec<&'a Note> {
    let name = Vec::from_iter(name.split_whitespace()).join(" ");
    let name = name.to_lowercase();
    let is_it = |note: &&Note| note.id == name || note.text.to_lowercase() == name;
    let exact = Vec::from_iter(notes.iter().filter(is_it));
    if !exact.is_empty() {
        return exact;
    }
    let has_it = |note: &&Note| note.text.to_lowercase().contains(&name);
    notes.iter().filter(has_it).collect()
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// As `test` and `tests` are. Some scripts put no space between words.
fn is_alike(word: &str, wanted: &str) -> bool {
    let is_stem = |stem: &str, of: &str| stem.len() >= SHORTEST_STEM && of.starts_with(stem);
    word == wanted
        || is_stem(word, wanted)
        || is_stem(wanted, word)
        || (!wanted.is_ascii() && word.contains(wanted))
}
