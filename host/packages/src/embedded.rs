//! The files of this repository that the binary carries, compressed.

/// `build.rs` lists them, sorted by their paths from the repository's root.
static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

struct File {
    path: &'static str,
    size: u64,
    deflated: &'static [u8],
}

impl File {
    fn bytes(&self) -> Vec<u8> {
        miniz_oxide::inflate::decompress_to_vec(self.deflated).expect("build.rs deflated it")
    }
}

/// A folder of them. Its paths are from that folder, with `/` between the parts.
#[derive(Clone, Debug)]
pub struct Embedded {
    prefix: String,
}

impl Embedded {
    /// Such as `sdk/c/src` or `plugins/guard`.
    pub fn folder(path: &str) -> Self {
        let prefix = format!("{path}/");
        Self { prefix }
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        let (_, file) = self.entries().find(|(other, _)| *other == path)?;
        Some(file.bytes())
    }

    pub fn read_all(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.entries()
            .map(|(path, file)| (path.to_owned(), file.bytes()))
    }

    pub(crate) fn sizes(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.entries().map(|(path, file)| (path, file.size))
    }

    fn entries(&self) -> impl Iterator<Item = (&'static str, &'static File)> {
        FILES
            .iter()
            .filter_map(|file| Some((file.path.strip_prefix(&self.prefix)?, file)))
    }
}
