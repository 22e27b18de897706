//! The `agent:plugin` imports, one function for each.

use rquickjs::{Object, Result, convert::List};

use super::{Answer, Bytes, Text, functions};
use crate::bindings::agent::plugin::{
    context, exec, log, model, reply, session, settings, store, subagent, ui, workspace,
};

pub(super) fn define(host: &Object<'_>) -> Result<()> {
    functions!(host, {
        "log": |Text(line)| log::write(&line),
        "settings": settings::get,

        "folder": context::folder,
        "workspace": context::workspace,
        "branch": context::branch,
        "sessionId": context::session_id,
        "model": context::model,
        "mode": context::mode,
        "tokensUsed": context::tokens_used,
        "window": context::window,
        "attended": context::attended,

        "read": |Text(path)| Answer(workspace::read(&path).map(Bytes)),
        "write": |Text(path), Bytes(content)| Answer(workspace::write(&path, &content)),
        "list": |Text(folder)| Answer(workspace::list(&folder)),
        "exec": run,

        "get": |name: String, Text(key)| Answer(store::get(scope(&name), &key)),
        "set": |name: String, Text(key), Text(json)| Answer(store::set(scope(&name), &key, &json)),
        "keys": |name: String| Answer(store::keys(scope(&name))),

        "notify": |name: String, Text(text)| ui::notify(level(&name), &text),
        "progress": |Text(text)| ui::progress(&text),
        "confirm": |Text(question)| Answer(ui::confirm(&question)),
        "select": |Text(question), options| Answer(ui::select(&question, &strings(options))),
        "input": |Text(question)| Answer(ui::input(&question)),
        "draft": |Text(text)| Answer(ui::draft(&text)),

        "complete": |Text(system), Text(prompt)| Answer(model::complete(&system, &prompt)),
        "subagent": |Text(task), Text(options)| Answer(subagent::run(&task, &options)),
        "reply": |Text(piece)| Answer(reply::send(&piece)),

        "messages": || Answer(session::messages()),
        "sendPrompt": |Text(text)| Answer(session::send_prompt(&text)),
        "setModel": |Text(model)| Answer(session::set_model(&model)),
        "setTools": |names: Option<_>| Answer(session::set_tools(names.map(strings).as_deref())),
        "setTitle": |Text(title)| Answer(session::set_title(&title)),
        "compact": |Text(focus)| Answer(session::compact(&focus)),
        "startAnew": || Answer(session::start_anew()),
    })
}

fn run(
    arguments: Vec<Text>,
    folder: Option<Text>,
    Bytes(stdin): Bytes,
) -> Answer<List<(i32, Bytes, Bytes)>> {
    let folder = folder.map(|Text(folder)| folder);
    let output = exec::run(&strings(arguments), folder.as_deref(), &stdin);
    Answer(output.map(|output| List((output.code, Bytes(output.stdout), Bytes(output.stderr)))))
}

fn strings(texts: Vec<Text>) -> Vec<String> {
    texts.into_iter().map(|Text(text)| text).collect()
}

fn scope(name: &str) -> store::Scope {
    match name {
        "user" => store::Scope::User,
        "project" => store::Scope::Project,
        _ => store::Scope::Session,
    }
}

fn level(name: &str) -> ui::Level {
    match name {
        "warning" => ui::Level::Warning,
        "error" => ui::Level::Error,
        _ => ui::Level::Info,
    }
}
