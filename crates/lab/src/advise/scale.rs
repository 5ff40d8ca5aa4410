//! The small copy of a candidate that is measured in its place.

use bloomlab_filters::Sizes;
use bloomlab_theory::{Confidence, Size};

use super::settings::Setting;
use crate::plan::{Cell, Refusal, Setup};

/// The most keys and bits in the filter that checks a candidate.
const CHECK_KEYS: u64 = 1_000_000;
const CHECK_BITS: u64 = 1 << 28;

/// The most bits over all trials. The budget counts keys, so it misses the cost of a large, nearly
/// empty array.
const ALLOCATED_BITS: u64 = 1 << 33;

/// The cell that checks a setting.
pub(super) fn check_cell(
    setup: &Setup,
    setting: Setting,
    confidence: Confidence,
) -> Result<Cell, Refusal> {
    let small = scaled_down(setup, setting);
    let cell = Cell::alone(small.clone(), confidence)?;
    let affordable = (ALLOCATED_BITS / cell.shape.m).max(1);
    if cell.most_trials() <= affordable {
        return Ok(cell);
    }
    let trials = Some(affordable.min(cell.sampling.trials));
    Cell::alone(Setup { trials, ..small }, confidence)
}

/// The same filter at a size that is quick to measure. Halving keeps the load of a filter that is
/// rounded to a power of two.
fn scaled_down(setup: &Setup, Setting { size, shape }: Setting) -> Setup {
    let (most_keys, sizes) = (
        setup.keys.source.default_n().unwrap_or(u64::MAX).min(CHECK_KEYS),
        setup.backend.info().sizes,
    );
    let is_small = |halvings: &u32| {
        setup.n >> halvings <= most_keys
            && (sizes == Sizes::Fixed || shape.m >> halvings <= CHECK_BITS)
    };
    let halvings = (0..63).find(is_small).unwrap_or(63);
    let n = (setup.n >> halvings).max(1);
    match sizes {
        Sizes::Any => {
            let bits = (shape.m as f64 * n as f64 / setup.n as f64).round() as u64;
            Setup {
                n,
                size: Some(Size::Bits(bits.clamp(1, 2 * CHECK_BITS))),
                k: Some(shape.k),
                ..setup.clone()
            }
        }
        _ => Setup { n, size, ..setup.clone() },
    }
}
