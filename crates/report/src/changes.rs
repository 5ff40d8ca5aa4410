//! The summary of a comparison, for a pull request.

use bloomlab_results::{Axis, Change, Pair, Row};
use itertools::Itertools;

use crate::document::{Block, Cell, Table, as_markdown};
use crate::{axes, format, prose};

/// The most cells to list.
const LISTED: usize = 20;

/// The pairs with the gravest change first, and a way to name each.
fn ranking(pairs: &[Pair]) -> (Vec<&Pair>, impl Fn(&Pair) -> String) {
    let rise = |pair: &Pair| pair.interval.map_or(0.0, |(low, _)| low);
    let ranked =
        pairs.iter().sorted_by(|a, b| a.change.cmp(&b.change).then(rise(b).total_cmp(&rise(a))));
    let ranked = ranked.collect_vec();
    let rows = pairs.iter().filter_map(Pair::latest).collect_vec();
    // A label may name the run, and so differ between the two reports.
    let mut settings = axes::telling(&rows, &axes::except(&[Axis::Label]));
    settings.insert(0, Axis::Backend);
    settings.dedup();
    let name = move |pair: &Pair| {
        let cell = pair.latest().map(|row| axes::describe(row, &settings));
        pair.report.iter().chain(&cell).join(": ")
    };
    (ranked, name)
}

/// The verdict alone, as plain text.
pub fn conclude_changes(pairs: &[Pair], tolerance: f64) -> String {
    let (ranked, name) = ranking(pairs);
    verdict(&ranked, tolerance, &name)
}

/// Markdown that opens with the verdict, and lists the cells that changed, the gravest first.
pub fn summarise_changes(pairs: &[Pair], tolerance: f64) -> String {
    let (ranked, name) = ranking(pairs);
    let side =
        |row: &Option<Row>| Cell::text(row.as_ref().map(format::measured).unwrap_or_default());
    let lines = ranked.iter().take(LISTED).map(|pair| {
        let change = Cell::text(pair.change.to_string().replace('-', " "));
        vec![
            Cell::text(name(pair)),
            change,
            side(&pair.old),
            side(&pair.new),
            Cell::text(ratio(pair)),
        ]
    });
    let headings = ["Filter", "Change", "Old rate", "New rate", "New ÷ old (95% interval)"];
    let mut blocks = vec![
        Block::Lead(verdict(&ranked, tolerance, &name)),
        Block::Table(Table::summary(headings.map(Into::into).into(), lines)),
    ];
    if let Some(rest) = ranked.get(LISTED..).filter(|rest| !rest.is_empty()) {
        let counts = rest.iter().map(|pair| pair.change).dedup_with_count();
        let counts = counts.map(|(count, change)| format!("{count} {change}")).join(", ");
        blocks.push(Block::text(format!("Not listed: {counts}.")));
    }
    as_markdown(&blocks)
}

fn verdict(ranked: &[&Pair], tolerance: f64, name: &dyn Fn(&Pair) -> String) -> String {
    let allowed = format::round_rate(tolerance);
    let tally = |change: Change, one: &str, many: &str| {
        let count = ranked.iter().filter(|pair| pair.change == change).count();
        let share = prose::share(count, ranked.len(), "setting");
        (count > 0).then(|| format!("{share} {}", if count == 1 { one } else { many }))
    };
    let faults = [
        tally(Change::LosesKeys, "now loses keys", "now lose keys"),
        tally(
            Change::Rose,
            "has a higher false-positive rate",
            "have a higher false-positive rate",
        ),
        tally(Change::Gone, "is no longer measured", "are no longer measured"),
    ];
    let Some(worst) = ranked.first().filter(|pair| pair.change.is_regression()) else {
        let doubt = tally(Change::Unclear, "is", "are")
            .map(|these| format!(" But {these} measured too roughly to rule that out."));
        return format!(
            "No regression: no rate is shown to have risen by more than {allowed}, no key is newly \
             lost and every setting is still measured.{}",
            doubt.unwrap_or_default()
        );
    };
    let detail = match (worst.change, &worst.old, &worst.new) {
        (Change::LosesKeys, _, Some(new)) => format!(
            " {} reported {} of its members as absent.",
            name(worst),
            format::exact_count(new.counted.false_negatives)
        ),
        (Change::Rose, Some(old), Some(new)) => format!(
            " {} went from {} to {}, where a rise of {allowed} is allowed.",
            name(worst),
            format::measured(old),
            format::measured(new)
        ),
        _ => String::new(),
    };
    format!("Regression: {}.{detail}", prose::list(faults.into_iter().flatten()))
}

fn ratio(pair: &Pair) -> String {
    match (pair.ratio, pair.interval) {
        (Some(ratio), Some((low, high))) if high.is_finite() => {
            format!("{} ({})", format::ratio(ratio), format::span(low, high, format::ratio))
        }
        (_, Some((low, _))) if low > 0.0 => format!("> {}", format::ratio(low)),
        (_, Some((_, high))) if high.is_finite() => format!("< {}", format::ratio(high)),
        _ => String::new(),
    }
}
