//! The fake host, in the shape of the generated bindings.

use super::{Effect, Responder, State, state};
use crate::{
    http::{Chunks, Request, Response},
    wit::types::Error,
};

pub(super) fn file_name(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|part| !["", "."].contains(part))).join("/")
}

fn record(effect: Effect) {
    state(|state| state.effects.push(effect));
}

/// The state is not borrowed meanwhile, so that an answer can change files.
fn respond<Q, A>(
    setter: &str,
    responder: impl FnOnce(&mut State) -> Responder<Q, A>,
    question: &Q,
) -> Result<A, Error> {
    let unset = || Error::Refused(format!("the test has not called `Host::{setter}`"));
    state(responder).ok_or_else(unset)?(question).map_err(|error| match error {
        crate::Error::Refused(why) => Error::Refused(why),
        crate::Error::TooLarge(why) => Error::TooLarge(why),
        crate::Error::Failed(why) => Error::Failed(why),
    })
}

/// The response without its body, and the body.
pub(crate) fn open(request: &Request) -> Result<(Response, Chunks), crate::Error> {
    let mut response = respond("on_http", |state| state.http.clone(), request)?;
    let body = std::mem::take(&mut response.body);
    Ok((response, Box::new(std::iter::once(Ok(body)))))
}

pub(crate) mod context {
    use serde::de::DeserializeOwned;

    use super::state;

    fn get<T: DeserializeOwned>(name: &str, default: impl Into<T>) -> T {
        match state(|state| state.context.get(name).cloned()) {
            Some(value) => serde_json::from_value(value)
                .unwrap_or_else(|why| panic!("`{name}` in `Host::context`: {why}")),
            None => default.into(),
        }
    }

    pub(crate) fn folder() -> String {
        get("folder", workspace())
    }

    pub(crate) fn workspace() -> String {
        get("workspace", "/workspace")
    }

    pub(crate) fn branch() -> Option<String> {
        get("branch", None)
    }

    pub(crate) fn session_id() -> String {
        get("session_id", "test")
    }

    pub(crate) fn model() -> Option<String> {
        get("model", None)
    }

    pub(crate) fn mode() -> String {
        get("mode", "ask")
    }

    pub(crate) fn tokens_used() -> u64 {
        get("tokens_used", 0_u64)
    }

    pub(crate) fn window() -> u64 {
        get("window", 100_000_u64)
    }

    pub(crate) fn attended() -> bool {
        get("attended", true)
    }
}

pub(crate) mod log {
    pub(crate) fn write(line: &str) {
        super::record(super::Effect::Log(line.to_owned()));
    }
}

pub(crate) mod settings {
    pub(crate) fn get() -> String {
        let settings = super::state(|state| state.settings.clone());
        settings.map_or_else(|| "{}".to_owned(), |settings| settings.to_string())
    }
}

pub(crate) mod store {
    use super::{Error, state};
    use crate::wit::store::Scope;

    pub(crate) fn get(scope: Scope, key: &str) -> Result<Option<String>, Error> {
        Ok(state(|state| {
            state.stored.get(&(scope, key.to_owned())).cloned()
        }))
    }

    pub(crate) fn set(scope: Scope, key: &str, value: &str) -> Result<(), Error> {
        let key = (scope, key.to_owned());
        state(|state| match value {
            "null" => state.stored.remove(&key),
            _ => state.stored.insert(key, value.to_owned()),
        });
        Ok(())
    }

    pub(crate) fn keys(scope: Scope) -> Result<Vec<String>, Error> {
        Ok(state(|state| {
            let keys = state.stored.keys().filter(|(it, _)| *it == scope);
            keys.map(|(_, key)| key.clone()).collect()
        }))
    }
}

pub(crate) mod ui {
    use serde::de::DeserializeOwned;

    use super::{Effect, Error, record, state};
    use crate::wit::ui::Level;

    fn ask<T: DeserializeOwned>(question: &str) -> Result<Option<T>, Error> {
        record(Effect::Question(question.to_owned()));
        let answer = state(|state| state.answers.pop_front())
            .ok_or_else(|| Error::Refused("nobody is there to answer".to_owned()))?;
        Ok(serde_json::from_value(answer)
            .unwrap_or_else(|why| panic!("the test's answer to {question:?}: {why}")))
    }

    pub(crate) fn notify(level: Level, text: &str) {
        record(match level {
            Level::Info => Effect::Info(text.to_owned()),
            Level::Warning => Effect::Warn(text.to_owned()),
            Level::Error => Effect::Error(text.to_owned()),
        });
    }

