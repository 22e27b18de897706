//! Marketplaces, against real bare repositories.

mod asking;
mod bad_input;
mod claude;
mod finding;
mod installing;
mod killing;
mod publishing;
mod remotes;
mod teams;
mod updating;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::support::{Project, Run};

/// A bare repository, and the work tree of its owner.
struct Hub {
    owner: Project,
    url: String,
}

impl Hub {
    /// It has one commit, and no plugin.
    fn new(name: &str) -> Self {
        let owner = Project::new();
        let bare = owner.user.join(format!("{name}.git"));
        let url = bare.to_str().unwrap().to_owned();
        owner.git(&["init", "-q", "--bare", "-b", "main", &url]);
        owner.write("README.md", "Plugins.");
        let hub = Self { owner, url };
        hub.push();
        hub
    }

    /// With the script plugin `hello`, whose tool says "one".
    fn with_hello() -> Self {
        let hub = Self::new("hub");
        hub.release("one", json!({}));
        hub
    }

    /// Pushes a `hello` that says this. `fields` join its manifest. Returns the commit.
    fn release(&self, says: &str, fields: Value) -> String {
        write_script(&self.owner, "plugins/hello", says, fields);
        self.push()
    }

    fn push(&self) -> String {
        self.owner.git(&["add", "--all", "--force"]);
        self.push_index()
    }

    fn push_index(&self) -> String {
        self.owner.git(&["commit", "-q", "-m", "Change"]);
        self.owner.git(&["push", "-q", "--tags", &self.url, "HEAD"]);
        self.git(&["rev-parse", "main"])
    }

    /// In the bare repository.
    fn git(&self, args: &[&str]) -> String {
        let mut git = self.owner.program("git");
        let run = Run::of(git.args(["-C", &self.url]).args(args)).success();
        run.stdout.trim().to_owned()
    }

    fn vanish(&self) {
        fs::remove_dir_all(&self.url).unwrap();
    }

    /// Someone who has added it.
    fn user(&self) -> Project {
        let user = newcomer();
        user.run(&["marketplace", "add", &self.url]).success();
        user
    }
}

fn newcomer() -> Project {
    let user = Project::new();
    user.share_compiled_code();
    user.git(&["config", "--global", "user.name", "Test"]);
    user.git(&["config", "--global", "user.email", "test@example.com"]);
    user
}

/// Has git take `url` for the hub, so that no test leaves the machine.
fn alias(user: &Project, url: &str, hub: &Hub) {
    let key = format!("url.{}.insteadOf", hub.url);
    user.git(&["config", "--global", "--add", &key, url]);
}

fn write_manifest(project: &Project, folder: &str, fields: Value) {
    let name = Path::new(folder).file_name().unwrap().to_str().unwrap();
    let mut manifest = json!({ "name": name, "version": "1.0.0", "description": "Greets." });
    let fields = fields.as_object().unwrap().clone();
    manifest.as_object_mut().unwrap().extend(fields);
    project.write(format!("{folder}/plugin.json"), manifest.to_string());
}

/// A plugin whose tool `hello` says this.
fn write_script(project: &Project, folder: &str, says: &str, mut fields: Value) {
    fields["main"] = "plugin.js".into();
    fields["kinds"] = json!(["tools"]);
    write_manifest(project, folder, fields);
    let tool = format!(
        "{{ description: 'Greet.', parameters: {{ type: 'object' }}, run: () => {says:?} }}"
    );
    let script = format!("export const tools = {{ hello: {tool} }};\n");
    project.write(format!("{folder}/plugin.js"), script);
}

/// A plugin that is data only, and so needs no compiling.
fn write_skill(project: &Project, folder: &str, fields: Value) {
    write_manifest(project, folder, fields);
    project.write(format!("{folder}/skills/tidy/SKILL.md"), "Tidy up.");
}

/// Runs `agent plugin`, with arguments that hold no space.
fn plugin(user: &Project, line: &str) -> Run {
    Run::of(user.command(&["plugin"]).args(line.split(' ')))
}

/// The same, with these answers.
fn answering(user: &Project, line: &str, answers: &str) -> Run {
    let mut command = user.command(&["plugin"]);
    Run::with_stdin(command.args(line.split(' ')), answers.as_bytes())
}

/// What the model gets from the tool `hello`.
fn greeting(user: &Project) -> String {
    user.call(&["-y"], "hello", json!({}))
}

/// Its entry in `agent plugin list --json`, or null.
fn listed(user: &Project, name: &str) -> Value {
    let all = plugin(user, "list --json").success().json();
    let mut all = all.as_array().unwrap().iter();
    let found = all.find(|plugin| plugin["name"] == name);
    found.cloned().unwrap_or_default()
}

/// The names that a search finds.
fn found(user: &Project, query: &str) -> Vec<String> {
    let hits = user
        .run(&["plugin", "search", "--json", query])
        .success()
        .json();
    let names = hits.as_array().unwrap().iter().map(|hit| &hit["name"]);
    Vec::from_iter(names.map(|name| name.as_str().unwrap().to_owned()))
}

fn installed(user: &Project, path: &str) -> PathBuf {
    user.home.join("plugins").join(path)
}

fn lock(user: &Project) -> Value {
    serde_json::from_str(&user.read(".agent/plugins.lock")).unwrap()
}
