//! Messages, photos, commands and replies.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{FIRST, Gateway, SECOND, recounting, tags, text_of};
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Server, Step, eventually},
};

#[test]
fn each_users_messages_run_in_order_and_reset_starts_anew() {
    let gateway = Gateway::started(recounting(), &[]);
    for text in ["<<a>>", "<<b>>", "/Reset@test_bot", "<<c>>"] {
        gateway.write(FIRST, text);
    }
    gateway.write(SECOND, "<<z>>");
    gateway.hear(FIRST, "Heard c.");
    gateway.hear(SECOND, "Heard z.");
    let reset = "This is a new conversation.";
    let expected = ["Heard a.", "Heard a b.", reset, "Heard c."];
    assert_eq!(gateway.texts(FIRST), expected);
    let sessions = gateway.project.run(&["sessions", "list", "--json"]).json();
    assert_eq!(sessions.as_array().unwrap().len(), 3);
}

#[test]
fn stop_ends_one_users_turn_and_drops_what_waits() {
    let model = Server::scripted(|request| match tags(request).pop().unwrap() {
        tag if tag == "slow" => Reply::text("This never ends.").hang(),
        tag => Reply::text(format!("Heard {tag}.")),
    });
    let gateway = Gateway::started(model, &[]);
    gateway.write(FIRST, "<<slow>>");
    gateway.await_requests(1);
    gateway.write(SECOND, "<<other>>");
    gateway.hear(SECOND, "Heard other.");
    for text in ["<<dropped>>", "/stop", "<<next>>"] {
        gateway.write(FIRST, text);
    }
    gateway.hear(FIRST, "Heard next.");
    gateway.hear(FIRST, "Stopped, and dropped the message that was waiting.");
    assert_eq!(tags(&gateway.model.last_request()), ["slow", "next"]);
}

#[test]
fn markdown_becomes_entities_and_markup_stays_text() {
    let reply = "# 🙂 Title\n\n**a `b`** <b>c</b> [d](https://example.com) 1_2\n\n\
        1. one\n   - two\n2. three\n\n> said\n\n```rust\nlet x;\n```";
    let gateway = Gateway::started(Server::new([Reply::text(reply)]), &[]);
    gateway.write(FIRST, "Go.");
    let message = gateway.hear(FIRST, "Title");
    assert_eq!(
        message["text"],
        "🙂 Title\n\na b <b>c</b> d (https://example.com) 1_2\n\n\
         1. one\n   • two\n2. three\n\n│ said\n\nlet x;"
    );
    let entities = json!([
        { "type": "bold", "offset": 0, "length": 8 },
        { "type": "bold", "offset": 10, "length": 2 },
        { "type": "code", "offset": 12, "length": 1 },
        { "type": "pre", "offset": 86, "length": 6, "language": "rust" },
    ]);
    assert_eq!(message["entities"], entities);
    assert_eq!(message["link_preview_options"]["is_disabled"], true);
}

#[test]
fn a_long_reply_arrives_whole_and_in_order_through_floods_and_outages() {
    let code = String::from_iter((0..900).map(|line| format!("line {line};\n")));
    let (faces, styled) = ("🙂".repeat(5000), "***x*** ".repeat(150));
    let reply = format!("{faces}\n\n```\n{code}```\n\n{styled}\n\nEnd.");
    let gateway = Gateway::started(Server::new([Reply::text(&reply)]), &[]);
    gateway.api.world().failures.extend([429, 502]);
    gateway.write(FIRST, "Go.");
    gateway.hear(FIRST, "End.");
    let bare = |text: &str| text.replace([' ', '\n', '*', '`'], "");
    assert_eq!(bare(&gateway.texts(FIRST).concat()), bare(&reply));
    let middle = gateway.hear(FIRST, "line 450;");
    assert!(text_of(&middle).starts_with("line "));
    assert_eq!(middle["entities"][0]["type"], "pre");
}

#[test]
fn a_refused_message_goes_without_styles_or_else_holds_up_no_other() {
    let replies = ["**One.**", "Two.", "Three."].map(Reply::text);
    let gateway = Gateway::started(Server::new(replies), &[]);
    gateway.api.world().failures.push_back(400);
    gateway.write(FIRST, "Go.");
    assert_eq!(gateway.hear(FIRST, "One.")["entities"], json!([]));
    gateway.api.world().failures.push_back(403);
    gateway.write(FIRST, "Go.");
    gateway.write(FIRST, "Go.");
    gateway.hear(FIRST, "Three.");
    assert_contains!(gateway.stderr(), "was not sent: Telegram answered 403");
}