    pub(crate) fn progress(text: &str) {
        record(Effect::Progress(text.to_owned()));
    }

    pub(crate) fn confirm(question: &str) -> Result<bool, Error> {
        Ok(ask(question)?.unwrap_or(false))
    }

    pub(crate) fn select(question: &str, _options: &[String]) -> Result<Option<u32>, Error> {
        ask(question)
    }

    pub(crate) fn input(question: &str) -> Result<Option<String>, Error> {
        ask(question)
    }

    pub(crate) fn draft(text: &str) -> Result<(), Error> {
        record(Effect::Draft(text.to_owned()));
        Ok(())
    }
}

pub(crate) mod exec {
    use super::{Error, respond};
    use crate::exec::{Output, Program};

    pub(crate) fn run(
        arguments: &[String],
        folder: Option<&str>,
        stdin: &[u8],
    ) -> Result<Output, Error> {
        let mut program = Program::new(arguments).stdin(stdin);
        program.folder = folder.map(str::to_owned);
        respond("on_exec", |state| state.exec.clone(), &program)
    }
}

pub(crate) mod reply {
    use super::{Error, state};

    pub(crate) fn send(piece: &str) -> Result<(), Error> {
        let piece = serde_json::from_str(piece).map_err(|why| Error::Failed(why.to_string()))?;
        state(|state| state.pieces.push(piece));
        Ok(())
    }
}

pub(crate) mod model {
    use super::{Error, respond};

    pub(crate) fn complete(system: &str, prompt: &str) -> Result<String, Error> {
        let question = (system.to_owned(), prompt.to_owned());
        respond("on_model", |state| state.model.clone(), &question)
    }
}

pub(crate) mod subagent {
    use super::{Error, respond};
    use crate::subagent::Task;

    pub(crate) fn run(text: &str, options: &str) -> Result<String, Error> {
        let options =
            serde_json::from_str(options).map_err(|why| Error::Failed(why.to_string()))?;
        let task = Task {
            text: text.to_owned(),
            ..options
        };
        respond("on_subagent", |state| state.subagent.clone(), &task)
    }
}

pub(crate) mod session {
    use super::{Effect, Error, state};

    fn record(effect: Effect) -> Result<(), Error> {
        super::record(effect);
        Ok(())
    }

    pub(crate) fn messages() -> Result<String, Error> {
        let messages = state(|state| state.messages.clone());
        Ok(messages.map_or_else(|| "[]".to_owned(), |messages| messages.to_string()))
    }

    pub(crate) fn send_prompt(text: &str) -> Result<(), Error> {
        record(Effect::SendPrompt(text.to_owned()))
    }

    pub(crate) fn set_model(model: &str) -> Result<(), Error> {
        record(Effect::SetModel(model.to_owned()))
    }

    pub(crate) fn set_tools(names: Option<&[String]>) -> Result<(), Error> {
        record(names.map_or(Effect::ResetTools, |names| Effect::SetTools(names.to_vec())))
    }

    pub(crate) fn set_title(title: &str) -> Result<(), Error> {
        record(Effect::SetTitle(title.to_owned()))
    }

    pub(crate) fn compact(focus: &str) -> Result<(), Error> {
        record(Effect::Compact(focus.to_owned()))
    }

    pub(crate) fn start_anew() -> Result<(), Error> {
        record(Effect::StartAnew)
    }
}

pub(crate) mod workspace {
    use std::collections::BTreeSet;

    use super::{Error, file_name, state};

    pub(crate) fn read(path: &str) -> Result<Vec<u8>, Error> {
        state(|state| state.files.get(&file_name(path)).cloned())
            .ok_or_else(|| Error::Failed(format!("{path} does not exist")))
    }

    pub(crate) fn write(path: &str, content: &[u8]) -> Result<(), Error> {
        state(|state| state.files.insert(file_name(path), content.to_vec()));
        Ok(())
    }

    pub(crate) fn list(folder: &str) -> Result<Vec<String>, Error> {
        let prefix = file_name(folder) + "/";
        let prefix = prefix.trim_start_matches('/');
        let name = |path: &String| {
            let name = path.strip_prefix(prefix)?.split_inclusive('/').next();
            name.map(str::to_owned)
        };
        let names: BTreeSet<_> = state(|state| state.files.keys().filter_map(name).collect());
        if names.is_empty() && !prefix.is_empty() {
            return Err(Error::Failed(format!("{folder} does not exist")));
        }
        Ok(Vec::from_iter(names))
    }
}
