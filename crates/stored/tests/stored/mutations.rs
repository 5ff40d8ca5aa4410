//! Whatever is done to a file, the outcome is an error or a usable filter, never a panic.

use std::fs;

use bloomlab_stored::{Content, Kind, Route, StoredFilter, list};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{append_record, bytes_of, read_bytes, reseal_dump, scratch_database};

/// Headers and footers lie within this many bytes of an end.
const NEAR: [usize; 3] = [64, 1_500, usize::MAX];

#[derive(Clone, Debug)]
enum Change {
    Set(u8),
    Insert(Vec<u8>),
    Remove,
    Truncate,
}

/// Runs `check` on changed copies of `sound`.
fn mutate(sound: &[u8], check: impl Fn(Vec<u8>)) {
    let change = prop_oneof![
        6 => any::<u8>().prop_map(Change::Set),
        2 => prop::sample::select(&[0, 1, 0x7f, 0xff][..]).prop_map(Change::Set),
        1 => (1..10_usize).prop_map(|len| Change::Insert(vec![0xff; len])),
        1 => Just(Change::Remove),
        1 => Just(Change::Truncate),
    ];
    let place = (prop::sample::select(&NEAR[..]), any::<bool>(), any::<Index>());
    let config = Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let changes = prop::collection::vec((place, change), 1..4);
    let outcome = TestRunner::new(config).run(&changes, |changes| {
        let mut bytes = sound.to_vec();
        for ((near, is_from_end, index), change) in changes {
            let Some(last) = bytes.len().checked_sub(1) else { break };
            let distance = index.index(near.min(bytes.len()));
            let at = if is_from_end { last - distance } else { distance };
            match change {
                Change::Set(byte) => bytes[at] = byte,
                Change::Insert(run) => drop(bytes.splice(at..at, run)),
                Change::Remove => drop(bytes.drain(at..=at)),
                Change::Truncate => bytes.truncate(at),
            }
        }
        check(bytes);
        Ok(())
    });
    outcome.unwrap();
}

/// Checks what a query relies on to stay within the bits.
fn assert_usable(stored: &StoredFilter) {
    let Content::Present(filter) = &stored.content else { return };
    for part in &filter.parts {
        let unit = match part.kind {
            Kind::PassesAll | Kind::PassesNone => continue,
            Kind::ParquetSplitBlock => 32,
            Kind::Guava { .. } | Kind::Spark { .. } => 8,
            Kind::RocksDbFastLocal { .. } => 64,
            Kind::RocksDbLegacy { line_bytes, .. } => line_bytes as usize,
            Kind::RocksDbRibbon { .. } => 16,
            Kind::LevelDb { .. } | Kind::RedisLink { .. } => 1,
        };
        assert!(part.m() > 0 && part.bits.len() % unit == 0 && part.kind.k() != Some(0));
    }
    for key in [&b""[..], b"user:0001000", b"zzz"] {
        if let Ok(Route::Ask { parts, .. }) = filter.router.as_ref().map(|r| r.route(key)) {
            assert!(filter.parts.get(parts).is_some());
        }
    }
}

fn check_file(bytes: Vec<u8>) {
    read_bytes("file", &bytes).iter().flatten().for_each(assert_usable);
}

#[test]
fn any_format() {
    for file in [
        "parquet/arrow-types.parquet",
        "parquet/duckdb-undersized.parquet",
        "rocksdb/v6-partitioned.sst",
        "leveldb/db/000005.ldb",
        "guava/s1-all-ones.bin",
        "spark/v2-string-seeded.bin",
        "redis/scaling.scandump",
    ] {
        mutate(&bytes_of(file), check_file);
    }
}

#[test]
fn tables_without_checksums() {
    for file in ["v4-legacy.sst", "v5-partitioned.sst", "families/000013.sst"] {
        let mut bytes = bytes_of(&format!("rocksdb/{file}"));
        let footer = bytes.len() - 53;
        bytes[footer] = 0;
        mutate(&bytes, check_file);
    }
}

#[test]
fn redis_dumps_with_a_matching_checksum() {
    mutate(&bytes_of("redis/sparse.dump"), |mut bytes| {
        reseal_dump(&mut bytes);
        check_file(bytes);
    });
}

#[test]
fn the_files_of_a_database() {
    let folder = scratch_database("rocksdb/db");
    let check = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        let Ok(listing) = list(folder.path()) else { return };
        let mut families = listing.databases[0].column_families.iter();
        assert!(families.all(|family| family.bits_per_key().is_none_or(f64::is_finite)));
        let tables = listing.files.iter().flat_map(|entry| entry.open()).flatten();
        tables.for_each(|stored| assert_usable(&stored));
    };
    for name in ["CURRENT", "OPTIONS-000007", "MANIFEST-000005"] {
        let sound = bytes_of(&format!("rocksdb/db/{name}"));
        mutate(&sound, |bytes| check(name, &bytes));
        check(name, &sound);
    }

    // All the edits as one record, so that it can be given a matching checksum.
    let manifest = bytes_of("rocksdb/db/MANIFEST-000005");
    let (mut rest, mut edits) = (&manifest[..], Vec::new());
    while let Some(header) = rest.split_off(..7) {
        let len = u16::from_le_bytes([header[4], header[5]]).into();
        edits.extend(rest.split_off(..len).unwrap());
    }
    mutate(&edits, |edits| {
        let mut manifest = Vec::new();
        append_record(&mut manifest, &edits);
        check("MANIFEST-000005", &manifest);
    });
}
