//! Designs of real systems under their defaults, against what those systems were seen to do.

use std::sync::Arc;

use bloomlab_filters::*;

use crate::common::{answers, build, order, start};

fn design(name: &str, n: u64, capacity: Option<u64>, size: Size) -> Arc<dyn Design> {
    let (backend, order) = order(name, n, size);
    backend.design(&Order { capacity, ..order }).unwrap()
}

#[test]
fn caps_clamps_and_chains_give_the_real_rates() {
    for (name, n, capacity, real) in [
        ("parquet", 2_000_000, None, 0.290),
        ("parquet", 5_000_000, None, 0.935),
        ("spark", 5_000_000, None, 0.01055),
        ("spark", 10_000_000, None, 0.111),
        ("spark", 20_000_000, None, 0.711),
        ("redis", 1_000_000, Some(1_000_000), 0.00508),
        ("redis", 2_000_000, Some(1_000_000), 0.00513),
        ("redis", 4_000_000, Some(1_000_000), 0.0075),
        ("redis:scaling=false", 4_000_000, Some(1_000_000), 0.0100),
    ] {
        let rate = design(name, n, capacity, Size::Rate(0.01)).rate(n).ideal;
        assert!((rate / real - 1.0).abs() < 0.02, "{name} at {n}: {rate}, not {real}");
    }
    let redis = |n, capacity| design("redis", n, Some(capacity), Size::Rate(0.01)).memory(n) / 8;
    assert_eq!([redis(1_000_000, 1_000_000), redis(1_000_000, 100)], [1_378_472, 5_803_992]);
}

#[test]
fn a_full_redis_filter_refuses_what_does_not_test_present_and_loses_nothing() {
    let keys: Vec<u64> = (0..5000).collect();
    let design = design("redis:scaling=false", 5000, Some(1000), Size::Rate(0.05));
    let mut filter = start(&*design, 5000, SimdLevel::best());
    let refused = filter.add(Keys::Unsigned(&keys)).unwrap();
    let answers = answers(&filter.finish().unwrap(), Keys::Unsigned(&keys));
    assert_eq!(refused, (0..5000).filter(|&key| !answers[key]).collect::<Vec<_>>());
    assert!(refused[0] >= 1000 && (3650..3900).contains(&refused.len()), "{}", refused.len());
}

#[test]
fn options_are_in_each_systems_own_syntax() {
    for (name, pasted) in [
        ("cassandra", "ALTER TABLE t WITH bloom_filter_fp_chance = 0.01;"),
        ("go-bloom", "bloom.NewWithEstimates(50000, 0.01)"),
        ("hive", "new BloomFilter(10000L, 0.01)"),
        ("orc", "orc.bloom.filter.fpp=0.01 orc.row.index.stride=10000"),
        (
            "redis-cuckoo:expansion=2",
            "CF.RESERVE key 50000 BUCKETSIZE 2 MAXITERATIONS 20 EXPANSION 2",
        ),
        (
            "rocksdb-ribbon",
            "{filter_policy=ribbonfilter:9.585:-1;optimize_filters_for_memory=false}",
        ),
    ] {
        let (backend, order) = order(name, 50_000, Size::Rate(0.01));
        let options = (backend.info().system.unwrap().options)(&order);
        assert!(options.ends_with(pasted), "{options}");
    }
}

#[test]
fn many_small_filters_take_the_sum_of_their_memory() {
    // Two full blocks of 512 bits, and 32 keys in 480.
    let blocks = design("leveldb", 100, None, Size::BitsPerKey(15.0));
    assert_eq!((blocks.keys_per_filter(), blocks.memory(100)), (Some(34), 512 + 512 + 480));
    let one =
        |n| design("leveldb:keys-per-filter=all", n, None, Size::BitsPerKey(15.0)).rate(n).ideal;
    assert!((blocks.rate(100).ideal / (0.68 * one(34) + 0.32 * one(32)) - 1.0).abs() < 1e-12);
}

#[test]
fn arrow_folds_as_often_as_its_design_expects() {
    const FILTERS: u64 = 4000;
    for n in [205, 212, 220, 1700] {
        let design = design("parquet-arrow", n, None, Size::Rate(0.01));
        let size = |trial| {
            let keys: Vec<u64> = (trial * n..(trial + 1) * n).collect();
            build(&*design, Keys::Unsigned(&keys), SimdLevel::best()).filter.memory()
        };
        let mean = (0..FILTERS).map(size).sum::<u64>() as f64 / FILTERS as f64;
        // Sizes are a factor of two apart, so the mean's standard error is at most 0.6%.
        assert!((mean / design.memory(n) as f64 - 1.0).abs() < 0.025, "{n}: {mean}");
    }
    let cities = design("parquet-arrow", 34_032, Some(1 << 20), Size::Rate(0.05));
    assert_eq!(cities.memory(34_032), 8 * 32 * 1024);
}
