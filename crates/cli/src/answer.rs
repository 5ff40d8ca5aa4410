//! What a command finds, as a value that can be printed or handed to a program.

use anyhow::Result;
use bloomlab_lab::Lab;
use bloomlab_results::{Record, record, to_csv};
use serde::Serialize;

use crate::spelling::Spelling;

/// A command whose result is rows and a conclusion.
pub trait Question: Send {
    /// Gives the lab whatever the command's own flags add to it.
    fn equip(&self, lab: Lab) -> Lab {
        lab
    }

    fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>>;
}

/// What a command found. Each part is worked out only if it is wanted.
pub trait Answer: Send + Sync {
    /// The rows of `--format csv` and `--format json`.
    fn rows(&self) -> &dyn Rows;

    /// What they come to, in a few sentences.
    fn conclusion(&self) -> String;

    /// All that `--format table` prints.
    fn text(&self, spelling: Spelling) -> String;

    /// The charts of its report, as SVG.
    fn charts(&self) -> Vec<String> {
        Vec::new()
    }

    /// What to know that is in neither the rows nor the text.
    fn notes(&self, _spelling: Spelling) -> Vec<String> {
        Vec::new()
    }

    /// Whether it passes its gates. It is an error if the rows leave out part of what was asked.
    fn outcome(&self) -> Result<Outcome> {
        Ok(Outcome::Done)
    }
}

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Nothing failed a gate.
    Done,
    /// `--fail-on`, `verify` or `compare` found something.
    FoundSomething,
}

impl Outcome {
    pub(crate) fn passing_if(passes: bool) -> Self {
        if passes { Self::Done } else { Self::FoundSomething }
    }
}

/// Rows of one kind.
pub trait Rows {
    /// The names of the columns, which there are even without rows.
    fn columns(&self) -> Vec<String>;

    /// Whether there are none.
    fn is_empty(&self) -> bool;

    /// Every column, at full precision.
    fn csv(&self) -> Vec<u8>;

    /// An array of objects, one to a line.
    fn json(&self) -> String;
}

impl<R: Serialize + Default> Rows for Vec<R> {
    fn columns(&self) -> Vec<String> {
        record(&R::default()).into_iter().map(|(name, _)| name).collect()
    }

    fn is_empty(&self) -> bool {
        self.is_empty()
    }

    fn csv(&self) -> Vec<u8> {
        to_csv(self)
    }

    fn json(&self) -> String {
        let line = |row| serde_json::to_string::<Record>(&record(row)).expect("plain data");
        format!("[{}]\n", self.iter().map(line).collect::<Vec<_>>().join(",\n "))
    }
}
