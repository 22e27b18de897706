//! What a release ships beside the agent itself.

mod installing;
mod reference;
mod schemas;
