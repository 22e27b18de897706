//! The user's own git configuration and credentials.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    os::unix::fs::PermissionsExt,
    process::Stdio,
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Hub, alias, greeting, lock, newcomer, plugin};
use crate::{
    assert_contains, assert_lacks,
    support::{Run, Terminal},
};

/// Serves the hub over HTTP to the user `me` with the password `hunter2`. Returns the address.
fn serve_privately(hub: &Hub) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, repository) = (listener.local_addr().unwrap(), hub.url.clone());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            answer(stream.unwrap(), &repository);
        }
    });
    address.to_string()
}

fn answer(mut stream: TcpStream, repository: &str) {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("Content-Length: ").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    if header("Authorization: Basic ") != Some(&BASE64_STANDARD.encode("me:hunter2")) {
        let refusal = "401 No\r\nWWW-Authenticate: Basic realm=\"hub\"\r\nConnection: close";
        return write!(stream, "HTTP/1.1 {refusal}\r\n\r\n").unwrap();
    }
    let mut git = std::process::Command::new("git");
    git.args(["upload-pack", "--stateless-rpc", repository]);
    git.args(body.is_empty().then_some("--advertise-refs"));
    git.env("GIT_PROTOCOL", "version=2");
    let mut git = git
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    git.stdin.take().unwrap().write_all(&body).unwrap();
    let kind = if body.is_empty() {
        "advertisement"
    } else {
        "result"
    };
    let head = format!("Content-Type: application/x-git-upload-pack-{kind}\r\nConnection: close");
    write!(stream, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n").unwrap();
    stream
        .write_all(&git.wait_with_output().unwrap().stdout)
        .unwrap();
}

#[test]
fn owner_and_repo_mean_https() {
    let (hub, user) = (Hub::with_hello(), newcomer());
    alias(&user, "https://github.com/acme/tools.git", &hub);
    let mut add = user.command(&["marketplace", "add", "acme/tools"]);
    Run::of(add.env("GIT_ALLOW_PROTOCOL", "file")).success();
    assert_contains!(plugin(&user, "search").stdout, "hello@tools");
}

#[test]
fn a_private_repository_opens_with_the_users_credential_helper() {
    let (hub, user) = (Hub::with_hello(), newcomer());
    let url = format!("http://{}/hub.git", serve_privately(&hub));
    let refused = user.run(&["marketplace", "add", &url]);
    refused.failure(1, "your git credentials");

    let helper = "!f() { echo username=me; echo password=hunter2; }; f";
    user.git(&["config", "--global", "credential.helper", helper]);
    user.run(&["marketplace", "add", &url]).success();
    plugin(&user, "install hello -y").success();
    assert_eq!(greeting(&user), "one");
}

#[test]
fn git_can_ask_for_a_password_on_the_terminal() {
    let (hub, user) = (Hub::with_hello(), newcomer());
    let url = format!("http://me@{}/hub.git", serve_privately(&hub));
    let mut terminal = Terminal::start(&user.command(&["marketplace", "add", &url]));
    terminal.wait_for("Password for");
    terminal.send("hunter2\r");
    terminal.wait_for("`hub` offers 1 plugin");
}

#[test]
fn a_password_in_a_url_is_neither_shown_nor_locked() {
    let (hub, user) = (Hub::with_hello(), newcomer());
    let address = serve_privately(&hub);
    let run = plugin(
        &user,
        &format!("install http://me:hunter2@{address}/hub --project -y"),
    );
    assert_lacks!(format!("{:?}", run.success()), "hunter2");
    let source = &lock(&user)["plugins"]["hello"]["source"];
    assert_eq!(*source, format!("http://{address}/hub"));
    assert_contains!(plugin(&user, "update").success().stdout, "up to date");
}

#[test]
fn the_users_ssh_command_is_used_and_their_repository_is_left_alone() {
    let (hub, user) = (Hub::with_hello(), newcomer());
    let ssh = user.write(
        "../ssh",
        "#!/bin/sh\nfor last; do :; done\nexec sh -c \"$last\"\n",
    );
    fs::set_permissions(&ssh, fs::Permissions::from_mode(0o755)).unwrap();
    user.git(&[
        "config",
        "--global",
        "core.sshCommand",
        ssh.to_str().unwrap(),
    ]);
    let mut install = user.command(&["plugin", "install", "-y"]);
    install.arg(format!("git@example.com:{}", hub.url));
    // As in a git hook.
    let objects = user.root.join(".git/objects");
    install.env("GIT_DIR", user.root.join(".git"));
    Run::of(install.env("GIT_OBJECT_DIRECTORY", &objects)).success();
    assert_eq!(greeting(&user), "one");
    assert_eq!(objects.read_dir().unwrap().count(), 2, "info and pack");
}
