//! What nearly every backend needs.

pub(super) use bloomlab_keys::KeyType;
pub(super) use bloomlab_simd::SimdLevel;
pub(super) use bloomlab_theory::{Floors, Geometry, Model, Request, Shape, Size, SizingError};

pub(super) use crate::bits::BitArray;
pub(super) use crate::design::{Builtin, Design, Job};
pub(super) use crate::designs::{INDEX, Recipe, Site, by_index};
pub(super) use crate::engine::{Cursor, Index, Layout, Modulo, Scale, Scheme, gather};
pub(super) use crate::error::Error;
pub(super) use crate::hash::{Algorithm, Digest, Hash};
pub(super) use crate::info::{Accepts, Erasing, Hashing, Info, Sizes, System};
pub(super) use crate::order::Order;
pub(super) use crate::settings::{Numbers, Setting, Settings, Value};
pub(super) use crate::traits::{Batch, Builder, Fill, Item, Query};

/// What every static filter gives up.
pub(super) const MUST_BE_REBUILT: &str = "it must be rebuilt to add a key";

/// What every table of fingerprints that can delete gives up.
pub(super) const CAN_FILL_UP: &str = "it can fill up, and may delete only members";

/// A backend's design, or why there is none.
pub(super) type Designed = Result<std::sync::Arc<dyn Design>, Error>;

/// A Bloom layout of any size that takes the chosen hash, through either kind of index.
pub(super) const fn layout(name: &'static str, about: &'static str) -> Info {
    Info { settings: &[INDEX], ..Info::new(name, about) }
}
