//! What is advised, and that filters built as advised are cured.

use bloomlab_filters::{Backend, Job, Keyed, Keys, Order, Settings, SimdLevel, Size, backend};
use bloomlab_results::{Concern, Health, StoredAdvice};

use super::*;

fn advice(name: &str, fpr: Option<f64>) -> Vec<StoredAdvice> {
    inspect(name, InspectOptions { fpr, ..InspectOptions::default() }).inspection.advice
}

#[test]
fn health_is_what_each_sample_was_written_to_have() {
    use Health::*;
    for (name, health) in [
        ("parquet/arrow-default.parquet", Ok),
        ("parquet/duckdb-healthy.parquet", Ok),
        ("parquet/arrow-saturated.parquet", Overfull),
        ("parquet/duckdb-undersized.parquet", Overfull),
        ("parquet/arrow-oversized.parquet", Oversized),
        ("parquet/duckdb-oversized.parquet", Oversized),
        ("parquet/java-oversized.parquet", Oversized),
        ("parquet/duckdb-unique.parquet", Missing),
        ("guava/s0-string.bin", Ok),
        ("guava/s1-all-ones.bin", Overfull),
        ("spark/v2-string-seeded.bin", Overfull),
        ("rocksdb/db", Ok),
        ("rocksdb/v7-ribbon.sst", Ok),
        ("rocksdb/v7-undersized.sst", Overfull),
        ("rocksdb/v7-no-filter.sst", Missing),
        ("leveldb/large-values.ldb", Ok),
        ("redis/scaling.dump", Ok),
        ("redis/sparse.dump", Oversized),
    ] {
        let found = inspect(name, InspectOptions::default());
        assert!(found.rows.iter().all(|row| row.health == health), "{name}: {:?}", found.rows);
        assert_eq!(found.inspection.advice.is_empty(), health == Ok, "{name}");
    }
}

#[test]
fn a_target_moves_the_limit() {
    let options = InspectOptions { fpr: Some(0.01), ..InspectOptions::default() };
    let rows = inspect("parquet/arrow-default.parquet", options).rows;
    assert!(rows.iter().all(|row| (row.health == Health::Overfull) == (row.row_group == Some(1))));
    let options = InspectOptions { fpr: Some(f64::NAN), ..InspectOptions::default() };
    assert!(lab().inspect(&[sample("guava")], &options).is_err());
}

