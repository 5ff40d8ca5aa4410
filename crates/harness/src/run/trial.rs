//! One trial of the cells that share keys: build, insert, delete, query the members, probe.

use std::ops::Range;

use bloomlab_filters::{Filter, Hasher, Hashing, Region};
use bloomlab_keys::Draw;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::feed::{Feed, KEY_CHUNK, Side, parts};
use super::tally::Tally;
use crate::plan::Cell;
use crate::{Engine, Error};

/// Keys for each call to another program, which answers many requests in one round trip.
const EXTERNAL_CHUNK: u64 = 65_536;

/// The hash seed of a trial. It depends on nothing else, so a cell's counts do not depend on which
/// other cells are run, or where.
pub(crate) fn hash_seed(seed: u64, trial: u64) -> u64 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(trial);
    random.next_u64()
}

/// A filter under test.
struct Subject {
    filter: Box<dyn Filter>,
    /// Which of the trial's hashers it takes digests from. Without one, it takes keys.
    hasher: Option<usize>,
    queries: u64,
}

struct Trial<'a> {
    engine: &'a Engine,
    draw: Draw<'a>,
    subjects: Vec<Subject>,
    hashers: Vec<Hasher>,
    /// Keys hashed before any filter sees them.
    span: u64,
    /// Keys for each call to a filter that takes keys.
    key_chunk: u64,
}

/// Runs trial `number` of each cell, on as many threads as there are feeds.
pub(super) fn run(
    engine: &Engine,
    cells: &[&Cell],
    seed: u64,
    number: u64,
    span: u64,
    feeds: &mut [Feed],
) -> Result<Vec<Tally>, Error> {
    let (n, deleted) = (cells[0].setup.n, cells[0].setup.deleted());
    let mut trial = Trial {
        engine,
        draw: cells[0].population.draw(seed, number),
        subjects: Vec::with_capacity(cells.len()),
        hashers: Vec::new(),
        span,
        key_chunk: if cells[0].setup.backend.info().is_external {
            EXTERNAL_CHUNK
        } else {
            KEY_CHUNK
        },
    };
    let seed = hash_seed(seed, number);
    cells.iter().try_for_each(|cell| trial.add(cell, seed))?;
    feeds.iter_mut().for_each(Feed::reset);

    trial.insert(n, feeds)?;
    trial.erase(deleted, &mut feeds[0]);
    let kept = trial.count(Side::Members, deleted..n, feeds);
    let most_queries = trial.subjects.iter().map(|subject| subject.queries).max().unwrap_or(0);
    let hits = trial.count(Side::Probes, 0..most_queries, feeds);

    let tally = |(index, (cell, subject)): (usize, (&&Cell, &Subject))| {
        let tally = Tally::of_trial(cell, &*subject.filter, hits[index], n - deleted - kept[index]);
        Ok(subject.filter.status().map(|()| tally)?)
    };
    cells.iter().zip(&trial.subjects).enumerate().map(tally).collect()
}

