//! The `skill` tool.

use std::sync::Arc;

use agent_core::{
    Action, Call, Output, Tool, ToolError, ToolSpec, Topic,
    permissions::{Access, Reach},
};
use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Library, Skill};

pub(crate) const NAME: &str = "skill";

const DESCRIPTION: &str = "Get a skill's instructions. Do so first when one fits the task. Skills:";
const MAX_SUGGESTED: usize = 5;

impl Library {
    /// There is none while the model has no skill to use.
    pub(crate) fn tool(self: &Arc<Self>) -> Option<Arc<dyn Tool>> {
        let offered = self.all().filter(|skill| skill.is_for_model());
        let topics = Vec::from_iter(offered.map(|skill| Topic {
            name: skill.name.clone(),
            description: skill.recipe.description.clone(),
        }));
        if topics.is_empty() {
            return None;
        }
        let spec = ToolSpec::new(
            NAME,
            DESCRIPTION,
            json!({
                "type": "object",
                "properties": { "name": { "type": "string" }, "arguments": { "type": "string" } },
                "required": ["name"],
                "additionalProperties": false,
            }),
        );
        Some(Arc::new(SkillTool {
            spec,
            topics,
            library: self.clone(),
        }))
    }
}

struct SkillTool {
    spec: ToolSpec,
    topics: Vec<Topic>,
    library: Arc<Library>,
}

impl SkillTool {
    fn no_such_skill(&self, name: &str) -> ToolError {
        let mut names = Vec::from_iter(self.topics.iter().map(|topic| &*topic.name));
        let start = agent_protocol::text::headline(name);
        names.sort_by_cached_key(|other| strsim::levenshtein(&start, other));
        names.truncate(MAX_SUGGESTED);
        let nearest = names.join(", ");
        ToolError(format!(
            "There is no skill `{name}`. The nearest are: {nearest}."
        ))
    }
}

impl Tool for SkillTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn only_reads(&self) -> bool {
        true
    }

    fn topics(&self) -> &[Topic] {
        &self.topics
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let text = |key: &str| input[key].as_str().unwrap_or_default();
        let skill = self.library.find(text("name")).filter(|it| it.is_enabled);
        let skill = skill.ok_or_else(|| self.no_such_skill(text("name")))?;
        if !skill.is_for_model() {
            return Err(ToolError(format!(
                "Only the user can start /{}. Go on without it, or ask them to.",
                skill.name
            )));
        }
        Ok(Box::new(Opening {
            skill: skill.clone(),
            arguments: text("arguments").to_owned(),
        }))
    }
}

struct Opening {
    skill: Arc<Skill>,
    arguments: String,
}

#[async_trait]
impl Action for Opening {
    fn accesses(&self) -> Vec<Access> {
        let names = [self.skill.name.clone(), self.skill.full_name()];
        Vec::from(names.map(|subject| Access::Use {
            subject,
            reach: Reach::Reads,
        }))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        call.session.restrain(self.skill.restraint());
        let text = self.skill.open(&self.arguments, &call.session);
        Ok(Output::text(text))
    }
}
