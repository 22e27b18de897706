//! An editor's message as a prompt.

use agent_client_protocol::{
    Error,
    v1::schema::{ContentBlock, EmbeddedResourceResource as Resource},
};
use agent_protocol::{Part, Prompt, image};
use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use super::invalid;

/// An editor splits a sentence at each mention, so the pieces are joined with its name between.
pub(super) fn from_blocks(blocks: Vec<ContentBlock>) -> Result<Prompt, Error> {
    let (mut words, mut prompt) = (String::new(), Prompt::default());
    for block in blocks {
        match block {
            ContentBlock::Text(it) => append(&mut words, &it.text),
            ContentBlock::Image(it) => prompt.content.push(picture(&it.data, "the image")?),
            ContentBlock::ResourceLink(link) => {
                append(&mut words, &name(&link.uri));
                prompt.mentions.extend(path(&link.uri));
            }
            ContentBlock::Resource(embedded) => {
                let (uri, part) = match embedded.resource {
                    Resource::TextResourceContents(it) => {
                        let (source, text) = (format!("attachment {}", name(&it.uri)), it.text);
                        (it.uri, Part::Context { source, text })
                    }
                    Resource::BlobResourceContents(it) => {
                        let part = picture(&it.blob, &name(&it.uri))?;
                        (it.uri, part)
                    }
                    _ => return Err(unsupported()),
                };
                append(&mut words, &name(&uri));
                prompt.content.push(part);
            }
            _ => return Err(unsupported()),
        }
    }
    match words.trim() {
        "" if prompt.content.is_empty() => return Err(invalid("The message is empty.")),
        "" => {}
        words => prompt.content.insert(0, Part::text(words)),
    }
    Ok(prompt)
}

fn unsupported() -> Error {
    invalid("Only text, images and files can be sent. Remove the rest of the message.")
}

/// Keeps two words from running into one.
fn append(words: &mut String, piece: &str) {
    let is_apart = words.ends_with(|c: char| c.is_whitespace() || c == '(')
        || piece.starts_with(|c: char| c.is_whitespace() || ".,;:!?)".contains(c));
    if !is_apart {
        words.push(' ');
    }
    words.push_str(piece);
}

fn picture(base64: &str, name: &str) -> Result<Part, Error> {
    let bytes = BASE64_STANDARD.decode(base64.replace(char::is_whitespace, ""));
    let bytes = bytes.map_err(|_| "it is not base64".to_owned());
    let part = bytes.and_then(|bytes| image::part(&bytes));
    part.map_err(|problem| invalid(format!("Cannot attach {name}: {problem}.")))
}

fn path(uri: &str) -> Option<String> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    Some(url.to_file_path().ok()?.to_str()?.to_owned())
}

/// A file's path, with the fragment that names its lines; or else the URI.
fn name(uri: &str) -> String {
    match (path(uri), uri.split_once('#')) {
        (Some(path), Some((_, lines))) => format!("{path}#{lines}"),
        (Some(path), None) => path,
        (None, _) => uri.to_owned(),
    }
}
