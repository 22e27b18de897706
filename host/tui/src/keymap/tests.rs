use crossterm::event::KeyModifiers;
use serde_json::{Value, json};

use super::*;
use crate::editor::Editor;

fn keymap(settings: Value) -> (Keymap, Vec<String>) {
    let settings = serde_json::from_value(settings).expect("lists of keys");
    Keymap::new(&settings, &Commands::new(&[]))
}

fn ctrl(letter: char) -> KeyEvent {
    KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)
}

#[test]
fn a_key_can_be_written_as_people_write_it() {
    for (written, label) in [
        ("ctrl+k", "Ctrl+K"),
        (" Control - K ", "Ctrl+K"),
        ("shift+alt+ENTER", "Alt+Shift+Enter"),
        ("option+-", "Alt+-"),
        ("ctrl+space", "Ctrl+Space"),
        ("PageDown", "PgDn"),
        ("F12", "F12"),
    ] {
        let chord = written.parse::<Chord>().map(|chord| chord.to_string());
        assert_eq!(chord.as_deref(), Ok(label));
    }
}

#[test]
fn every_default_key_is_bound() {
    let keymap = Keymap::default();
    for spec in ACTIONS {
        let bound = keymap.chords(&Target::Action(spec.action)).count();
        assert_eq!(bound, spec.keys.split_whitespace().count(), "{}", spec.name);
    }
}

#[test]
fn a_setting_replaces_the_defaults_and_takes_the_key_from_whatever_had_it() {
    let (keymap, warnings) = keymap(json!({"cycleMode": ["ctrl+p"], "suspend": []}));
    assert_eq!(warnings, [""; 0]);
    assert_eq!(keymap.action(ctrl('p')), Some(Action::CycleMode));
    assert_eq!(keymap.action(KeyCode::BackTab.into()), None);
    assert_eq!(keymap.action(ctrl('z')), None);
    assert_eq!(keymap.label(Action::Palette), "");
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    for (settings, warning) in [
        (
            json!({"palette": ["ctrl+"]}),
            "`keys.palette`: \"ctrl+\" is not a key",
        ),
        (json!({"palette": ["p"]}), "\"p\" types text"),
        (json!({"palette": ["ctrl+i"]}), "is sent as Tab"),
        (
            json!({"pallet": ["f2"]}),
            "no such action; use a /command or send, ",
        ),
        (json!({"help": ["f1"]}), "write `/help`"),
        (json!({"/halp": ["f1"]}), "no such command"),
        (
            json!({"/help": ["f1"], "palette": ["f1"]}),
            "`/help` has F1 already",
        ),
        (json!({"new_line": ["enter"]}), "Enter still does"),
    ] {
        let (keymap, warnings) = keymap(settings);
        assert!(warnings.concat().contains(warning), "{warnings:?}");
        assert_eq!(keymap.action(ctrl('p')), Some(Action::Palette));
        assert_eq!(keymap.target(KeyCode::Enter.into()), Some(&SEND));
    }
}

/// What a draft becomes after `key` and a letter, which shows where the caret went.
fn edited(key: Option<KeyEvent>) -> String {
    let mut editor = Editor::new("");
    editor.paste("one two three\nfour five six seven\neight");
    editor.height(40, 5);
    let moves = [KeyCode::Up, KeyCode::End].into_iter();
    let moves = moves.chain([KeyCode::Left; 4]).map(KeyEvent::from);
    // Leaves something to paste.
    let keys = moves.chain([ctrl('w')]).chain(key);
    keys.for_each(|key| editor.on_key(key));
    let between = editor.text();
    editor.on_key(KeyCode::Char('|').into());
    between + &editor.text()
}

#[test]
fn exactly_the_keys_in_use_are_reserved() {
    let alt = |letter| KeyEvent::new(KeyCode::Char(letter), KeyModifiers::ALT);
    let events = ('a'..='z')
        .map(ctrl)
        .chain(('a'..='z').chain('0'..='9').map(alt))
        .chain((1..=12).map(|number| KeyCode::F(number).into()));
    let (keymap, untouched) = (Keymap::default(), edited(None));
    for event in events {
        let chord = Chord::from(event);
        let key = chord.key().expect("a plugin can name it");
        let in_use = chord.to_string().parse::<Chord>().is_err()
            || keymap.action(event).is_some()
            || edited(Some(event)) != untouched;
        assert_eq!(key.is_reserved(), in_use, "{key}");
    }
}
