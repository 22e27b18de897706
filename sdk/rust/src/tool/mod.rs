//! Tools that the model can call. See [`Plugin::tool`](crate::Plugin::tool), and
//! [`ui::progress`](crate::ui::progress) for a slow one.

mod schema;

pub(crate) use schema::schema;

const TEXT: &str = "text/plain";

/// A tool's result: text and images, in order. Any string converts into one.
#[must_use]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub(crate) parts: Vec<(String, Vec<u8>)>,
}

impl Output {
    /// A result with nothing in it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds text.
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.parts.push((TEXT.to_owned(), text.into().into_bytes()));
        self
    }

    /// Adds an `image/png`, `image/jpeg`, `image/gif` or `image/webp` of up to 3.75 MB.
    pub fn with_image(mut self, media_type: &str, data: impl Into<Vec<u8>>) -> Self {
        self.parts.push((media_type.to_owned(), data.into()));
        self
    }

    /// The texts, a line break between each two.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter(|(kind, _)| kind == TEXT);
        Vec::from_iter(texts.map(|(_, data)| String::from_utf8_lossy(data))).join("\n")
    }

    /// The media type and the bytes of each image.
    pub fn images(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let images = self.parts.iter().filter(|(kind, _)| kind != TEXT);
        images.map(|(kind, data)| (kind.as_str(), data.as_slice()))
    }
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self::new().with_text(text)
    }
}

impl From<&str> for Output {
    fn from(text: &str) -> Self {
        Self::new().with_text(text)
    }
}
