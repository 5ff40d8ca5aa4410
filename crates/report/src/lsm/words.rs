//! What the plans come to, in sentences.

use bloomlab_results::{Allocation, LsmRow, Run, TOLERANCE, Tree, Verdict};
use itertools::Itertools;

use super::{Plan, is_off};
use crate::format::{self, bytes, count, rate, ratio};
use crate::prose::{self, counted};

/// What to do, what that saves, and whether measuring bore it out.
pub fn conclusion(run: &Run, rows: &[LsmRow]) -> String {
    let plans = Plan::all(rows);
    let Some((best, &first)) = Plan::best(rows).zip(plans.first()) else {
        return "Nothing was planned.".into();
    };
    let (name, waste, memory) = (first.name(), ratio(best.waste()), bytes(best.bytes()));
    let compared = format!("{} for {name} in {}", ratio(first.waste()), bytes(first.bytes()));
    if best.bytes() == 0 {
        return match best.waste() > 0.0 {
            true => format!("No filter fits in this memory, so a lookup wastes {waste} reads."),
            false => "No filter is needed: every lookup finds its key in the only run.".into(),
        };
    }
    let plan = format!("{} at {}", best.0[0].backend, settings(best));
    let is_alike = |a: f64, b: f64| (a - b).abs() <= TOLERANCE * b;
    let gains_little = is_alike(best.waste(), first.waste())
        && best.bytes() as f64 >= first.bytes() as f64 * (1.0 - TOLERANCE);
    let choice = match gains_little {
        true => format!(
            "Keep {name}: the best plan, {plan}, wastes {waste} reads a lookup in {memory}, against \
             {compared}."
        ),
        false => {
            format!(
                "In {memory}, use {plan}: it wastes {waste} reads a lookup, against {compared}."
            )
        }
    };
    let saving = best
        .same_waste_bytes()
        .filter(|_| !gains_little)
        .map(|least| format!("It would need {} to waste no more than {name}.", bytes(least)));
    let has_check = run.experiment.lsm.as_ref().is_some_and(|tree| tree.check);
    let off = best.0.iter().filter(|row| is_off(row)).collect_vec();
    let check = match best.measured_waste() {
        _ if !off.is_empty() => format!(
            "Do not rely on this: measured filters lost keys or passed more than planned at {}.",
            levels(off)
        ),
        Some(span) => format!("Measuring the plan's filters gives {span} reads."),
        None if has_check => "Not all of the plan's filters could be measured.".into(),
        None => "Nothing was measured.".into(),
    };
    [Some(choice), saving, Some(check)].into_iter().flatten().join(" ")
}

/// Real bits per key, newest level first.
fn settings(plan: Plan) -> String {
    let each = plan.0.iter().map(|row| format::number(row.bits_per_key)).collect_vec();
    match &each[..] {
        [first, rest @ ..] if rest.iter().all(|it| it == first) => {
            format!("{first} bits of memory per key")
        }
        [most @ .., last] if each.len() <= prose::LONGEST_LIST => {
            format!("{} and {last} bits of memory per key, newest level first", most.join(", "))
        }
        _ => "the table's bits per key".into(),
    }
}

/// "level 2", "levels 0 and 1".
fn levels<'a>(rows: impl IntoIterator<Item = &'a LsmRow>) -> String {
    let numbers = rows.into_iter().map(|row| row.level).sorted().dedup().collect_vec();
    let ending = if numbers.len() == 1 { "" } else { "s" };
    format!("level{ending} {}", prose::list(numbers.iter().map(u32::to_string)))
}

/// What was not measured, and what the plans take for granted. Each is a sentence or two.
pub fn caveats(run: &Run, rows: &[LsmRow]) -> Vec<String> {
    let tree = run.experiment.lsm.clone().unwrap_or_default();
    let planned = Plan::all(rows).into_iter().filter(|plan| plan.0[0].plan != Allocation::Current);
    let planned = planned.collect_vec();
    let places = |is_so: &dyn Fn(&LsmRow) -> bool| {
        let place = |plan: &Plan| {
            let found = plan.0.iter().filter(|row| is_so(row)).collect_vec();
            (!found.is_empty()).then(|| format!("{} of {}", levels(found), plan.name()))
        };
        Some(planned.iter().filter_map(place).join("; ")).filter(|places| !places.is_empty())
    };
    let largest = rows.iter().filter(|row| row.scaled_down == Some(true));
    let largest = largest.filter_map(|row| row.measured_keys).max().map(count);
    let mut caveats = vec![
        places(&is_off).map(|at| format!("Filters lost keys or passed more than planned at {at}.")),
        places(&|row| row.verdict == Some(Verdict::Inconclusive)).map(|at| {
            format!(
                "Too few queries passed to confirm the rate at {at}. A larger budget asks more."
            )
        }),
        places(&|row| row.scaled_down == Some(true)).zip(largest).map(|(at, keys)| {
            format!(
                "Smaller filters of the same setting, with at most {keys} keys, stood in at {at}."
            )
        }),
        places(&|row| tree.check && row.m > 0 && row.verdict.is_none()).map(|at| {
            format!("Nothing was measured at {at}, since a smaller filter would have another rate.")
        }),
        Some(format!(
            "No database was run{}. The sums take every lookup to meet every run's key range, and \
             count a read even if its block is cached.",
            if tree.check { ", and filters were measured on generated keys" } else { "" }
        )),
    ];
    let has_policy = |plan: &Plan| {
        plan.configuration(run).is_some() && !plan.0.iter().map(|row| row.setting).all_equal()
    };
    caveats.push(planned.iter().any(has_policy).then(|| {
        "A table keeps its filter until it is rewritten, even when RocksDB moves it to a lower level. \
         Keys written in order are mostly moved, and would keep level 0's larger filters."
            .into()
    }));
    let is_tiered = |plan: &Plan| plan.configuration(run).is_none();
    let mut pairs = planned.chunks(2);
    caveats.push(pairs.any(|pair| !is_tiered(&pair[0]) && pair.iter().any(is_tiered)).then(|| {
        "RocksDB keeps several runs only in level 0, so it has no policy for this tree.".into()
    }));
    caveats.into_iter().flatten().collect()
}

/// The interval of a level's measured rate, or its upper bound if nothing passed.
pub fn measured(row: &LsmRow) -> Option<String> {
    Some(match (row.fpr_low?, row.fpr_high?) {
        (0.0, high) => format!("< {}", rate(format::round_up(high))),
        (low, high) => format::span(low, high, rate),
    })
}

/// The tree and its lookups, as a phrase that can follow "for".
pub(super) fn tree(tree: &Tree) -> String {
    let source = tree.from.as_ref().map(|name| format!(" of the database {name}"));
    format!(
        "{} keys in {}{}, with {} of lookups absent",
        count(tree.keys()),
        counted(tree.levels.len(), "level"),
        source.unwrap_or_default(),
        format::round_rate(tree.absent_share)
    )
}

/// A row in words that can be quoted alone.
pub(super) fn evidence(row: &LsmRow) -> String {
    let measured = measured(row).map(|interval| format!(" (measured: {interval})"));
    format!(
        "Level {} of {}, {} of {} keys: {} bits per key pass {}{}, which wastes {} reads a lookup.",
        row.level,
        Plan(std::slice::from_ref(row)).name(),
        counted(row.runs as usize, "run"),
        count(row.keys),
        format::number(row.bits_per_key),
        rate(row.fpr),
        measured.unwrap_or_default(),
        ratio(row.wasted_reads)
    )
}
