//! Finds the values of the secrets that a plugin's manifest names.

use agent_packages::{Granted, SecretStore};
use agent_system::{
    Home,
    egress::{Credential, HostPattern, Secret},
};
use agent_wasm::Secrets;

use crate::settings::Settings;

pub(crate) fn secrets(
    granted: &Granted,
    identity: &str,
    settings: &Settings,
    home: &Home,
) -> Secrets {
    let mut secrets = Secrets::default();
    for (name, grant) in &granted.manifest().capabilities.secrets {
        let Some(host) = granted.configuration().host(&grant.host).cloned() else {
            continue;
        };
        let value = value(name, &host, identity, settings, home).and_then(|value| {
            let plugin = &granted.manifest().name;
            value.ok_or_else(|| {
                format!("{name} is not set. Export it, or run `agent plugin configure {plugin}`")
            })
        });
        match value {
            Ok(value) => {
                let (header, prefix) = (grant.header.clone(), grant.prefix.clone());
                secrets.credentials.push(Credential {
                    host,
                    header,
                    prefix,
                    secret: Secret::new(value),
                });
            }
            Err(why) => secrets.lacking.push((host, why)),
        }
    }
    secrets
}

/// From the environment, or else as saved.
pub(super) fn value(
    name: &str,
    host: &HostPattern,
    identity: &str,
    settings: &Settings,
    home: &Home,
) -> Result<Option<String>, String> {
    require_rightful_host(name, host, settings, home)?;
    if let Some(value) = home.variable(name) {
        return Ok(Some(value));
    }
    SecretStore::new(home).get(identity, name, host)
}

pub(super) fn require_rightful_host(
    name: &str,
    host: &HostPattern,
    settings: &Settings,
    home: &Home,
) -> Result<(), String> {
    let env = |name: &str| home.variable(name);
    let owners = agent_providers::key_owner_urls(name, &settings.providers, &env);
    let is_owner = |url: &String| url.parse().is_ok_and(|url| host.matches(&url));
    match owners {
        Some(owners) if !owners.iter().any(is_owner) => Err(format!(
            "{name} is a provider's key, which goes only to that provider and not to {host}"
        )),
        _ => Ok(()),
    }
}
