//! Saving, finding and forgetting.

use agent_plugin::testing::Host;
use serde_json::json;

use crate::plugin;

fn remember(text: &str) -> Result<String, String> {
    let output = plugin().call_tool("remember", json!({ "text": text }))?;
    Ok(output.text())
}

fn recall(query: &str) -> Result<Vec<String>, String> {
    let output = plugin().call_tool("recall", json!({ "query": query }))?;
    let text = output.text();
    let notes = text.lines().filter_map(|line| line.split_once("): "));
    Ok(notes.map(|(_, text)| text.to_owned()).collect())
}

#[test]
fn rare_words_count_most_and_endings_do_not_count() -> Result<(), String> {
    for text in ["Use tabs", "Use nextest for tests", "Deploy", "用中文回答"] {
        remember(text)?;
    }
    assert_eq!(recall("USE test")?, ["Use nextest for tests", "Use tabs"]);
    assert_eq!(recall("deployment")?, ["Deploy"]);
    assert_eq!(recall("中文")?, ["用中文回答"]);
    assert_eq!(recall("absent")?.len(), 4);
    Ok(())
}

#[test]
fn a_note_is_kept_once_however_it_is_typed() -> Result<(), String> {
    remember("Use tabs")?;
    assert!(remember(" use\r\nTABS ")?.starts_with("Already"));
    assert!(remember(" ").is_err() && remember(&"a".repeat(1001)).is_err());
    assert_eq!(recall("")?, ["Use tabs"]);
    Ok(())
}

#[test]
fn a_full_memory_refuses_rather_than_dropping_a_note() -> Result<(), String> {
    for number in 0..200 {
        remember(&format!("Fact {number}"))?;
    }
    assert!(remember("One more").is_err_and(|error| error.contains("/forget")));
    assert_eq!(plugin().run_command("memory", "")?.lines().count(), 200);
    assert_eq!(recall("fact")?.len(), 20);
    Ok(())
}

#[test]
fn words_that_fit_several_notes_forget_only_a_chosen_one() -> Result<(), String> {
    let host = Host::new().context(json!({ "attended": true }));
    remember("Use tabs")?;
    remember("Use nextest")?;
    host.answer(()).answer(0);
    plugin().run_command("forget", "use")?;
    assert_eq!(recall("")?.len(), 2);
    plugin().run_command("forget", "use")?;
    assert_eq!(recall("")?.len(), 1);
    Ok(())
}
