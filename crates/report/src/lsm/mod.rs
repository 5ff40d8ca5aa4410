//! The report on an LSM tree's filter memory, and the words that a terminal shares with it.

mod charts;
mod words;

use bloomlab_results::{Allocation, Configuration, LsmRow, Run, RunKind, TOLERANCE, Tree, Verdict};
pub use words::{caveats, conclusion, measured};

use crate::document::{Block, Cell, Span, Table, Tone, led_by};
use crate::table::{self, Column};
use crate::{Error, File, draw, format, sections};

/// The rows of one backend under one plan, newest level first.
#[derive(Clone, Copy)]
pub struct Plan<'a>(pub &'a [LsmRow]);

impl<'a> Plan<'a> {
    /// The plans of a table. The first is the one that the others are compared with.
    pub fn all(rows: &'a [LsmRow]) -> Vec<Self> {
        rows.chunk_by(|a, b| (&a.backend, a.plan) == (&b.backend, b.plan)).map(Self).collect()
    }

    /// The plan that wastes least. Of equals it is the smallest, and then the first.
    pub fn best(rows: &'a [LsmRow]) -> Option<Self> {
        let optimal = Self::all(rows).into_iter().filter(|it| it.0[0].plan == Allocation::Optimal);
        optimal.min_by(|a, b| a.waste().total_cmp(&b.waste()).then(a.bytes().cmp(&b.bytes())))
    }

    /// For example "optimal rocksdb".
    pub fn name(self) -> String {
        match &self.0[0] {
            LsmRow { plan: Allocation::Current, .. } => "today's filters".into(),
            LsmRow { plan, backend, .. } => format!("{plan} {backend}"),
        }
    }

    /// The memory of its filters.
    pub fn bytes(self) -> u64 {
        self.0.iter().map(|row| row.m).fold(0, u64::saturating_add).div_ceil(8)
    }

    /// Wasted reads for each lookup.
    pub fn waste(self) -> f64 {
        self.0.iter().map(|row| row.wasted_reads).sum()
    }

    /// The same from the measured intervals, if it has filters and all of them were measured.
    pub fn measured_waste(self) -> Option<String> {
        let end = |rate: fn(&LsmRow) -> Option<f64>| -> Option<f64> {
            let part = |row: &LsmRow| match row.m {
                0 => Some(row.wasted_reads),
                _ => Some(row.wasted_reads / row.fpr * rate(row)?),
            };
            self.0.iter().map(part).sum()
        };
        let (low, high) = (end(|row| row.fpr_low)?, end(|row| row.fpr_high)?);
        (self.bytes() > 0).then(|| format::span(low, high, format::ratio))
    }

    /// The least memory in which its backend wastes no more than the first plan does.
    pub fn same_waste_bytes(self) -> Option<u64> {
        let bits = self.0.iter().try_fold(0, |sum: u64, row| sum.checked_add(row.same_waste_m?));
        Some(bits?.div_ceil(8))
    }

    /// What to give the real system, if there is one.
    pub fn configuration(self, run: &Run) -> Option<&str> {
        let RunKind::Lsm { configurations, .. } = &run.kind else { return None };
        let is_own =
            |it: &&Configuration| (&it.backend, it.plan) == (&self.0[0].backend, self.0[0].plan);
        configurations.iter().find(is_own).map(|found| &*found.text)
    }
}

/// The files of the report: `README.md`, `index.html`, and each chart as SVG and PNG.
pub fn render(run: &Run, rows: &[LsmRow]) -> Result<Vec<File>, Error> {
    let (answer, plans) = (conclusion(run, rows), Plan::all(rows));
    let tree = run.experiment.lsm.clone().unwrap_or_default();
    let figures = draw::figures(charts::for_rows(&tree, rows), &sections::stamp(run))?;
    let (mut page, figures) = sections::opening(run, &answer, figures, &[]);
    page.section("Side by side", plans.first().into_iter().flat_map(|&it| totals(it, &plans)));
    let caveats = caveats(run, rows).into_iter().map(|caveat| vec![Span::Text(caveat)]);
    page.section("Before you act", Block::list(caveats));
    let configurations = plans.iter().filter_map(|plan| {
        let code = Block::Listing(plan.configuration(run)?.into());
        Some([Block::text(format!("For {}:", plan.name())), code])
    });
    page.section("RocksDB configuration", configurations.flatten());
    let cited = format!("{answer} This is for {}. {}", words::tree(&tree), sections::source(run));
    page.section("Cite this", [Block::Callout(Tone::Citation, vec![Span::Text(cited)])]);
    page.section("More charts", figures);
    let about = |row: &LsmRow| (words::evidence(row), is_off(row));
    page.section("Results", table::results(rows, &columns(rows), about, sections::source(run)));
    sections::closing(&mut page, run, method(&tree));
    Ok(page.into_files())
}

