//! A filter that grows: when its newest link has counted its capacity, it opens another. A key that
//! already tests present is dropped, and does not count.

use std::sync::{Arc, OnceLock};

use bloomlab_simd::SimdLevel;
use bloomlab_theory::{Floors, Formula, Model, Rate, Shape, wrongly_dropped};

use crate::bits::BitArray;
use crate::design::{Design, Job};
use crate::engine::{Bloom, Layout};
use crate::error::Error;
use crate::hash::Hash;
use crate::traits::{Batch, Builder, Fill, Item, Query};

/// Keys checked against the older links at a time. What follows a new link is checked again.
const CHUNK: usize = 1024;

/// The keys between a prefetch in the newest link and the insert that it serves.
const AHEAD: usize = 8;

/// One Bloom filter of a chain.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub capacity: u64,
    pub shape: Shape,
}

impl Link {
    fn formula(self, model: Model) -> Formula {
        Formula::new(model, self.shape.m, self.shape.k)
    }

    /// The keys that must reach it to fill it, given that it drops its own false positives.
    fn keys_to_fill(self) -> u64 {
        let rate = |held| self.formula(Model::Classic).rate(held);
        (0..6).fold(self.capacity, |keys, _| {
            self.capacity + wrongly_dropped(keys, rate).round() as u64
        })
    }
}

/// A chain's design. Once its last link is full, it refuses keys.
pub(crate) struct Chain<L> {
    links: Arc<[Link]>,
    /// [`Link::keys_to_fill`] and the rate then, worked out only for links that are reached.
    when_full: Vec<OnceLock<(u64, Rate)>>,
    hash: Hash,
    floors: Floors,
    layout: fn(Shape, SimdLevel) -> L,
}

impl<L: Layout> Chain<L> {
    /// There must be a link.
    pub(crate) fn new(
        links: Vec<Link>,
        hash: Hash,
        floors: Floors,
        layout: fn(Shape, SimdLevel) -> L,
    ) -> Self {
        let when_full = vec![OnceLock::new(); links.len()];
        Self { links: links.into(), when_full, hash, floors, layout }
    }

    /// An empty filter.
    pub(crate) fn start(&self, simd: SimdLevel) -> Result<Links<L>, Error> {
        Links::new(self.links.clone(), self.layout, simd)
    }

    /// Each link in use after `n` keys, with the keys that have reached it and its own rate.
    fn loads(&self, n: u64) -> Vec<(Link, u64, Rate)> {
        let (mut loads, mut left) = (Vec::new(), n as f64);
        for (&link, when_full) in self.links.iter().zip(&self.when_full) {
            let loaded = |keys| (keys, self.floors.rate(link.formula(Model::Exact), keys));
            let full = || *when_full.get_or_init(|| loaded(link.keys_to_fill()));
            let arriving = left.round() as u64;
            let is_last = arriving <= link.capacity || arriving <= full().0;
            let (keys, rate) = if is_last { loaded(arriving) } else { full() };
            loads.push((link, keys, rate));
            if is_last {
                break;
            }
            left = (left - keys as f64) * (1.0 - rate.ideal);
        }
        loads
    }
}

impl<L: Layout> Design for Chain<L> {
    fn model(&self) -> &'static str {
        if self.links.len() == 1 { Model::Exact.name() } else { "chain" }
    }

    fn hash(&self) -> Option<Hash> {
        Some(self.hash)
    }

    fn memory(&self, n: u64) -> u64 {
        self.loads(n).iter().map(|(link, ..)| link.shape.m).sum()
    }

    fn rate(&self, n: u64) -> Rate {
        self.loads(n).iter().fold(Rate::default(), |all, &(.., rate)| all.or(rate))
    }

    fn variance(&self, n: u64) -> f64 {
        let mean = self.rate(n).ideal.max(f64::MIN_POSITIVE);
        let part = |(link, keys, rate): (Link, u64, Rate)| {
            let weight = rate.ideal / mean;
            weight * weight * link.formula(Model::Exact).variance(keys)
        };
        self.loads(n).into_iter().map(part).sum()
    }

    fn formula(&self, n: u64) -> Option<Formula> {
        (n <= self.links[0].capacity).then(|| self.links[0].formula(Model::Exact))
    }

    fn k(&self, n: u64) -> Option<u32> {
        (self.loads(n).len() == 1).then_some(self.links[0].shape.k)
    }

    fn room(&self) -> Option<u64> {
        Some(self.links.iter().map(|link| link.capacity).fold(0, u64::saturating_add))
    }

    fn footprint(&self, n: u64) -> u64 {
        let mut left = n;
        let reached = self.links.iter().take_while(|link| {
            let is_reached = left > 0;
            left = left.saturating_sub(link.capacity);
            is_reached
        });
        reached.map(|link| BitArray::footprint(link.shape.m)).sum()
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        let mut chain = self.start(job.simd)?;
        // Dropping a key that tests present changes no bit, so one link can take its keys in batches.
        Ok(match job.keys <= self.links[0].capacity {
            true => Box::new(chain.open.remove(0)),
            false => Box::new(chain),
        })
    }
}

