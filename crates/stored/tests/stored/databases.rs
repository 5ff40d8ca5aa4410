//! Database folders: manifests, options, and tables that go missing.

use std::assert_matches;
use std::fs;
use std::path::Path;

use bloomlab_stored::{Facts, Format, Problem, list};

use super::{append_record, bytes_of, present, read, sample, scratch_database};

const MANIFEST: &str = "MANIFEST-000005";
/// The edits that delete table 18 and table 20 from level 0 of `rocksdb/db`.
const DELETE_18: [u8; 3] = [6, 0, 18];
const DELETE_20: [u8; 3] = [6, 0, 20];

fn manifest_with(records: &[&[u8]]) -> Vec<u8> {
    let mut manifest = bytes_of(&format!("rocksdb/db/{MANIFEST}"));
    records.iter().for_each(|record| append_record(&mut manifest, record));
    manifest
}

/// The number of live tables under this manifest, and whether it has an unfinished edit.
fn replay(manifest: &[u8]) -> Result<(usize, bool), Problem> {
    let folder = scratch_database("rocksdb/db");
    fs::write(folder.path().join(MANIFEST), manifest).unwrap();
    let listing = list(folder.path()).map_err(|error| error.problem)?;
    Ok((listing.files.len(), listing.databases[0].has_unfinished_edit))
}

#[test]
fn tables_are_those_that_rocksdb_lists() {
    let describe = |stored: bloomlab_stored::StoredFilter| {
        let (place, Facts::Table(table)) = (stored.place, stored.facts) else { panic!() };
        let (family, level) = (place.column_family.unwrap(), place.level.unwrap());
        format!("{}\t{family}\t{level}\t{}", place.file, table.entries.unwrap())
    };
    let mut found: Vec<_> = read("rocksdb/families").into_iter().map(describe).collect();
    let table = String::from_utf8(bytes_of("rocksdb/families.tsv")).unwrap();
    let mut expected: Vec<_> = table.lines().map(|l| l.rsplitn(3, '\t').last().unwrap()).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn each_column_family_has_its_own_options() {
    let database = list(&sample("rocksdb/families")).unwrap().databases.remove(0);
    assert_eq!((database.format, database.version.as_deref()), (Format::RocksDb, Some("11.8.1")));
    let families = &database.column_families;
    let bits: Vec<_> = families.iter().map(|f| (f.name.as_str(), f.bits_per_key())).collect();
    let expected = [
        ("default", Some(10.0)),
        ("ribbon", Some(9.5)),
        ("capped", Some(10.0)),
        ("reverse", Some(10.0)),
        ("blobs: #1", Some(10.0)),
        ("bare", None),
    ];
    assert_eq!(bits, expected);
    assert_eq!(families[2].options["prefix_extractor"], "rocksdb.CappedPrefix.13");
    assert_eq!(families[3].options["format_version"], "2");
    assert_eq!(families[3].comparator.as_deref(), Some("rocksdb.ReverseBytewiseComparator"));
}

#[test]
fn a_leveldb_folder_gives_levels() {
    assert_eq!(list(&sample("leveldb/db")).unwrap().databases[0].format, Format::LevelDb);
    let tables = read("leveldb/db");
    let tables: Vec<_> = tables.iter().map(|t| (t.place.level, present(t).m())).collect();
    assert_eq!(tables, [(Some(0), 432), (Some(2), 3_000)]);
}

#[test]
fn a_record_may_span_blocks() {
    // An ignorable tag with 70,000 bytes, then the deletion.
    let long = [&[0xff, 0x7f, 0xf0, 0xa2, 0x04][..], &[0; 70_000], &DELETE_18].concat();
    let manifest = manifest_with(&[&long, &DELETE_20]);
    assert_eq!(replay(&manifest), Ok((5, false)));
    assert_eq!(replay(&manifest[..64 << 10]), Ok((7, true)));
}

#[test]
fn an_unfinished_edit_is_ignored_and_reported() {
    let manifest = manifest_with(&[&DELETE_18]);
    assert_eq!(replay(&manifest), Ok((6, false)));
    for missing in 1..10 {
        assert_eq!(replay(&manifest[..manifest.len() - missing]), Ok((7, true)));
    }
    let in_group = |left: u8, edit: [u8; 3]| [[0xac, 0x02, left], edit].concat();
    let (first, last) = (in_group(1, DELETE_18), in_group(0, DELETE_20));
    assert_eq!(replay(&manifest_with(&[&first])), Ok((7, true)));
    assert_eq!(replay(&manifest_with(&[&first, &last])), Ok((5, false)));
}

#[test]
fn a_bad_manifest_is_refused() {
    let mut flipped = manifest_with(&[]);
    flipped[20] ^= 1;
    assert_eq!(replay(&flipped), Err(Problem::Checksum("the manifest")));
    assert_matches!(replay(&[]), Err(Problem::Cut(_)));
    assert_matches!(replay(&manifest_with(&[&[99]])), Err(Problem::Unsupported(_)));
}

#[test]
fn current_cannot_lead_out_of_the_folder() {
    let folder = scratch_database("rocksdb/db");
    fs::write(folder.path().join("CURRENT"), "../MANIFEST-000005\n").unwrap();
    let error = list(folder.path()).unwrap_err();
    assert!(error.file == "CURRENT" && error.problem.is_damage(), "{error}");
}

#[test]
fn a_compacted_table_is_told_from_a_lost_one() {
    let folder = scratch_database("rocksdb/db");
    let path = |name: &str| Path::join(folder.path(), name);
    let listing = list(folder.path()).unwrap();
    let problem = |name: &str| {
        let entry = listing.files.iter().find(|entry| entry.file == name).unwrap();
        entry.open().unwrap_err().problem
    };
    fs::remove_file(path("000018.sst")).unwrap();
    fs::remove_file(path("000020.sst")).unwrap();
    assert_eq!(problem("000018.sst"), Problem::TableMissing);

    fs::write(path(MANIFEST), manifest_with(&[&DELETE_18])).unwrap();
    assert_eq!(problem("000018.sst"), Problem::Superseded);
    assert_eq!(problem("000020.sst"), Problem::TableMissing);

    fs::write(path("MANIFEST-000030"), manifest_with(&[&DELETE_18, &DELETE_20])).unwrap();
    fs::write(path("CURRENT"), "MANIFEST-000030\n").unwrap();
    assert_eq!(problem("000020.sst"), Problem::Superseded);

    fs::write(path("000010.sst"), "short").unwrap();
    assert_matches!(problem("000010.sst"), Problem::Cut(_));
}
