//! JSON as people write it: with comments, trailing commas and perhaps a byte order mark.

use std::{collections::HashSet, fmt, path::Path};

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode},
    errors::ParseError,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

const BOM: &str = "\u{feff}";
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Shown as `file:line:column: problem`.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct JsonError {
    place: String,
    problem: String,
}

impl JsonError {
    fn new(file: &Path, problem: impl fmt::Display) -> Self {
        Self {
            place: file.display().to_string(),
            problem: problem.to_string(),
        }
    }

    fn at(file: &Path, error: &ParseError) -> Self {
        let place = format!(
            "{}:{}:{}",
            file.display(),
            error.line_display(),
            error.column_display()
        );
        Self {
            place,
            problem: plain_words(error.kind().to_string().trim_end_matches('.')),
        }
    }
}

/// A message from serde, in JSON's words rather than Rust's.
pub fn plain_words(message: &str) -> String {
    let words = [
        ("a sequence", "a list, as in [\"a\", \"b\"]"),
        (": sequence", ": a list"),
        ("a map", "an object"),
        (": map", ": an object"),
        ("unit value", "null"),
        ("a nonzero u64", "a whole number above 0"),
        ("a nonzero u32", "a whole number above 0"),
        ("expected u64", "expected a whole number"),
        ("expected u32", "expected a whole number"),
        ("expected f64", "expected a number"),
        ("unknown variant", "unknown value"),
    ];
    words
        .iter()
        .fold(message.to_owned(), |message, (rust, json)| {
            message.replace(rust, json)
        })
}

/// A file with nothing but blanks and comments parses as null. `file` is only for errors.
pub fn parse<T: DeserializeOwned>(file: &Path, bytes: &[u8]) -> Result<T, JsonError> {
    let text = crate::files::text(bytes).map_err(|error| JsonError::new(file, error))?;
    jsonc_parser::parse_to_serde_value(text, &OPTIONS).map_err(|error| match text.trim() {
        "" => JsonError::new(file, "the file is empty"),
        _ => JsonError::at(file, &error),
    })
}

/// The document with the value at `keys` set, and every other byte as it was.
pub fn set(file: &Path, bytes: &[u8], keys: &[&str], value: &Value) -> Result<String, JsonError> {
    edit(file, bytes, keys, |object, key| {
        match in_force(object, key) {
            Some(property) => property.set_value(to_input(value)),
            None => _ = object.append(key, to_input(value)),
        }
    })
}

/// The document without the value at `keys`, and every other byte as it was.
pub fn remove(file: &Path, bytes: &[u8], keys: &[&str]) -> Result<String, JsonError> {
    edit(file, bytes, keys, |object, key| {
        while let Some(property) = object.get(key) {
            property.remove();
        }
    })
}

/// The document with strings added to the list at `keys` and others taken out of it, in any letter
/// case. The rest of the list keeps its comments.
pub fn edit_list(
    file: &Path,
    bytes: &[u8],
    keys: &[&str],
    add: &[String],
    remove: &[String],
) -> Result<String, JsonError> {
    edit(file, bytes, keys, |object, key| {
        let list = match in_force(object, key) {
            Some(property) => property.array_value_or_set(),
            None => object.array_value_or_set(key),
        };
        let mut seen = HashSet::new();
        for element in list.elements() {
            let text = element
                .as_string_lit()
                .and_then(|it| it.decoded_value().ok());
            let text = text.unwrap_or_default();
            if remove.iter().any(|old| old.eq_ignore_ascii_case(&text)) {
                element.remove();
            }
            seen.insert(text);
        }
        for new in add.iter().filter(|&new| seen.insert(new.clone())) {
            list.append(CstInputValue::String(new.clone()));
        }
    })
}

/// `change` gets the object that holds the last key, and that key.
fn edit(
    file: &Path,
    bytes: &[u8],
    keys: &[&str],
    change: impl FnOnce(&CstObject, &str),
) -> Result<String, JsonError> {
    let text = crate::files::text(bytes).map_err(|error| JsonError::new(file, error))?;
    let root = CstRootNode::parse(text, &OPTIONS).map_err(|error| JsonError::at(file, &error))?;
    let in_the_way = |what: &str| JsonError::new(file, format!("{what} is not an object"));
    let (last, parents) = keys
        .split_last()
        .ok_or_else(|| JsonError::new(file, "the key is empty"))?;
    let mut object = root
        .object_value_or_create()
        .ok_or_else(|| in_the_way("the document"))?;
    for key in parents {
        let inner = match in_force(&object, key) {
            Some(property) => property.object_value(),
            None => object.object_value_or_create(key),
        };
        object = inner.ok_or_else(|| in_the_way(&format!("`{key}`")))?;
    }
    change(&object, last);
    let bom = if bytes.starts_with(BOM.as_bytes()) {
        BOM
    } else {
        ""
    };
    Ok(format!("{bom}{root}"))
}

/// Of a key that is written twice, the last is the one that is read.
fn in_force(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    let mut properties = object.properties().into_iter();
    properties.rfind(|property| property.decoded_name().as_deref() == Some(key))
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, value)| (key.clone(), to_input(value)))
                .collect(),
        ),
    }
}
