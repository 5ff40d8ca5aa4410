//! One trial of the cells that share keys: build, insert, delete, query the members, probe.

use std::ops::Range;
use std::sync::Mutex;

use bloomlab_filters::{self as filters, Batch, Builder, Hasher, Job, Query, Region};
use bloomlab_keys::Draw;
use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::feed::{Digester, Feed, Side, parts};
use super::tally::Tally;
use crate::cell::Cell;
use crate::engine::Engine;
use crate::error::Error;

/// The hash seed of a trial. It depends on nothing else, so a cell's counts do not depend on which
/// other cells are run, or where.
pub fn hash_seed(seed: u64, trial: u64) -> u64 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(trial);
    random.next_u64()
}

/// What stays the same through a trial. Its cells all take digests, or all take keys.
struct Trial<'a> {
    engine: &'a Engine,
    cells: &'a [&'a Cell],
    /// The same cells, by the builder that they share. Most have one each.
    nests: Vec<&'a [&'a Cell]>,
    seed: u64,
    hashers: Vec<Digester<'a>>,
    /// Which of those each nest takes digests from.
    hasher_of: Vec<Option<usize>>,
    /// Keys made before any filter sees them.
    span: u64,
}

/// The keys of one filter of each cell.
struct Part<'a> {
    draw: Draw<'a>,
    members: u64,
    /// Which of the trial's probes it can be asked.
    probes: Range<u64>,
}

/// A set of a filter's members, by number. It takes no memory until it has one.
#[derive(Default)]
struct Refused(Vec<u64>);

impl Refused {
    fn insert(&mut self, member: u64) {
        self.0.resize(self.0.len().max(member as usize / 64 + 1), 0);
        self.0[member as usize / 64] |= 1 << (member % 64);
    }

    fn contains(&self, member: u64) -> bool {
        self.0.get(member as usize / 64).is_some_and(|word| word >> (member % 64) & 1 == 1)
    }

    fn len(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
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
    let (first, n) = (cells[0], cells[0].setup.asked.n);
    let draw = first.population.draw(seed, number).on(engine.simd);
    let (seed, mut hashers) = (hash_seed(seed, number), Vec::<Digester>::new());
    let nests: Vec<_> = cells.chunk_by(|a, b| a.nests_with(b)).collect();
    let place_of_hasher = nests.iter().map(|nest| {
        let Cell { design, setup, .. } = nest[0];
        let hasher = Hasher::new(design.hash()?, seed, engine.simd);
        Some(hashers.iter().position(|known| known.hasher == hasher).unwrap_or_else(|| {
            let own = setup.own_hash.as_ref().filter(|_| hasher.hash().is_external);
            hashers.push(Digester { hasher, own: own.zip(Some(setup.keys.source.key_type())) });
            hashers.len() - 1
        }))
    });
    let hasher_of = place_of_hasher.collect();
    let trial = Trial { engine, cells, nests, seed, hashers, hasher_of, span };

    let queries = cells.iter().map(|cell| cell.sampling.queries).max().unwrap_or(0);
    let tallies = match first.keys_per_filter() {
        None => trial.measure(&Part { draw, members: n, probes: 0..queries }, feeds)?,
        // Each small filter is built, asked and dropped in turn, and gets its share of the probes.
        Some(each) => trial.sum_over(parts(0..n, each), feeds, |members, feed| {
            let share =
                |member: u64| (u128::from(queries) * u128::from(member) / u128::from(n)) as u64;
            let probes = share(members.start)..share(members.end);
            let draw = draw.part(members.clone(), probes.clone());
            trial.measure(
                &Part { draw, members: members.end - members.start, probes },
                std::slice::from_mut(feed),
            )
        })?,
    };
    Ok(tallies.into_iter().map(Tally::into_trial).collect())
}

impl Trial<'_> {
    fn measure(&self, part: &Part, feeds: &mut [Feed]) -> Result<Vec<Tally>, Error> {
        feeds.iter_mut().for_each(Feed::reset);
        let job = Job { keys: part.members, seed: self.seed, simd: self.engine.simd };
        let builder = |nest: &&[&Cell]| match nest.split_last().expect("no nest is empty") {
            (only, []) => only.design.builder(job),
            (last, inner) => last.design.nest(job, &inner.iter().map(|it| it.k()).collect_vec()),
        };
        let mut builders: Vec<_> = self.nests.iter().map(builder).try_collect()?;
        let refused = self.insert(part, &mut builders, feeds)?;

        let (first, (deleted, others)) = (self.cells[0], self.cells[0].setup.deleted());
        self.remove(part, Side::Members, 0..deleted, &mut builders, &refused, &mut feeds[0])?;
        let unasked = first.probes()..first.probes() + others;
        self.remove(part, Side::Probes, unasked, &mut builders, &refused, &mut feeds[0])?;

        let finish = |builder: Box<dyn Builder>| match builder.finish() {
            Err(filters::Error::NoSolution) => Ok(None),
            other => other.map(Some),
        };
        let filters: Vec<_> = match feeds.len() {
            1 => builders.into_iter().map(finish).collect::<Result<_, _>>()?,
            _ => builders.into_par_iter().map(finish).collect::<Result<_, _>>()?,
        };

        let members = if first.counts_hits_only { 0..0 } else { deleted..part.members };
        let probes = 0..part.probes.end - part.probes.start;
        let spans = |side, range| parts(range, self.span).map(move |span| (side, span));
        let spans = spans(Side::Members, members).chain(spans(Side::Probes, probes));
        let mut tallies = self.sum_over(spans, feeds, |(side, span), feed| {
            self.ask(part, side, span, &filters, &refused, feed)
        })?;
        let built = filters.iter().zip(&refused).flat_map(|(filter, refused)| {
            let inner = filter.iter().flat_map(|filter| filter.inner()).map(Some);
            inner.chain([filter.as_deref()]).zip(std::iter::repeat(refused))
        });
        for ((tally, cell), (filter, refused)) in tallies.iter_mut().zip(self.cells).zip(built) {
            tally.refused = refused.len();
            tally.add(filter.map_or(Ok(Tally::failure()), |it| Tally::of_filter(cell, it))?);
        }
        Ok(tallies)
    }

