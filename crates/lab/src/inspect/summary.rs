//! Sums by column, level or file, and the names that they go by.

use std::collections::HashMap;
use std::sync::Arc;

use bloomlab_notation::show;
use bloomlab_results::{Health, Rates, StoredGroup, group_by};
use itertools::Itertools;

use super::examined::{Examined, Scope, ScopeKind};
use super::options::Target;
use super::questions::Lost;

/// The filters of one scope. There is at least one.
pub(super) type Filters<'a> = [&'a Examined];

/// Names scopes by no more than it takes to tell them apart.
pub(super) struct Names {
    has_many_sets: bool,
    has_many_trees: bool,
}

impl Names {
    pub fn new(scopes: &[Vec<&Examined>]) -> Self {
        let scopes = || scopes.iter().map(|filters| &filters[0].scope);
        let sets = scopes().filter(|scope| scope.kind != ScopeKind::File).map(|scope| &scope.set);
        Self { has_many_sets: sets.unique().count() > 1, has_many_trees: scopes().count() > 1 }
    }

    /// The data set or database of a scope.
    pub fn set(&self, scope: &Scope) -> String {
        match (&*scope.set, &scope.kind) {
            ("", ScopeKind::Tables(format, _)) => format!("{} tables", format.name()),
            ("", _) => "Parquet files".into(),
            (set, _) => set.into(),
        }
    }

    pub fn of(&self, scope: &Scope) -> String {
        let is_tree = matches!(scope.kind, ScopeKind::Tables(..));
        match &scope.name {
            Some(name) if is_tree && name == "default" && !self.has_many_trees => self.set(scope),
            Some(name) if self.has_many_sets && !scope.set.is_empty() => {
                format!("{name} in {}", scope.set)
            }
            Some(name) => name.clone(),
            None => self.set(scope),
        }
    }
}

/// A scope's filters by level, the newest first. Those without levels stay together.
pub(super) fn levels<'a>(filters: &Filters<'a>) -> Vec<Vec<&'a Examined>> {
    let mut levels = group_by(filters.iter().copied(), |it| it.row.level);
    levels.sort_by_key(|level| level[0].row.level);
    levels
}

/// `all` has the filters of every scope.
pub(super) fn groups(filters: &Filters, all: &[Examined], names: &Names) -> Vec<StoredGroup> {
    let group = |filters: Vec<&Examined>| {
        let name = match (names.of(&filters[0].scope), filters[0].row.level) {
            (name, None) => name,
            (name, Some(level)) if names.has_many_trees => format!("{name}, level {level}"),
            (_, Some(level)) => format!("level {level}"),
        };
        let kinds =
            [Health::Broken, Health::Overfull, Health::Missing, Health::Oversized, Health::Ok];
        let health = kinds.map(|kind| (kind, filters.iter().filter(|it| it.is(kind)).count()));
        let probed = filters.iter().filter_map(|it| it.row.queries.zip(it.row.positives));
        let rate = |it: &Examined| it.row.estimated_fpr.unwrap_or(1.0);
        let worst = filters.iter().max_by(|a, b| rate(a).total_cmp(&rate(b)));
        StoredGroup {
            worst_row: worst.and_then(|worst| all.element_offset(worst)).unwrap_or(0),
            name,
            health: health.into_iter().filter(|&(_, count)| count > 0).collect(),
            bytes: bytes(&filters),
            keys: filters
                .iter()
                .try_fold(0, |sum: u64, it| Some(sum.saturating_add(it.known_keys()?))),
            rates: rates(&filters),
            probed: probed.reduce(|a, b| (a.0 + b.0, a.1 + b.1)),
        }
    };
    levels(filters).into_iter().map(group).collect()
}

pub(super) fn bytes(filters: &Filters) -> u64 {
    filters.iter().map(|it| it.row.m.div_ceil(8)).sum()
}

/// Whether a lookup meets just one of the filters of this level. It meets all of a column's, and
/// all of level 0's.
pub(super) fn is_one_run(filter: &Examined) -> bool {
    filter.row.level.is_some_and(|level| level > 0)
}

/// Within a run, a table meets lookups in proportion to its keys.
pub(super) fn rates(filters: &Filters) -> Option<Rates> {
    let weight = |it: &Examined| it.keys().filter(|_| is_one_run(it)).unwrap_or(1).max(1) as f64;
    let rated = || filters.iter().filter_map(|it| Some((it.row.estimated_fpr?, weight(it))));
    let (lowest, highest) = rated().map(|(rate, _)| rate).minmax().into_option()?;
    let sum: f64 = rated().map(|(rate, weight)| rate * weight).sum();
    let mean = sum / rated().map(|(_, weight)| weight).sum::<f64>();
    Some(Rates { mean: mean.clamp(lowest, highest), lowest, highest })
}

/// How many filters there are, and how they do.
pub(super) fn tally(examined: &[Examined], files: usize, target: Target) -> String {
    let counted = |count: usize, noun: &str| {
        format!("{} {noun}{}", show::exact_count(count as u64), if count == 1 { "" } else { "s" })
    };
    let present = examined.iter().filter(|it| !it.is(Health::Missing)).collect_vec();
    let files = counted(files, "file");
    if present.is_empty() {
        return format!("No filter in {files}.");
    }
    let (filters, size) = (counted(present.len(), "filter"), show::bytes(bytes(&present)));
    let limit = show::round_rate(target.limit());
    let kinds = [Health::Broken, Health::Overfull, Health::Oversized, Health::Ok].map(|kind| {
        let count = present.iter().filter(|it| it.is(kind)).count() as u64;
        let bound =
            if kind == Health::Overfull { format!(" (above {limit})") } else { String::new() };
        (count > 0).then(|| format!("{} {kind}{bound}", show::exact_count(count)))
    });
    let passed = rates(&present).map(|rates| {
        let who = if present.len() == 1 { "It passes" } else { "They pass" };
        format!(" {who} {} of absent keys.", show::range((rates.lowest, rates.highest), show::rate))
    });
    let kinds = kinds.into_iter().flatten().join(", ");
    format!("{filters} of {size} in {files}: {kinds}.{}", passed.unwrap_or_default())
}

/// Warns where finding the members shows little, because nearly any key would be found.
pub(super) fn weak_checks(
    scopes: &[Vec<&Examined>],
    lost: &HashMap<Arc<Scope>, Lost>,
    names: &Names,
) -> Option<String> {
    let rejected = |level: &Vec<&Examined>| -> f64 {
        let runs = if is_one_run(level[0]) { 1 } else { level.len() };
        rates(level).map_or(0.0, |rates| libm::pow(1.0 - rates.mean, runs as f64))
    };
    let is_weak = |filters: &&Vec<&Examined>| {
        lost.contains_key(&filters[0].scope)
            && levels(filters).iter().map(rejected).product::<f64>() < 0.5
    };
    let weak =
        scopes.iter().filter(is_weak).map(|filters| names.of(&filters[0].scope)).collect_vec();
    (!weak.is_empty()).then(|| {
        format!(
            "Most absent keys would pass some filter too, so finding the keys shows little in: {}.",
            show::few(weak.iter())
        )
    })
}
