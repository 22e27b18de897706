//! What needs exact control of the order of keys and events.

use agent_protocol::Prompt;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::*;
use crate::theme::Theme;

struct Rig {
    app: App,
    requests: UnboundedReceiver<Request>,
}

impl Rig {
    fn new() -> Self {
        let (sender, requests) = unbounded_channel();
        let app = App::new(sender, Theme::terminal(), None);
        Self { app, requests }
    }

    fn keys(&mut self, keys: &str) {
        for key in keys.chars() {
            match key {
                '\r' => _ = self.app.drafting_action(DraftingAction::Submit),
                '\t' => self.app.drafting_key(KeyCode::Tab.into()),
                '↑' => self.app.drafting_key(KeyCode::Up.into()),
                '↓' => self.app.drafting_key(KeyCode::Down.into()),
                '←' => self.app.drafting_key(KeyCode::Left.into()),
                other => self.app.drafting_key(KeyCode::Char(other).into()),
            }
        }
    }

    fn files(&mut self, query: &str, paths: &[&str]) {
        self.app.on_event(Event::Files {
            query: query.to_owned(),
            paths: paths.iter().copied().map(String::from).collect(),
        });
    }

    fn draft(&self) -> &str {
        self.app.drafting.editor.as_str()
    }

    fn last_request(&mut self) -> Option<Request> {
        std::iter::from_fn(|| self.requests.try_recv().ok()).last()
    }
}

#[test]
fn tab_waits_for_the_answer_to_what_was_typed() {
    let mut rig = Rig::new();
    rig.keys("@ma\t");
    rig.files("m", &["man.txt"]);
    assert_eq!(rig.draft(), "@ma");
    rig.files("ma", &["main.rs"]);
    assert_eq!(rig.draft(), "@main.rs ");
}

#[test]
fn enter_never_takes_a_file_that_was_offered_for_earlier_letters() {
    let mut rig = Rig::new();
    rig.keys("@");
    rig.files("", &["other.txt"]);
    rig.keys("a.txt\r");
    rig.files("a.txt", &["a.txt", "data.txt"]);
    let prompt = Prompt::from(vec![Part::text("@a.txt")]).mentioning(vec!["a.txt".to_owned()]);
    assert_eq!(rig.last_request(), Some(Request::Prompt(prompt)));
}

#[test]
fn passing_a_mention_opens_no_menu() {
    let mut rig = Rig::new();
    rig.keys("@a b");
    rig.last_request();
    rig.keys("←←");
    assert_eq!(rig.last_request(), None);
}

#[test]
fn a_message_that_was_sent_before_it_could_be_taken_back_does_not_return() {
    let mut rig = Rig::new();
    rig.keys("go\rlate\r↑");
    assert_eq!(rig.last_request(), Some(Request::TakeBack { id: 1 }));
    rig.app.on_event(Event::Dequeued { id: 1, sent: true });
    assert_eq!(rig.draft(), "");
}

#[test]
fn text_that_arrives_neither_joins_a_shell_line_nor_starts_one() {
    let suggest = |text: &str| Event::Draft { text: text.into() };
    let mut rig = Rig::new();
    rig.app.on_event(suggest("!date"));
    assert_eq!(rig.draft(), " !date");

    let mut rig = Rig::new();
    rig.keys("go\rqueued\r!ls");
    rig.app.on_event(Event::Dequeued { id: 1, sent: false });
    rig.app.on_event(suggest("suggested"));
    rig.keys("\r");
    let command = "ls".to_owned();
    assert_eq!(rig.last_request(), Some(Request::Shell { command }));
    assert_eq!(rig.draft(), "queued\nsuggested");
}

#[test]
fn arrows_do_not_lose_the_edits_to_an_earlier_entry() {
    let mut rig = Rig::new();
    rig.keys("old\rleft↑ and new");
    for (key, draft) in [("↓", "old and new"), ("↑", "left"), ("↓", "old and new")] {
        rig.keys(key);
        assert_eq!(rig.draft(), draft);
    }
}