/// The charts of the report, as SVG.
pub fn charts(run: &Run, rows: &[LsmRow]) -> Vec<String> {
    let tree = run.experiment.lsm.clone().unwrap_or_default();
    draw::slides(&charts::for_rows(&tree, rows).charts, &sections::stamp(run))
}

/// Whether the filter that was measured is clearly worse than planned.
fn is_off(row: &LsmRow) -> bool {
    matches!(row.verdict, Some(Verdict::Worse | Verdict::Broken))
}

fn totals(first: Plan, plans: &[Plan]) -> [Block; 2] {
    let size = |bytes: u64| Cell::number(bytes as f64, format::bytes(bytes));
    let cells = |plan: &Plan| {
        vec![
            Cell::text(plan.name()),
            size(plan.bytes()),
            table::number(plan.waste()),
            Cell::text(plan.measured_waste().unwrap_or_default()),
            plan.same_waste_bytes().map(size).unwrap_or_default(),
        ]
    };
    let headings = ["Plan", "Memory", "Wasted reads", "Measured", "Memory for the same waste"];
    let caption = format!(
        "Wasted reads are for each lookup. The last column is the least memory that wastes no more \
         than {}.",
        first.name()
    );
    let table = Table::summary(headings.map(Into::into).into(), plans.iter().map(cells));
    [Block::text(caption), Block::Table(table)]
}

fn columns(rows: &[LsmRow]) -> Vec<Column<LsmRow>> {
    let (setting, outcome) = (Column::<LsmRow>::setting, Column::<LsmRow>::outcome);
    vec![
        setting("Backend", |row| Some(Cell::text(&row.backend))),
        setting("Plan", |row| Some(Cell::text(row.plan.to_string()))),
        setting("Level", |row| Some(table::exact(row.level.into()))),
        setting("Runs", |row| Some(table::exact(row.runs))),
        setting("Keys in a run", |row| Some(table::exact(row.keys))),
        outcome("Setting", |row| row.setting.map(|bits| Cell::number(bits, bits.to_string()))),
        outcome("Bits per key", |row| Some(table::number(row.bits_per_key))),
        Column::rate("Rate", rows, |row| Some(row.fpr)),
        outcome("Wasted reads", |row| Some(table::number(row.wasted_reads))),
        outcome("Measured", |row| Some(Cell::number(row.fpr_high?, measured(row)?))),
        outcome("Verdict", |row| {
            let name: &'static str = row.verdict?.into();
            Some(Cell { class: Some(name), ..Cell::text(name) })
        }),
    ]
}

fn method(tree: &Tree) -> Vec<Vec<Span>> {
    let tolerance = format::round_rate(TOLERANCE);
    vec![
        led_by("Tree.", format!("The plans are for {}.", words::tree(tree))),
        led_by(
            "Wasted reads.",
            "A lookup asks one filter in each run, newest first, until it finds its key. Each false \
             positive wastes a read, and so does each run without a filter. A key lies in one run, and \
             present keys are looked up equally often.",
        ),
        led_by(
            "Plans.",
            "A uniform plan gives all levels one setting, and an optimal plan gives each its own. Both \
             are searched for among the settings that the backend takes, by the memory and the rate \
             that those really give. Today's rates, where there are any, come from the stored bits.",
        ),
        led_by(
            "Measurements.",
            format!(
                "Each distinct planned filter is built on generated keys and asked absent ones. The \
                 intervals hold with 95% confidence for all of them at once. A level matches if its \
                 whole interval is within {tolerance} of the plan."
            ),
        ),
    ]
}
