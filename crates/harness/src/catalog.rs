//! The backends and hashes that an experiment can name.

use std::sync::Arc;

use bloomlab_filters::{BACKENDS, Backend, HASHES, Hash, Info, Settings};
use bloomlab_notation::names::{choose, is_slip, plain, shortened};
use bloomlab_results::{Axis, Grid};

use crate::error::{Error, Mistake};
use crate::exec::{self, EXEC_BACKEND, ExecBackend, Program};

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
        Self { backends, program: None }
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
        let backend = match self.backends.iter().find(|backend| backend.info().name == info.name) {
            Some(backend) if info.name != EXEC_BACKEND => backend.clone(),
            _ => Arc::new(ExecBackend::new(self.program.clone().ok_or(Error::NoProgram)?, grid)?),
        };
        Ok(Chosen { backend, settings })
    }

    /// The hash that `text` names, in any letter case.
    pub fn hash(text: &str) -> Result<Hash, Mistake> {
        let name = supported("hash", text, HASHES.iter().map(|hash| hash.name).collect())?;
        Ok(bloomlab_filters::hash(name).expect("it was chosen from these"))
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
