//! An op for each thing that a guest can ask of the host.

use std::{env, fs};

use agent_plugin::{
    Result, context, exec::Program, http::Request, log, model, session, settings, store::Store, ui,
    workspace,
};
use serde_json::{Value, json};
use wasip2::sockets::{
    instance_network::instance_network,
    network::{IpAddressFamily, IpSocketAddress, Ipv4SocketAddress},
    tcp_create_socket::create_tcp_socket,
};

use crate::{
    leaks,
    ops::{OK, items, text},
};

pub(crate) fn run(name: &str, op: &Value) -> Result<Value> {
    let key = |key| string(op, key);
    Ok(match name {
        "read" => json!(workspace::read(&key("path"))?),
        "list" => json!(workspace::list(&key("path"))?),
        "fs_read" => json!(fs::read_to_string(key("path"))?),
        "fs_list" => fs_list(&key("path"))?,
        "env" if op["name"].is_string() => json!(env::var(key("name")).ok()),
        "env" => Value::from_iter(env::vars()),
        "http" => http(op)?,
        "exec" => exec(op)?,
        "get" => store(op).get(&key("key"))?.unwrap_or_default(),
        "keys" => json!(store(op).keys()?),
        "settings" => settings::get()?,
        "context" => context(),
        "confirm" => json!(ui::confirm(&key("question"))?),
        "select" => json!(ui::select(&key("question"), &strings(op, "options"))?),
        "input" => json!(ui::input(&key("question"))?),
        "model" => json!(model::complete(&key("system"), &key("prompt"))?),
        "messages" => json!(session::messages()?),
        _ => act(name, op).map(|()| json!(OK))?,
    })
}

/// The ops that give nothing.
fn act(name: &str, op: &Value) -> Result<()> {
    let text = string(op, "text");
    match name {
        "write" => workspace::write(&string(op, "path"), text)?,
        "fs_write" => fs::write(string(op, "path"), text)?,
        "leave_file" => leaks::file()?,
        "leave_request" => leaks::request(&string(op, "host"), &string(op, "path"))?,
        "connect" => connect(op)?,
        "set" => store(op).set(&string(op, "key"), &op["value"])?,
        "log" => log::write(&text),
        "notify" if op["level"] == "error" => ui::error(&text),
        "notify" if op["level"] == "warning" => ui::warn(&text),
        "notify" => ui::info(&text),
        "progress" => ui::progress(&text),
        "draft" => ui::draft(&text)?,
        "send_prompt" => session::send_prompt(&text)?,
        "set_model" => session::set_model(&text)?,
        "set_tools" if op["names"].is_null() => session::reset_tools()?,
        "set_tools" => session::set_tools(&strings(op, "names"))?,
        "set_title" => session::set_title(&text)?,
        "compact" => session::compact(&text)?,
        "start_anew" => session::start_anew()?,
        _ => return Err(format!("the probe has no op `{name}`").into()),
    }
    Ok(())
}

fn string(op: &Value, key: &str) -> String {
    op.get(key).map(text).unwrap_or_default()
}

fn strings(op: &Value, key: &str) -> Vec<String> {
    items(&op[key]).iter().map(text).collect()
}

fn store(op: &Value) -> Store {
    match op["scope"].as_str() {
        Some("project") => Store::Project,
        Some("session") => Store::Session,
        _ => Store::User,
    }
}

fn fs_list(path: &str) -> Result<Value> {
    let mut names = Vec::new();
    for entry in fs::read_dir(path)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names.into())
}

fn connect(op: &Value) -> Result<()> {
    let address = IpSocketAddress::Ipv4(Ipv4SocketAddress {
        address: (127, 0, 0, 1),
        port: string(op, "port").parse()?,
    });
    let socket = create_tcp_socket(IpAddressFamily::Ipv4)?;
    socket.start_connect(&instance_network(), address)?;
    socket.subscribe().block();
    socket.finish_connect()?;
    Ok(())
}

fn http(op: &Value) -> Result<Value> {
    let method = op["method"].as_str().unwrap_or("GET");
    let mut request = Request::new(method, string(op, "url")).body(string(op, "body"));
    for (name, value) in op["headers"].as_object().into_iter().flatten() {
        request = request.header(name, &text(value));
    }
    let response = request.send()?;
    Ok(json!({
        "status": response.status,
        "headers": Value::from_iter(response.headers.clone()),
        "body": response.text(),
    }))
}

fn exec(op: &Value) -> Result<Value> {
    let mut program = Program::new(strings(op, "arguments")).stdin(string(op, "stdin"));
    program.folder = op.get("folder").map(text);
    let output = program.run()?;
    Ok(json!({
        "code": output.code,
        "stdout": String::from_utf8_lossy(&output.stdout),
        "stderr": String::from_utf8_lossy(&output.stderr),
    }))
}

fn context() -> Value {
    json!({
        "folder": context::folder(),
        "workspace": context::workspace(),
        "branch": context::branch(),
        "session_id": context::session_id(),
        "model": context::model(),
        "mode": context::mode(),
        "tokens_used": context::tokens_used(),
        "window": context::window(),
        "attended": context::attended(),
    })
}
