//! What to give RocksDB. It has no option for bits by level, so that takes a `FilterPolicy`.

use bloomlab_results::{Configuration, Tree};
use itertools::Itertools;

use super::planner::Planned;
use super::policy::Policy;
use super::subject::typed;

const TEMPLATE: &str = include_str!("level_policy.cc");

/// Levels that were typed have no numbers of their own, so the code works them out from the options.
const SHIFT: &str =
    "  // Dynamic level sizes fill the tree from the bottom, and leave the levels after 0 empty.
  int empty = options.num_levels - static_cast<int>(settings.size());
  if (options.level_compaction_dynamic_level_bytes && empty > 0) {
    settings.insert(settings.begin() + 1, empty, double{settings[1]});
  }
";

/// An options string where one setting serves all levels, and otherwise C++.
pub(super) fn configure(plan: &Planned, tree: &Tree) -> Option<Configuration> {
    let info = plan.subject.0.backend.info();
    let policy = Policy::of(info)?;
    let text = match plan.shares.iter().map(|share| share.setting).all_equal_value() {
        Ok(0) => "block_based_table_factory={filter_policy=nullptr}".into(),
        Ok(setting) => {
            let level = &tree.levels[0];
            let order = plan.subject.request(level, setting).order(level.keys);
            (info.system?.options)(&order) + ";optimize_filters_for_hits=false"
        }
        Err(_) => by_level(plan, tree, &policy)?,
    };
    Some(Configuration { backend: plan.subject.0.to_string(), plan: plan.allocation, text })
}

/// RocksDB keeps several runs only in level 0, so a tiered tree has no such policy.
fn by_level(plan: &Planned, tree: &Tree, policy: &Policy) -> Option<String> {
    let (last, last_share) = tree.levels.last().zip(plan.shares.last())?;
    if tree.levels[1..].iter().any(|level| level.runs > 1) {
        return None;
    }
    // A level that is empty today is smaller than the next that is not, and gets that one's setting.
    let setting = |number| {
        let place = tree.levels.iter().position(|level| level.number >= number);
        typed(place.map_or(last_share, |place| &plan.shares[place]).setting)
    };
    let parts = [
        ("$POLICY", policy.new),
        ("$SETTINGS", &(0..=last.number).map(setting).join(", ")),
        ("$SHIFT", if last.stored.is_some() { "" } else { SHIFT }),
        ("$FORMAT", policy.format_version),
        ("$FOR_HITS", if last_share.setting == 0 { "true" } else { "false" }),
    ];
    Some(
        parts
            .iter()
            .fold(TEMPLATE.trim_end().into(), |code, (name, part)| code.replace(name, part)),
    )
}
