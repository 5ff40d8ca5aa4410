//! A filter as it is asked for.

use std::f64::consts::LN_2;

use bloomlab_keys::KeyType;
use bloomlab_theory::{Request, Size, SizingError};

use crate::hash::{DEFAULT_HASH, Hash};
use crate::settings::Settings;

/// All that a backend needs to design a filter.
#[derive(Clone, Debug)]
pub struct Order {
    /// The keys that will be added.
    pub n: u64,
    /// The keys to size for, if not n.
    pub capacity: Option<u64>,
    /// The size, unless the backend has only one.
    pub size: Option<Size>,
    /// Probes per key, or the best number if not given.
    pub k: Option<u32>,
    /// The chosen hash. Backends with their own ignore it.
    pub hash: Hash,
    /// What the keys stand for. Only a filter that takes them as values, and not as bytes, need know.
    pub key_type: KeyType,
    /// The backend's settings.
    pub settings: Settings,
}

impl Order {
    /// A filter for `n` keys, with the default hash and the best k.
    pub fn new(n: u64, size: Size, settings: Settings) -> Self {
        let (hash, key_type) = (DEFAULT_HASH, KeyType::Int);
        Self { n, capacity: None, size: Some(size), k: None, hash, key_type, settings }
    }

    /// What sizing needs of it.
    pub fn request(&self) -> Request {
        Request { n: self.capacity.unwrap_or(self.n), size: self.size, k: self.k }
    }

    /// The rate that it amounts to, for a filter whose only setting is a rate.
    pub fn rate(&self) -> Result<f64, SizingError> {
        let converted = libm::exp(-self.request().bits_per_key()? * LN_2 * LN_2);
        Ok(self.target().unwrap_or(converted))
    }

    /// The rate asked for, if the size is given as one.
    pub fn target(&self) -> Option<f64> {
        if let Some(Size::Rate(rate)) = self.size { Some(rate) } else { None }
    }
}
