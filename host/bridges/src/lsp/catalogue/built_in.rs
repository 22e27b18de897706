//! The servers that need no settings.

pub(super) struct BuiltIn {
    pub(super) name: &'static str,
    /// Each is a program and its arguments. The first that is installed runs.
    pub(super) commands: &'static [&'static [&'static str]],
    pub(super) extensions: &'static [&'static str],
    pub(super) root_markers: &'static [&'static str],
}

pub(super) const BUILT_INS: [BuiltIn; 6] = [
    BuiltIn {
        name: "rust",
        commands: &[&["rust-analyzer"]],
        extensions: &["rs"],
        root_markers: &["Cargo.toml"],
    },
    BuiltIn {
        name: "python",
        commands: &[
            &["basedpyright-langserver", "--stdio"],
            &["pyright-langserver", "--stdio"],
            &["pylsp"],
        ],
        extensions: &["py", "pyi"],
        root_markers: &["pyproject.toml", "pyrightconfig.json", "setup.py"],
    },
    BuiltIn {
        name: "typescript",
        commands: &[
            &["typescript-language-server", "--stdio"],
            &["vtsls", "--stdio"],
        ],
        extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
        root_markers: &["package.json", "tsconfig.json"],
    },
    BuiltIn {
        name: "go",
        commands: &[&["gopls"]],
        extensions: &["go"],
        root_markers: &["go.work", "go.mod"],
    },
    BuiltIn {
        name: "c",
        commands: &[&["clangd"]],
        extensions: &["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
        root_markers: &[],
    },
    BuiltIn {
        name: "java",
        commands: &[&["jdtls"]],
        extensions: &["java"],
        root_markers: &["pom.xml", "build.gradle", "build.gradle.kts"],
    },
];
