//! One file for each command.

mod adapter;
mod advise;
mod bench;
mod compare;
mod inspect;
mod jobs;
mod list;
mod lsm;
mod measure;
mod saved;
mod sweep;
mod theory;
mod verify;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::answer::{Outcome, Question};
use crate::flags::Shared;
use crate::output;

/// Measures what a Bloom filter really does on your keys, how sure that is, and why.
#[derive(Parser)]
#[command(name = "bloomlab", version, max_term_width = 100, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

const EXAMPLES: &str = "\
Examples:
  bloomlab sweep
  bloomlab measure --backend guava --keys url --n 100k --fpr 1%
  bloomlab advise --n 100M --fpr 1% --keys url

Exit status: 0 done, 1 --fail-on, verify or compare found something, 2 bad input or failure, 130 interrupted.";

/// The commands that give an answer, which a program can also ask for.
#[derive(Subcommand)]
pub enum Study {
    /// Run experiments and write a report for each
    #[command(
        after_help = "Examples:\n  bloomlab sweep\n  bloomlab sweep hashes --quick\n  bloomlab sweep mine.toml --out reports --fail-on worse"
    )]
    Sweep(sweep::Sweep),
    /// Measure a grid of filters against their exact formulas
    #[command(
        after_help = "Examples:\n  bloomlab measure --backend standard,simd-blocked --keys url --n 100k --fpr 1%\n  bloomlab measure --backend guava --keys ids.csv --column id --key-type int --fpr 1e-4 --out ids"
    )]
    Measure(measure::Measure),
    /// Solve a formula for whichever of n, m, k and the rate is left out
    #[command(
        after_help = "Examples:\n  bloomlab theory --model exact --n 10 --m 128 --k 9\n  bloomlab theory --model textbook,blocked --n 100M --m 1.6e9 --k 6..10\n  bloomlab theory --n 3T --fpr 1e-6\n  bloomlab theory --m 64MiB --k 7 --fill 61%"
    )]
    Theory(theory::Theory),
    /// Measure, then find out why a cell misses
    #[command(
        after_help = "Examples:\n  bloomlab diagnose --backend guava --n 100 --fpr 1e-7\n  bloomlab diagnose --exec 'python3 my_filter.py' --keys email --n 10k --fpr 1%"
    )]
    Diagnose(measure::Measure),
    /// Recommend a filter, and check the advice by measuring
    #[command(
        after_help = "Examples:\n  bloomlab advise --n 100M --fpr 1% --keys url\n  bloomlab advise --n 5M --memory 8MiB --static\n  bloomlab advise --n 27000 --fpr 1% --backend parquet\n  bloomlab advise --n 10M..1B --fpr 0.1%"
    )]
    Advise(advise::Advise),
    /// Judge the filters in Parquet files, RocksDB databases and other saved filters
    #[command(
        after_help = "Examples:\n  bloomlab inspect warehouse/events\n  bloomlab inspect part-0.parquet --column user_id --probes absent.txt\n  bloomlab inspect /var/lib/app/db --fpr 2% --fail-on unhealthy --out audit"
    )]
    Inspect(inspect::Inspect),
    /// Share filter memory among the levels of an LSM tree
    #[command(
        after_help = "Examples:\n  bloomlab lsm --levels 4x1M,10M,100M --bits-per-key 10\n  bloomlab lsm --levels 4x1M,10M,100M --memory 64MiB --absent-share 10% --out plan\n  bloomlab lsm --from my-database"
    )]
    Lsm(lsm::Lsm),
    /// Fail if a report is worse than an earlier one
    #[command(
        after_help = "Examples:\n  bloomlab compare last-week today\n  bloomlab compare old/hashes reports/hashes --tolerance 10% > summary.md"
    )]
    Compare(compare::Compare),
}

impl Study {
    pub fn into_question(self) -> Box<dyn Question> {
        match self {
            Self::Sweep(sweep) => Box::new(sweep),
            Self::Measure(measure) => Box::new(measure),
            Self::Theory(theory) => Box::new(theory),
            Self::Diagnose(measure) => Box::new(measure.diagnosing()),
            Self::Advise(advise) => Box::new(advise),
            Self::Inspect(inspect) => Box::new(inspect),
            Self::Lsm(lsm) => Box::new(lsm),
            Self::Compare(compare) => Box::new(compare),
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Study(Box<Study>),
    /// Time inserts and lookups
    #[command(
        after_help = "Examples:\n  bloomlab bench --backend standard,simd-blocked --n 1M --fpr 1%\n  bloomlab bench --suite --out reports/speed"
    )]
    Bench(bench::Timing),
    /// Redraw a report from its saved results
    #[command(after_help = "Example:\n  bloomlab report reports/hashes")]
    Report(saved::Report),
    /// Run a report's experiment again and compare
    #[command(
        after_help = "Examples:\n  bloomlab verify reports/best-k\n  bloomlab verify ids --keys ids.csv"
    )]
    Verify(verify::Verify),
    /// Join the report folders of the shards of one run
    #[command(
        after_help = "Example:\n  bloomlab merge shard-1/hashes shard-2/hashes --out reports/hashes"
    )]
    Merge(saved::Merge),
    /// List backends, hashes, key sets and experiments
    #[command(after_help = "Examples:\n  bloomlab list\n  bloomlab list --format json")]
    List,
    /// Print a program that puts a filter of yours behind --exec
    #[command(
        after_help = "Examples:\n  bloomlab adapter python > my_filter.py\n  bloomlab adapter node > my_filter.mjs\n  bloomlab adapter java > GuavaFilter.java"
    )]
    Adapter {
        /// The language
        #[arg(ignore_case = true)]
        language: adapter::Language,
    },
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  bloomlab completions bash > ~/.local/share/bash-completion/completions/bloomlab"
    )]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let done = |()| Outcome::Done;
        match self {
            Self::Study(study) => {
                let question = study.into_question();
                let answer =
                    shared.in_lab(|lab| question.equip(lab), |lab| question.answer(lab))?;
                shared.format.present(&*answer)
            }
            Self::Verify(verify) => verify.run(shared),
            Self::Bench(bench) => bench.run(shared).map(done),
            Self::Report(report) => report.run(shared).map(done),
            Self::Merge(merge) => merge.run(shared).map(done),
            Self::List => list::run(shared).map(done),
            Self::Adapter { language } => output::print(language.source().as_bytes()).map(done),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "bloomlab", &mut script);
                output::print(&script).map(done)
            }
        }
    }
}
