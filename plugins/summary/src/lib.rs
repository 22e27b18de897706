//! The compaction strategy `summary`: the model's own account replaces the older messages.

mod summarise;
#[cfg(test)]
mod tests;
mod transcript;

use agent_plugin::{
    Plugin, Result,
    compaction::{BYTES_PER_TOKEN, Request, cut, fit, tokens},
    message::{Message, Part},
};

use summarise::Brief;

const SOURCE: &str = "summary";
const HEADING: &str = "The earlier conversation was replaced by this summary of it:\n\n";
/// Models seldom write more, and what is set aside for the summary is denied to the tail.
const MOST_TOKENS: usize = 6_000;
/// Enough for the heading and a message's frame.
const HEADING_TOKENS: usize = 40;
const LEAST_TOKENS: usize = 100;

fn plugin() -> Plugin {
    let description = "The model summarises the older messages.";
    Plugin::new().compaction("summary", description, compact)
}

agent_plugin::export!(plugin);

fn compact(mut request: Request) -> Result<Vec<Message>> {
    let earlier = take_summaries(&mut request);
    let share = (request.budget / 3).clamp(LEAST_TOKENS, MOST_TOKENS);
    let start = request.tail_start(request.budget.saturating_sub(share + HEADING_TOKENS));
    let prompt = request.latest_prompt().filter(|&index| index < start);
    let mut old = request.messages;
    let mut kept = old.split_off(start);
    kept.splice(..0, prompt.map(|index| old[index].clone()));

    let spare = request
        .budget
        .saturating_sub(tokens(&kept) + HEADING_TOKENS);
    let room_bytes = spare.max(share).saturating_mul(BYTES_PER_TOKEN);
    let is_news = old.len() > usize::from(prompt.is_some());
    let refocus = !earlier.is_empty() && !request.focus.trim().is_empty();
    let mut summary = if is_news || refocus || earlier.len() > room_bytes {
        let brief = Brief {
            focus: &request.focus,
            tokens: spare.clamp(share, MOST_TOKENS),
            window: request.window,
        };
        brief.summarise(earlier, old)?
    } else {
        earlier
    };
    if summary.is_empty() {
        fit(&mut kept, request.budget);
        return Ok(kept);
    }

    cut(&mut summary, room_bytes);
    let head = [Message::user([Part::context(
        SOURCE,
        HEADING.to_owned() + &summary,
    )])];
    fit(&mut kept, request.budget.saturating_sub(tokens(&head)));
    // Some chat templates refuse two messages in a row from the user.
    match kept.first_mut() {
        Some(Message::User { content, .. }) => drop(content.splice(..0, head[0].parts().to_vec())),
        _ => drop(kept.splice(..0, head)),
    }
    Ok(kept)
}

/// Removes what an earlier compaction wrote, so that it is folded into the new summary.
fn take_summaries(request: &mut Request) -> String {
    let Some(Message::User { content, .. }) = request.messages.first_mut() else {
        return String::new();
    };
    let mut summary = String::new();
    content.retain(|part| match part {
        Part::Context { source, text, .. } if source == SOURCE => {
            summary += text.strip_prefix(HEADING).unwrap_or(text);
            false
        }
        _ => true,
    });
    if content.is_empty() {
        request.messages.remove(0);
        request.keep_from = request.keep_from.saturating_sub(1);
    }
    summary
}
