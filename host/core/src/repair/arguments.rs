//! Fits the names and types of arguments to a tool's schema, whichever tool it is.

use serde_json::{Map, Number, Value};

use super::{
    MAX_MENDED_ARGUMENTS, MAX_NAME_CHARS,
    names::{is_among, most_like, plain},
};

pub(super) type Fields = Map<String, Value>;

/// Within a row, any name stands for the one that the schema has.
const SYNONYMS: [&str; 19] = [
    "path filepath file filename targetfile absolutepath relativepath dir directory dirpath \
     targetdirectory folder",
    "content contents text filetext filecontent data",
    "oldtext oldstring oldstr old search find",
    "newtext newstring newstr new replace replacement",
    "replaceall all",
    "command cmd commandline script",
    "timeout timeoutseconds timeoutsecs",
    "background runinbackground isbackground",
    "outside dangerouslydisablesandbox",
    "id jobid",
    "pattern query regex search searchterm q keywords",
    "glob include filepattern globpattern includepattern",
    "pattern glob filepattern globpattern",
    "task prompt",
    "name skill skillname",
    "arguments args",
    "agent subagenttype agenttype",
    "offset startline linestart start",
    "limit maxlines numlines nlines lines",
];
/// A model may put all of its arguments under one of these.
const WRAPPERS: &str = "arguments args parameters params input";
/// These tell a person why the call is made, and change nothing about it.
const REMARKS: &str = "description explanation justification reason instruction thought";

pub(super) fn rename(fields: &mut Fields, schema: &Value) {
    let Some(known) = schema["properties"].as_object() else {
        return;
    };
    if fields.len() == 1
        && let Some((key, Value::Object(inner))) = fields.iter().next()
        && is_among(key, WRAPPERS)
        && !known.contains_key(key)
    {
        *fields = inner.clone();
    }
    for key in unknown(fields, known) {
        match meaning(&key, known) {
            // With two values for one argument, only the model knows which it meant.
            Some(ours) if fields.get(ours).is_some_and(|it| differ(it, &fields[&key])) => {}
            Some(ours) => {
                let value = fields.shift_remove(&key).unwrap_or_default();
                fields.insert(ours.clone(), value);
            }
            None if is_among(&key, REMARKS) && schema["additionalProperties"] == false => {
                fields.shift_remove(&key);
            }
            None => {}
        }
    }
}

/// A sentence, after a space, for each argument that seems to be a misspelling of a missing one.
pub(crate) fn advice(fields: &Fields, schema: &Value) -> String {
    let Some(known) = schema["properties"].as_object() else {
        return String::new();
    };
    let missing = || known.keys().filter(|key| !fields.contains_key(*key));
    let keys = unknown(fields, known)
        .into_iter()
        .take(MAX_MENDED_ARGUMENTS);
    let sentences = keys
        .filter(|key| key.len() <= MAX_NAME_CHARS)
        .filter_map(|key| {
            let ours = most_like(&key, missing())?;
            Some(format!(" Write `{ours}` in place of `{key}`."))
        });
    sentences.collect()
}

/// Gives values the types that the schema asks for, where that loses nothing.
pub(super) fn convert(value: &mut Value, schema: &Value) {
    let kinds = kinds(schema);
    if !kinds.iter().any(|kind| is_of(kind, value))
        && let Some(converted) = kinds.iter().find_map(|kind| to(kind, value))
    {
        *value = converted;
    }
    match value {
        Value::Object(fields) => {
            for (key, value) in fields {
                convert(value, &schema["properties"][key]);
            }
        }
        Value::Array(items) => {
            for item in items {
                convert(item, &schema["items"]);
            }
        }
        Value::String(text) => {
            let choices = schema["enum"].as_array().into_iter().flatten();
            let choices = choices.filter_map(Value::as_str);
            if let [choice] = Vec::from_iter(choices.filter(|it| plain(it) == plain(text)))[..] {
                choice.clone_into(text);
            }
        }
        _ => {}
    }
}

