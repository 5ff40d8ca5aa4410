//! The filters crate, from outside.

mod common;
mod conformance;
mod hashes;
mod library;
mod oracle;
mod settings;
mod systems;
mod tutorials;
mod vectors;
