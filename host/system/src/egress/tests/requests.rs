//! What reaches a server, and what comes back.

use super::*;

#[tokio::test]
async fn a_private_address_is_reached_only_if_named_or_configured() {
    let server = Server::ok().await;
    for (allowed, host, expected) in [
        ("127.0.0.1:PORT", "127.0.0.1", "200"),
        ("localhost:PORT", "localhost", "200"),
        ("=a.test:PORT", "a.test", "200"),
        ("a.test:PORT", "a.test", "private address 127.0.0.1"),
        ("*.a.test:PORT", "b.a.test", "private address 127.0.0.1"),
        ("*", "localhost", "private address 127.0.0.1"),
        ("*", "127.0.0.1", "private address 127.0.0.1"),
        ("*", "2130706433", "private address 127.0.0.1"),
        ("*", "[::ffff:127.0.0.1]", "private address ::ffff:"),
        ("127.0.0.1", "127.0.0.1", "host: \"127.0.0.1:PORT\""),
        ("=a.test:PORT", "B.test.", "host: \"b.test:PORT\""),
        ("127.0.0.1:PORT", "me@127.0.0.1", "user name"),
        ("*", "far.test", "far.test:PORT failed: no such name"),
    ] {
        let filled = |text: &str| text.replace("PORT", &server.port.to_string());
        let egress = egress(&[&filled(allowed)], None, None);
        let before = server.seen().len();
        let got = outcome(&egress, get(&format!("http://{}", server.named(host)))).await;
        assert!(got.contains(&filled(expected)), "{allowed} {host}: {got}");
        assert_eq!(server.seen().len() > before, expected == "200");
    }
}

#[tokio::test]
async fn each_redirect_is_judged_afresh() {
    let target = Server::ok().await;
    let by_name = format!("http://{}/", target.named("a.test"));
    for (location, also_allowed, expected) in [
        (&*target.url(), "a.test", "Undeclared"),
        (&target.url(), "*", "private address"),
        (&by_name, "*", "private address"),
        (&format!("ftp://{}", target.host()), "*", "must start with"),
        (&format!("http://a@{}", target.host()), "*", "user name"),
        ("/again", "a.test", "more than 5 times"),
    ] {
        let first = Server::redirecting(302, location).await;
        let egress = egress(&[&first.host(), also_allowed], None, None);
        let got = outcome(&egress, get(&first.url())).await;
        assert!(got.contains(expected), "{location}: {got}");
        assert_eq!(first.seen().len(), if location == "/again" { 6 } else { 1 });
    }
    assert_eq!(target.seen(), [""; 0]);
}

#[tokio::test]
async fn a_redirect_keeps_the_usual_method_and_leaves_credentials_behind() {
    for (status, method, expected) in [
        (301, "POST", "GET"),
        (302, "PUT", "PUT"),
        (303, "PUT", "GET"),
        (307, "POST", "POST"),
        (308, "POST", "POST"),
    ] {
        let target = Server::ok().await;
        let first = Server::redirecting(status, &target.url()).await;
        let egress = egress(&[&first.host(), &target.host()], Some(&first.host()), None);
        let request = http::Request::builder().method(method).uri(first.url());
        let names = ["authorization", "cookie", "content-type"];
        let request = names.iter().fold(request, |r, &name| r.header(name, "own"));
        let got = outcome(&egress, request.body("payload".into()).unwrap()).await;
        assert!(got.starts_with("200"), "{got}");
        let (first, second) = (&first.seen()[0], &target.seen()[0]);
        assert!(second.starts_with(expected), "{status}: {second}");
        for part in [KEY, "authorization", "cookie"] {
            assert!(first.contains(part) && !second.contains(part), "{part}");
        }
        for part in ["content-type", "payload"] {
            assert_eq!(second.contains(part), expected != "GET", "{status} {part}");
        }
    }
}

