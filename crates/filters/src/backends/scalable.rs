//! The scalable Bloom filter: a chain of standard filters, each larger and stricter than the last.

use std::f64::consts::LN_2;
use std::sync::Arc;

use bloomlab_theory::Scalable;

use super::prelude::*;
use super::standard::Remixed;
use crate::designs::{Chain, Link};
use crate::engine::{Rounds, Scaled};
use crate::library::Offered;

pub(super) const SLOWS_AS_IT_GROWS: &str = "its lookups slow down as it grows";

pub(crate) const DEFAULT_GROWTH: u64 = 2;

/// Almeida et al. find the least memory over a wide range of growth between 0.8 and 0.9.
pub(crate) const DEFAULT_TIGHTENING: f64 = 0.85;

/// Only a chain of equal links gets this long, and each lookup then asks them all.
const MOST_LINKS: usize = 256;

const GROWTH: Setting = Setting::number(
    "growth",
    "each link's capacity over that of the one before",
    Numbers::Count(1, 1024),
    DEFAULT_GROWTH,
);

const TIGHTENING: Setting = Setting {
    name: "tightening",
    about: "each link's rate over that of the one before",
    numbers: Numbers::Fraction,
    default: Value::Fraction(DEFAULT_TIGHTENING),
    ..GROWTH
};

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[GROWTH, TIGHTENING],
        sizes: Sizes::ByRate,
        erasing: Erasing::Unsupported,
        grows: true,
        gives_up: Some(SLOWS_AS_IT_GROWS),
        is_advised: true,
        ..Info::new(
            "scalable",
            "a growing chain of standard filters, whose rates sum to the target",
        )
    },
    design: |order| {
        let growth = order.settings.number(&GROWTH).expect("it has no words");
        let Value::Fraction(tightening) = order.settings.get(&TIGHTENING) else {
            return Err(SizingError::BadSize.into());
        };
        let chain = chain(plan(order.request(), growth, tightening)?, order.hash)?;
        match chain.room().filter(|&room| room < order.n) {
            Some(room) => Err(Error::Unsupported(format!("its chain ends at {room} keys"))),
            None => Ok(Arc::new(chain)),
        }
    },
};

/// The layout of each link. Double hashing would spoil the small ones.
pub(crate) type Standard = Rounds<Remixed<Scaled>>;

/// A rate bounds the whole chain. A size of another kind is the first link's.
pub(crate) fn plan(request: Request, growth: u64, tightening: f64) -> Result<Scalable, Error> {
    if growth == 0 || !(tightening > 0.0 && tightening < 1.0) {
        let reason = "growth must be at least 1, and tightening between 0 and 1";
        return Err(Error::Unsupported(reason.into()));
    }
    let capacity = request.n.max(1);
    let at = |bits_per_key: f64| libm::exp(-bits_per_key * LN_2 * LN_2);
    let first_rate = match request.checked_size()? {
        Size::Rate(rate) => rate * (1.0 - tightening),
        Size::BitsPerKey(bits) => at(bits),
        Size::Bits(bits) => at(bits as f64 / capacity as f64),
    };
    Ok(Scalable { capacity, first_rate, growth, tightening })
}

pub(crate) fn chain(plan: Scalable, hash: Hash) -> Result<Chain<Standard>, Error> {
    let links = plan.links().take(MOST_LINKS).map(|(capacity, shape)| Link { capacity, shape });
    let links: Vec<Link> = links.collect();
    if links.is_empty() {
        return Err(SizingError::TooLarge.into());
    }
    Ok(Chain::new(links, hash, Standard::RECIPE.floors(hash), <Standard as Offered>::new))
}
