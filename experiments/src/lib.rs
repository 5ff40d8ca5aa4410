//! The built-in experiments, embedded so that an installed binary runs them in any folder.

#![forbid(unsafe_code)]

/// Which command runs an experiment when none is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    /// `bloomlab sweep`.
    Default,
    /// `bloomlab sweep --large`.
    Large,
}

/// An experiment file.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Its stem.
    pub name: &'static str,
    /// Its set.
    pub set: Set,
    /// Its TOML.
    pub text: &'static str,
}

macro_rules! embed {
    ($set:ident, $folder:literal, $name:literal) => {
        BuiltIn {
            name: $name,
            set: Set::$set,
            text: include_str!(concat!("../", $folder, $name, ".toml")),
        }
    };
}

/// Every built-in experiment.
pub const EXPERIMENTS: &[BuiltIn] = &[
    embed!(Default, "", "vary-n"),
    embed!(Default, "", "vary-m"),
    embed!(Default, "", "vary-k"),
    embed!(Default, "", "best-k"),
    embed!(Default, "", "hashes"),
    embed!(Default, "", "layouts"),
    embed!(Default, "", "families"),
    embed!(Default, "", "real-filters"),
    embed!(Default, "", "small-filters"),
    embed!(Default, "", "overfilling"),
    embed!(Default, "", "growth"),
    embed!(Default, "", "deletion"),
    embed!(Default, "", "tutorials"),
    embed!(Default, "", "production"),
    embed!(Default, "", "known-failures"),
    embed!(Default, "", "lsm"),
    embed!(Large, "large/", "urls-100m"),
    embed!(Large, "large/", "billion-integers"),
    embed!(Large, "large/", "hash-floor"),
    embed!(Large, "large/", "large-failures"),
];

/// The speed report's timings of each hash, which reports on rates quote. `just bench` writes them.
pub const HASH_COSTS: &[u8] = include_bytes!("../hash-costs.csv");
