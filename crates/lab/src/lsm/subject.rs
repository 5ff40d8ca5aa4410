//! A backend as a planner sees it: one setting to turn, and the filters that each value gives.

use std::sync::Arc;

use bloomlab_filters::{
    self as filters, DEFAULT_HASH, Design, FINGERPRINT_BITS, KEYS_PER_FILTER, KeyType, Order, Size,
    Sizes, Value,
};
use bloomlab_harness::{self as harness, Catalog, Chosen, EXEC_BACKEND};
use bloomlab_results::{Axis, BackendNote, Grid, Level, Tree};
use bloomlab_theory::lsm::Offer;

use super::policy::Policy;
use crate::error::Error;
use crate::tree_problem::TreeProblem;

/// Settings are in thousandths of a bit, which is as fine as RocksDB takes them.
const ONE_BIT: u32 = 1000;

/// A setting as it is typed.
pub(super) fn typed(setting: u32) -> f64 {
    f64::from(setting) / f64::from(ONE_BIT)
}

#[derive(Clone)]
pub(super) struct Subject(pub Chosen);

/// The filters of one run, as they are asked for.
pub(super) struct Request {
    pub chosen: Chosen,
    pub bits_per_key: Option<f64>,
}

impl Subject {
    pub fn named(text: &str, catalog: &Catalog) -> Result<Self, Error> {
        let wrong = |mistake| harness::Error::Value { axis: Axis::Backend, mistake };
        let (info, settings) = catalog.parse(text).map_err(wrong)?;
        if info.name == EXEC_BACKEND || !info.needs_size(&settings) {
            return Err(TreeProblem::Unsizable(format!("{}{settings}", info.name)).into());
        }
        Ok(Self(catalog.get(text, &Grid::default())?))
    }

    /// The distance between the settings that it takes.
    pub fn step(&self) -> u32 {
        match self.0.backend.info().sizes {
            Sizes::ByBitsPerKey { whole: true } | Sizes::ByFingerprint => ONE_BIT,
            _ => 1,
        }
    }

    pub fn request(&self, level: &Level, setting: u32) -> Request {
        let mut chosen = self.for_level(level);
        if chosen.backend.info().sizes != Sizes::ByFingerprint {
            return Request { chosen, bits_per_key: Some(typed(setting)) };
        }
        chosen.settings.set(&FINGERPRINT_BITS, Value::Number((setting / ONE_BIT).into()));
        Request { chosen, bits_per_key: None }
    }

    /// A level's filters at a setting, if they can be built and take all its keys.
    pub fn offer(&self, level: &Level, setting: u32) -> Option<Offer> {
        let design = self.request(level, setting).design(level.keys).ok()?;
        design.room().is_none_or(|room| room >= level.keys).then(|| Offer {
            bits: design.memory(level.keys).saturating_mul(level.runs),
            rate: design.rate(level.keys).expected,
        })
    }

    /// What it assumes is said of the level with the most keys.
    pub fn note(&self, tree: &Tree) -> BackendNote {
        let largest = tree.levels.iter().max_by_key(|level| level.keys).expect("there are levels");
        BackendNote { name: self.0.to_string(), ..self.for_level(largest).note() }
    }

    /// RocksDB has a filter for each table, so a database's own tables replace the default.
    fn for_level(&self, level: &Level) -> Chosen {
        let (mut chosen, info) = (self.0.clone(), self.0.backend.info());
        let default = filters::Settings::of(info.settings).get(&KEYS_PER_FILTER);
        if let Some(stored) = level.stored.filter(|_| Policy::of(info).is_some())
            && chosen.settings.get(&KEYS_PER_FILTER) == default
        {
            let each = (level.runs * level.keys).div_ceil(stored.tables.max(1));
            chosen.settings.set(&KEYS_PER_FILTER, Value::Number(each));
        }
        chosen
    }
}

impl Request {
    pub fn order(&self, n: u64) -> Order {
        let (size, settings) = (self.bits_per_key.map(Size::BitsPerKey), &self.chosen.settings);
        let (hash, key_type, settings) = (DEFAULT_HASH, KeyType::Int, settings.clone());
        Order { n, capacity: None, size, k: None, hash, key_type, settings }
    }

    pub fn design(&self, n: u64) -> Result<Arc<dyn Design>, filters::Error> {
        self.chosen.backend.design(&self.order(n))
    }
}
