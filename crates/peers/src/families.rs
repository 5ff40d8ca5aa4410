//! Cuckoo, ribbon and fuse filters, ours and other crates', as a worker times them.

use anyhow::{Context, Result};
use bloomlab_filters::{Job, Keyed, Keys, Order, Query, Settings, SimdLevel, Size, backend, hash};
use cuckoofilter::CuckooFilter;
use pleat::filter::StdRibbon;
use rustc_hash::FxHasher;
use xorf::{BinaryFuse8, Filter};

use crate::library::{Library, integer_hash};

/// A filter that is made anew from all of its keys.
pub struct Rebuilt<F, B> {
    filter: Option<F>,
    build: B,
}

pub fn rebuilt<F, B: Fn(&[u64]) -> F>(build: B) -> Result<Rebuilt<F, B>> {
    Ok(Rebuilt { filter: None, build })
}

pub fn ours(name: &str, keys: &[u64], simd: SimdLevel) -> Result<Keyed<dyn Query>> {
    let backend = backend(name).context("a backend")?;
    let info = bloomlab_filters::Backend::info(backend);
    let settings = Settings::parse(info.settings, if name == "fuse8" { "" } else { "bits=8" });
    let settings = settings.map_err(anyhow::Error::msg)?;
    let n = keys.len() as u64;
    // The static filters mix each digest again, so like their peers they take integers as they are.
    let hash = if info.is_static { hash("identity").context("a hash")? } else { integer_hash() };
    let order = Order { size: None, hash, ..Order::new(n, Size::Bits(0), settings) };
    let design = bloomlab_filters::Backend::design(backend, &order)?;
    let mut filter = Keyed::new(&*design, Job { keys: n, seed: 1, simd })?;
    filter.add(Keys::Unsigned(keys))?;
    Ok(filter.finish()?)
}

pub fn cuckoo(keys: &[u64]) -> CuckooFilter<FxHasher> {
    let mut filter = CuckooFilter::with_capacity(keys.len());
    keys.iter().for_each(|key| _ = filter.add(key));
    filter
}

/// What a finished filter answers.
pub trait Asked {
    fn has(&self, key: u64) -> bool;

    fn has_all(&self, keys: &[u64], answers: &mut [bool]) {
        keys.iter().zip(answers).for_each(|(&key, answer)| *answer = self.has(key));
    }
}

impl Asked for Keyed<dyn Query> {
    fn has(&self, key: u64) -> bool {
        self.contains(key.into()).expect("a built-in filter answers")
    }

    fn has_all(&self, keys: &[u64], answers: &mut [bool]) {
        self.lookup(Keys::Unsigned(keys), Some(answers)).expect("a built-in filter answers");
    }
}

impl Asked for CuckooFilter<FxHasher> {
    fn has(&self, key: u64) -> bool {
        self.contains(&key)
    }
}

impl Asked for StdRibbon<8> {
    fn has(&self, key: u64) -> bool {
        self.contains(key)
    }

    fn has_all(&self, keys: &[u64], answers: &mut [bool]) {
        self.contains_batch(keys, answers);
    }
}

impl Asked for BinaryFuse8 {
    fn has(&self, key: u64) -> bool {
        self.contains(&key)
    }
}

impl<F: Asked, B: Fn(&[u64]) -> F> Library for Rebuilt<F, B> {
    fn insert(&mut self, _key: u64) {
        unreachable!("it is only asked for whole builds");
    }

    #[inline(always)]
    fn contains(&self, key: u64) -> bool {
        self.filter.as_ref().is_some_and(|filter| filter.has(key))
    }

    fn insert_all(&mut self, keys: &[u64]) {
        self.filter = Some((self.build)(keys));
    }

    fn contains_all(&self, keys: &[u64], answers: &mut [bool]) {
        self.filter.iter().for_each(|filter| filter.has_all(keys, answers));
    }
}
