//! Tests of the real binary, in scratch folders, against a scripted model on a loopback socket.

#![expect(clippy::unwrap_used, reason = "a test may panic anywhere")]

mod access;
mod acp;
mod authoring;
mod command_hooks;
mod commands;
mod console;
mod debug_log;
mod evals;
mod extending;
mod faults;
mod frozen;
mod headless;
mod http;
mod instructions;
mod language_servers;
mod library;
mod limits;
mod manual;
mod market;
mod mcp;
mod permissions;
mod plugins;
mod properties;
mod providers;
mod redaction;
mod release;
mod rewind;
#[cfg(target_os = "linux")]
mod sandbox;
mod sessions;
mod settings;
mod skills;
mod small;
mod subagents;
mod support;
mod telegram;
mod tools;
mod tui;
