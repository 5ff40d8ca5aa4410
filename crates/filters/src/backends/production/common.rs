//! What the real systems share.

use bloomlab_notation::show;
use bloomlab_theory::MAX_BITS;

use crate::backends::prelude::*;
use crate::designs::KEYS_PER_FILTER;

/// A system that is configured by a rate, and hashes keys as its recipe says.
pub(super) const fn info(
    name: &'static str,
    about: &'static str,
    recipe: Recipe,
    system: System,
) -> Info {
    Info {
        hashing: recipe.hashing,
        sizes: Sizes::ByRate,
        erasing: Erasing::Unsupported,
        system: Some(system),
        ..Info::new(name, about)
    }
}

/// Double hashing over the whole array, from a hash of the system's own.
pub(super) const fn double_hashing(hash: Hash, lay_out: fn(Site) -> Box<dyn Builder>) -> Recipe {
    Recipe { hashing: Hashing::Own(hash), floors: Floors::DOUBLE_HASHING, ..Recipe::new(lay_out) }
}

/// "one filter for each row group of 1,048,576 keys", or "one filter for all keys".
pub(super) fn one_filter_for(unit: &str, settings: &Settings) -> String {
    match settings.number(&KEYS_PER_FILTER) {
        Some(keys) => format!("one filter for each {unit} of {} keys", show::setting(keys)),
        None => "one filter for all keys".into(),
    }
}

/// An order's rate as a literal of Java or Python.
pub(super) fn rate_literal(order: &Order) -> String {
    format!("{:?}", order.rate().unwrap_or(1.0))
}

/// The bits that a request amounts to, before a system rounds them. `for_rate` is the system's own
/// expression in n and the rate, whose order of operations decides the last bit.
pub(super) fn raw_bits(
    request: Request,
    for_rate: impl Fn(f64, f64) -> f64,
) -> Result<u64, SizingError> {
    let n = request.n.max(1);
    let bits = match request.checked_size()? {
        Size::Bits(bits) => bits,
        Size::BitsPerKey(bits) => bloomlab_theory::bits_for(n, bits),
        Size::Rate(rate) => for_rate(n as f64, rate) as u64,
    };
    Ok(bits.min(2 * MAX_BITS))
}

/// (h1 + i·h2) mod m, wrapping in 64 bits.
#[derive(Clone, Copy)]
pub(super) struct WrappingSteps(pub Modulo);

impl Scheme for WrappingSteps {
    const STRIDED: bool = true;

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        self.0.of(cursor.value.wrapping_add(cursor.stride.wrapping_mul(round.into())), scale)
    }
}
