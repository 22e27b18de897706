//! The end of plan mode: the user approves the plan, and the work goes on in another mode.

use agent_protocol::{Answer, Asker, Choices, Expected, Inquiry, Mode, Question};

use crate::Session;

const APPROVED: &str = "I approve the plan. Carry it out.";

/// Asks what to do about `reply`, if it is a plan. The answer starts a turn of its own, so that
/// undoing the work keeps the plan.
pub(super) async fn put_to_user(session: &Session, reply: &str) {
    // A message that waits is already the user's answer.
    if session.mode() != Mode::Plan || session.has_interjections() || !is_plan(reply) {
        return;
    }
    let mut modes = Vec::from_iter(Mode::ALL.into_iter().filter(|mode| *mode != Mode::Plan));
    let usual = session.setup().policy.mode;
    modes.sort_by_key(|mode| *mode != usual);
    let approvals = modes
        .iter()
        .map(|mode| format!("Yes, in {mode} mode: {}", mode.description()));
    let inquiry = Inquiry::new(
        Asker::Plan,
        "Carry out this plan? To change it, type what should be different.",
        Expected::Choice(
            Choices::from_iter(approvals.chain(["No, keep planning".to_owned()])).with_text(),
        ),
    );
    match session.ask(Question::Inquiry(inquiry)).await {
        Some(Answer::Choice { index }) if let Some(&mode) = modes.get(index) => {
            session.set_mode(mode);
            session.send_users_prompt(APPROVED.into());
        }
        Some(Answer::Text { text }) => session.send_users_prompt(text.into()),
        _ => {}
    }
}

/// The model is told to number its steps, and may only list them. An answer or a question needs no
/// approval.
fn is_plan(reply: &str) -> bool {
    let reply = reply.to_lowercase().replace("plan mode", "");
    let is_step = |line: &&str| {
        if let Some(("-" | "*" | "+" | "•", _)) = line.trim_start().split_once(' ') {
            return true;
        }
        let line = line.trim_start_matches([' ', '#', '*']);
        let line = line.strip_prefix("step ").unwrap_or(line);
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.len() < line.len() && rest.starts_with(['.', ')', ':', '、'])
    };
    let mut words = reply.split(|c: char| !c.is_alphanumeric());
    reply.lines().filter(is_step).count() > 1 || words.any(|word| word == "plan")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_has_steps_or_says_that_it_is_one() {
        for (reply, expected) in [
            ("1. Lire\n2. Écrire", true),
            ("### Step 1: Read\nText.\n**2) Write**", true),
            ("## Plan\n- Rename it.", true),
            ("Je propose :\n- Lire\n  * Écrire", true),
            ("1、读取\n2、写入", true),
            ("**Yes**, it is.\n--verbose sets it.\n- See args.rs.", false),
            ("It is in src/planet.rs.", false),
            ("In plan mode I cannot run that. Which file?", false),
        ] {
            assert_eq!(is_plan(reply), expected, "{reply}");
        }
    }
}
