//! Markdown, calls and diffs as they show, folded and unfolded.

use vt100::Color;

use super::*;

const MARKDOWN: &str = "\
## The plan

The parser reads **one token** at a time, and `peek` looks at the next one without taking it. See \
[the guide](https://example.com/guide).

1. Read
   - every line
   - [x] once
2. Write

> Measure first.

| Step | Time |
|---|--:|
| parse | 12 ms |
| 日本語 | 3 ms |

```rust
fn main() {
    println!(\"hello\"); // greets
}
```

Done.";

#[test]
fn markdown_is_laid_out_and_code_is_highlighted() {
    let (project, server) = (Project::new(), Server::new([Reply::text(MARKDOWN)]));
    let terminal = after_turn(&project, &server);
    let screen = terminal.text();
    let reply = &screen[screen.find("  › Go.").unwrap()..screen.find("Done.").unwrap()];
    insta::assert_snapshot!("markdown", reply.trim_end());
    assert!(terminal.cell_of("one token").bold());
    let color = |part| terminal.cell_of(part).fgcolor();
    eventually("it is highlighted", || color("fn main") == Color::Idx(5));
    assert_eq!(color("hello"), Color::Idx(2));
}

#[test]
fn a_click_unfolds_one_block_and_a_key_all_of_them() {
    let server = Server::new([
        Reply::call("read", json!({"path": "a.txt"}))
            .and_call("bash", json!({"command": "seq 101 109"})),
        Reply::text("Done."),
    ]);
    let project = Project::new();
    project.write("a.txt", "apple\npear\n");
    let mut terminal = after_turn(&project, &server);
    let screen = terminal.text();
    let (folded, _) = screen.split_once("Done.").unwrap();
    assert_contains!(folded, "✓ read a.txt · 2 lines");
    assert_contains!(folded, "│ 102\n    │ … 5 more lines · Ctrl+O\n    │ 108");
    assert_lacks!(folded, "apple");

    click(&mut terminal, "5 more lines");
    assert_lacks!(terminal.wait_for("│ 105"), "apple");
    click(&mut terminal, "bash seq");
    terminal.wait_until("it is folded", |text| text.starts_with(folded));

    terminal.send(CTRL_O);
    terminal.wait_for_all(&["apple", "│ 105"]);
    terminal.send(CTRL_O);
    terminal.wait_until("all is folded", |text| text.starts_with(folded));
}

#[test]
fn reasoning_folds_to_a_line_once_the_answer_starts() {
    let thought = json!({"choices": [{"delta": {"reasoning_content": "First this.\nThen that."}}]});
    let answer = json!({"choices": [{"delta": {"content": "Well."}}]});
    let server = Server::new([
        Reply::raw(format!("data: {thought}\n\n")).hang(),
        Reply::raw(format!("data: {thought}\n\ndata: {answer}\n\n")).hang(),
    ]);
    let project = Project::new();
    let mut terminal = open(&project, &server, &["Go."]);
    terminal.wait_for("▸ Thinking\n    First this.\n    Then that.");
    terminal.send(ESC);
    settled(&terminal, "Interrupted.");
    terminal.send("Again.\r");
    assert_lacks!(terminal.wait_for("Well."), "Then that.");
    click(&mut terminal, "▸ Thought");
    terminal.wait_for("Then that.");
    assert!(terminal.cell_of("Then that.").italic());
}

#[test]
fn a_diff_has_line_numbers_and_marks_the_words_that_changed() {
    let edit = json!({"path": "a.txt", "old_text": "slow", "new_text": "quick"});
    let server = Server::new([Reply::call("edit", edit), Reply::text("Done.")]);
    let project = Project::new();
    project.write("a.txt", "one\nthe slow brown fox\n");
    let terminal = after_turn(&project, &server);
    assert_contains!(terminal.text(), "✓ edit a.txt · +1 -1");
    assert_contains!(
        terminal.text(),
        "│ 2 - the slow brown fox\n    │ 2 + the quick brown fox"
    );
    assert!(terminal.cell_of("quick").inverse());
    assert!(!terminal.cell_of("brown").inverse());
}

#[test]
fn a_header_names_arguments_in_words() {
    let input = json!({"name": "Ada", "tags": ["x", "y"]});
    let server = Server::new([Reply::call("greet", input), Reply::text("Done.")]);
    let project = Project::new();
    let mut terminal = after_turn(&project, &server);
    assert_contains!(terminal.text(), "✗ greet name: Ada, tags: 2 items");
    terminal.send(CTRL_O);
    terminal.wait_for("┆ tags:\n    ┆   1. x\n    ┆   2. y");
}
