//! A filter written in any language, run as another process.

mod child;
mod protocol;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bloomlab_filters::{Accepts, Backend, Filter, Info, SimdLevel, Spec};
use bloomlab_keys::{Key, KeyBuf, Keys};
use bloomlab_results::Grid;
use bloomlab_theory::{Formula, Geometry, Model, Request, Shape, Size};
use child::Child;
pub use child::stop_all_programs;
use protocol::Wanted;

use crate::Error;
use crate::input::choose;
use crate::plan::Cell;

type FilterError = bloomlab_filters::Error;

/// The backend name that stands for the user's program.
pub const EXEC_BACKEND: &str = "exec";

/// Keys in one request: small enough that even a slow program shows progress within its time-out.
const REQUEST_KEYS: usize = 1024;

/// A command, and the copies of it that are waiting for work. A worker holds one copy at a time.
pub struct Program {
    command: String,
    timeout: Duration,
    idle: Mutex<Vec<Child>>,
}

impl Program {
    /// A shell command that is taken to hang once it has done nothing for `timeout`.
    pub fn new(command: &str, timeout: Duration) -> Self {
        Self { command: command.into(), timeout, idle: Mutex::default() }
    }
}

pub(crate) struct ExecBackend {
    program: Arc<Program>,
    model: &'static str,
    block_bits: Option<u64>,
}

impl ExecBackend {
    pub(crate) fn new(program: Arc<Program>, grid: &Grid) -> Result<Self, Error> {
        let model = choose("model", grid.model.as_deref().unwrap_or("exact"), Model::NAMES)
            .map_err(Error::Input)?;
        Ok(Self { program, model, block_bits: grid.block_bits })
    }

    fn start(&self, request: Request, seed: u64) -> Result<(Remote, Shape), FilterError> {
        let wanted = match (request.checked_size()?, request.k) {
            (Size::Rate(rate), None) => Wanted::Rate(rate),
            _ => Wanted::Shape(Geometry::WHOLE_ARRAY.shape(request)?),
        };
        let idle = self.program.idle.lock().expect("no holder panics").pop();
        let child =
            idle.map_or_else(|| Child::start(&self.program.command, self.program.timeout), Ok);
        let child = child.map_err(|error| {
            FilterError::Failed(format!("the --exec program could not start: {error}"))
        })?;
        let mut remote =
            Remote { program: self.program.clone(), child: Mutex::new(Ok(child)), m: 0 };
        let shape = remote.talk(|child| {
            child.send(protocol::new_request(request.n, wanted, seed));
            protocol::shape_reply(&child.reply()?)
        })?;
        remote.m = shape.m;
        Ok((remote, shape))
    }
}

impl Backend for ExecBackend {
    fn info(&self) -> &Info {
        const INFO: Info = Info {
            accepts: Accepts::Lines,
            is_external: true,
            ..Info::opaque(EXEC_BACKEND, "a program given with --exec")
        };
        &INFO
    }

    fn shape(&self, request: Request) -> Result<Shape, FilterError> {
        Ok(self.start(request, 0)?.1)
    }

    fn formula(&self, shape: Shape) -> Formula {
        Formula::new(
            Model::named(self.model, self.block_bits, shape.k).unwrap_or(Model::Exact),
            shape.m,
            shape.k,
        )
    }

    fn build(&self, spec: &Spec) -> Result<Box<dyn Filter>, FilterError> {
        let (remote, built) = self.start(spec.request, spec.seed)?;
        let first = spec.shape;
        if built != first {
            remote.talk::<()>(|_| {
                Err(format!(
                    "answered the same `new` with m = {}, k = {} and then m = {}, k = {}",
                    first.m, first.k, built.m, built.k
                ))
            })?;
        }
        Ok(Box::new(remote))
    }
}

/// A filter inside a child, or what went wrong with it.
struct Remote {
    program: Arc<Program>,
    child: Mutex<Result<Child, String>>,
    m: u64,
}

