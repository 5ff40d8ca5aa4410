//! Key files: their paths stay here, and only their base names reach an experiment.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bloomlab_keys::{KeyFile, KeySet, KeyType, ReadOptions, Source};
use bloomlab_results::{Experiment, Grid, KeyFileRecord};

use crate::catalog::Catalog;
use crate::error::Error;
use crate::note::Note;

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
pub struct NamedSource {
    /// The `keys` column of its rows.
    pub name: String,
    /// Equal for sources that give the same keys.
    pub(crate) identity: String,
    /// The keys.
    pub source: Source,
    /// Whether the probes are a file of their own, all of which must be asked.
    pub has_probe_file: bool,
    /// Whether they are text that may as well stand for integers.
    pub(crate) is_integer_text: bool,
}

impl NamedSource {
    /// The key set of this name, if there is one.
    pub fn generated(name: &str) -> Option<Result<Self, Error>> {
        let named = |set| Self {
            name: name.into(),
            identity: name.into(),
            source: Source::generated(set),
            has_probe_file: false,
            is_integer_text: false,
        };
        Some(KeySet::parse(name)?.map(named).map_err(Error::from))
    }

    /// The same keys in another type.
    pub fn as_type(&self, key_type: KeyType) -> Result<Self, Error> {
        let (identity, source) =
            (format!("{} as {key_type}", self.identity), self.source.as_type(key_type)?);
        Ok(Self { identity, source, ..self.clone() })
    }
}

/// Reads each file once, within a shared memory limit.
pub struct Reader<'a> {
    files: &'a KeyFiles,
    loaded: HashMap<(String, Option<String>, Option<KeyType>), Arc<KeyFile>>,
    /// The bytes that the files have left over.
    pub memory_left: u64,
    /// The files read.
    pub records: Vec<KeyFileRecord>,
    /// How they were taken.
    pub notes: Vec<Note>,
}

impl<'a> Reader<'a> {
    /// A reader that has read nothing.
    pub fn new(files: &'a KeyFiles, memory_left: u64) -> Self {
        Self { files, loaded: HashMap::new(), memory_left, records: Vec::new(), notes: Vec::new() }
    }

    pub(crate) fn source(
        &mut self,
        name: &str,
        grid: &Grid,
        catalog: &Catalog,
    ) -> Result<NamedSource, Error> {
        if let Some(generated) = NamedSource::generated(name) {
            return if grid.probes.is_some() {
                Err(Error::ProbesWithoutFile(name.into()))
            } else {
                generated
            };
        }
        // Text can become any other type later.
        let key_type = grid.key_type.iter().copied().min();
        let options =
            ReadOptions { column: grid.column.clone(), key_type, ..ReadOptions::default() };
        let members = self.read(name, options.clone(), catalog)?;
        let (is_integer_text, key_type) = (members.is_integer_text(), members.key_type());
        let source = match &grid.probes {
            None => Source::split(members),
            Some(probes) => {
                let key_type = Some(key_type);
                let options = ReadOptions {
                    key_type,
                    column_is_optional: true,
                    count_repeats: true,
                    ..options
                };
                let probes = self.read(probes, options, catalog)?;
                Source::with_probes(members, probes)
            }
        };
        let identity = format!("{:?}", (name, &grid.probes, &grid.column, key_type));
        Ok(NamedSource {
            name: name.into(),
            identity,
            source,
            has_probe_file: grid.probes.is_some(),
            is_integer_text,
        })
    }

    fn read(
        &mut self,
        name: &str,
        options: ReadOptions,
        catalog: &Catalog,
    ) -> Result<Arc<KeyFile>, Error> {
        let key = (name.to_owned(), options.column.clone(), options.key_type);
        if let Some(file) = self.loaded.get(&key) {
            return Ok(file.clone());
        }
        let path = self.files.paths.get(name).ok_or_else(|| Error::KeyFileMissing(name.into()))?;
        let file =
            catalog.read_keys(path, &ReadOptions { memory_limit: self.memory_left, ..options })?;
        self.memory_left = self.memory_left.saturating_sub(file.bytes());
        self.notes.push(Note::Read(name.into(), file.counts()));
        self.notes.extend(file.skipped_header().then(|| Note::Header(name.into())));
        self.notes.extend(file.has_stored_filter().then(|| Note::StoredFilter(name.into())));

        let record = KeyFileRecord {
            name: name.into(),
            column: key.1.clone(),
            keys: file.len(),
            digest: file.digest(),
        };
        let is_recorded =
            |known: &KeyFileRecord| (&known.name, &known.digest) == (&record.name, &record.digest);
        if !self.files.expected.is_empty() && !self.files.expected.iter().any(is_recorded) {
            return Err(Error::KeyFileChanged(record.name));
        }
        self.records.push(record);
        Ok(self.loaded.entry(key).or_insert(Arc::new(file)).clone())
    }
}
