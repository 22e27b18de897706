//! What patterns mean, with no connection.

use super::*;

#[test]
fn a_pattern_has_one_canonical_form() {
    for (text, canonical) in [
        (" API.Example.com.\r\n", "api.example.com"),
        ("*.Bücher.example.:8443", "*.xn--bcher-kva.example:8443"),
        ("127.1:8080", "127.0.0.1:8080"),
        ("[0:0::1]:80", "[::1]:80"),
        ("[::1]", "[::1]"),
        ("*", "*"),
        ("=HTTPS://me:pw@Jira.corp:443/browse?x", "jira.corp"),
        ("=http://[::1]:81", "[::1]:81"),
        ("=localhost:3000/api", "localhost:3000"),
    ] {
        assert_eq!(pattern(text).to_string(), canonical);
    }
}

#[test]
fn a_mistake_in_a_pattern_is_named() {
    for (texts, problem) in [
        ("https://a.test a.test/x me@a.test", "scheme, path or user"),
        (" . a..test a*.test *.*.test *.127.0.0.1 ::1", "not a host"),
        ("a.test: a.test:0 a.test:65536 a.test:*", "needs a port"),
        ("*:80", "covers all"),
    ] {
        for text in texts.split(' ') {
            let error = text.parse::<HostPattern>().unwrap_err();
            assert!(error.contains(problem), "{error}");
        }
    }
    for value in ["", "*", "*.a.test", "https://*.a.test", "ftp://a.test"] {
        let error = HostPattern::from_setting(value).unwrap_err();
        assert!(error.contains("one server"), "{value}");
    }
}

#[test]
fn a_url_matches_by_its_host_and_port() {
    for (text, url, expected) in [
        ("a.test", "https://A.test.:443/x", true),
        ("a.test", "http://a.test", true),
        ("a.test", "http://a.test:443", false),
        ("a.test", "ws://a.test", false),
        ("a.test", "https://b.a.test", false),
        ("a.test", "https://a.test@b.test", false),
        ("a.test:443", "https://a.test", true),
        ("a.test:443", "http://a.test", false),
        ("*.a.test", "https://c.b.a.test", true),
        ("*.a.test", "https://a.test", false),
        ("*.a.test", "https://ba.test", false),
        ("127.0.0.1:81", "http://0x7f000001:81", true),
        ("*", "https://b.test:8443", true),
    ] {
        let matches = pattern(text).matches(&url.parse().unwrap());
        assert_eq!(matches, expected, "{text} {url}");
    }
}

#[test]
fn a_pattern_covers_those_that_allow_no_more() {
    for (wide, narrow, expected) in [
        ("*", "*.a.test:81", true),
        ("*", "1.1.1.1", true),
        ("*", "127.0.0.1:81", false),
        ("*", "localhost", false),
        ("*", "=a.test", false),
        ("*.a.test", "*", false),
        ("*.a.test", "*.a.test", true),
        ("*.a.test", "*.b.a.test", true),
        ("*.a.test", "b.a.test", true),
        ("*.a.test", "a.test", false),
        ("a.test", "a.test:81", false),
        ("a.test", "=a.test", false),
        ("=a.test", "a.test", true),
        ("localhost:81", "=http://localhost:81", true),
    ] {
        let covers = pattern(wide).covers(&pattern(narrow));
        assert_eq!(covers, expected, "{wide} {narrow}");
    }
}
