//! The readers, on files that the real systems wrote and on damaged copies of them.

mod answers;
mod damage;
mod databases;
mod folders;
mod mutations;
mod parquet_files;
mod routing;

use std::fs;
use std::path::{Path, PathBuf};

use bloomlab_stored::{Content, Filter, Problem, StoredError, StoredFilter, list};
use tempfile::TempDir;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

fn bytes_of(name: &str) -> Vec<u8> {
    fs::read(sample(name)).unwrap()
}

fn try_read(path: &Path) -> Result<Vec<StoredFilter>, StoredError> {
    let mut filters = Vec::new();
    for entry in list(path)?.files {
        filters.extend(entry.open()?);
    }
    Ok(filters)
}

fn read(name: &str) -> Vec<StoredFilter> {
    try_read(&sample(name)).unwrap()
}

/// Reads `bytes` as a file called `name`.
fn read_bytes(name: &str, bytes: &[u8]) -> Result<Vec<StoredFilter>, Problem> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    try_read(&folder.path().join(name)).map_err(|error| error.problem)
}

fn present(stored: &StoredFilter) -> &Filter {
    match &stored.content {
        Content::Present(filter) => filter,
        other => panic!("{:?}: {other:?}", stored.place),
    }
}

fn copy_database(name: &str, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in sample(name).read_dir().unwrap().map(Result::unwrap) {
        fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
    }
}

fn scratch_database(name: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    copy_database(name, folder.path());
    folder
}

fn position(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).position(|window| window == wanted).unwrap()
}

fn masked_crc32c(bytes: &[u8]) -> [u8; 4] {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

/// Appends a record to a manifest, in as many fragments as its blocks call for.
fn append_record(manifest: &mut Vec<u8>, mut record: &[u8]) {
    const BLOCK: usize = 32 << 10;
    let mut is_first = true;
    while is_first || !record.is_empty() {
        if BLOCK - manifest.len() % BLOCK < 7 {
            manifest.resize(manifest.len().next_multiple_of(BLOCK), 0);
        }
        let len = record.len().min(BLOCK - manifest.len() % BLOCK - 7);
        let data = record.split_off(..len).unwrap();
        let kind = [[3, 4], [2, 1]][usize::from(is_first)][usize::from(record.is_empty())];
        let fragment = [&[kind], data].concat();
        manifest.extend(masked_crc32c(&fragment));
        manifest.extend((len as u16).to_le_bytes());
        manifest.extend(fragment);
        is_first = false;
    }
}

/// Gives a changed Redis dump the checksum that it now needs.
fn reseal_dump(dump: &mut [u8]) {
    if let Some((payload, checksum)) = dump.split_last_chunk_mut() {
        *checksum = crc::Crc::<u64>::new(&crc::CRC_64_REDIS).checksum(payload).to_le_bytes();
    }
}
