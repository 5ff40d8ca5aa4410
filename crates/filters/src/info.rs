//! The facts about a backend that hold at every size.

use bloomlab_keys::KeyType;

use crate::hash::Hash;
use crate::order::Order;
use crate::settings::{Numbers, Setting, Settings, Value};

/// The setting of every backend that is sized [`Sizes::ByFingerprint`]. Each has its own limit.
pub const FINGERPRINT_BITS: Setting = Setting {
    name: "bits",
    about: "the width of a fingerprint; `auto` takes it from the size or the rate",
    system_name: None,
    numbers: Numbers::Count(1, 64),
    words: &["auto"],
    default: Value::Word("auto"),
};

/// What a backend is and can do.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub about: &'static str,
    /// What can follow its name, as in `parquet:max-bytes=8MiB`.
    pub settings: &'static [Setting],
    /// Where its hash comes from.
    pub hashing: Hashing,
    /// The keys that it takes.
    pub accepts: Accepts,
    /// How integers reach it, unless the user says otherwise.
    pub integers_as: KeyType,
    /// Which sizes it can be asked for.
    pub sizes: Sizes,
    /// What [`Builder::remove`](crate::Builder::remove) does.
    pub erasing: Erasing,
    /// Whether it needs all keys before the first lookup.
    pub is_static: bool,
    /// Whether it takes more memory as keys arrive, so that their number need not be known.
    pub grows: bool,
    /// What it cannot do that a plain Bloom filter can, as a phrase for advice.
    pub gives_up: Option<&'static str>,
    /// Whether advice considers it without being asked to.
    pub is_advised: bool,
    /// How it is best driven.
    pub pace: Pace,
    /// The real system whose bits it reproduces.
    pub system: Option<System>,
}

impl Info {
    /// A Bloom filter of any size that takes any key through the chosen hash.
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            settings: &[],
            hashing: Hashing::Chosen,
            accepts: Accepts::AnyKey,
            integers_as: KeyType::Int,
            sizes: Sizes::Any,
            erasing: Erasing::ClearsBits,
            is_static: false,
            grows: false,
            gives_up: None,
            is_advised: false,
            pace: Pace::NATIVE,
            system: None,
        }
    }

    /// A filter that hashes keys its own way and cannot erase them, such as another library's.
    pub const fn opaque(name: &'static str, about: &'static str) -> Self {
        Self { hashing: Hashing::Internal, erasing: Erasing::Unsupported, ..Self::new(name, about) }
    }

    /// Whether an order must give a size under these settings.
    pub fn needs_size(&self, settings: &Settings) -> bool {
        self.sizes != Sizes::Fixed && settings.number(&FINGERPRINT_BITS).is_none()
    }
}

/// Where a backend's hash comes from.
#[derive(Clone, Copy, Debug)]
pub enum Hashing {
    /// One digest of the chosen hash gives all positions.
    Chosen,
    /// The chosen hash runs once for each position, so it must be seeded.
    ChosenPerProbe,
    /// One digest of a fixed, unseeded hash gives all positions.
    Own(Hash),
    /// It runs a fixed, unseeded hash itself, more than once for each key.
    OwnRepeated(Hash),
    /// It has no separate hash, and a new seed is not known to change it.
    Internal,
}

impl Hashing {
    /// Whether the user chooses the hash.
    pub fn is_chosen(self) -> bool {
        matches!(self, Self::Chosen | Self::ChosenPerProbe)
    }

    /// The hash that is run, given the chosen one.
    pub fn hash(self, chosen: Hash) -> Option<Hash> {
        match self {
            Self::Chosen | Self::ChosenPerProbe => Some(chosen),
            Self::Own(hash) | Self::OwnRepeated(hash) => Some(hash),
            Self::Internal => None,
        }
    }

    /// The same, if one digest of it gives all of a key's positions.
    pub fn digest(self, chosen: Hash) -> Option<Hash> {
        self.hash(chosen).filter(|_| matches!(self, Self::Chosen | Self::Own(_)))
    }
}

/// The keys that a backend takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    /// Integers and bytes.
    AnyKey,
    /// Text.
    Text,
    /// Integers.
    Integers,
    /// Integers that all fit 32 bits, signed or unsigned.
    Integers32,
    /// Integers, and UTF-8 without line breaks.
    Lines,
}

/// Which sizes a backend can be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizes {
    /// Any size and any k.
    Any,
    /// Its setting is a rate, and it chooses k.
    ByRate,
    /// Its setting is bits per key, and it chooses k.
    ByBitsPerKey {
        /// Whether the setting is a whole number.
        whole: bool,
    },
    /// Any size, and no k. Its setting [`FINGERPRINT_BITS`](crate::FINGERPRINT_BITS) can stand in
    /// for a size.
    ByFingerprint,
    /// It has one size for each n.
    Fixed,
}

/// What taking a key out does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Erasing {
    /// The filter, or the system that it stands for, has no such call.
    Unsupported,
    /// It clears the key's bits, and loses other keys.
    ClearsBits,
    /// The filter becomes as if the key had never been added.
    Safe,
}

/// What a backend costs to drive. None of this changes what a trial counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// About how many times longer a key operation takes than in a built-in filter.
    pub slowdown: u64,
    /// The most trials to plan in one batch. The budget does not see what a trial itself costs.
    pub most_trials: u64,
    /// Keys for each call, if it takes keys and not digests.
    pub batch: u64,
    /// Whether each filter ties up a process, so that a worker holds one at most.
    pub is_exclusive: bool,
}

impl Pace {
    /// A filter in this process.
    pub const NATIVE: Self =
        Self { slowdown: 1, most_trials: 131_072, batch: 1024, is_exclusive: false };
}

/// A real system.
#[derive(Clone, Copy, Debug)]
pub struct System {
    /// Its name and version.
    pub version: &'static str,
    /// What the model takes for granted, as a phrase that can follow "assumes".
    pub assumes: fn(&Settings) -> String,
    /// What to give the system to get this filter, ready to paste.
    pub options: fn(&Order) -> String,
    /// Raises the settings that would cap this filter, as far as it needs.
    pub lift_caps: fn(&mut Order),
}
