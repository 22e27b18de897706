//! Real programs: how they are found, what they are given, and what is left of them.

use std::{
    env, fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use tokio::{io::AsyncReadExt, net::unix::pipe};

use super::{program::minimal_command_from, *};

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

#[tokio::test]
async fn each_stream_is_kept_apart_and_cut_at_the_limit() {
    let big = "x".repeat(3_000_000);
    for (script, stdin, expected) in [
        ("cat; printf no >&2; exit 3", "yes", (3, "yes", "no")),
        ("cat", "", (0, "", "")),
        ("cat; printf 1234567 >&2", &big, (0, "xxxxx", "12345")),
        ("printf deaf", &big, (0, "deaf", "")),
    ] {
        let output = run(shell(script), stdin.into(), 5).await.unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|b| str::from_utf8(b).unwrap());
        assert_eq!((output.status.code().unwrap(), stdout, stderr), expected);
    }
}

#[tokio::test]
async fn a_process_gives_all_its_output_in_one_stream() {
    let process = Process::spawn(shell("head -c 300000 /dev/zero; printf end >&2")).unwrap();
    let mut output = Vec::new();
    let status = process.finish(|chunk| output.extend_from_slice(chunk));
    assert!(status.await.unwrap().success());
    assert_eq!(output.strip_prefix(&[0; 300_000]), Some(&b"end"[..]));
}

async fn run_exactly(mut command: Command) -> io::Result<(ExitStatus, String)> {
    command.env_clear().env("PATH", "/usr/bin:/bin");
    command.env("KEPT", "a=b").env_remove("HOME");
    let mut output = Vec::new();
    let process = Process::spawn_exactly(command)?;
    let status = process.finish(|chunk| output.extend(chunk)).await?;
    Ok((status, String::from_utf8(output).unwrap()))
}

#[tokio::test]
async fn an_exact_command_has_its_folder_variables_streams_and_ordinary_signals() {
    for (script, code, expected) in [
        ("pwd; echo $KEPT.$CARGO >&2; exit 3", Some(3), "/\na=b.\n"),
        ("cat", Some(0), ""),
        ("kill -s PIPE $$; echo ignored", None, ""),
        ("kill -s TERM $$; echo blocked", None, ""),
        ("kill -s 0 -- -$$ && echo leads", Some(0), "leads\n"),
    ] {
        let mut command = shell(script);
        command.current_dir("/");
        let (status, output) = run_exactly(command).await.unwrap();
        assert_eq!((status.code(), &*output), (code, expected), "{script}");
    }
}

#[tokio::test]
async fn an_exact_command_that_cannot_start_says_why() {
    let mut lost = shell("");
    lost.current_dir("/no/such/folder");
    for (command, kind) in [
        (lost, io::ErrorKind::NotFound),
        (Command::new("/no/such/program"), io::ErrorKind::NotFound),
        (Command::new("/"), io::ErrorKind::PermissionDenied),
    ] {
        assert_eq!(run_exactly(command).await.unwrap_err().kind(), kind);
    }
    assert!(run_exactly(shell("")).await.unwrap().0.success());
}

#[tokio::test]
async fn nothing_outlives_a_run_that_ends_or_is_dropped() {
    for (ending, is_dropped) in [("exit", false), ("wait", true)] {
        let folder = tempfile::tempdir().unwrap();
        let mut create = Command::new("mkfifo");
        create.arg("alive").current_dir(&folder);
        assert!(create.status().await.unwrap().success());
        let alive = pipe::OpenOptions::new().open_receiver(folder.path().join("alive"));
        let mut alive = alive.unwrap();
        let script = format!("exec 3>alive; (sleep 600; :) & printf 1 >&3; {ending}");
        let mut command = shell(&script);
        command.current_dir(&folder);
        let running = tokio::spawn(run(command, Vec::new(), 5));
        assert_eq!(alive.read_u8().await.unwrap(), b'1');
        if is_dropped {
            running.abort();
        }
        assert_eq!(running.await.is_err(), is_dropped);
        // The pipe closes when the last process that holds it is gone.
        assert_eq!(alive.read(&mut [0]).await.unwrap(), 0);
    }
}

/// A workspace, a folder of programs beside it, and a `PATH` with every way into the first.
fn layout(root: &Path) -> (PathBuf, PathBuf, String) {
    let (workspace, bin) = (root.join("workspace"), root.join("bin"));
    fs::create_dir_all(workspace.join("bin")).unwrap();
    fs::create_dir(&bin).unwrap();
    fs::copy("/bin/sh", workspace.join("bin/planted")).unwrap();
    for (link, target) in [
        ("bin/env", Path::new("/usr/bin/env")),
        ("bin/alias", Path::new("/bin/sh")),
        ("bin/inward", &workspace.join("bin/planted")),
        ("door", &workspace.join("bin")),
        ("workspace/bin/outward", Path::new("/bin/sh")),
        ("workspace/system", Path::new("/bin")),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    let folders = ["workspace/bin", "workspace/system", "door", "bin"];
    let path = env::join_paths(folders.map(|folder| root.join(folder))).unwrap();
    (workspace, bin, format!(".::{}", path.display()))
}

#[test]
fn a_program_is_never_taken_from_the_workspace_or_by_a_path() {
    let root = tempfile::tempdir().unwrap();
    let (workspace, bin, path) = layout(root.path());
    let find = |name| {
        let variables = [("PATH".into(), path.clone().into())].into();
        let command = minimal_command_from(variables, name, &workspace)?;
        Some(PathBuf::from(command.as_std().get_program()))
    };
    assert_eq!(find("alias"), Some(bin.join("alias")));
    for name in ["planted", "inward", "outward", "sh", "/bin/sh", "./env", ""] {
        assert_eq!(find(name), None, "{name}");
    }
}

#[tokio::test]
async fn a_program_gets_only_ordinary_variables() {
    let root = tempfile::tempdir().unwrap();
    let (workspace, bin, path) = layout(root.path());
    let variables = [
        ("HOME", "/home/me"),
        ("HTTP_PROXY", "http://me:pw@proxy.test"),
        ("LC_TIME", "C"),
        ("OPENAI_API_KEY", "key"),
        ("PATH", &path),
        ("no_proxy", "a.test"),
    ];
    let variables = variables.map(|(name, value)| (name.into(), value.into()));
    let command = minimal_command_from(variables.into(), "env", &workspace).unwrap();
    let output = run(command, Vec::new(), 4096).await.unwrap();
    let bin = bin.display();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        format!("HOME=/home/me\nLC_TIME=C\nPATH={bin}\nno_proxy=a.test\n")
    );
}
