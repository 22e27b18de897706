//! Adding, listing, updating and removing marketplaces.

use agent_packages::{
    Name,
    market::{Catalogue, Commit, Listing, Marketplace, Source},
};
use serde::Serialize;

use super::Market;
use crate::Error;

/// A marketplace as of its last fetch.
#[derive(Serialize)]
pub struct Overview {
    pub name: String,
    pub source: String,
    pub commit: Option<String>,
    pub plugins: usize,
    /// A sentence for each entry that cannot be installed, or for the whole if it cannot be read.
    pub problems: Vec<String>,
}

pub(super) type Contents = (Option<Commit>, Vec<Listing>);

impl Overview {
    fn new(marketplace: &Marketplace, contents: Result<Contents, String>) -> Self {
        let mut problems = Vec::from_iter(contents.as_ref().err().map(|it| format!("{it}.")));
        let (commit, listings) = contents.unwrap_or_default();
        problems.extend(listings.iter().filter_map(|Listing { name, problem, .. }| {
            Some(format!(
                "`{name}` cannot be installed: {}.",
                problem.as_ref()?
            ))
        }));
        Self {
            name: marketplace.name.clone(),
            source: marketplace.source.to_string(),
            commit: commit.map(|commit| commit.to_string()),
            plugins: listings.len(),
            problems,
        }
    }

    /// As in "`tools` offers 3 plugins at commit 1a2b3c4d5e6f".
    pub fn summary(&self) -> String {
        let ending = if self.plugins == 1 { "" } else { "s" };
        let commit = self
            .commit
            .as_ref()
            .map(|it| format!(" at commit {it:.12}"));
        let (name, count, commit) = (&self.name, self.plugins, commit.unwrap_or_default());
        format!("`{name}` offers {count} plugin{ending}{commit}")
    }
}

impl Market<'_> {
    /// `source` is a URL, `owner/repo` or a folder, with an optional `#ref`.
    pub async fn add(&self, source: &str, name: Option<&str>) -> Result<Overview, Error> {
        let source = self.source(source)?;
        let added = self.added()?;
        let known = added.iter().find(|other| other.source == source);
        let name = name.or(known.map(|known| known.name.as_str()));
        let name = name.map_or_else(|| default_name(&source), str::to_lowercase);
        if let Ok(other) = self.named(&name)
            && other.source.place() != source.place()
        {
            return Err(Error::Failed(format!(
                "the name `{name}` belongs to {}. Choose another with --name",
                other.source
            )));
        }
        let checked = Name::try_from(name.clone()).map_err(|_| {
            Error::Usage(format!(
                "{name:?} cannot name a marketplace. Give --name up to 64 letters, digits, `-` \
                 and `_`"
            ))
        })?;
        let catalogue = self.catalogue(&source, None).await.map_err(Error::Failed)?;
        let stored = self.marketplaces.add(checked, source.clone());
        stored.map_err(Error::Failed)?;
        let marketplace = Marketplace { name, source };
        Ok(Overview::new(&marketplace, Ok(contents(&catalogue))))
    }

    pub async fn overviews(&self) -> Result<Vec<Overview>, Error> {
        let mut overviews = Vec::new();
        for marketplace in self.added()? {
            let contents = self.last_known(&marketplace).await;
            overviews.push(Overview::new(&marketplace, contents));
        }
        Ok(overviews)
    }

    pub fn marketplace_names(&self) -> Result<Vec<String>, Error> {
        Ok(self.added()?.into_iter().map(|it| it.name).collect())
    }

    /// Fetches it. If that fails, what was fetched before stays.
    pub async fn refresh(&self, name: &str) -> Result<Overview, Error> {
        let marketplace = self.named(name)?;
        match self.catalogue(&marketplace.source, None).await {
            Ok(catalogue) => Ok(Overview::new(&marketplace, Ok(contents(&catalogue)))),
            Err(cause) => Err(Error::Failed(format!("`{name}` stays as it was: {cause}"))),
        }
    }

    /// The plugins that came from it stay, and can still be updated.
    pub fn forget(&self, name: &str) -> Result<(), Error> {
        match self.named(name)? {
            it if it.source == Source::BuiltIn => Err(Error::usage("that one is part of agent")),
            it => self
                .marketplaces
                .remove(&self.git, &it)
                .map_err(Error::Failed),
        }
    }

    pub(super) fn source(&self, text: &str) -> Result<Source, Error> {
        Source::parse(text, |path| self.plugins.resolve(path)).map_err(Error::Failed)
    }

    pub(super) fn added(&self) -> Result<Vec<Marketplace>, Error> {
        self.marketplaces.all().map_err(Error::Failed)
    }

    pub(super) fn named(&self, name: &str) -> Result<Marketplace, Error> {
        let mut all = self.added()?.into_iter().chain([Marketplace::built_in()]);
        let found = all.find(|it| it.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            Error::Failed(format!(
                "there is no marketplace `{name}`. See `agent marketplace list`"
            ))
        })
    }

    /// With no network.
    pub(super) async fn last_known(&self, marketplace: &Marketplace) -> Result<Contents, String> {
        let Marketplace { name, source } = marketplace;
        if !matches!(source, Source::Git(_)) {
            return Ok(contents(&*self.catalogue(source, None).await?));
        }
        if let Some(remembered) = self.marketplaces.remembered(source) {
            return Ok(remembered);
        }
        let catalogue = self.git.last_catalogue(source).await.ok_or_else(|| {
            format!("the cache has no copy of `{name}`. Run `agent marketplace update`")
        })?;
        self.marketplaces.remember(source, &catalogue);
        Ok(contents(&catalogue))
    }
}

fn contents(catalogue: &Catalogue) -> Contents {
    let listings = catalogue.listings().cloned().collect();
    (catalogue.commit().cloned(), listings)
}

fn default_name(source: &Source) -> String {
    let place = source.place().to_lowercase();
    let last = place.rsplit(['/', ':']).find(|part| !part.is_empty());
    let words = last.unwrap_or_default();
    let words = words.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("-")
}
