//! Each diagnosis against planted faults, in several forms, sizes and strengths.

mod arrays;
mod families;
mod losses;
mod planted;
mod remedies;
mod sizing;
mod stores;

use bloomlab_harness::{Catalog, input};
use bloomlab_lab::{Lab, Measured, Resources, RunOptions};
use bloomlab_results::{Diagnosis, Row};

use planted::{Planted, Tells};
use stores::Fault;

/// Diagnoses a grid given as TOML with `;` between its lines. The budget is by default that of `--exec`.
fn diagnose(planted: Planted, grid: &str) -> Measured {
    let text = format!("[[grid]]\n{}", grid.replace(';', "\n"));
    let experiment =
        input::parse_experiment("test", &text, ".".as_ref(), &Catalog::default().with(planted));
    let mut grid = experiment.unwrap().grids.remove(0);
    grid.diagnose = true;
    grid.budget.get_or_insert(10_000_000);
    let lab = Lab::new(Resources::default()).unwrap().with_backend(planted);
    lab.measure(grid, &RunOptions::default()).unwrap()
}

/// Checks each case under each disclosure, and lists all that get another diagnosis.
fn assert_told(tells: &[Tells], allowed: &[Diagnosis], cases: &[(Fault, &str)]) -> Vec<Row> {
    let (mut rows, mut wrong) = (Vec::new(), String::new());
    for (&(fault, grid), &tells) in itertools::iproduct!(cases, tells) {
        let found = diagnose(Planted::new(fault, tells), &format!("backend = 'planted'; {grid}"));
        for row in found.rows {
            if !allowed.contains(&row.diagnosed.cause.unwrap()) {
                wrong += &format!("\n{fault:?}, {tells:?}, {}: {:?}", row.name(), row.diagnosed);
            }
            rows.push(row);
        }
    }
    assert!(wrong.is_empty(), "expected {allowed:?}:{wrong}");
    rows
}

/// The same for a filter that reports its m and k, with and without its fill.
fn assert_planted(allowed: &[Diagnosis], cases: &[(Fault, &str)]) -> Vec<Row> {
    assert_told(&[Tells::Fill, Tells::Shape], allowed, cases)
}

fn built_in(grid: &str) -> Measured {
    diagnose(Planted::new(Fault::None, Tells::Fill), grid)
}

fn assert_built_in(expected: Diagnosis, grid: &str) -> Vec<Row> {
    let rows = built_in(grid).rows;
    rows.iter().for_each(|row| assert_eq!(row.diagnosed.cause, Some(expected), "{row:?}"));
    rows
}

/// All that the diagnosis says of a row.
fn words(row: &Row) -> String {
    [&row.diagnosed.evidence, &row.diagnosed.remedy]
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
        .join(" ")
}

fn assert_says(rows: &[Row], phrase: &str) {
    let silent: Vec<_> = rows.iter().map(words).filter(|words| !words.contains(phrase)).collect();
    assert!(silent.is_empty(), "no {phrase:?} in {silent:#?}");
}

fn assert_never_says(rows: &[Row], phrase: &str) {
    let saying: Vec<_> = rows.iter().map(words).filter(|words| words.contains(phrase)).collect();
    assert!(saying.is_empty(), "{phrase:?} in {saying:#?}");
}

/// Each row's interval must hold the rate.
fn assert_rate(rows: &[Row], rate: f64) {
    for Row { judged, .. } in rows {
        assert!((judged.fpr_low..judged.fpr_high).contains(&rate), "{rate} is outside {judged:?}");
    }
}