fn unknown(fields: &Fields, known: &Fields) -> Vec<String> {
    let keys = fields.keys().filter(|key| !known.contains_key(*key));
    keys.cloned().collect()
}

fn differ(ours: &Value, theirs: &Value) -> bool {
    !ours.is_null() && ours != theirs
}

fn meaning<'a>(key: &str, known: &'a Fields) -> Option<&'a String> {
    let in_row = |row: &&str| {
        let ours = Vec::from_iter(known.keys().filter(|ours| is_among(ours, row)));
        (ours.len() == 1).then(|| ours[0])
    };
    let mut rows = SYNONYMS.iter().filter(|row| is_among(key, row));
    let respelled = known.keys().find(|ours| plain(ours) == plain(key));
    respelled.or_else(|| rows.find_map(in_row))
}

/// The types that a schema allows. None means any.
fn kinds(schema: &Value) -> Vec<&str> {
    match (&schema["type"], &schema["anyOf"]) {
        (Value::String(kind), _) => vec![kind],
        (Value::Array(kinds), _) => kinds.iter().filter_map(Value::as_str).collect(),
        (_, Value::Array(choices)) => choices.iter().flat_map(kinds).collect(),
        _ => Vec::new(),
    }
}

fn is_of(kind: &str, value: &Value) -> bool {
    match value {
        // It means that the argument is left out.
        Value::Null => true,
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && !number.is_f64()),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

fn to(kind: &str, value: &Value) -> Option<Value> {
    match (kind, value) {
        ("boolean", Value::String(text)) => {
            text.trim().to_lowercase().parse().ok().map(Value::Bool)
        }
        ("integer", Value::String(text)) => whole(&text.trim().parse().ok()?),
        ("integer", Value::Number(number)) => whole(number),
        ("number", Value::String(text)) => text.trim().parse().ok().map(Value::Number),
        // Of 1.10, the last digit is already gone.
        ("string", Value::Number(number)) if !number.is_f64() => Some(number.to_string().into()),
        ("string", Value::Bool(flag)) => Some(flag.to_string().into()),
        ("object", Value::String(text)) => serde_json::from_str(text).ok().map(Value::Object),
        ("array", Value::String(text)) if text.trim_start().starts_with('[') => {
            serde_json::from_str(text).ok().map(Value::Array)
        }
        ("array", _) => Some(vec![value.clone()].into()),
        _ => None,
    }
}

fn whole(number: &Number) -> Option<Value> {
    let digits = number.to_string();
    let number = digits.strip_suffix(".0").unwrap_or(&digits).parse::<i64>();
    number.ok().map(Value::from)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_takes_the_schemas_type_only_if_nothing_is_lost() {
        let of = |kind| json!({ "type": kind });
        let optional = json!({ "anyOf": [of("integer"), of("null")] });
        let list = json!({ "type": "array", "items": of("integer") });
        let state = json!({ "enum": ["in_progress", "done"] });
        for (schema, given, expected) in [
            (of("integer"), json!(" 10"), json!(10)),
            (of("integer"), json!(10.0), json!(10)),
            (of("integer"), json!("10.5"), json!("10.5")),
            (of("integer"), json!("ten"), json!("ten")),
            (of("number"), json!("0.5"), json!(0.5)),
            (of("boolean"), json!("False"), json!(false)),
            (of("string"), json!(10), json!("10")),
            (of("string"), json!(1.10), json!(1.10)),
            (of("object"), json!("{\"a\": 1}"), json!({ "a": 1 })),
            (
                json!({ "type": ["integer", "string"] }),
                json!("1"),
                json!("1"),
            ),
            (json!({}), json!("1"), json!("1")),
            (optional, json!("1"), json!(1)),
            (list.clone(), json!("[1, \"2\"]"), json!([1, 2])),
            (list.clone(), json!("[1, 2"), json!("[1, 2")),
            (list, json!(1), json!([1])),
            (state, json!("In-Progress"), json!("in_progress")),
        ] {
            let mut value = given;
            convert(&mut value, &schema);
            assert_eq!(value, expected, "{schema}");
        }
    }
}
