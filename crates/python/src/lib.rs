//! The native half of the Python package, `bloomlab._native`.
//!
//! Options are parsed, and commands run, by the command line's own library. This crate adds what
//! only Python has: keys in memory, a filter or a hash that is a Python object, and Ctrl-C.

#![forbid(unsafe_code)]

mod answer;
mod caller;
mod errors;
mod filter;
mod hash;
mod keys;
mod run;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{answer::Answer, keys::Column, run::run};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const OWN_CODE: &str = bloomlab_results::PYTHON;

    /// Runs the command line, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>, library: PathBuf) -> u8 {
        py.detach(|| bloomlab::main(words, Some(library)))
    }

    /// Each keyword argument of a command, with its help.
    #[pyfunction]
    fn keywords(command: &str) -> Vec<(String, String)> {
        bloomlab::keywords(command)
    }

    /// Whether this names a generated key set.
    #[pyfunction]
    fn is_key_set(name: &str) -> bool {
        bloomlab_keys::KeySet::parse(&bloomlab_notation::names::plain(name)).is_some()
    }
}