    /// Threads first share out the hashing, then each fills its own regions.
    fn insert(
        &self,
        part: &Part,
        builders: &mut [Box<dyn Builder>],
        feeds: &mut [Feed],
    ) -> Result<Vec<Refused>, Error> {
        let (threads, filters) = (feeds.len(), builders.len());
        let mut regions: Vec<(usize, Region, Vec<u64>)> = Vec::with_capacity(filters);
        for (index, builder) in builders.iter_mut().enumerate() {
            let own = builder.regions(threads.div_ceil(filters));
            regions.extend(own.into_iter().map(|region| (index, region, Vec::new())));
        }
        let mut refused: Vec<Refused> = (0..filters).map(|_| Refused::default()).collect();
        for step in parts(0..part.members, self.span * threads as u64) {
            let spans: Vec<_> = feeds.iter_mut().zip(parts(step.clone(), self.span)).collect();
            let spans = each(threads, spans, |(feed, span)| {
                Ok(feed.load(&part.draw, Side::Members, span, &self.hashers)?.0)
            })?;
            each(threads, regions.iter_mut().collect(), |(index, region, declined)| {
                for span in &spans {
                    let mut places = Vec::new();
                    region(span.batch(self.hasher_of[*index], u64::MAX), &mut places)?;
                    declined
                        .extend(places.into_iter().map(|place| span.range.start + place as u64));
                }
                Ok(())
            })?;
            for (index, _, declined) in &mut regions {
                declined.drain(..).for_each(|member| refused[*index].insert(member));
            }
            self.engine.control.advance((step.end - step.start) * self.cells.len() as u64)?;
        }
        Ok(refused)
    }

    /// A member that was refused is not offered for removal: its owner knows that it is not there.
    fn remove(
        &self,
        part: &Part,
        side: Side,
        range: Range<u64>,
        builders: &mut [Box<dyn Builder>],
        refused: &[Refused],
        feed: &mut Feed,
    ) -> Result<(), Error> {
        for span in parts(range, self.span) {
            let (keys, _) = feed.load(&part.draw, side, span.clone(), &self.hashers)?;
            for (index, builder) in builders.iter_mut().enumerate() {
                let batch = keys.batch(self.hasher_of[index], u64::MAX);
                let is_refused = |&place: &usize| {
                    side == Side::Members && refused[index].contains(span.start + place as u64)
                };
                let mut start = 0;
                for end in (0..batch.len()).filter(is_refused).chain([batch.len()]) {
                    builder.remove_all(batch.slice(start..end))?;
                    start = end + 1;
                }
            }
            self.engine.control.advance((span.end - span.start) * builders.len() as u64)?;
        }
        Ok(())
    }

