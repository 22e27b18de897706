//! Runs git on the private directory, with no settings but those given here.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
};

use crate::process;

/// Where each snapshot has a ref, named by when it was taken. They are never packed.
pub(super) const REFS: &str = "refs/snapshots";

const HEAD: &[u8] = b"ref: refs/heads/none\n";

const SETTINGS: [&str; 7] = [
    "core.attributesFile=/dev/null",
    "core.compression=1",
    // Git checks nothing out, so no name is a danger to it.
    "core.protectHFS=false",
    "core.protectNTFS=false",
    "core.quotePath=false",
    // Loose objects would cost another process.
    "fastimport.unpackLimit=0",
    "repack.writeBitmaps=false",
];

pub(super) struct Git {
    folder: PathBuf,
    program: PathBuf,
}

impl Git {
    /// Makes `folder` a git directory, if it is not one yet.
    pub(super) fn at(folder: PathBuf, workspace_root: &Path) -> io::Result<Self> {
        let git = process::minimal_command("git", workspace_root)
            .ok_or_else(|| io::Error::other("`git` is not on PATH. Install it"))?;
        // What `git init --bare` needs to make, without the process or its templates.
        // A kill or a full disk can leave `HEAD` empty, and then git refuses the whole folder.
        if !fs::read(folder.join("HEAD")).is_ok_and(|head| head == HEAD) {
            fs::create_dir_all(folder.join(REFS))?;
            fs::create_dir_all(folder.join("objects/pack"))?;
            fs::write(folder.join("HEAD"), HEAD)?;
        }
        Ok(Self {
            folder,
            program: git.as_std().get_program().into(),
        })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn start(&self, arguments: &[&str]) -> io::Result<Running> {
        Running::start(self.command().args(arguments))
    }

    pub(super) fn output(&self, arguments: &[&str]) -> io::Result<Vec<u8>> {
        self.start(arguments)?.finish()
    }

    pub(super) fn command(&self) -> Command {
        let mut git = Command::new(&self.program);
        git.env_clear()
            .env("GIT_DIR", &self.folder)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_ATTR_NOSYSTEM", "1")
            .current_dir(&self.folder)
            .args(["--bare", "--literal-pathspecs"])
            .args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
        git
    }
}

/// A git process, which ends when this is dropped.
pub(super) struct Running {
    child: Child,
    input: Option<ChildStdin>,
    pub(super) output: BufReader<ChildStdout>,
}

impl Running {
    pub(super) fn start(git: &mut Command) -> io::Result<Self> {
        let git = git.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = git.stderr(Stdio::piped()).spawn()?;
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            input: child.stdin.take(),
            output: BufReader::new(output),
            child,
        })
    }

    pub(super) fn input(&mut self) -> io::Result<&mut ChildStdin> {
        Ok(self.input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?)
    }

    /// Asks `cat-file --batch` for one object.
    pub(super) fn object(&mut self, name: &str) -> io::Result<Vec<u8>> {
        self.input()?.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2);
        let size = size.and_then(|size| size.parse::<usize>().ok());
        let missing = || io::Error::new(io::ErrorKind::NotFound, "its content is no longer kept");
        let mut content = vec![0; size.ok_or_else(missing)? + 1];
        self.output.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }

    /// Closes its input, and returns the rest of its output.
    pub(super) fn finish(mut self) -> io::Result<Vec<u8>> {
        self.input = None;
        let (mut output, mut complaint) = (Vec::new(), Vec::new());
        self.output.read_to_end(&mut output)?;
        if let Some(errors) = &mut self.child.stderr {
            errors.read_to_end(&mut complaint)?;
        }
        let status = self.child.wait()?;
        if status.success() {
            return Ok(output);
        }
        let complaint = String::from_utf8_lossy(&complaint);
        Err(io::Error::other(format!(
            "git failed ({}). Check the disk's free space",
            complaint.lines().next().unwrap_or(&status.to_string())
        )))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
