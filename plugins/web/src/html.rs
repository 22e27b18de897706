//! Turns HTML into Markdown, less what a reader would skip.

use agent_plugin::Result;
use htmd::{
    Element, HtmlToMarkdown,
    element_handler::Handlers,
    node::Node,
    options::{BulletListMarker, Options},
};

const SKIPPED: [&str; 11] = [
    "button", "canvas", "head", "iframe", "nav", "noscript", "script", "select", "style", "svg",
    "template",
];

/// The page's `main` element if it has one, under its title.
pub(crate) fn page(html: &str) -> Result<String> {
    let converter = converter();
    let tree = converter.html_to_tree(html)?;
    let root = tree.root();
    let find = |tag| root.find(|node| node.tag_name() == Some(tag));
    let main = find("main").map(|main| converter.convert(&main));
    let body = match main.transpose()? {
        Some(main) if !main.trim().is_empty() => main,
        _ => converter.convert(&root)?,
    };
    let body = unescaped(&body);
    let title = find("title").map(|title| words(&title));
    Ok(match title {
        Some(title) if !title.is_empty() && !body.trim().is_empty() => {
            format!("Title: {title}\n\n{body}")
        }
        _ => body,
    })
}

/// Nothing renders this Markdown, and a model would copy `snake\_case` as it stands.
fn unescaped(markdown: &str) -> String {
    let (mut plain, mut rest) = (String::new(), markdown);
    while let Some(at) = rest.find(['\\', '`']) {
        plain += &rest[..at];
        rest = &rest[at..];
        let kept = match rest.as_bytes() {
            // These two would start code, or end a table's cell.
            [b'\\', b'`' | b'|', ..] => 0..2,
            [b'\\', next, ..] if next.is_ascii_punctuation() => 1..2,
            [b'\\', ..] => 0..1,
            _ => 0..code_length(rest),
        };
        plain += &rest[kept.clone()];
        rest = &rest[kept.end..];
    }
    plain + rest
}

/// Of the span or block that `text` starts with, in which a backslash is itself.
fn code_length(text: &str) -> usize {
    let ticks = |text: &str| text.len() - text.trim_start_matches('`').len();
    let opening = ticks(text);
    let mut end = opening;
    while let Some(at) = text[end..].find('`') {
        let run = ticks(&text[end + at..]);
        end += at + run;
        if run == opening {
            return end;
        }
    }
    opening
}

/// The text of a snippet, on one line.
pub(crate) fn line(html: &str) -> Result<String> {
    Ok(words(&HtmlToMarkdown::new().html_to_tree(html)?.root()))
}

fn words(node: &Node<'_>) -> String {
    let mut text = String::new();
    gather(node, &mut text);
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn gather(node: &Node<'_>, text: &mut String) {
    if let Some(own) = node.text() {
        text.push_str(&own);
    }
    for child in node.children().iter() {
        gather(&child, text);
    }
}

fn converter() -> HtmlToMarkdown {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    // An image that is written out in its address would fill the result.
    let image = |handlers: &dyn Handlers, image: &Element| match image.node.attr("src") {
        Some(source) if source.starts_with("data:") => None,
        _ => handlers.fallback(image),
    };
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(SKIPPED.to_vec())
        .add_handler(vec!["img"], image)
        .build()
}
