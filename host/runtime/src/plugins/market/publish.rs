//! Checks a plugin, and offers it to a marketplace.

use std::{path::Path, sync::Arc};

use agent_packages::{
    Package,
    market::{Marketplace, Progress, Published, Remote, Source, Submission},
};

use super::Market;
use crate::{
    Error,
    plugins::{review::paragraph, version::bulleted},
};

/// Holds the commit that it describes. Nothing has been sent yet.
pub struct Publication {
    /// It lists every file, with no control character but line breaks.
    pub text: String,
    submission: Submission,
    fork: Option<Remote>,
}

impl Market<'_> {
    pub fn read_plugin(&self, folder: &Path) -> Result<Package, Error> {
        Package::read(&self.plugins.resolve(folder)).map_err(Error::failed)
    }

    /// With no `marketplace`, to the only one there is.
    pub async fn publication(
        &self,
        package: Package,
        marketplace: Option<&str>,
        fork: Option<&str>,
    ) -> Result<Publication, Error> {
        let (name, remote) = self.destination(marketplace)?;
        let fork = match fork.map(|fork| self.source(fork)).transpose()? {
            Some(Source::Git(remote)) => Some(remote),
            Some(other) => return Err(Error::Usage(format!("{other} is not a git repository"))),
            None => None,
        };
        let package = Arc::new(package);
        let manifest = package.manifest();
        let failed = |cause| Error::Failed(format!("cannot publish `{}`: {cause}", manifest.name));
        self.git.report(Progress::Compiling(&manifest.name));
        let mut warnings = Vec::new();
        let checked = self.plugins.examine_package(&package, &mut warnings).await;
        checked.map_err(|problems| failed(problems.join("; ")))?;
        if manifest.kinds.is_none() && manifest.main.is_some() {
            warnings.push("it has no `kinds`, so searches cannot show what it adds".to_owned());
        }
        let submission = Submission::prepare(&self.git, &remote, package.clone()).await;
        let submission = submission.map_err(failed)?;

        let files = package.files().iter();
        let files = files.map(|(path, bytes)| format!("{path} ({} bytes)", bytes.len()));
        let mut lines = vec![
            format!(
                "{} {}: {:.200}",
                manifest.name, manifest.version, manifest.description
            ),
            format!("  {:10} {name} ({remote}), in {}", "to", submission.folder),
            format!(
                "  {:10} {}, to merge into {}",
                "branch", submission.branch, submission.base
            ),
            format!("  {:10} {}", "digest", package.digest()),
        ];
        let heading = match &fork {
            Some(fork) => format!("These files go to {fork}:"),
            None => "These files go there, or to a fork if you may not push there:".to_owned(),
        };
        lines.extend(bulleted(&heading, &Vec::from_iter(files)));
        if let Some(old) = &submission.replaces {
            let version = &old.manifest().version;
            let gone = old
                .files()
                .keys()
                .filter(|it| !package.files().contains_key(*it));
            let gone = Vec::from_iter(gone.map(|path| format!("{path} is deleted")));
            lines.extend(bulleted(
                &format!("It replaces {} {version}.", manifest.name),
                &gone,
            ));
            let is_newer = manifest.version > *version;
            warnings.extend((!is_newer).then(|| format!("its version is not above {version}")));
        }
        if !warnings.is_empty() {
            lines.extend(bulleted("Warnings:", &warnings));
        }
        Ok(Publication {
            text: paragraph(&lines),
            submission,
            fork,
        })
    }

    /// Pushes the branch. Returns lines on what was done.
    pub async fn publish(&self, it: &Publication) -> Result<String, Error> {
        let Submission { branch, base, .. } = &it.submission;
        let Published { fork, opened, link } = it
            .submission
            .send(it.fork.clone())
            .await
            .map_err(Error::Failed)?;
        let to = fork.map(|fork| format!(" to the fork {fork}"));
        let mut lines = vec![format!(
            "Pushed the branch {branch}{}.",
            to.unwrap_or_default()
        )];
        match (opened, link) {
            (Some(Ok(address)), _) => lines.push(format!("Opened a pull request: {address}")),
            (failure, Some(link)) => {
                lines.extend(
                    failure
                        .and_then(Result::err)
                        .map(|cause| format!("{cause}.")),
                );
                lines.push(format!("Open a pull request: {link}"));
            }
            (_, None) => lines.push(format!(
                "Ask the marketplace's owner to merge it into {base}."
            )),
        }
        Ok(lines.join("\n"))
    }

    fn destination(&self, name: Option<&str>) -> Result<(String, Remote), Error> {
        let mut candidates = match name {
            Some(name) => vec![self.named(name)?],
            None => self.added()?,
        };
        candidates.retain(|it| matches!(it.source, Source::Git(_)));
        let names = Vec::from_iter(candidates.iter().map(|it| it.name.as_str()));
        match &candidates[..] {
            [
                Marketplace {
                    name,
                    source: Source::Git(remote),
                },
            ] => Ok((name.clone(), remote.clone())),
            [] => Err(Error::usage(
                "publishing takes a marketplace that is a git repository. Add one with `agent \
                 marketplace add`",
            )),
            _ => Err(Error::Usage(format!(
                "name the marketplace to publish to: {}",
                names.join(", ")
            ))),
        }
    }
}
