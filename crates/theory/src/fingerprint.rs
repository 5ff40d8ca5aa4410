//! Filters that store a short fingerprint of each key: their rates, and how they are sized.

use libm::{ceil, exp, exp2, expm1, log1p, log2, pow, sqrt};

use crate::{MAX_BITS, Rate, Request, Size, SizingError, bits_for, hash_floor};

/// The slots in a bucket of a cuckoo filter.
pub const BUCKET_SLOTS: u64 = 4;

/// The slots that one key's equation spans in a ribbon filter.
pub const RIBBON_WIDTH: u64 = 128;

/// The slots in a block of a quotient filter, and the bits that each block spends on finding runs.
const QUOTIENT_BLOCK: (u64, u64) = (64, 136);

/// The spare word after a quotient filter's last block.
const QUOTIENT_PADDING: u64 = 64;

/// The accepted chance that keys crowd some buckets of a cuckoo filter beyond what they hold.
const CROWDING_RISK: f64 = 1e-4;

/// A way to store fingerprints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// In one of two buckets of four slots (Fan et al. 2014).
    Cuckoo,
    /// In runs that are ordered by home slot and found by rank and select (Pandey et al. 2017).
    Quotient,
    /// As the solution of one linear equation for each key (Dillinger and Walzer 2021).
    Ribbon,
}

/// A family at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// How it stores fingerprints.
    pub family: Family,
    /// Its slots.
    pub slots: u64,
    /// The bits of a fingerprint.
    pub bits: u32,
}

impl Family {
    /// The name used in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cuckoo => "cuckoo",
            Self::Quotient => "quotient",
            Self::Ribbon => "ribbon",
        }
    }

    /// The widest fingerprint.
    pub const fn max_bits(self) -> u32 {
        match self {
            Self::Cuckoo | Self::Quotient => 56,
            Self::Ribbon => 32,
        }
    }

    /// The smallest table that takes `n` keys with fingerprints of this width.
    pub fn holding(self, n: u64, bits: u32) -> Table {
        let keys = n as f64;
        self.at_least(
            match self {
                Self::Cuckoo => {
                    (keys / cuckoo_load(bits) + 3.0 * sqrt(keys)).max(uncrowded_slots(keys, bits))
                }
                Self::Quotient => (n.saturating_sub(1) as u128 * 20 / 19 + 1) as f64,
                // About one seed in twenty then finds no solution.
                Self::Ribbon => keys * (1.0 + (0.0038 * log2(keys) - 0.0285).max(0.025)),
            },
            bits,
        )
    }

    /// The table for a request, under a hash of `hash_bits`.
    ///
    /// A rate gets the least memory that reaches it. An amount of memory gets the lowest rate that
    /// fits within it. Fixed `bits` need no size, and with too little memory they refuse keys.
    pub fn table(
        self,
        request: Request,
        bits: Option<u32>,
        hash_bits: u32,
    ) -> Result<Table, SizingError> {
        let n = request.n.max(1);
        if bits.is_some_and(|bits| !(1..=self.max_bits()).contains(&bits)) {
            return Err(SizingError::BadWidth(self.max_bits()));
        }
        let widths = bits.map_or(1..=self.max_bits(), |bits| bits..=bits);
        let mut smallest =
            widths.map(|bits| self.holding(n, bits)).filter(|table| table.can_be_built());
        let table = match (request.checked_size(), bits) {
            (Err(SizingError::NoSize), Some(bits)) => Some(self.holding(n, bits)),
            (size, _) => match size? {
                Size::Rate(rate) => {
                    // Where the floor is above the target, more memory would be wasted.
                    let floor = hash_floor(n, hash_bits.into());
                    let rate = if floor < rate { (rate - floor) / (1.0 - floor) } else { rate };
                    let reaching = smallest.clone().filter_map(|table| table.reaching(n, rate));
                    reaching.min_by_key(|table| table.memory()).or(smallest.next_back())
                }
                Size::Bits(memory) => self.within(n, memory, bits, smallest)?,
                Size::BitsPerKey(each) => self.within(n, bits_for(n, each), bits, smallest)?,
            },
        };
        table.filter(|table| table.can_be_built()).ok_or(SizingError::TooLarge)
    }

    fn within(
        self,
        n: u64,
        memory: u64,
        bits: Option<u32>,
        smallest: impl Iterator<Item = Table> + Clone,
    ) -> Result<Option<Table>, SizingError> {
        if memory > MAX_BITS {
            return Err(SizingError::TooLarge);
        }
        let widest = smallest.clone().filter(|table| table.memory() <= memory).last();
        let Some(bits) = bits.or(widest.map(|table| table.bits)) else {
            let least = smallest.map(Table::memory).min();
            return Err(least.map_or(SizingError::TooLarge, SizingError::TooSmall));
        };
        let unit = self.at_least(1.0, bits);
        let padding = if self == Self::Quotient { QUOTIENT_PADDING } else { 0 };
        let units = (memory.saturating_sub(padding) / (unit.memory() - padding)).max(1);
        Ok(Some(match self {
            Self::Cuckoo => Table { slots: units * unit.slots, ..unit },
            Self::Quotient => {
                Table { slots: (unit.slots << units.ilog2()).min(1 << (64 - bits).min(63)), ..unit }
            }
            Self::Ribbon => self.holding(n, bits),
        }))
    }

    /// Rounds up to a number of slots that the family can have.
    fn at_least(self, slots: f64, bits: u32) -> Table {
        let slots = (ceil(slots) as u64).min(2 * MAX_BITS);
        let slots = match self {
            Self::Cuckoo => slots.max(1).next_multiple_of(BUCKET_SLOTS),
            Self::Quotient => slots.max(QUOTIENT_BLOCK.0).next_power_of_two(),
            Self::Ribbon => slots.next_multiple_of(RIBBON_WIDTH),
        };
        Table { family: self, slots, bits }
    }
}

