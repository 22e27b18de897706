//! The `read` tool.

use std::{
    borrow::Cow,
    fmt::Write as _,
    io::{self, BufRead, BufReader, Read as _},
    sync::Arc,
};

use agent_core::{Action, Call, Output, ToolError, permissions::Access};
use agent_system::{Workspace, digest::Digest, files, redaction::Redactor};
use async_trait::async_trait;
use bstr::ByteSlice;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{NamedFile, text::BOM};
use crate::{
    Toolkit,
    blocking::{Stoppable, blocking},
    builtin::Builtin,
    search::catch_slip,
    sizes::Sizes,
};

const MAX_LINE_BYTES: usize = 2000;
/// How much of a file tells whether it is text.
const HEAD_BYTES: usize = 8192;
/// A file up to this size is read sooner than another thread wakes.
const SMALL_BYTES: u64 = 32 * 1024;
/// More than a private key has.
const SECRET_LINES: usize = 200;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub(crate) struct Read {
    file: NamedFile,
    first: usize,
    limit: Option<usize>,
    workspace: Arc<Workspace>,
    redactor: Arc<Redactor>,
}

impl Builtin for Read {
    const NAME: &str = "read";
    const DESCRIPTION: &str = "Read a text file. Each line comes after its number and a tab.";
    const REQUIRED: &[&str] = &["path"];
    const ONLY_READS: bool = true;

    type Arguments = Arguments;

    fn properties() -> Value {
        json!({
            "path": { "type": "string" },
            "offset": { "type": "integer", "minimum": 0, "description": "First line, from 1" },
            "limit": { "type": "integer", "minimum": 1, "description": "How many lines" },
        })
    }

    fn plan(arguments: Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError> {
        Ok(Self {
            file: NamedFile::new(&arguments.path, toolkit)?,
            first: arguments.offset.unwrap_or(1).max(1),
            limit: arguments.limit,
            workspace: toolkit.workspace.clone(),
            redactor: toolkit.redactor.clone(),
        })
    }
}

#[async_trait]
impl Action for Read {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Read(self.file.target.clone())]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let (file, sizes) = (self.file.clone(), Sizes::of(call));
        let (text, digest) = match files::read(&file.target, SMALL_BYTES) {
            Ok(content) => self.show_held(&content, sizes)?,
            Err(_) => {
                catch_slip(&file.target, Self::NAME, &self.workspace, call).await?;
                blocking(move |stop| self.read(sizes, stop)).await?
            }
        };
        if let Some(digest) = digest {
            file.mark_seen(call, digest);
        }
        Ok(Output::text(text))
    }
}

impl Read {
    /// A file that is too large to change is streamed, and needs no digest.
    fn read(
        &self,
        sizes: Sizes,
        stop: &CancellationToken,
    ) -> Result<(String, Option<Digest>), ToolError> {
        let failure = |error| self.file.failure("read", &error);
        match self.file.content() {
            Ok(content) => self.show_held(&content, sizes),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                let file = files::open(&self.file.target).map_err(failure)?;
                let reader = BufReader::with_capacity(64 * 1024, Stoppable(file, stop));
                Ok((self.show(reader, None, sizes)?, None))
            }
            Err(error) => Err(failure(error)),
        }
    }

    fn show_held(
        &self,
        content: &[u8],
        sizes: Sizes,
    ) -> Result<(String, Option<Digest>), ToolError> {
        let total = content.lines_with_terminator().count();
        let text = self.show(&self.masked(content, sizes)[..], Some(total), sizes)?;
        Ok((text, Some(Digest::of(content))))
    }

    /// The gate sees only the page, which may start inside a key or cut a token in two.
    fn masked<'a>(&self, content: &'a [u8], sizes: Sizes) -> Cow<'a, [u8]> {
        let offset = |line| -> usize {
            let lines = content.lines_with_terminator().take(line);
            lines.map(<[u8]>::len).sum()
        };
        let limit = self.limit.unwrap_or(sizes.page_lines);
        let last = self.first.saturating_add(limit);
        let start = offset(self.first.saturating_sub(SECRET_LINES));
        let end = offset(last.saturating_add(SECRET_LINES));
        match self.redactor.mask(&content[start..end]) {
            Cow::Borrowed(_) => Cow::Borrowed(content),
            Cow::Owned(masked) => [&content[..start], &masked, &content[end..]]
                .concat()
                .into(),
        }
    }

    fn show(
        &self,
        mut reader: impl BufRead,
        total: Option<usize>,
        sizes: Sizes,
    ) -> Result<String, ToolError> {
        let (file, first) = (&self.file, self.first);
        let limit = self.limit.unwrap_or(sizes.page_lines);
        let failure = |error| file.failure("read", &error);
        let head = reader.fill_buf().map_err(failure)?;
        file.require_text(&head[..head.len().min(HEAD_BYTES)])?;
        if head.starts_with(BOM) {
            reader.consume(BOM.len());
        }
        let skipped = skip_lines(&mut reader, first - 1).map_err(failure)?;
        let page = Page::read(&mut reader, first, limit, sizes).map_err(failure)?;
        file.require_text(page.text.as_bytes())?;
        match (page.text.is_empty(), skipped) {
            (false, _) => Ok(page.with_notes(total)),
            (true, 0) => Ok(format!("[{file} is empty.]")),
            (true, last) => Err(ToolError(format!(
                "{file} ends at line {last}. Use a smaller offset."
            ))),
        }
    }
}