#[test]
fn an_album_is_one_message_with_each_photo_at_the_largest_size_that_fits() {
    let gateway = Gateway::started(recounting(), &[]);
    let files: [(&str, &[u8]); 2] = [("fits", b"\xff\xd8\xff one"), ("file", b"\x89PNG two")];
    let size = |id, width, bytes| json!({ "file_id": id, "width": width, "file_size": bytes });
    let sizes = [
        size("small", 90, 100),
        size("fits", 800, 9000),
        size("huge", 2560, 9_000_000),
    ];
    let photo = json!({ "photo": sizes, "caption": "<<look>>", "media_group_id": "g" });
    let document = json!({ "file_id": "file", "mime_type": "image/png" });
    let mut world = gateway.api.world();
    (world.files).extend(files.map(|(id, bytes)| (id.to_owned(), bytes.to_vec())));
    world.write(FIRST, photo);
    drop(world);
    eventually("the first photo is confirmed", || {
        gateway.api.world().updates.is_empty()
    });
    let second = json!({ "document": document, "media_group_id": "g" });
    gateway.api.world().write(FIRST, second);
    gateway.hear(FIRST, "Heard look.");
    let mut images = gateway.model.last_request().steps();
    images.retain(|step| matches!(step, Step::Image(_)));
    let expected = files.map(|(_, bytes)| Step::Image(BASE64_STANDARD.encode(bytes)));
    assert_eq!(images, expected);
    assert_eq!(gateway.model.requests().len(), 1);
}

#[test]
fn stop_ends_a_download_that_gets_nowhere() {
    let gateway = Gateway::started(recounting(), &[]);
    let photo = json!({ "photo": [{ "file_id": "out of reach" }], "caption": "<<look>>" });
    gateway.api.world().write(FIRST, photo);
    eventually("it retries", || gateway.stderr().contains("Trying again"));
    gateway.write(FIRST, "/stop");
    gateway.hear(FIRST, "Stopped.");
    gateway.write(FIRST, "<<next>>");
    gateway.hear(FIRST, "Heard next.");
}

#[test]
fn the_model_learns_what_a_message_replies_to() {
    let gateway = Gateway::started(Server::new(["One.", "Two."].map(Reply::text)), &[]);
    let earlier = json!({ "message_id": 1, "text": "Red or blue" });
    let mut reply = json!({ "text": "Why?", "reply_to_message": earlier });
    gateway.api.world().write(FIRST, reply.clone());
    gateway.hear(FIRST, "One.");
    reply["quote"] = json!({ "text": "blue", "position": 7 });
    gateway.api.world().write(FIRST, reply);
    gateway.hear(FIRST, "Two.");
    let steps = format!("{:?}", gateway.model.last_request().steps());
    assert_contains!(steps, r"replies to this:\nRed or blue");
    assert_contains!(steps, r"replies to this:\nblue");
}

#[test]
fn what_cannot_be_read_or_answered_gets_a_reason() {
    let gateway = Gateway::started(Server::new([Reply::error(400, "no such model")]), &[]);
    (gateway.api.world().files).insert("text".to_owned(), b"words".to_vec());
    for (fields, reason) in [
        (json!({ "voice": {}, "caption": "Hear." }), "but not that"),
        (
            json!({ "photo": [{ "file_id": "gone" }] }),
            "invalid file_id",
        ),
        (json!({ "photo": [{ "file_id": "text" }] }), "not a PNG"),
        (json!({ "text": "/nothing" }), "no command /nothing"),
        (json!({ "text": "Go." }), "no such model"),
    ] {
        gateway.api.world().write(FIRST, fields);
        gateway.hear(FIRST, reason);
    }
}

#[test]
fn help_lists_the_commands_and_a_markdown_command_runs_its_turn() {
    let mut gateway = Gateway::new(recounting());
    let file = gateway.project.home.join("commands/greet.md");
    gateway.project.write(file, "Greet <<$ARGUMENTS>>");
    gateway.start(&[]);
    for text in ["/start", "/greet all", "<<next>>"] {
        gateway.write(FIRST, text);
    }
    let help = text_of(&gateway.hear(FIRST, "/reset"));
    assert_contains!(help, "/greet");
    assert_lacks!(help, "/resume");
    gateway.hear(FIRST, "Heard all.");
    gateway.hear(FIRST, "Heard all next.");
}
