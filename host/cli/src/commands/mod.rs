//! The subcommands.

pub(crate) mod acp;
pub(crate) mod config;
pub(crate) mod demo;
pub(crate) mod doctor;
pub(crate) mod gateway;
pub(crate) mod marketplace;
pub(crate) mod mcp;
pub(crate) mod models;
pub(crate) mod plugin;
pub(crate) mod reference;
pub(crate) mod serve;
pub(crate) mod sessions;
pub(crate) mod trust;
