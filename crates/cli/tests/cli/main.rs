//! The command line, as a user meets it. One binary, since each costs a link.

#[path = "../common/mod.rs"]
mod common;
mod comparing;
mod folders;
mod gates;
mod imports;
mod inspecting;
mod limits;
mod measuring;
mod planning;
mod printing;
mod refusals;
mod resuming;
mod saved;
mod saved_formats;
mod scratch;
mod settings;
mod shards;
mod theory;
