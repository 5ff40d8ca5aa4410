//! What the rows show, in words.
//!
//! Each analysis is one file with one function from rows to [`Conclusions`]. All keep three rules:
//! a claim rests on verdicts and intervals, or says that it comes from theory; an inconclusive cell
//! counts neither for nor against; and nothing that failed is recommended.

mod best_k;
mod deletion;
mod general;
mod hash_floor;
mod hashes;
mod layouts;
mod overfilling;
mod promises;
mod small_filters;
mod variants;

use bloomlab_results::{Analysis, Axis, ChartKind, Row, Run, TargetMet, Verdict};

pub use best_k::{best_k_by_theory, rule_of_thumb_k};
pub use general::diagnoses;

use crate::axes::split;
use crate::document::Table;
use crate::format;
use crate::group::{highest, select};
use crate::prose;

/// Findings from one analysis that a reader will get through.
const MAX_FINDINGS: usize = 14;

/// A claim, and the numbers behind it.
pub struct Finding {
    pub claim: String,
    pub support: String,
}

/// What a report's first chart must show.
pub struct Headline<'a> {
    /// The claim, in under 100 characters where the names allow, to be the chart's title.
    pub title: String,
    /// The rows behind it: those that it is about, and those that they are compared with.
    pub rows: Vec<&'a Row>,
    /// What it is about: the rate, the rate against its target, or members lost.
    pub kind: ChartKind,
    /// The setting that it compares, if there is one.
    pub compares: Option<Axis>,
}

/// The claim of the first chart, unless there are no rows.
#[expect(dead_code, reason = "the first chart does not state a claim yet")]
pub fn headline<'a>(run: &Run, rows: &[&'a Row]) -> Option<Headline<'a>> {
    let title = conclude(run, rows).findings.into_iter().next()?.claim;
    (!rows.is_empty()).then(|| Headline {
        title,
        rows: rows.to_vec(),
        kind: ChartKind::Rate,
        compares: None,
    })
}

/// All that a report concludes. The first finding is its headline.
#[derive(Default)]
pub struct Conclusions {
    pub findings: Vec<Finding>,
    /// Small tables, each with its caption.
    pub tables: Vec<(String, Table)>,
    pub recommendations: Vec<String>,
}

impl Conclusions {
    /// Adds a paragraph of advice.
    pub fn recommend(&mut self, advice: impl Into<String>) {
        self.recommendations.push(advice.into());
    }

    /// Adds a finding.
    pub fn find(&mut self, claim: impl Into<String>, support: impl Into<String>) {
        self.findings.push(Finding { claim: claim.into(), support: support.into() });
    }
}

/// The findings of the experiment's analyses, then those that every report has.
pub fn conclude(run: &Run, rows: &[&Row]) -> Conclusions {
    let mut out = Conclusions::default();
    for analysis in &run.experiment.analysis {
        let analyse = match analysis {
            Analysis::BestK => best_k::analyse,
            Analysis::Hashes => hashes::analyse,
            Analysis::Layouts => layouts::analyse,
            Analysis::SmallFilters => small_filters::analyse,
            Analysis::Overfilling => overfilling::analyse,
            Analysis::Deletion => deletion::analyse,
            Analysis::Variants => variants::analyse,
            Analysis::HashFloor => hash_floor::analyse,
            Analysis::Promises => promises::analyse,
        };
        let limit = out.findings.len() + MAX_FINDINGS;
        analyse(rows, &mut out);
        if out.findings.len() > limit {
            let more = prose::counted(out.findings.split_off(limit).len(), "more finding");
            out.find(format!("Left out for length: {more} of this kind."), "See the table.");
        }
    }
    if !run.experiment.analysis.is_empty() && out.recommendations.is_empty() {
        out.recommend("These results do not support a recommendation.");
    }
    general::analyse(rows, &mut out);
    out
}

/// Whether the cell is shown to be worse than its formula, or lost members.
pub fn fails(row: &Row) -> bool {
    row.judged.verdict == Verdict::Worse || is_broken(row)
}

/// Whether the cell lost members, whatever its verdict says.
pub fn is_broken(row: &Row) -> bool {
    row.judged.verdict == Verdict::Broken || row.counted.false_negatives > 0
}

/// Whether the interval is too wide for a verdict.
pub fn is_undecided(row: &Row) -> bool {
    row.judged.verdict == Verdict::Inconclusive
}

/// The rate estimated from the bits set, where hits were too few to settle the verdict.
pub fn fill_estimate(row: &Row) -> Option<f64> {
    // With more hits, the measurement says more than an estimate that is blind to the queries.
    const FEW_HITS: u64 = 1000;
    row.judged
        .fill_fpr
        .filter(|&p| p > 0.0 && is_undecided(row) && row.counted.false_positives < FEW_HITS)
}

/// An estimated number of queries, which may be beyond any integer.
pub fn queries(n: f64) -> String {
    if (0.0..1e9).contains(&n) {
        format::count(format::round_up(n).round() as u64)
    } else {
        format::number(n)
    }
}

fn matches(row: &Row) -> bool {
    row.judged.verdict == Verdict::Matches && !is_broken(row)
}

/// The failure with the most members lost, or else the one that is surely furthest above theory.
pub fn worst_failure<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    let (broken, worse): (Vec<&Row>, Vec<&Row>) =
        rows.iter().copied().filter(|row| fails(row)).partition(|row| is_broken(row));
    highest(&broken, |row| row.counted.fnr)
        .or_else(|| highest(&worse, |row| row.judged.fpr_low / row.theory.fpr))
}

/// A sentence on what went wrong in a cell, or on how it did.
fn evidence(row: &Row) -> String {
    match is_broken(row) {
        true => {
            format!("{} On non-members it measured {}.", prose::losses(row), prose::reading(row))
        }
        false => prose::against_theory(row),
    }
}

/// The cell that is surely furthest above its target.
fn worst_miss<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    highest(&select(rows, misses_target), |row| row.judged.fpr_low / row.asked.fpr.unwrap_or(1.0))
}

/// Whether the rate is shown to be above its target.
pub fn misses_target(row: &Row) -> bool {
    row.judged.target_met == Some(TargetMet::No)
}

/// Whether the target is shown to be met, by a filter that keeps its members.
fn meets_target(row: &Row) -> bool {
    row.judged.target_met == Some(TargetMet::Yes) && !is_broken(row)
}

/// The rows of the backends that may be recommended: those with a match and no failure.
fn trusted<'a>(rows: &[&'a Row]) -> Vec<&'a Row> {
    let is_trusted = |group: &Vec<&Row>| {
        group.iter().any(|row| matches(row)) && !group.iter().any(|row| fails(row))
    };
    split(rows, &[Axis::Backend]).into_iter().filter(is_trusted).flatten().collect()
}

/// A sentence to follow advice that rests on `rows`, if some of them are inconclusive.
fn reservation(rows: &[&Row]) -> String {
    match select(rows, is_undecided).len() {
        0 => String::new(),
        n => format!(
            " The false-positive rate is unconfirmed (inconclusive) in {} behind this advice.",
            prose::share(n, rows.len(), "cell")
        ),
    }
}
