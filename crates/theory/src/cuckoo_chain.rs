//! RedisBloom's chain of cuckoo tables, followed in the mean from its first key to its last.
//!
//! A key lands in a bucket that is about uniform among those with room. So a table's buckets are
//! loaded as a Poisson count that is cut off at the bucket's size, and one number describes it.
//! A table is added when an eviction walk fails, whose hazard rises with the load.

use libm::{exp, expm1, log1p, pow, sqrt};

use crate::MAX_BITS;
use crate::fingerprint::occupancy_variance;

/// The summed hazard by the mean time of a failure, where the hazard grows exponentially: e^−γ.
const USUAL_HAZARD: f64 = 0.5615;

/// A filter of one-byte fingerprints that adds a table whenever a key finds no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CuckooChain {
    /// The buckets of the first table: a power of two.
    pub buckets: u64,
    /// The slots in a bucket.
    pub slots: u64,
    /// The evictions that an insert tries.
    pub moves: u64,
    /// Each table's size over that of the one before. With 0, a key without room is refused.
    pub expansion: u64,
}

/// What to expect of a [`CuckooChain`] at every number of keys.
#[derive(Clone, Debug)]
pub struct CuckooCourse {
    chain: CuckooChain,
    points: Vec<Point>,
    /// The failures that add the second table, the third, and so on.
    failures: Vec<Failure>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Point {
    offered: f64,
    /// The sum over the keys held of the first table's buckets over those of the key's own table.
    weight: f64,
}

/// When a walk first fails: a Weibull time that starts with the table before.
#[derive(Clone, Copy, Debug)]
struct Failure {
    start: f64,
    usual: Point,
    steepness: f64,
}

impl Failure {
    fn chance_by(self, n: f64) -> f64 {
        let progress = (n - self.start).max(0.0) / (self.usual.offered - self.start);
        -expm1(-USUAL_HAZARD * pow(progress, self.steepness))
    }

    fn deviation(self) -> f64 {
        (self.usual.offered - self.start) * 1.28 / self.steepness
    }
}

/// A table, by the mean of its Poisson count.
#[derive(Clone, Copy)]
struct Filling {
    buckets: f64,
    count: f64,
}

impl CuckooChain {
    /// The values of a fingerprint.
    pub const FINGERPRINTS: u64 = 255;
    /// With this many tables, every key is refused.
    pub const MOST_TABLES: usize = 32;

    /// The buckets of a table, unless there can be no such table.
    pub fn buckets_of(self, table: usize) -> Option<u64> {
        let buckets = self.buckets.checked_mul(self.expansion.checked_pow(table as u32)?)?;
        let fits = (1..=MAX_BITS / 8 / self.slots).contains(&buckets);
        (fits && table < Self::MOST_TABLES).then_some(buckets)
    }

    /// Follows it to its end, in a few milliseconds at the usual bucket sizes.
    pub fn course(self) -> CuckooCourse {
        let mut course =
            CuckooCourse { chain: self, points: vec![Point::default()], failures: Vec::new() };
        let mut tables = Vec::new();
        while let Some(buckets) = self.buckets_of(tables.len())
            && tables.len() + 1 < Self::MOST_TABLES
        {
            tables.push(Filling { buckets: buckets as f64, count: 0.0 });
            self.fill_newest(&mut tables, &mut course);
        }
        course
    }

