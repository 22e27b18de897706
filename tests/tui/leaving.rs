//! However the program leaves, the terminal is as it was.

use portable_pty::{PtySize, native_pty_system};
use rustix::process::Signal;
use serde_json::json;

use super::*;
use crate::support::{Reply, eventually, is_running};

/// Each is on while the interface shows, and off afterwards.
fn modes(terminal: &Terminal) -> [bool; 4] {
    let screen = terminal.screen();
    [
        terminal.is_raw(),
        screen.alternate_screen(),
        screen.bracketed_paste(),
        screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None,
    ]
}

#[test]
fn each_way_to_quit_restores_the_terminal() {
    for keys in [CTRL_C, CTRL_D, "/exit\r", "draft\x03\x03"] {
        let (project, server) = (Project::new(), Server::new([]));
        let mut terminal = open(&project, &server, &[]);
        assert_eq!(modes(&terminal), [true; 4]);
        terminal.send(keys);
        assert_eq!(terminal.exit_code(), 0, "{keys:?}");
        assert_eq!(modes(&terminal), [false; 4], "{keys:?}");
    }
}

#[test]
fn a_signal_restores_the_terminal_and_ends_the_running_command() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let command = "echo $$ > pid; echo step $((6 * 7)); exec sleep 300";
        let server = Server::new([Reply::call("bash", json!({ "command": command }))]);
        let project = Project::new();
        let mut terminal = open(&project, &server, &["-y", "Go."]);
        terminal.wait_for("step 42");
        terminal.signal(signal);
        assert_eq!(terminal.exit_code(), 130, "{signal:?}");
        assert_eq!(modes(&terminal), [false; 4], "{signal:?}");
        assert!(!terminal.screen().hide_cursor());
        eventually("the command ends", || !is_running(&project.read("pid")));
    }
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_until_the_job_goes_on() {
    let project = Project::new();
    let script = r#"set -m; "$0"; echo "Back in the shell."; read line; fg"#;
    let mut shell = project.program("sh");
    let mut terminal = Terminal::start(shell.args(["-c", script, env!("CARGO_BIN_EXE_agent")]));
    terminal.wait_for(EMPTY_PROMPT);
    terminal.send("my draft\x1a");
    terminal.wait_for("Back in the shell.");
    assert_eq!(modes(&terminal), [false; 4]);

    terminal.send("\r");
    terminal.wait_for("│ › my draft");
    assert_eq!(modes(&terminal), [true; 4]);
    terminal.send("\x03\x03");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn a_terminal_that_goes_away_ends_the_program_even_with_no_signal() {
    let project = Project::new();
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = Terminal::builder(&project.command(&[]));
    // Only a controlling terminal sends SIGHUP.
    command.set_controlling_tty(false);
    let mut child = pty.slave.spawn_command(command).unwrap();
    let mut screen = pty.master.try_clone_reader().unwrap();
    screen.read_exact(&mut [0; 100]).unwrap();
    drop((screen, pty));
    eventually("it ends", || child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().exit_code(), 130);
}
