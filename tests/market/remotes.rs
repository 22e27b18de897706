//! The user's own git configuration and credentials.

use std::{
    io::{self, Write},
    net::TcpStream,
    process::Stdio,
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Hub, alias, greeting, lock, newcomer, plugin};
use crate::{
    assert_contains, assert_lacks,
    support::{Run, Terminal, Visit, listen},
};

/// Serves the hub over HTTP to the user `me` with the password `hunter2`. Returns the address.
fn serve_privately(hub: &Hub) -> String {
    let repository = hub.url.clone();
    listen(move |visit, socket| answer(&visit, socket, &repository))
}

fn answer(visit: &Visit, mut socket: TcpStream, repository: &str) -> io::Result<()> {
    let credentials = format!("Basic {}", BASE64_STANDARD.encode("me:hunter2"));
    if visit.header("authorization") != Some(&credentials) {
        let refusal = "401 No\r\nWWW-Authenticate: Basic realm=\"hub\"\r\nConnection: close";
        return write!(socket, "HTTP/1.1 {refusal}\r\n\r\n");
    }
    let (kind, flag) = match visit.body.is_empty() {
        true => ("advertisement", Some("--advertise-refs")),
        false => ("result", None),
    };
    let mut git = std::process::Command::new("git");
    git.args(["upload-pack", "--stateless-rpc", repository]);
    git.args(flag).env("GIT_PROTOCOL", "version=2");
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    git.stdin.take().unwrap().write_all(&visit.body)?;
    let head = format!("Content-Type: application/x-git-upload-pack-{kind}\r\nConnection: close");
    write!(socket, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n")?;
    socket.write_all(&git.wait_with_output()?.stdout)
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
    let ssh = user.write_program(
        "../ssh",
        "#!/bin/sh\nfor last; do :; done\nexec sh -c \"$last\"\n",
    );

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
