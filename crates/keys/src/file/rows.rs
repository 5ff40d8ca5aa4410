//! Splitting lines into the cells of a CSV or TSV row.
//!
//! The `csv` crate never rejects its input: a quote left open swallows the rows below it, without
//! bound. Here that is an error, and spaces may surround a quoted cell.

use std::io::Read;

use memchr::memchr;

use super::lines::{Lines, trim, without_mark};
use super::problem::Fault;
use super::{FileProblem, MAX_ROW_BYTES};

/// What separates cells; `None` in a table of one column.
pub(super) type Separator = Option<u8>;

#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    /// The line on which the row starts.
    pub(super) line: u64,
    text: Vec<u8>,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
}

impl Row {
    pub(super) fn width(&self) -> usize {
        self.ends.len()
    }

    /// The cell at `column`, unquoted and trimmed.
    pub(super) fn cell(&self, column: usize) -> &[u8] {
        let start = column.checked_sub(1).map_or(0, |left| self.ends[left]);
        trim(&self.text[start as usize..self.ends[column] as usize])
    }

    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// How many cells are not blank.
    pub(super) fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The width without the blank cells at the end.
    pub(super) fn used_width(&self) -> usize {
        let last = self.cells().rposition(|cell| !cell.is_empty());
        last.map_or(0, |column| column + 1)
    }

    /// Replaces this row by the next one of `lines`. False at their end.
    pub(super) fn read(
        &mut self,
        lines: &mut Lines<impl Read>,
        separator: Separator,
    ) -> Result<bool, Fault> {
        let Some((line, mut rest)) = lines.next()? else {
            return Ok(false);
        };
        rest = without_mark(rest);
        self.line = line;
        self.text.clear();
        self.ends.clear();
        let unclosed = || FileProblem::UnclosedQuote.at(line);
        loop {
            let start = self.text.len();
            let after_cell = match skip_spaces(rest, separator) {
                [b'"', quoted @ ..] => match self.push_quoted(quoted, separator) {
                    Some(after) if ends_cell(after, separator) => after,
                    // As in `"Weird Al" Yankovic`: the quotes are part of the text.
                    Some(_) => {
                        self.text.truncate(start);
                        self.push_plain(rest, separator)
                    }
                    None => loop {
                        if self.text.len() > MAX_ROW_BYTES {
                            return Err(unclosed());
                        }
                        self.text.push(b'\n');
                        let (_, next) = lines.next()?.ok_or_else(unclosed)?;
                        match self.push_quoted(next, separator) {
                            Some(after) if ends_cell(after, separator) => break after,
                            Some(_) => return Err(unclosed()),
                            None => {}
                        }
                    },
                },
                _ => self.push_plain(rest, separator),
            };
            if self.text.len() + self.ends.len() > MAX_ROW_BYTES {
                return Err(FileProblem::TooLong.at(line));
            }
            self.ends.push(self.text.len() as u32);
            match after_cell {
                [_separator, next @ ..] => rest = next,
                [] => return Ok(true),
            }
        }
    }

    /// Appends `text` up to the separator, and returns the rest.
    fn push_plain<'a>(&mut self, text: &'a [u8], separator: Separator) -> &'a [u8] {
        let end = separator.and_then(|separator| memchr(separator, text));
        let (cell, rest) = text.split_at(end.unwrap_or(text.len()));
        self.text.extend_from_slice(cell);
        rest
    }

    /// Appends `text` up to the closing quote, and returns what follows if there is one.
    fn push_quoted<'a>(&mut self, mut text: &'a [u8], separator: Separator) -> Option<&'a [u8]> {
        loop {
            match self.push_plain(text, Some(b'"')) {
                [b'"', b'"', rest @ ..] => {
                    self.text.push(b'"');
                    text = rest;
                }
                [_quote, rest @ ..] => return Some(skip_spaces(rest, separator)),
                [] => return None,
            }
        }
    }
}

fn ends_cell(rest: &[u8], separator: Separator) -> bool {
    rest.first().is_none_or(|&next| Some(next) == separator)
}

fn skip_spaces(text: &[u8], separator: Separator) -> &[u8] {
    let is_space = |&&byte: &&u8| byte.is_ascii_whitespace() && Some(byte) != separator;
    &text[text.iter().take_while(is_space).count()..]
}
