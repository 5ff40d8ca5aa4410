//! The filters crate, from outside.

mod common;
mod conformance;
mod families;
mod family_library;
mod family_oracle;
mod hashes;
mod library;
mod oracle;
mod settings;
mod stored;
mod systems;
mod tutorials;
mod vectors;
