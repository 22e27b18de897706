//! What a mask looks like, and the way back from one to its secret.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    ops::Range,
    sync::LazyLock,
};

use bstr::ByteSlice;

use super::Redactor;

const OPENING: &str = "[redacted:";
const TAG_DIGITS: usize = 8;

/// Why text from the model would put a mask where a secret belongs.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LostSecret {
    #[error("{0} is a mask, and stands for no secret that this file holds now")]
    UnknownMask(String),
    #[error("a mask that was not copied exactly would replace a secret")]
    AlteredMask,
}

/// The tag tells secrets apart. It is salted, so it cannot confirm a guess at a password.
pub(super) fn of(secret: &[u8]) -> String {
    static SALT: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    format!("{OPENING}{:0TAG_DIGITS$x}]", SALT.hash_one(secret) >> 32)
}

pub(super) fn find(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.find_iter(OPENING).filter_map(|start| {
        let end = start + OPENING.len() + TAG_DIGITS + 1;
        let tag = text.get(start + OPENING.len()..end)?.strip_suffix(b"]")?;
        tag.iter().all(u8::is_ascii_hexdigit).then_some(start..end)
    })
}

impl Redactor {
    /// Text that is meant for `file`, with the secrets of that file in the place of their masks.
    /// A secret from anywhere else is never filled in, so this moves none between files.
    pub fn unmask(&self, text: &[u8], file: &[u8]) -> Result<Vec<u8>, LostSecret> {
        let mut masks = find(text).peekable();
        if masks.peek().is_none() {
            return Ok(text.to_vec());
        }
        let secrets = self.secrets(file).into_iter().map(|secret| &file[secret]);
        let secrets: HashMap<_, _> = secrets.map(|it| (of(it).into_bytes(), it)).collect();
        let (mut unmasked, mut copied) = (Vec::with_capacity(text.len()), 0);
        for place in masks {
            unmasked.extend(&text[copied..place.start]);
            copied = place.end;
            let mask = &text[place];
            match secrets.get(mask) {
                Some(&secret) => unmasked.extend(secret),
                None if file.contains_str(mask) => unmasked.extend(mask),
                None => return Err(LostSecret::UnknownMask(mask.as_bstr().to_string())),
            }
        }
        unmasked.extend(&text[copied..]);
        Ok(unmasked)
    }

    /// Fails where a file loses a secret and gains the word of a mask, as in `<REDACTED>`.
    pub fn require_kept(&self, before: &[u8], after: &[u8]) -> Result<(), LostSecret> {
        let masks = |text: &[u8]| -> usize {
            let words = ["redacted", "Redacted", "REDACTED"].iter();
            words.map(|word| text.find_iter(word).count()).sum()
        };
        let is_lost = |secret: Range<usize>| {
            let secret = &before[secret];
            after.find_iter(secret).count() < before.find_iter(secret).count()
        };
        if masks(after) > masks(before) && self.secrets(before).into_iter().any(is_lost) {
            return Err(LostSecret::AlteredMask);
        }
        Ok(())
    }
}
