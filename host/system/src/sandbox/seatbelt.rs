//! The sandbox of macOS: each command runs under `sandbox-exec`, with a profile of its own.

#![cfg_attr(
    target_os = "linux",
    expect(
        dead_code,
        reason = "on Linux it is built only for the tests of its profile"
    )
)]

use std::{ffi::OsString, io, path::Path};

use tokio::process::Command;

use super::{
    Unavailable,
    layout::{Exposure, Layout},
    scratch_folder,
    survey::Survey,
};
use crate::{
    Scratch, Workspace,
    process::{self, Leader, Streams},
};

const PROGRAM: &str = "/usr/bin/sandbox-exec";
const BASE: &str = include_str!("seatbelt.sb");
/// Seatbelt has no network of its own to give, so this is the machine's loopback.
const LOOPBACK: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"#;
const NETWORK: &str = r#"(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd"
  "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.networkd"))"#;
const SOCKETS: &str = "(allow network-outbound (remote unix-socket))";
const PROCESSES: &str = "(allow process-info* signal)";

pub(super) struct Backend {
    scratch: Scratch,
}

impl Backend {
    pub(super) async fn probe(_: &Workspace) -> Result<Self, Unavailable> {
        let backend = Self {
            scratch: scratch_folder()?,
        };
        let trial = backend.wrap(&Command::new("/usr/bin/true"), &Layout::default());
        let problem = match process::run(trial, Vec::new(), 1000).await {
            Ok(output) if output.status.success() => return Ok(backend),
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Err(error) => error.to_string(),
        };
        Err(Unavailable(format!(
            "{PROGRAM} does not work: {problem}. It comes with macOS, and cannot run inside \
             another sandbox; start agent from a plain terminal."
        )))
    }

    pub(super) fn temporary(&self) -> &Path {
        self.scratch.path()
    }

    pub(super) async fn start(
        &self,
        command: Command,
        streams: Streams,
        survey: Survey,
    ) -> io::Result<Leader> {
        Leader::spawn(self.wrap(&command, &survey.layout().await?), streams)
    }

    pub(super) async fn run_apart<T, F: Future<Output = io::Result<T>>>(
        &self,
        command: Command,
        streams: Streams,
        survey: Survey,
        finish: impl FnOnce(Leader) -> F,
    ) -> io::Result<T> {
        finish(self.start(command, streams, survey).await?).await
    }

    /// Nothing stays open between commands.
    pub(super) async fn rest(&self) {}

    fn wrap(&self, command: &Command, layout: &Layout) -> Command {
        let given = command.as_std();
        let mut command = Command::new(PROGRAM);
        command.args(arguments(layout, self.temporary()));
        command.arg(given.get_program()).args(given.get_args());
        let variables = given.get_envs();
        let variables = variables.filter_map(|(name, value)| Some((name, value?)));
        command.env_clear().envs(variables);
        command.current_dir(given.get_current_dir().unwrap_or(Path::new("/")));
        command
    }
}

/// A later rule overrides an earlier one. Paths go in as parameters, so none is read as code.
fn arguments(layout: &Layout, temporary: &Path) -> Vec<OsString> {
    let define = |name: &str, path: &Path| {
        let mut definition = OsString::from(format!("-D{name}="));
        definition.push(path);
        definition
    };
    let mut arguments = vec![define("TEMPORARY", temporary)];
    let mut rules = vec![BASE.to_owned()];
    rules.push(if layout.network { NETWORK } else { LOOPBACK }.to_owned());
    rules.extend(layout.sockets.then(|| SOCKETS.to_owned()));
    rules.extend(layout.processes.then(|| PROCESSES.to_owned()));
    for (index, (path, exposure)) in layout.places.iter().enumerate() {
        arguments.push(define(&format!("P{index}"), path));
        let place = format!(r#"(param "P{index}")"#);
        let all = format!("(subpath {place})");
        rules.push(match exposure {
            Exposure::Writable => format!(
                "(allow file-read* file-write* {all}) (deny file-write-unlink (literal {place}))"
            ),
            Exposure::ReadOnly => format!("(allow file-read* {all}) (deny file-write* {all})"),
            Exposure::Hidden => format!(
                "(deny file-read* file-write* {all}) (allow file-read-metadata (literal {place}))"
            ),
        });
    }
    for (index, (link, _)) in layout.links.iter().enumerate() {
        arguments.push(define(&format!("L{index}"), link));
        rules.push(format!(
            r#"(deny file-write* (subpath (param "L{index}")))"#
        ));
    }
    arguments.extend(["-p".into(), rules.join("\n").into(), "--".into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile(layout: &Layout) -> (Vec<String>, String) {
        let arguments = arguments(layout, Path::new("/scratch")).into_iter();
        let arguments = Vec::from_iter(arguments.map(|it| it.into_string().unwrap()));
        let (definitions, rest) = arguments.split_at(arguments.len() - 3);
        assert_eq!([&rest[0], &rest[2]], ["-p", "--"]);
        let profile = rest[1].clone();
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        (definitions.to_vec(), profile)
    }

    #[test]
    fn deeper_places_come_later_and_no_path_is_in_the_profile() {
        let places = [
            (r#"/w") (allow default/.git"#, Exposure::ReadOnly),
            (r#"/w") (allow default"#, Exposure::Writable),
            ("/home/.ssh", Exposure::Hidden),
        ];
        let (definitions, profile) = profile(&Layout {
            places: places.map(|(path, how)| (path.into(), how)).into(),
            ..Layout::default()
        });
        let expected = [
            "-DTEMPORARY=/scratch",
            "-DP0=/home/.ssh",
            r#"-DP1=/w") (allow default"#,
            r#"-DP2=/w") (allow default/.git"#,
        ];
        assert_eq!(definitions, expected);
        let rules = [
            "(deny default)",
            r#"(deny file-read* file-write* (subpath (param "P0")))"#,
            r#"(allow file-read* file-write* (subpath (param "P1")))"#,
            r#"(deny file-write* (subpath (param "P2")))"#,
        ];
        assert!(rules.map(|rule| profile.find(rule).unwrap()).is_sorted());
        assert!(!profile.contains("allow default"));
    }

    #[test]
    fn the_network_sockets_and_processes_are_closed_until_opened() {
        let (_, closed) = profile(&Layout::default());
        let (_, open) = profile(&Layout {
            network: true,
            sockets: true,
            processes: true,
            ..Layout::default()
        });
        for rule in [NETWORK, SOCKETS, PROCESSES] {
            assert_eq!((closed.contains(rule), open.contains(rule)), (false, true));
        }
        assert!(closed.contains(LOOPBACK));
    }
}
