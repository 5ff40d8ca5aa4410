//! Small tables that give every backend or hash its line, since the findings are few.

use bloomlab_results::{Analysis, Axis, Changes, Row, group_by};
use itertools::Itertools;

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
const MOST_SIZES: usize = 12;

/// Each table that suits the rows, with its caption.
pub fn tables(study: &Study) -> Vec<(String, Table)> {
    let compares = study.asks(Analysis::Layouts) || study.asks(Analysis::BestK);
    let fits = (2..=MOST_LINES).contains(&study.subjects.len());
    let fails = study.rows.iter().any(|row| Outcome::of(row).is_fault());
    let sizes = (fits && compares).then(|| by_size(study)).flatten();
    sizes
        .into_iter()
        .chain((fits && (fails || study.tries_hashes)).then(|| verdicts(study)))
        .collect()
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
                fine if fine == all.len() => format!("fine in {}", share(fine, fine, "case")),
                fine => {
                    format!("fine in {}, and undecided in the rest", share(fine, all.len(), "case"))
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

    let cost =
        study.run.hashes.iter().find_map(|hash| hash.cost.as_ref()).filter(|_| used.contains(&1));
    let timed = cost.map(|cost| {
        format!(
            " Times are for one key of a batch, from bloomlab's speed report on {}.",
            cost.machine
        )
    });
    let caption = format!("How each {} did.{}", subject.to_lowercase(), timed.unwrap_or_default());
    (
        caption,
        Table::summary(
            used.iter().map(|&at| headings[at].into()).collect(),
            lines.iter().map(cells),
        ),
    )
}

/// For the largest group of alternatives, what each needs for a rate or gives for its memory.
fn by_size(study: &Study) -> Option<(String, Table)> {
    let rows = choice::alternatives(study).into_iter().max_by_key(Vec::len)?;
    let sizes = split(&rows, &SIZES).into_iter().map(|rows| rows[0]).take(MOST_SIZES).collect_vec();
    let cell = |rows: &[&Row], size: &Row| {
        let row = lowest(&select(rows, |row| row.asked.size() == size.asked.size()), choice::rate)?;
        let (measured, bits) = (format::measured(row), number(row.built.bits_per_key));
        let k = prose::probes(row.built.k.filter(|_| study.telling.contains(&Axis::K)));
        let fault =
            if Outcome::of(row).is_fault() { format!(" ({})", charge(row)) } else { String::new() };
        Some(Cell::text(match row.asked.bits_per_key {
            Some(_) => format!("{measured}{k}{fault}"),
            None => format!("{bits} bits, {measured}{k}{fault}"),
        }))
    };
    let line = |rows: Vec<&Row>| {
        let allows = match choice::changes(study, rows[0]) {
            Changes::None => "no changes",
            Changes::Inserts => "inserts",
            Changes::Deletes => "inserts, deletes",
        };
        let cells = sizes.iter().map(|size| cell(&rows, size).unwrap_or_default());
        let name = study.filter(rows[0]) + &study.assuming(&rows);
        [Cell::text(name), Cell::text(allows)].into_iter().chain(cells).collect()
    };
    let heading = |row: &&Row| match row.asked.size() {
        Some(_) => axes::describe(row, &SIZES),
        None => "its only size".into(),
    };
    let headings = ["Filter".into(), "Allows".into()].into_iter().chain(sizes.iter().map(heading));
    let at_best = if study.telling.contains(&Axis::K) { ", at the best k tried" } else { "" };
    let caption = format!(
        "The measured rate at each size, for {} keys{at_best}. Bits are for each key.",
        format::setting(rows[0].asked.n)
    );
    let filters = group_by(rows.iter().copied(), |row| study.filter(row));
    Some((
        caption,
        Table::summary(headings.collect(), filters.into_iter().take(MOST_LINES).map(line)),
    ))
}