impl Table {
    /// Its bits of memory.
    pub fn memory(self) -> u64 {
        let fingerprints = self.slots.saturating_mul(self.bits.into());
        match self.family {
            Family::Quotient => {
                let blocks = self.slots / QUOTIENT_BLOCK.0;
                fingerprints.saturating_add(blocks * QUOTIENT_BLOCK.1 + QUOTIENT_PADDING)
            }
            _ => fingerprints,
        }
    }

    /// The table that `n` keys get: this one, except that a ribbon is made for its keys.
    pub fn after(self, n: u64) -> Self {
        if self.family == Family::Ribbon { self.family.holding(n, self.bits) } else { self }
    }

    /// The keys at which it refuses more. Beyond these loads, inserts take ever longer or fail.
    pub fn room(self) -> Option<u64> {
        match self.family {
            Family::Cuckoo => {
                Some(ceil(self.slots as f64 * (cuckoo_load(self.bits) + 0.01)) as u64)
            }
            Family::Quotient => Some(self.slots - self.slots / 20),
            Family::Ribbon => None,
        }
    }

    /// The chance that a non-member tests present after `n` keys were offered.
    pub fn rate(self, n: u64, hash_bits: u32) -> Rate {
        let held = self.held(n);
        if held == 0 {
            return Rate::default();
        }
        let any_of = |chance: f64| -expm1(held as f64 * log1p(-chance.min(1.0)));
        let ideal = match self.family {
            // For one key in B, the two buckets are the same one.
            Family::Cuckoo => {
                let (same, one) = (BUCKET_SLOTS as f64 / self.slots as f64, 1.0 / self.classes());
                (1.0 - same) * any_of(one) + same * any_of(one / 2.0)
            }
            Family::Quotient => any_of(1.0 / self.classes()),
            Family::Ribbon => exp2(-f64::from(self.bits)),
        };
        Rate::with_hash_bits(ideal, held, hash_bits.into())
    }

    /// The variance of one built filter's rate, divided by the square of its mean.
    pub fn variance(self, n: u64) -> f64 {
        let held = self.held(n) as f64;
        match self.family {
            _ if held == 0.0 => 0.0,
            // A key whose buckets are the same one counts half. How many do varies with the keys,
            // and with the pairing of buckets.
            Family::Cuckoo => {
                let halved = (1.0 / held + 0.5 / self.classes()) / self.slots as f64;
                occupancy_variance(self.classes(), held) + halved
            }
            Family::Quotient => occupancy_variance(self.classes(), held),
            Family::Ribbon => 0.0,
        }
    }

    fn held(self, n: u64) -> u64 {
        self.room().map_or(n, |room| n.min(room))
    }

    /// The classes of keys that it cannot tell apart.
    fn classes(self) -> f64 {
        let values = exp2(self.bits.into());
        match self.family {
            Family::Cuckoo => (self.slots / BUCKET_SLOTS) as f64 * (values - 1.0) / 2.0,
            _ => self.slots as f64 * values,
        }
    }

    /// The same with as many more slots as bring `n` keys down to `rate`, if any do.
    fn reaching(self, n: u64, rate: f64) -> Option<Self> {
        if self.family == Family::Ribbon {
            return (exp2(-f64::from(self.bits)) <= rate).then_some(self);
        }
        let classes = -1.0 / expm1(log1p(-rate) / n as f64);
        let larger = self.family.at_least(self.slots as f64 * classes / self.classes(), self.bits);
        Some(if larger.slots > self.slots { larger } else { self }).filter(|it| it.can_be_built())
    }

    /// A quotient filter cuts its home slot and its remainder from one 64-bit word.
    fn can_be_built(self) -> bool {
        self.memory() <= MAX_BITS
            && (self.family != Family::Quotient || self.slots.ilog2() + self.bits <= 64)
    }
}

/// The share of its slots that a cuckoo filter is sized to fill. Narrow fingerprints give each
/// bucket few others to evict to.
fn cuckoo_load(bits: u32) -> f64 {
    if bits >= 6 { 0.95 } else { 0.9 }
}

/// Keys with one fingerprint and one pair of buckets have only those slots: nine never fit, nor
/// five if the buckets are the same one. This many slots make either unlikely.
fn uncrowded_slots(keys: f64, bits: u32) -> f64 {
    let values = exp2(bits.into()) - 1.0;
    let by_pairs = 2.0 * keys * pow(keys / (362_880.0 * CROWDING_RISK), 1.0 / 8.0);
    let by_singles = keys * pow(values / (120.0 * CROWDING_RISK), 1.0 / 5.0);
    BUCKET_SLOTS as f64 * by_pairs.max(by_singles) / values
}

/// The relative variance of the number of classes that random keys occupy.
pub(crate) fn occupancy_variance(classes: f64, keys: f64) -> f64 {
    let each = keys / classes;
    let occupied = -expm1(-each);
    let twice = if each < 1e-5 { each * each / 2.0 } else { occupied - each * exp(-each) };
    exp(-each) * twice / (classes * occupied * occupied)
}
