//! The built-in experiments of bloomlab.
