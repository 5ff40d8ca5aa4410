//! Key files: their paths stay here, and only their base names reach an experiment.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bloomlab_keys::{KeyFile, KeyKind, KeySet, ReadOptions, Source};
use bloomlab_results::{Experiment, Grid, KeyFileRecord, KeyType};

use crate::{Error, refuse};

/// Where each key file that an experiment names is to be found.
#[derive(Clone, Debug, Default)]
pub struct KeyFiles {
    paths: BTreeMap<String, PathBuf>,
    expected: Vec<KeyFileRecord>,
}

impl KeyFiles {
    /// Replaces each path in the experiment by a name that is safe to publish, and keeps the path.
    pub fn take_from(experiment: &mut Experiment) -> Self {
        let mut files = Self::default();
        for grid in &mut experiment.grids {
            let members = grid.keys.iter_mut().filter(|keys| KeySet::parse(keys).is_none());
            for entry in members.chain(&mut grid.probes) {
                *entry = files.add(Path::new(entry));
            }
        }
        files
    }

    /// No paths yet, for a saved run: reading fails if a file no longer holds the recorded keys.
    pub fn expecting(records: &[KeyFileRecord]) -> Self {
        Self { expected: records.into(), ..Self::default() }
    }

    /// Says where the file with this name in a saved experiment is.
    pub fn insert(&mut self, name: &str, path: &Path) {
        self.paths.insert(name.into(), path.into());
    }

    fn add(&mut self, path: &Path) -> String {
        let base = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let base = match &*base {
            "-" => "stdin".into(),
            set if KeySet::parse(set).is_some() => format!("./{set}"),
            base => base.to_owned(),
        };
        let mut names =
            (1..).map(|copy| if copy == 1 { base.clone() } else { format!("{base} ({copy})") });
        let name = names
            .find(|name| self.paths.get(name).is_none_or(|taken| taken == path))
            .unwrap_or_default();
        self.insert(&name, path);
        name
    }
}

/// Where a cell's keys come from.
#[derive(Clone)]
pub(crate) struct NamedSource {
    /// The `keys` column of its rows.
    pub name: String,
    /// Equal for sources that give the same keys.
    pub identity: String,
    pub source: Source,
    /// Whether the probes are a file of their own, all of which must be asked.
    pub has_probe_file: bool,
}

impl NamedSource {
    pub(crate) fn generated(name: &str) -> Option<Result<Self, Error>> {
        let named = |set| Self {
            name: name.into(),
            identity: name.into(),
            source: Source::generated(set),
            has_probe_file: false,
        };
        Some(KeySet::parse(name)?.map(named).map_err(Error::from))
    }
}

/// Reads each file once, within a shared memory limit.
pub(crate) struct Reader<'a> {
    files: &'a KeyFiles,
    loaded: HashMap<(String, Option<String>, KeyKind), Arc<KeyFile>>,
    pub memory_left: u64,
    pub records: Vec<KeyFileRecord>,
    pub notes: Vec<String>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(files: &'a KeyFiles, memory_left: u64) -> Self {
        Self { files, loaded: HashMap::new(), memory_left, records: Vec::new(), notes: Vec::new() }
    }

    pub(crate) fn source(&mut self, name: &str, grid: &Grid) -> Result<NamedSource, Error> {
        if let Some(generated) = NamedSource::generated(name) {
            if grid.probes.is_some() {
                refuse!(
                    "--probes needs a file of members too, but `{name}` is a generated key set"
                );
            }
            return generated;
        }
        let kind = if grid.key_type == Some(KeyType::Int) { KeyKind::Int } else { KeyKind::Text };
        let members = self.read(name, grid.column.clone(), kind)?;
        let source = match &grid.probes {
            None => Source::split(members),
            Some(probes) => Source::with_probes(members, self.read_probes(probes, grid, kind)?),
        };
        let identity = format!("{:?}", (name, &grid.probes, &grid.column, kind));
        Ok(NamedSource {
            name: name.into(),
            identity,
            source,
            has_probe_file: grid.probes.is_some(),
        })
    }

    /// The members may be a column of a table while the probes are a plain list.
    fn read_probes(
        &mut self,
        name: &str,
        grid: &Grid,
        kind: KeyKind,
    ) -> Result<Arc<KeyFile>, Error> {
        let can_reread =
            grid.column.is_some() && self.files.paths.get(name).is_some_and(|path| path.is_file());
        self.read(name, grid.column.clone(), kind).or_else(|error| {
            if can_reread { self.read(name, None, kind).map_err(|_| error) } else { Err(error) }
        })
    }

    fn read(
        &mut self,
        name: &str,
        column: Option<String>,
        kind: KeyKind,
    ) -> Result<Arc<KeyFile>, Error> {
        let key = (name.to_owned(), column.clone(), kind);
        if let Some(file) = self.loaded.get(&key) {
            return Ok(file.clone());
        }
        let Some(path) = self.files.paths.get(name) else {
            refuse!("the key file `{name}` was not given");
        };
        let file = KeyFile::read(
            path,
            &ReadOptions { column: column.clone(), kind, memory_limit: self.memory_left },
        )?;
        self.memory_left = self.memory_left.saturating_sub(file.bytes());
        let (counts, keys) = (file.counts(), file.keys().len() as u64);
        self.notes.push(format!(
            "{name}: {} keys read, {} repeated, {} blank dropped; {keys} distinct",
            counts.read, counts.repeated, counts.dropped
        ));
        if column.is_none() && name.to_lowercase().contains(".csv") {
            self.notes.push(format!("{name}: its first line is taken as a key; if that is a header, name it with --column"));
        }
        let record = KeyFileRecord { name: name.into(), column, keys, digest: file.digest() };
        if !self.files.expected.is_empty() && !self.files.expected.contains(&record) {
            return Err(Error::KeyFileChanged(record.name));
        }
        self.records.push(record);
        Ok(self.loaded.entry(key).or_insert(Arc::new(file)).clone())
    }
}
