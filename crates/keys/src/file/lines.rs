//! Splitting a stream into lines of bounded length, at LF, CRLF or a lone CR.

use std::io::Read;

use memchr::{memchr2, memrchr2};

use super::problem::Fault;
use super::{FileProblem, MAX_ROW_BYTES};

/// How much is read at a time: few system calls, yet still in cache when it is split.
const READ_BYTES: usize = 1 << 18;

pub(super) struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    /// Where the unread part of `buffer` starts.
    start: usize,
    ended: bool,
    /// The last line ended in CR, so an LF next belongs to that line end.
    after_cr: bool,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), start: 0, ended: false, after_cr: false, number: 0 }
    }

    /// The first whole lines, without consuming them. Call it before [`Self::next`].
    pub(super) fn head(&mut self) -> Result<&[u8], Fault> {
        loop {
            self.read_more()?;
            if self.ended {
                return Ok(&self.buffer);
            }
            if let Some(last_end) = memrchr2(b'\n', b'\r', &self.buffer) {
                return Ok(&self.buffer[..last_end]);
            }
        }
    }

    /// The next line's number, from 1, and its bytes without the line end.
    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<(u64, &[u8])>, Fault> {
        let (len, line_end) = loop {
            let unread = &self.buffer[self.start..];
            if self.after_cr && !unread.is_empty() {
                self.after_cr = false;
                self.start += usize::from(unread[0] == b'\n');
                continue;
            }
            match memchr2(b'\n', b'\r', unread) {
                Some(len) => break (len, Some(unread[len])),
                None if !self.ended => self.read_more()?,
                None if unread.is_empty() => return Ok(None),
                None => break (unread.len(), None),
            }
        };
        let line = &self.buffer[self.start..][..len];
        self.start += len + usize::from(line_end.is_some());
        self.after_cr = line_end == Some(b'\r');
        self.number += 1;
        Ok(Some((self.number, line)))
    }

    fn read_more(&mut self) -> Result<(), Fault> {
        self.buffer.drain(..self.start);
        self.start = 0;
        if self.buffer.len() > MAX_ROW_BYTES {
            return Err(FileProblem::TooLong.at(self.number + 1));
        }
        let buffer = &mut self.buffer;
        buffer.try_reserve(READ_BYTES).map_err(FileProblem::from)?;
        let mut part = self.input.by_ref().take(READ_BYTES as u64);
        self.ended = part.read_to_end(buffer).map_err(FileProblem::from)? < READ_BYTES;
        Ok(())
    }
}

/// `text` without the spaces and byte-order marks around it.
///
/// Spaces outside ASCII, such as a spreadsheet's no-break space, count only in valid UTF-8: in
/// another encoding the same bytes are part of a character.
#[inline]
pub(super) fn trim(text: &[u8]) -> &[u8] {
    match text {
        [] => text,
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => match str::from_utf8(text) {
            Ok(text) => {
                text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').as_bytes()
            }
            Err(_) => without_mark(text).trim_ascii(),
        },
    }
}

/// `text` without a leading UTF-8 byte-order mark.
#[inline]
pub(super) fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
