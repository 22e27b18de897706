//! Closes what namespaces leave open: sockets that are files, and the kernel's keyrings.

use std::{collections::BTreeMap, error::Error, io};

use landlock::{
    AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::wire::Charter;

/// `io_uring` could make the sockets that the filter refuses.
const REFUSED: [libc::c_long; 4] = [
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_io_uring_setup,
];
/// On x86-64, each call has a second number with this bit.
const X32: i64 = 0x4000_0000;
/// The bits of a socket's type that are not flags.
const TYPE_MASK: u64 = 0xf;

/// It holds for this thread and all that it starts.
pub(super) fn apply(charter: &Charter) -> io::Result<()> {
    let allows_unix = charter.sockets || keep_to_own_sockets().is_ok();
    refuse_calls(allows_unix, charter.network)
        .map_err(|error| io::Error::other(format!("cannot filter system calls: {error}")))
}

/// Only a recent Landlock can tell a socket that was made inside from one that was not.
fn keep_to_own_sockets() -> Result<(), Box<dyn Error>> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::ResolveUnix | AccessFs::Refer)?
        .scope(Scope::AbstractUnixSocket)?
        .create()?
        // Any ruleset forbids moving files between folders unless it says otherwise.
        .add_rule(PathBeneath::new(PathFd::new("/")?, AccessFs::Refer))?
        .restrict_self()?;
    Ok(())
}

fn refuse_calls(allows_unix: bool, has_network: bool) -> Result<(), Box<dyn Error>> {
    let when = |argument, comparison, value: libc::c_int| {
        let (size, value) = (SeccompCmpArgLen::Dword, value.unsigned_abs().into());
        SeccompRule::new(vec![SeccompCondition::new(
            argument, size, comparison, value,
        )?])
    };
    let (mut sockets, mut pairs) = (Vec::new(), Vec::new());
    if !has_network {
        // A virtual machine's line to its host belongs to no network namespace.
        sockets.push(when(0, SeccompCmpOp::Eq, libc::AF_VSOCK)?);
    }
    if !allows_unix {
        sockets.push(when(0, SeccompCmpOp::Eq, libc::AF_UNIX)?);
        // One of a pair of datagram sockets can still send to any address.
        for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            pairs.push(when(1, SeccompCmpOp::MaskedEq(TYPE_MASK), kind)?);
        }
    }
    // With no rule, a call is refused whatever its arguments.
    let mut calls = BTreeMap::from(REFUSED.map(|call| (call, Vec::new())));
    let conditional = [(libc::SYS_socket, sockets), (libc::SYS_socketpair, pairs)];
    calls.extend(conditional.into_iter().filter(|it| !it.1.is_empty()));
    if cfg!(target_arch = "x86_64") {
        calls.extend(calls.clone().into_iter().map(|it| (it.0 | X32, it.1)));
    }
    let refusal = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    let machine = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, refusal, machine)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[cfg(test)]
mod tests {
    use std::{
        net::TcpListener,
        os::unix::net::{UnixDatagram, UnixListener, UnixStream},
    };

    use super::*;

    #[test]
    fn without_landlock_no_unix_socket_is_made_but_a_connected_pair() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("socket");
        let _listener = UnixListener::bind(&path).unwrap();
        UnixStream::connect(&path).unwrap();
        let filtered = std::thread::spawn(move || {
            refuse_calls(false, false).unwrap();
            [
                UnixStream::connect(&path).is_ok(),
                UnixDatagram::pair().is_ok(),
                UnixStream::pair().is_ok(),
                TcpListener::bind("127.0.0.1:0").is_ok(),
            ]
        });
        assert_eq!(filtered.join().unwrap(), [false, false, true, true]);
    }
}
