//! Every answer that the real systems gave.

use bloomlab_keys::KeyType;
use bloomlab_results::StoredRow;
use serde_json::Value;

use super::*;

#[test]
fn stored_filters_answer_exactly_as_their_systems_did() {
    let answers = std::fs::read(sample("answers.json")).unwrap();
    let answers: Vec<Value> = serde_json::from_slice(&answers).unwrap();
    assert_eq!(answers.len(), 83);
    let folder = tempfile::tempdir().unwrap();
    for answer in &answers {
        let file_of = |rule: &str| key_file(folder.path(), answer[rule].as_str()?);
        let column = answer["column"].as_str().map(String::from);
        // A Parquet column brings its own type.
        let is_int = column.is_none() && answer["key_type"] == "int64";
        let options = InspectOptions {
            probes: file_of("probe_rule"),
            keys: file_of("key_rule"),
            key_type: is_int.then_some(KeyType::Int),
            column,
            ..InspectOptions::default()
        };
        let mut rows = inspect(answer["file"].as_str().unwrap(), options).rows;
        rows.retain(|row| row.row_group.map(|group| group as u64) == answer["row_group"].as_u64());

        let sum = |of: fn(&StoredRow) -> Option<u64>| rows.iter().map(of).sum::<Option<u64>>();
        assert_eq!(sum(|row| row.positives), answer["positives"].as_u64(), "{answer}");
        assert_eq!(sum(|row| Some(row.m)), answer["m"].as_u64(), "{answer}");
        assert_eq!(sum(|row| row.ones), answer["ones"].as_u64(), "{answer}");
        let [row] = &rows[..] else {
            assert_eq!(answer["file"], "rocksdb/db");
            continue;
        };
        assert_eq!(row.queries, answer["probes"].as_u64(), "{answer}");
        assert_eq!(row.false_negatives, Some(0), "{answer}");
        check_estimates(row, answer);
    }
}

fn check_estimates(row: &StoredRow, answer: &Value) {
    match (row.estimated_keys, answer["est_distinct"].as_f64()) {
        (Some(ours), Some(theirs)) => {
            assert!((ours as f64 - theirs).abs() < 0.6, "{ours} {answer}")
        }
        (ours, theirs) => assert_eq!((ours, theirs), (None, None), "{answer}"),
    }
    let (ours, theirs) = (row.estimated_fpr.unwrap(), answer["est_rate"].as_f64().unwrap());
    // Three standard errors of a sample of digests.
    let sampling = 0.05 * theirs;
    let is_near = match &*row.format {
        _ if row.format == "leveldb" || row.file == "v4-legacy.sst" => {
            (ours - theirs).abs() < sampling
        }
        // The recorded rates leave out the hash's floor, which shows in a nearly empty filter.
        "parquet" | "rocksdb" => (ours - theirs).abs() <= 1e-5 * theirs + 1e-8,
        // And double hashing, which only adds. The real positives bound it from above.
        _ => ours >= theirs - sampling,
    };
    assert!(is_near, "{ours} {answer}");

    // Similar keys collide in RocksDB's old hash, which no look at the bits can show.
    if row.file != "v4-legacy.sst" {
        let expected = ours * row.queries.unwrap() as f64;
        let error = (row.positives.unwrap() as f64 - expected).abs();
        assert!(error <= 4.0 * expected.sqrt(), "{ours} {answer}");
    }
}
