//! Plugins in git repositories and folders: finding them, reading them, and offering one back.
//!
//! Nothing here checks a repository out, so none of its hooks, filters or submodules can run. Each
//! error is a clause that names the cause and the next step.

mod catalogue;
mod claude;
mod git;
mod lock;
mod marketplaces;
mod mirror;
mod publish;
mod receipts;
mod source;
mod stored;
mod tree;

pub use self::{
    catalogue::{Catalogue, Fetched, Listing, MAX_DEPTH},
    git::{Git, Progress},
    lock::{Lock, LockFile, Pin},
    marketplaces::{Marketplace, Marketplaces},
    publish::{Published, Submission},
    receipts::{Receipt, Receipts},
    source::{Commit, Remote, Source},
};
