//! The workbench itself. Each of its other calls has a module of its own.

use std::io;
use std::time::Duration;

use bloomlab_filters::Backend;
use bloomlab_harness::{Catalog, Control, Engine, OwnFilter, OwnHash, Program, Resources, input};
use bloomlab_keys::KeyColumn;
use bloomlab_results::{Axis, Grid};

use crate::error::Error;
use crate::event::Event;

/// Threads, backends and a listener. It holds no state that another lab could see.
pub struct Lab {
    pub(crate) engine: Engine,
    pub(crate) catalog: Catalog,
    listener: Box<dyn Fn(Event) + Send + Sync>,
    pub(crate) code: Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>,
}

impl Lab {
    /// A lab with the built-in backends.
    pub fn new(resources: Resources) -> Result<Self, Error> {
        Ok(Self {
            engine: Engine::new(resources)?,
            catalog: Catalog::default(),
            listener: Box::new(drop),
            code: Box::new(|| std::env::current_exe().and_then(std::fs::read)),
        })
    }

    /// Adds a backend, which takes precedence over any of the same name.
    pub fn with_backend(self, backend: impl Backend + 'static) -> Self {
        Self { catalog: self.catalog.with(backend), ..self }
    }

    /// Adds a filter of the caller's own that sizes itself for a rate.
    pub fn with_filter(self, filter: OwnFilter) -> Self {
        Self { catalog: self.catalog.with_filter(filter), ..self }
    }

    /// Adds a hash of the caller's own, for [`Self::measure`].
    pub fn with_hash(self, hash: OwnHash) -> Self {
        Self { catalog: self.catalog.with_hash(hash), ..self }
    }

    /// Makes `name` stand for keys in memory wherever a key file can be given.
    pub fn with_keys(self, name: &str, keys: KeyColumn) -> Self {
        Self { catalog: self.catalog.with_keys(name, keys), ..self }
    }

    /// Says how to read the code that measures, where that is not the running executable. Saved
    /// progress is taken up only if these bytes are the same, since another build may count
    /// differently under the same version number.
    pub fn with_code(self, read: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { code: Box::new(read), ..self }
    }

    /// Makes the backend `exec` stand for a shell command, which is taken to hang once it has done
    /// nothing for `timeout`.
    pub fn with_program(self, command: &str, timeout: Duration) -> Self {
        let program = Program::new(command, timeout, self.control());
        Self { catalog: self.catalog.with_program(program), ..self }
    }

    /// Lets `exec` be planned and estimated without starting anything.
    pub fn with_unstarted_program(self) -> Self {
        Self { catalog: self.catalog.with_program(Program::unstarted()), ..self }
    }

    /// Has `listener` called with each event.
    pub fn on_event(self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// A handle with which another thread can follow the lab's progress, or cancel its work.
    pub fn control(&self) -> Control {
        self.engine.control.clone()
    }

    /// Sets one axis of a grid from values as a user would type them, such as `100k` or `1%`.
    pub fn set_axis(&self, grid: &mut Grid, axis: Axis, values: &[String]) -> Result<(), Error> {
        Ok(input::set_axis(grid, axis, values, &self.catalog)?)
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.listener)(event);
    }
}
