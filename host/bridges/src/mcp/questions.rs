//! Puts a server's form to the user, one field at a time.

use agent_core::{Session, compile_schema};
use agent_protocol::{Answer, Asker, Choices, Expected, Inquiry, Question, text::shortened};
use serde_json::{Map, Value, json};

use super::content::items;

const MAX_TEXT: usize = 4000;

pub(super) struct Form<'a> {
    pub(super) server: &'a str,
    pub(super) session: &'a Session,
    pub(super) question: &'a Value,
}

/// The protocol's word for why there is no answer.
type Unanswered = &'static str;

impl Form<'_> {
    pub(super) async fn answer(&self) -> Value {
        match self.fill().await {
            Ok(_) if self.question["url"].is_string() => json!({ "action": "accept" }),
            Ok(content) => json!({ "action": "accept", "content": content }),
            Err(action) => json!({ "action": action }),
        }
    }

    async fn fill(&self) -> Result<Map<String, Value>, Unanswered> {
        let (schema, mut content) = (&self.question["requestedSchema"], Map::new());
        let fields = schema["properties"].as_object();
        let Some(fields) = fields.filter(|fields| !fields.is_empty()) else {
            let url = self.question["url"].as_str();
            let text = url.map(|url| format!("Will you open this in your browser?\n{url}"));
            self.ask(&text.unwrap_or_default(), Expected::Yes).await?;
            return Ok(content);
        };
        let is_required = |name: &String| items(&schema["required"]).any(|it| it == name);
        let mut fields = Vec::from_iter(fields);
        fields.sort_by_key(|(name, _)| !is_required(name));
        for (index, (name, schema)) in fields.iter().enumerate() {
            let title = schema["title"].as_str().unwrap_or(name);
            let about = schema["description"].as_str().unwrap_or_default();
            let label = format!("{title} ({} of {})\n{about}", index + 1, fields.len());
            let value = self.field(label.trim(), schema, is_required(name)).await?;
            content.extend(value.map(|value| ((*name).clone(), value)));
        }
        Ok(content)
    }

    /// Asks until the answer fits. `None` leaves the field out.
    async fn field(
        &self,
        label: &str,
        schema: &Value,
        is_required: bool,
    ) -> Result<Option<Value>, Unanswered> {
        let several = schema["type"] == "array";
        let mut options = options(if several { &schema["items"] } else { schema });
        let (or_text, default) = (options.is_empty(), &schema["default"]);
        if or_text && !default.is_null() {
            options.push((shown(default), default.clone()));
        }
        if !is_required {
            options.push(("Skip".to_owned(), Value::Null));
        }
        let mut choices = Choices::from_iter(options.iter().map(|(label, _)| label.clone()));
        choices.current = (options.iter()).position(|(_, it)| it == default && !it.is_null());
        (choices.or_text, choices.several) = (or_text, several);
        let expected = match options.is_empty() {
            true => Expected::Text,
            false => Expected::Choice(choices),
        };
        let chosen = |index: usize| options.get(index).map(|(_, value)| value.clone());
        let all = |indices: Vec<usize>| {
            let values = indices.into_iter().filter_map(chosen);
            let values = Vec::from_iter(values.filter(|it| !it.is_null()));
            (is_required || !values.is_empty()).then_some(Value::Array(values))
        };
        let (validator, mut text) = (compile_schema(schema).ok(), label.to_owned());
        loop {
            let value = match self.ask(&text, expected.clone()).await? {
                Answer::Choice { index } if several => all(vec![index]),
                Answer::Choices { indices } => all(indices),
                Answer::Choice { index } => chosen(index),
                Answer::Text { text } if schema["type"] == "string" => Some(text.into()),
                Answer::Text { text } => Some(text.parse().unwrap_or(Value::String(text))),
                _ => return Err("cancel"),
            };
            let Some(value) = value.filter(|value| !value.is_null()) else {
                return Ok(None);
            };
            let misfit = validator.as_ref().and_then(|it| it.validate(&value).err());
            match misfit.map(|problem| problem.to_string()) {
                Some(problem) => text = format!("{label}\n\nTry again: {problem}."),
                None => return Ok(Some(value)),
            }
        }
    }

    async fn ask(&self, text: &str, expected: Expected) -> Result<Answer, Unanswered> {
        let message = self.question["message"].as_str().unwrap_or_default();
        let text = [message, text]
            .map(|it| shortened(it, MAX_TEXT))
            .join("\n\n");
        let inquiry = Inquiry::new(Asker::Server(self.server.to_owned()), text.trim(), expected);
        match self.session.ask(Question::Inquiry(inquiry)).await {
            Some(Answer::No { .. }) => Err("decline"),
            Some(answer) => Ok(answer),
            None => Err("cancel"),
        }
    }
}

/// The values that a field allows, each after its label. Empty where any can be typed.
fn options(schema: &Value) -> Vec<(String, Value)> {
    if schema["type"] == "boolean" {
        return vec![("Yes".into(), true.into()), ("No".into(), false.into())];
    }
    let titled = items(&schema["oneOf"]).chain(items(&schema["anyOf"]));
    let titled = titled.map(|option| (&option["title"], &option["const"]));
    let plain = items(&schema["enum"]).enumerate();
    let plain = plain.map(|(index, value)| (&schema["enumNames"][index], value));
    let labelled = titled.chain(plain).map(|(title, value)| {
        let label = if title.is_null() { value } else { title };
        (shown(label), value.clone())
    });
    labelled.collect()
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
