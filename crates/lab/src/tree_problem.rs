//! Trees that cannot be planned.

use bloomlab_harness::MAX_N;
use bloomlab_results::Tree;

const MOST_LEVELS: usize = 32;
const MOST_BACKENDS: usize = 32;

/// At 100 bits for each, their memory is still a whole number in a float.
const MOST_KEYS: u64 = 10_000_000_000_000;

/// Why a tree cannot be planned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields are")]
pub enum TreeProblem {
    #[error("a tree has from 1 to {MOST_LEVELS} levels, not {0}")]
    Levels(usize),
    #[error("level {0} needs at least one run, of 1 to the limit of 1e11 keys")]
    Level(u32),
    #[error("the tree has more than the limit of 1e13 keys")]
    Keys,
    #[error("the share of absent lookups must be from 0 to 1, not {0}")]
    AbsentShare(f64),
    #[error("bits per key must be a number above 0, not {0}")]
    BitsPerKey(f64),
    #[error("the memory is given in more than one way")]
    TwoMemories,
    #[error("no memory is given for the filters, and there are none on disk to take it from")]
    NoMemory,
    #[error("there are more than the limit of {MOST_BACKENDS} backends")]
    Backends,
    #[error("the size of {0} is not bloomlab's to choose, so there is nothing to plan")]
    Unsizable(String),
}

impl TreeProblem {
    /// What to do about it, with options in backticks.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Self::Levels(_) => "list them in `levels`, newest first, such as 4x1M,10M,100M",
            Self::TwoMemories | Self::NoMemory => "give one of `bits_per_key` and `memory`",
            Self::Unsizable(_) => "give a Bloom or ribbon `backend`, without a size of its own",
            _ => return None,
        })
    }
}

pub(crate) fn check(tree: &Tree) -> Result<(), TreeProblem> {
    let mut levels = tree.levels.iter();
    if !(1..=MOST_LEVELS).contains(&levels.len()) {
        Err(TreeProblem::Levels(levels.len()))
    } else if let Some(level) = levels.find(|it| it.runs == 0 || !(1..=MAX_N).contains(&it.keys)) {
        Err(TreeProblem::Level(level.number))
    } else if tree.keys() > MOST_KEYS {
        Err(TreeProblem::Keys)
    } else if !(0.0..=1.0).contains(&tree.absent_share) {
        Err(TreeProblem::AbsentShare(tree.absent_share))
    } else if let Some(bits) = tree.bits_per_key.filter(|bits| !bits.is_finite() || *bits <= 0.0) {
        Err(TreeProblem::BitsPerKey(bits))
    } else if tree.bits_per_key.is_some() && tree.memory.is_some() {
        Err(TreeProblem::TwoMemories)
    } else if tree.backend.len() > MOST_BACKENDS {
        Err(TreeProblem::Backends)
    } else {
        tree.bits().map(drop).ok_or(TreeProblem::NoMemory)
    }
}
