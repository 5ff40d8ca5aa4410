//! Finding the files of a Parquet data set.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::file::FileProblem;
use crate::file::problem::Fault;

/// Folders that mark a table which keeps deleted and replaced rows in its files.
const TRANSACTION_LOGS: [(&str, &str); 2] =
    [("_delta_log", "a Delta Lake table"), (".hoodie", "a Hudi table")];

/// The Parquet files at any depth below `folder`, in the order of their names' bytes.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    if let Some(&(_, format)) = TRANSACTION_LOGS.iter().find(|(log, _)| folder.join(log).is_dir()) {
        let fix = "export its current rows as Parquet, since its files hold old rows too";
        return Err(FileProblem::Unsupported { format, fix }.into());
    }
    let (mut parts, mut stranger) = (Vec::new(), None);
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(|entry| !is_bookkeeping(entry)) {
        let entry = entry.map_err(|error| unreadable(folder, &error))?;
        let path = entry.path();
        if !entry.file_type().is_file() {
            continue;
        } else if is_parquet(path).map_err(|problem| problem.in_part(path))? {
            parts.push(entry.into_path());
        } else {
            stranger.get_or_insert(entry.into_path());
        }
    }
    match stranger {
        _ if parts.is_empty() => Err(FileProblem::Folder.into()),
        // It may be a part that was cut off, or keys in another format.
        Some(path) => Err(FileProblem::NotAPart.in_part(&path)),
        None => Ok(parts),
    }
}

/// The error's own message leaves out the system's reason.
fn unreadable(folder: &Path, error: &walkdir::Error) -> Fault {
    let reason =
        error.io_error().map_or("it links to a folder above it".into(), io::Error::to_string);
    FileProblem::Unreadable(reason).in_part(error.path().unwrap_or(folder))
}

/// `_SUCCESS`, `_temporary`, `.part-0.crc` and the like, but not the partition `_day=1`.
fn is_bookkeeping(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.')
        || (name.starts_with('_') && !name.contains('='))
        || name.ends_with(".crc")
        || name.ends_with("_$folder$")
}

pub(super) fn is_parquet(path: &Path) -> Result<bool, FileProblem> {
    let mut magic = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut magic)?;
    Ok(magic == b"PAR1")
}
