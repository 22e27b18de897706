//! Where the plugin is running.

use crate::host::context;

/// The current directory, as an absolute path.
pub fn folder() -> String {
    context::folder()
}

/// The workspace's root, as an absolute path.
pub fn workspace() -> String {
    context::workspace()
}

/// The git branch, if one is checked out.
pub fn branch() -> Option<String> {
    context::branch()
}

/// The session's id.
pub fn session_id() -> String {
    context::session_id()
}

/// `provider:model`, if one is configured.
pub fn model() -> Option<String> {
    context::model()
}

/// The permission mode, such as `ask`, `edit` or `plan`.
pub fn mode() -> String {
    context::mode()
}

/// About how many tokens the next request would have.
pub fn tokens_used() -> u64 {
    context::tokens_used()
}

/// How many tokens the model's window holds.
pub fn window() -> u64 {
    context::window()
}

/// Whether a person is there to see widgets and answer questions.
pub fn attended() -> bool {
    context::attended()
}
