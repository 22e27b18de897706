//! Text from models, tools and files stays text, and Markdown takes its shape.

use serde_json::json;

use super::Console;
use crate::{assert_contains, support::Reply};

const MARKUP: &str = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";

#[test]
fn markup_does_not_run_and_images_do_not_load() {
    let text = format!(
        "{MARKUP}\n\n[click](javascript:window.ran=1) [data](data:text/html,x) \
         ![chart](http://img.invalid/a.png) [docs](https://docs.invalid/)\n\n```\n{MARKUP}\n```"
    );
    let write = json!({ "path": "<b>.html", "content": format!("{MARKUP}\u{202e}") });
    let replies = [
        Reply::text(text).reasoning(MARKUP).and_call("write", write),
        Reply::text("Done."),
    ];
    let Some(mut console) = Console::open(replies) else {
        return;
    };
    console.say(MARKUP);
    console.see(".question");
    assert_contains!(
        console.texts(".question .added")[0],
        format!("{MARKUP}\\u{{202e}}")
    );
    console.click(".question .primary");
    console.see_answer("Done.");
    console.click(".call summary");
    console.see(".arguments");

    for place in [".user", ".markdown p", ".code pre", ".call .added"] {
        assert_contains!(console.texts(place)[0], MARKUP);
    }
    assert!(console.texts("body :is(img, script)").is_empty());
    assert_eq!(console.evaluate("window.ran"), json!(null));
    let links = console.evaluate("[...document.querySelectorAll('main a')].map((a) => a.href)");
    assert_eq!(
        links,
        json!(["http://img.invalid/a.png", "https://docs.invalid/"])
    );
    for url in console.step(json!(["requests"])).as_array().unwrap() {
        assert!(url.as_str().unwrap().starts_with(&console.url), "{url}");
    }

    let policy = "fetch('/').then((page) => page.headers.get('content-security-policy'))";
    let policy = console.evaluate(policy);
    for rule in [
        "default-src 'none'",
        "script-src 'self';",
        "trusted-types 'none'",
    ] {
        assert_contains!(policy, rule);
    }
}

/// The markup of `source` when it arrives whole, and when it arrives in pieces.
fn rendered(console: &mut Console, source: &str) -> [String; 2] {
    let script = format!(
        "import('/console/markdown.js').then(({{ Markdown }}) => {{
            const [source, whole, streamed] = [{}, new Markdown(), new Markdown()];
            whole.show(source);
            const step = Math.ceil(source.length / 100);
            for (let end = 0; end < source.length + step; end += step) {{
                streamed.show(source.slice(0, end));
            }}
            return [whole, streamed].map((it) => it.node.innerHTML.replace(/ class=\"\"/g, ''));
        }})",
        json!(source)
    );
    serde_json::from_value(console.evaluate(&script)).unwrap()
}

#[test]
fn markdown_is_the_same_streamed_or_whole() {
    let Some(mut console) = Console::open([]) else {
        return;
    };
    for (source, markup) in [
        ("# A\r\nb\r\nc\r\n", "<h2>A</h2><p>b\nc</p>"),
        (
            "**a *b* `**`** ~~c~~",
            "<p><strong>a <em>b</em> <code>**</code></strong> <s>c</s></p>",
        ),
        (
            "***a*** _b_ \\*c\\*",
            "<p><strong><em>a</em></strong> <em>b</em> *c*</p>",
        ),
        ("__init__.py 2*3*4 a_b_c", "<p>__init__.py 2*3*4 a_b_c</p>"),
        ("src/*.rs src/**/*.js", "<p>src/*.rs src/**/*.js</p>"),
        ("``a ` b``", "<p><code>a ` b</code></p>"),
        (
            "> a\n> b\n\n---",
            "<blockquote><p>a\nb</p></blockquote><hr>",
        ),
        (
            "3. a\n   - b\n\n4. c\nd",
            "<ol start=\"3\"><li><p>a</p><ul><li><p>b</p></li></ul></li>\
             <li><p>c</p></li></ol><p>d</p>",
        ),
        (
            "a|b\n-|-:\n1\\|2|3",
            "<div class=\"table\"><table><tr><th>a</th><th class=\"right\">b</th></tr>\
             <tr><td>1|2</td><td class=\"right\">3</td></tr></table></div>",
        ),
        ("\u{1b}[31mred\u{1b}[0m\u{202e}", "<p>red</p>"),
    ] {
        assert_eq!(rendered(&mut console, source), [markup; 2], "{source:?}");
    }
    for (source, part) in [
        (
            "- a\n  ````\n  ```\n   b\n  ````",
            "<pre>```\n b</pre></figure></li>",
        ),
        (
            "See https://a.invalid/b_(c).",
            "https://a.invalid/b_(c)</a>.",
        ),
        (
            "[bank](https://a.invalid)",
            "bank</a><span class=\"host\"> (a.invalid)",
        ),
        (("> ".repeat(5000) + "deep").as_str(), "deep"),
        (("- ".repeat(5000) + "deep").as_str(), "deep"),
        ("[**`a *b ".repeat(2000).as_str(), "a *b"),
    ] {
        let [whole, streamed] = rendered(&mut console, source);
        assert_contains!(whole, part);
        assert_eq!(whole, streamed);
    }
}
