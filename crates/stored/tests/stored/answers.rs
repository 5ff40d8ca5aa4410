//! Every structural fact of `answers.json`.

use std::assert_matches;

use bloomlab_stored::{Content, Facts, GuavaStrategy, Kind, LogicalType, PhysicalType, list};
use parquet::bloom_filter::Sbbf;
use serde_json::Value;

use super::{bytes_of, present, read, sample};

pub fn answers() -> Vec<Value> {
    serde_json::from_slice(&bytes_of("answers.json")).unwrap()
}

/// The keys of a rule such as `user:{000..099..3}`, as the bytes that are hashed.
pub fn keys(answer: &Value, rule: &str) -> Vec<Vec<u8>> {
    let [prefix, range, suffix] =
        answer[rule].as_str().unwrap().split(['{', '}']).collect::<Vec<_>>()[..]
    else {
        panic!("{answer}")
    };
    let range: Vec<_> = range.split("..").collect();
    let width = if range[0].starts_with('0') { range[0].len() } else { 0 };
    let step = range.get(2).map_or(1, |step| step.parse().unwrap());
    let numbers = (range[0].parse::<i64>().unwrap()..=range[1].parse().unwrap()).step_by(step);
    let key = |number: i64| {
        let text = format!("{prefix}{number:0width$}{suffix}");
        match answer["key_type"].as_str().unwrap() {
            "int32" => (number as i32).to_le_bytes().into(),
            "int64" => number.to_le_bytes().into(),
            "double" => text.parse::<f64>().unwrap().to_le_bytes().into(),
            "uuid" => {
                u128::from_str_radix(&text.replace('-', ""), 16).unwrap().to_be_bytes().into()
            }
            _ => text.into_bytes(),
        }
    };
    numbers.map(key).collect()
}

/// The filters that an answer is about. A table with a level is read through its database.
fn filters_of(answer: &Value) -> Vec<bloomlab_stored::StoredFilter> {
    let file = answer["file"].as_str().unwrap();
    let (folder, name) = file.rsplit_once('/').unwrap();
    let mut filters = read(if answer["level"].is_null() { file } else { folder });
    if answer["format"] != "rocksdb-dir" {
        filters.retain(|stored| {
            stored.place.file == name
                && stored.place.column.as_deref() == answer["column"].as_str()
                && stored.place.row_group.map(|group| group as u64) == answer["row_group"].as_u64()
        });
        assert_eq!(filters.len(), 1, "{answer}");
        assert_eq!(filters[0].place.format.name(), answer["format"]);
        assert_eq!(filters[0].place.level.map(u64::from), answer["level"].as_u64());
    }
    filters
}

#[test]
fn sizes_counts_and_places_are_the_writers() {
    let answers = answers();
    assert_eq!(answers.len(), 83);
    for answer in &answers {
        let stored = filters_of(answer);
        let expected = |name: &str| answer[name].as_u64();
        if let [only] = &stored[..] {
            let count = match &only.facts {
                Facts::Table(table) => table.filter_entries,
                Facts::Chain(chain) => Some(chain.count),
                _ => None,
            };
            assert_eq!(count, expected("stored_count"), "{answer}");
            if answer["m"] == 0 {
                assert_eq!(only.content, Content::Missing, "{answer}");
                continue;
            }
            assert_eq!(present(only).k().map(u64::from), expected("k"), "{answer}");
        }
        let filters = || stored.iter().map(present);
        assert_eq!(filters().map(|f| f.parts.len()).sum::<usize>(), answer["filters"], "{answer}");
        assert_eq!(filters().map(|f| f.m()).sum::<u64>(), answer["m"], "{answer}");
        assert_eq!(filters().map(|f| f.ones()).sum::<Option<u64>>(), expected("ones"), "{answer}");
    }
}

#[test]
fn parquet_types_and_bits_give_the_writers_positives() {
    for answer in answers().iter().filter(|answer| answer["format"] == "parquet") {
        let stored = filters_of(answer).remove(0);
        let Facts::Chunk(chunk) = &stored.facts else { panic!("{answer}") };
        let key_type = match (chunk.physical_type, chunk.logical_type) {
            (PhysicalType::Int32, _) => "int32",
            (PhysicalType::Int64, _) => "int64",
            (PhysicalType::Double, None) => "double",
            (PhysicalType::ByteArray, Some(LogicalType::Text)) => "string",
            (PhysicalType::FixedLenByteArray(16), Some(LogicalType::Uuid)) => "uuid",
            other => panic!("{other:?}"),
        };
        assert_eq!(key_type, answer["key_type"]);
        let release = answer["writer"].as_str().unwrap().rsplit(' ').next().unwrap();
        assert!(chunk.created_by.as_ref().unwrap().contains(release), "{answer}");
        let distinct = answer["distinct"].as_u64().unwrap();
        assert!(chunk.rows >= distinct && chunk.distinct.is_none_or(|n| n == distinct), "{answer}");
        if let Content::Present(filter) = &stored.content {
            let filter = Sbbf::new(&filter.parts[0].bits);
            let positives = keys(answer, "probe_rule").into_iter().filter(|key| filter.check(key));
            assert_eq!(positives.count(), answer["positives"], "{answer}");
        }
    }
}

