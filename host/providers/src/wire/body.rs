//! Writes a request's JSON object field by field, merging in the fields from the settings.

use serde::Serialize;
use serde_json::{Map, Value};

pub(super) struct Body {
    bytes: Vec<u8>,
    /// The fields from the settings that have not been written yet.
    extra: Map<String, Value>,
}

impl Body {
    pub(super) fn new(extra: &Map<String, Value>) -> Self {
        Self {
            bytes: vec![b'{'],
            extra: extra.clone(),
        }
    }

    /// Only a field that the settings change becomes a tree. The rest go straight to bytes.
    pub(super) fn field(&mut self, name: &str, value: impl Serialize) -> serde_json::Result<()> {
        match self.extra.shift_remove(name) {
            None => self.write(name, value),
            Some(Value::Null) => Ok(()),
            Some(patch) => self.write(name, merge(serde_json::to_value(value)?, patch)),
        }
    }

    /// A list from parts that are already encoded, in which each item comes after a comma.
    pub(super) fn list(&mut self, name: &str, parts: &[&[u8]]) -> serde_json::Result<()> {
        if self.extra.contains_key(name) {
            // The settings replace a list whole.
            return self.field(name, ());
        }
        self.name(name)?;
        let start = self.bytes.len();
        let size: usize = parts.iter().map(|part| part.len()).sum();
        self.bytes.reserve(size + "[]}".len());
        for part in parts {
            self.bytes.extend_from_slice(part);
        }
        match self.bytes.get_mut(start) {
            Some(comma) => *comma = b'[',
            None => self.bytes.push(b'['),
        }
        self.bytes.push(b']');
        Ok(())
    }

    pub(super) fn finish(mut self) -> serde_json::Result<Vec<u8>> {
        for (name, value) in std::mem::take(&mut self.extra) {
            if !value.is_null() {
                self.write(&name, value)?;
            }
        }
        self.bytes.push(b'}');
        Ok(self.bytes)
    }

    fn write(&mut self, name: &str, value: impl Serialize) -> serde_json::Result<()> {
        self.name(name)?;
        serde_json::to_writer(&mut self.bytes, &value)
    }

    fn name(&mut self, name: &str) -> serde_json::Result<()> {
        if self.bytes.len() > 1 {
            self.bytes.push(b',');
        }
        serde_json::to_writer(&mut self.bytes, name)?;
        self.bytes.push(b':');
        Ok(())
    }
}

/// Objects merge key by key, where null removes the key. Anything else is replaced.
fn merge(base: Value, patch: Value) -> Value {
    match (base, patch) {
        (Value::Object(mut fields), Value::Object(patch)) => {
            for (name, change) in patch {
                let old = fields.shift_remove(&name).unwrap_or_default();
                if !change.is_null() {
                    fields.insert(name, merge(old, change));
                }
            }
            fields.into()
        }
        (_, patch) => patch,
    }
}
