//! A LevelDB or RocksDB folder: its live tables, column families and options.

mod log;
mod manifest;
mod options;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use self::manifest::Manifest;
use self::options::Options;
use crate::error::{Problem, Result, StoredError};
use crate::filter::Format;
use crate::input::Input;
use crate::route::{KeyRange, Order};

/// A database, as it was when it was listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Database {
    /// Its path below the path given, which is empty if it is that path.
    pub folder: String,
    /// [`Format::RocksDb`] or [`Format::LevelDb`].
    pub format: Format,
    /// The release of RocksDB that last opened it.
    pub version: Option<String>,
    /// In the order of their creation. LevelDB has only `default`.
    pub column_families: Vec<ColumnFamily>,
    /// Whether the manifest ends in half an edit, which was ignored as the database would. That is
    /// normal while it runs or after a crash, but may also mean that a copy was cut short.
    pub has_unfinished_edit: bool,
}

/// One tree of a database.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnFamily {
    /// Its name.
    pub name: String,
    /// The name of its comparator.
    pub comparator: Option<String>,
    /// Today's options that bear on filters and levels, under RocksDB's names. Older tables may
    /// have been written with others.
    pub options: BTreeMap<String, String>,
}

impl ColumnFamily {
    /// The bits per key that `filter_policy` asks for. For Ribbon, those of a Bloom filter as good.
    pub fn bits_per_key(&self) -> Option<f64> {
        let (_, parameters) = self.options.get("filter_policy")?.split_once("filter:")?;
        let bits = parameters.split([':', ';', '}']).next()?.parse().ok();
        bits.filter(|bits: &f64| bits.is_finite() && *bits >= 0.0)
    }
}

/// What a database knows about one of its tables.
#[derive(Clone)]
pub(crate) struct LiveTable {
    pub file_name: String,
    pub bytes: u64,
    pub level: u32,
    pub column_family: Option<String>,
    pub key_range: Option<KeyRange>,
    number: u64,
    watch: Arc<Watch>,
}

impl LiveTable {
    /// Why the table's file is not there. A database deletes a table only after its manifest has
    /// dropped it, so a table that today's manifest still lists is lost.
    pub fn explain_absence(&self) -> Problem {
        match self.watch.is_live(self.number) {
            Ok(false) => Problem::Superseded,
            Ok(true) | Err(_) => Problem::TableMissing,
        }
    }
}

/// A later look at the manifest, shared so that it is not replayed for each deleted table.
struct Watch {
    folder: PathBuf,
    seen: Mutex<Option<Seen>>,
}

struct Seen {
    name_and_len: (String, u64),
    live: HashSet<u64>,
}

impl Watch {
    fn is_live(&self, number: u64) -> Result<bool> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.as_ref().is_some_and(|seen| !seen.live.contains(&number)) {
            return Ok(false);
        }
        let (name, input) = retry(|| open_manifest(&self.folder))?;
        let name_and_len = (name, input.len());
        if seen.as_ref().is_none_or(|seen| seen.name_and_len != name_and_len) {
            let families = Manifest::read(&input)?.families.into_values();
            let live = families.flat_map(|family| family.tables.into_keys()).map(|(_, n)| n);
            *seen = Some(Seen { name_and_len, live: live.collect() });
        }
        Ok(seen.as_ref().is_some_and(|seen| seen.live.contains(&number)))
    }
}

pub(crate) fn is_database(folder: &Path) -> bool {
    folder.join("CURRENT").is_file()
}

/// Reads the database in `folder`, whose name in outputs is `shown`.
pub(crate) fn read(folder: &Path, shown: &str) -> Result<(Database, Vec<LiveTable>), StoredError> {
    let at = |name: &str, problem: Problem| problem.at(&join(shown, name));
    let (name, input) = retry(|| open_manifest(folder)).map_err(|problem| match problem {
        Problem::NotFound => at("MANIFEST", problem),
        _ => at("CURRENT", problem),
    })?;
    let manifest = Manifest::read(&input).map_err(|problem| at(&name, problem))?;
    let mut options = retry(|| Options::read(folder)).map_err(|problem| at("OPTIONS", problem))?;
    let is_rocksdb = manifest.is_rocksdb || options.version.is_some();

    let watch = Arc::new(Watch { folder: folder.to_owned(), seen: Mutex::default() });
    let mut tables = Vec::new();
    let mut column_families = Vec::new();
    for family in manifest.families.into_values() {
        let order = Order::of(family.comparator.as_deref());
        tables.extend(family.tables.into_iter().map(|((level, number), table)| {
            // LevelDB used RocksDB's extension until 1.14.
            let sst = format!("{number:06}.sst");
            let is_sst = is_rocksdb || folder.join(&sst).exists();
            let (first, last) = (table.first_key, table.last_key);
            LiveTable {
                file_name: if is_sst { sst } else { format!("{number:06}.ldb") },
                bytes: table.bytes,
                level,
                column_family: is_rocksdb.then(|| family.name.clone()),
                key_range: order.map(|order| KeyRange { order, first, last }),
                number,
                watch: Arc::clone(&watch),
            }
        }));
        column_families.push(ColumnFamily {
            options: options.families.remove(&family.name).unwrap_or_default(),
            name: family.name,
            comparator: family.comparator,
        });
    }
    let database = Database {
        folder: shown.to_owned(),
        format: if is_rocksdb { Format::RocksDb } else { Format::LevelDb },
        version: options.version,
        column_families,
        has_unfinished_edit: manifest.ends_inside_edit,
    };
    Ok((database, tables))
}

/// The name in outputs of a file in the folder that is `shown`.
pub(crate) fn join(shown: &str, name: &str) -> String {
    if shown.is_empty() { name.to_owned() } else { format!("{shown}/{name}") }
}

/// The manifest that `CURRENT` names, and that name.
fn open_manifest(folder: &Path) -> Result<(String, Input)> {
    const NAME: &str = "the manifest's name, unless the database is encrypted,";
    let current = Input::open(&folder.join("CURRENT"))?.read_up_to(0, 64, NAME)?;
    let name = str::from_utf8(&current).unwrap_or_default().trim_end();
    // Anything else could lead out of the folder.
    if name.strip_prefix("MANIFEST-").is_none_or(|number| number.parse::<u64>().is_err()) {
        return Err(Problem::Damaged(NAME));
    }
    Ok((name.to_owned(), Input::open(&folder.join(name))?))
}

/// A running database may replace a file between our learning its name and opening it.
fn retry<T>(open: impl Fn() -> Result<T>) -> Result<T> {
    let mut outcomes = (0..5).map(|_| open());
    outcomes
        .find(|outcome| !matches!(outcome, Err(Problem::NotFound)))
        .unwrap_or(Err(Problem::NotFound))
}
