//! Why a call failed.

use std::path::PathBuf;

use bloomlab_harness as harness;
use bloomlab_results::Axis;

/// Why a call failed. The message gives the cause, and [`Error::remedy`] the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Error {
    #[error(transparent)]
    Harness(#[from] harness::Error),
    #[error(transparent)]
    Results(#[from] bloomlab_results::Error),
    #[error(transparent)]
    Report(#[from] bloomlab_report::Error),
    #[error(transparent)]
    Tree(#[from] crate::tree_problem::TreeProblem),
    #[error("{experiment}: {source}")]
    InExperiment { experiment: String, source: Box<Error> },
    #[error("{0}")]
    UnknownExperiment(String),
    #[error("two experiments are named `{name}`, and would share {}", folder.display())]
    SameName { name: String, folder: PathBuf },
    #[error("{0} has no target to miss")]
    NoTarget(String),
    #[error("deletion is not timed")]
    TimedDeletion,
    #[error("{} holds timings, which never repeat exactly; run the command under its “Reproduce” instead", .0.display())]
    Timings(PathBuf),
    #[error("{} has no report of rates to compare", .0.display())]
    NoRates(PathBuf),
    #[error("{} and {} must be two reports, or two folders of reports", old.display(), new.display())]
    UnlikeFolders { old: PathBuf, new: PathBuf },
    #[error("this report was measured on the file {name}")]
    FileNeeded { name: String, axis: Axis },
    #[error("{} is one of the shards", .0.display())]
    MergeIntoShard(PathBuf),
    #[error("n must be from 1 to the limit of 1e15 keys, not {0}")]
    BadCount(u64),
    #[error("the range of counts runs backwards")]
    BackwardRange,
    #[error("there is nothing to solve for, or too little to go on")]
    Unsolvable,
    #[error("{0}")]
    NoSuchFilter(String),
    #[error(transparent)]
    Stored(#[from] bloomlab_stored::StoredError),
    #[error("{0}")]
    NoStoredColumn(String),
    #[error("no key type gives the values of these columns, so they cannot be asked for keys")]
    NoKeyType,
    #[error("{0} is not one database with tables whose keys can be counted")]
    NoTree(String),
    #[error("a rate must be above 0 and below 1, not {0}")]
    BadRate(f64),
    #[error("{} describes stored files, which it does not hold; run `bloomlab inspect` on them again instead", .0.display())]
    Inspection(PathBuf),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
}

impl From<bloomlab_filters::Error> for Error {
    fn from(error: bloomlab_filters::Error) -> Self {
        Self::Harness(error.into())
    }
}

impl Error {
    /// What a filter or a hash of the caller's own failed with, if that is the cause.
    pub fn filter_failure(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        match self {
            Self::Harness(error) => error.filter_failure(),
            Self::InExperiment { source, .. } => source.filter_failure(),
            _ => None,
        }
    }

    /// What to do about it, with options in backticks, for the caller to spell its own way.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Self::Harness(error) => error.remedy()?,
            Self::Results(error) => error.remedy()?,
            Self::Tree(problem) => problem.remedy()?,
            Self::InExperiment { source, .. } => source.remedy()?,
            Self::Stored(error) => error.remedy()?,
            Self::NoStoredColumn(_) => "correct `column`; that of a key file is `key_column`",
            Self::NoKeyType => "give the stored values themselves, with their `key_type`",
            Self::NoTree(_) => {
                "give the folder that holds its CURRENT file, and any `column` family"
            }
            Self::NoTarget(_) => "size it with `fpr`, or choose another `fail_on`",
            Self::TimedDeletion => "leave out `delete` and `delete_absent`",
            Self::FileNeeded { axis: Axis::Probes, .. } => "give its path with `probes`",
            Self::FileNeeded { .. } => "give its path with `keys`",
            Self::MergeIntoShard(_) => "give `out` a folder of its own",
            Self::Unsolvable => {
                "give two or three of `n`, `m` and `fpr`, with `k` unless all three; or `m`, `k` and `fill`"
            }
            _ => return None,
        })
    }
}
