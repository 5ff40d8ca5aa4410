//! The `bloomlab` command: flags, progress and printing.
//!
//! It is a library so that the Python package can be the same command. That also turns its keyword
//! arguments into a [`Call`], so there is one parser of options, and one [`Answer`] to them.

mod answer;
mod axis_flags;
mod commands;
mod flags;
mod keywords;
mod layout;
mod output;
mod progress;
mod signals;
mod spelling;
mod tables;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;

pub use answer::{Answer, Outcome, Rows};
use commands::Cli;
pub use keywords::{Call, keywords};
use output::note;
pub use spelling::Spelling;

/// Runs a command line, whose first word is the program, and gives its exit status. It takes over
/// the process's signals. `code` is the library that holds bloomlab, if the executable does not.
pub fn main(words: impl IntoIterator<Item = OsString>, code: Option<PathBuf>) -> u8 {
    let Cli { command, mut shared } = Cli::parse_from(words);
    shared.code = code;
    signals::install();
    match command.run(&shared) {
        _ if signals::was_interrupted() => signals::exit_interrupted(),
        Ok(Outcome::Done) => 0,
        Ok(Outcome::FoundSomething) => 1,
        Err(error) => {
            note(format!("error: {}", Spelling::Flags.explain(&error)));
            2
        }
    }
}
