//! The `model` capability.

use agent_core::{Finish, ProviderError};
use agent_protocol::Reply;
use serde_json::json;

use super::{Error, Imports, invocation::Quota, undeclared, wit::model::Host};

impl Host for Imports {
    async fn complete(&mut self, system: String, prompt: String) -> Result<String, Error> {
        let call = self.invocation()?;
        if !call.rights.capabilities().model {
            return Err(Error::Refused(undeclared(
                "use the model",
                "model",
                &json!(true),
            )));
        }
        call.require_active("use the model")?;
        call.spend(Quota::Completions, 1)?;
        match call
            .clock
            .paused(call.session.complete(&system, prompt))
            .await
        {
            Ok(completion) if completion.finish == Finish::Refusal => {
                Err(Error::Failed("the provider declined to answer".to_owned()))
            }
            Ok(completion) => Ok(Reply::from(completion.content).text()),
            Err(ProviderError::Overflow(why)) => Err(Error::TooLarge(why)),
            Err(other) => Err(Error::Failed(other.to_string())),
        }
    }
}
