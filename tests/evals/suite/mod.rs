//! Small tasks for a model, and the means to run, score and compare them.

mod process;
pub(crate) mod report;
pub(crate) mod results;
pub(crate) mod task;
pub(crate) mod trial;
