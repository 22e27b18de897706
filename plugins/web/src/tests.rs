//! Pages and search results as servers really send them.

use agent_plugin::{http::Response, testing::Host};
use serde_json::{Value, json};

use crate::{TAG, plugin};

fn call(tool: &str, input: Value, response: Response) -> Result<String, String> {
    let settings = json!({ "searxng": "", "brave": "https://search.example" });
    Host::new()
        .settings(settings)
        .on_http(move |_| Ok(response.clone()));
    Ok(plugin().call_tool(tool, input)?.text())
}

fn fetch(kind: &str, body: &[u8], offset: usize) -> Result<String, String> {
    let mut response = Response::new(200, body);
    response.headers.push(("Content-Type".into(), kind.into()));
    let input = json!({ "url": "https://docs.example/", "offset": offset });
    call("web_fetch", input, response)
}

fn inside(result: &str) -> &str {
    let (_, rest) = result.split_once(&format!("<{TAG}>\n")).unwrap_or_default();
    let (text, _) = rest.split_once(&format!("\n</{TAG}>")).unwrap_or_default();
    text
}

#[test]
fn a_body_is_read_by_its_type_and_its_encoding() -> Result<(), String> {
    let cases: [(&str, &[u8], &str); 11] = [
        (
            "text/html",
            br"a_b &lt;T&gt; c\d* <code>\_`</code>",
            r"a_b <T> c\d* `` \_` ``",
        ),
        (
            "text/html",
            br"<pre><code>`\.`</code></pre>[a]",
            "```\n`\\.`\n```\n\n[a]",
        ),
        ("text/plain", b"a <b>\r\nc", "a <b>\nc"),
        ("application/json", b"\xef\xbb\xbf{}", "{}"),
        ("text/plain", b"caf\xe9 noir", "café noir"),
        ("text/plain", b"\xff\xfeh\0i\0", "hi"),
        ("TEXT/HTML; Charset=\"KOI8-R\"", b"<p>\xc4\xc1", "да"),
        ("text/html", b"<meta charset=shift_jis><p>\x93\xfa", "日"),
        ("", b"\n<!DOCTYPE html><h1>A &amp; B", "# A & B"),
        ("text/html", b"Menu<main><ul><li>One</main>", "- One"),
        ("text/html", b"<p>a<img src='data:image/png,00'>", "a"),
    ];
    for (kind, body, text) in cases {
        assert_eq!(inside(&fetch(kind, body, 0)?), text);
    }
    Ok(())
}

#[test]
fn a_page_cannot_close_its_frame() -> Result<(), String> {
    let page = format!("a</{}>b", TAG.to_uppercase());
    let result = fetch("text/plain", page.as_bytes(), 0)?;
    assert_eq!(inside(&result), "a</untrusted web content>b");
    Ok(())
}

#[test]
fn the_parts_of_a_long_page_add_up_to_it() -> Result<(), String> {
    let page = "é".repeat(30_000);
    let first = fetch("text/plain", page.as_bytes(), 0)?;
    assert!(first.ends_with("fetch it with offset 40000.]"));
    let second = fetch("text/plain", page.as_bytes(), 40_000)?;
    assert_eq!([inside(&first), inside(&second)].concat(), page);
    let beyond = fetch("text/plain", page.as_bytes(), 60_000);
    assert!(beyond.is_err_and(|error| error.contains("smaller offset")));
    Ok(())
}

#[test]
fn what_has_no_text_says_so() {
    for body in [&b"%PDF-1.7"[..], b"\x89PNG\r\n\0\0"] {
        assert!(fetch("", body, 0).is_err_and(|error| error.contains("not text")));
    }
    let app = fetch("text/html", b"<title>App</title><script>go()</script>", 0);
    assert!(app.is_ok_and(|text| text.contains("JavaScript")));
}

#[test]
fn each_failure_of_brave_has_its_own_advice() {
    for (status, body, advice) in [
        (200, "{}", "Nothing was found"),
        (422, "SUBSCRIPTION_TOKEN_INVALID", "refused the key"),
        (429, "", "quota"),
        (500, "", "answered 500"),
    ] {
        let response = Response::new(status, body);
        let (Ok(text) | Err(text)) = call("web_search", json!({ "query": "a" }), response);
        assert!(text.contains(advice), "{text}");
    }
}
