//! A stored filter under the backends that reproduce its system.

use std::ops::Range;

use bloomlab_filters::{self as filters, SimdLevel, StoredArray, StoredLayout};
use bloomlab_keys::{Key, KeyBuf, Keys};
use bloomlab_stored::{Filter, GuavaStrategy, Kind, Part, Problem, Route, Router};

use super::key_list::KeyList;

/// A filter whose parts are ready to be asked.
pub(super) struct Loaded {
    arrays: Vec<Array>,
    /// Whether a key meets every part, as in a Redis chain, and not just one.
    is_chain: bool,
    pub router: Result<Router, Problem>,
}

enum Array {
    Bits {
        array: StoredArray,
        m: u64,
    },
    /// It gives every key this answer.
    Constant(bool),
}

impl Loaded {
    pub fn new(filter: Filter, simd: SimdLevel) -> Result<Self, Problem> {
        let is_chain = filter.parts.iter().any(|part| matches!(part.kind, Kind::RedisLink { .. }));
        let arrays = filter.parts.into_iter().map(|part| Array::new(&part, simd));
        Ok(Self { arrays: arrays.collect::<Result<_, _>>()?, is_chain, router: filter.router })
    }

    /// About how many distinct keys it holds, if every part shows that.
    pub fn keys(&self) -> Option<f64> {
        let keys = |array: &Array| match array {
            Array::Bits { array, .. } => array.keys(),
            Array::Constant(passes) => (!passes).then_some(0.0),
        };
        self.arrays.iter().map(keys).sum()
    }

    /// The share of absent keys that it passes. A partition meets lookups in proportion to its size.
    pub fn rate(&self) -> f64 {
        let rate = |array: &Array, share| match array {
            Array::Bits { array, .. } => array.rate(share),
            Array::Constant(passes) => f64::from(*passes),
        };
        if self.is_chain {
            return self.arrays.iter().fold(0.0, |sum, link| sum + (1.0 - sum) * rate(link, 1.0));
        }
        let size = |array: &Array| if let Array::Bits { m, .. } = array { Some(*m) } else { None };
        let typical = self.arrays.iter().find_map(size).unwrap_or(1);
        let weight = |array: &Array| size(array).unwrap_or(typical) as f64;
        let total = self.arrays.iter().map(weight).sum::<f64>().max(1.0);
        let weighted = |array| weight(array) * rate(array, weight(array) / total);
        self.arrays.iter().map(weighted).fold(0.0, |sum, part| sum + part) / total
    }

    /// Answers as a point lookup would, for the keys of `list` from `first` on.
    pub fn answer(&self, router: &Router, list: &KeyList, first: usize, answers: &mut [bool]) {
        let places = first..first + answers.len();
        if router.asks_every_part() {
            return self.ask(0..self.arrays.len(), list.slice(places), answers);
        }
        let routes: Vec<Route> = places.map(|place| router.route(list.get(place))).collect();
        let go_together = |a: &Route, b: &Route| match (a, b) {
            (Route::Ask { parts: a, .. }, Route::Ask { parts: b, .. }) => a == b,
            _ => a == b,
        };
        let (mut rest, mut keys) = (answers, KeyBuf::default());
        for run in routes.chunk_by(go_together) {
            let answers = rest.split_off_mut(..run.len()).expect("there is a route for each");
            let Route::Ask { parts, .. } = &run[0] else {
                answers.fill(run[0] == Route::Positive);
                continue;
            };
            keys.clear();
            for route in run {
                if let Route::Ask { key, .. } = route {
                    keys.push(Key::Bytes(key));
                }
            }
            self.ask(parts.clone(), keys.keys(), answers);
        }
    }

    /// A key is positive if any of the parts holds it.
    fn ask(&self, parts: Range<usize>, keys: Keys, answers: &mut [bool]) {
        let Some((first, others)) = self.arrays[parts].split_first() else {
            return answers.fill(false);
        };
        first.ask(keys, answers);
        for array in others {
            let mut more = vec![false; answers.len()];
            array.ask(keys, &mut more);
            answers.iter_mut().zip(more).for_each(|(answer, more)| *answer |= more);
        }
    }
}

impl Array {
    fn new(part: &Part, simd: SimdLevel) -> Result<Self, Problem> {
        let layout = match part.kind {
            Kind::PassesAll => return Ok(Self::Constant(true)),
            Kind::PassesNone => return Ok(Self::Constant(false)),
            Kind::ParquetSplitBlock => StoredLayout::Parquet,
            Kind::Guava { strategy: GuavaStrategy::Mitz64, k } => StoredLayout::Guava { k },
            Kind::Guava { strategy: GuavaStrategy::Mitz32, k } => StoredLayout::GuavaMitz32 { k },
            Kind::Spark { version: 1, k, .. } => StoredLayout::SparkV1 { k },
            Kind::Spark { k, seed, .. } => StoredLayout::Spark { k, seed },
            Kind::LevelDb { k } => StoredLayout::LevelDb { k },
            Kind::RocksDbFastLocal { k } => StoredLayout::RocksDb { k },
            Kind::RocksDbLegacy { k, line_bytes } => StoredLayout::RocksDbLegacy { k, line_bytes },
            Kind::RocksDbRibbon { seed, blocks } => StoredLayout::RocksDbRibbon { seed, blocks },
            Kind::RedisLink { k, .. } => StoredLayout::Redis { k },
        };
        match StoredArray::new(layout, &part.bits, simd) {
            Ok(array) => Ok(Self::Bits { array, m: part.m() }),
            Err(filters::Error::Memory { .. }) => Err(Problem::TooLarge("the filter")),
            Err(_) => Err(Problem::Unsupported("the filter's k or size of block")),
        }
    }

    fn ask(&self, keys: Keys, answers: &mut [bool]) {
        match self {
            Self::Bits { array, .. } => _ = array.lookup(keys, Some(answers)),
            Self::Constant(passes) => answers.fill(*passes),
        }
    }
}
