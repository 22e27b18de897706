//! The `load_plugin` tool, with which the model extends the agent.

use std::sync::Arc;

use agent_core::{
    Action, Call, Output, Tool, ToolError, ToolSpec,
    permissions::{Access, Reach, Target, Zone},
};
use agent_packages::{MANIFEST, Package};
use agent_protocol::Preview;
use async_trait::async_trait;
use serde_json::{Value, json};

use crate::{
    plugins::{Proposal, Stay},
    reload::Loader,
};

pub(crate) const NAME: &str = "load_plugin";

pub(crate) fn tool(loader: &Arc<Loader>) -> Arc<dyn Tool> {
    let spec = ToolSpec::new(
        NAME,
        "Check the plugin in a folder and ask the user to load it.",
        json!({
            "type": "object",
            "properties": { "path": { "type": "string" } },
            "required": ["path"],
            "additionalProperties": false,
        }),
    );
    Arc::new(LoadPlugin {
        spec,
        loader: loader.clone(),
    })
}

struct LoadPlugin {
    spec: ToolSpec,
    loader: Arc<Loader>,
}

impl Tool for LoadPlugin {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn only_reads(&self) -> bool {
        false
    }

    fn is_seldom_needed(&self) -> bool {
        true
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        Ok(Box::new(Load {
            loader: self.loader.clone(),
            folder: plugin_folder(&self.loader, input)?,
            proposal: None,
            stay: None,
        }))
    }
}

struct Load {
    loader: Arc<Loader>,
    folder: Target,
    /// Set once the checks have passed.
    proposal: Option<Proposal>,
    /// What a person chose. It stays unset when `-y` answers.
    stay: Option<Stay>,
}

#[async_trait]
impl Action for Load {
    fn accesses(&self) -> Vec<Access> {
        let load = Access::Use {
            subject: self.folder.to_string(),
            reach: Reach::Extends,
        };
        vec![load, Access::Read(self.folder.clone())]
    }

    async fn prepare(&mut self, call: &Call) -> Result<(), ToolError> {
        let package = read_plugin(&self.loader, &self.folder, NAME, call)?;
        let proposal = self.loader.plugins.propose(&self.folder.path, package);
        self.proposal = Some(proposal.await.map_err(|it| mend(NAME, &it))?);
        Ok(())
    }

    fn preview(&self, _: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(self.proposal.as_ref().map(Proposal::preview))
    }

    fn choices(&self) -> Vec<String> {
        let stays = self.proposal.iter().flat_map(|proposal| &proposal.stays);
        stays.map(|stay| stay.label().to_owned()).collect()
    }

    fn choose(&mut self, index: usize) {
        self.stay = self.proposal.as_ref().map(|proposal| proposal.stays[index]);
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let failed = |problem: String| ToolError(format!("The plugin was not loaded: {problem}."));
        let proposal = self.proposal.as_ref();
        let proposal = proposal.ok_or_else(|| failed("it was not checked".to_owned()))?;
        let mode = call.session.mode();
        if let (None, Some(reason)) = (self.stay, proposal.needs_a_person(mode)) {
            return Err(failed(reason));
        }
        let stay = self.stay.unwrap_or(Stay::ForNow);
        let accepted = self.loader.plugins.accept(proposal, stay);
        let outcome = accepted.map_err(|error| failed(error.to_string()))?;
        let reloaded = self.loader.take_in_changes(&call.session).await;
        reloaded.map_err(|error| failed(error.to_string()))?;
        let tools = proposal.contributions().tools.iter();
        call.offer_tools(&Vec::from_iter(tools.map(|tool| tool.name.clone())));
        Ok(Output::text(report(proposal, outcome, call)))
    }
}

/// The folder that the argument `path` names.
pub(super) fn plugin_folder(loader: &Loader, input: &Value) -> Result<Target, ToolError> {
    let path = input["path"].as_str().unwrap_or_default();
    let folder = loader.wiring.workspace().target(path);
    let folder = folder
        .map_err(|error| ToolError(format!("Cannot resolve {path}: {error}. Check its links.")))?;
    // Checking comes before any question, and its errors quote the files.
    if folder.zone != Zone::Workspace {
        return Err(ToolError(format!(
            "{folder} is outside the workspace. Write the plugin in a folder inside it."
        )));
    }
    if folder.path.is_file() {
        return Err(ToolError(format!(
            "{folder} is a file. Name the folder that holds the plugin's {MANIFEST}."
        )));
    }
    Ok(folder)
}

/// A plugin can read its own files, so none may be a file that the model is denied.
pub(super) fn read_plugin(
    loader: &Loader,
    folder: &Target,
    tool: &str,
    call: &Call,
) -> Result<Package, ToolError> {
    let require_readable = |file: &str| {
        let workspace = loader.wiring.workspace();
        let file = workspace.resolved_target(folder.path.join(file));
        match call.session.refusal(tool, &Access::Read(file.clone())) {
            Some(reason) => Err(ToolError(format!(
                "{file} cannot be part of a plugin: {reason}. Give the plugin a folder of its own."
            ))),
            None => Ok(()),
        }
    };
    require_readable(MANIFEST)?;
    let package = Package::read(&folder.path).map_err(|error| mend(tool, &[error.to_string()]))?;
    package
        .files()
        .keys()
        .try_for_each(|it| require_readable(it))?;
    Ok(package)
}

fn mend(tool: &str, problems: &[String]) -> ToolError {
    let problems = problems.join("\n- ");
    ToolError(format!(
        "The plugin was not loaded:\n- {problems}\nMend that, then call {tool} again."
    ))
}

fn report(proposal: &Proposal, outcome: String, call: &Call) -> String {
    let mut lines = vec![outcome];
    let added = proposal.contributions();
    for (kind, names) in added.names() {
        lines.push(format!("Its {kind}: {}.", names.join(", ")));
    }
    let setup = call.session.setup();
    let is_offered = |spec: &ToolSpec| setup.tools.iter().any(|tool| tool.tool().spec() == spec);
    for tool in added.tools.iter().filter(|spec| !is_offered(spec)) {
        lines.push(format!(
            "You cannot call `{}`: the name is taken, or this run's tools are limited.",
            tool.name
        ));
    }
    let warnings = proposal.warnings.iter();
    lines.extend(warnings.map(|warning| format!("Warning: {warning}.")));
    lines.join("\n")
}
