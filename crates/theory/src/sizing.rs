//! From "n keys at this rate" or "this much memory" to the m and k that are really built.

use std::f64::consts::LN_2;

use libm::{ceil, fabs, log, round};

use crate::{Floors, Formula, MAX_BITS, MAX_K, Model};

/// How big a filter should be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// This many bits.
    Bits(u64),
    /// This many bits for each key.
    BitsPerKey(f64),
    /// As small as reaches this false-positive rate.
    Rate(f64),
}

/// A filter as asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// The keys that it should hold.
    pub n: u64,
    /// Its size, unless the backend has only one.
    pub size: Option<Size>,
    /// Probes per key, or the best number if not given.
    pub k: Option<u32>,
}

impl Request {
    /// A filter for `n` keys, with the best k.
    pub fn new(n: u64, size: Size) -> Self {
        Self { n, size: Some(size), k: None }
    }

    /// The same with `k` probes.
    pub fn with_k(self, k: u32) -> Self {
        Self { k: Some(k), ..self }
    }

    /// The bits per key that it amounts to, by the textbook's rule.
    pub fn bits_per_key(self) -> Result<f64, SizingError> {
        Ok(match self.checked_size()? {
            Size::Bits(bits) => bits as f64 / self.n.max(1) as f64,
            Size::BitsPerKey(bits) => bits,
            Size::Rate(rate) => -log(rate) / (LN_2 * LN_2),
        })
    }

    /// The size, if there is one and it makes sense.
    pub fn checked_size(self) -> Result<Size, SizingError> {
        match self.size.ok_or(SizingError::NoSize)? {
            size @ Size::Bits(1..) => Ok(size),
            size @ Size::BitsPerKey(bits) if bits > 0.0 && bits.is_finite() => Ok(size),
            size @ Size::Rate(rate) if rate > 0.0 && rate < 1.0 => Ok(size),
            _ => Err(SizingError::BadSize),
        }
    }
}

/// A filter as built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Bits of memory.
    pub m: u64,
    /// Probes per key.
    pub k: u32,
}

/// Why a request cannot be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizingError {
    /// No size was given.
    #[error("it needs a size: m, bits per key or a target rate")]
    NoSize,
    /// The size is zero, negative or not a number.
    #[error("a size must be positive, and a rate between 0 and 1")]
    BadSize,
    /// k is 0 or above the layout's limit.
    #[error("k must be from 1 to {0}")]
    BadK(u32),
    /// A fingerprint has no bits, or more than the family's limit.
    #[error("a fingerprint must have from 1 to {0} bits")]
    BadWidth(u32),
    /// No table of this size takes all the keys.
    #[error("it needs at least {0} bits to hold the keys")]
    TooSmall(u64),
    /// The filter would pass [`MAX_BITS`], or a limit of its own.
    #[error("it would be larger than it can be built")]
    TooLarge,
}

/// The sizes that a layout can be built in, and its formula at each.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    /// The model with k probes.
    pub model: fn(u32) -> Model,
    /// The bits of memory behind each position: 1, or the width of a counter.
    pub cell_bits: u64,
    /// The most probes.
    pub max_k: u32,
}

impl Geometry {
    /// A plain array of bits, of any size.
    pub const WHOLE_ARRAY: Self = Self { model: |_| Model::Exact, cell_bits: 1, max_k: MAX_K };

    /// The formula of a built filter.
    pub fn formula(&self, shape: Shape) -> Formula {
        Formula::new((self.model)(shape.k), shape.m / self.cell_bits, shape.k)
    }

    /// Rounds a request up to a size that can be built, choosing by the exact formula.
    pub fn shape(&self, request: Request) -> Result<Shape, SizingError> {
        self.shape_above(request, Floors::NONE)
    }

    /// The same, but large enough for a target rate once the floors are allowed for. Where they put
    /// the target out of reach, more memory would be wasted, so the formula alone decides.
    pub fn shape_above(&self, request: Request, floors: Floors) -> Result<Shape, SizingError> {
        if request.k.is_some_and(|k| !(1..=self.max_k).contains(&k)) {
            return Err(SizingError::BadK(self.max_k));
        }
        let n = request.n.max(1);
        let shape = match request.checked_size()? {
            Size::Bits(bits) => self.shape_for_bits(n, bits, request.k),
            Size::BitsPerKey(each) => self.shape_for_bits(n, bits_for(n, each), request.k),
            Size::Rate(rate) => {
                let ideal = self.shape_for_rate(n, rate, request.k, Floors::NONE);
                let misses = |shape| !floors.rate(self.formula(shape), n).reaches(rate);
                (ideal.m <= MAX_BITS && misses(ideal))
                    .then(|| self.shape_for_rate(n, rate, request.k, floors))
                    .filter(|larger| larger.m <= MAX_BITS)
                    .unwrap_or(ideal)
            }
        };
        if shape.m > MAX_BITS { Err(SizingError::TooLarge) } else { Ok(shape) }
    }

