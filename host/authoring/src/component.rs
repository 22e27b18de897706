//! Makes a component of a core module, for compilers that know only WASI's first preview.

use anyhow::{Context, Result};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};

use crate::wit;

/// `module` is a reactor, built with bindings for [`wit::WORLD`].
pub(crate) fn from_module(mut module: Vec<u8>) -> Result<Vec<u8>> {
    let (resolve, world) = wit::world()?;
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    let encode = || {
        ComponentEncoder::default()
            .validate(true)
            .module(&module)?
            .adapter(
                WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME,
                WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
            )?
            .encode()
    };
    encode().context("cannot make a component of what the compiler built")
}
