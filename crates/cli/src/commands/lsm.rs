use std::path::PathBuf;

use anyhow::Result;
use bloomlab_lab::{Axis, Grid, Lab, Level, LsmPlans, LsmRow, RunOptions, Tree};
use bloomlab_notation::read;
use bloomlab_notation::show::{bytes, count, rate, ratio};
use bloomlab_report::lsm::{Plan, caveats, measured};
use bloomlab_results::Verdict;
use clap::{ArgGroup, Args};
use itertools::Itertools;

use crate::answer::{Answer, Question, Rows};
use crate::output::printable;
use crate::spelling::{BadValue, Spelling};
use crate::tables::{optional, paragraph, table};

#[derive(Args)]
#[command(group(ArgGroup::new("tree").required(true)))]
pub struct Lsm {
    /// The levels, newest first, each as its keys or as runs x keys: 4x1M,10M,100M
    #[arg(long, value_name = "[RUNSx]KEYS,...", group = "tree", allow_hyphen_values = true)]
    levels: Vec<String>,
    /// Take the levels from this RocksDB database, and show its filters beside the plans
    #[arg(long, value_name = "DIR", group = "tree")]
    from: Option<PathBuf>,
    /// Its column family [default: default]
    #[arg(long, value_name = "NAME", conflicts_with = "levels")]
    column: Option<String>,
    /// The memory for filters, as bits for each key of the whole tree
    #[arg(long, value_name = "B", value_parser = read::positive_real, allow_hyphen_values = true)]
    bits_per_key: Option<f64>,
    /// The memory for filters, such as 1GiB [default with --from: what they take today]
    #[arg(long, value_name = "SIZE", value_parser = read::bytes, allow_hyphen_values = true)]
    memory: Option<u64>,
    /// The share of lookups whose key is in no level, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value = "1", value_parser = read::share, allow_hyphen_values = true)]
    absent_share: f64,
    /// Bloom or ribbon backends to plan with [default: rocksdb,rocksdb-ribbon]
    #[arg(long, value_name = "NAME,...")]
    backend: Vec<String>,
    /// Only plan, and measure no filters
    #[arg(long, conflicts_with_all = ["budget", "seed"])]
    no_check: bool,
    /// Key operations for each filter that is measured, at full size up to a tenth of this [default: 1e7]
    #[arg(long, value_name = "OPS", value_parser = read::positive, allow_hyphen_values = true)]
    budget: Option<u64>,
    /// The source of all randomness [default: 1]
    #[arg(long, value_name = "S", value_parser = read::count, allow_hyphen_values = true)]
    seed: Option<u64>,
    /// Also write a report into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Question for Lsm {
    fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>> {
        let levels = Level::parse_all(&self.levels);
        let levels = levels.map_err(|reason| BadValue { option: "levels", reason })?;
        let mut grid = Grid::default();
        if !self.backend.is_empty() {
            lab.set_axis(&mut grid, Axis::Backend, &self.backend)?;
        }
        let Self { bits_per_key, memory, absent_share, budget, seed, .. } = *self;
        let shape = match &self.from {
            Some(folder) => lab.stored_tree(folder, self.column.as_deref())?,
            None => Tree { levels, ..Tree::default() },
        };
        let (backend, check) = (grid.backend, !self.no_check);
        let tree = Tree { bits_per_key, memory, absent_share, backend, check, ..shape };
        let options = RunOptions { seed, budget, out: self.out.clone(), ..RunOptions::default() };
        Ok(Box::new(lab.lsm(tree, &options)?))
    }
}

impl Answer for LsmPlans {
    fn rows(&self) -> &dyn Rows {
        &self.rows
    }

    fn conclusion(&self) -> String {
        self.conclusion()
    }

    fn text(&self, _: Spelling) -> String {
        text(self)
    }

    fn charts(&self) -> Vec<String> {
        self.charts()
    }
}

/// The conclusion, the plans' sums, their levels, what limits them, and the best one's configuration.
fn text(found @ LsmPlans { run, rows }: &LsmPlans) -> String {
    let plans = Plan::all(rows);
    let totals = table::<Plan>(
        &plans,
        &[],
        &[
            ("plan", &|plan| plan.name()),
            ("memory", &|plan| bytes(plan.bytes())),
            ("wasted reads", &|plan| ratio(plan.waste())),
            ("measured", &|plan| plan.measured_waste().unwrap_or_default()),
            ("memory for the first's waste", &|plan| optional(plan.same_waste_bytes(), bytes)),
        ],
    );
    let setting = |bits: f64| if bits > 0.0 { bits.to_string() } else { "no filter".into() };
    let levels = plans.iter().map(|plan| {
        let levels = table::<LsmRow>(
            plan.0,
            &[],
            &[
                ("level", &|row| row.level.to_string()),
                ("keys", &|row| {
                    optional((row.runs > 1).then_some(row.runs), |runs| format!("{runs} x "))
                        + &count(row.keys)
                }),
                ("setting", &|row| optional(row.setting, setting)),
                ("bits/key", &|row| format!("{:.2}", row.bits_per_key)),
                ("rate", &|row| rate(row.fpr)),
                ("wasted reads", &|row| ratio(row.wasted_reads)),
                ("measured", &|row| measured(row).unwrap_or_default()),
                ("verdict", &|row| optional(row.verdict, |it: Verdict| it.to_string())),
            ],
        );
        paragraph(&plan.name()) + &levels
    });
    let assumed = run
        .backends
        .iter()
        .filter_map(|note| Some(format!("{} assumes {}.", note.name, note.assumes.as_ref()?)));
    let remarks = caveats(run, rows).into_iter().chain(assumed).map(|it| paragraph(&it)).collect();
    // Never wrapped, so that it can be pasted.
    let configuration = Plan::best(rows).and_then(|best| {
        Some(format!("For {}:\n\n{}\n", best.name(), printable(best.configuration(run)?)))
    });
    let opening = [paragraph(&found.conclusion()), totals];
    opening.into_iter().chain(levels).chain([remarks]).chain(configuration).join("\n")
}