/// The links that are open.
#[derive(Clone)]
pub(crate) struct Links<L> {
    plan: Arc<[Link]>,
    layout: fn(Shape, SimdLevel) -> L,
    simd: SimdLevel,
    open: Vec<Bloom<L>>,
    /// The keys that the newest link can still count.
    room: u64,
}

impl<L: Layout> Links<L> {
    fn new(
        plan: Arc<[Link]>,
        layout: fn(Shape, SimdLevel) -> L,
        simd: SimdLevel,
    ) -> Result<Self, Error> {
        let mut links = Self { plan, layout, simd, open: Vec::new(), room: 0 };
        links.grow()?;
        Ok(links)
    }

    /// Adds one key, and says whether it already tested present, or `None` if it is refused.
    pub(crate) fn insert(&mut self, item: Item) -> Result<Option<bool>, Error> {
        if self.open.iter().rev().any(|link| link.check(item)) {
            return Ok(Some(true));
        }
        if self.room == 0 && !self.grow()? {
            return Ok(None);
        }
        self.room -= 1;
        Ok(self.open.last_mut().map(|newest| newest.mark(item)))
    }

    /// Goes back to one empty link.
    pub(crate) fn clear(&mut self) {
        self.open.truncate(1);
        self.open[0].bits.reset();
        self.room = self.plan[0].capacity;
    }

    /// The keys that it has counted.
    pub(crate) fn counted(&self) -> u64 {
        self.plan[..self.open.len()].iter().map(|link| link.capacity).sum::<u64>() - self.room
    }

    /// Opens the next link, and says whether there was one.
    fn grow(&mut self) -> Result<bool, Error> {
        let Some(&Link { capacity, shape }) = self.plan.get(self.open.len()) else {
            return Ok(false);
        };
        let layout = (self.layout)(shape, self.simd);
        self.open.push(Bloom { bits: BitArray::new(shape.m)?, layout });
        self.room = capacity;
        Ok(true)
    }

    /// Adds keys until one finds the newest link full, and returns that key's place.
    fn fill_newest(&mut self, chunk: Batch) -> Option<usize> {
        let (newest, older) = self.open.split_last_mut().expect("a link is open");
        let known = any_of(older, chunk);
        let unknown = || chunk.items().enumerate().filter(|&(place, _)| !known[place]);
        let mut ahead = unknown().skip(AHEAD);
        for (place, item) in unknown() {
            if let Some((_, soon)) = ahead.next() {
                newest.layout.approach(&newest.bits, soon);
            }
            if self.room > 0 {
                self.room -= u64::from(!newest.mark(item));
            } else if !newest.check(item) {
                return Some(place);
            }
        }
        None
    }
}

/// Whether each key of a chunk tests present in any of the links.
fn any_of<L: Layout>(links: &[Bloom<L>], chunk: Batch) -> [bool; CHUNK] {
    let (mut any, mut own) = ([false; CHUNK], [false; CHUNK]);
    for link in links {
        link.layout.check_all(&link.bits, chunk, Some(&mut own[..chunk.len()]));
        any.iter_mut().zip(&own).for_each(|(any, own)| *any |= own);
    }
    any
}

impl<L: Layout> Builder for Links<L> {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error> {
        let mut start = 0;
        while start < batch.len() {
            let chunk = batch.slice(start..start + CHUNK);
            match self.fill_newest(chunk) {
                None => start += chunk.len(),
                Some(place) if self.grow()? => start += place,
                Some(place) => {
                    let known = any_of(&self.open, chunk);
                    refused
                        .extend((place..chunk.len()).filter(|&at| !known[at]).map(|at| start + at));
                    start += chunk.len();
                }
            }
        }
        Ok(())
    }

    fn add_one(&mut self, item: Item) -> Result<(), Error> {
        self.insert(item).map(drop)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl<L: Layout> Query for Links<L> {
    fn lookup(&self, batch: Batch, mut answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let mut present = 0;
        for start in (0..batch.len()).step_by(CHUNK) {
            let chunk = batch.slice(start..start + CHUNK);
            let found = &any_of(&self.open, chunk)[..chunk.len()];
            present += found.iter().map(|&found| u64::from(found)).sum::<u64>();
            if let Some(answers) = &mut answers {
                answers[start..][..found.len()].copy_from_slice(found);
            }
        }
        Ok(present)
    }

    fn contains(&self, item: Item) -> Result<bool, Error> {
        Ok(self.open.iter().rev().any(|link| link.check(item)))
    }

    fn memory(&self) -> u64 {
        self.open.iter().map(Query::memory).sum()
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        let ones = self.open.iter().map(|link| link.bits.ones()).sum();
        Ok(Some(Fill { ones, positions: self.memory() }))
    }

    fn arrays(&self) -> Vec<&BitArray> {
        self.open.iter().map(|link| &link.bits).collect()
    }
}
