//! What the agent and a cell's server say to each other.
//!
//! On the cell's socket, the agent sends a [`Charter`] and the server answers [`YES`]. Then each
//! order is one byte. [`START`] carries a new socket and three streams. On that socket the agent
//! sends a [`Program`], and the server answers [`YES`] and later the wait status. Closing it ends
//! all that the program started, unless a byte was sent first.

use std::{
    ffi::{OsStr, OsString},
    io::{self, Read},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The only argument of the server.
pub(super) const FLAG: &str = "--serve-sandbox";
pub(super) const YES: u8 = b'y';
pub(super) const START: u8 = b's';
/// Asks the server to leave once nothing runs. It answers only if something does.
pub(super) const REST: u8 = b'r';

#[derive(Serialize, Deserialize)]
pub(super) struct Charter {
    pub(super) network: bool,
    pub(super) sockets: bool,
    /// The pinned folders with their inodes, which the server must find mounted.
    pub(super) pinned: Vec<(OsString, u64)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Program {
    pub(super) path: OsString,
    pub(super) arguments: Vec<OsString>,
    pub(super) folder: OsString,
    pub(super) variables: Vec<(OsString, OsString)>,
}

impl From<&std::process::Command> for Program {
    fn from(command: &std::process::Command) -> Self {
        let set = |(name, value): (&OsStr, Option<&OsStr>)| Some((name.into(), value?.into()));
        Self {
            path: command.get_program().into(),
            arguments: command.get_args().map(OsString::from).collect(),
            folder: command.get_current_dir().unwrap_or("/".as_ref()).into(),
            variables: command.get_envs().filter_map(set).collect(),
        }
    }
}

/// The length, then JSON.
pub(super) fn frame(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(value)?;
    Ok([&json.len().to_be_bytes()[..], &json].concat())
}

pub(super) fn read_frame<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    from.read_exact(&mut length)?;
    let mut json = vec![0; usize::from_be_bytes(length)];
    from.read_exact(&mut json)?;
    Ok(serde_json::from_slice(&json)?)
}
