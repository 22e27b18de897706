//! The parts of the web's globals that are better not written in JavaScript.

use std::collections::BTreeMap;

use rquickjs::{Object, Result, convert::List};
use url::{Url, form_urlencoded, quirks};
use wasip2::random::random::get_random_bytes;

use super::{Bytes, Text, functions};

type Parts = BTreeMap<&'static str, String>;

pub(super) fn define(host: &Object<'_>) -> Result<()> {
    functions!(host, {
        "encode": |bytes: Bytes| bytes,
        "decode": |Bytes(bytes)| String::from_utf8_lossy(&bytes).into_owned(),
        "isUtf8": |Bytes(bytes)| str::from_utf8(&bytes).is_ok(),
        "random": |count: u32| Bytes(get_random_bytes(count.into())),
        "parseUrl": parse_url,
        "changeUrl": change_url,
        "parseQuery": parse_query,
        "formatQuery": format_query,
    })
}

fn parse_url(Text(text): Text, base: Option<Text>) -> Option<Parts> {
    let base = base.map(|Text(base)| Url::parse(&base)).transpose().ok()?;
    let url = Url::options().base_url(base.as_ref()).parse(&text).ok()?;
    Some(parts(&url))
}

/// A value that does not suit its part is ignored, as on the web.
fn change_url(href: String, part: String, Text(value): Text) -> Option<Parts> {
    let mut url = Url::parse(&href).ok()?;
    match part.as_str() {
        "href" => quirks::set_href(&mut url, &value).ok()?,
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        "hash" => quirks::set_hash(&mut url, &value),
        _ => {}
    }
    Some(parts(&url))
}

fn parts(url: &Url) -> Parts {
    let origin = quirks::origin(url);
    let parts = [
        ("href", quirks::href(url)),
        ("origin", &origin),
        ("protocol", quirks::protocol(url)),
        ("username", quirks::username(url)),
        ("password", quirks::password(url)),
        ("host", quirks::host(url)),
        ("hostname", quirks::hostname(url)),
        ("port", quirks::port(url)),
        ("pathname", quirks::pathname(url)),
        ("search", quirks::search(url)),
        ("hash", quirks::hash(url)),
    ];
    Parts::from(parts.map(|(name, value)| (name, value.to_owned())))
}

fn parse_query(Bytes(query): Bytes) -> Vec<List<(String, String)>> {
    let pairs = form_urlencoded::parse(&query);
    pairs.into_owned().map(List).collect()
}

fn format_query(pairs: Vec<List<(Text, Text)>>) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    for List((Text(name), Text(value))) in pairs {
        query.append_pair(&name, &value);
    }
    query.finish()
}