#[test]
fn advice_has_each_writers_own_options() {
    for (name, options) in [
        // One filter has every bit set, so its row group's 8,000 values stand for its keys.
        (
            "parquet/arrow-saturated.parquet",
            r#"bloom_filter_options={"i64": {"ndv": 8000, "fpp": 0.01}}"#,
        ),
        (
            "parquet/java-oversized.parquet",
            "parquet.bloom.filter.expected.ndv#id=300 parquet.bloom.filter.fpp#id=0.01",
        ),
        (
            "parquet/duckdb-undersized.parquet",
            "(FORMAT parquet, BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.01)",
        ),
        ("parquet/duckdb-unique.parquet", "DICTIONARY_SIZE_LIMIT 4300"),
        ("parquet/arrow-healthy.parquet", r#"{"bare": {"ndv": 2000"#),
        ("rocksdb/v7-undersized.sst", "filter_policy=bloomfilter:10;"),
        ("rocksdb/v7-no-filter.sst", "filter_policy=bloomfilter:10;"),
        ("guava/s1-overfilled.bin", "BloomFilter.create(funnel, 5300L, 0.01)"),
        ("spark/v2-string-seeded.bin", "df.stat.bloomFilter(column, 5300L, 0.01)"),
        ("redis/sparse.dump", "BF.RESERVE key 0.01 320 NONSCALING"),
        ("redis/default.dump", "BF.RESERVE key 0.01 11000 EXPANSION 2"),
    ] {
        let advice = advice(name, None);
        assert!(advice[0].options.as_ref().unwrap().contains(options), "{name}: {advice:?}");
    }
}

#[test]
fn a_stricter_target_keeps_the_kind_of_table_filter_but_leaves_the_old_format() {
    let options = |name| advice(name, Some(0.001)).remove(0).options.unwrap();
    assert!(options("rocksdb/v7-ribbon.sst").contains("filter_policy=ribbonfilter:"));
    assert!(options("rocksdb/v4-legacy.sst").ends_with(";format_version=5}"));
}

#[test]
fn advice_counts_the_bytes_of_all_the_filters_that_it_changes() {
    // At 1%, the writers give 8,000 values 16 KiB, 1,000 values 2 KiB and 300 values 512 bytes.
    assert_eq!(advice("parquet/arrow-saturated.parquet", None)[0].bytes, Some((512, 18 << 10)));
    assert_eq!(advice("parquet/java-oversized.parquet", None)[0].bytes, Some((64 << 10, 512)));
    // 3,000 keys at 10 bits, in whole cache lines.
    assert_eq!(advice("rocksdb/v7-undersized.sst", None)[0].bytes, Some((576, 3776)));
}

#[test]
fn a_full_filter_without_metadata_gets_no_made_up_count() {
    let advice = advice("guava/s1-all-ones.bin", None).remove(0);
    assert_eq!((advice.concern, advice.options, advice.bytes), (Concern::Overfull, None, None));

    let folder = tempfile::tempdir().unwrap();
    let options =
        InspectOptions { keys: key_file(folder.path(), "{0..9999}"), ..InspectOptions::default() };
    let advice = inspect("guava/s1-all-ones.bin", options).inspection.advice.remove(0);
    assert_eq!(advice.options.unwrap(), "BloomFilter.create(funnel, 11000L, 0.01)");
}

#[test]
fn a_guava_filter_made_as_advised_meets_the_target() {
    let folder = tempfile::tempdir().unwrap();
    for target in [0.05, 0.01, 1e-4, 1e-6] {
        let call = advice("guava/s1-overfilled.bin", Some(target)).remove(0).options.unwrap();
        let arguments: Vec<&str> = call.trim_end_matches(')').split(", ").collect();
        let (n, rate) =
            (arguments[1].trim_end_matches('L').parse().unwrap(), arguments[2].parse().unwrap());
        let guava = backend("guava").unwrap();
        let design = guava.design(&Order::new(n, Size::Rate(rate), Settings::of(&[]))).unwrap();
        let mut filter =
            Keyed::new(&*design, Job { keys: n, seed: 0, simd: SimdLevel::best() }).unwrap();
        filter.add(Keys::Unsigned(&Vec::from_iter(0..5000))).unwrap();
        let filter = filter.finish().unwrap();

        let words = filter.filter.arrays()[0].as_bytes().chunks(8);
        let mut saved = vec![1, design.k(n).unwrap() as u8];
        saved.extend((words.len() as u32).to_be_bytes());
        saved.extend(words.flat_map(|word| word.iter().rev()));
        let path = folder.path().join("cured.bin");
        std::fs::write(&path, saved).unwrap();
        let options = InspectOptions { fpr: Some(target), ..InspectOptions::default() };
        assert_eq!(lab().inspect(&[path], &options).unwrap().rows[0].health, Health::Ok, "{call}");
    }
}

#[test]
fn every_overfull_filter_gets_advice_at_any_target() {
    for fpr in [0.999, 0.3, 1e-3, 1e-9, 1e-25, 1e-300] {
        for name in [
            "parquet/java-oversized.parquet",
            "spark/v1-long.bin",
            "redis/scaling.dump",
            "rocksdb/db",
            "leveldb/db",
        ] {
            let found =
                inspect(name, InspectOptions { fpr: Some(fpr), ..InspectOptions::default() });
            let is_advised =
                found.inspection.advice.iter().any(|it| it.concern == Concern::Overfull);
            assert_eq!(is_advised, found.is_unhealthy(), "{name} at {fpr}");
        }
    }
}
