//! What is masked, what is left alone, and the way back.

use std::io::Read;

use super::*;
use crate::SpillFolder;

fn redactor(patterns: &[&str]) -> Redactor {
    let patterns = patterns
        .iter()
        .map(|text| Pattern::try_from(text.to_string()).unwrap());
    Redactor::new(patterns.collect(), || vec!["horse\"battery9".to_owned()])
}

/// With `#` for each mask.
fn shown(redactor: &Redactor, text: &str) -> String {
    let mut masked = redactor.redact(text).into_owned();
    assert_eq!(redactor.redact(&masked), masked);
    let unmasked = redactor.unmask(masked.as_bytes(), text.as_bytes());
    assert_eq!(unmasked.unwrap().as_bstr(), text);
    for mask in Vec::from_iter(masks::find(masked.as_bytes()))
        .into_iter()
        .rev()
    {
        masked.replace_range(mask, "#");
    }
    masked
}

fn filler(length: usize) -> String {
    "A1b2".chars().cycle().take(length).collect()
}

/// `form` has `B` and `E` for the markers, and `@` for a whole line of the body.
fn key(form: &str, line: &str) -> String {
    let marker = |word| format!("-----{word} RSA {} KEY-----", "PRIVATE");
    let form = form.replace('E', &marker("END"));
    form.replace('B', &marker("BEGIN")).replace('@', line)
}

#[test]
fn a_token_is_masked_whole_wherever_it_stands() {
    let starts = "ghp_ github_pat_ glpat- AIza ya29. xoxb-1 sk_live_ whsec_ npm_ sk- sk-ant- gsk_ \
        xai- hf_ pypi-AgE eyJhbGciOiJI.eyJzdWIiOiIx.";
    let tokens = starts
        .split(' ')
        .map(|start| format!("{start}{}", filler(64)));
    let others = [
        format!("AKIA{}", filler(16).to_uppercase()),
        format!("SG.{}.{}", filler(22), filler(43)),
        "horse\"battery9".to_owned(),
        "horse\\\"battery9".to_owned(),
    ];
    for token in tokens.chain(others) {
        for place in ["#", "é = \"#\";\r\n", "a\\n#\\n", "KEY=#\nKEY=#"] {
            assert_eq!(shown(&redactor(&[]), &place.replace('#', &token)), place);
        }
    }
}

#[test]
fn only_the_secret_part_of_a_url_or_a_header_is_masked() {
    for (form, secret) in [
        ("postgres://app:#@db.example:5432/app", "hunter2"),
        ("redis://:#@db.example", "p@ss!word"),
        ("redis://:#@db.example", "pa,ss9word"),
        ("redis://:#@db.example", "Zx9(kq<2Lm"),
        ("redis://:#@db.example", "2024#horse"),
        ("https://#@git.example/a.git", &"a1".repeat(20)),
        ("https://a.example/?q=1&api_key=#&b=2&sig=#", &filler(12)),
        ("https://hooks.slack.com/services/T1/B1/#", &filler(24)),
        ("Authorization: Bearer #", &filler(24)),
        ("aws_secret_access_key = #", &filler(40)),
        ("//npm.example/:_authToken=#", &filler(20)),
    ] {
        assert_eq!(shown(&redactor(&[]), &form.replace('#', secret)), form);
    }
}

#[test]
fn a_private_key_loses_its_body_in_every_form_that_tools_show() {
    for form in [
        "B\n@\n@\nxy==\nE\nafter\n",
        "B\r\nProc-Type: 4,X-Y\r\n\r\n@\r\nxy==\r\nE",
        "1\tB\n2\t@\n3\txy==\n4\tE",
        "a/b:1:B\na/b:2:@\na/b:3:xy==\na/b:4:E",
        "+B\n+@\n+xy==\n+E",
        "{\"key\": \"B\\n@\\nxy==\\nE\\n\"}",
        "\"B\\n\" +\n\"@\\n\" +\n\"xy==\\n\" +\n\"E\"",
        "B @ @ E",
        "B\n@\n[cut]",
        "[cut]\n@\nxy==\nE",
    ] {
        let expected = key(form, "#").replace("xy==", "#");
        assert_eq!(shown(&redactor(&[]), &key(form, &filler(64))), expected);
    }
}