#[test]
fn a_table_is_asked_only_about_the_keys_in_its_range() {
    let answers = answers();
    let database = answers.iter().find(|answer| answer["format"] == "rocksdb-dir").unwrap();
    let probes = keys(database, "probe_rule");
    for entry in list(&sample("rocksdb/db")).unwrap().files {
        let file = format!("rocksdb/db/{}", entry.file);
        let answer = answers.iter().find(|answer| answer["file"] == file).unwrap();
        let range = entry.key_range().unwrap();
        assert_eq!(probes.iter().filter(|key| range.contains(key)).count(), answer["probes"]);
        assert!(keys(answer, "key_rule").iter().all(|key| range.contains(key)));
    }
}

#[test]
fn kinds_hold_the_writers_parameters() {
    for (file, kind) in [
        ("guava/s0-long.bin", Kind::Guava { strategy: GuavaStrategy::Mitz32, k: 7 }),
        ("guava/s1-long.bin", Kind::Guava { strategy: GuavaStrategy::Mitz64, k: 10 }),
        ("spark/v1-long.bin", Kind::Spark { version: 1, k: 7, seed: 0 }),
        ("spark/v2-string-seeded.bin", Kind::Spark { version: 2, k: 5, seed: 42 }),
        ("rocksdb/v4-legacy.sst", Kind::RocksDbLegacy { k: 6, line_bytes: 64 }),
        ("rocksdb/v7-full.sst", Kind::RocksDbFastLocal { k: 6 }),
        ("leveldb/small-values.ldb", Kind::LevelDb { k: 6 }),
        ("redis/sparse.dump", Kind::RedisLink { k: 7, capacity: 50_000, count: 300, fpr: 0.01 }),
    ] {
        assert_eq!(present(&read(file)[0]).parts[0].kind, kind, "{file}");
    }
    // 5,000 keys need 40 blocks of 128 slots, and a few per cent more.
    let ribbon = present(&read("rocksdb/v7-ribbon.sst")[0]).parts[0].kind;
    assert_matches!(ribbon, Kind::RocksDbRibbon { blocks: 40..=42, .. });
}

#[test]
fn both_redis_forms_give_the_same_chain() {
    let (dump, scan) =
        (read("redis/scaling.dump").remove(0), read("redis/scaling.scandump").remove(0));
    assert_eq!((&dump.facts, &dump.content), (&scan.facts, &scan.content));
    assert_matches!(dump.facts, Facts::Chain(chain) if chain.is_scaling && chain.expansion == 2);
    for (link, scale) in present(&dump).parts.iter().zip([1, 2, 4, 8]) {
        let Kind::RedisLink { capacity, fpr, .. } = link.kind else { panic!("{link:?}") };
        assert_eq!((capacity, fpr), (1_000 * scale, 0.005 / scale as f64));
    }
    assert_matches!(read("redis/sparse.dump")[0].facts, Facts::Chain(chain) if !chain.is_scaling);
    let from_client = [bytes_of("redis/scaling.dump"), b"\n".into()].concat();
    assert_eq!(super::read_bytes("scaling.dump", &from_client), Ok(vec![dump]));
}

#[test]
fn java_words_become_little_endian() {
    // Bits 0 and 9 of the first word, and bit 63 of the second.
    let words = [0x0201_u64.to_be_bytes(), (1_u64 << 63).to_be_bytes()].concat();
    for header in [&[1, 3, 0, 0, 0, 2][..], &[0, 0, 0, 1, 0, 0, 0, 3, 0, 0, 0, 2]] {
        let stored = super::read_bytes("filter", &[header, &words].concat()).unwrap();
        let bits = [1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80];
        assert_eq!(present(&stored[0]).parts[0].bits, bits);
    }
}

#[test]
fn debug_output_holds_no_key_and_no_absolute_path() {
    let listing = list(&sample("")).unwrap();
    let filters: Vec<_> = listing.files.iter().flat_map(|entry| entry.open()).flatten().collect();
    let ranges: Vec<_> = listing.files.iter().map(|entry| entry.key_range()).collect();
    let text = format!("{listing:?} {ranges:?} {filters:?}");
    assert!(filters.len() > 83);
    // The key prefix, as text and as a list of bytes.
    for secret in ["user:", "117, 115, 101, 114", "5000000", env!("CARGO_MANIFEST_DIR")] {
        assert!(!text.contains(secret), "{secret}");
    }
}