    /// The shape with the lowest rate that takes at most `bits`, if any does.
    pub fn best_within(&self, n: u64, bits: u64) -> Option<Shape> {
        let within = |k| Shape { m: bits / self.unit(k) * self.unit(k), k };
        let cells_per_key = (bits / self.cell_bits) as f64 / n.max(1) as f64;
        let k = self.best_k(cells_per_key * std::f64::consts::LN_2, |k| match within(k) {
            Shape { m: 0, .. } => 1.0 + f64::from(k),
            shape => self.formula(shape).rate(n.max(1)),
        });
        Some(within(k)).filter(|shape| shape.m > 0)
    }

    /// m is a multiple of this.
    fn unit(&self, k: u32) -> u64 {
        match (self.model)(k) {
            Model::Partitioned => k.into(),
            model => model.block_bits().unwrap_or(self.cell_bits),
        }
    }

    fn shape_for_bits(&self, n: u64, bits: u64, k: Option<u32>) -> Shape {
        let bits = bits.min(2 * MAX_BITS);
        // Where the unit grows with k, compare within the same memory, or rounding would pick k.
        let room = bits.next_multiple_of(self.unit(1));
        let k = k.unwrap_or_else(|| self.best_within(n, room).map_or(1, |shape| shape.k));
        Shape { m: bits.next_multiple_of(self.unit(k)), k }
    }

    fn shape_for_rate(&self, n: u64, rate: f64, k: Option<u32>, floors: Floors) -> Shape {
        let smallest = |k: u32| {
            let shape = |units: u64| Shape { m: units * self.unit(k), k };
            let meets = |units| floors.rate(self.formula(shape(units)), n).expected <= rate;
            let beyond = MAX_BITS / self.unit(k) + 1;
            shape(first_where(1, beyond, meets).unwrap_or(beyond))
        };
        let ideal_k = -log(rate) / std::f64::consts::LN_2;
        smallest(k.unwrap_or_else(|| self.best_k(ideal_k, |k| smallest(k).m as f64)))
    }

    /// The k of least cost. Costs have one valley, which rounding roughens, so the search walks
    /// away from `guess` until several steps in a row bring nothing. Blocks that grow with k
    /// roughen it so much that every k is tried.
    fn best_k(&self, guess: f64, cost: impl Fn(u32) -> f64) -> u32 {
        let split = matches!((self.model)(1), Model::SplitBlock { .. });
        let patience = if split { self.max_k } else { 4 };
        let start = (round(guess) as u32).clamp(1, self.max_k);
        let (mut best, mut least) = (start, cost(start));
        for k in (1..start).rev() {
            if best - k > patience {
                break;
            }
            let cost = cost(k);
            if cost <= least {
                (best, least) = (k, cost);
            }
        }
        for k in start + 1..=self.max_k {
            if k - best > patience {
                break;
            }
            let cost = cost(k);
            if cost < least {
                (best, least) = (k, cost);
            }
        }
        best
    }
}

/// `n · bits_per_key`, rounded up, but not for the noise in a product such as 1000 · 1.1.
pub fn bits_for(n: u64, bits_per_key: f64) -> u64 {
    let bits = n as f64 * bits_per_key;
    let whole = if fabs(bits - round(bits)) <= bits * 1e-15 { round(bits) } else { ceil(bits) };
    (whole as u64).max(1)
}

/// The least value from `low` to `high` at which `holds` becomes true and stays so.
pub fn first_where(mut low: u64, high: u64, mut holds: impl FnMut(u64) -> bool) -> Option<u64> {
    // Gallop first: answers are usually far below `high`.
    let mut known = low;
    while !holds(known) {
        if known >= high {
            return None;
        }
        low = known + 1;
        known = known.saturating_mul(16).clamp(low, high);
    }
    while low < known {
        let middle = low + (known - low) / 2;
        if holds(middle) { known = middle } else { low = middle + 1 }
    }
    Some(known)
}
