//! One model of a page, written as both Markdown and HTML.
//!
//! All text in the model is plain. Only the two writers know markup, and they escape everything.

mod html;
mod markdown;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::File;
use crate::format::exact_count;

/// A page.
pub struct Document {
    pub title: String,
    /// Whether the folder above it has the index of reports.
    pub has_index: bool,
    pub blocks: Vec<Block>,
}

/// A part of a page.
pub enum Block {
    Heading(String),
    /// The opening paragraph.
    Lead(String),
    Paragraph(Vec<Span>),
    /// A paragraph that is set apart.
    Callout(Tone, Vec<Span>),
    List(Vec<Vec<Span>>),
    /// A shell command on one line.
    Command(String),
    /// Code or options to paste, on any number of lines.
    Listing(String),
    Figure(Figure),
    Table(Table),
}

/// Why a paragraph is set apart.
#[derive(Clone, Copy)]
pub enum Tone {
    Warning,
    Advice,
    Citation,
}

/// A run of text.
pub enum Span {
    Text(String),
    Strong(String),
    /// Fixed text without backticks. Users' text never goes here.
    Code(&'static str),
    /// Text that leads to a file beside the page.
    FileLink(&'static str, String),
    /// A link to a row of the results, counting from 1.
    RowLink(usize),
    /// A title that leads to the page of the same format in a folder.
    ReportLink {
        title: String,
        folder: String,
    },
}

/// A drawn chart.
pub struct Figure {
    pub stem: String,
    pub description: String,
    pub svg: String,
    /// The same chart laid out for a phone.
    pub narrow_svg: String,
    pub png: Vec<u8>,
}

/// Rows under headings.
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<TableRow>,
    /// For the table of results, where they are from. Its rows are numbered, and can be sorted,
    /// filtered and cited.
    pub source: Option<String>,
}

/// A row of a table.
#[derive(Default)]
pub struct TableRow {
    pub cells: Vec<Cell>,
    pub priority: Priority,
    /// The row in words that can be quoted alone.
    pub citation: String,
}

/// Which rows stay when a table is cut: the earlier kinds first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Linked,
    Failing,
    #[default]
    Ordinary,
}

/// A cell of a table.
#[derive(Clone, Default, PartialEq)]
pub struct Cell {
    pub text: String,
    /// What the cell sorts by, if it holds a number.
    pub number: Option<f64>,
    /// A class of the style sheet.
    pub class: Option<&'static str>,
}

impl Document {
    /// Adds a heading and its blocks, unless there are none.
    pub fn section(&mut self, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        let mut blocks = blocks.into_iter().peekable();
        if blocks.peek().is_some() {
            self.blocks.push(Block::Heading(heading.into()));
            self.blocks.extend(blocks);
        }
    }

    /// `README.md`, `index.html` and the images of the figures.
    pub fn into_files(mut self) -> Vec<File> {
        self.keep_linked_rows();
        let file = |name: String, bytes: Vec<u8>| File { name, bytes };
        let mut files = vec![
            file("README.md".into(), markdown::write(&self).into()),
            file("index.html".into(), html::write(&self).into()),
        ];
        for block in self.blocks {
            if let Block::Figure(figure) = block {
                files.push(file(format!("{}.svg", figure.stem), figure.svg.into()));
                files.push(file(format!("{}.png", figure.stem), figure.png));
            }
        }
        files
    }

    fn keep_linked_rows(&mut self) {
        let spans = self.blocks.iter().flat_map(|block| match block {
            Block::Paragraph(spans) | Block::Callout(_, spans) => std::slice::from_ref(spans),
            Block::List(items) => items,
            _ => &[],
        });
        let number = |span: &Span| if let Span::RowLink(n) = span { Some(*n) } else { None };
        let linked = spans.flatten().filter_map(number).collect_vec();
        for block in &mut self.blocks {
            if let Block::Table(Table { rows, source: Some(_), .. }) = block {
                linked.iter().for_each(|n| rows[n - 1].priority = Priority::Linked);
            }
        }
    }
}

impl Block {
    /// A paragraph of plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Paragraph(vec![Span::Text(text.into())])
    }

    /// A list of at most 40 items that says how many it left out, unless there are no items.
    pub fn list(items: impl IntoIterator<Item = Vec<Span>>) -> Option<Self> {
        let mut items = items.into_iter();
        let mut shown: Vec<_> = items.by_ref().take(40).collect();
        let more = items.count() as u64;
        if more > 0 {
            shown.push(vec![Span::Text(format!("{} more are left out.", exact_count(more)))]);
        }
        (!shown.is_empty()).then_some(Self::List(shown))
    }
}

/// Strong words, then plain ones.
pub fn led_by(lead: impl Into<String>, rest: impl AsRef<str>) -> Vec<Span> {
    vec![Span::Strong(lead.into()), Span::Text(format!(" {}", rest.as_ref()))]
}

impl Cell {
    /// A cell of words.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A cell that shows `text` and sorts by `number`.
    pub fn number(number: f64, text: String) -> Self {
        Self { text, number: Some(number), class: None }
    }
}

impl Table {
    /// A small table that sums up.
    pub fn summary(headings: Vec<String>, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let rows =
            rows.into_iter().map(|cells| TableRow { cells, ..TableRow::default() }).collect();
        Self { headings, rows, source: None }
    }

    /// For each column, whether it holds numbers and so is aligned right.
    fn numeric_columns(&self) -> Vec<bool> {
        let numeric =
            |column: usize| self.rows.iter().any(|row| row.cells[column].number.is_some());
        (0..self.headings.len()).map(numeric).collect()
    }

    /// At most `limit` rows in their own order, each with its number, and a note if any are cut.
    fn shown(&self, limit: usize) -> (Vec<(usize, &TableRow)>, Option<String>) {
        let mut rows: Vec<_> = (1..).zip(&self.rows).collect();
        if rows.len() <= limit {
            return (rows, None);
        }
        rows.sort_by_key(|(_, row)| row.priority);
        rows.truncate(limit);
        let has_failures = rows.iter().any(|(_, row)| row.priority == Priority::Failing);
        let choice = if has_failures { ", chosen with failures first" } else { "" };
        rows.sort_by_key(|&(number, _)| number);
        let (limit, all) = (exact_count(limit as u64), exact_count(self.rows.len() as u64));
        (rows, Some(format!("This table shows {limit} of {all} rows{choice}.")))
    }
}

/// Blocks as Markdown that is no page of its own.
pub fn as_markdown(blocks: &[Block]) -> String {
    blocks.iter().map(markdown::block).join("\n\n") + "\n"
}

/// A path segment as a relative URL.
fn url_segment(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(name, ESCAPED).to_string()
}
