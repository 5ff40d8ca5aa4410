//! One backend with one hash: the sizes that a user could ask it for, and the best of them for a goal.

use std::sync::Arc;

use bloomlab_filters::{Design, Settings, Sizes};
use bloomlab_harness::Setup;
use bloomlab_theory::{Rate, Size, first_where};

/// Tighter rates to try, each a twentieth below the last.
const RATE_STEPS: u64 = 990;

/// A setup with a size, and what that builds.
#[derive(Clone)]
pub(super) struct Sized {
    pub setup: Setup,
    pub design: Arc<dyn Design>,
    /// The rate and the bits at the full n.
    pub rate: Rate,
    pub memory: u64,
}

impl Sized {
    /// A system's caps are raised as far as this size needs, unless the user has set them.
    fn new(unsized_setup: &Setup, size: Option<Size>) -> Option<Self> {
        let mut setup =
            Setup { asked: unsized_setup.asked.clone().with_size(size), ..unsized_setup.clone() };
        let (info, mut order) = (*setup.info(), setup.order());
        if let Some(system) = info.system.filter(|_| order.settings == Settings::of(info.settings))
        {
            (system.lift_caps)(&mut order);
            setup.chosen.settings = order.settings.clone();
            setup.asked.backend = setup.chosen.to_string();
        }
        let design = setup.chosen.backend.design(&order).ok()?;
        let takes_all = design.room().is_none_or(|room| room >= order.n);
        takes_all.then(|| Self {
            rate: design.rate(order.n),
            memory: design.memory(order.n),
            setup,
            design,
        })
    }
}

/// The sizes that a user could type, from the smallest filter up. Rates start at `loosest`.
fn ladder(setup: &Setup, loosest: f64) -> Vec<Option<Size>> {
    let two_digits =
        |step| format!("{:.1e}", loosest * libm::pow(0.95, step as f64)).parse().unwrap_or(0.0);
    match setup.info().sizes {
        Sizes::Fixed => vec![None],
        Sizes::ByBitsPerKey { whole: true } => {
            (1..=100).map(|bits| Some(Size::BitsPerKey(bits.into()))).collect()
        }
        Sizes::ByBitsPerKey { .. } => {
            (10..=1000).map(|tenths| Some(Size::BitsPerKey(f64::from(tenths) / 10.0))).collect()
        }
        _ => [loosest]
            .into_iter()
            .chain((1..=RATE_STEPS).map(two_digits))
            .map(|rate| Some(Size::Rate(rate)))
            .collect(),
    }
}

/// Whether it sizes itself by its own rate, so that asking for less never gives more.
fn is_monotonic(setup: &Setup) -> bool {
    setup.info().system.is_none()
}

/// The smallest filter expected to reach `wanted`, which is at most `target`.
pub(super) fn smallest_for_rate(setup: &Setup, target: f64, wanted: f64) -> Option<Sized> {
    let ladder = ladder(setup, target);
    let reaches = |found: &Sized| found.rate.reaches(wanted);
    if is_monotonic(setup) {
        let at = |step: u64| Sized::new(setup, ladder[step as usize]);
        return at(first_where(0, ladder.len() as u64 - 1, |step| {
            at(step).is_none_or(|found| reaches(&found))
        })?);
    }
    ladder.into_iter().filter_map(|size| Sized::new(setup, size)).find(reaches)
}

/// The filter with the lowest expected rate in at most `bits`.
pub(super) fn best_within(setup: &Setup, bits: u64) -> Option<Sized> {
    let fits = |found: &Sized| found.memory <= bits;
    // Sizes are rounded up, so back off until one fits.
    let backed_off = [0]
        .into_iter()
        .chain((0..63).map(|power| 1 << power))
        .map_while(|less| bits.checked_sub(less));
    let is_free = setup.info().sizes == Sizes::Any && setup.asked.capacity.is_none();
    if is_free {
        return backed_off.filter_map(|bits| Sized::new(setup, Some(Size::Bits(bits)))).find(fits);
    }
    let fitting =
        ladder(setup, 0.5).into_iter().filter_map(|size| Sized::new(setup, size)).take_while(fits);
    fitting.min_by(|a, b| a.rate.expected.total_cmp(&b.rate.expected))
}

/// The lowest rate that any size can be expected to give, at up to a thousand bits for each key.
pub(super) fn lowest_rate(setup: &Setup) -> Option<f64> {
    best_within(setup, setup.asked.n.saturating_mul(1000)).map(|best| best.rate.expected)
}
