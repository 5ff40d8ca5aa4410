//! What to do about a scope's filters, in the terms of the system that wrote them.

mod answers;
mod database;
mod file;
mod parquet;
mod wording;

use std::collections::HashMap;
use std::sync::Arc;

use bloomlab_results::{Concern, Health, StoredAdvice};

use self::wording::{Case, count_of};
use super::examined::{Examined, Scope, ScopeKind};
use super::options::Target;
use super::questions::Lost;
use super::summary::Names;

/// The most pressing first, and among equals that which concerns the most bytes.
pub(super) fn all(
    scopes: &[Vec<&Examined>],
    lost: &HashMap<Arc<Scope>, Lost>,
    names: &Names,
    target: Target,
) -> Vec<StoredAdvice> {
    let mut advice = Vec::new();
    let case = |filters| Case::new(filters, names, target);
    let cases: Vec<Case> = scopes.iter().map(|filters| case(filters)).collect();
    for case in &cases {
        let lost = lost.get(&case.filters[0].scope);
        advice.extend(lost.and_then(|lost| answers::lost_keys(case, lost)));
        advice.extend(answers::unexpected_positives(case));
        advice.extend(broken(case));
        match &case.filters[0].scope.kind {
            ScopeKind::Column(_) => advice.extend(parquet::for_column(case)),
            ScopeKind::Tables(format, policy) => {
                advice.extend(database::for_tree(case, *format, policy))
            }
            ScopeKind::File => advice.extend(file::for_file(case, lost.map(|lost| lost.of))),
        }
    }
    advice.extend(parquet::for_unfiltered(&cases, names));
    let at_stake =
        |advice: &StoredAdvice| advice.bytes.map_or(0, |(now, after)| now.abs_diff(after));
    advice.sort_by_key(|advice| (advice.concern, std::cmp::Reverse(at_stake(advice))));
    advice
}

fn broken(case: &Case) -> Option<StoredAdvice> {
    let broken = case.having(Health::Broken);
    let finding = count_of(broken.len(), case.filters.len(), "filter", ["is", "are"]) + " damaged.";
    let action = "Copy the files again, or restore them from a backup.";
    (!broken.is_empty()).then(|| case.advice(Concern::Broken, finding, action))
}
