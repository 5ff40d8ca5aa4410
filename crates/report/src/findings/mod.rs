//! What the rows show, in words.
//!
//! Each analysis is one file with one function from rows to [`Conclusions`]. All keep three rules:
//! a claim rests on verdicts and intervals, or says that it comes from theory; an inconclusive cell
//! counts neither for nor against; and nothing that failed is recommended.

mod general;

use bloomlab_results::{Row, Run, Verdict};

pub use general::diagnoses;

use crate::document::Table;
use crate::format;
use crate::group::highest;
use crate::prose;

/// A claim, and the numbers behind it.
pub struct Finding {
    pub claim: String,
    pub support: String,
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
    /// Adds a finding.
    pub fn find(&mut self, claim: impl Into<String>, support: impl Into<String>) {
        self.findings.push(Finding {
            claim: claim.into(),
            support: support.into(),
        });
    }
}

/// The findings of the experiment's analyses, then those that every report has.
pub fn conclude(run: &Run, rows: &[&Row]) -> Conclusions {
    let mut out = Conclusions::default();
    let _ = run;
    general::analyse(rows, &mut out);
    out
}

/// Whether the cell is shown to be worse than its formula, or lost members.
pub fn fails(row: &Row) -> bool {
    row.verdict == Verdict::Worse || is_broken(row)
}

/// Whether the cell lost members, whatever its verdict says.
pub fn is_broken(row: &Row) -> bool {
    row.verdict == Verdict::Broken || row.false_negatives > 0
}

/// Whether the interval is too wide for a verdict.
pub fn is_undecided(row: &Row) -> bool {
    row.verdict == Verdict::Inconclusive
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
    row.verdict == Verdict::Matches && !is_broken(row)
}

/// The failure with the most members lost, or else the one that is surely furthest above theory.
fn worst_failure<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    let (broken, worse): (Vec<&Row>, Vec<&Row>) = rows
        .iter()
        .copied()
        .filter(|row| fails(row))
        .partition(|row| is_broken(row));
    highest(&broken, |row| row.fnr).or_else(|| highest(&worse, |row| row.fpr_low / row.theory_fpr))
}

/// A sentence on what went wrong in a cell, or on how it did.
fn evidence(row: &Row) -> String {
    match is_broken(row) {
        true => format!(
            "{} On other keys it measured {}.",
            prose::losses(row),
            prose::reading(row)
        ),
        false => prose::against_theory(row),
    }
}