    /// Asks every filter about one span. Each is asked only its own number of probes.
    fn ask(
        &self,
        part: &Part,
        side: Side,
        span: Range<u64>,
        filters: &[Option<Box<dyn Query>>],
        refused: &[Refused],
        feed: &mut Feed,
    ) -> Result<Vec<Tally>, Error> {
        let (keys, answers) = feed.load(&part.draw, side, span.clone(), &self.hashers)?;
        let (mut tallies, mut work) = (Vec::with_capacity(self.cells.len()), 0);
        let tally = |asked: u64, present: u64| match side {
            Side::Probes => Tally::of_probes(present),
            Side::Members => Tally::of_members(asked, present),
        };
        for (index, nest) in self.nests.iter().enumerate() {
            let batch_of = |cell: &Cell| {
                let end = if side == Side::Probes { cell.sampling.queries } else { u64::MAX };
                keys.batch(self.hasher_of[index], end)
            };
            let batch = nest.iter().map(|cell| batch_of(cell)).max_by_key(Batch::len);
            let Some((filter, batch)) =
                filters[index].as_ref().zip(batch.filter(|it| !it.is_empty()))
            else {
                work += batch.map_or(0, |batch| batch.len() as u64);
                tallies.extend(nest.iter().map(|_| Tally::default()));
                continue;
            };
            if nest.len() > 1 {
                let ends = nest.iter().map(|cell| batch_of(cell).len()).collect_vec();
                let counts = ends.iter().zip(filter.count_each(batch, &ends)?);
                tallies.extend(counts.map(|(&asked, present)| tally(asked as u64, present)));
                work += ends.iter().sum::<usize>() as u64;
                continue;
            }

            let (asked, refused) = (batch.len() as u64, &refused[index]);
            let repeats = nest[0].population.repeats().filter(|_| side == Side::Probes);
            let wants_each = repeats.is_some() || side == Side::Members && !refused.0.is_empty();
            answers.resize(if wants_each { batch.len() } else { 0 }, false);
            let present = filter.lookup(batch, wants_each.then_some(&mut answers[..]))?;
            let each = answers.iter().copied().zip(span.clone());
            tallies.push(if let Some(repeats) = repeats {
                let lines = |probe: u64| u128::from(repeats[(part.probes.start + probe) as usize]);
                let mut tally = tally(asked, present);
                tally.traffic = each.filter(|&(hit, _)| hit).map(|(_, probe)| lines(probe)).sum();
                tally
            } else {
                let declined = each.filter(|&(_, member)| refused.contains(member));
                let (count, found) = declined
                    .fold((0, 0), |(count, found), (hit, _)| (count + 1, found + u64::from(hit)));
                tally(asked - count, present - found)
            });
            work += asked;
        }
        self.engine.control.advance(work)?;
        Ok(tallies)
    }

    /// Shares out the items among the feeds' threads, and adds up what they count for each cell.
    fn sum_over<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        feeds: &mut [Feed],
        count: impl Fn(T, &mut Feed) -> Result<Vec<Tally>, Error> + Send + Sync,
    ) -> Result<Vec<Tally>, Error> {
        let add = |mut sums: Vec<Tally>, more: Vec<Tally>| {
            sums.iter_mut().zip(more).for_each(|(sum, more)| sum.add(more));
            sums
        };
        let items = Mutex::new(items);
        let next = || items.lock().expect("no holder panics").next();
        let of_threads = each(feeds.len(), feeds.iter_mut().collect(), |feed| {
            let none = vec![Tally::default(); self.cells.len()];
            std::iter::from_fn(next).try_fold(none, |sums, item| Ok(add(sums, count(item, feed)?)))
        })?;
        Ok(of_threads.into_iter().reduce(add).expect("there is a feed"))
    }
}

/// A trial on one thread must not enter rayon: while it waited, its thread could take up another
/// trial, and memory would no longer be bounded.
fn each<T: Send, U: Send>(
    threads: usize,
    items: Vec<T>,
    work: impl Fn(T) -> Result<U, Error> + Send + Sync,
) -> Result<Vec<U>, Error> {
    if threads > 1 {
        items.into_par_iter().map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}
