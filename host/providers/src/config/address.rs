//! A server's address as people type it.

use std::net::IpAddr;

use reqwest::Url;

use super::ConfigError;

/// The `baseUrl` that `typed` stands for, with the scheme and the version that it may lack.
pub fn base_url(typed: &str) -> Result<String, ConfigError> {
    let typed = typed.trim();
    let url = match typed.contains("://") {
        true => Url::parse(typed),
        false => match Url::parse(&format!("http://{typed}")) {
            Ok(url) if is_nearby(&url) && url.port() != Some(443) => Ok(url),
            _ => Url::parse(&format!("https://{typed}")),
        },
    };
    let Some(mut url) = url
        .ok()
        .filter(|it| matches!(it.scheme(), "http" | "https"))
    else {
        return Err(ConfigError(
            "That is not a server's address. Write it as http://HOST:PORT/v1 or https://HOST/v1."
                .to_owned(),
        ));
    };
    let path = match url.path().trim_end_matches('/') {
        "" => "/v1".to_owned(),
        path => path.trim_end_matches("/chat/completions").to_owned(),
    };
    url.set_path(&path);
    Ok(url.into())
}

/// Such servers seldom have a certificate. To any other, a key must not travel in the clear.
fn is_nearby(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let is_local_name = [".local", ".lan", ".internal", ".localhost"]
        .iter()
        .any(|ending| host.ends_with(ending));
    match host.trim_matches(['[', ']']).parse() {
        Ok(IpAddr::V4(ip)) => ip.is_loopback() || ip.is_private() || ip.is_unspecified(),
        Ok(IpAddr::V6(ip)) => ip.is_loopback() || ip.is_unique_local(),
        Err(_) => is_local_name || !host.contains('.'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_nearby_host_is_taken_for_plain_http() {
        for (typed, url) in [
            ("llm.example.com", "https://llm.example.com/v1"),
            (
                "llm.example.com:8443/api/",
                "https://llm.example.com:8443/api",
            ),
            ("http://llm.example.com", "http://llm.example.com/v1"),
            (" localhost:8000\r\n", "http://localhost:8000/v1"),
            ("192.168.1.2:8000/v1/", "http://192.168.1.2:8000/v1"),
            ("[::1]:8000", "http://[::1]:8000/v1"),
            ("box.local/v1/chat/completions", "http://box.local/v1"),
            ("box:443", "https://box/v1"),
        ] {
            assert_eq!(base_url(typed).as_deref(), Ok(url));
        }
        for typed in ["", "not a url", "ftp://box"] {
            assert!(base_url(typed).is_err(), "{typed}");
        }
    }
}