    /// Adds keys in small steps until a table is added or, if none can be, until this one is full.
    fn fill_newest(self, tables: &mut [Filling], course: &mut CuckooCourse) {
        let (newest, older) = tables.split_last_mut().expect("there is a table");
        let mut point = *course.points.last().expect("it starts at no keys");
        let (start, first, slots) = (point.offered, self.buckets as f64, self.slots as f64);
        let (mut summed_hazard, mut older_full) = (0.0, [0.0; Self::MOST_TABLES]);
        let (mut overflowed, mut walked) = (f64::MIN_POSITIVE, f64::MIN_POSITIVE);
        loop {
            let step = (sqrt(slots) / 40.0).max(newest.count / 200.0);
            let (full, load) = self.full_and_load(newest.count + step / 2.0);
            // Until some buckets are full, no key reaches the older tables.
            let older = if full > 1e-6 { &mut *older } else { &mut [] };
            let mut walking = full * full;
            for (table, full) in older.iter().zip(&mut older_full) {
                *full = self.full_and_load(table.count).0;
                walking *= *full * *full;
            }
            (overflowed, walked) = (overflowed + full * full, walked + walking);
            let spared = 1.0 - walked / overflowed;
            let hazard = walking * self.walk_failure(newest.buckets, full, load, spared);
            let refused = if self.expansion == 0 { hazard } else { 0.0 };
            let landing = 1.0 - full * full + walking - refused;
            let offered = newest.buckets * (1.0 - full) * step / landing;

            let is_spent = full > 1.0 - 1e-9;
            let to_failure = (USUAL_HAZARD - summed_hazard) / (hazard * offered);
            let fails = summed_hazard < USUAL_HAZARD && (to_failure <= 1.0 || is_spent);
            let share = if fails { to_failure.min(1.0) } else { 1.0 };
            let offered = if is_spent { 1.0 } else { offered * share };
            summed_hazard = if fails { USUAL_HAZARD } else { summed_hazard + hazard * offered };

            newest.count += step * share;
            point.offered += offered;
            point.weight += offered * landing * first / newest.buckets;
            let mut arriving = offered * full * full;
            for (table, &full) in older.iter_mut().zip(&older_full).rev() {
                let before = self.full_and_load(table.count).1;
                table.count += arriving * (1.0 + full) / table.buckets;
                let taken = (self.full_and_load(table.count).1 - before) * slots * table.buckets;
                point.weight += taken * first / table.buckets;
                arriving = (arriving - taken).max(0.0);
            }
            course.points.push(point);
            if fails {
                let steepness = (hazard * (point.offered - start) / USUAL_HAZARD).max(1.0);
                course.failures.push(Failure { start, usual: point, steepness });
            }
            if is_spent || (fails && self.expansion > 0) {
                return;
            }
        }
    }

    /// The share of a table's buckets that are full, and of its slots.
    fn full_and_load(self, count: f64) -> (f64, f64) {
        let (mut chance, mut with_room, mut empty) = (exp(-count), 0.0, 0.0);
        for held in 0..self.slots {
            with_room += chance;
            empty += chance * (self.slots - held) as f64;
            chance *= count / (held + 1) as f64;
        }
        ((1.0 - with_room).max(0.0), 1.0 - empty / self.slots as f64)
    }

    /// The chance that a walk finds no room in the newest table. Older tables have `spared` it
    /// that share of its walks so far.
    fn walk_failure(self, buckets: f64, full: f64, load: f64, spared: f64) -> f64 {
        let walk = Walk::of(self.slots);
        let load = load * (1.0 - walk.relief * spared);
        let tied = pow((load / walk.limit).min(1.0), walk.tying);
        let escape = (1.0 - full) * (1.0 - tied);
        let looping = 1.0 / Self::FINGERPRINTS as f64 + walk.smallness / buckets;
        let trapped = walk.traps * looping * looping / pow(escape.max(1e-6), walk.trap_power);
        (pow(1.0 - escape, self.moves as f64 * walk.progress) + trapped).min(1.0)
    }
}

/// How eviction walks fail. The form is reasoned, and the numbers are fitted to the mean load at the
/// first failure in simulated tables of 2^6 to 2^18 buckets, with 5 to 500 moves. They give that
/// load within 5%, or 8% with buckets of one slot.
struct Walk {
    /// An occupant that was turned away from its other bucket will be again. The share of those is
    /// the load over `limit`, to the power `tying`.
    limit: f64,
    tying: f64,
    /// Walks tie the occupants that they move, so a table that has had none counts as this much emptier.
    relief: f64,
    /// The share of moves that reach a bucket for the first time.
    progress: f64,
    /// Victims are taken in turn, so with one or two slots a walk can enter a loop that it never
    /// leaves. That takes two coincidences of fingerprints, or of buckets in a small table.
    traps: f64,
    trap_power: f64,
    smallness: f64,
}

impl Walk {
    fn of(slots: u64) -> Self {
        let [limit, tying, relief, progress, traps, trap_power, smallness] = match slots {
            1 => [0.984, 3.01, 0.3, 0.645, 0.836, 8.44, 0.027],
            2 => [0.797, 5.24, 0.12, 0.763, 2.37, 3.38, 0.105],
            _ => [1.0 - 0.054 * pow(0.42, slots as f64 - 3.0), 11.5, 0.05, 0.831, 0.0, 0.0, 0.0],
        };
        Self { limit, tying, relief, progress, traps, trap_power, smallness }
    }
}

impl CuckooCourse {
    /// The chance that a non-member tests present after `n` keys were offered.
    pub fn rate(&self, n: u64) -> f64 {
        let any_of = |chance: f64| -expm1(self.weight(n as f64) * log1p(-chance));
        let (single, one) = (self.single_share(), 1.0 / self.classes());
        (1.0 - single) * any_of(one) + single * any_of(one / 2.0)
    }

