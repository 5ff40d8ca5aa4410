//! The `bloomlab` command: flags, progress and printing.

mod commands;
mod flags;
mod job;
mod layout;
mod output;
mod progress;
mod publish;
mod signals;
mod tables;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use output::note;

/// Measures what a Bloom filter really does on your keys, how sure that is, and why.
#[derive(Parser)]
#[command(name = "bloomlab", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: flags::Shared,
}

const EXAMPLES: &str = "\
Examples:
  bloomlab sweep
  bloomlab measure --backend guava --keys url --n 100k --fpr 1%
  bloomlab advise --n 100M --fpr 1% --keys url

Exit status: 0 done, 1 --fail-on or verify found something, 2 bad input or failure, 130 interrupted.";

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done,
    FoundSomething,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    signals::install();
    match cli.command.run(&cli.shared) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::FoundSomething) => ExitCode::from(1),
        Err(error) => {
            note(format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}
