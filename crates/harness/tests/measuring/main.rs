//! Plans and measurements, from outside. Every run is seeded.

mod absent;
mod certainty;
mod common;
mod key_types;
mod nests;
mod parsers;
mod statistics;
mod systems;
