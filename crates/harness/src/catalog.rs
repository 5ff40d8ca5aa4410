//! The backends that an experiment can name.

use std::sync::Arc;

use bloomlab_filters::{BACKENDS, Backend};
use bloomlab_results::Grid;

use crate::exec::ExecBackend;
use crate::input::unknown;
use crate::{EXEC_BACKEND, Error, Program, refuse};

/// The built-in backends, and any that the caller adds.
#[derive(Clone)]
pub struct Catalog {
    backends: Vec<Arc<dyn Backend>>,
    program: Option<Arc<Program>>,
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

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.backends.iter().map(|backend| backend.info().name).chain([EXEC_BACKEND])
    }

    /// The backend of that name. `grid` says which formula `exec` is held to.
    pub(crate) fn get(&self, name: &str, grid: &Grid) -> Result<Arc<dyn Backend>, Error> {
        if name == EXEC_BACKEND {
            let Some(program) = &self.program else {
                refuse!(
                    "this experiment measures a program of yours; give its command with --exec"
                );
            };
            return Ok(Arc::new(ExecBackend::new(program.clone(), grid)?));
        }
        let found = self.backends.iter().find(|backend| backend.info().name == name);
        found.cloned().ok_or_else(|| Error::Input(unknown("backend", name, self.names())))
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        self.program.as_deref()
    }
}
