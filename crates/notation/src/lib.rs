//! Numbers and names as people type them ([`read`], [`list`], [`names`]) and read them ([`show`]).

#![forbid(unsafe_code)]

pub mod list;
pub mod names;
pub mod read;
pub mod show;
