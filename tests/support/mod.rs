//! What the tests run the binary in, and against.

pub(crate) mod calls;
mod machine;
mod plugins;
mod processes;
mod project;
mod server;
mod site;
mod terminal;

pub(crate) use machine::{find, require, sandboxed};
pub(crate) use plugins::repository;
pub(crate) use processes::{PATIENCE, Run, Running, eventually, is_running, signal};
pub(crate) use project::Project;
pub(crate) use server::{Reply, Request, Server, Step};
pub(crate) use site::{Visit, listen};
pub(crate) use terminal::Terminal;

/// Asserts that `$text` contains `$part`, and shows both if it does not.
#[macro_export]
macro_rules! assert_contains {
    ($text:expr, $part:expr $(,)?) => {{
        let (text, part) = ($text.to_string(), $part.to_string());
        assert!(text.contains(&part), "no {part:?} in:\n{text}");
    }};
}

/// The opposite of `assert_contains`.
#[macro_export]
macro_rules! assert_lacks {
    ($text:expr, $part:expr $(,)?) => {{
        let (text, part) = ($text.to_string(), $part.to_string());
        assert!(!text.contains(&part), "{part:?} in:\n{text}");
    }};
}
