//! One backend with one hash: the settings that it offers, and the rate to expect of each at full scale.

use bloomlab_filters::Sizes;
use bloomlab_theory::{
    Formula, MAX_BITS, Request, Shape, Size, double_hashing_excess, first_where, with_hash_floor,
};

use crate::plan::Setup;

/// Double hashing has been measured at up to this many times its estimated excess.
const DOUBLE_HASHING_MARGIN: f64 = 1.5;

/// A filter sized to the very edge of a target is not failed for a floor a thousand times smaller.
const ROUNDING: f64 = 1.001;

/// A setting, and what it builds.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub size: Option<Size>,
    pub shape: Shape,
}

/// The rate with `n` keys, including the limits that a small measurement would hide.
pub(super) fn expected_rate(setup: &Setup, shape: Shape, n: u64) -> f64 {
    let (limits, formula) = (setup.backend.info().limits, setup.backend.formula(shape));
    let reached = Formula { m: formula.m.min(limits.reach), ..formula };
    let mut rate = reached.rate(n);
    if limits.double_hashing {
        rate += DOUBLE_HASHING_MARGIN * double_hashing_excess(reached, n);
    }
    let hash_bits = setup
        .digest_hash()
        .filter(|_| setup.hash_name().is_some())
        .map(|hash| f64::from(hash.bits));
    let blocks = formula
        .model
        .block_bits()
        .filter(|_| limits.narrow_blocks)
        .map(|bits| (formula.m / bits) as f64);
    let placing_bits = blocks.map(|blocks| 32.0 + libm::log2(blocks));
    [hash_bits, placing_bits]
        .into_iter()
        .flatten()
        .reduce(f64::min)
        .map_or(rate, |bits| with_hash_floor(rate, n, bits))
        .min(1.0)
}

/// Setting number `step` of those that a user could type, from the smallest filter up. Rates start
/// at `loosest`.
fn setting(setup: &Setup, loosest: f64, step: u64) -> Option<Setting> {
    let size = match setup.backend.info().sizes {
        Sizes::Fixed => None,
        Sizes::ByBitsPerKey { whole: true } => Some(Size::BitsPerKey((step + 1) as f64)),
        Sizes::ByBitsPerKey { whole: false } => Some(Size::BitsPerKey((step + 10) as f64 / 10.0)),
        Sizes::Any | Sizes::ByRate if step == 0 => Some(Size::Rate(loosest)),
        Sizes::Any | Sizes::ByRate => {
            let two_digits = format!("{:.1e}", loosest * libm::pow(0.95, step as f64));
            Some(Size::Rate(two_digits.parse().ok()?))
        }
    };
    let shape = setup.backend.shape(Request { n: setup.n, size, k: setup.k }).ok()?;
    Some(Setting { size, shape })
}

fn last_step(setup: &Setup) -> u64 {
    match setup.backend.info().sizes {
        Sizes::Fixed => 0,
        Sizes::ByBitsPerKey { whole: true } => 99,
        _ => 990,
    }
}

/// The smallest setting expected to reach `wanted`, which is at most `target`.
pub(super) fn smallest_for_rate(setup: &Setup, target: f64, wanted: f64) -> Option<Setting> {
    let meets = |found: &Setting| expected_rate(setup, found.shape, setup.n) <= wanted * ROUNDING;
    if setup.backend.info().sizes == Sizes::Any {
        let step = first_where(0, last_step(setup), |step| {
            setting(setup, target, step).is_none_or(|found| meets(&found))
        });
        return setting(setup, target, step?);
    }
    // Where a filter cannot grow, a tighter setting only raises k, so rates are not monotonic.
    (0..=last_step(setup)).filter_map(|step| setting(setup, target, step)).find(meets)
}

/// The lowest expected rate of any setting. A filter that cannot grow has it at a loose one.
pub(super) fn lowest_rate(setup: &Setup) -> Option<f64> {
    best_within(setup, MAX_BITS).map(|best| expected_rate(setup, best.shape, setup.n))
}

/// The setting with the lowest expected rate in at most `bits`.
pub(super) fn best_within(setup: &Setup, bits: u64) -> Option<Setting> {
    if setup.backend.info().sizes == Sizes::Any {
        // Sizes are rounded up to a block, so back off until one fits.
        let asked = [0]
            .into_iter()
            .chain((0..12).map(|power| 1 << power))
            .filter_map(|less| bits.checked_sub(less));
        let sized = |bits| {
            let size = Some(Size::Bits(bits));
            Some(Setting {
                size,
                shape: setup.backend.shape(Request { n: setup.n, size, k: setup.k }).ok()?,
            })
        };
        return asked.filter_map(sized).find(|setting| setting.shape.m <= bits);
    }
    let fitting = (0..=last_step(setup))
        .filter_map(|step| setting(setup, 0.5, step))
        .take_while(|setting| setting.shape.m <= bits);
    let rated = fitting.map(|setting| (expected_rate(setup, setting.shape, setup.n), setting));
    rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, setting)| setting)
}
