//! The marketplace inside the binary, which needs no network.

use agent_packages::{
    EmbeddedFiles,
    market::{Marketplace, Source},
};

macro_rules! embed {
    (
        bundled: $($bundled:literal),*;
        others: $($folder:literal),*;
        scripts: $($script:literal),*
    ) => {
        &[
            $(embed!($bundled / "plugin.json"),)*
            $(embed!($folder / "plugin.json"), embed!($folder / "plugin.wasm"),)*
            $(embed!($script / "plugin.json"), embed!($script / "plugin.js"),)*
        ]
    };
    ($folder:literal / $file:literal) => {(
        concat!($folder, "/", $file),
        include_bytes!(concat!("../../../../../plugins/", $folder, "/", $file)),
    )};
}

/// A bundled plugin runs already, so its manifest is enough.
pub(super) static FILES: EmbeddedFiles = embed!(
    bundled: "guard", "memory", "prune", "summary", "themes", "todo", "web";
    others: "outline", "examples/ci-status", "examples/context-meter", "examples/formatter",
        "examples/gallery", "examples/lockfiles", "examples/recent", "examples/seaglass",
        "examples/snippets", "examples/tickets", "examples/cohere";
    scripts: "examples/gateway"
);

pub(super) fn marketplace() -> Marketplace {
    let source = Source::BuiltIn;
    let name = source.to_string();
    Marketplace { name, source }
}
