//! The check that stands between a plugin's folder and the sandbox.

use std::collections::BTreeMap;

use agent_system::digest::Digest;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Configuration, Embedded, Grants, Manifest, Package, Scope, Snapshot, TrustError, TrustStore,
};

/// One yes from the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Approval {
    pub(crate) digest: Digest,
    /// What the settings that name hosts resolved to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    hosts: BTreeMap<String, String>,
}

/// A version of a plugin that the user has approved.
#[derive(Clone, Debug)]
pub struct Trusted {
    snapshot: Snapshot,
    terms: Terms,
}

#[derive(Clone, Debug)]
enum Terms {
    Recorded(Vec<Approval>),
    /// For one run, with the capabilities of this manifest, whatever later ones ask for.
    Pinned(Box<Manifest>),
    Bundled,
}

/// Why a trusted plugin cannot run yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotReady {
    /// A clause.
    Unconfigured(String),
    /// A setting names a host other than the approved one.
    HostsChanged,
}

/// A trusted plugin with all that it may do. The sandbox gives capabilities to nothing else.
#[derive(Clone, Debug)]
pub struct Granted {
    trusted: Trusted,
    manifest: Manifest,
    configuration: Configuration,
}

impl Trusted {
    /// Files in the binary are as trusted as the binary.
    pub fn bundled(files: Embedded) -> Self {
        Self {
            snapshot: Snapshot::embedded(files),
            terms: Terms::Bundled,
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// `manifest` may come from a cache: [`Granted::package`] compares it with the approved one.
    pub fn grant(
        self,
        mut manifest: Manifest,
        settings: Option<&Map<String, Value>>,
    ) -> Result<Granted, NotReady> {
        if let Terms::Pinned(first) = &self.terms {
            (manifest.capabilities, manifest.limits) = (first.capabilities.clone(), first.limits);
            for key in first.capabilities.host_settings() {
                manifest.settings.insert(
                    key.to_owned(),
                    first.settings.get(key).cloned().unwrap_or_default(),
                );
            }
        }
        let configuration = Configuration::new(&manifest, settings);
        if !configuration.problems.is_empty() {
            return Err(NotReady::Unconfigured(configuration.problems.join("; ")));
        }
        match &self.terms {
            Terms::Recorded(approvals)
                if approvals
                    .iter()
                    .all(|approval| approval.hosts != configuration.hosts()) =>
            {
                Err(NotReady::HostsChanged)
            }
            _ => Ok(Granted {
                trusted: self,
                manifest,
                configuration,
            }),
        }
    }
}

impl Granted {
    pub fn snapshot(&self) -> &Snapshot {
        &self.trusted.snapshot
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn configuration(&self) -> &Configuration {
        &self.configuration
    }

    /// The approved files, checked against the digest and against what was granted.
    pub fn package(&self) -> Result<Package, String> {
        let package = self
            .snapshot()
            .package()
            .map_err(|error| error.to_string())?;
        if matches!(self.trusted.terms, Terms::Recorded(_)) && *package.manifest() != self.manifest
        {
            return Err("the cache is damaged. Delete `cache` in agent's home".to_owned());
        }
        Ok(package)
    }
}

impl PartialEq for Granted {
    fn eq(&self, other: &Self) -> bool {
        self.snapshot().digest() == other.snapshot().digest()
            && self.manifest == other.manifest
            && self.configuration == other.configuration
    }
}

impl TrustStore {
    /// The version with this digest, if it is approved; or, given none, the last that was.
    pub fn trusted(&self, grants: &Grants, name: &str, digest: Option<Digest>) -> Option<Trusted> {
        let all = grants.plugins.get(name)?;
        let digest = digest.or(all.last().map(|approval| approval.digest))?;
        let approvals = Vec::from_iter(
            all.iter()
                .filter(|approval| approval.digest == digest)
                .cloned(),
        );
        (!approvals.is_empty()).then(|| Trusted {
            snapshot: self.kept(digest),
            terms: Terms::Recorded(approvals),
        })
    }

    /// The last approved version, and the hosts that its settings named then.
    pub fn last_approved(
        &self,
        grants: &Grants,
        name: &str,
    ) -> Option<(Snapshot, Map<String, Value>)> {
        let Approval { digest, hosts } = grants.plugins.get(name)?.last()?.clone();
        Some((
            self.kept(digest),
            hosts
                .into_iter()
                .map(|(key, host)| (key, host.into()))
                .collect(),
        ))
    }

    /// Records the user's approval of exactly these bytes, with these hosts.
    pub fn approve(
        &self,
        scope: &Scope,
        package: &Package,
        configuration: &Configuration,
    ) -> Result<(), TrustError> {
        let approval = Approval {
            digest: package.digest(),
            hosts: configuration.hosts(),
        };
        self.update(scope, |grants| {
            self.keep(package)?;
            let approvals = grants
                .plugins
                .entry(package.manifest().name.to_string())
                .or_default();
            approvals.retain(|other| *other != approval);
            approvals.push(approval);
            Ok(())
        })?
    }

    /// Makes an approved version the last approved, and returns its files.
    pub fn approve_again(
        &self,
        scope: &Scope,
        name: &str,
        digest: Digest,
    ) -> Result<Option<Package>, TrustError> {
        self.update(scope, |grants| {
            let package = self.trusted(grants, name, Some(digest))?.snapshot.package();
            let approvals = grants.plugins.get_mut(name)?;
            approvals.sort_by_key(|approval| approval.digest == digest);
            package.ok()
        })
    }

    /// Forgets every approval of a plugin. Returns whether there was any.
    pub fn revoke(&self, scope: &Scope, name: &str) -> Result<bool, TrustError> {
        self.update(scope, |grants| {
            grants.programs.remove(name);
            grants.plugins.remove(name).is_some()
        })
    }

    /// For a folder that the user named on the command line, whose manifest was `first` then.
    /// Nothing is recorded.
    pub fn trust_for_this_run(
        &self,
        package: &Package,
        first: &Manifest,
    ) -> Result<Trusted, TrustError> {
        Ok(Trusted {
            snapshot: self.temporary_snapshot(package)?,
            terms: Terms::Pinned(Box::new(first.clone())),
        })
    }
}