impl Remote {
    /// The first failure ends the child and is kept for [`Filter::status`].
    fn talk<T>(
        &self,
        exchange: impl FnOnce(&mut Child) -> Result<T, String>,
    ) -> Result<T, FilterError> {
        let mut state = self.child.lock().expect("no holder panics");
        let child = state.as_mut().map_err(|failure| FilterError::Failed(failure.clone()))?;
        let failure = match exchange(child) {
            Ok(answer) => return Ok(answer),
            Err(problem) => match child.kill() {
                errors if errors.is_empty() => format!("the --exec program {problem}"),
                errors => format!("the --exec program {problem}. Its last error output:\n{errors}"),
            },
        };
        *state = Err(failure.clone());
        Err(FilterError::Failed(failure))
    }
}

impl Filter for Remote {
    fn insert(&mut self, key: Key) -> bool {
        let present = self.contains(key);
        self.insert_batch(KeyBuf::from_iter([key]).keys());
        present
    }

    fn contains(&self, key: Key) -> bool {
        self.count(KeyBuf::from_iter([key]).keys()) == 1
    }

    fn insert_batch(&mut self, keys: Keys) {
        let _ = self.talk(|child| {
            keys.chunks(REQUEST_KEYS)
                .for_each(|chunk| child.send(protocol::keys_request("add", chunk)));
            child.catch_up()
        });
    }

    /// Sends every request before reading a reply, so that the program never waits for us.
    fn contains_batch(&self, keys: Keys, answers: &mut [bool]) {
        let _ = self.talk(|child| {
            keys.chunks(REQUEST_KEYS)
                .for_each(|chunk| child.send(protocol::keys_request("query", chunk)));
            answers
                .chunks_mut(REQUEST_KEYS)
                .try_for_each(|answers| protocol::query_reply(&child.reply()?, answers))
        });
    }

    fn count(&self, keys: Keys) -> u64 {
        let mut answers = vec![false; keys.len()];
        self.contains_batch(keys, &mut answers);
        answers.into_iter().map(u64::from).sum()
    }

    fn ones(&self) -> Option<u64> {
        let ones = self.talk(|child| {
            child.send(b"ones\n".to_vec());
            protocol::ones_reply(&child.reply()?, self.m)
        });
        ones.ok()?
    }

    fn status(&self) -> Result<(), FilterError> {
        self.talk(|_| Ok(()))
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        if let Ok(Ok(child)) =
            self.child.get_mut().map(|state| std::mem::replace(state, Err(String::new())))
        {
            self.program.idle.lock().expect("no holder panics").push(child);
        }
    }
}

/// Tells one program from another, so that saved progress does not outlive an edit: by its command,
/// its script, and its answers on a small overfilled filter, which also see the code that it imports.
pub(crate) fn fingerprint(program: &Program, cell: &Cell) -> Result<String, Error> {
    let script = program
        .command
        .split_whitespace()
        .take(2)
        .filter(|word| std::path::Path::new(word).is_file());
    let script: Vec<String> =
        script.flat_map(std::fs::read).map(|bytes| bloomlab_results::digest(&bytes)).collect();

    let (draw, mut buffer) = (cell.population.draw(0, 0), KeyBuf::default());
    let size = cell
        .setup
        .size
        .map(|size| if let Size::Bits(_) = size { Size::BitsPerKey(8.0) } else { size });
    let request = Request { n: 100, size, k: cell.setup.k };
    let shape = cell.setup.backend.shape(request)?;
    let mut filter =
        cell.setup.backend.build(&Spec { request, shape, ..cell.spec(0, SimdLevel::SCALAR) })?;
    filter.insert_batch(draw.members(0..cell.setup.n.min(400), &mut buffer));
    let probes = draw.probes(0..cell.population.probe_count().min(2000), &mut buffer);
    let mut answers = vec![false; probes.len()];
    filter.contains_batch(probes, &mut answers);
    let ones = filter.ones();
    filter.status()?;
    Ok(format!("{:?}", (&program.command, script, answers, ones)))
}
