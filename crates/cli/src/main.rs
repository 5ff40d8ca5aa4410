//! The `bloomlab` command: flags, progress and printing.

mod axis_flags;
mod commands;
mod flags;
mod layout;
mod output;
mod progress;
mod signals;
mod tables;

use std::process::ExitCode;

use clap::Parser;

use commands::Cli;
use output::{Outcome, note};

fn main() -> ExitCode {
    let cli = Cli::parse();
    signals::install();
    match cli.command.run(&cli.shared) {
        _ if signals::was_interrupted() => signals::exit_interrupted(),
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::FoundSomething) => ExitCode::from(1),
        Err(error) => {
            note(format!("error: {}", output::explain(&error)));
            ExitCode::from(2)
        }
    }
}
