//! A recommended filter, and what to expect of it in use.

use bloomlab_filters::Sizes;
use bloomlab_harness::Cell;
use bloomlab_results::{Asked, Built, Candidate, Outlook, Predicted, Row};
use bloomlab_theory::{
    Formula, Model, Size, UNLUCKY_Z, first_where, unlucky_share, wrongly_dropped,
};

use super::needs::{MAX_ADVISED, Needs};
use super::sizing::Sized;

/// `excess` is what the checks measured beyond what was expected of them.
pub(super) fn candidate(
    needs: &Needs,
    sized: &Sized,
    cell: &Cell,
    check: Row,
    excess: f64,
) -> Candidate {
    let Sized { setup, design, rate, memory } = sized;
    let (n, info) = (needs.n, setup.info());
    let rate_at = |held: u64| {
        (design.rate(held).expected + excess * (held as f64 / n as f64).min(1.0)).min(1.0)
    };
    let (expected_fpr, room) = (rate_at(n), design.room().unwrap_or(u64::MAX));
    let takes_more = !info.is_static && design.keys_per_filter().is_none();
    let unlucky = match cell.population.repeats() {
        Some(repeats) => {
            unlucky_share(repeats, expected_fpr).max(check.counted.traffic_fpr.unwrap_or(0.0))
        }
        None => (expected_fpr * (1.0 + UNLUCKY_Z * design.variance(n).sqrt())).min(1.0),
    };
    // There is only one such filter, and it was the one measured.
    let is_the_filter = check.judged.these_keys_only && check.asked.n == n;
    let mean = check.counted.traffic_fpr.filter(|_| is_the_filter).unwrap_or(expected_fpr);
    let own_size = setup.asked.size().filter(|_| info.sizes != Sizes::Any);
    let outlook = Outlook {
        bytes: memory.div_ceil(8),
        measured_n: check.asked.n,
        ask_fpr: if let Some(Size::Rate(rate)) = own_size { Some(rate) } else { None },
        ask_bits_per_key: if let Some(Size::BitsPerKey(bits)) = own_size {
            Some(bits)
        } else {
            None
        },
        fpr_at_twice_n: (!info.is_static && 2 * n <= room).then(|| rate_at(2 * n)),
        target_lost_at_n: needs.target().filter(|_| takes_more).and_then(|target| {
            first_where(n + 1, 1000 * MAX_ADVISED, |n| n > room || rate_at(n) > target)
        }),
        dropped_while_filling: takes_more.then(|| wrongly_dropped(n, rate_at).round() as u64),
        false_positives_per_second: needs.queries_per_second.map(|queries| queries * mean),
        false_positives_per_second_high: needs.queries_per_second.map(|queries| queries * unlucky),
        bytes_at_least_n: needs.least_n.map(|least| design.memory(least).div_ceil(8)),
        fpr_at_least_n: needs.least_n.map(rate_at),
        gives_up: info.gives_up.map(Into::into),
        assumes: setup.chosen.note().assumes,
        options: info.system.map(|system| (system.options)(&setup.order())),
        ..Outlook::default()
    };
    let bloom = design.formula(n).filter(|formula| formula.model.is_bloom());
    let row = Row {
        asked: Asked { fpr: needs.target(), ..setup.asked.clone().with_size(None) },
        built: Built {
            m: *memory,
            k: design.k(n),
            bits_per_key: *memory as f64 / n as f64,
            ..check.built.clone()
        },
        theory: Predicted {
            // A rate too small for a float is still not "no errors".
            fpr: rate.ideal.max(check.theory.fpr.min(f64::MIN_POSITIVE)),
            expected_fpr,
            textbook_fpr: bloom
                .map(|formula| Formula { model: Model::Textbook, ..formula }.rate(n)),
            narrow_hash_fpr: check.theory.narrow_hash_fpr.map(|_| rate.least),
            ..check.theory.clone()
        },
        ..check
    };
    Candidate { row, outlook }
}
