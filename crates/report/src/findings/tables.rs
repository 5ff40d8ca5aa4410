//! Small tables that give every backend or hash its line, since the findings are few.

use bloomlab_results::{Analysis, Axis, HashCost, Row, group_by};
use itertools::{Itertools, chain};

use super::faults::{Fault, charge, harm};
use super::outcome::{Outcome, is_fine, worst_failure};
use super::{Study, choice, rules};
use crate::axes::{self, SIZES, split};
use crate::document::{Cell, Table};
use crate::format::{self, number, rate};
use crate::group::{lowest, select};
use crate::prose::{self, share};
use crate::table;

/// Nobody reads a summary with more lines, or more columns.
const MOST_LINES: usize = 40;
const MOST_COLUMNS: usize = 12;

/// Each table that suits the rows, with its caption.
pub fn tables(study: &Study) -> Vec<(String, Table)> {
    if !(2..=MOST_LINES).contains(&study.subjects.len()) {
        return Vec::new();
    }
    let across = if study.asks(Analysis::Layouts) || study.asks(Analysis::BestK) {
        choice::alternatives(study).into_iter().max_by_key(Vec::len).map(|rows| (rows, &SIZES[..]))
    } else {
        study.asks(Analysis::Overfilling).then(|| (study.rows.clone(), &[Axis::N][..]))
    };
    let fails = study.rows.iter().any(|row| Outcome::of(row).is_fault());
    let rates = across.and_then(|(rows, across)| rates(study, &rows, across));
    rates.into_iter().chain((fails || study.tries_hashes).then(|| verdicts(study))).collect()
}

/// How each subject did, and for a hash what it costs and how many keys it can take.
fn verdicts(study: &Study) -> (String, Table) {
    let usual_rate = lowest(&study.rows, |row| row.theory.fpr).map_or(0.0, |row| row.theory.fpr);
    let line = |all: &Vec<&Row>| {
        let usual = select(all, |row| study.is_usual(row));
        let worst = worst_failure(&usual).or_else(|| worst_failure(all));
        let verdict = match worst {
            Some(worst) => {
                let alike = |row: &Row| {
                    Outcome::of(row) == Outcome::of(worst)
                        && study.is_usual(row) == study.is_usual(worst)
                };
                Fault::new(study, &select(all, alike), all).verdict
            }
            None => match select(all, is_fine).len() {
                0 => "undecided".into(),
                fine if fine == all.len() => "passes".into(),
                fine => {
                    format!("passes; undecided in {}", share(all.len() - fine, all.len(), "case"))
                }
            },
        };
        let example = worst.map(|row| {
            let name = if study.tries_hashes { &row.asked.backend } else { "it" };
            let absent = prose::absent(row).map(|which| format!(" on {which}")).unwrap_or_default();
            let harm = harm(row, &(format::measured(row) + &absent));
            format!("{}, {name} {harm}{}", study.place(row), study.assuming(&[row]))
        });
        let hash = study.hash(all[0]).filter(|_| study.tries_hashes);
        let cost = hash.and_then(|hash| hash.cost.as_ref());
        let bits = all[0].built.hash_bits.filter(|&bits| bits < 64 && study.tries_hashes);
        [
            Some(Cell::text(study.subject(all[0]))),
            cost.map(|cost| table::number(cost.integer_ns)),
            cost.and_then(|cost| cost.text_ns).map(table::number),
            Some(Cell::text(verdict)),
            bits.map(|bits| Cell::text(format!("{} keys", rules::safe_keys(bits, usual_rate)))),
            example.map(Cell::text),
        ]
    };
    let subjects = study.subjects.iter().sorted_by_key(|rows| worst_failure(rows).is_some());
    let lines = subjects.map(line).collect_vec();
    let limit = format!("Too short for {} past", rate(usual_rate));
    let subject = if study.tries_hashes { "Hash" } else { "Filter" };
    let headings = [subject, "ns per integer", "ns per 64 bytes", "Verdict", &limit, "Worst case"];
    let used =
        (0..headings.len()).filter(|&at| lines.iter().any(|line| line[at].is_some())).collect_vec();
    let cells = |line: &[Option<Cell>; 6]| {
        used.iter().map(|&at| line[at].clone().unwrap_or_default()).collect()
    };

    let mut caption = format!("How each {} did.", subject.to_lowercase());
    let cost = study.run.hashes.iter().find_map(|hash| hash.cost.as_ref());
    if let Some(HashCost { machine, .. }) = cost.filter(|_| study.tries_hashes) {
        caption += &format!(" Times are for a key in a batch, from the speed report on {machine}.");
    }
    let headings = used.iter().map(|&at| headings[at].into()).collect();
    (caption, Table::summary(headings, lines.iter().map(cells)))
}

/// Each filter's rate and memory along some axes, unless its rows differ in more than those and k.
fn rates(study: &Study, rows: &[&Row], across: &[Axis]) -> Option<(String, Table)> {
    let filters = group_by(rows.iter().copied(), |row| study.filter(row));
    let columns = split(rows, across).into_iter().map(|rows| rows[0]).collect_vec();
    let others = axes::except(&[across, &[Axis::K]].concat());
    if columns.len() > MOST_COLUMNS || filters.iter().any(|rows| split(rows, &others).len() > 1) {
        return None;
    }
    let cell = |rows: &[&Row], column: &Row| {
        let here = select(rows, |row| axes::values(row, across) == axes::values(column, across));
        let row = lowest(&here, choice::rate)?;
        let mut text =
            format::measured(row) + &prose::probes(row.asked.k.filter(|_| here.len() > 1));
        if row.asked.bits_per_key.is_none() {
            text += &format!(" in {} bits", number(row.built.bits_per_key));
        }
        text.extend(Outcome::of(row).is_fault().then(|| format!(" ({})", charge(row))));
        Some(Cell::text(text))
    };
    let line = |rows: &Vec<&Row>| {
        let cells = columns.iter().map(|column| cell(rows, column).unwrap_or_default());
        chain([Cell::text(study.filter(rows[0]) + &study.assuming(rows))], cells).collect()
    };
    let heading = |row: &&Row| match axes::describe(row, across) {
        none if none.is_empty() => "its one size".into(),
        words => words,
    };
    let headings = ["Filter".into()].into_iter().chain(columns.iter().map(heading)).collect();
    let at_best = if study.telling.contains(&Axis::K) { " at the best k tried" } else { "" };
    let caption = format!("Each filter's measured rate{at_best}. Bits are for each key.");
    Some((caption, Table::summary(headings, filters.iter().map(line))))
}
