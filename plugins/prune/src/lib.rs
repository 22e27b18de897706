//! The compaction strategy `prune`: old tool output goes first, and then the oldest rounds.

#[cfg(test)]
mod tests;

use std::slice;

use agent_plugin::{
    Plugin,
    compaction::{Request, fit, rounds, shorten, tokens},
    message::{Block, Message, Part},
};

const SOURCE: &str = "prune";
const OUTPUT_NOTE: &str = "[Old output removed. Call the tool again if you need it.]";
const ROUNDS_NOTE: &str = "Older messages were removed from this conversation to save space. \
    Check the state of the work before you repeat any of it.";
/// Room for a path or a command, but not for a file's content.
const INPUT_BYTES: usize = 200;

fn plugin() -> Plugin {
    let description = "Removes old tool output, and then the oldest rounds.";
    Plugin::new().compaction("prune", description, |request| Ok(compact(request)))
}

agent_plugin::export!(plugin);

fn compact(mut request: Request) -> Vec<Message> {
    request
        .messages
        .iter_mut()
        .take(request.keep_from)
        .for_each(strip);
    if tokens(&request.messages) <= request.budget {
        return request.messages;
    }
    let had_note = remove_note(&mut request);
    let note = Part::context(SOURCE, ROUNDS_NOTE);
    let budget = request
        .budget
        .saturating_sub(Message::user([note.clone()]).tokens());
    let start = request.tail_start(budget);
    let prompt = request.latest_prompt().filter(|&index| index < start);
    let count = request.messages.len();
    let mut old = request.messages;
    let mut tail = old.split_off(start);

    // The latest prompt and the tail have the first claim on the budget.
    tail.splice(..0, prompt.map(|index| old[index].clone()));
    fit(&mut tail, budget);
    let room = budget.saturating_sub(tokens(&tail));
    if let Some(index) = prompt {
        old[index] = tail.remove(0);
    }
    old.iter_mut().for_each(strip);

    let mut messages = choose(&old, prompt, room);
    messages.append(&mut tail);
    if messages.len() == count && !had_note {
        return messages;
    }
    match messages.first_mut() {
        Some(Message::User { content, .. }) => content.insert(0, note),
        _ => messages.insert(0, Message::user([note])),
    }
    messages
}

/// Leaves what was said and which tools were called.
fn strip(message: &mut Message) {
    match message {
        Message::Tool { content, .. } => {
            let is_short = |part: &Part| match part {
                Part::Text { text, .. } => text.len() <= OUTPUT_NOTE.len(),
                _ => false,
            };
            if !content.iter().all(is_short) {
                *content = vec![Part::text(OUTPUT_NOTE)];
            }
        }
        Message::Assistant { content, .. } => {
            let is_reasoning = |block: &Block| matches!(block, Block::Reasoning { .. });
            // Providers refuse an empty message.
            if !content.iter().all(is_reasoning) {
                content.retain(|block| !is_reasoning(block));
            }
            shorten(message, INPUT_BYTES);
        }
        Message::User { content, .. } => {
            for part in content
                .iter_mut()
                .filter(|it| matches!(it, Part::Image { .. }))
            {
                *part = Part::text("[image removed]");
            }
        }
        _ => {}
    }
}

/// Within `room`: the user's messages, newest first, and then an unbroken run of the newest rounds.
/// The message at `prompt` is paid for already.
fn choose(old: &[Message], prompt: Option<usize>, mut room: usize) -> Vec<Message> {
    let mut afford = |messages: &[Message]| {
        let left = room.checked_sub(tokens(messages));
        left.inspect(|&left| room = left).is_some()
    };
    let is_user = |message: &Message| matches!(message, Message::User { .. });
    let mut keep = vec![false; old.len()];
    for (index, message) in old.iter().enumerate().rev() {
        keep[index] = Some(index) == prompt || is_user(message) && afford(slice::from_ref(message));
    }
    let mut end = old.len();
    for round in rounds(old).rev() {
        let start = end - round.len();
        if !is_user(&round[0]) {
            if !afford(round) {
                break;
            }
            keep[start..end].fill(true);
        }
        end = start;
    }
    let kept = old.iter().zip(keep).filter(|(_, keep)| *keep);
    kept.map(|(message, _)| message.clone()).collect()
}

/// There is one note, however often the conversation is pruned. Says whether it was there.
fn remove_note(request: &mut Request) -> bool {
    let Some(Message::User { content, .. }) = request.messages.first_mut() else {
        return false;
    };
    let count = content.len();
    content.retain(|part| !matches!(part, Part::Context { source, .. } if source == SOURCE));
    let found = content.len() < count;
    if content.is_empty() {
        request.messages.remove(0);
        request.keep_from = request.keep_from.saturating_sub(1);
    }
    found
}
