//! What is typed, pasted or queued is never lost, and stays with its thread.

use serde_json::json;

use super::{ALLOW, Console};
use crate::support::Reply;

const GO: &str = "#threads a:has-text('Go.')";

/// With a run that waits for an approval, and a message that waits for the run.
fn with_queued(message: &str, then: Reply) -> Option<Console> {
    let mut console = Console::open([Reply::bash("touch one"), then])?;
    console.say("Go.");
    console.see(ALLOW);
    console.say(message);
    console.see("#queue p");
    Some(console)
}

/// Leaves the open thread, and meanwhile runs a script that knows it as `path`.
fn leave_and(console: &mut Console, script: &str) {
    let id = console.evaluate("location.hash.split('=')[1]");
    console.press("Alt+n");
    console.see("#welcome");
    assert!(console.texts("#queue p").is_empty());
    console.evaluate(&format!(
        "import('/console/api.js').then(async ({{ get, request, threadPath }}) => {{
            const path = threadPath({id});
            {script}
        }})"
    ));
}

#[test]
fn a_queued_message_outlasts_a_reload_and_returns_after_a_stop() {
    let Some(mut console) = with_queued("Go.", Reply::text("Unused.")) else {
        return;
    };
    console.step(json!(["reload"]));
    console.see(".call[data-state=asking]");
    assert_eq!(console.texts("#queue p"), ["Queued: Go."]);
    console.click("#stop");
    console.lose("#stop");
    assert_eq!(console.prompt(), "Go.");
}

#[test]
fn a_queued_message_returns_though_its_run_was_stopped_out_of_sight() {
    let Some(mut console) = with_queued("Mind the tests.", Reply::text("Unused.")) else {
        return;
    };
    leave_and(&mut console, "await request('POST', `${path}/cancel`);");
    assert_eq!(console.prompt(), "");
    console.click(GO);
    console.see(".call");
    assert_eq!(console.prompt(), "Mind the tests.");
}

#[test]
fn a_queued_message_that_was_sent_out_of_sight_does_not_return() {
    let Some(mut console) = with_queued("Mind the tests.", Reply::text("Minded.")) else {
        return;
    };
    leave_and(
        &mut console,
        "const { question } = await get(path);
        await request('POST', `${path}/approvals/${question.id}`, { body: { kind: 'yes' } });
        await (await request('GET', `${path}/run/stream`)).text();",
    );
    console.click("#threads a");
    console.see_answer("Minded.");
    assert_eq!(console.texts(".user"), ["Go.", "Mind the tests."]);
    assert_eq!(console.prompt(), "");
    assert!(console.texts("#queue p").is_empty());
}

#[test]
fn a_message_that_fails_late_returns_to_its_own_thread() {
    let Some(mut console) = Console::open([Reply::text("First.")]) else {
        return;
    };
    console.say("Go.");
    console.see_answer("First.");
    console.evaluate(
        "const [real, held] = [fetch, Promise.withResolvers()];
        window.fail = held.reject;
        window.fetch = (path, options) =>
            path.endsWith('/run/stream') ? held.promise : real(path, options);
        null",
    );
    console.say("Two.");
    console.press("Alt+n");
    console.see("#welcome");
    console.evaluate("fail()");
    console.see("#problem");
    assert_eq!(console.prompt(), "");
    console.click("#threads a");
    console.see_answer("First.");
    assert_eq!(console.prompt(), "Two.");
}

#[test]
fn images_are_pasted_and_dropped_even_beside_another_file() {
    let Some(mut console) = Console::open([]) else {
        return;
    };
    console.evaluate(
        "const canvas = new OffscreenCanvas(4, 4);
        canvas.getContext('2d');
        canvas.convertToBlob().then((blob) => {
            window.picture = new File([blob], 'a.png', { type: blob.type });
            return navigator.clipboard.write([new ClipboardItem({ [blob.type]: blob })]);
        })",
    );
    console.press("ControlOrMeta+v");
    console.see("#attachments img");
    console.evaluate(
        "const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(['words'], 'notes.txt'));
        dataTransfer.items.add(picture);
        document.dispatchEvent(new DragEvent('drop', { dataTransfer }))",
    );
    console.see("#problem:has-text('notes.txt is not an image')");
    assert_eq!(console.texts("#attachments img").len(), 2);
}
