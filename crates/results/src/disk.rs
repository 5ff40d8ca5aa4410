//! Careful reads and writes of single files.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::error::{Error, at};
use crate::format_1;
use crate::run::{FORMAT_VERSION, GENERATED_MARK, Run};

/// The rows of a report.
pub const RESULTS_FILE: &str = "results.csv";

/// The provenance of a report.
pub const RUN_FILE: &str = "run.json";

/// Several times what the largest plan writes.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// The folder, within a report's, for all that is not the report.
pub(crate) const WORK: &str = ".bloomlab";

/// The SHA-256 of some bytes, in hex.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Reads a run of any released format version, and gives it with its JSON as it is on disk.
pub(crate) fn read_run(path: &Path) -> Result<(Run, Value), Error> {
    let unreadable = |reason| Error::Unreadable { path: path.to_owned(), reason };
    let malformed = |error| unreadable(format!("not a saved run of bloomlab: {error}"));
    let json: Value = serde_json::from_slice(&read_limited(path)?).map_err(malformed)?;
    let current = match json["format_version"].as_u64() {
        Some(1) => format_1::migrate_run(json.clone()),
        Some(2) => json.clone(),
        Some(0) | None => {
            return Err(unreadable("not a saved run of bloomlab: it has no format version".into()));
        }
        Some(newer) => {
            return Err(unreadable(format!(
                "format version {newer} is newer than this bloomlab reads ({FORMAT_VERSION}); upgrade bloomlab"
            )));
        }
    };
    Ok((serde_json::from_value(current).map_err(malformed)?, json))
}

pub(crate) fn read_limited(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(at(path))?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(at(path))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let reason = format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(Error::Unreadable { path: path.to_owned(), reason });
    }
    Ok(bytes)
}

/// Writes a page that belongs to no report, such as the index, unless it would replace somebody's.
pub fn replace_page(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if let Ok(metadata) = path.symlink_metadata()
        && !(metadata.is_file() && is_marked(&read_limited(path)?))
    {
        return Err(Error::Foreign(path.to_owned()));
    }
    // All runs take turns at one draft, so that the next uses up any that a crash has left.
    let draft = path.with_file_name(format!("{WORK}-draft"));
    let mut file = loop {
        let wait = |file: &File| file.lock().map_err(TryLockError::Error);
        if let Some(file) = open_locked(&draft, wait)? {
            break file;
        }
    };
    let written = file.set_len(0).and_then(|()| file.write_all(bytes));
    let written = written.and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, path));
    written.map_err(at(path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Opens a file of ours under its lock, unless another run holds it or has just removed it.
pub(crate) fn open_locked(
    path: &Path,
    lock: impl Fn(&File) -> Result<(), TryLockError>,
) -> Result<Option<File>, Error> {
    // In a folder from somebody else, a link could lead to any file.
    if path.is_symlink() {
        return Err(Error::Foreign(path.to_owned()));
    }
    let file = File::options().write(true).create(true).truncate(false).open(path);
    let file = file.map_err(at(path))?;
    match lock(&file) {
        Err(TryLockError::WouldBlock) => return Ok(None),
        // Some cluster file systems have no locks; shards write to folders of their own.
        Err(TryLockError::Error(error)) if has_no_locks(&error) => {}
        Err(TryLockError::Error(error)) => return Err(at(path)(error)),
        Ok(()) => {}
    }
    // The last holder may have removed the file between our opening and locking it.
    let held = file.try_clone().and_then(same_file::Handle::from_file).map_err(at(path))?;
    match same_file::Handle::from_path(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(at(path)(error)),
        found => Ok((found.ok() == Some(held)).then_some(file)),
    }
}

fn has_no_locks(error: &std::io::Error) -> bool {
    // NFS without its lock service has an error of its own.
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::ENOLCK) {
        return true;
    }
    error.kind() == ErrorKind::Unsupported
}

pub(crate) fn is_marked(page: &[u8]) -> bool {
    page.split(|&byte| byte == b'\n')
        .take(2)
        .any(|line| line.trim_ascii() == GENERATED_MARK.as_bytes())
}

/// People open each other's reports, so a name in `run.json` must not lead out of the folder.
pub(crate) fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|base| base == name)
}

pub(crate) fn write_durably(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut file = File::create(path).map_err(at(path))?;
    file.write_all(bytes).and_then(|()| file.sync_all()).map_err(at(path))
}

pub(crate) fn remove_tree(path: &Path) -> Result<(), Error> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(at(path)(error)),
        _ => Ok(()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_without_locks_is_no_error() {
        let folder = tempfile::tempdir().unwrap();
        let failing = |code| {
            move |_: &File| Err(TryLockError::Error(std::io::Error::from_raw_os_error(code)))
        };
        assert!(open_locked(&folder.path().join("lock"), failing(libc::ENOLCK)).unwrap().is_some());
        assert!(open_locked(&folder.path().join("lock"), failing(libc::EIO)).is_err());
    }
}
