//! Data goes to standard output and notes to standard error. A closed pipe is no error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Result, anyhow};
use bloomlab_lab::Error;
use bloomlab_results::{Record, record, to_csv};
use clap::ValueEnum;
use serde::Serialize;

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done,
    FoundSomething,
}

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
    /// Prints the rows, or for a table whatever `table` makes of them.
    pub fn print<R: Serialize + Default>(
        self,
        rows: &[R],
        table: impl FnOnce(&[R]) -> String,
    ) -> Result<()> {
        print(&match self {
            Self::Table => table(rows).into_bytes(),
            Self::Csv => to_csv(rows),
            Self::Json => {
                let lines = rows.iter().map(|row| serde_json::to_string::<Record>(&record(row)));
                format!("[{}]\n", lines.collect::<Result<Vec<_>, _>>()?.join(",\n ")).into_bytes()
            }
        })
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

/// An error's cause and cure, with options spelled as flags.
pub fn explain(error: &anyhow::Error) -> String {
    let cause = match error.downcast_ref() {
        Some(Error::Harness(bloomlab_harness::Error::Value { axis, mistake })) => {
            format!("--{}: {mistake}", axis.flag())
        }
        _ => error.to_string(),
    };
    let Some(remedy) = error.downcast_ref().and_then(Error::remedy) else { return cause };
    let spell = |(place, part): (usize, &str)| match place % 2 {
        0 => part.to_owned(),
        _ => format!("--{}", part.replace('_', "-")),
    };
    let separator = if cause.contains('\n') { "\n" } else { "; " };
    cause + separator + &remedy.split('`').enumerate().map(spell).collect::<String>()
}

/// Names come from files and from other people's reports, and must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
