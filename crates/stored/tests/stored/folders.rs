//! Which files a path stands for.

use std::fs;

use bloomlab_stored::{Problem, list};
use tempfile::TempDir;

use super::{bytes_of, copy_database};

#[test]
fn a_data_set_is_its_data_files() {
    let folder = TempDir::new().unwrap();
    let data = ["_id=7/part-0", "year=2024/day=1/part-0.parquet", "year=2024/day=2/part-0.parquet"];
    let others = ["_SUCCESS", "_delta_log/0.json", "year=2024/.part.crc", "year=2024/part.crc"];
    for name in data.iter().chain(&others) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes_of("parquet/duckdb-unique.parquet")).unwrap();
    }
    let listing = list(folder.path()).unwrap();
    let filters = listing.files.iter().flat_map(|entry| entry.open().unwrap());
    assert_eq!(filters.map(|stored| stored.place.file).collect::<Vec<_>>(), data);
}

#[test]
fn a_broken_database_does_not_hide_its_neighbours() {
    let folder = TempDir::new().unwrap();
    copy_database("rocksdb/db", &folder.path().join("a"));
    copy_database("leveldb/db", &folder.path().join("b"));
    fs::remove_file(folder.path().join("a/MANIFEST-000005")).unwrap();
    let listing = list(folder.path()).unwrap();
    let files: Vec<_> = listing.files.iter().map(|e| (e.file.as_str(), e.database)).collect();
    assert_eq!(files, [("b/000007.ldb", Some(0)), ("b/000005.ldb", Some(0))]);
    assert_eq!(listing.databases[0].folder, "b");
    let errors: Vec<_> = listing.errors.iter().map(ToString::to_string).collect();
    assert_eq!(errors, ["a/MANIFEST: there is no such file or folder"]);
}

#[test]
fn a_path_without_files_is_an_error() {
    let folder = TempDir::new().unwrap();
    assert_eq!(list(folder.path()).unwrap_err().problem, Problem::Empty);
    let error = list(&folder.path().join("absent")).unwrap_err();
    assert_eq!(error.to_string(), "absent: there is no such file or folder");
}

#[cfg(unix)]
#[test]
fn link_loops_end_and_special_files_are_not_opened() {
    let folder = TempDir::new().unwrap();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("loop")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(folder.path().join("socket")).unwrap();
    let listing = list(folder.path()).unwrap();
    assert_eq!((listing.files.len(), listing.errors.len()), (1, 0));
    assert_eq!(listing.files[0].open().unwrap_err().problem, Problem::NotAFile);
}