/// Returns how many lines there were to skip.
fn skip_lines(reader: &mut impl BufRead, count: usize) -> io::Result<usize> {
    let mut skipped = 0;
    while skipped < count && reader.skip_until(b'\n')? > 0 {
        skipped += 1;
    }
    Ok(skipped)
}

#[derive(Default)]
struct Page {
    text: String,
    /// The first line that is not shown, unless the file ends before it.
    next: Option<usize>,
    /// The first line that is shown only in part.
    cut: Option<usize>,
    width: usize,
    not_utf8: bool,
}

impl Page {
    fn read(
        reader: &mut impl BufRead,
        first: usize,
        limit: usize,
        sizes: Sizes,
    ) -> io::Result<Self> {
        let width = if limit == 1 {
            sizes.lone_line
        } else {
            MAX_LINE_BYTES
        };
        let mut page = Self {
            width,
            ..Self::default()
        };
        let mut line = Vec::new();
        for number in first..usize::MAX {
            if reader.fill_buf()?.is_empty() {
                break;
            }
            if number - first == limit || page.text.len() + width > sizes.page {
                page.next = Some(number);
                break;
            }
            // The extra bytes complete any character that straddles the width.
            line.clear();
            reader.take(width as u64 + 4).read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
            }
            page.push(
                number,
                ByteSlice::lines(&line[..]).next().unwrap_or_default(),
            );
        }
        Ok(page)
    }

    fn push(&mut self, number: usize, line: &[u8]) {
        let line = String::from_utf8_lossy(line);
        let shown = &line[..line.floor_char_boundary(self.width)];
        self.not_utf8 |= matches!(line, Cow::Owned(_)) && shown.contains('\u{fffd}');
        _ = write!(self.text, "{number}\t{shown}");
        if shown.len() < line.len() {
            self.cut.get_or_insert(number);
            self.text += " […]";
        }
        self.text.push('\n');
    }

    fn with_notes(self, total: Option<usize>) -> String {
        let Self {
            mut text, width, ..
        } = self;
        if self.not_utf8 {
            text += "[The file is not UTF-8. Bytes that do not fit are shown as \u{fffd}; \
                edit keeps them if old_text leaves them out.]\n";
        }
        match self.cut {
            Some(line) if width == MAX_LINE_BYTES => {
                text += &format!(
                    "[Long lines are cut at […]. To see more of one, read it alone: \
                     offset {line}, limit 1.]\n"
                );
            }
            Some(line) => {
                text += &format!(
                    "[The line is cut at […]. For the rest, use grep, or bash: \
                     sed -n {line}p FILE | cut -b {width}-]\n"
                );
            }
            None => {}
        }
        if let Some(next) = self.next {
            let rest = total.map_or("goes on".to_owned(), |total| format!("has {total} lines"));
            text += &format!("[The file {rest}. For more, read with offset {next}.]\n");
        }
        text.pop();
        text
    }
}
