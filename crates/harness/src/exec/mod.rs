//! A filter written in any language, run as another process.

mod backend;
mod child;
mod protocol;

pub use backend::{EXEC_BACKEND, Program};
pub(crate) use backend::{ExecBackend, INFO};
