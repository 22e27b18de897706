//! Starts, builds and tests plugins.
