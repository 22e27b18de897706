//! The hosts that one entry of a grant stands for.

use std::{fmt, net::IpAddr, str::FromStr};

use url::{Host, Url};

use super::address::Reach;

const FORMS: &str =
    r#"Write a host such as "api.example.com", "*.example.org", "127.0.0.1:8080" or "[::1]:80"."#;

/// A host, the subdomains of one, or `*`. With no port it covers the default one of each scheme.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern {
    hosts: Hosts,
    port: Option<u16>,
    /// The user chose it, so it may lead into their own network.
    is_configured: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    Any,
    Below(String),
    Exactly(Host),
}

impl HostPattern {
    /// The host in a setting, which is a URL or `host[:port]`. It may have a private address.
    pub fn from_setting(value: &str) -> Result<Self, String> {
        let value = value.trim();
        let pattern = if value.contains("://") {
            let url = Url::parse(value).ok().filter(is_http);
            url.and_then(|url| Self::naming(&url))
        } else {
            let authority = value.split_once('/').map_or(value, |(host, _)| host);
            authority.parse().ok().filter(Self::is_exact)
        };
        // The value is not quoted, since a URL may hold a password.
        let mut pattern = pattern.ok_or(
            "It does not name one server. Write a URL such as \"https://tickets.example.com\", \
             or a host such as \"localhost:8080\", with no wildcard.",
        )?;
        pattern.is_configured = true;
        Ok(pattern)
    }

    /// The narrowest pattern that matches `url`.
    pub(super) fn naming(url: &Url) -> Option<Self> {
        Some(Self {
            hosts: Hosts::Exactly(parse_host(url.host_str()?)?),
            port: url.port(),
            is_configured: false,
        })
    }

    /// Whether it names one host.
    pub fn is_exact(&self) -> bool {
        matches!(self.hosts, Hosts::Exactly(_))
    }

    /// Whether it is `*`.
    pub fn is_any(&self) -> bool {
        self.hosts == Hosts::Any
    }

    /// Goes by the name and port alone. The address is judged when a request connects.
    pub fn matches(&self, url: &Url) -> bool {
        let port_matches = match self.port {
            Some(port) => url.port_or_known_default() == Some(port),
            None => self.is_any() || url.port().is_none(),
        };
        let named = Self::naming(url).filter(|_| is_http(url));
        port_matches && named.is_some_and(|named| self.hosts.include(&named.hosts))
    }

    /// Whether this allows every request that `other` does, also those to private addresses.
    pub fn covers(&self, other: &Self) -> bool {
        self.hosts.include(&other.hosts)
            && (self.is_any() || self.port == other.port)
            && self.reach() >= other.reach()
    }

    pub(super) fn reach(&self) -> Reach {
        let literal = |address: IpAddr| match Reach::Public.includes(address) {
            true => Reach::Public,
            false => Reach::Anywhere,
        };
        match &self.hosts {
            Hosts::Exactly(Host::Ipv4(address)) => literal((*address).into()),
            Hosts::Exactly(Host::Ipv6(address)) => literal((*address).into()),
            Hosts::Exactly(Host::Domain(name)) if name == "localhost" => Reach::Loopback,
            _ if self.is_configured => Reach::Anywhere,
            _ => Reach::Public,
        }
    }
}

impl Hosts {
    fn include(&self, other: &Self) -> bool {
        let is_below = |name: &str, parent: &str| {
            name.strip_suffix(parent)
                .is_some_and(|labels| labels.ends_with('.'))
        };
        match (self, other) {
            (Self::Any, _) => true,
            (Self::Below(parent), Self::Below(name) | Self::Exactly(Host::Domain(name))) => {
                self == other || is_below(name, parent)
            }
            _ => self == other,
        }
    }
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let fault = |problem: &str| format!("{text:?} {problem}. {FORMS}");
        if text.contains(['/', '@', '?', '#']) {
            return Err(fault("has a scheme, path or user besides its host"));
        }
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
            _ => (text, None),
        };
        let hosts = match (host, host.strip_prefix("*.").map(parse_host)) {
            ("*", _) if port.is_some() => return Err(fault("has a port, but \"*\" covers all")),
            ("*", _) => Hosts::Any,
            (_, Some(Some(Host::Domain(parent)))) => Hosts::Below(parent),
            _ => Hosts::Exactly(parse_host(host).ok_or_else(|| fault("is not a host"))?),
        };
        let port = port.map(|port| {
            let port = port.parse().ok().filter(|&port| port != 0);
            port.ok_or_else(|| fault("needs a port from 1 to 65535"))
        });
        Ok(Self {
            hosts,
            port: port.transpose()?,
            is_configured: false,
        })
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::Any => f.write_str("*")?,
            Hosts::Below(parent) => write!(f, "*.{parent}")?,
            Hosts::Exactly(host) => write!(f, "{host}")?,
        }
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

pub(super) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// In lower case and punycode, with no trailing dot.
fn parse_host(text: &str) -> Option<Host> {
    let name = match Host::parse(text).ok()? {
        Host::Domain(name) => name,
        address => return Some(address),
    };
    let name = name.strip_suffix('.').unwrap_or(&name);
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let is_label = |label: &str| !label.is_empty() && label.chars().all(allowed);
    let is_name = name.split('.').all(is_label);
    is_name.then(|| Host::Domain(name.to_owned()))
}
