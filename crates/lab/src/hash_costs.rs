//! The timings of each hash that reports on rates quote.

use bloomlab_results::{HashCost, SpeedRow, parse_csv};

/// The keys on which hashes of integers are timed.
pub(crate) const INTEGERS: &str = "random-u64";

/// What a hash took in the project's own speed report, whose rows on hashes are built in.
pub(crate) fn hash_cost(hash: &str) -> Option<HashCost> {
    let rows: Vec<SpeedRow> = parse_csv(bloomlab_experiments::HASH_COSTS).ok()?;
    let find = |is_text: bool, bytes: f64| {
        let is_it = |row: &&SpeedRow| (row.keys != INTEGERS, row.key_bytes) == (is_text, bytes);
        rows.iter().filter(|row| row.hash.as_deref() == Some(hash)).find(is_it)
    };
    let integer = find(false, 8.0)?;
    Some(HashCost {
        integer_ns: integer.ns_per_key,
        text_ns: find(true, 64.0).map(|row| row.ns_per_key),
        machine: format!("{} with {}", integer.cpu, integer.simd),
    })
}
