//! A filter written in any language, run as another process.

mod backend;
mod child;
mod program;
mod protocol;

pub use backend::EXEC_BACKEND;
pub(crate) use backend::{ExecBackend, INFO};
pub use program::Program;
