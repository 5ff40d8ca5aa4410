//! A cell as it is asked for, with its names resolved.

use bloomlab_filters::{Accepts, Erasing, Hash, Hashing, Info, KEYS_PER_FILTER, Order, Value};
use bloomlab_keys::KeyType;
use bloomlab_results::Asked;
use bloomlab_theory::{Shape, Size};

use crate::catalog::Chosen;
use crate::key_files::NamedSource;
use crate::own_hash::OwnHash;

/// One filter on one kind of key.
#[derive(Clone)]
pub struct Setup {
    /// Its value on each axis.
    pub asked: Asked,
    /// The backend and its settings.
    pub chosen: Chosen,
    /// The chosen hash, which only some backends use.
    pub hash: Hash,
    /// The function behind it, if it is not built in.
    pub own_hash: Option<OwnHash>,
    /// The keys, of the type asked for.
    pub keys: NamedSource,
    /// The size to build, if that is not to follow from the size asked for.
    pub shape: Option<Shape>,
    /// Exactly this many trials.
    pub trials: Option<u64>,
    /// Exactly this many queries in each.
    pub queries: Option<u64>,
    /// Key operations that it may spend.
    pub budget: u64,
    /// Whether to find out why it misses.
    pub diagnose: bool,
}

impl Setup {
    /// The facts about its backend.
    pub fn info(&self) -> &Info {
        self.chosen.backend.info()
    }

    /// What its backend is asked for.
    pub fn order(&self) -> Order {
        let Asked { n, capacity, k, .. } = self.asked;
        let (size, k) = match self.shape {
            Some(shape) => (Some(Size::Bits(shape.m)), Some(shape.k)),
            None => (self.asked.size(), k),
        };
        let (key_type, settings) = (self.keys.source.key_type(), self.chosen.settings.clone());
        Order { n, capacity, size, k, hash: self.hash, key_type, settings }
    }

    /// The same filter for `n` keys, with its load and its bits per key kept.
    pub fn scaled(&self, n: u64) -> Self {
        let scale = |count: u64| (count as f64 * n as f64 / self.asked.n as f64).round() as u64;
        let asked = Asked {
            n,
            capacity: self.asked.capacity.map(|capacity| scale(capacity).max(1)),
            m: self.asked.m.map(|m| scale(m).max(1)),
            delete: self.asked.delete.map(scale),
            delete_absent: self.asked.delete_absent.map(scale),
            ..self.asked.clone()
        };
        let shape = self.shape.map(|shape| Shape { m: scale(shape.m).max(1), ..shape });
        Self { asked, shape, ..self.clone() }
    }

    /// The same with one filter for all keys, where its system would have many.
    pub fn uncut(mut self) -> Self {
        self.chosen.settings.set(&KEYS_PER_FILTER, Value::Word("all"));
        self.asked.backend = self.chosen.to_string();
        self
    }

    /// The hash that keys go through. A backend that works on the integer itself has none to name.
    pub fn named_hash(&self) -> Option<Hash> {
        let hashing = self.info().hashing;
        hashing.hash(self.hash).filter(|hash| hashing.is_chosen() || !hash.integers_only)
    }

    /// Whether its hash is known to hide every pattern in the keys.
    pub fn mixes_well(&self) -> bool {
        self.info().hashing.hash(self.hash).is_some_and(|hash| hash.mixes_well)
    }

    /// Whether a second trial would differ from the first, by its keys or by its hash seed.
    pub fn has_fresh_trials(&self) -> bool {
        !self.keys.source.is_fixed() || self.info().hashing.is_chosen() && self.hash.seeded
    }

    /// The members, and the non-members, that are offered for removal.
    pub fn deleted(&self) -> (u64, u64) {
        (self.asked.delete.unwrap_or(0), self.asked.delete_absent.unwrap_or(0))
    }

    /// The keys that the formula counts. Clearing bits has no formula, so it is judged at n.
    pub fn held(&self) -> u64 {
        self.asked.n - if self.info().erasing == Erasing::Safe { self.deleted().0 } else { 0 }
    }

    /// Its filter and keys, for a message.
    pub fn describe(&self) -> String {
        let hash = self.info().hashing.is_chosen().then(|| format!(" with {}", self.hash.name));
        format!("{}{} on {}", self.chosen, hash.unwrap_or_default(), self.keys.name)
    }

    /// Narrows the keys to those that the backend takes, or says why there are none.
    pub fn fit_keys(&mut self) -> Result<(), String> {
        let (info, hash, source) = (*self.info(), self.hash, &self.keys.source);
        let (name, key_type, takes_hash) = (info.name, source.key_type(), info.hashing.is_chosen());
        let is_binary = !matches!(key_type, KeyType::Text | KeyType::Int | KeyType::Double);
        match info.accepts {
            Accepts::Integers | Accepts::Integers32 if key_type != KeyType::Int => {
                Err(format!("{name} takes only integers"))
            }
            Accepts::Text if key_type != KeyType::Text => Err(format!("{name} takes only text")),
            _ if takes_hash && hash.integers_only && key_type != KeyType::Int => {
                Err(format!("{} hashes only integers", hash.name))
            }
            _ if takes_hash && hash.reads_characters && is_binary => {
                Err(format!("{} hashes text and 64-bit numbers, not {key_type}", hash.name))
            }
            _ if matches!(info.hashing, Hashing::ChosenPerProbe) && !hash.seeded => {
                Err(format!("{} is not seeded, so it cannot give k independent hashes", hash.name))
            }
            Accepts::Lines if !source.is_single_line_utf8() => {
                Err("a program takes only keys that are UTF-8 without line breaks".into())
            }
            Accepts::Integers32 => {
                let narrowed = source.within_32_bits();
                self.keys.source =
                    narrowed.ok_or(format!("{name} takes only keys that fit 32 bits"))?;
                self.keys.identity.push_str(" in 32 bits");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
