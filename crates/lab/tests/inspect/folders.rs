//! Data sets and databases.

use std::assert_matches;
use std::fs;

use bloomlab_lab::Error;
use bloomlab_results::Health;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

#[test]
fn a_database_is_summed_up_by_level() {
    let levels = lab().stored_levels(&sample("rocksdb/db"), None).unwrap();
    let shape = levels.iter().map(|it| (it.runs, it.tables, it.keys, it.filter_bits));
    assert_eq!(
        shape.collect::<Vec<_>>(),
        [(2, 2, 1000, 10_240), (1, 1, 3000, 30_208), (1, 4, 10_000, 101_888)]
    );
    // The recorded rates of the last level's tables, weighted by their keys.
    let last = (2971.0 * (0.008519868 + 0.009142715 + 0.008944027) + 1087.0 * 0.007449798) / 1e4;
    assert!((levels[2].fpr / last - 1.0).abs() < 1e-4, "{levels:?}");

    let groups = inspect("rocksdb/db", InspectOptions::default()).inspection.groups;
    let names = levels.iter().map(|it| format!("level {}", it.level));
    assert!(groups.iter().map(|it| it.name.clone()).eq(names), "{groups:?}");
}

#[test]
fn levels_are_those_of_one_column_family() {
    let levels = |family| lab().stored_levels(&sample("rocksdb/families"), family);
    assert!(levels(None).unwrap().iter().all(|level| level.fpr < 0.02));
    assert!(levels(Some("bare")).unwrap().iter().all(|level| level.fpr == 1.0 && level.keys > 0));
    assert_matches!(levels(Some("absent")), Err(Error::NoStoredColumn(_)));
    let parquet = lab().stored_levels(&sample("parquet/arrow-healthy.parquet"), None);
    assert_matches!(parquet, Err(Error::NoTree(_)));
}

#[test]
fn a_bad_file_leaves_the_others_reported_and_no_path_in_the_results() {
    let folder = tempfile::tempdir().unwrap();
    let good = fs::read(sample("parquet/arrow-default.parquet")).unwrap();
    fs::create_dir(folder.path().join("day=1")).unwrap();
    fs::write(folder.path().join("day=1/a.parquet"), &good).unwrap();
    fs::write(folder.path().join("day=1/b.parquet"), &good[..good.len() / 2]).unwrap();
    fs::write(folder.path().join("c.parquet"), &good).unwrap();
    let found = lab().inspect(&[folder.path().into()], &InspectOptions::default()).unwrap();

    assert_eq!(
        found.unread.iter().map(|error| &*error.file).collect::<Vec<_>>(),
        ["day=1/b.parquet"]
    );
    assert_eq!((found.rows.len(), &*found.rows[7].file), (8, "day=1/a.parquet"));
    let groups =
        found.inspection.groups.iter().map(|it| (&*it.name, it.count(Health::Ok), it.bytes));
    assert_eq!(groups.collect::<Vec<_>>(), [("i64", 4, 20_480), ("text", 4, 20_480)]);
    assert!(!format!("{found:?}").contains(folder.path().to_str().unwrap()));
}

#[test]
fn a_damaged_filter_is_broken_and_an_encrypted_one_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = fs::read(sample("rocksdb/v7-full.sst")).unwrap();
    let within_the_filter = table.len() - 5000;
    table[within_the_filter] ^= 1;
    fs::write(folder.path().join("1.sst"), table).unwrap();
    let found = lab().inspect(&[folder.path().join("1.sst")], &InspectOptions::default()).unwrap();
    assert_eq!((found.rows[0].health, found.rows[0].estimated_fpr), (Health::Broken, None));
    assert!(found.is_unhealthy() && found.damage[0].to_string().contains("checksum"));

    let found = inspect("parquet/arrow-encrypted-column.parquet", InspectOptions::default());
    assert!(!found.is_unhealthy() && found.rows.len() == 2);
    assert!(found.unread[0].to_string().contains("column name: the column is encrypted"));
}

#[test]
fn files_named_one_by_one_are_one_data_set_and_folders_are_not() {
    let files =
        ["arrow-default", "arrow-saturated"].map(|name| sample(&format!("parquet/{name}.parquet")));
    let found = lab().inspect(&files, &InspectOptions::default()).unwrap();
    assert_eq!(found.inspection.groups.iter().map(|it| it.rows()).collect::<Vec<_>>(), [4, 4]);

    let found =
        lab().inspect(&["rocksdb/db", "leveldb/db"].map(sample), &InspectOptions::default());
    assert_eq!(found.unwrap().inspection.sources, ["db", "db (2)"]);
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let with = |threads| {
        let lab = Lab::new(Resources { threads: Some(threads), ..Resources::default() }).unwrap();
        let found = lab.inspect(&[sample("")], &InspectOptions::default()).unwrap();
        (found.rows, found.inspection)
    };
    assert_eq!(with(1), with(4));
}

#[test]
fn a_cancelled_inspection_stops() {
    let lab = lab();
    lab.control().cancel();
    let error = lab.inspect(&[sample("parquet")], &InspectOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "interrupted");
}

#[test]
fn no_change_to_a_file_without_checksums_causes_a_panic() {
    let (folder, lab) = (tempfile::tempdir().unwrap(), lab());
    let options =
        InspectOptions { probes: key_file(folder.path(), "{0..99}"), ..InspectOptions::default() };
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut rows = 0;
    // With the stretch of each that holds its parameters, counted from its start or its end.
    for (name, from_end, stretch) in [
        ("guava/s0-long.bin", false, 6),
        ("spark/v2-long.bin", false, 16),
        ("redis/scaling.scandump", false, 232),
        ("parquet/duckdb-undersized.parquet", true, 600),
        ("parquet/java-oversized.parquet", true, 600),
    ] {
        let (sound, path) = (fs::read(sample(name)).unwrap(), [folder.path().join("changed")]);
        for _ in 0..150 {
            let (mut bytes, offset) = (sound.clone(), random.next_u32() as usize % stretch);
            bytes[if from_end { sound.len() - 1 - offset } else { offset }] =
                random.next_u32() as u8;
            fs::write(&path[0], bytes).unwrap();
            for row in lab.inspect(&path, &options).into_iter().flat_map(|found| found.rows) {
                assert!(
                    row.estimated_fpr.is_none_or(|rate| (0.0..=1.0).contains(&rate)),
                    "{row:?}"
                );
                assert!(row.positives <= row.queries, "{row:?}");
                rows += 1;
            }
        }
    }
    assert!(rows > 300, "{rows}");
}
