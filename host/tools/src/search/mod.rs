//! `grep` and `glob`: two ways to report on the files that one walk finds.

mod findings;
mod fuzzy;
mod glob;
mod grep;
mod ignores;
mod nearest;
mod scope;
mod walk;

pub use self::fuzzy::FileFinder;
pub(crate) use self::{glob::Glob, grep::Grep, nearest::catch_slip};
