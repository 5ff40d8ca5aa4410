//! A backend: a named way to size and build filters, with the formula that they are held to.

use bloomlab_theory::{Formula, Geometry, Request, Shape, SizingError};

use crate::{BitArray, Error, Filter, Hash, Hasher, SimdLevel};

/// A kind of filter that the harness can measure. Implement it to measure your own.
pub trait Backend: Send + Sync {
    /// The facts that planning needs.
    fn info(&self) -> &Info;

    /// The m and k that a request really gets. This allocates no filter.
    fn shape(&self, request: Request) -> Result<Shape, Error>;

    /// The rate of that shape under ideal hashing.
    fn formula(&self, shape: Shape) -> Formula;

    /// An empty filter.
    fn build(&self, spec: &Spec) -> Result<Box<dyn Filter>, Error>;

    /// The bytes that one filter takes while it holds `n` keys.
    fn footprint(&self, shape: Shape, n: u64) -> u64 {
        BitArray::footprint(shape.m)
            .saturating_add(n.saturating_mul(self.info().build_bytes_per_key))
    }
}

/// One filter to build.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// What was asked for.
    pub request: Request,
    /// What [`Backend::shape`] answered.
    pub shape: Shape,
    /// The chosen hash. Backends with their own ignore it.
    pub hash: Hash,
    /// This trial's hash seed.
    pub seed: u64,
    /// The instruction set for batches.
    pub simd: SimdLevel,
}

impl Spec {
    /// The chosen hash with this trial's seed.
    pub fn hasher(&self) -> Hasher {
        Hasher::new(self.hash, self.seed, self.simd)
    }

    /// A backend's own hash, which is never seeded.
    pub fn own_hasher(&self, hash: Hash) -> Hasher {
        Hasher::new(hash, 0, self.simd)
    }
}

/// What a backend is and can do.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub about: &'static str,
    /// Where its hash comes from.
    pub hashing: Hashing,
    /// The keys that it takes.
    pub accepts: Accepts,
    /// Which sizes it can be asked for.
    pub sizes: Sizes,
    /// What [`Filter::erase`] does.
    pub erasing: Erasing,
    /// Limits that a small measurement does not show.
    pub limits: Limits,
    /// Memory needed for each key while building, beyond the filter itself.
    pub build_bytes_per_key: u64,
    /// Whether each filter is another process, so that it is slow and a worker holds one at most.
    pub is_external: bool,
    /// The version of the real system whose bits it reproduces.
    pub matches: Option<&'static str>,
    /// What a reader of its results must know, such as where that system's defaults differ.
    pub caveat: Option<&'static str>,
}

impl Info {
    /// A Bloom filter of any size that takes any key through the chosen hash.
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            hashing: Hashing::Chosen,
            accepts: Accepts::AnyKey,
            sizes: Sizes::Any,
            erasing: Erasing::ClearsBits,
            limits: Limits::NONE,
            build_bytes_per_key: 0,
            is_external: false,
            matches: None,
            caveat: None,
        }
    }

    /// A filter that hashes keys its own way and cannot erase them, such as another library's.
    pub const fn opaque(name: &'static str, about: &'static str) -> Self {
        Self { hashing: Hashing::Internal, erasing: Erasing::Unsupported, ..Self::new(name, about) }
    }
}

/// Where a backend's hash comes from.
#[derive(Clone, Copy, Debug)]
pub enum Hashing {
    /// One digest of the chosen hash gives all positions.
    Chosen,
    /// The chosen hash runs once for each position, so it must be seeded.
    ChosenPerProbe,
    /// One digest of a fixed, unseeded hash gives all positions.
    Own(Hash),
    /// It has no separate hash, and a new seed is not known to change it.
    Internal,
}

/// The keys that a backend takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    /// Integers and bytes.
    AnyKey,
    /// Integers.
    Integers,
    /// Integers that all fit 32 bits, signed or unsigned.
    Integers32,
    /// Integers, and UTF-8 without line breaks.
    Lines,
}

/// Which sizes a backend can be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizes {
    /// Any size and any k.
    Any,
    /// Its setting is a rate, and it chooses k.
    ByRate,
    /// Its setting is bits per key, and it chooses k.
    ByBitsPerKey {
        /// Whether the setting is a whole number.
        whole: bool,
    },
    /// It has one size for each n.
    Fixed,
}

/// What taking a key out does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Erasing {
    /// The filter, or the system that it stands for, has no such call.
    Unsupported,
    /// It clears the key's bits, and loses other keys.
    ClearsBits,
    /// The filter becomes as if the key had never been added.
    Safe,
}

/// Limits of a design that matter only at some sizes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Positions from here up are never used.
    pub reach: u64,
    /// Whether positions are h1 + i·h2, which fails in small arrays.
    pub double_hashing: bool,
    /// Whether 32 bits of the digest place all of a key's bits within its block.
    pub narrow_blocks: bool,
}

impl Limits {
    /// No known limit.
    pub const NONE: Self = Self { reach: u64::MAX, double_hashing: false, narrow_blocks: false };
    /// Plain double hashing.
    pub const DOUBLE_HASHING: Self = Self { double_hashing: true, ..Self::NONE };
    /// A blocked layout.
    pub const BLOCKED: Self = Self { narrow_blocks: true, ..Self::NONE };
}

/// A backend that is described by constants.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub(crate) info: Info,
    pub(crate) geometry: Geometry,
    /// The backend's own sizing rule, if it does not size by its exact formula.
    pub(crate) sizing: Option<fn(Request) -> Result<Shape, SizingError>>,
    pub(crate) build: fn(&Spec) -> Result<Box<dyn Filter>, Error>,
}

impl Backend for Builtin {
    fn info(&self) -> &Info {
        &self.info
    }

    fn shape(&self, request: Request) -> Result<Shape, Error> {
        let shape =
            self.sizing.map_or_else(|| self.geometry.shape(request), |rule| rule(request))?;
        if shape.m > bloomlab_theory::MAX_BITS {
            return Err(SizingError::TooLarge.into());
        }
        if shape.k > self.geometry.max_k {
            return Err(SizingError::BadK(self.geometry.max_k).into());
        }
        Ok(shape)
    }

    fn formula(&self, shape: Shape) -> Formula {
        self.geometry.formula(shape)
    }

    fn build(&self, spec: &Spec) -> Result<Box<dyn Filter>, Error> {
        (self.build)(spec)
    }
}
