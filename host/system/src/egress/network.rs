//! Connections that are made only to the addresses that a request may reach.

use std::{
    collections::{HashMap, hash_map::Entry},
    error::Error,
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use agent_core::lock;
use futures::future::BoxFuture;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use reqwest::{
    Client, Proxy,
    dns::{Addrs, Name, Resolve, Resolving},
};
use url::{Host, Url};

use super::address::Reach;
use crate::http::root_cause;

/// Where only the proxy can look names up, our own look-up may never be answered.
const ADVISORY_LOOKUP: Duration = Duration::from_secs(3);

pub(super) type Lookup = fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>>;

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0} is out of reach")]
    OutOfReach(IpAddr),
    #[error("{0}")]
    Failed(String),
}

impl Fault {
    /// The resolver's refusal comes back under several layers of the client's errors.
    fn of(error: impl Error + 'static) -> Self {
        let error: &(dyn Error + 'static) = &error;
        let mut causes = std::iter::successors(Some(error), |&error| error.source());
        let own = causes.find_map(|cause| cause.downcast_ref().cloned());
        own.unwrap_or_else(|| Self::Failed(root_cause(error)))
    }
}

/// Each has a client of its own, so no request finds a pooled connection that it could not make.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Route {
    Direct(Reach),
    /// Each scheme has its proxy.
    Proxied {
        https: bool,
    },
}

pub(super) struct Network {
    lookup: Lookup,
    proxies: LazyLock<Matcher, Box<dyn FnOnce() -> Matcher + Send>>,
    clients: Mutex<HashMap<Route, Client>>,
}

impl Network {
    pub(super) fn system() -> Self {
        Self::new(system_lookup, Matcher::from_system)
    }

    pub(super) fn new(lookup: Lookup, proxies: impl FnOnce() -> Matcher + Send + 'static) -> Self {
        Self {
            lookup,
            proxies: LazyLock::new(Box::new(proxies)),
            clients: Mutex::default(),
        }
    }

    pub(super) fn proxy_for(&self, url: &Url) -> Option<Intercept> {
        let origin = url.origin().ascii_serialization();
        self.proxies.intercept(&origin.parse().ok()?)
    }

    pub(super) async fn execute(
        &self,
        request: reqwest::Request,
        reach: Reach,
    ) -> Result<reqwest::Response, Fault> {
        let url = request.url();
        let proxy = self.proxy_for(url);
        let unresolved = self.addresses_past_resolver(url, proxy.is_some(), reach);
        let mut unresolved = unresolved.await.into_iter();
        if let Some(address) = unresolved.find(|&address| !reach.includes(address)) {
            return Err(Fault::OutOfReach(address));
        }
        let https = url.scheme() == "https";
        let route = match proxy {
            Some(_) => Route::Proxied { https },
            None => Route::Direct(reach),
        };
        let client = match lock(&self.clients).entry(route) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(self.client(proxy, reach)?).clone(),
        };
        let response = client.execute(request).await;
        response.map_err(|error| Fault::of(error.without_url()))
    }

    /// The resolver sees neither a literal address nor a name that a proxy is to look up.
    async fn addresses_past_resolver(&self, url: &Url, proxied: bool, reach: Reach) -> Vec<IpAddr> {
        match url.host() {
            Some(Host::Ipv4(address)) => vec![address.into()],
            Some(Host::Ipv6(address)) => vec![address.into()],
            Some(Host::Domain(name)) if proxied && reach != Reach::Anywhere => {
                if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") {
                    return vec![Ipv4Addr::LOCALHOST.into()];
                }
                let found = tokio::time::timeout(ADVISORY_LOOKUP, (self.lookup)(name.into()));
                found.await.ok().and_then(Result::ok).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    fn client(&self, proxy: Option<Intercept>, reach: Reach) -> Result<Client, Fault> {
        let builder = crate::http::client().map_err(Fault::of)?.no_proxy();
        let (builder, reach) = match proxy {
            Some(proxy) => (builder.proxy(to_proxy(&proxy)?), Reach::Anywhere),
            None => (builder, reach),
        };
        let lookup = self.lookup;
        let resolver = Arc::new(Resolver { lookup, reach });
        builder.dns_resolver(resolver).build().map_err(Fault::of)
    }
}

fn to_proxy(intercept: &Intercept) -> Result<Proxy, Fault> {
    let proxy = Proxy::all(intercept.uri().to_string()).map_err(Fault::of)?;
    Ok(match (intercept.basic_auth(), intercept.raw_auth()) {
        (Some(header), _) => proxy.custom_http_auth(header.clone()),
        (None, Some((user, password))) => proxy.basic_auth(user, password),
        (None, None) => proxy,
    })
}

fn system_lookup(name: String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> {
    Box::pin(async move {
        let found = tokio::net::lookup_host((name, 0)).await?;
        Ok(found.map(|socket| socket.ip()).collect())
    })
}

/// Hands the connection only addresses within reach, so a name cannot change after its check.
struct Resolver {
    lookup: Lookup,
    reach: Reach,
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (found, reach) = ((self.lookup)(name.as_str().to_owned()), self.reach);
        Box::pin(async move {
            let found = found.await?.into_iter();
            let (within, beyond): (Vec<_>, Vec<_>) = found.partition(|&ip| reach.includes(ip));
            if let ([], &[address, ..]) = (&within[..], &beyond[..]) {
                return Err(Fault::OutOfReach(address).into());
            }
            let sockets = within.into_iter().map(|ip| SocketAddr::new(ip, 0));
            Ok(Box::new(sockets) as Addrs)
        })
    }
}
