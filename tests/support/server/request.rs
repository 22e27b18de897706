//! A request that the scripted model received, and the rules that real providers hold it to.

use std::{
    collections::BTreeMap,
    io::{self, BufRead},
};

use serde_json::Value;

use super::api::{self, Api, Step, items, text_of};
use crate::support::Visit;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// A whole URL if the client took this server for a proxy.
    pub(crate) path: String,
    /// By their names in lower case.
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) body: Value,
    method: String,
    text: String,
}

impl Request {
    /// The body as it was sent.
    pub(crate) fn text(&self) -> String {
        self.text.clone()
    }

    /// The conversation, in the same form on every protocol.
    pub(crate) fn steps(&self) -> Vec<Step> {
        self.api().map_or(Vec::new(), |api| api.steps(&self.body))
    }

    pub(crate) fn system(&self) -> String {
        match self.steps().first() {
            Some(Step::System(text)) => text.clone(),
            _ => String::new(),
        }
    }

    pub(crate) fn tool_names(&self) -> Vec<String> {
        self.tools().map(|tool| text_of(&tool["name"])).collect()
    }

    /// The text of every tool result, in order.
    pub(crate) fn tool_results(&self) -> Vec<String> {
        let results = self.steps().into_iter().filter_map(|step| match step {
            Step::Result { text, .. } => Some(text),
            _ => None,
        });
        results.collect()
    }

    /// The conversation as the protocol has it.
    pub(crate) fn messages(&self) -> &[Value] {
        items(self.body.get("messages").unwrap_or(&self.body["input"]))
    }

    fn tools(&self) -> impl Iterator<Item = &Value> {
        let late = self
            .messages()
            .iter()
            .flat_map(|item| items(&item["tools"]));
        let tools = items(&self.body["tools"]).iter().chain(late);
        tools.map(|tool| tool.get("function").unwrap_or(tool))
    }

    pub(super) fn api(&self) -> Option<&'static dyn Api> {
        api::at(&self.path)
    }

    /// Whether it asks about the models, which the agent may do beside any conversation.
    pub(super) fn is_inquiry(&self) -> bool {
        self.method == "GET" || self.path.ends_with("/api/show")
    }

    /// The next request on a connection, or none if the client has closed it.
    pub(super) fn read(reader: &mut impl BufRead) -> io::Result<Option<Self>> {
        Ok(Visit::read(reader)?.map(|visit| Self {
            path: visit.path().to_owned(),
            method: visit.method().to_owned(),
            headers: BTreeMap::from_iter(visit.headers().map(|it| (it.0, it.1.to_owned()))),
            body: serde_json::from_slice(&visit.body).unwrap_or_default(),
            text: String::from_utf8(visit.body).unwrap(),
        }))
    }

    /// The status and the reason with which a real provider would refuse this request.
    pub(super) fn check(&self) -> Result<(), (u16, String)> {
        let no_route = || (404, format!("no route for {}", self.path));
        let api = self.api().ok_or_else(no_route)?;
        self.check_on(api).map_err(|fault| (400, fault))
    }

    fn check_on(&self, api: &dyn Api) -> Result<(), String> {
        if self.messages().is_empty() {
            return Err("the request has no messages".into());
        }
        self.tools().try_for_each(api::check_tool)?;
        api.check(&self.body)?;
        api::check_calls(api, &self.steps())
    }
}
