//! The globals that scripts share with the web.

use serde_json::{Value, json};

use super::{assert_values, call, tool, with_script};
use crate::{assert_contains, assert_lacks, support::Project};

#[track_caller]
fn assert_gives(cases: &[(&str, Value)]) {
    assert_values(&Project::new(), json!({}), cases);
}

#[test]
fn urls_are_parsed_and_changed_as_on_the_web() {
    assert_gives(&[
        (
            "new URL('../c d?x=1#h', 'HTTPS://München.example:443/a/b/')",
            json!("https://xn--mnchen-3ya.example/a/c%20d?x=1#h"),
        ),
        (
            "{
                const url = new URL('http://a.example:81/?a=1&b=2&a=3');
                url.searchParams.set('a', 'x&y');
                const search = url.search;
                url.search = '?z=%C3%A9+e';
                url.pathname = 'p';
                return [search, url.searchParams.get('z'), url.origin, url.href];
            }",
            json!([
                "?a=x%26y&b=2",
                "é e",
                "http://a.example:81",
                "http://a.example:81/p?z=%C3%A9+e"
            ]),
        ),
        (
            "{
                const params = new URLSearchParams([['b', 1], ['a', 2], ['c', 3]]);
                params.append('b', 4);
                params.delete('c');
                params.sort();
                return [`${params}`, params.getAll('b'), params.get('c'), params.size];
            }",
            json!(["a=2&b=1&b=4", ["1", "4"], null, 3]),
        ),
        ("new URL('x')", json!(r#"TypeError: Invalid URL: "x""#)),
        ("URL.canParse('x')", json!(false)),
    ]);
}

#[test]
fn text_is_encoded_and_values_are_cloned() {
    assert_gives(&[
        (
            r"[...new TextEncoder().encode('é\ud83d')]",
            json!([195, 169, 239, 191, 189]),
        ),
        (
            r"{
                const bytes = new TextEncoder().encode('\ufeffa😀');
                const decoder = new TextDecoder();
                const decode = (byte) => decoder.decode(Uint8Array.of(byte), { stream: true });
                return [...bytes].map(decode).join('');
            }",
            json!("a😀"),
        ),
        (
            "new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(255))",
            json!("TypeError: The bytes are not valid UTF-8"),
        ),
        ("[btoa('é!'), atob('6SE=')]", json!(["6SE=", "é!"])),
        (
            "{
                const old = { map: new Map([[1, new Date(5)]]), bytes: Uint8Array.of(7) };
                old.own = old;
                const copy = structuredClone(old);
                old.map.get(1).setTime(0);
                old.bytes[0] = 0;
                return [copy.own === copy, +copy.map.get(1), copy.bytes[0]];
            }",
            json!([true, 5, 7]),
        ),
        (
            "structuredClone({ run() {} })",
            json!("DataCloneError: A Function cannot be cloned"),
        ),
    ]);
}

#[test]
fn timers_fire_in_order_and_after_promises() {
    let code = "{
        const order = [];
        setTimeout((word) => order.push(word) && queueMicrotask(() => order.push('job')), 0, 'a');
        setTimeout(() => order.push('b'), 0);
        clearTimeout(setTimeout(() => order.push('never'), 0));
        queueMicrotask(() => order.push('first'));
        await new Promise((resolve) => {
            const id = setInterval(() => order.push('tick') > 5 && resolve(clearInterval(id)), 2);
        });
        return order;
    }";
    assert_gives(&[(code, json!(["first", "a", "job", "b", "tick", "tick"]))]);
}

#[test]
fn a_timer_neither_holds_its_call_nor_fires_in_the_next() {
    let body = "globalThis.calls = (globalThis.calls ?? 0) + 1;
        await new Promise((resolve) => setTimeout(resolve, 20));
        setTimeout(() => globalThis.calls = 100, 0);
        setInterval(() => {}, 1e9);
        return globalThis.calls;";
    let project = with_script(json!({}), &tool(body));
    let calls = [("t", json!({})), ("t", json!({}))];
    assert_eq!(project.calls(&["--plugin", "p"], &calls), ["1", "2"]);
}

#[test]
fn random_values_differ_between_runs() {
    let body = "const numbers = [...crypto.getRandomValues(new Uint32Array(4))];
        return [Math.random(), crypto.randomUUID(), numbers];";
    let project = with_script(json!({}), &tool(body));
    let [first, second] = [(); 2].map(|()| call(&project).success().json());
    for index in 0..3 {
        assert_ne!(first[index], second[index]);
    }
    let groups = Vec::from_iter(first[1].as_str().unwrap().split('-').map(str::len));
    assert_eq!(groups, [8, 4, 4, 4, 12]);
}

#[test]
fn the_console_writes_to_the_log() {
    let body = "const loop = { list: [1, 'a'], map: new Map([[1, 2n]]) };
        loop.loop = loop;
        console.log('%s has', 'it', loop);
        console.time('lap');
        console.group('Rows');
        console.table([{ a: 1 }]);
        console.groupEnd();
        console.count();
        console.count();
        console.timeEnd('lap');
        console.timeEnd('lap');
        console.clear();
        console.error(new RangeError('far'));";
    let project = with_script(json!({}), &tool(body));
    let result = project.call(&["--plugin", "p"], "t", json!({}));
    assert_lacks!(result, "it has");
    let log = project.run(&["plugin", "logs", "p"]).success().stdout;
    assert_contains!(
        log,
        r#"it has { list: [1, "a"], map: Map { 1 => 2 }, loop: [circular] }"#
    );
    for line in [
        "Rows",
        "[{ a: 1 }]",
        "default: 2",
        "lap: ",
        "not called for lap",
    ] {
        assert_contains!(log, line);
    }
    assert_contains!(log, "error: RangeError: far");
}
