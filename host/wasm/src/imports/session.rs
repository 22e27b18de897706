//! The `session` capability.

use agent_packages::SessionGrant;
use serde_json::json;

use super::{
    Error, Imports, Invocation, invocation::Quota, require_size, undeclared, wit::session::Host,
};

const MAX_PROMPT_BYTES: usize = 1_000_000;
const MAX_NAME_BYTES: usize = 1000;

impl Imports {
    fn session(&mut self, needed: SessionGrant, what: &str) -> Result<&Invocation, Error> {
        let call = self.invocation()?;
        if call.rights.capabilities().session < Some(needed) {
            return Err(Error::Refused(undeclared(what, "session", &json!(needed))));
        }
        if needed == SessionGrant::Control {
            call.require_active(what)?;
            call.spend(Quota::SessionChanges, 1)?;
        }
        Ok(call)
    }

    fn control(&mut self, what: &str) -> Result<&Invocation, Error> {
        self.session(SessionGrant::Control, what)
    }
}

impl Host for Imports {
    async fn messages(&mut self) -> Result<String, Error> {
        let call = self.session(SessionGrant::Read, "read the conversation")?;
        serde_json::to_string(call.session.history().messages())
            .map_err(|error| Error::Failed(error.to_string()))
    }

    async fn send_prompt(&mut self, text: String) -> Result<(), Error> {
        let call = self.control("send a prompt")?;
        require_size("a prompt", text.len(), MAX_PROMPT_BYTES)?;
        if text.trim().is_empty() {
            return Err(Error::Failed("the prompt is empty".to_owned()));
        }
        let sent = call.session.send_prompt(call.rights.name(), text);
        sent.map_err(Error::Refused)
    }

    async fn set_model(&mut self, model: String) -> Result<(), Error> {
        let call = self.control("switch the model")?;
        require_size("a model's name", model.len(), MAX_NAME_BYTES)?;
        call.session.set_model(&model).map_err(Error::Failed)
    }

    async fn set_tools(&mut self, names: Option<Vec<String>>) -> Result<(), Error> {
        self.control("choose the tools")?
            .session
            .set_tools(names)
            .map_err(Error::Failed)
    }

    async fn set_title(&mut self, title: String) -> Result<(), Error> {
        self.control("name the session")?
            .session
            .root()
            .history()
            .set_title(agent_protocol::text::headline(&title));
        Ok(())
    }

    async fn compact(&mut self, focus: String) -> Result<(), Error> {
        let call = self.control("compact the conversation")?;
        require_size("a focus", focus.len(), MAX_PROMPT_BYTES)?;
        call.session.compact(focus).map_err(Error::Refused)
    }

    async fn start_anew(&mut self) -> Result<(), Error> {
        self.control("start a new session")?
            .session
            .leave_for(agent_core::Destination::New)
            .map_err(Error::Refused)
    }
}
