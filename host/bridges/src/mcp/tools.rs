//! A server's tools and resources, as tools that pass the gate.

use std::sync::Arc;

use agent_core::{
    Action, Call, Output, Tool, ToolError, ToolSpec,
    permissions::{Access, Reach},
};
use agent_protocol::{Part, Preview};
use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Catalogue, Server,
    catalogue::qualified,
    content,
    request::{Requester, failed, list},
};

impl Catalogue {
    pub fn tools_of(&self, server: &Arc<Server>) -> Vec<Arc<dyn Tool>> {
        let tool = |spec, work| {
            let server = server.clone();
            Arc::new(ServerTool { server, spec, work }) as Arc<dyn Tool>
        };
        let listed = self.tools.iter();
        let listed = listed.map(|it| tool(it.spec.clone(), Work::Call(it.name.clone())));
        let mut tools = Vec::from_iter(listed);
        let reader = resource_reader(server.name());
        if self.has_resources && self.tools.iter().all(|it| it.spec.name != reader.name) {
            tools.push(tool(reader, Work::Resources));
        }
        tools
    }
}

/// Each server has its own, so that a rule or a grant for the server covers it.
fn resource_reader(server: &str) -> ToolSpec {
    ToolSpec::new(
        qualified(server, "resources"),
        format!("Read a resource of `{server}`. Without `uri`, list its resources."),
        json!({ "type": "object", "properties": { "uri": { "type": "string" } } }),
    )
}

#[derive(Clone)]
enum Work {
    /// With the server's name for the tool.
    Call(String),
    Resources,
}

struct ServerTool {
    server: Arc<Server>,
    spec: ToolSpec,
    work: Work,
}

impl Tool for ServerTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    /// A server's own word for that cannot be checked.
    fn only_reads(&self) -> bool {
        false
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        Ok(Box::new(Use {
            server: self.server.clone(),
            work: self.work.clone(),
            input: input.clone(),
        }))
    }
}

struct Use {
    server: Arc<Server>,
    work: Work,
    input: Value,
}

#[async_trait]
impl Action for Use {
    fn accesses(&self) -> Vec<Access> {
        let access = |reach| Access::opaque(&self.input, reach);
        vec![access(Reach::Changes), access(Reach::Anywhere)]
    }

    fn preview(&self, _call: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(Preview::Arguments(format!("{:#}", self.input))))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let requester = Requester {
            server: &self.server,
            session: &call.session,
            on_progress: &|text| call.progress(text),
        };
        let uri = self.input["uri"].as_str().filter(|uri| !uri.is_empty());
        let content = match (&self.work, uri) {
            (Work::Call(name), _) => call_tool(&requester, name, &self.input).await,
            (Work::Resources, Some(uri)) => read_resource(&requester, uri).await,
            (Work::Resources, None) => {
                let listed = list_resources(&self.server).await;
                listed.map_err(|problem| failed(&self.server, &problem))
            }
        };
        Ok(Output {
            content: content.map_err(ToolError)?,
            ..Output::default()
        })
    }
}

async fn call_tool(to: &Requester<'_>, name: &str, input: &Value) -> Result<Vec<Part>, String> {
    let params = json!({ "name": name, "arguments": input });
    let result = to.send("tools/call", params).await?;
    let parts = content::of_result(&result);
    match result["isError"] == true {
        true => Err(content::text_of(&parts)),
        false => Ok(parts),
    }
}

async fn read_resource(to: &Requester<'_>, uri: &str) -> Result<Vec<Part>, String> {
    let result = to.send("resources/read", json!({ "uri": uri })).await?;
    let parts = content::items(&result["contents"]).map(content::of_resource);
    Ok(content::tidy(parts.collect()))
}

async fn list_resources(server: &Server) -> Result<Vec<Part>, String> {
    let (peer, limit) = (server.peer().await?, server.definition().timeout);
    let both = futures::future::join(
        list(&peer, "resources/list", "resources"),
        list(&peer, "resources/templates/list", "resourceTemplates"),
    );
    let both = tokio::time::timeout(limit, both).await;
    let (resources, templates) = both.map_err(|_| format!("it gave no list within {limit:?}"))?;
    // Many servers do not know of templates.
    let all = [resources?, templates.unwrap_or_default()].concat();
    let lines = all.iter().map(|it| Part::text(content::entry(it)));
    Ok(content::tidy(lines.collect()))
}