    /// The variance of one built filter's rate, divided by the square of its mean.
    pub fn variance(&self, n: u64) -> f64 {
        let weight = self.weight(n as f64);
        if weight == 0.0 {
            return 0.0;
        }
        // A late failure leaves keys in a smaller table, where they weigh more, or lets more in.
        let timing = self.failures.iter().enumerate().map(|(table, failure)| {
            let each = |table| self.chain.buckets_of(table).map_or(0.0, |it| 1.0 / it as f64);
            let next = if table + 1 == self.failures.len() { 0.0 } else { each(table + 1) };
            let shift = failure.deviation() * (each(table) - next) * self.chain.buckets as f64;
            failure.chance_by(n as f64) * shift * shift
        });
        let single = self.single_share();
        let filling = (1.0 - single) * occupancy_variance(self.classes(), weight)
            + single * occupancy_variance(2.0 * self.classes(), weight);
        filling + timing.sum::<f64>() / (weight * weight)
    }

    /// The expected bits of memory.
    pub fn memory(&self, n: u64) -> u64 {
        libm::round(self.tables(n as f64).map(|(bits, chance)| bits as f64 * chance).sum()) as u64
    }

    /// The bits of each table that it has more than a remote chance of having.
    pub fn possible_tables(&self, n: u64) -> impl Iterator<Item = u64> {
        self.tables(n as f64).filter(|&(_, chance)| chance > 1e-9).map(|(bits, _)| bits)
    }

    /// About how many keys it takes before it first refuses one.
    pub fn room(&self) -> u64 {
        self.failures.last().map_or(0, |failure| failure.usual.offered as u64)
    }

    fn tables(&self, n: f64) -> impl Iterator<Item = (u64, f64)> {
        let chances = [1.0].into_iter().chain(self.failures.iter().map(move |it| it.chance_by(n)));
        let bits = |table| Some(self.chain.buckets_of(table)? * self.chain.slots * 8);
        (0..).map_while(bits).zip(chances)
    }

    /// The share of keys with only one bucket: their fingerprint is a multiple of the number of them.
    fn single_share(&self) -> f64 {
        (CuckooChain::FINGERPRINTS / self.chain.buckets) as f64 / CuckooChain::FINGERPRINTS as f64
    }

    /// The classes of keys that the first table cannot tell apart.
    fn classes(&self) -> f64 {
        self.chain.buckets as f64 * CuckooChain::FINGERPRINTS as f64 / 2.0
    }

    fn weight(&self, n: f64) -> f64 {
        let after = self.points.partition_point(|point| point.offered <= n);
        let before = self.points[after - 1];
        self.points.get(after).map_or(before.weight, |after| {
            let share = (n - before.offered) / (after.offered - before.offered);
            before.weight + share * (after.weight - before.weight)
        })
    }
}
