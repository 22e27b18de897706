//! The keys among a server's settings, which it may repeat in a result, an error or its log.

use std::env;

use agent_system::{redaction::is_named_like_a_secret, template::expand};

use super::{ServerSettings, Word};

impl ServerSettings {
    /// With their variables filled in.
    pub fn secrets(&self) -> Vec<String> {
        let filled = |text: String| expand(&text, |name| env::var(name).ok()).ok();
        self.written_secrets().filter_map(filled).collect()
    }

    /// Whether a key is written out, and not taken from a variable.
    pub fn spells_out_a_secret(&self) -> bool {
        self.written_secrets().any(|text| !text.contains("${"))
    }

    fn written_secrets(&self) -> impl Iterator<Item = String> {
        let fields = self.env.iter().chain(&self.headers);
        let fields = fields.map(|(name, value)| (name.clone(), value.to_string()));
        let named = fields.chain(self.flags());
        let client = self.oauth.iter().filter_map(|it| it.client_secret.clone());
        (named.filter_map(|(name, value)| secret_in(&name, &value))).chain(client)
    }

    /// Each `NAME=VALUE` and `--name VALUE` among its arguments.
    fn flags(&self) -> Vec<(String, String)> {
        let args = Vec::from_iter(self.args.iter().flatten().map(Word::to_string));
        let flags = args.iter().enumerate().filter_map(|(index, arg)| {
            let takes_value = arg.starts_with('-') && !arg.starts_with("--no-");
            let next = args.get(index + 1);
            let next = next.filter(|next| takes_value && !next.starts_with('-'));
            let (name, value) = arg.split_once('=').or_else(|| Some((arg, next?)))?;
            Some((name.to_owned(), value.to_owned()))
        });
        flags.collect()
    }
}

fn secret_in(name: &str, value: &str) -> Option<String> {
    let secret = match &*name.to_lowercase() {
        // After its scheme.
        "authorization" => value.split_whitespace().last()?,
        "cookie" => value,
        name if is_named_like_a_secret(&name.replace('-', "_")) => value,
        _ => return None,
    };
    Some(secret.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_are_found_by_the_names_of_variables_headers_and_flags() {
        let settings = json!({
            "env": { "DB_TOKEN": "${NO_SUCH_VARIABLE:-a}", "AUTH_MODE": "browser" },
            "headers": { "Authorization": "Token b", "X-Api-Key": "c", "X-Team": "ours" },
            "args": ["--no-auth", "x", "--api-key", "d", "--token=e", "API_KEY=f", "token", "y"],
            "oauth": { "clientId": "us", "clientSecret": "g" },
        });
        let settings: ServerSettings = serde_json::from_value(settings).unwrap();
        assert_eq!(settings.secrets(), ["a", "b", "c", "d", "e", "f", "g"]);
    }
}
