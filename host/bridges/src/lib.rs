//! Native programs that people bring from other agents. None of them runs in a sandbox.

pub mod hooks;
pub mod lsp;
pub mod mcp;
