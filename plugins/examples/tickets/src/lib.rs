//! Tools for a self-hosted ticket server, whose address is a setting.
//!
//! There is no token here. The manifest's `secrets` has the host add it to each request, so the
//! plugin cannot leak it.

use agent_plugin::{
    Plugin, Result,
    http::{Request, Response},
    settings,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Settings {
    /// Such as `https://tickets.example.com`.
    server: String,
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    id: u64,
}

#[derive(Deserialize, JsonSchema)]
struct Comment {
    id: u64,
    /// In Markdown.
    text: String,
}

#[derive(Deserialize)]
struct Ticket {
    title: String,
    status: String,
    body: String,
}

fn plugin() -> Plugin {
    Plugin::new()
        .tool("ticket_get", "Read a ticket.", get)
        .tool("ticket_comment", "Add a comment to a ticket.", comment)
}

agent_plugin::export!(plugin);

fn get(Get { id }: Get) -> Result<String> {
    let Ticket {
        title,
        status,
        body,
    } = send(id, &Request::get(url(id)?))?.json()?;
    Ok(format!("#{id} {title} ({status})\n\n{body}"))
}

fn comment(Comment { id, text }: Comment) -> Result<String> {
    let request = Request::post(url(id)? + "/comments").json(&json!({ "text": text }))?;
    send(id, &request)?;
    Ok(format!("Commented on #{id}."))
}

fn url(id: u64) -> Result<String> {
    let Settings { server } = settings::get()?;
    let scheme = if server.contains("://") {
        ""
    } else {
        "https://"
    };
    Ok(format!(
        "{scheme}{}/api/tickets/{id}",
        server.trim_end_matches('/')
    ))
}

fn send(id: u64, request: &Request) -> Result<Response> {
    let response = request.send()?;
    match response.status {
        401 => Err("The token was refused. Ask the user to set TICKETS_TOKEN.".into()),
        404 => Err(format!("There is no ticket #{id}. Check the number.").into()),
        _ => Ok(response.success()?),
    }
}

#[cfg(test)]
mod tests {
    use agent_plugin::{http::Response, testing::Host};
    use serde_json::json;

    use super::plugin;

    fn get(id: u64) -> Result<String, String> {
        let host = Host::new().settings(json!({ "server": "tickets.example.com/" }));
        host.on_http(|request| {
            let ticket = json!({ "title": "Crash", "status": "open", "body": "On start." });
            Ok(match request.url.as_str() {
                "https://tickets.example.com/api/tickets/7" => {
                    Response::new(200, ticket.to_string())
                }
                "https://tickets.example.com/api/tickets/8" => Response::new(503, "Back soon.\n"),
                _ => Response::new(404, ""),
            })
        });
        Ok(plugin()
            .call_tool("ticket_get", json!({ "id": id }))?
            .text())
    }

    #[test]
    fn a_ticket_is_read_from_the_configured_server() {
        assert_eq!(get(7).unwrap(), "#7 Crash (open)\n\nOn start.");
    }

    #[test]
    fn a_failure_says_what_the_server_said() {
        assert_eq!(get(8).unwrap_err(), "the server answered 503: Back soon.");
        assert_eq!(
            get(9).unwrap_err(),
            "There is no ticket #9. Check the number."
        );
    }
}
