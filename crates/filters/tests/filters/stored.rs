//! A built filter's bytes, taken as a stored array.

use bloomlab_filters::*;

use crate::common::*;

type Case = (&'static str, u64, f64, fn(u32) -> StoredLayout);

/// Small arrays are those in which double hashing matters.
const CASES: [Case; 10] = [
    ("parquet", 3_000, 10.0, |_| StoredLayout::Parquet),
    ("guava", 5_000, 10.0, |k| StoredLayout::Guava { k }),
    ("guava", 50, 20.0, |k| StoredLayout::Guava { k }),
    ("spark", 5_000, 6.0, |k| StoredLayout::Spark { k, seed: 0 }),
    ("spark-v1", 100, 16.0, |k| StoredLayout::SparkV1 { k }),
    ("leveldb", 30, 10.0, |k| StoredLayout::LevelDb { k }),
    ("leveldb", 32, 16.0, |k| StoredLayout::LevelDb { k }),
    ("rocksdb", 5_000, 10.0, |k| StoredLayout::RocksDb { k }),
    ("rocksdb-legacy", 5_000, 16.0, |k| StoredLayout::RocksDbLegacy { k, line_bytes: 64 }),
    ("redis:scaling=false", 5_000, 10.0, |k| StoredLayout::Redis { k }),
];

#[test]
fn a_stored_array_answers_as_its_backend_and_predicts_its_own_rate() {
    // Scattered, since some of these hashes keep a pattern in their keys.
    let keys: Vec<u64> =
        (0..2_005_000u64).map(|i| xxhash_rust::xxh3::xxh3_64(&i.to_le_bytes())).collect();
    for (name, n, bits_per_key, layout) in CASES {
        let (members, probes) = keys.split_at(n as usize);
        let (backend, order) = order(name, n, Size::BitsPerKey(bits_per_key));
        let design = backend.design(&order).unwrap();
        let built = build(&*design, Keys::Unsigned(members), SimdLevel::best());
        let bytes = built.filter.arrays()[0].as_bytes();
        let stored =
            StoredArray::new(layout(design.k(n).unwrap()), bytes, SimdLevel::best()).unwrap();

        assert_eq!(stored.lookup(Keys::Unsigned(members), None).unwrap(), n, "{name}");
        let positives = stored.lookup(Keys::Unsigned(probes), None).unwrap();
        assert_eq!(positives, count(&built, Keys::Unsigned(probes)), "{name}");
        // Both the count and a sampled estimate have a sampling error.
        let expected = stored.rate(1.0) * probes.len() as f64;
        let error = (positives as f64 / expected - 1.0).abs();
        assert!(
            error < 4.0 * (2.0 / expected.min(4096.0)).sqrt(),
            "{name}: {positives} for {expected}"
        );
        let error = (stored.keys().unwrap() / n as f64 - 1.0).abs();
        assert!(error < 2.0 / (n as f64).sqrt(), "{name}: {:?}", stored.keys());
    }
}

#[test]
fn an_empty_array_holds_and_passes_nothing() {
    for (name, _, _, layout) in CASES {
        let stored = StoredArray::new(layout(5), &[0; 128], SimdLevel::best()).unwrap();
        assert_eq!((stored.keys(), stored.rate(1.0)), (Some(0.0), 0.0), "{name}");
    }
}

#[test]
fn impossible_parameters_are_refused() {
    for (layout, len) in [
        (StoredLayout::Spark { k: i32::MAX as u32, seed: 0 }, 8),
        (StoredLayout::Guava { k: 0 }, 8),
        (StoredLayout::Guava { k: 3 }, 0),
        (StoredLayout::Parquet, 33),
        (StoredLayout::RocksDbLegacy { k: 6, line_bytes: 1 }, 64),
        (StoredLayout::RocksDbRibbon { seed: 0, blocks: 2 }, 16 * 65),
    ] {
        assert!(
            StoredArray::new(layout, &vec![0xff; len], SimdLevel::best()).is_err(),
            "{layout:?}"
        );
    }
}
