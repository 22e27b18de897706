//! `fetch`.

use serde_json::{Value, json};

use super::{assert_values, call, site, tool, with_script};
use crate::{assert_contains, support::Project};

/// Like `assert_values`, with `SITE` for the address of a site that the plugin may reach.
#[track_caller]
fn assert_fetches(cases: &[(&str, Value)]) {
    let site = site::serve();
    let url = format!("http://{site}");
    let codes = Vec::from_iter(cases.iter().map(|(code, _)| code.replace("SITE", &url)));
    let cases = codes.iter().zip(cases);
    let cases = Vec::from_iter(cases.map(|(code, (_, value))| (code.as_str(), value.clone())));
    let fields = json!({ "capabilities": { "http": [site] } });
    assert_values(&Project::new(), fields, &cases);
}

#[test]
fn requests_and_responses_are_as_on_the_web() {
    assert_fetches(&[
        (
            "(await (await fetch('SITE/a b?q=é#part')).json()).line",
            json!("GET /a%20b?q=%C3%A9"),
        ),
        (
            "{
                const options = { method: 'put', headers: { 'X-A': 1 }, body: 'é'.repeat(99999) };
                const { line, headers, body } = await (await fetch('SITE', options)).json();
                return [line, headers['x-a'], headers['content-type'], body === options.body];
            }",
            json!(["PUT /", "1", "text/plain;charset=UTF-8", true]),
        ),
        (
            "{
                const options = { method: 'POST', body: new URLSearchParams({ a: 'b c' }) };
                const { headers, body } = await (await fetch(new URL('SITE'), options)).json();
                return [headers['content-type'], body];
            }",
            json!(["application/x-www-form-urlencoded;charset=UTF-8", "a=b+c"]),
        ),
        (
            "{
                const response = await fetch('SITE/missing');
                const { ok, status, headers } = response;
                const { byteLength } = await response.arrayBuffer();
                const again = await response.text().catch(String);
                return [ok, status, headers.get('x-SITe'), byteLength, again];
            }",
            json!([
                false,
                404,
                "test",
                11,
                "TypeError: The body has been read already"
            ]),
        ),
        (
            "(await (await fetch('SITE/moved')).json()).line",
            json!("GET /here"),
        ),
        (
            "(await fetch('SITE/missing')).json()",
            json!(r#"SyntaxError: The response, of status 404, is not JSON: "<p>Gone</p>""#),
        ),
        (
            "fetch('SITE', { method: 'POST', body: {} })",
            json!(
                "TypeError: The body (try JSON.stringify) must be a string or bytes, not an object"
            ),
        ),
        (
            r"fetch('SITE', { headers: { a: 'b\r\nc: d' } })",
            json!(r#"Error: the header "a" is not valid, or cannot be set"#),
        ),
    ]);
}

#[test]
fn a_response_has_its_phrase_and_can_be_made_from_json() {
    assert_fetches(&[
        (
            "(await fetch('SITE/missing')).statusText",
            json!("Not Found"),
        ),
        (
            "{
                const response = Response.json({ a: 1 }, { status: 201 });
                const { status, headers } = response;
                return [status, headers.get('content-type'), await response.json()];
            }",
            json!([201, "application/json", { "a": 1 }]),
        ),
    ]);
}

#[test]
fn only_options_that_hold_are_accepted() {
    assert_fetches(&[
        (
            "(await fetch('SITE', { cache: 'no-store', mode: 'cors', redirect: 'follow' })).ok",
            json!(true),
        ),
        (
            "fetch('SITE/moved', { redirect: 'manual' })",
            json!(
                "TypeError: The host follows every redirect, so `redirect` can only be \"follow\""
            ),
        ),
        (
            "fetch('SITE', { timeout: 1 })",
            json!(
                "TypeError: `fetch` has no option `timeout`. It supports method, headers, body, \
                 signal"
            ),
        ),
    ]);
}

#[test]
fn a_rejection_can_be_caught_after_a_request() {
    let code = "{
        const [page, file] = [fetch('SITE'), workspace.read('none')];
        try { await page; await file; } catch (error) { return error.code; }
    }";
    assert_fetches(&[(code, json!("refused"))]);
}

#[test]
fn requests_run_at_once_and_bodies_come_as_they_are_sent() {
    assert_fetches(&[
        (
            "Promise.all([1, 2].map(async () => (await fetch('SITE/meet')).text()))",
            json!(["met", "met"]),
        ),
        (
            "{
                const { body } = await fetch('SITE/stream');
                const [decoder, reader] = [new TextDecoder(), body.getReader()];
                const texts = [decoder.decode((await reader.read()).value, { stream: true })];
                await fetch('SITE/meet');
                for await (const chunk of body) texts.push(decoder.decode(chunk, { stream: true }));
                return texts;
            }",
            json!(["caf", "é!"]),
        ),
        (
            "{
                let good = 0;
                for (let round = 0; round < 100; round++) good += (await fetch('SITE')).ok;
                return good;
            }",
            json!(100),
        ),
    ]);
}

#[test]
fn a_signal_ends_a_request_that_hangs() {
    assert_fetches(&[
        (
            "fetch('SITE/hang', { signal: AbortSignal.timeout(20) })",
            json!("TimeoutError: Timed out after 20 ms"),
        ),
        (
            "{
                const controller = new AbortController();
                const signal = AbortSignal.any([controller.signal]);
                const response = await fetch('SITE/stream', { signal });
                setTimeout(() => controller.abort(), 20);
                return response.text();
            }",
            json!("AbortError: The operation was aborted"),
        ),
        (
            "fetch('SITE', { signal: AbortSignal.abort('no') })",
            json!("no"),
        ),
    ]);
}

#[test]
fn an_undeclared_host_is_refused_at_the_line_that_asked() {
    let site = site::serve();
    let project = with_script(json!({}), &tool(&format!("await fetch('http://{site}');")));
    let run = call(&project).failure(1, &format!(r#""http": ["{site}"]"#));
    assert_contains!(run.stderr, "(at plugin.js:3:");
}
