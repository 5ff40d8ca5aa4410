//! Advice from what the filters answered.

use bloomlab_notation::show;
use bloomlab_results::{Concern, StoredAdvice};

use super::wording::Case;
use crate::inspect::examined::{ScopeKind, Writer};
use crate::inspect::questions::Lost;

pub(super) fn lost_keys(case: &Case, lost: &Lost) -> Option<StoredAdvice> {
    let (count, of) = (show::exact_count(lost.count), show::exact_count(lost.of));
    let finding = format!("{count} of the {of} keys test absent as {}.", lost.key_type);
    let action = match (lost.better_type, &case.filters[0].scope.kind) {
        (Some(better), _) => {
            format!(
                "They are present as {better}, so the key type is the likely mistake: use {better}."
            )
        }
        (None, ScopeKind::Column(_)) => {
            "Check that they are values of this column in these files. \
            If they are, a reader that trusts the filters misses their rows."
                .into()
        }
        (None, ScopeKind::Tables(..)) => "Check that they were written here, byte for byte, and \
            flushed: a key that is still in memory is in no table."
            .into(),
        (None, ScopeKind::File) => "Check that they were added to this filter, and as the same \
            bytes: no other key type finds them either."
            .into(),
    };
    (lost.count > 0).then(|| case.advice(Concern::LostKeys, finding, &action))
}

/// Filters share their probes, so chance is judged as if there were only one, and generously.
pub(super) fn unexpected_positives(case: &Case) -> Option<StoredAdvice> {
    let (mut queries, mut positives, mut expected) = (0.0, 0.0, 0.0);
    for row in case.filters.iter().map(|it| &it.row).filter(|row| row.m > 0) {
        let asked = row.queries.unwrap_or(0) as f64;
        queries += asked;
        positives += row.positives.unwrap_or(0) as f64;
        expected += asked * row.estimated_fpr.unwrap_or(0.0);
    }
    if positives <= 1.25 * expected + 5.0 * expected.sqrt() + 5.0 {
        return None;
    }
    let (found, predicted) = (show::rate(positives / queries), show::rate(expected / queries));
    let finding = format!("{found} of the probes pass, where the bits predict {predicted}.");
    let is_legacy = |writer| matches!(writer, Writer::RocksDb { is_legacy: true, .. });
    let action = if case.filters.iter().any(|it| is_legacy(it.writer)) {
        "Unless some probes are members, similar keys collide in the hash of RocksDB's old filter: \
         set format_version to 5 or later."
    } else {
        "Check that no probe is a member, or shares a member's prefix in a filter of prefixes. If \
         none is, the hash does badly on these keys, and the probes give the rate to go by."
    };
    Some(case.advice(Concern::Unexpected, finding, action))
}
