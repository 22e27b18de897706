//! `install.sh`, against a server of small archives. `.ci/check-install` tries the real one.

use std::{
    env::consts::{ARCH, OS},
    fs,
    io::Write,
    path::PathBuf,
    process::Command,
};

use agent_system::digest::Digest;

use crate::{
    assert_contains,
    support::{Project, Run, listen, repository},
};

struct Release {
    project: Project,
    url: String,
    name: String,
}

impl Release {
    fn new() -> Self {
        let project = Project::new();
        let system = if OS == "macos" {
            "apple-darwin"
        } else {
            "unknown-linux-gnu"
        };
        let url = serve(project.root.clone());
        let name = format!("agent-{ARCH}-{system}");
        Self { project, url, name }
    }

    /// Offers an archive whose `agent` is this shell line.
    fn publish(&self, line: &str) {
        let Self { project, name, .. } = self;
        project.write_program(format!("{name}/bin/agent"), &format!("#!/bin/sh\n{line}\n"));
        project.write(format!("{name}/share/man/man1/agent.1"), line);
        let archive = format!("{name}.tar.gz");
        Run::of(project.program("tar").args(["-czf", &archive, name])).success();
        let digest = Digest::of(fs::read(project.root.join(&archive)).unwrap());
        project.write(
            format!("{archive}.sha256"),
            format!("{digest}  {archive}\n"),
        );
    }

    fn installer(&self) -> Command {
        let mut command = self.project.program("sh");
        command.arg(repository().join("install.sh"));
        command.env("AGENT_RELEASE_URL", format!("{}/", self.url));
        command
    }

    fn installed(&self) -> String {
        let agent = self.project.user.join(".local/bin/agent");
        Run::of(&mut self.project.program(agent)).success().stdout
    }
}

/// Serves the files in `folder`, and returns its address.
fn serve(folder: PathBuf) -> String {
    let address = listen(move |visit, mut socket| {
        let file = fs::read(folder.join(&visit.path()[1..]));
        let status = if file.is_ok() { 200 } else { 404 };
        write!(socket, "HTTP/1.0 {status} \r\n\r\n")?;
        socket.write_all(&file.unwrap_or_default())
    });
    format!("http://{address}")
}

#[test]
fn it_installs_and_then_upgrades() {
    let release = Release::new();
    for version in ["agent 1", "agent 2"] {
        release.publish(&format!("echo {version}"));
        let run = Run::of(&mut release.installer()).success();
        assert_contains!(run.stdout, format!("Installed {version} as "));
        assert_contains!(run.stdout, ".local/bin to your PATH");
        assert_eq!(release.installed().trim(), version);
    }
    let prefix = release.project.user.join("my 程序");
    Run::of(release.installer().env("AGENT_PREFIX", &prefix)).success();
    assert!(prefix.join("share/man/man1/agent.1").exists());
}

#[test]
fn a_release_that_is_damaged_missing_or_unfit_leaves_the_installed_one() {
    let release = Release::new();
    let (project, archive) = (&release.project, format!("{}.tar.gz", release.name));
    let fails = |message| {
        Run::of(&mut release.installer()).failure(1, message);
        assert_eq!(release.installed(), "agent 1\n");
        let page = project.read(project.user.join(".local/share/man/man1/agent.1"));
        assert_eq!(page, "echo agent 1");
        assert_eq!(
            fs::read_dir(project.user.join(".local/bin"))
                .unwrap()
                .count(),
            1
        );
    };
    release.publish("echo agent 1");
    Run::of(&mut release.installer()).success();
    let old_checksum = project.read(format!("{archive}.sha256"));

    release.publish("exit 1");
    fails("does not run here");
    release.publish("echo agent 2");
    for checksum in [&*old_checksum, "", "<html>"] {
        project.write(format!("{archive}.sha256"), checksum);
        fails("does not match its checksum");
    }
    fs::remove_file(project.root.join(format!("{archive}.sha256"))).unwrap();
    fails("cannot download");
}

#[test]
fn another_program_of_the_same_name_is_not_replaced() {
    let release = Release::new();
    release.publish("echo agent 1");
    let path = release.project.user.join(".local/bin/agent");
    release
        .project
        .write_program(path, "#!/bin/sh\necho 2026.1\n");
    Run::of(&mut release.installer()).failure(1, "bin/agent is another program");
    assert_eq!(release.installed(), "2026.1\n");
}

#[test]
fn it_says_which_variable_to_set() {
    let release = Release::new();
    release.publish("echo agent");
    Run::of(release.installer().env_remove("AGENT_RELEASE_URL")).failure(1, "AGENT_RELEASE_URL");
    let file = release.project.write("a file", "");
    Run::of(release.installer().env("AGENT_PREFIX", file)).failure(1, "AGENT_PREFIX");
}
