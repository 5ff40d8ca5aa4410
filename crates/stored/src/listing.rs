//! The first step: which files a path stands for.

use std::fmt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::cursor::printable;
use crate::database::{self, Database, LiveTable};
use crate::error::{Problem, StoredError};
use crate::input::Input;
use crate::reader::Reader;
use crate::route::KeyRange;

/// The files of a path.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// By name; within a database by column family, level and number.
    pub files: Vec<Entry>,
    /// The databases at or below the path.
    pub databases: Vec<Database>,
    /// What could not be listed below the path.
    pub errors: Vec<StoredError>,
}

/// A file that may hold filters.
#[derive(Clone)]
pub struct Entry {
    /// Its path below the path given, with `/`, or its own name if it is that path.
    pub file: String,
    /// For a live table, the index of its database in [`Listing::databases`].
    pub database: Option<usize>,
    path: PathBuf,
    table: Option<LiveTable>,
}

/// Lists a file, the live tables of a database, or the files and databases below a folder.
///
/// Below a folder, it leaves out what Spark and Hive do: names that start with `.` or `_`, such as
/// `_SUCCESS` and `_delta_log`. It follows symbolic links. It opens only a database's `CURRENT`,
/// manifest and options.
pub fn list(path: &Path) -> Result<Listing, StoredError> {
    let own_name = printable(path.file_name().unwrap_or(".".as_ref()).as_encoded_bytes());
    let metadata = path.metadata().map_err(|error| Problem::from(error).at(&own_name))?;
    let mut listing = Listing::default();
    if !metadata.is_dir() {
        listing.add_file(path.to_owned(), own_name);
    } else if database::is_database(path) {
        listing.add_database(path, "")?;
    } else {
        path.read_dir().map_err(|error| Problem::from(error).at(&own_name))?;
        listing.add_folder(path);
        if listing.files.is_empty() && listing.databases.is_empty() && listing.errors.is_empty() {
            return Err(Problem::Empty.at(&own_name));
        }
    }
    Ok(listing)
}

impl Listing {
    fn add_file(&mut self, path: PathBuf, file: String) {
        self.files.push(Entry { file, database: None, path, table: None });
    }

    fn add_database(&mut self, folder: &Path, shown: &str) -> Result<(), StoredError> {
        let (database, tables) = database::read(folder, shown)?;
        self.files.extend(tables.into_iter().map(|table| Entry {
            file: database::join(shown, &table.file_name),
            database: Some(self.databases.len()),
            path: folder.join(&table.file_name),
            table: Some(table),
        }));
        self.databases.push(database);
        Ok(())
    }

    fn add_folder(&mut self, root: &Path) {
        let shown = |path: &Path| {
            let names = path.strip_prefix(root).into_iter().flatten();
            names.map(|name| printable(name.as_encoded_bytes())).collect::<Vec<_>>().join("/")
        };
        let walk = WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name();
        let mut walk = walk.into_iter().filter_entry(|entry| !is_bookkeeping(entry.path()));
        while let Some(found) = walk.next() {
            match found {
                Ok(entry) if !entry.file_type().is_dir() => {
                    self.add_file(entry.path().to_owned(), shown(entry.path()));
                }
                Ok(entry) if database::is_database(entry.path()) => {
                    let outcome = self.add_database(entry.path(), &shown(entry.path()));
                    self.errors.extend(outcome.err());
                    walk.skip_current_dir();
                }
                Ok(_) => {}
                Err(error) if error.path().is_some_and(is_bookkeeping) => {}
                Err(error) => {
                    let file = shown(error.path().unwrap_or(root));
                    // The other kind of error is a link to a folder that is already being listed.
                    self.errors.extend(error.into_io_error().map(|e| Problem::from(e).at(&file)));
                }
            }
        }
    }
}

fn is_bookkeeping(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_partition = name.contains('=');
    name.starts_with('.')
        || (name.starts_with('_') && !is_partition)
        || [".crc", "_$folder$", "._COPYING_"].iter().any(|end| name.ends_with(end))
}

impl Entry {
    /// Recognises the file by its content, and reads its metadata.
    ///
    /// [`Problem::Superseded`] is no fault: a running database has compacted the table away.
    pub fn open(&self) -> Result<Reader, StoredError> {
        let table = self.table.as_ref();
        let reader = match (Input::open(&self.path), table) {
            (Err(Problem::NotFound), Some(table)) => Err(table.explain_absence()),
            (Ok(input), Some(table)) if input.len() < table.bytes => {
                // RocksDB can delete a large table by renaming it and then shrinking it.
                Err(match table.explain_absence() {
                    Problem::Superseded => Problem::Superseded,
                    _ => Problem::Cut("it is smaller than the database's manifest says"),
                })
            }
            (input, _) => input.and_then(|input| Reader::new(&self.file, input, table)),
        };
        reader.map_err(|problem| problem.at(&self.file))
    }

    /// The keys for which a database asks this table, unless it has a custom comparator.
    pub fn key_range(&self) -> Option<&KeyRange> {
        self.table.as_ref()?.key_range.as_ref()
    }
}

// The path may be absolute.
impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry").field("file", &self.file).finish_non_exhaustive()
    }
}
