//! Why a filter could not be built or used.

use bloomlab_theory::SizingError;

/// Why a filter could not be built or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No filter has the size asked for.
    #[error(transparent)]
    Sizing(#[from] SizingError),
    /// The backend, or the system that it stands for, has no such filter.
    #[error("{0}")]
    Unsupported(String),
    /// The system refused the memory.
    #[error("could not allocate {bytes} bytes for a filter: {source}")]
    Memory {
        /// The size asked for.
        bytes: u64,
        /// The system's answer.
        source: std::io::Error,
    },
    /// Two filters place keys differently, so their union would lose keys.
    #[error("the filters differ in size, k, hash or seed")]
    Mismatch,
    /// A static filter found no table for its keys. Another seed may.
    #[error("no table fits these keys")]
    NoSolution,
    /// A library filter had no room for some keys. It still holds all the others.
    #[error("the filter has no room for {} of the keys", refused.len())]
    Full {
        /// The place of each in its batch.
        refused: Vec<usize>,
    },
    /// The filter itself failed, for example because it is another program and that stopped.
    #[error(transparent)]
    Failed(Box<dyn std::error::Error + Send + Sync>),
}
