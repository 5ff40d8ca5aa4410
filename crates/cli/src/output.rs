//! Data goes to standard output and notes to standard error. A closed pipe is no error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Result, anyhow};
use clap::ValueEnum;

use crate::answer::{Answer, Outcome, Rows};
use crate::spelling::Spelling;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For reading
    #[default]
    Table,
    /// Every column, at full precision
    Csv,
    /// An array of row objects
    Json,
}

impl Format {
    /// Prints the rows, or for a table whatever `table` gives.
    pub fn print(self, rows: &dyn Rows, table: impl FnOnce() -> String) -> Result<()> {
        print(&match self {
            Self::Table => table().into_bytes(),
            Self::Csv => rows.csv(),
            Self::Json => rows.json().into_bytes(),
        })
    }

    /// Prints an answer and its notes.
    pub fn present(self, answer: &dyn Answer) -> Result<Outcome> {
        self.print(answer.rows(), || answer.text(Spelling::Flags))?;
        if answer.rows().is_empty() && self != Self::Table {
            note(answer.conclusion());
        }
        answer.notes(Spelling::Flags).iter().for_each(note);
        answer.outcome()
    }
}

pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow!("standard output: {error}"))
        }
        _ => Ok(()),
    }
}

pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", printable(&message.to_string()));
}

/// Names come from files and from other people's reports, and must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
