//! What a frame costs at the end of a long transcript, as a ratio to one with ten messages.
//!
//! Each frame that is timed takes in one more word of a streaming reply, and then lays out, paints
//! and compares the screen. Highlighting runs on its own thread, as it does in the program.

use std::{
    process::ExitCode,
    sync::Arc,
    time::{Duration, Instant},
};

use agent_protocol::{Block, Event, Message, Reply};
use agent_tui::Offscreen;

const SCREEN: (u16, u16) = (120, 40);
const LONG_REPLY: usize = 1 << 20;
/// The cases take turns, so that a busy machine slows them alike.
const ROUNDS: usize = 200;
const FRAMES_PER_ROUND: usize = 10;
const LIMIT: f64 = 2.0;

const SENTENCE: &str = "The parser reads **one token** at a time, and `peek` looks at the next. ";
const CODE: &str = "let total = items.iter().map(|item| item.size * 2).sum::<usize>(); // bytes\n";

struct Case {
    name: &'static str,
    screen: Offscreen,
    /// What streams, over and over.
    words: Vec<String>,
    times: Vec<Duration>,
}

impl Case {
    /// A reply that starts with `opening` has streamed `bytes` of `unit` when the timing begins.
    fn new(name: &'static str, messages: usize, opening: &str, unit: &str, bytes: usize) -> Self {
        let mut screen = Offscreen::new(SCREEN.0, SCREEN.1);
        let turn = [Message::user(SENTENCE), reply(markdown())].map(Arc::new);
        screen.receive(Event::Session {
            session_id: String::new(),
            history: turn.into_iter().cycle().take(messages).collect(),
        });
        screen.receive(delta(opening));
        for _ in 0..bytes.div_ceil(unit.len()) {
            screen.receive(delta(unit));
        }
        screen.draw();
        Self {
            name,
            screen,
            words: unit.split_inclusive(' ').map(str::to_owned).collect(),
            times: Vec::new(),
        }
    }

    fn frame(&mut self) {
        let word = delta(&self.words[self.times.len() % self.words.len()]);
        let start = Instant::now();
        self.screen.receive(word);
        self.screen.draw();
        self.times.push(start.elapsed());
    }

    fn percentile(&self, percent: usize) -> f64 {
        let mut times = self.times.clone();
        times.sort();
        times[times.len() * percent / 100].as_secs_f64() * 1e6
    }
}

fn markdown() -> String {
    let (paragraph, list) = (SENTENCE.repeat(4), format!("- {SENTENCE}\n").repeat(3));
    let table = "| Name | Size |\n|---|--:|\n| first | 12 |\n| second | 345 |\n";
    format!(
        "## A step\n\n{paragraph}\n\n{list}\n```rust\n{}```\n\n{table}\n",
        CODE.repeat(4)
    )
}

fn reply(text: String) -> Message {
    Message::Assistant(Reply::from(vec![Block::Text { text }]))
}

fn delta(text: &str) -> Event {
    Event::TextDelta { text: text.into() }
}

fn main() -> ExitCode {
    let mixed = markdown();
    let mut cases = [
        Case::new("10 messages", 10, "", &mixed, 0),
        Case::new("10,000 messages", 10_000, "", &mixed, 0),
        Case::new("1 MB of Markdown", 10, "", &mixed, LONG_REPLY),
        Case::new("1 MB in one code block", 10, "```rust\n", CODE, LONG_REPLY),
        Case::new("1 MB in one paragraph", 10, "", SENTENCE, LONG_REPLY),
    ];
    for _ in 0..ROUNDS {
        for case in &mut cases {
            (0..FRAMES_PER_ROUND).for_each(|_| case.frame());
        }
    }

    println!(
        "{:24} {:>10} {:>10} {:>6}",
        "transcript", "median µs", "p90 µs", "ratio"
    );
    let mut worst = 0.0_f64;
    for case in &cases {
        let screen = case.screen.text();
        assert!(
            screen.contains("token") || screen.contains("total"),
            "{screen}"
        );
        let (median, slow) = (case.percentile(50), case.percentile(90));
        let ratio = median / cases[0].percentile(50);
        println!("{:24} {median:10.0} {slow:10.0} {ratio:6.2}", case.name);
        worst = worst.max(ratio);
    }
    if worst > LIMIT {
        eprintln!("A frame costs more than {LIMIT} times one with ten messages.");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
