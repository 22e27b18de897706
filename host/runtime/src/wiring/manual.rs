//! The pages of the manual that the model can read, at `agent://docs/`.

macro_rules! pages {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("docs/", $name), include_str!(concat!("../../../../docs/", $name)))),*]
    };
}

pub(super) static PAGES: agent_tools::Manual = pages![
    "writing-plugins.md",
    "provider-plugins.md",
    "testing-plugins.md",
    "plugins.md",
    "languages.md",
    "rust-plugins.md",
    "python-plugins.md",
    "go-plugins.md",
];
