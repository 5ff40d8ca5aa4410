//! RedisBloom's filter, as `BF.RESERVE` makes it: a chain in which each link has half the rate of
//! the one before, or one link that refuses keys when it is full.

use std::f64::consts::LN_2;
use std::sync::Arc;

use bloomlab_keys::ByteKeys;
use bloomlab_theory::{MAX_BITS, MAX_K};

use super::common::{WrappingSteps, double_hashing, rate_literal, raw_bits};
use crate::backends::prelude::*;
use crate::backends::scalable::SLOWS_AS_IT_GROWS;
use crate::designs::{Chain, Link};
use crate::engine::Rounds;
use crate::hash::words::{self, Text, Word, Wordwise};
use crate::hash::{lanes, murmur};

const HASH: Hash = Hash::of::<Murmur64Twice>();

/// One link on its own.
pub(super) const LINK: Recipe = double_hashing(HASH, |site| {
    let layout = layout(site.shape, site.job.simd);
    site.with(layout)
});

/// Redis silently tightens any rate above this.
const LOOSEST: f64 = 0.25;

const SCALING: Setting = Setting::choice(
    "scaling",
    "whether a full filter opens another link; if not, it refuses keys",
    &["true", "false"],
)
.known_as("NONSCALING");

const EXPANSION: Setting = Setting::number(
    "expansion",
    "each link's capacity over that of the one before",
    Numbers::Count(1, 32_768),
    2,
)
.known_as("EXPANSION");

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[SCALING, EXPANSION],
        hashing: Hashing::Own(HASH),
        integers_as: KeyType::Text,
        sizes: Sizes::ByRate,
        erasing: Erasing::Unsupported,
        grows: true,
        gives_up: Some(SLOWS_AS_IT_GROWS),
        system: Some(REDIS),
        ..Info::new(
            "redis",
            "RedisBloom's filter: a growing chain, with double hashing in each link",
        )
    },
    design,
};

const REDIS: System = System {
    version: "RedisBloom 8.8.0",
    assumes: |settings| match expansion(settings) {
        Some(expansion) => format!(
            "BF.RESERVE with EXPANSION {expansion}; a bare BF.ADD has a capacity of 100 and a rate of 1%"
        ),
        None => "BF.RESERVE with NONSCALING, which refuses keys past its capacity".into(),
    },
    options: |order| {
        let growth = expansion(&order.settings).map(|expansion| format!("EXPANSION {expansion}"));
        let (rate, capacity) = (rate_literal(order), order.request().n);
        format!("BF.RESERVE key {rate} {capacity} {}", growth.unwrap_or("NONSCALING".into()))
    },
    lift_caps: |_| {},
};

fn expansion(settings: &Settings) -> Option<u64> {
    settings.number(&EXPANSION).filter(|_| settings.is(&SCALING, "true"))
}

fn design(order: &Order) -> Designed {
    let expansion = expansion(&order.settings);
    let (mut request, mut links) = (order.request(), Vec::new());
    request.n = request.n.max(1);
    if let Size::Rate(rate) = request.checked_size()? {
        let share = if expansion.is_some() { 0.5 } else { 1.0 };
        request.size = Some(Size::Rate(rate.min(LOOSEST) * share));
    }
    let past_the_last = loop {
        let shape = shape(request)?;
        if shape.k > MAX_K || shape.m > MAX_BITS {
            break Some(if shape.k > MAX_K {
                SizingError::BadK(MAX_K)
            } else {
                SizingError::TooLarge
            });
        }
        links.push(Link { capacity: request.n, shape });
        let Some(expansion) = expansion else { break None };
        let halved = match request.checked_size()? {
            Size::Rate(rate) => Size::Rate(rate / 2.0),
            _ => Size::BitsPerKey(request.bits_per_key()? + 1.0 / LN_2),
        };
        request = Request::new(request.n.saturating_mul(expansion), halved);
    };
    // Redis would go on where our limits end, so that must not pass for a refusal.
    let room: u64 = links.iter().map(|link| link.capacity).sum();
    if let Some(limit) = past_the_last.filter(|_| room < order.n.max(1)) {
        return Err(limit.into());
    }
    Ok(Arc::new(Chain::new(links, HASH, LINK.floors, layout)))
}

fn layout(shape: Shape, simd: SimdLevel) -> Rounds<WrappingSteps> {
    Rounds::new(WrappingSteps(Modulo::new(shape.m)), shape, simd)
}

fn shape(request: Request) -> Result<Shape, SizingError> {
    let for_rate = |rate| -libm::log(rate) / 0.480453013918201;
    let each = match request.checked_size()? {
        Size::Rate(rate) => for_rate(rate),
        _ => request.bits_per_key()?,
    };
    let bits = raw_bits(request, |n, rate| n * for_rate(rate))?;
    #[expect(clippy::approx_constant, reason = "Redis rounds ln 2 to these digits")]
    let k = (0.693147180559945 * each).ceil() as u32;
    Ok(Shape { m: bits.max(1).next_multiple_of(64), k })
}

struct Murmur64Twice;

impl Algorithm for Murmur64Twice {
    const NAME: &str = "murmur64a";
    const ABOUT: &str = "MurmurHash64A, run again with its own result as the seed";
    const BITS: u32 = 128;
    const SEEDED: bool = false;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::wide::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        lanes::wide::<Self>(simd, seed, keys, first, second);
    }
}

impl Wordwise<u64> for Murmur64Twice {
    #[inline(always)]
    fn of<W: Word<u64>>(_seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        let first = murmur::hash_64a(key.len().like(murmur::FACTOR_64A), key);
        [first, murmur::hash_64a(first, key)]
    }
}
