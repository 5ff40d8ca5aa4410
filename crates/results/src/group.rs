//! Grouping that keeps the order of the rows, so that output is deterministic.

use std::hash::Hash;

use indexmap::IndexMap;

/// The items that share each key, in order of first appearance. No group is empty.
pub fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}
