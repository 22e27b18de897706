//! Gathers what a search finds, in the order of the paths and in bounded memory.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use agent_core::Spill;
use agent_system::SpillFolder;

use crate::sizes::Sizes;

/// An inspector stops once it has more than this for one file.
pub(super) const MAX_KEPT_BYTES: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Findings {
    by_path: BTreeMap<PathBuf, String>,
    bytes: usize,
    /// The path after which there is no room. So what is kept is the start of the full, sorted
    /// result, in whichever order the threads arrive.
    last: Option<PathBuf>,
    pub(super) withheld: bool,
    /// A line about an ignore file that could not be obeyed.
    pub(super) note: String,
    pub(super) unreadable: usize,
}

impl Findings {
    pub(super) fn has_room_for(&self, path: &Path) -> bool {
        self.last.as_ref().is_none_or(|last| path <= last)
    }

    pub(super) fn add(&mut self, path: &Path, lines: String) {
        self.bytes += lines.len();
        self.by_path.insert(path.to_owned(), lines);
        while self.bytes > MAX_KEPT_BYTES
            && let Some(last) = self.by_path.last_entry()
        {
            if self.bytes - last.get().len() <= MAX_KEPT_BYTES {
                self.last = Some(last.key().clone());
                break;
            }
            self.bytes -= last.remove().len();
        }
    }

    pub(super) fn report(&self, sizes: Sizes, spill: &SpillFolder) -> String {
        let all: String = self.by_path.values().map(String::as_str).collect();
        let mut report = String::new();
        for line in all.split_inclusive('\n').take(sizes.finding_lines) {
            if report.len() + line.len() > sizes.findings {
                break;
            }
            report += line;
        }
        if all.is_empty() {
            report += "No matches. Ignored files are left out unless `path` names them.\n";
        } else if report.len() < all.len() {
            report += &self.overflow_note(&all, report.lines().count(), spill);
        }
        if self.withheld {
            report += "[Files that you may not read were left out.]\n";
        }
        if self.unreadable > 0 && self.last.is_none() {
            report += &format!(
                "[Files or folders that failed to open: {}.]\n",
                self.unreadable
            );
        }
        report += &self.note;
        report.pop();
        report
    }

    fn overflow_note(&self, all: &str, shown: usize, spill: &SpillFolder) -> String {
        let count = all.lines().count();
        let or_more = if self.last.is_some() { " or more" } else { "" };
        let rest = match spill.save(all) {
            Ok(path) => format!(", or read {} for all {count}", path.display()),
            Err(error) => format!("; the rest could not be saved ({error})"),
        };
        format!("[{shown} of {count}{or_more} results shown. Narrow the search{rest}.]\n")
    }
}