impl Trial<'_> {
    fn add(&mut self, cell: &Cell, seed: u64) -> Result<(), Error> {
        let spec = cell.spec(seed, self.engine.simd);
        let filter = cell.setup.backend.build(&spec)?;
        let hasher = match cell.setup.backend.info().hashing {
            Hashing::Chosen => Some(spec.hasher()),
            Hashing::Own(hash) => Some(spec.own_hasher(hash)),
            Hashing::ChosenPerProbe | Hashing::Internal => None,
        };
        let hasher = hasher.filter(|_| filter.layout().is_some()).map(|hasher| {
            self.hashers.iter().position(|known| *known == hasher).unwrap_or_else(|| {
                self.hashers.push(hasher);
                self.hashers.len() - 1
            })
        });
        self.subjects.push(Subject { filter, hasher, queries: cell.sampling.queries });
        Ok(())
    }

    fn insert(&mut self, n: u64, feeds: &mut [Feed]) -> Result<(), Error> {
        let (draw, progress, threads) = (&self.draw, &self.engine.progress, feeds.len());
        let (mut by_digest, mut by_key): (Vec<_>, Vec<_>) =
            self.subjects.iter_mut().partition(|subject| subject.hasher.is_some());

        for chunk in parts(0..if by_key.is_empty() { 0 } else { n }, self.key_chunk) {
            let keys = feeds[0].keys(draw, Side::Members, chunk);
            for subject in &mut by_key {
                subject.filter.insert_batch(keys);
                subject.filter.status()?;
            }
            progress.advance((keys.len() * by_key.len()) as u64);
        }

        // Threads first share out the hashing, then each sets the bits of its own region.
        let filters = by_digest.len() as u64;
        let regions_each = threads.div_ceil(by_digest.len().max(1));
        let mut regions: Vec<(usize, Region)> = Vec::new();
        for subject in &mut by_digest {
            let layout = subject.filter.layout_mut().zip(subject.hasher);
            let (layout, hasher) = layout.expect("a filter that takes digests has a layout");
            regions.extend(layout.regions(regions_each).into_iter().map(|region| (hasher, region)));
        }
        for step in parts(0..if filters == 0 { 0 } else { n }, self.span * threads as u64) {
            let mut spans: Vec<_> = feeds.iter_mut().zip(parts(step.clone(), self.span)).collect();
            each(threads, &mut spans, |(feed, span)| {
                feed.hash(draw, Side::Members, span.clone(), &self.hashers)
            });
            each(threads, &mut regions, |(hasher, region)| {
                spans.iter().for_each(|(feed, _)| region(feed.digests(*hasher, n)))
            });
            progress.advance((step.end - step.start) * filters);
        }
        Ok(())
    }

    fn erase(&mut self, deleted: u64, feed: &mut Feed) {
        for chunk in parts(0..deleted, KEY_CHUNK) {
            let keys = feed.keys(&self.draw, Side::Members, chunk);
            for subject in &mut self.subjects {
                keys.iter().for_each(|key| _ = subject.filter.erase(key));
            }
            self.engine.progress.advance((keys.len() * self.subjects.len()) as u64);
        }
    }

    /// How many of the keys test present in each filter. Each is asked only its own number of probes.
    fn count(&self, side: Side, range: Range<u64>, feeds: &mut [Feed]) -> Vec<u64> {
        let threads = feeds.len();
        let spans = std::sync::Mutex::new(parts(range, self.span.max(self.key_chunk)));
        let next_span = || spans.lock().expect("no holder panics").next();
        let mut workers: Vec<_> =
            feeds.iter_mut().map(|feed| (feed, vec![0; self.subjects.len()])).collect();
        each(threads, &mut workers, |(feed, present)| {
            while let Some(span) = next_span()
                .filter(|_| self.subjects.iter().all(|subject| subject.filter.status().is_ok()))
            {
                self.count_span(side, span, feed, present);
            }
        });
        (0..self.subjects.len())
            .map(|subject| workers.iter().map(|(_, present)| present[subject]).sum())
            .collect()
    }

    fn count_span(&self, side: Side, span: Range<u64>, feed: &mut Feed, present: &mut [u64]) {
        let end = |subject: &Subject| {
            if side == Side::Probes { subject.queries.min(span.end) } else { span.end }
        };
        let last = |by_digest: bool| {
            let wanting =
                self.subjects.iter().filter(|subject| subject.hasher.is_some() == by_digest);
            wanting.map(end).max().unwrap_or(0).max(span.start)
        };
        if last(true) > span.start {
            feed.hash(&self.draw, side, span.start..last(true), &self.hashers);
            for (subject, present) in self.subjects.iter().zip(&mut *present) {
                if let Some((layout, hasher)) = subject.filter.layout().zip(subject.hasher) {
                    *present += layout.lookup(feed.digests(hasher, end(subject)), None);
                }
            }
        }
        for chunk in parts(span.start..last(false), self.key_chunk) {
            let keys = feed.keys(&self.draw, side, chunk.clone());
            for (subject, present) in self.subjects.iter().zip(&mut *present) {
                if subject.hasher.is_none() && end(subject) > chunk.start {
                    *present += subject
                        .filter
                        .count(keys.slice(0..(end(subject).min(chunk.end) - chunk.start) as usize));
                }
            }
        }
        self.engine.progress.advance(
            self.subjects.iter().map(|subject| end(subject).saturating_sub(span.start)).sum(),
        );
    }
}

/// A trial on one thread must not enter rayon: while it waited, its thread could take up another
/// trial, and memory would no longer be bounded.
fn each<T: Send>(threads: usize, items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    if threads > 1 { items.par_iter_mut().for_each(work) } else { items.iter_mut().for_each(work) }
}
