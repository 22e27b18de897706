//! The `lsp` tool.

use std::{sync::Arc, time::Duration};

use agent_core::{
    Action, Call, Output, Tool, ToolError, ToolSpec,
    permissions::{Access, Target},
};
use agent_system::Workspace;
use async_trait::async_trait;
use gen_lsp_types::Position;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Pool,
    answers::{self, View, capped},
    catalogue::Unserved,
    documents,
    server::Server,
};

pub const NAME: &str = "lsp";
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_ROWS: usize = 200;
/// The first places that have a name may be comments and strings.
const MAX_TRIES: usize = 20;
const INSTEAD: &str = "Use grep and read instead.";

pub fn tool(pool: Arc<Pool>, workspace: Arc<Workspace>) -> Arc<dyn Tool> {
    let spec = ToolSpec::new(
        NAME,
        "Ask a language server about code: go to a symbol's definition, find its \
            references, or hover for its type and docs. `symbols` outlines the file, or with \
            `symbol` searches the project. `diagnostics` lists the file's errors and warnings.",
        json!({
            "type": "object",
            "properties": {
                "action": {
                    "type": "string",
                    "enum": ["definition", "references", "hover", "symbols", "diagnostics"],
                },
                "path": { "type": "string", "description": "A source file" },
                "symbol": { "type": "string", "description": "A name as the file has it" },
                "line": { "type": "integer", "minimum": 1, "description": "Where the name is" },
            },
            "required": ["action", "path"],
            "additionalProperties": false,
        }),
    );
    Arc::new(Lsp {
        spec,
        pool,
        workspace,
    })
}

struct Lsp {
    spec: ToolSpec,
    pool: Arc<Pool>,
    workspace: Arc<Workspace>,
}

#[derive(Deserialize)]
struct Input {
    action: Ask,
    path: String,
    #[serde(default)]
    symbol: String,
    line: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ask {
    Definition,
    References,
    Hover,
    Symbols,
    Diagnostics,
}

impl Tool for Lsp {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn only_reads(&self) -> bool {
        true
    }

    fn is_deferred(&self) -> bool {
        true
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let input = Input::deserialize(input)
            .map_err(|error| ToolError(format!("Bad arguments for `{NAME}`: {error}.")))?;
        let target = self.workspace.target(&input.path).map_err(|error| {
            let path = &input.path;
            ToolError(format!(
                "Cannot resolve {path}: {error}. Check the links on that path."
            ))
        })?;
        Ok(Box::new(Query {
            pool: self.pool.clone(),
            workspace: self.workspace.clone(),
            target,
            input,
        }))
    }
}

struct Query {
    pool: Arc<Pool>,
    workspace: Arc<Workspace>,
    target: Target,
    input: Input,
}

#[async_trait]
impl Action for Query {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Read(self.target.clone())]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let text = documents::read(&self.target.path).map_err(|error| {
            let path = &self.input.path;
            ToolError(format!(
                "Cannot read {path}: {error}. Name a source file; glob finds them."
            ))
        })?;
        let positions = match self.input.action {
            Ask::Symbols | Ask::Diagnostics => Vec::new(),
            _ => self.positions(&text)?,
        };
        let server = self.server()?;
        let view = View {
            session: &call.session,
            workspace: &self.workspace,
        };
        let rows = tokio::time::timeout(PATIENCE, self.ask(&server, &text, &positions, view));
        let late = |_| Err("it is still busy after a minute, so try again later".to_owned());
        let rows = rows.await.unwrap_or_else(late).map_err(|fault| {
            let name = server.name();
            ToolError(format!(
                "The language server `{name}` gave no answer: {fault}. {INSTEAD}"
            ))
        })?;
        Ok(Output::text(match self.input.action {
            _ if !rows.is_empty() => capped(rows, MAX_ROWS),
            Ask::Diagnostics => "No errors or warnings.".to_owned(),
            _ => "The language server found nothing.".to_owned(),
        }))
    }
}

impl Query {
    fn server(&self) -> Result<Arc<Server>, ToolError> {
        let launch = self.pool.launch_for(&self.target.path);
        let launch = launch.map_err(|(Unserved::Quietly(why) | Unserved::Wrongly(why))| {
            ToolError(format!("{why} {INSTEAD}"))
        })?;
        let untrusted = || ToolError(format!("Language servers are not trusted here. {INSTEAD}"));
        self.pool.server(launch).ok_or_else(untrusted)
    }

    fn positions(&self, text: &str) -> Result<Vec<Position>, ToolError> {
        let Input {
            path, symbol, line, ..
        } = &self.input;
        let symbol = symbol.trim();
        if symbol.is_empty() {
            let problem = "This action needs `symbol`: the name, as the file has it.";
            return Err(ToolError(problem.to_owned()));
        }
        let mut found = occurrences(text, symbol);
        if found.is_empty() {
            return Err(ToolError(format!(
                "{path} does not have `{symbol}`. Name a file that does; grep finds one."
            )));
        }
        if let Some(line) = *line {
            let number = |position: &Position| position.line as usize + 1;
            let nearest = found.iter().map(number).min_by_key(|it| it.abs_diff(line));
            found.retain(|position| number(position) == line);
            if let Some(nearest) = nearest.filter(|_| found.is_empty()) {
                return Err(ToolError(format!(
                    "Line {line} of {path} does not have `{symbol}`. The nearest that does is \
                     line {nearest}."
                )));
            }
        }
        found.truncate(MAX_TRIES);
        Ok(found)
    }

    async fn ask(
        &self,
        server: &Server,
        text: &str,
        positions: &[Position],
        view: View<'_>,
    ) -> Result<Vec<String>, String> {
        let (path, symbol) = (&self.target.path, self.input.symbol.trim());
        let problems = server.examine(path, text).await?;
        let mut params = documents::identifier(path);
        let method = match self.input.action {
            Ask::Diagnostics => {
                let file = self.workspace.shown(path);
                return Ok(problems.iter().map(|it| it.row(&file)).collect());
            }
            Ask::Symbols if symbol.is_empty() => {
                let answer = server.request("textDocument/documentSymbol", &params);
                return Ok(answers::outline(&answer.await?, 0));
            }
            Ask::Symbols => {
                let query = json!({ "query": symbol });
                return Ok(view.symbols(&server.request("workspace/symbol", &query).await?));
            }
            Ask::Definition => "textDocument/definition",
            Ask::Hover => "textDocument/hover",
            Ask::References => {
                params["context"] = json!({ "includeDeclaration": true });
                "textDocument/references"
            }
        };
        for position in positions {
            params["position"] = json!(position);
            let answer = server.request(method, &params).await?;
            let rows = match self.input.action {
                Ask::Hover => answers::hover(&answer),
                _ => view.locations(&answer),
            };
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }
}

/// Where `symbol` stands as a whole word. For `a.b` or `a::b`, that is where `b` does.
///
/// Models miscount columns, and the protocol counts them in UTF-16, so none is asked for.
fn occurrences(text: &str, symbol: &str) -> Vec<Position> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut words = symbol.rsplit(|character| !is_word(character));
    let name = words.find(|word| !word.is_empty()).unwrap_or(symbol);
    let mut found = Vec::new();
    for (line, text) in (0..).zip(text.lines()) {
        for (start, _) in text.match_indices(name) {
            let (before, after) = (&text[..start], &text[start + name.len()..]);
            if !before.ends_with(is_word) && !after.starts_with(is_word) {
                let character = before.encode_utf16().count() as u32;
                found.push(Position { line, character });
            }
        }
    }
    found
}
