//! Earlier messages, in this run and from others.

use super::*;

const CTRL_R: &str = "\x12";

fn file(project: &Project) -> PathBuf {
    project.home.join("history.jsonl")
}

fn line(text: &str) -> String {
    json!({"version": 1, "text": text}).to_string() + "\n"
}

fn echo() -> Server {
    let mut count = 0;
    Server::scripted(move |_| {
        count += 1;
        Reply::text(format!("Reply {count}."))
    })
}

fn quit(mut terminal: Terminal) {
    terminal.send("/exit\r");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn the_arrows_pass_through_the_history_and_back_to_the_draft() {
    let (project, server) = (Project::new(), echo());
    let lines = ["oldest", "/status", "two\nlines", "/status"].map(line);
    project.write(file(&project), lines.concat());
    let mut terminal = open(&project, &server, &[]);
    terminal.send("newest\r");
    settled(&terminal, "Reply 1.");
    terminal.send("unsent");
    for (key, shown) in [
        (UP, "newest"),
        (UP, "/status"),
        (UP, "two"),
        (UP, "oldest"),
        (DOWN, "two"),
        (DOWN, "/status"),
        (DOWN, "newest"),
        (DOWN, "unsent"),
    ] {
        terminal.send(key);
        terminal.wait_for(&format!("│ › {shown}"));
    }
}

#[test]
fn a_cleared_draft_is_one_arrow_away() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.send(&format!("second thoughts{CTRL_C}{UP}"));
    assert_eq!(submit(&mut terminal, &server), "second thoughts");
}

#[test]
fn a_search_finds_words_in_any_order_and_leaves_the_draft_alone() {
    let (project, server) = (Project::new(), listener());
    let far = format!("{}then Fix the BUILD", "first ".repeat(40));
    let lines = [&far, "build and fix", "something else"].map(line);
    project.write(file(&project), lines.concat());
    let mut terminal = open(&project, &server, &[]);
    terminal.send(&format!("draft{CTRL_R}zzz\r"));
    terminal.wait_for("Nothing found");
    terminal.send(ESC);
    terminal.wait_for("│ › draft");
    terminal.send(&format!("{CTRL_R}fix build"));
    let screen = terminal.wait_for("│ › fix build");
    assert_contains!(screen, "› build and fix\n    …first then Fix the BUILD");
    assert_lacks!(screen, "something else");
    terminal.send(&format!("{CTRL_R}\r"));
    assert_eq!(submit(&mut terminal, &server), far);
}

#[test]
fn agents_share_one_private_file_that_keeps_tags_and_no_secrets() {
    let (project, server) = (Project::new(), echo());
    let mut terminals = [(); 2].map(|()| open(&project, &server, &[]));
    terminals[0].send("From one\r");
    settled(&terminals[0], "Reply 1.");
    terminals[1].paste(&numbered_lines(30));
    terminals[1].send(" from two\r");
    settled(&terminals[1], "Reply 2.");
    terminals[0].send(" a secret\r");
    settled(&terminals[0], "Reply 3.");
    terminals.into_iter().for_each(quit);

    let saved = project.read(file(&project));
    assert_contains!(saved, line("From one"));
    assert_eq!(saved.lines().count(), 2, "{saved}");
    let mode = file(&project).metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    let server = listener();
    let mut terminal = open(&project, &server, &[]);
    terminal.send(&format!("{CTRL_R}two\r"));
    terminal.wait_for("│ › [Paste #1 · 30 lines] from two");
    assert_eq!(
        submit(&mut terminal, &server),
        numbered_lines(30) + " from two"
    );
}

#[test]
fn a_damaged_file_loses_only_its_damaged_lines() {
    let (project, server) = (Project::new(), listener());
    let odd = json!({"version": 1, "text": "é\u{1b}[2Jodd", "pastes": [{"start": 1, "end": 99}]});
    let later = json!({"version": 2, "text": "unknown"});
    let kept = line("kept").replace('\n', "\r\n");
    project.write(
        file(&project),
        format!("\u{feff}{kept}\n{odd}\n{later}\n{{\"version\":1,\"te"),
    );
    let mut terminal = open(&project, &server, &[]);
    terminal.send(UP);
    terminal.wait_for("│ › éodd");
    terminal.send(&format!("{UP} on"));
    assert_eq!(submit(&mut terminal, &server), "kept on");
    quit(terminal);
    let saved = project.read(file(&project));
    assert!(
        saved.ends_with(&format!("\"te\n{}", line("kept on"))),
        "{saved}"
    );
}

#[test]
fn a_full_file_drops_its_older_half() {
    let (project, server) = (Project::new(), listener());
    let lines = (0..1_100).map(|number| line(&format!("{number:01000}")));
    project.write(file(&project), String::from_iter(lines));
    let mut terminal = open(&project, &server, &[]);
    terminal.send("newest");
    submit(&mut terminal, &server);
    quit(terminal);
    let saved = project.read(file(&project));
    assert!(
        (500_000..=1 << 19).contains(&saved.len()),
        "{}",
        saved.len()
    );
    assert!(saved.starts_with("{\"version\"") && saved.ends_with(&line("newest")));
}

#[test]
fn a_file_that_cannot_be_written_is_reported_and_the_run_keeps_its_own() {
    let (project, server) = (Project::new(), echo());
    fs::create_dir_all(file(&project)).unwrap();
    let mut terminal = open(&project, &server, &[]);
    let mut turns = 0;
    eventually("the failure is told", || {
        turns += 1;
        terminal.send("Again\r");
        settled(&terminal, &format!("Reply {turns}.")).contains("history is not being saved")
    });
    terminal.send(&format!("Hello{CTRL_C}{UP}!"));
    terminal.wait_for("│ › Hello!");
}
