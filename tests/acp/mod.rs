//! `agent acp`, as editors drive it.

mod editor;
mod questions;
mod sdk;
mod sessions;
mod turns;
