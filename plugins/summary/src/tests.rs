use std::{cell::RefCell, rc::Rc};

use agent_plugin::{Error, compaction::tokens, testing::Host};
use serde_json::{Value, json};

use super::plugin;

const PROMPT: &str = "Fix the parser.";

fn prompt(text: &str) -> Value {
    json!({ "role": "user", "content": [{ "type": "text", "text": text }] })
}

/// A call with some reasoning, and its result of `bytes`.
fn round(number: usize, bytes: usize) -> [Value; 2] {
    let id = format!("call_{number}");
    let thought = json!({ "type": "reasoning", "text": "Hm.", "opaque": { "signature": "s" } });
    let input = json!({ "path": format!("file-{number}.") });
    let call = json!({ "type": "tool_call", "id": id, "name": "read", "input": input });
    let output = json!({ "type": "text", "text": "é".repeat(bytes / 2) });
    [
        json!({ "role": "assistant", "content": [thought, call], "origin": { "model": "m" } }),
        json!({ "role": "tool", "call_id": id, "content": [output], "is_error": false }),
    ]
}

fn conversation(rounds: usize, bytes: usize) -> Vec<Value> {
    let rounds = (0..rounds).flat_map(|number| round(number, bytes));
    [prompt(PROMPT)].into_iter().chain(rounds).collect()
}

/// Keeps the last round, within 2,000 tokens.
fn request(messages: &[Value]) -> Value {
    json!({
        "messages": messages, "keep_from": messages.len() - 2, "budget": 2_000, "window": 8_000,
        "reason": "threshold", "focus": "",
    })
}

/// Also checks what must hold of every result.
fn compact(request: Value) -> Result<Vec<Value>, String> {
    let budget = request["budget"].as_u64().unwrap();
    let messages = plugin().run_compaction("summary", request)?;
    assert!(tokens(&messages) as u64 <= budget, "{}", tokens(&messages));
    let messages = Vec::from_iter(messages.iter().map(|message| json!(message)));
    assert_eq!(messages[0]["role"], "user");
    let mut open = None;
    for message in &messages {
        assert_eq!(message.get("call_id"), open);
        open = message["content"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .get("id");
    }
    assert_eq!(open, None);
    Ok(messages)
}

fn count(messages: &[Value], text: &str) -> usize {
    json!(messages).to_string().matches(text).count()
}

/// A model with a window of `bytes`, which numbers its summaries. Returns the prompts that fitted.
fn model(bytes: usize) -> Rc<RefCell<Vec<String>>> {
    let prompts = Rc::new(RefCell::new(Vec::new()));
    let seen = prompts.clone();
    Host::new().on_model(move |system, prompt| {
        if system.len() + prompt.len() > bytes {
            return Err(Error::TooLarge("the prompt".into()));
        }
        seen.borrow_mut().push(prompt.to_owned());
        Ok(format!("Summary {}.", seen.borrow().len()))
    });
    prompts
}

#[test]
fn the_summary_and_the_prompt_come_before_an_untouched_tail() {
    let prompts = model(24_000);
    let before = conversation(5, 600);
    let mut request = request(&before);
    request["focus"] = json!("the lexer");
    let after = compact(request).unwrap();
    assert_eq!(after[0]["content"][0]["source"], "summary");
    assert_eq!(after[0]["content"][1], before[0]["content"][0]);
    assert_eq!(after[1..], before[9..]);
    let asked = &prompts.borrow()[0];
    assert!(
        asked.contains("file-3.") && !asked.contains("file-4."),
        "{asked}"
    );
    assert!(asked.ends_with("focus on: the lexer"), "{asked}");
}

#[test]
fn each_summary_takes_in_the_one_before() {
    let prompts = model(24_000);
    let mut messages = conversation(0, 0);
    for number in 0..300 {
        messages.extend(round(number, 1_500));
        if number % 10 == 9 {
            messages = compact(request(&messages)).unwrap();
            assert_eq!(
                (count(&messages, "Summary "), count(&messages, PROMPT)),
                (1, 1)
            );
        }
    }
    assert!(prompts.borrow()[29].contains("<earlier-summary>\nSummary 29.\n"));
}

#[test]
fn with_nothing_new_the_model_is_asked_only_for_a_new_focus() {
    let prompts = model(24_000);
    let once = compact(request(&conversation(5, 600))).unwrap();
    let mut again = request(&once);
    assert_eq!(compact(again.clone()).unwrap(), once);
    again["focus"] = json!("tests");
    assert_eq!(count(&compact(again).unwrap(), "Summary 2."), 1);
    assert_eq!(prompts.borrow().len(), 2);
}

#[test]
fn a_long_history_is_read_whole_in_pieces_that_halve_until_they_fit() {
    let prompts = model(5_000);
    let after = compact(request(&conversation(100, 9_000))).unwrap();
    let prompts = prompts.borrow();
    let read = |number| {
        prompts
            .iter()
            .any(|it| it.contains(&format!("file-{number}.")))
    };
    assert!((0..99).all(read));
    assert_eq!(count(&after, &format!("Summary {}.", prompts.len())), 1);
}

#[test]
fn a_history_too_long_for_every_request_loses_its_middle() {
    let prompts = model(24_000);
    compact(request(&conversation(5_000, 600))).unwrap();
    let prompts = prompts.borrow();
    assert!(prompts.len() <= 64);
    assert!(prompts[0].contains(PROMPT) && prompts.last().unwrap().contains("file-4998."));
}

#[test]
fn a_tail_over_the_budget_is_shortened_and_then_summarised() {
    let prompts = model(24_000);
    let mut request = request(&conversation(60, 50_000));
    request["keep_from"] = json!(1);
    let after = compact(request).unwrap();
    assert_eq!(
        (count(&after, "file-0."), count(&after, "file-59.")),
        (0, 1)
    );
    assert!(prompts.borrow()[0].contains("file-0."));
}

#[test]
fn an_overlong_summary_is_cut_to_fit() {
    Host::new().on_model(|_, _| Ok("word ".repeat(9_000)));
    let before = conversation(5, 600);
    assert_eq!(compact(request(&before)).unwrap()[1..], before[9..]);
}

#[test]
fn a_summary_that_cannot_be_had_is_an_error() {
    let cases = [
        (Ok(" \n".to_owned()), "empty summary"),
        (Err(Error::Failed("out of credit".into())), "out of credit"),
        (Err(Error::TooLarge("the prompt".into())), "too large"),
    ];
    for (reply, expected) in cases {
        Host::new().on_model(move |_, _| reply.clone());
        let error = compact(request(&conversation(5, 600))).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
