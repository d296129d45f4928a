//! From bytes to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use positioned_io::ReadAt;
use rayon::prelude::*;
use yoke::Yoke;

/// Bytes as text: UTF-8, or UTF-16 after a byte-order mark. Other bytes become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The [text](decode_text) of a file, whose lines end in `\n` or `\r\n` whatever they did there.
///
/// # Errors
/// If it cannot be read, or holds over `limit` bytes.
pub fn read_text(path: impl AsRef<Path>, limit: u64) -> io::Result<String> {
    Ok(with_line_feeds(decode_text(&read_file(path.as_ref(), limit)?)).into_owned())
}

/// Excel for the Mac still offers to end lines with `\r` alone.
fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.trim_end().contains('\n') { text } else { text.replace('\r', "\n").into() }
}

/// Text that keeps the bytes it came from, so that a large table is not copied.
pub(crate) struct Text(Yoke<Cow<'static, str>, Vec<u8>>);

impl Text {
    pub fn decode(bytes: Vec<u8>) -> Self {
        Self(Yoke::attach_to_cart(bytes, |bytes| with_line_feeds(decode_text(bytes))))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(Yoke::attach_to_cart(Vec::new(), |_| text.into()))
    }
}

impl Default for Text {
    fn default() -> Self {
        String::new().into()
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0.get()
    }
}

pub(crate) fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    const PIECE: usize = 4 << 20;
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    check_size(length, limit)?;
    // A pipe states no length, and a small file gains nothing from threads.
    if length <= PIECE as u64 {
        return read_up_to(file, length as usize, limit);
    }
    let mut bytes = orelab_memory::buffer(usize::try_from(length).map_err(io::Error::other)?);
    let pieces = bytes.par_chunks_mut(PIECE).enumerate();
    pieces.try_for_each(|(index, piece)| file.read_exact_at((index * PIECE) as u64, piece))?;
    Ok(bytes)
}

pub(crate) fn read_up_to(source: impl Read, expected: usize, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected);
    source.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit).map(|()| bytes)
}

fn check_size(length: u64, limit: u64) -> io::Result<()> {
    let problem = || format!("it is over the limit of {} MiB for such a file", limit >> 20);
    if length > limit {
        Err(io::Error::new(io::ErrorKind::FileTooLarge, problem()))
    } else {
        Ok(())
    }
}
