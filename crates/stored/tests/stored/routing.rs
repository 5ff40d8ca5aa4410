//! Keys must reach the part that the writer put them in. A part's size tells how many it holds.

use bloomlab_stored::{Filter, Problem, Route, list};

use super::answers::{answers, keys};
use super::{bytes_of, position, present, read, read_bytes, sample};

fn members(file: &str) -> Vec<Vec<u8>> {
    keys(answers().iter().find(|answer| answer["file"] == file).unwrap(), "key_rule")
}

fn route<'k>(filter: &Filter, key: &'k [u8]) -> Route<'k> {
    filter.router.as_ref().unwrap().route(key)
}

/// Checks each part's size against `size` of the number of keys routed to it.
fn assert_sizes(filter: &Filter, keys: &[Vec<u8>], size: impl Fn(u64) -> u64) {
    let mut counts = vec![0; filter.parts.len()];
    for key in keys {
        let Route::Ask { parts, key: asked } = route(filter, key) else { panic!("not routed") };
        assert_eq!((parts.len(), asked), (1, &key[..]));
        counts[parts.start] += 1;
    }
    let sizes: Vec<_> = filter.parts.iter().map(|part| part.m()).collect();
    assert_eq!(counts.into_iter().map(size).collect::<Vec<_>>(), sizes);
}

#[test]
fn leveldb_keys_reach_their_blocks_filter() {
    for file in ["leveldb/small-values.ldb", "leveldb/large-values.ldb"] {
        let stored = read(file).remove(0);
        assert_sizes(present(&stored), &members(file), |n| (n * 10).max(64).next_multiple_of(8));
        assert_eq!(route(present(&stored), b"zzz"), Route::Negative);
    }
}

#[test]
fn rocksdb_keys_reach_their_partition() {
    let file = "rocksdb/v5-partitioned.sst";
    let stored = read(file).remove(0);
    assert_sizes(present(&stored), &members(file), |n| (n * 8).next_multiple_of(512));
    assert_eq!(route(present(&stored), b"zzz"), Route::Ask { parts: 11..12, key: b"zzz" });
}

#[test]
fn a_reversed_table_starts_with_its_greatest_keys() {
    let stored = read("rocksdb/families/000012.sst").remove(0);
    let filter = present(&stored);
    let keys: Vec<_> = (0..400).map(|i| format!("user:{:09}", i * 20).into_bytes()).collect();
    assert_sizes(filter, &keys, |n| ((n * 10).div_ceil(512) | 1) * 512);
    assert_eq!(route(filter, &keys[399]), Route::Ask { parts: 0..1, key: &keys[399] });
    assert_eq!(route(filter, &keys[0]), Route::Ask { parts: 7..8, key: &keys[0] });

    let listing = list(&sample("rocksdb/families")).unwrap();
    let entry = listing.files.iter().find(|entry| entry.file == "000012.sst").unwrap();
    assert!(keys.iter().all(|key| entry.key_range().unwrap().contains(key)));
    assert!(!entry.key_range().unwrap().contains(b"user:000007981"));
}

#[test]
fn a_prefix_filter_is_asked_for_the_prefix() {
    let fixed = read("rocksdb/v7-prefix.sst").remove(0);
    let asked = Route::Ask { parts: 0..1, key: b"user:000102" };
    assert_eq!(route(present(&fixed), b"user:0001020"), asked);
    assert_eq!(route(present(&fixed), b"user:"), Route::Positive);

    let capped = read("rocksdb/families/000013.sst").remove(0);
    let asked = Route::Ask { parts: 0..1, key: b"user:00000002" };
    assert_eq!(route(present(&capped), b"user:000000020"), asked);
    assert_eq!(route(present(&capped), b"user:"), Route::Ask { parts: 0..1, key: b"user:" });
}

#[test]
fn a_key_meets_every_link_of_a_chain() {
    let stored = read("redis/default.dump").remove(0);
    assert_eq!(route(present(&stored), b"key"), Route::Ask { parts: 0..7, key: b"key" });
}

#[test]
fn custom_code_leaves_the_bits_readable_but_refuses_queries() {
    for (name, problem) in [
        ("BytewiseComparator", "a query under a custom comparator"),
        ("CappedPrefix", "a query under a custom prefix extractor"),
    ] {
        // This table has no checksums.
        let mut bytes = bytes_of("rocksdb/families/000013.sst");
        let at = position(&bytes, name.as_bytes());
        bytes[at] = b'X';
        let stored = read_bytes("table", &bytes).unwrap().remove(0);
        assert_eq!(present(&stored).parts, present(&read("rocksdb/families/000013.sst")[0]).parts);
        assert_eq!(present(&stored).router, Err(Problem::Unsupported(problem)));
    }
}
