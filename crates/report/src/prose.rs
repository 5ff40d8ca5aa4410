//! Phrases that findings are built from.

use bloomlab_results::{Axis, Row, Verdict};

use crate::axes::{self};
use crate::format::{self, exact_count, rate};
use crate::group::distinct;

/// Longer lists end in "and 5 more".
const LONGEST_LIST: usize = 10;

/// "a, b and c", without repeats.
pub fn list<S: Into<String>>(items: impl IntoIterator<Item = S>) -> String {
    let mut items = distinct(items.into_iter().map(Into::<String>::into));
    if items.len() > LONGEST_LIST {
        let more = items.split_off(LONGEST_LIST - 1).len();
        items.push(format!("{} more", exact_count(more as u64)));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The backends of the rows, as a list.
pub fn backends(rows: &[&Row]) -> String {
    list(rows.iter().map(|row| &row.asked.backend))
}

/// "1 cell", "2 cells".
pub fn counted(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", exact_count(n as u64), if n == 1 { "" } else { "s" })
}

/// "3 of 8 cells", "all 8 cells", "the only cell".
pub fn share(part: usize, whole: usize, noun: &str) -> String {
    match (part, whole) {
        (1, 1) => format!("the only {noun}"),
        _ if part == whole => format!("all {}", counted(whole, noun)),
        _ => format!("{} of {}", exact_count(part as u64), counted(whole, noun)),
    }
}

/// A cell by its whole setting, so that a sentence about it can be quoted alone.
pub fn cell(row: &Row) -> String {
    use Axis::*;
    let mut setting = axes::describe(row, &[Label, Hash, Keys, N, Capacity, Delete, Fpr]);
    // A size that rounding has changed is given as built, since the rate belongs to that one.
    let per_key = row.built.m as f64 / row.asked.capacity.unwrap_or(row.asked.n) as f64;
    setting += &match row.asked.bits_per_key {
        Some(_) => format!(", {} bits per key", format::number(per_key)),
        None => format!(", m = {}", format::setting(row.built.m)),
    };
    format!("{} ({setting}{})", row.asked.backend, probes(row.built.k))
}

/// ", k = 7", where there is a k.
pub fn probes(k: Option<u32>) -> String {
    k.map(|k| format!(", k = {k}")).unwrap_or_default()
}

/// The measured rate with its interval.
pub fn reading(row: &Row) -> String {
    let scope = if row.judged.these_keys_only { ", these keys only" } else { "" };
    if row.counted.false_positives > 0 {
        return format!(
            "{} (95% interval {}{scope})",
            rate(row.counted.fpr),
            format::interval(row)
        );
    }
    let queries = format::count(row.counted.queries);
    match format::is_upper_bound(row) {
        true => format!(
            "{} (95% upper bound: no hits in {queries} queries{scope})",
            format::measured(row)
        ),
        false => format!("no false positives in {queries} queries (an exact set{scope})"),
    }
}

/// A sentence that sets a cell's rate beside its theory.
pub fn against_theory(row: &Row) -> String {
    let theory = rate(row.theory.fpr);
    let comparison = match row.judged.verdict {
        Verdict::Worse | Verdict::Better => times(row, row.theory.fpr),
        _ => "against".into(),
    };
    format!("{} measured {}, {comparison} its theory of {theory}.", cell(row), reading(row))
}

/// A sentence that sets a cell's rate beside the rate asked for.
pub fn against_target(row: &Row) -> String {
    let comparison = times(row, row.asked.fpr.unwrap_or_default());
    format!("{} measured {}, {comparison} its target.", cell(row), reading(row))
}

/// A sentence on the members that a cell lost.
pub fn losses(row: &Row) -> String {
    format!(
        "{} lost {} of its members (false negatives counted: {}).",
        cell(row),
        rate(row.counted.fnr),
        exact_count(row.counted.false_negatives)
    )
}

fn times(row: &Row, reference: f64) -> String {
    format::multiple(row, reference).map_or("against".into(), |x| format!("{x} times"))
}

/// "12 match, 1 worse and 3 inconclusive".
pub fn tally(rows: &[&Row]) -> String {
    use Verdict::*;
    list([Matches, Worse, Better, Inconclusive, Broken].into_iter().filter_map(|verdict| {
        let n = rows.iter().filter(|row| row.judged.verdict == verdict).count();
        let word = if verdict == Matches && n > 1 { "match" } else { verdict.into() };
        (n > 0).then(|| format!("{} {word}", exact_count(n as u64)))
    }))
}

/// Text on one line, without the control characters that would break a table or an SVG file.
pub fn one_line(text: &str) -> String {
    let breaks =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}');
    text.replace(breaks, " ")
}

/// Text that ends as a sentence does.
pub fn sentence(text: &str) -> String {
    let text = text.trim();
    if text.ends_with(['.', '?', '!']) { text.into() } else { format!("{text}.") }
}
