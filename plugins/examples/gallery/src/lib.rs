//! A tool that reports its progress and returns images.

use agent_plugin::{Plugin, Result, tool::Output, ui, workspace};
use schemars::JsonSchema;
use serde::Deserialize;

const MOST_IMAGES: usize = 8;

#[derive(Deserialize, JsonSchema)]
struct Input {
    folder: String,
    /// How many pictures to pass over first.
    #[serde(default)]
    skip: usize,
}

fn plugin() -> Plugin {
    Plugin::new().tool("gallery", "Look at the PNG pictures in a folder.", show)
}

agent_plugin::export!(plugin);

fn show(Input { folder, skip }: Input) -> Result<Output> {
    let mut names = workspace::list(&folder)?;
    names.retain(|name| name.ends_with(".png"));
    let mut output = Output::new().with_text(format!("Pictures in {folder}: {}", names.len()));
    for (number, name) in (1..).zip(&names).skip(skip).take(MOST_IMAGES) {
        ui::progress(&format!("{number} of {}", names.len()));
        let image = workspace::read_bytes(&format!("{folder}/{name}"))?;
        output = output
            .with_text(format!("{number}. {name}"))
            .with_image("image/png", image);
    }
    Ok(output)
}

#[cfg(test)]
mod tests {
    use agent_plugin::testing::{Effect, Host};
    use serde_json::json;

    use super::plugin;

    #[test]
    fn each_picture_follows_its_name() {
        let host = Host::new()
            .file("shots/a.png", "A")
            .file("shots/b.png", "B");
        host.file("shots/notes.txt", "");
        let input = json!({ "folder": "shots", "skip": 1 });
        let output = plugin().call_tool("gallery", input).unwrap();
        assert_eq!(output.text(), "Pictures in shots: 2\n2. b.png");
        assert_eq!(Vec::from_iter(output.images()), [("image/png", &b"B"[..])]);
        assert_eq!(host.effects(), [Effect::Progress("2 of 2".into())]);
    }
}
