//! However the program leaves, the terminal is as it was.

use std::env;

use portable_pty::{PtySize, native_pty_system};
use rustix::process::Signal;
use tokio::{runtime::Builder, sync::mpsc::unbounded_channel};

use super::*;
use crate::{
    assert_contains,
    support::{Reply, eventually, is_running},
};

/// Each is on while the interface shows, and off afterwards.
fn modes(terminal: &Terminal) -> [bool; 6] {
    let (screen, output) = (terminal.screen(), terminal.output());
    // The emulator keeps neither the keyboard's protocol nor focus reporting.
    let is_on = |on, off| output.matches(on).count() != output.matches(off).count();
    [
        terminal.is_raw(),
        screen.alternate_screen(),
        screen.bracketed_paste(),
        is_on("\x1b[>5u", "\x1b[<1u"),
        is_on("\x1b[?1004h", "\x1b[?1004l"),
        screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None,
    ]
}

#[test]
fn each_way_to_quit_restores_the_terminal() {
    for keys in [CTRL_C, CTRL_D, "/exit\r", "draft\x03\x03"] {
        let (project, server) = (Project::new(), Server::new([]));
        let mut terminal = open(&project, &server, &[]);
        assert_eq!(modes(&terminal), [true; 6]);
        terminal.send(keys);
        assert_eq!(terminal.exit_code(), 0, "{keys:?}");
        assert_eq!(modes(&terminal), [false; 6], "{keys:?}");
    }
}

#[test]
fn a_signal_restores_the_terminal_and_ends_the_running_command() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let command = "echo $$ > pid; echo step $((6 * 7)); exec sleep 300";
        let server = Server::new([Reply::bash(command)]);
        let project = Project::new();
        let mut terminal = open(&project, &server, &["-y", "Go."]);
        terminal.wait_for("step 42");
        terminal.signal(signal);
        assert_eq!(terminal.exit_code(), 130, "{signal:?}");
        assert_eq!(modes(&terminal), [false; 6], "{signal:?}");
        assert!(!terminal.screen().hide_cursor());
        eventually("the command ends", || !is_running(&project.read("pid")));
    }
}

/// The product has no way to ask for a panic, so this test runs the interface in a copy of itself.
#[test]
fn a_panic_restores_the_terminal_and_its_message_stays() {
    const IS_THE_COPY: &str = "PANIC_AT_THE_FIRST_REQUEST";
    if env::var_os(IS_THE_COPY).is_some() {
        let ((requests, mut sent), (_engine, events)) = (unbounded_channel(), unbounded_channel());
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            tokio::select! {
                exit = agent_tui::run(requests, events, None, None) => panic!("{exit:?}"),
                _ = sent.recv() => panic!("The engine broke."),
            }
        });
    }
    let project = Project::new();
    let mut copy = project.program(env::current_exe().unwrap());
    let copy = copy.args(["a_panic_restores_the_terminal", "--nocapture"]);
    let mut terminal = Terminal::sized(copy.env(IS_THE_COPY, "1"), 100, 40);
    terminal.wait_for(EMPTY_PROMPT);
    assert_eq!(modes(&terminal), [true; 6]);
    terminal.send("Go.\r");
    assert_eq!(terminal.exit_code(), 101);
    assert_eq!(modes(&terminal), [false; 6]);
    assert_contains!(terminal.text(), "\nThe engine broke.\n");
}

#[test]
fn the_conversation_stays_in_the_terminal_after_it() {
    let (project, server) = (Project::new(), Server::new([Reply::text("An answer.")]));
    let mut terminal = open(&project, &server, &["A question."]);
    settled(&terminal, "An answer.");
    terminal.send(CTRL_D);
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(modes(&terminal), [false; 6]);
    for text in ["A question.", "An answer.", "To resume: agent -s "] {
        assert_contains!(terminal.text(), text);
    }
}

/// Opens a draft in an editor that needs the keyboard, and waits until that runs.
fn editing(project: &Project) -> Terminal {
    let script = r#"trap 'echo "Interrupted."' INT; echo "Editing."
        until read line; do :; done; echo "$line" > "$1""#;
    let editor = format!("sh {}", project.write("editor", script).display());
    let mut agent = project.command_for(&Server::new([]), &[]);
    let mut terminal = Terminal::start(agent.env("EDITOR", editor));
    terminal.wait_for(EMPTY_PROMPT);
    terminal.send("draft\x07");
    terminal.wait_for("Editing.");
    terminal
}

#[test]
fn an_editor_gets_the_terminal_every_key_and_its_own_ctrl_c() {
    let project = Project::new();
    let mut terminal = editing(&project);
    assert_eq!(modes(&terminal), [false; 6]);
    terminal.send(CTRL_C);
    terminal.wait_for("Interrupted.");
    terminal.send("all of these keys\r");
    terminal.wait_for("› all of these keys");
    assert_eq!(modes(&terminal), [true; 6]);
    terminal.send("\x03\x03");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn a_signal_ends_the_program_while_an_editor_has_the_terminal() {
    let project = Project::new();
    let mut terminal = editing(&project);
    terminal.signal(Signal::TERM);
    assert_eq!(terminal.exit_code(), 130);
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_until_the_job_goes_on() {
    let project = Project::new();
    let script = r#"set -m; "$0"; echo "Back in the shell."; read line; fg"#;
    let mut shell = project.program("sh");
    // With no model, setup would open and take the keys.
    project.write("replies.json", r#"{ "version": 1, "replies": [] }"#);
    shell.env("AGENT_MODEL", "script:replies.json");
    let mut terminal = Terminal::start(shell.args(["-c", script, env!("CARGO_BIN_EXE_agent")]));
    terminal.wait_for(EMPTY_PROMPT);
    terminal.send("my draft\x1a");
    terminal.wait_for("Back in the shell.");
    assert_eq!(modes(&terminal), [false; 6]);

    terminal.send("\r");
    terminal.wait_for("│ › my draft");
    assert_eq!(modes(&terminal), [true; 6]);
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
