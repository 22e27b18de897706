//! The world that plugins are built against, as WIT files and as generated bindings.

use anyhow::Result;
use wit_bindgen_core::{
    WorldGenerator,
    wit_parser::{Resolve, SourceMap, UnresolvedPackageGroup, WorldId},
};

use crate::files::Files;

/// The world in `sdk/wit`: all of `agent:plugin`, and outgoing HTTP.
pub(crate) const WORLD: &str = "guest";

/// A folder that any WIT tool reads: [`WORLD`] at the top, and each package under `deps`.
pub(crate) fn files() -> Files {
    Files::embedded("sdk/wit").and(Files::embedded("wit").under("deps/agent"))
}

pub(crate) fn world() -> Result<(Resolve, WorldId)> {
    let folders = ["wit", "sdk/wit/deps/http", "sdk/wit/deps/io"];
    let dependencies = folders.into_iter().map(package).collect::<Result<_>>()?;
    let mut resolve = Resolve::new();
    let main = resolve.push_groups(package("sdk/wit")?, dependencies)?;
    let world = resolve.select_world(&[main], Some(WORLD))?;
    Ok((resolve, world))
}

/// What one of wit-bindgen's generators makes of [`WORLD`].
pub(crate) fn bindings(mut generator: Box<dyn WorldGenerator>) -> Result<Files> {
    let (mut resolve, world) = world()?;
    let mut generated = wit_bindgen_core::Files::default();
    generator.generate(&mut resolve, world, &mut generated)?;
    let mut files = Files::default();
    for (path, bytes) in generated.iter() {
        files.insert(path, bytes);
    }
    Ok(files)
}

fn package(folder: &str) -> Result<UnresolvedPackageGroup> {
    let mut sources = SourceMap::new();
    let own = Files::embedded(folder).filter(|path| !path.contains('/'));
    for (path, bytes) in own.iter() {
        sources.push_str(path, str::from_utf8(bytes)?);
    }
    Ok(sources.parse().map_err(|(_, error)| error)?)
}
