//! Why a measurement could not be planned or made.

use bloomlab_notation::show::bytes;
use bloomlab_results::{Axis, Skipped};
use bloomlab_theory::SizingError;
use itertools::Itertools;

/// The most members of one filter that is measured.
pub const MAX_N: u64 = 100_000_000_000;

/// The most cells in a plan.
pub const MAX_CELLS: usize = 100_000;

/// Why a measurement could not be planned or made. The message gives the cause, and
/// [`Error::remedy`] the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Error {
    #[error("`{axis}`: {mistake}")]
    Value { axis: Axis, mistake: Mistake },
    #[error("{file}{}: {mistake}", line.map_or(String::new(), |line| format!(", line {line}")))]
    Experiment { file: String, line: Option<usize>, mistake: Mistake },
    #[error("grid {number}: {source}")]
    InGrid { number: usize, source: Box<Error> },
    #[error("the size is given in more than one way")]
    TwoSizes,
    #[error("{0} needs a size")]
    NoSize(String),
    #[error("{backend} cannot be sized like this for n = {n}: {source}")]
    Unsizable { backend: String, n: u64, source: SizingError },
    #[error("{backend}: {reason}")]
    NoFormula { backend: String, reason: String },
    #[error("the generated keys `{0}` have no number of their own")]
    NoCount(String),
    #[error("n must be from 1 to the limit of 1e11 keys, not {0}")]
    BadCount(u64),
    #[error("cannot delete {asked} keys, since there are only {available} to take")]
    TooManyDeleted { asked: u64, available: u64 },
    #[error("trials, queries and the budget must be at least 1")]
    NoWork,
    #[error("a built-in backend has its own formula")]
    ModelWithoutProgram,
    #[error("this experiment measures a program of yours")]
    NoProgram,
    #[error("a column is part of a key file, and there is none")]
    ColumnWithoutFile,
    #[error("a file of probes needs a file of members too, but `{0}` is a generated key set")]
    ProbesWithoutFile(String),
    #[error("only a generated key set has neighbours to probe with")]
    AbsentWithoutKeySet,
    #[error("the plan has more than the limit of {MAX_CELLS} cells; split the experiment")]
    TooManyCells,
    #[error("there is nothing to measure. {}", .0.iter().take(5).map(|skip| format!("{}: {}", skip.what, skip.reason)).join("; "))]
    NothingToMeasure(Vec<Skipped>),
    #[error(
        "{cell}: {trials} trials would repeat one filter, since the keys are fixed and the hash takes no seed"
    )]
    RepeatedTrials { cell: String, trials: u64 },
    #[error("{cell}: {queries} queries per trial would repeat probes; there are {probes}")]
    RepeatedProbes { cell: String, queries: u64, probes: u64 },
    #[error("{cell}: {trials} trials pass the limit of 1e16 key operations for a cell")]
    TooMuchWork { cell: String, trials: u64 },
    #[error("{what} needs {} of memory, and {} is available", bytes(*needed), bytes(*available))]
    Memory { what: String, needed: u64, available: u64 },
    #[error("there can be 1 to {most} threads, not {asked}")]
    BadThreads { asked: usize, most: usize },
    #[error("could not start the threads: {0}")]
    NoThreads(#[from] rayon::ThreadPoolBuildError),
    #[error("shard I/N needs I from 1 to N, and N at most {most}; not {index}/{count}")]
    BadShard { index: usize, count: usize, most: usize },
    #[error("the key file `{0}` was not given")]
    KeyFileMissing(String),
    #[error("the key file {0} has changed: its keys are not those that were measured")]
    KeyFileChanged(String),
    #[error("interrupted")]
    Cancelled,
    #[error(transparent)]
    Keys(#[from] bloomlab_keys::KeyError),
    #[error(transparent)]
    Filter(#[from] bloomlab_filters::Error),
    #[error(transparent)]
    Results(#[from] bloomlab_results::Error),
}

impl Error {
    /// What a filter or a hash of the caller's own failed with, if that is the cause.
    pub fn filter_failure(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        match self {
            Self::Filter(bloomlab_filters::Error::Failed(cause)) => Some(&**cause),
            Self::InGrid { source, .. } => source.filter_failure(),
            _ => None,
        }
    }

    /// What to do about it, with options in backticks, for the caller to spell its own way.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Self::Value { mistake, .. } | Self::Experiment { mistake, .. } => mistake.remedy?,
            Self::InGrid { source, .. } => source.remedy()?,
            Self::TwoSizes => "give only one of `m`, `bits_per_key` and `fpr`",
            Self::NoSize(_) => "give one of `m`, `bits_per_key` and `fpr`",
            Self::NoCount(_) => "give `n`",
            Self::ModelWithoutProgram => "`model` and `block_bits` apply to `exec`",
            Self::NoProgram => "give its command with `exec`",
            Self::ColumnWithoutFile => "give one with `keys`, or leave out `column`",
            Self::ProbesWithoutFile(_) => "give one with `keys`, or leave out `probes`",
            Self::AbsentWithoutKeySet => {
                "leave out `absent`, and give a file's absent keys with `probes`"
            }
            Self::RepeatedTrials { .. } => "use one trial, a seeded hash or generated keys",
            Self::Memory { .. } => "lower `n` or the size, or raise `max_memory`",
            Self::BadThreads { .. } => "correct `threads`",
            Self::BadShard { .. } => "correct `shard`",
            Self::Keys(error) => error.remedy()?,
            Self::Results(error) => error.remedy()?,
            Self::Filter(bloomlab_filters::Error::Failed(cause)) => {
                cause.downcast_ref::<Mistake>()?.remedy?
            }
            _ => return None,
        })
    }
}

/// Something wrong in what a user wrote, or in what their program answered.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}")]
pub struct Mistake {
    /// What is wrong.
    pub reason: String,
    /// See [`Error::remedy`].
    pub remedy: Option<&'static str>,
}

impl Mistake {
    /// The same, with the reason reworded.
    pub(crate) fn map(self, reword: impl FnOnce(String) -> String) -> Self {
        Self { reason: reword(self.reason), ..self }
    }
}

impl<S: Into<String>> From<S> for Mistake {
    fn from(reason: S) -> Self {
        Self { reason: reason.into(), remedy: None }
    }
}
