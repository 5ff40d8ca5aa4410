//! The backends, hashes and keys in memory that an experiment can name.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use bloomlab_filters::{BACKENDS, Backend, HASHES, Hash, Info, Settings};
use bloomlab_keys::{KeyColumn, KeyError, KeyFile, ReadOptions};
use bloomlab_notation::names::{choose, is_slip, plain, shortened};
use bloomlab_results::{Axis, Grid};

use crate::error::{Error, Mistake};
use crate::exec::{self, EXEC_BACKEND, ExecBackend, Program};
use crate::own_filter::OwnFilter;
use crate::own_hash::OwnHash;

/// Real filters and hashes that bloomlab lacks, and whose names look like slips for its own.
const LOOKALIKES: &[&str] = &[
    "ahash",
    "bloom",
    "bloomier",
    "crc16",
    "crc64",
    "cityhash32",
    "cityhash128",
    "farmhash",
    "fnv1",
    "fnv1a-32",
    "fuse32",
    "gxhash",
    "murmur2",
    "murmur2-32",
    "siphash",
    "siphash24",
    "xor8",
    "xor16",
    "xxh32",
    "xxh128",
];

/// The built-in backends, and any that the caller adds.
#[derive(Clone)]
pub struct Catalog {
    backends: Vec<Arc<dyn Backend>>,
    program: Option<Arc<Program>>,
    filters: Vec<OwnFilter>,
    hashes: Vec<OwnHash>,
    columns: HashMap<String, Arc<KeyColumn>>,
}

/// A backend with its settings. It displays as its `backend` column; `{:#}` gives every setting.
#[derive(Clone)]
pub struct Chosen {
    /// The backend.
    pub backend: Arc<dyn Backend>,
    /// Its settings.
    pub settings: Settings,
}

impl std::fmt::Display for Chosen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.backend.info().name).and_then(|()| self.settings.fmt(f))
    }
}

impl Default for Catalog {
    fn default() -> Self {
        let backends = BACKENDS.iter().map(|&backend| Arc::new(backend) as _).collect();
        let (filters, hashes, columns) = Default::default();
        Self { backends, program: None, filters, hashes, columns }
    }
}

impl Catalog {
    /// Adds a backend, which takes precedence over any of the same name.
    pub fn with(mut self, backend: impl Backend + 'static) -> Self {
        self.backends.insert(0, Arc::new(backend));
        self
    }

    /// Sets the program that the backend `exec` stands for.
    pub fn with_program(self, program: Program) -> Self {
        Self { program: Some(Arc::new(program)), ..self }
    }

    /// Adds a filter of the caller's own.
    pub fn with_filter(mut self, filter: OwnFilter) -> Self {
        self.filters.push(filter.clone());
        self.with(filter)
    }

    /// Whether this names a filter whose formula is for the user to choose.
    pub(crate) fn takes_model(&self, name: &str) -> bool {
        name == EXEC_BACKEND || self.own_filter(name).is_some()
    }

    fn own_filter(&self, name: &str) -> Option<&OwnFilter> {
        self.filters.iter().find(|own| own.info().name == name)
    }

    /// Adds a hash of the caller's own.
    pub fn with_hash(mut self, hash: OwnHash) -> Self {
        self.hashes.push(hash);
        self
    }

    /// Makes `name` stand for these keys wherever a key file can be given.
    pub fn with_keys(mut self, name: &str, keys: KeyColumn) -> Self {
        self.columns.insert(name.into(), Arc::new(keys));
        self
    }

    pub(crate) fn has_keys(&self, name: &str) -> bool {
        self.columns.contains_key(name)
    }

    /// The keys in memory that have this name, or else those of the file.
    pub fn read_keys(&self, path: &Path, options: &ReadOptions) -> Result<KeyFile, KeyError> {
        match path.to_str().and_then(|name| self.columns.get_key_value(name)) {
            Some((name, keys)) => KeyFile::of_column(name, keys, options),
            None => KeyFile::read(path, options),
        }
    }

    /// What each backend is, apart from `exec`.
    pub fn infos(&self) -> impl Iterator<Item = &Info> {
        self.backends.iter().map(|backend| backend.info())
    }

    /// Reads `NAME:setting=value`, in any letter case.
    pub fn parse(&self, text: &str) -> Result<(&Info, Settings), Mistake> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let infos = || self.infos().chain([&exec::INFO]);
        let name = supported("backend", name, infos().map(|info| info.name).collect())?;
        let info = infos().find(|info| info.name == name).expect("it was chosen from these");
        let settings = Settings::parse(info.settings, settings);
        Ok((info, settings.map_err(|reason| format!("{name}: {reason}"))?))
    }

    /// The backend that `text` names. `grid` says which formula `exec` is held to.
    pub fn get(&self, text: &str, grid: &Grid) -> Result<Chosen, Error> {
        let (info, settings) =
            self.parse(text).map_err(|mistake| Error::Value { axis: Axis::Backend, mistake })?;
        if let Some(own) = self.own_filter(info.name) {
            return Ok(Chosen { backend: Arc::new(own.for_grid(grid)?), settings });
        }
        let backend = match self.backends.iter().find(|backend| backend.info().name == info.name) {
            Some(backend) if info.name != EXEC_BACKEND => backend.clone(),
            _ => Arc::new(ExecBackend::new(self.program.clone().ok_or(Error::NoProgram)?, grid)?),
        };
        Ok(Chosen { backend, settings })
    }

    /// The hash that `text` names, in any letter case.
    pub fn hash(&self, text: &str) -> Result<Hash, Mistake> {
        let all = || self.hashes.iter().map(|own| own.facts).chain(HASHES.iter().copied());
        let name = supported("hash", text, all().map(|hash| hash.name).collect())?;
        Ok(all().find(|hash| hash.name == name).expect("it was chosen from these"))
    }

    /// The caller's function behind a hash, unless that is built in.
    pub(crate) fn own_hash(&self, name: &str) -> Option<&OwnHash> {
        self.hashes.iter().find(|own| own.facts.name == name)
    }
}

/// Offers the nearest name for a slip, but not for something that exists elsewhere.
fn supported(what: &str, given: &str, valid: Vec<&'static str>) -> Result<&'static str, Mistake> {
    choose(what, given, valid.iter().copied()).map_err(|nearest| {
        if is_slip(given, &valid) && !LOOKALIKES.contains(&&*plain(given)) {
            return nearest.into();
        }
        let (given, choices) = (shortened(given), valid.join(", "));
        Mistake {
            reason: format!("the {what} `{given}` is not supported. The choices are: {choices}"),
            remedy: Some("to measure any other, run it as a program with `exec`"),
        }
    })
}
