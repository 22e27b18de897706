//! The least that a compaction strategy must do: keep the latest prompt and the tail.

use agent_plugin::{
    Plugin, Result,
    compaction::{Request, fit},
    message::{Message, Part},
};

fn plugin() -> Plugin {
    Plugin::new().compaction("recent", "Forgets all but the latest messages.", compact)
}

agent_plugin::export!(plugin);

fn compact(request: Request) -> Result<Vec<Message>> {
    let note = Message::user([Part::context("recent", "Earlier messages were removed.")]);
    let start = request.tail_start(request.budget.saturating_sub(note.tokens()));
    let prompt = request.latest_prompt().filter(|&index| index < start);
    // The note also makes sure that the result starts on the user's side.
    let mut kept = vec![note];
    kept.extend(prompt.map(|index| request.messages[index].clone()));
    kept.extend_from_slice(&request.messages[start..]);
    fit(&mut kept, request.budget);
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::plugin;

    #[test]
    fn the_latest_prompt_and_the_tail_remain() {
        let say =
            |role, text| json!({ "role": role, "content": [{ "type": "text", "text": text }] });
        let messages = [
            say("user", "First."),
            say("assistant", "One."),
            say("user", "Second."),
            say("assistant", "Two."),
            say("assistant", "Three."),
        ];
        let request = json!({
            "messages": messages, "keep_from": 4, "budget": 500, "window": 8000, "reason": "manual",
        });
        let kept = plugin().run_compaction("recent", request).unwrap();
        assert_eq!(json!(kept[1..]), json!([messages[2], messages[4]]));
    }
}
