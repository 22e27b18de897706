//! `grep` and `glob`: two ways to report on the files that one walk finds.

mod findings;
mod glob;
mod grep;
mod scope;
mod walk;

pub(crate) use self::{glob::Glob, grep::Grep};
