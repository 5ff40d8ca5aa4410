//! Advice for the tables of a RocksDB column family or a LevelDB database.

use bloomlab_filters::Size;
use bloomlab_notation::show;
use bloomlab_results::{Concern, Health, StoredAdvice};
use bloomlab_stored::Format;
use itertools::Itertools;

use super::wording::{Case, Cure, Sized};
use crate::inspect::examined::{Policy, Writer};

const COMPACT: &str =
    "rewrite the tables: CompactRange, with bottommost_level_compaction = kForce.";

/// Where a table's keys are not known, rates are worked out for this many.
const TYPICAL_KEYS: u64 = 500_000;

pub(super) fn for_tree(case: &Case, format: Format, policy: &Policy) -> Option<StoredAdvice> {
    let (concern, mut finding) = case.trouble("table")?;
    let troubled = case.filters.iter().filter(|it| match concern {
        Concern::Oversized => it.is(Health::Oversized),
        _ => it.is(Health::Overfull) || it.is(Health::Missing),
    });
    let levels = troubled.filter_map(|it| it.row.level).sorted().dedup().collect_vec();
    if !levels.is_empty() {
        finding.pop();
        let noun = if levels.len() == 1 { "level" } else { "levels" };
        finding += &format!(" ({noun} {}).", levels.iter().join(", "));
    }
    let cure =
        if format == Format::LevelDb { leveldb(case)? } else { rocksdb(case, concern, policy)? };
    case.cured((concern, finding), cure)
}

fn rocksdb(case: &Case, concern: Concern, policy: &Policy) -> Option<Cure> {
    let wrote = |has: fn(Writer) -> bool| case.filters.iter().any(|it| has(it.writer));
    // Today's options say what the next tables will be. Without them, the tables must.
    let (is_ribbon, is_legacy) = match policy.millibits_per_key {
        Some(_) => (policy.is_ribbon, policy.is_legacy),
        None => (
            wrote(|it| matches!(it, Writer::RocksDb { is_ribbon: true, .. })),
            wrote(|it| matches!(it, Writer::RocksDb { is_legacy: true, .. })),
        ),
    };
    let backend = ["rocksdb:keys-per-filter=all", "rocksdb-ribbon:keys-per-filter=all"]
        [usize::from(is_ribbon)];
    let sized = |bits| Sized::new(backend, TYPICAL_KEYS, Size::BitsPerKey(bits));
    let reaches = |bits, rate| sized(bits).is_some_and(|sized| sized.rate() <= rate);
    let today = policy.millibits_per_key.map(|millibits| millibits as f64 / 1000.0);
    let kept =
        today.filter(|&bits| concern != Concern::Oversized && reaches(bits, case.target.safe()));
    let mut halves = (2..=200).map(|halves| f64::from(halves) / 2.0);
    let Some(bits) = kept.or_else(|| halves.find(|&bits| reaches(bits, case.target.aim()))) else {
        return Some(out_of_reach(case));
    };

    let mut options = sized(bits)?.options()?;
    let mut changes = Vec::new();
    changes.extend(kept.is_none().then(|| format!("filter_policy to {bits} bits per key")));
    if is_legacy {
        changes.push("format_version to 5".into());
        options = options.replace('}', ";format_version=5}");
    }
    if policy.spares_last_level && !case.having(Health::Missing).is_empty() {
        if changes.is_empty() && concern == Concern::Missing {
            let action = format!(
                "That is what optimize_filters_for_hits does to the last level. If lookups often \
                 miss, turn it off, and {COMPACT}"
            );
            let options = Some("optimize_filters_for_hits=false".into());
            return Some(Cure { action, options, bytes: bytes(case, backend, bits) });
        }
        changes.push("optimize_filters_for_hits to false".into());
        options += ";optimize_filters_for_hits=false";
    }
    let action = match &changes[..] {
        [] => format!("Today's options ask for {bits} bits per key, which is enough, so {COMPACT}"),
        _ => format!("Set {}, and {COMPACT}", changes.join(" and ")),
    };
    Some(Cure { action, options: Some(options), bytes: bytes(case, backend, bits) })
}

fn leveldb(case: &Case) -> Option<Cure> {
    // Its filters are so small that the usual 10 bits give a little over 1%.
    let aim = if case.target.is_given() { case.target.safe() } else { 1.5 * case.target.aim() };
    let sized = |bits: u32| {
        Some((bits, Sized::new("leveldb", TYPICAL_KEYS, Size::BitsPerKey(bits.into()))?))
    };
    let Some((bits, sized)) = (1..=100).filter_map(sized).find(|(_, sized)| sized.rate() <= aim)
    else {
        return Some(out_of_reach(case));
    };
    let action = format!(
        "Set filter_policy to {bits} bits per key. A table gets it when it is next rewritten."
    );
    Some(Cure { action, options: sized.options(), bytes: bytes(case, "leveldb", bits.into()) })
}

fn out_of_reach(case: &Case) -> Cure {
    let rate = show::round_rate(case.target.wanted());
    Cure {
        action: format!("No setting of this filter is sure to reach {rate}."),
        options: None,
        bytes: None,
    }
}

/// Of all the tables' filters at this setting, if their keys are known.
fn bytes(case: &Case, backend: &str, bits: f64) -> Option<u64> {
    let of = |keys| Some(Sized::new(backend, keys, Size::BitsPerKey(bits))?.bytes());
    case.filters.iter().map(|it| of(it.keys()?)).sum()
}
