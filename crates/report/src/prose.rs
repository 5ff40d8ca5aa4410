//! Phrases that findings are built from.

use bloomlab_results::{Absent, Axis, BackendNote, KeySet, Row};

use crate::axes;
use crate::format::{self, exact_count, rate};
use crate::group::distinct;

/// Longer lists end in "and 5 more".
pub const LONGEST_LIST: usize = 12;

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

/// "1 case", "2 cases".
pub fn counted(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", exact_count(n as u64), if n == 1 { "" } else { "s" })
}

/// "3 of 8 cases", "all 8 cases", "the only case".
pub fn share(part: usize, whole: usize, noun: &str) -> String {
    match (part, whole) {
        (1, 1) => format!("the only {noun}"),
        (2, 2) => format!("both {noun}s"),
        _ if part == whole => format!("all {}", counted(whole, noun)),
        _ => format!("{} of {}", exact_count(part as u64), counted(whole, noun)),
    }
}

/// ", k = 7", where there is a k.
pub fn probes(k: Option<u32>) -> String {
    k.map(|k| format!(", k = {k}")).unwrap_or_default()
}

/// What a population of absent keys is.
pub fn population(absent: Absent) -> &'static str {
    match absent {
        Absent::Far => "keys far from its members",
        Absent::Next => "the keys that come next after its members",
        Absent::Between => "keys that lie between its members",
    }
}

/// Which absent keys a row's rate holds for, if they are not any keys at all.
pub fn absent(row: &Row) -> Option<&'static str> {
    row.counted.absent.filter(|&absent| absent != Absent::Far).map(population)
}

/// What a generated key set is.
pub fn key_set(name: &str) -> Option<&'static str> {
    let base = name.split(':').next()?;
    KeySet::list().find(|&(known, _)| known == base).map(|(_, about)| about)
}

/// What a row's number takes for granted, as a phrase that can follow "assuming".
pub fn assumed(note: &BackendNote, row: &Row) -> Option<String> {
    let converted = (note.takes_bits_per_key && row.asked.fpr.is_some())
        .then(|| "bits per key set from the target by the textbook formula".to_owned());
    note.assumes.clone().into_iter().chain(converted).reduce(|a, b| format!("{a}; {b}"))
}

/// A row's whole setting, its rate and its interval, so that it can be quoted alone.
pub fn evidence(row: &Row) -> String {
    let setting = axes::describe(row, &axes::except(&[Axis::Backend, Axis::Absent, Axis::K]));
    let built = format!("{}{}", format::memory(row), probes(row.built.k));
    let queries = format::count(row.counted.queries);
    let reading = match row.counted.false_positives {
        0 if row.counted.queries == 0 => "it was asked nothing".into(),
        0 if !format::is_upper_bound(row) => {
            format!("no false positives in {queries} lookups (an exact set)")
        }
        0 => format!(
            "no false positives in {queries} lookups, so {} (95% upper bound)",
            format::measured(row)
        ),
        _ => format!(
            "{} false positives (95% interval {})",
            rate(row.counted.fpr),
            format::interval(row)
        ),
    };
    let total = |count: u64, what: &str| {
        (count > 0).then(|| format!("{} {what} in all", exact_count(count)))
    };
    let remarks = [
        absent(row).map(|which| format!("asked about {which}")),
        row.counted.traffic_fpr.map(|share| format!("{} of the logged traffic", rate(share))),
        row.judged
            .traffic_fpr_high
            .map(|share| format!("up to {} of it for an unlucky filter", rate(share))),
        total(row.counted.false_negatives, "keys lost"),
        total(row.counted.refused, "keys refused"),
        total(row.counted.failed_builds, "builds failed"),
        row.judged.these_keys_only.then(|| "one filter, so these keys only".into()),
    ];
    let remarks: String =
        remarks.into_iter().flatten().map(|remark| format!("; {remark}")).collect();
    let keys = key_set(&row.asked.keys).map(|about| format!(" The keys are “{about}”."));
    format!(
        "{} ({setting}; {built}): {reading}{remarks}.{}",
        row.asked.backend,
        keys.unwrap_or_default()
    )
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
