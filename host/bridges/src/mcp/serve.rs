//! The server's side of the protocol: tools for another agent, over standard input and output.

use std::sync::Arc;

use agent_core::Offered;
use agent_protocol::{Part, ToolResult};
use async_trait::async_trait;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
        ServerConfig, SubscriptionFilter, Tool, ToolAnnotations,
    },
    service::{NotificationContext, RequestContext, ServerInitializeError, SubscriptionContext},
};
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::lines::{Overrun, ShortLines};

/// What the library takes.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// The tools on offer.
#[async_trait]
pub trait Toolbox: Send + Sync {
    async fn tools(&self) -> Vec<Arc<Offered>>;

    /// `None` if there is no such tool. `progress` is dropped once the call has no more to tell.
    async fn call(
        &self,
        name: &str,
        input: Value,
        progress: mpsc::UnboundedSender<String>,
        cancel: &CancellationToken,
    ) -> Option<ToolResult>;
}

/// Serves until the client closes standard input. `changes` fires when the list of tools changes.
pub async fn on_stdio(
    toolbox: Arc<dyn Toolbox>,
    changes: watch::Receiver<()>,
) -> Result<(), String> {
    let overrun = Overrun::default();
    let input = ShortLines::new(tokio::io::stdin(), MAX_MESSAGE_BYTES, &overrun);
    let stdio = (input, tokio::io::stdout());
    let served = match rmcp::serve_server(Server { toolbox, changes }, stdio).await {
        Ok(service) => service
            .waiting()
            .await
            .map(drop)
            .map_err(|it| it.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.to_string()),
    };
    overrun.get().cloned().map_or(served, Err)
}

struct Server {
    toolbox: Arc<dyn Toolbox>,
    changes: watch::Receiver<()>,
}

impl Server {
    fn later_changes(&self) -> watch::Receiver<()> {
        let mut changes = self.changes.clone();
        changes.mark_unchanged();
        changes
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("agent", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.toolbox.tools().await;
        let tools = tools.iter().map(|offered| listed(offered));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, input) = (request.name, request.arguments.unwrap_or_default());
        let (progress, reports) = mpsc::unbounded_channel();
        let call = self
            .toolbox
            .call(&name, input.into(), progress, &context.ct);
        let (result, ()) = tokio::join!(call, relay(reports, &context));
        let result = result.ok_or_else(|| {
            let problem = format!("There is no tool `{name}`. List the tools again.");
            ErrorData::invalid_params(problem, None)
        })?;
        let content = result.content.into_iter().map(block).collect();
        Ok(CallToolResponse::from(match result.is_error {
            true => CallToolResult::error(content),
            false => CallToolResult::success(content),
        }))
    }

    /// A client that shakes hands is told of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.later_changes();
        tokio::spawn(async move {
            while changes.changed().await.is_ok() {
                _ = context.peer.notify_tool_list_changed().await;
            }
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    /// One that speaks the protocol without a handshake subscribes to them.
    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.later_changes();
        loop {
            tokio::select! {
                Ok(()) = changes.changed() => {
                    _ = context.sink().notify_tool_list_changed().await;
                }
                () = context.cancelled() => return Ok(()),
            }
        }
    }
}

async fn relay(mut reports: mpsc::UnboundedReceiver<String>, context: &RequestContext<RoleServer>) {
    let Some(token) = context.meta.get_progress_token() else {
        return;
    };
    let mut count = 0.0;
    while let Some(text) = reports.recv().await {
        count += 1.0;
        let mut progress = ProgressNotificationParam::new(token.clone(), count);
        progress.message = Some(text);
        _ = context.peer.notify_progress(progress).await;
    }
}

fn listed(offered: &Offered) -> Tool {
    let (spec, only_reads) = (offered.tool().spec(), offered.tool().only_reads());
    let schema = spec.parameters.as_object().cloned().unwrap_or_default();
    Tool::new(spec.name.clone(), spec.description.clone(), schema)
        .with_annotations(ToolAnnotations::new().read_only(only_reads))
}

fn block(part: Part) -> ContentBlock {
    match part {
        Part::Text { text } | Part::Context { text, .. } => ContentBlock::text(text),
        Part::Image { media_type, data } => ContentBlock::image(data, media_type),
        _ => ContentBlock::text(""),
    }
}
