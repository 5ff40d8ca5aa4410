//! Advice for a filter that is a file of its own: Guava's, Spark's or a Redis chain.

use bloomlab_filters::Size;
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

    let keys = with_room(keys);
    let sized = |rate| Some((rate, Sized::new(&backend, keys, Size::Rate(rate))?));
    let mut choices = round_rates(case.target.wanted()).filter_map(sized);
    let Some((rate, sized)) = choices.find(|(_, sized)| sized.rate() <= case.target.safe() * 1.01)
    else {
        let wanted = show::round_rate(case.target.wanted());
        let action =
            format!("No size of this kind of filter is sure to reach {wanted} with so many keys.");
        return Some(case.advice(concern, finding, &action));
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
