//! Works out a layout from the workspace, the rules and what is on the disk.

use std::{
    collections::VecDeque,
    env, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::permissions::{Anchors, Policy, Zone};
use rustix::fs::Access;

use super::{
    Files, is_placeholder,
    layout::{Exposure, Layout},
};
use crate::{Home, Workspace, paths, workspace::PROTECTED};

const CREDENTIALS: [&str; 41] = [
    "/run/secrets",
    "~/.aws",
    "~/.azure",
    "~/.bash_history",
    "~/.cache/huggingface/token",
    "~/.cargo/credentials",
    "~/.cargo/credentials.toml",
    "~/.claude",
    "~/.claude.json",
    "~/.codex",
    "~/.config/chromium",
    "~/.config/doctl",
    "~/.config/gcloud",
    "~/.config/gh",
    "~/.config/git/credentials",
    "~/.config/glab-cli",
    "~/.config/google-chrome",
    "~/.config/op",
    "~/.config/rclone",
    "~/.config/sops",
    "~/.docker",
    "~/.gem/credentials",
    "~/.gemini",
    "~/.git-credentials",
    "~/.gnupg",
    "~/.kube",
    "~/.local/share/keyrings",
    "~/.mozilla",
    "~/.netrc",
    "~/.npmrc",
    "~/.password-store",
    "~/.pgpass",
    "~/.pypirc",
    "~/.ssh",
    "~/.terraform.d/credentials.tfrc.json",
    "~/.vault-token",
    "~/.zsh_history",
    "~/Library/Application Support/Firefox",
    "~/Library/Application Support/Google/Chrome",
    "~/Library/Cookies",
    "~/Library/Keychains",
];
/// Programs make and delete these whole, which a read-only folder in them would prevent.
const GENERATED: [&str; 4] = ["node_modules", "target", ".venv", "__pycache__"];
/// How far the search for nested protected names goes. That for deny rules has no limit.
const MAX_FOLDERS: usize = 20_000;
/// The sandbox has its own of the first two, and nobody keeps files in the third.
const OF_THE_KERNEL: [&str; 3] = ["/dev", "/proc", "/sys"];

#[derive(Clone)]
pub(super) struct Survey {
    pub(super) workspace: Arc<Workspace>,
    pub(super) home: Home,
    pub(super) policy: Arc<Policy>,
    pub(super) files: Files,
}

impl Survey {
    pub(super) async fn layout(&self) -> io::Result<Layout> {
        let survey = self.clone();
        Ok(tokio::task::spawn_blocking(move || survey.lay_out()).await?)
    }

    /// Each step may override those before it.
    fn lay_out(&self) -> Layout {
        let openings = &self.policy.openings;
        let mut layout = Layout {
            needed: self.needed(),
            network: openings.network,
            sockets: openings.sockets,
            processes: openings.processes,
            ..Layout::default()
        };
        let granted = match self.files {
            Files::ReadOnly => Exposure::ReadOnly,
            Files::Writable => Exposure::Writable,
        };
        let roots = self.workspace.roots().map(|root| (root.clone(), granted));
        layout.places.extend(roots);
        let mut writable = self.opened(&openings.write);
        writable.retain(|path| self.files == Files::Writable || !self.is_in_workspace(path));
        let places = writable.iter().map(|it| (it.clone(), Exposure::Writable));
        layout.places.extend(places);
        self.hide_credentials(&mut layout, &writable);
        self.lend(&mut layout, Zone::Outside);
        self.protect(&mut layout, &writable);
        self.apply_deny_rules(&mut layout);
        let private = self.home.private_folders().into_iter();
        for folder in private.filter_map(|folder| folder.canonicalize().ok()) {
            layout.hide(&folder);
        }
        self.lend(&mut layout, Zone::Private);
        let places = &layout.places;
        layout.absent.retain(|path| places.contains_key(path));
        (layout.pinned).retain(|path| places.get(path) == Some(&Exposure::Writable));
        layout
    }

    fn is_in_workspace(&self, path: &Path) -> bool {
        self.workspace.roots().any(|root| path.starts_with(root))
    }

    /// Those that exist. A link in the workspace is not followed, since a command can make one.
    fn opened(&self, paths: &[String]) -> Vec<PathBuf> {
        let paths = paths.iter().map(|path| self.workspace.anchor(path));
        let paths = paths.filter(|[written, real]| {
            real.exists() && (written == real || !self.is_in_workspace(written))
        });
        paths.map(|[_, real]| real).collect()
    }

    fn needed(&self) -> Vec<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let programs = env::split_paths(&path).filter(|folder| folder.is_absolute());
        let homes = ["HOME", "CARGO_HOME", "RUSTUP_HOME"].into_iter();
        let homes = homes.filter_map(env::var_os).map(PathBuf::from);
        let folders = homes.chain(self.git_folders()).chain(programs);
        folders.filter_map(|it| it.canonicalize().ok()).collect()
    }

    /// A linked work tree and a submodule keep theirs elsewhere.
    fn git_folders(&self) -> Vec<PathBuf> {
        let mut own = self.workspace.head();
        own.pop();
        let mut folders = vec![self.workspace.repository(), own];
        folders.retain(|folder| folder.join("HEAD").exists() && folder != self.workspace.root());
        folders
    }

    fn hide_credentials(&self, layout: &mut Layout, writable: &[PathBuf]) {
        let readable = self.opened(&self.policy.openings.read);
        let usual = CREDENTIALS.map(|path| paths::absolute(Path::new(path), Path::new("/")));
        let cargo = env::var_os("CARGO_HOME").map(|it| Path::new(&it).join("credentials.toml"));
        let secrets = usual.into_iter().chain(cargo);
        let secrets = secrets.chain([self.home.root().to_owned()]);
        for secret in secrets.filter_map(|path| path.canonicalize().ok()) {
            let is_root = self.workspace.roots().any(|root| *root == secret);
            let is_opened = readable.contains(&secret) || writable.contains(&secret);
            // People link their history to /dev/null.
            let holds_data = secret.is_file() || secret.is_dir();
            if holds_data && !is_opened && (!is_root || secret == self.home.root()) {
                layout.pin_around(&secret);
                layout.places.insert(secret, Exposure::Hidden);
            }
        }
        for path in readable {
            if !layout.is_writable(&path) {
                layout.places.insert(path, Exposure::ReadOnly);
            }
        }
    }

    /// Shows the skills' folders in one zone, so that their scripts can run.
    fn lend(&self, layout: &mut Layout, zone: Zone) {
        for folder in self.policy.lent.iter().filter(|it| it.zone == zone) {
            let path = &folder.path;
            if path.is_dir() && !layout.is_writable(path) && !self.policy.hides(path) {
                layout.places.insert(path.clone(), Exposure::ReadOnly);
            }
        }
    }

    fn protect(&self, layout: &mut Layout, opened: &[PathBuf]) {
        let mut named = self.git_folders();
        named.push(self.home.root().to_owned());
        // People keep their settings in a repository, and link to them.
        let settings = Some(self.home.settings()).filter(|path| path.is_symlink());
        named.extend(settings.and_then(|link| paths::resolve(&link).ok()));
        for root in self.workspace.roots() {
            for path in PROTECTED.map(|name| root.join(name)) {
                named.extend(paths::resolve(&path));
                if let Ok(text) = path.read_link()
                    && layout.is_writable(root)
                {
                    layout.links.push((path, text));
                }
            }
        }
        named.retain(|path| !opened.contains(path));
        for path in named {
            if !layout.is_writable(&path) {
                continue;
            }
            if !path.exists() || is_placeholder(&path) {
                let parent = path.parent().unwrap_or(&path);
                if rustix::fs::access(parent, Access::WRITE_OK).is_err() {
                    continue;
                }
                layout.absent.push(path.clone());
            }
            layout.protect(&path);
            layout.pin_around(&path);
        }
        for root in self.workspace.roots() {
            protect_nested(layout, root, opened);
        }
    }

    fn apply_deny_rules(&self, layout: &mut Layout) {
        let mut starts = self.policy.guarded_places(self.workspace.root());
        if starts.iter().any(|start| start == self.workspace.root()) {
            starts.extend(self.workspace.roots().skip(1).cloned());
        }
        let mut visit = |path: &Path| {
            let (hides, freezes) = (self.policy.hides(path), self.policy.freezes(path));
            let real = (hides || freezes).then(|| path.canonicalize().ok());
            match real.flatten().filter(|it| it.is_file() || it.is_dir()) {
                Some(real) if hides => layout.hide(&real),
                Some(real) if !self.is_frozen(layout, &real) => layout.freeze(&real),
                _ => {}
            }
            !hides && !path.ends_with(".git/objects")
        };
        for start in starts {
            if visit(&start) {
                walk(&start, usize::MAX, &mut visit);
            }
        }
    }

    /// Whether a rule has already made a folder around `path` read-only.
    fn is_frozen(&self, layout: &Layout, path: &Path) -> bool {
        let is_covered = path.parent().is_some_and(|it| self.policy.freezes(it));
        is_covered && !layout.is_writable(path)
    }
}

fn protect_nested(layout: &mut Layout, root: &Path, opened: &[PathBuf]) {
    if !layout.is_writable(root) {
        return;
    }
    walk(root, MAX_FOLDERS, |path| {
        let name = path.file_name().unwrap_or_default();
        let is_protected = PROTECTED.iter().any(|it| name.eq_ignore_ascii_case(it));
        if is_protected
            && let Ok(real) = path.canonicalize()
            && !opened.contains(&real)
        {
            layout.protect(&real);
        }
        !is_protected && !GENERATED.iter().any(|generated| name == *generated)
    });
}

/// Visits what is under `start`, the shallow first, and enters a folder if `visit` says so. It
/// follows no link.
fn walk(start: &Path, max_folders: usize, mut visit: impl FnMut(&Path) -> bool) {
    let mut folders = VecDeque::from([start.to_owned()]);
    for _ in 0..max_folders {
        let Some(folder) = folders.pop_front() else {
            return;
        };
        if OF_THE_KERNEL.iter().any(|it| folder == Path::new(it)) {
            continue;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if visit(&path) && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(path);
            }
        }
    }
}