#[tokio::test]
async fn a_secret_is_added_and_never_comes_back() {
    let headers = format!("x-echo: a {KEY}\r\nx-{KEY}: 1\r\n");
    let server = Server::start(move |request| reply(200, &headers, request)).await;
    let host = format!("={}", server.named("a.test"));
    let egress = egress(&[&host], Some(&host), None);
    let request = http::Request::get(format!("http://{}", &host[1..]));
    let names = ["host", "x-key", "x-key", "range", "accept-encoding"];
    let request = names.iter().fold(request, |r, &name| r.header(name, "own"));
    let response = egress
        .send(request.body(Bytes::new()).unwrap(), |_| None)
        .await;
    let (head, body) = response.unwrap().into_parts();
    let body = body.collect().await.unwrap().to_bytes();

    let seen = &server.seen()[0];
    assert!(seen.contains(&format!("x-key: Bearer {KEY}\r\n")), "{seen}");
    assert!(seen.contains("accept-encoding: identity") && !seen.contains("own"));
    assert_eq!(body, seen.replace(KEY, "***********"));
    let length = body.len();
    let expected = format!(r#"{{"x-echo": "a ***********", "content-length": "{length}"}}"#);
    assert_eq!(format!("{:?}", head.headers), expected);
    assert!(!format!("{:?}", egress.credentials).contains(KEY));
}

#[tokio::test]
async fn a_reply_that_could_give_the_secret_away_is_refused() {
    let other = Server::ok().await;
    let onward = format!("location: {}?key={KEY}\r\n", other.url());
    for (answer, expected) in [
        (reply(302, &onward, ""), "carry a secret to another host"),
        (reply(200, "content-encoding: br\r\n", "x"), "compressed"),
    ] {
        let server = Server::start(move |_| answer.clone()).await;
        let egress = egress(&[&server.host(), &other.host()], Some(&server.host()), None);
        let got = outcome(&egress, get(&server.url())).await;
        assert!(got.contains(expected), "{got}");
    }
    assert_eq!(other.seen(), [""; 0]);
}

#[tokio::test]
async fn a_request_that_could_give_the_secret_away_is_not_sent() {
    let (server, proxy) = (Server::ok().await, Server::ok().await);
    let (literal, name) = (server.host(), server.named("a.test"));
    for (method, host, proxy, expected) in [
        ("GET", &name, None, "only over HTTPS"),
        ("GET", &literal, Some(&proxy), "NO_PROXY"),
        ("TRACE", &literal, None, "TRACE is not allowed"),
    ] {
        let mut request = get(&format!("http://{host}"));
        *request.method_mut() = method.parse().unwrap();
        let got = outcome(&egress(&[host], Some(host), proxy), request).await;
        assert!(got.contains(expected), "{got}");
    }
    assert_eq!([server.seen(), proxy.seen()], [[""; 0]; 2]);
}

#[tokio::test]
async fn a_proxy_may_be_private_but_its_target_may_not() {
    let proxy = Server::start(|_| reply(403, "", "proxied")).await;
    let egress = egress(&["*"], Some("far.test:8443"), Some(&proxy));
    for (url, expected) in [
        ("http://far.test/x", "proxied"),
        ("https://far.test:8443/x", "Failed"),
        ("http://a.test/", "private address"),
        ("http://b.localhost/", "private address"),
        (&proxy.url(), "private address"),
    ] {
        let got = outcome(&egress, get(url)).await;
        assert!(got.contains(expected), "{url}: {got}");
    }
    let seen = proxy.seen();
    let lines = Vec::from_iter(seen.iter().filter_map(|seen| seen.split(" HTTP").next()));
    assert_eq!(lines, ["GET http://far.test/x", "CONNECT far.test:8443"]);
    for seen in seen {
        assert!(seen.contains("Basic bWU6cHc=") && !seen.contains(KEY));
    }
}

#[tokio::test]
async fn a_reply_streams_and_a_break_in_it_is_an_error() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let egress = egress(&[&host], Some(&host), None);
    let request = get(&format!("http://{host}"));
    let response = tokio::spawn(async move { egress.send(request, |_| None).await });
    let mut socket = BufReader::new(listener.accept().await.unwrap().0);
    read_request(&mut socket).await.unwrap();
    let start = b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\none Hunt";
    socket.write_all(start).await.unwrap();
    let response = response.await.unwrap();
    let mut chunks = response.unwrap().into_body().into_data_stream();
    assert_eq!(chunks.next().await, Some(Ok("one ".into())));
    socket.write_all(b"er2-key two Hunter2").await.unwrap();
    assert_eq!(chunks.next().await, Some(Ok("*********** two ".into())));
    drop(socket);
    let error = chunks.next().await.unwrap().unwrap_err();
    assert!(error.to_string().starts_with("the reply broke off: "));
}
