//! Measures the planned filters: at their own size where the budget allows, and otherwise smaller.

use bloomlab_results::{AbsentChoice, Grid, Level, LsmRow, Row, TOLERANCE, Tree, Verdict};
use bloomlab_theory::Interval;
use bloomlab_theory::lsm::Share;
use itertools::Itertools;

use super::planner::Planned;

/// Key operations for each filter. A level whose rate is too low for them to pin down wastes little.
pub(super) const BUDGET: u64 = 10_000_000;

/// Leaves four fifths of the budget for queries, after a filter's keys are added and looked up.
const BUDGET_PER_KEY: u64 = 10;

/// From this many keys filters vary little, so a few builds will do. Smaller ones take many.
const STEADY_KEYS: u64 = 50_000;

/// Enough of those for a verdict at 25 bits per key, where one filter's rate can be off by 7%.
const STEADY_BUILDS: u64 = 8;

/// The filter that is measured for a level.
struct Sample {
    backend: String,
    bits_per_key: Option<f64>,
    n: u64,
    is_scaled_down: bool,
}

impl Sample {
    /// There is none without a filter, or if a smaller one would have another rate than the level's.
    fn of(plan: &Planned, tree: &Tree, level: &Level, share: Share) -> Option<Self> {
        let request = (share.setting > 0).then(|| plan.subject.request(level, share.setting))?;
        let most = (tree.budget? / BUDGET_PER_KEY).max(1);
        let each = request.design(level.keys).ok()?.keys_per_filter().unwrap_or(level.keys);
        let each = each.min(level.keys);
        // Halving keeps the load of a filter that is rounded to a power of two.
        let one = (0..).map(|halvings| each >> halvings).find(|&n| n <= most)?;
        let n = match each.saturating_mul(STEADY_KEYS.min(most).div_ceil(each)) {
            _ if one < each => one,
            several => several.min(level.keys),
        };
        let rate = request.design(n).ok()?.rate(n).expected;
        ((rate - share.rate).abs() <= TOLERANCE / 2.0 * share.rate).then(|| Self {
            backend: request.chosen.to_string(),
            bits_per_key: request.bits_per_key,
            n,
            is_scaled_down: one < each,
        })
    }

    fn gave(&self, Row { asked, .. }: &Row) -> bool {
        (&asked.backend, asked.bits_per_key, asked.n) == (&self.backend, self.bits_per_key, self.n)
    }
}

fn samples(plan: &Planned, tree: &Tree) -> impl Iterator<Item = Option<Sample>> {
    tree.levels.iter().zip(&plan.shares).map(|(level, &share)| Sample::of(plan, tree, level, share))
}

/// A grid of one cell for each distinct filter.
pub(super) fn grids(plans: &[Planned], tree: &Tree) -> Vec<Grid> {
    let all = plans.iter().flat_map(|plan| samples(plan, tree)).flatten();
    let distinct =
        all.unique_by(|it| (it.backend.clone(), it.bits_per_key.map(f64::to_bits), it.n));
    let grid = |Sample { backend, bits_per_key, n, .. }| Grid {
        backend: vec![backend],
        n: vec![n],
        bits_per_key: bits_per_key.into_iter().collect(),
        absent: vec![AbsentChoice::Far],
        trials: tree
            .budget
            .filter(|_| n >= STEADY_KEYS)
            .map(|budget| (budget / BUDGET_PER_KEY / n).clamp(1, STEADY_BUILDS)),
        budget: tree.budget,
        ..Grid::default()
    };
    distinct.map(grid).collect()
}

/// A plan's rows, each with what was measured for it.
pub(super) fn joined(plan: &Planned, tree: &Tree, checks: &[Row]) -> Vec<LsmRow> {
    let join = |(place, sample): (usize, Option<Sample>)| {
        let row = plan.row(tree, place);
        let found = sample.and_then(|it| Some((checks.iter().find(|check| it.gave(check))?, it)));
        let Some((Row { counted, judged, .. }, sample)) = found else { return row };
        let has_all_keys = counted.false_negatives + counted.refused + counted.failed_builds == 0;
        let interval = Interval { low: judged.fpr_low, high: judged.fpr_high };
        LsmRow {
            measured_keys: Some(sample.n),
            scaled_down: Some(sample.is_scaled_down),
            queries: Some(counted.queries),
            false_positives: Some(counted.false_positives),
            fpr_low: Some(interval.low),
            fpr_high: Some(interval.high),
            verdict: Some(if has_all_keys { interval.verdict(row.fpr) } else { Verdict::Broken }),
            ..row
        }
    };
    samples(plan, tree).enumerate().map(join).collect()
}