#[test]
fn ordinary_code_is_left_alone() {
    let code = r#"
        let password = read_password(); const apiKey = process.env.API_KEY;
        .sk-circle-bounce-animation-delay-12 { task-proj-a-rather-long-name-of-a-class: 1 }
        postgres://user:password@localhost postgres://postgres:postgres@db redis://:${PW}@db
        f"amqp://{user}:{password}@{host}" "ftp://%s:%s@%s" https://me:<token>@a.example
        http://localhost:3000/@scope/a ssh://git@a.example:22/b https://USER:API_TOKEN@a.example
        https://a.example/?token=${token}&key=user_profile_2&api_key=YOUR_API_KEY_1
        Authorization: Bearer YOUR_ACCESS_TOKEN_HERE, a Bearer authentication-scheme
        commit 3f786850e387550fdab836ed7e6dc881de23001b 123e4567-e89b-12d3-a456-426614174000
        "integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuw=="
        uses: docker://alpine:3.19@sha256:c5b1261d http://localhost:3000?to=me@example.com
        jdbc:sqlserver://db.example:1433;user=me@db http://a.example:80,me@example.com
        https://me:%TOKEN%@a.example mongodb://me:mypassword@db mysql://me:your_password@db
        https://a.example/?page_token=A1b2A1b2A1b2 sk-ant-api03-your-key-goes-here-please
        npm_config_registry hf_hub_download ASIA_PACIFIC [redacted:0123abcd]
    "#;
    let parser = key(
        "if s.starts_with(\"B\") {\n    parse(s)\n}\n\"B\" + key + \"E\"",
        "",
    );
    let certificate = format!("-----BEGIN CERTIFICATE-----\n{}\n", filler(64));
    let samples = format!("ghp_{} AKIA{}EXAMPLE", "x".repeat(36), "A1B".repeat(3));
    for text in [code, &parser, &certificate, &samples] {
        assert_eq!(redactor(&[]).redact(text), text);
    }
}

#[test]
fn a_users_pattern_masks_its_match_or_its_group_and_keeps_the_lines() {
    let redactor = redactor(&["[0-9a-f]{8}", "^pin=(?<secret>.*)$", "(?s)<<.*>>", "z*"]);
    let text = "id 0123abcd\r\npin=12 34\r\n<<a\nb>>";
    assert_eq!(shown(&redactor, text), "id #\r\npin=#\r\n#\n#");
}

#[test]
fn a_variable_counts_by_its_name_and_its_value() {
    for (name, value, is_secret) in [
        ("DB_PASSWORD", "hunter2-horse", true),
        ("pgpassword", "hunter22", true),
        ("API_KEY_2", "/A1b2+A1b2A1b2==", true),
        ("POSTGRES_PASSWORD", "postgres", false),
        ("OPENAI_API_KEY", "not-needed", false),
        ("GIT_AUTHOR_NAME", "Some Body", false),
        ("SSH_KEY", "~/.ssh/id_ed25519", false),
        ("STRIPE_PUBLIC_KEY", "pk_1234567890", false),
        ("MAX_TOKEN", "100000000", false),
    ] {
        let counts = known::is_named_like_a_secret(name) && known::is_distinctive(value);
        assert_eq!(counts, is_secret, "{name}");
    }
}

#[test]
fn a_spill_file_is_masked_however_its_bytes_arrive() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = SpillFolder::new(scratch.path().to_owned()).masked_by(redactor(&[]).into());
    let text = key("a\nB\n@\n@\nxy==\nE\nghp_@", &filler(64));
    for size in [1, 7, 70, 1000] {
        let mut file = folder.create().unwrap();
        for chunk in text.as_bytes().chunks(size) {
            file.append(chunk).unwrap();
        }
        let mut reader = std::fs::File::open(file.path()).unwrap();
        drop(file);
        let mut saved = String::new();
        reader.read_to_string(&mut saved).unwrap();
        assert_eq!(saved, redactor(&[]).redact(&text), "in chunks of {size}");
    }
}
