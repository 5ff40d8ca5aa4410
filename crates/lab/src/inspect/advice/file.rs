//! Advice for a filter that is a file of its own: Guava's, Spark's or a Redis chain.

use bloomlab_filters::Size;
use bloomlab_harness::MAX_N;
use bloomlab_notation::show;
use bloomlab_results::{Concern, StoredAdvice};

use super::wording::{Case, Cure, Sized, round_rates, with_room};
use crate::inspect::examined::Writer;

/// From here on, a chain is markedly larger and slower than one filter.
const LONG_CHAIN: usize = 5;

/// `members` is the number of keys that the user says it holds.
pub(super) fn for_file(case: &Case, members: Option<u64>) -> Option<StoredAdvice> {
    let filter = case.filters[0];
    let mut trouble = case.trouble("file");
    let backend = match filter.writer {
        Writer::Spark { is_v1: true } => "spark-v1".into(),
        Writer::Spark { .. } => "spark".into(),
        Writer::Redis { chain, capacity, .. } if !chain.is_scaling && chain.count >= capacity => {
            let finding =
                format!("it has its {} keys, and refuses more.", show::exact_count(capacity));
            let action = "Reserve a larger one, or one without NONSCALING, and add the keys again.";
            return Some(case.advice(Concern::Full, finding, action));
        }
        Writer::Redis { chain, .. } if !chain.is_scaling => "redis:scaling=false".into(),
        Writer::Redis { chain, links, .. } => {
            let finding =
                format!("it has outgrown its capacity, and a lookup now asks {links} filters.");
            trouble = trouble.or((links >= LONG_CHAIN).then_some((Concern::Oversized, finding)));
            format!("redis:expansion={}", chain.expansion)
        }
        _ => "guava".to_owned(),
    };
    let (concern, finding) = trouble?;
    let Some(keys) = filter
        .known_keys()
        .or(members.max(filter.row.estimated_keys).filter(|_| members.is_some()))
    else {
        let each = Sized::new(&backend, 1_000_000, Size::Rate(case.target.aim()))?.bytes();
        let action = format!(
            "It is too full to show how many keys it holds. Count them, and create it again for that \
             number: a rate of {} takes {} for each million.",
            show::round_rate(case.target.aim()),
            show::bytes(each)
        );
        return Some(case.advice(concern, finding, &action));
    };

    // A lower rate does little against the floor of double hashing, which only a larger array lowers.
    let wanted = case.target.wanted();
    let rates = || round_rates(wanted).take_while(|&rate| rate > wanted / 10.0);
    let capacities = (0..12).map(|doublings| with_room(keys).saturating_mul(1 << doublings));
    let is_safe = |sized: &Sized| sized.design.rate(keys.min(MAX_N)).expected <= case.target.safe();
    let found =
        capacities.flat_map(|n| rates().map(move |rate| (n, rate))).find_map(|(n, rate)| {
            Some((n, rate, Sized::new(&backend, n, Size::Rate(rate)).filter(is_safe)?))
        });
    let Some((keys, rate, sized)) = found else {
        return case.cured((concern, finding), case.out_of_reach());
    };
    let (keys, rate) = (show::setting(keys), show::round_rate(rate));
    let action = match concern {
        Concern::Oversized => {
            format!("Unless it is going to grow, create it again for {keys} keys at {rate}.")
        }
        _ => format!(
            "Create it again for {keys} keys at {rate}, or for more if it is going to grow."
        ),
    };
    case.cured(
        (concern, finding),
        Cure { action, options: sized.options(), bytes: Some(sized.bytes()) },
    )
}
