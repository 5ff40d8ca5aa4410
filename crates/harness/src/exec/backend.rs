//! The backend that stands for a user's program.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bloomlab_filters::{
    Accepts, Backend, Batch, BloomDesign, Builder, Design, Error, Fill, Info, Order, Pace, Query,
};
use bloomlab_notation::names::choose;
use bloomlab_results::{Axis, Grid};
use bloomlab_theory::{Formula, Geometry, Model, Request, Shape, Size};

use super::child::Child;
use super::protocol::{self, Wanted};
use crate::control::Control;
use crate::error::Mistake;

/// The backend name that stands for the user's program.
pub const EXEC_BACKEND: &str = "exec";

pub(crate) static INFO: Info = Info {
    accepts: Accepts::Lines,
    // It answers many requests in one round trip.
    pace: Pace { slowdown: 100, most_trials: 2048, batch: 65_536, is_exclusive: true },
    ..Info::opaque(EXEC_BACKEND, "a program of the user's")
};

/// Keys in one request: small enough that even a slow program shows progress within its time-out.
const REQUEST_KEYS: usize = 1024;

/// A command, and the copies of it that are waiting for work. A worker holds one copy at a time.
pub struct Program {
    command: Option<String>,
    timeout: Duration,
    control: Control,
    idle: Mutex<Vec<Child>>,
}

impl Program {
    /// A shell command that is taken to hang once it has done nothing for `timeout`, and is killed
    /// when `control` is cancelled.
    pub fn new(command: &str, timeout: Duration, control: Control) -> Self {
        Self { command: Some(command.into()), timeout, control, idle: Mutex::default() }
    }

    /// A program for a plan that will not be run. It is taken to size its filters as `standard` does.
    pub fn unstarted() -> Self {
        Self { command: None, ..Self::new("", Duration::ZERO, Control::default()) }
    }

    fn start(self: &Arc<Self>, request: Request, seed: u64) -> Result<Remote, Error> {
        let wanted = match (request.checked_size()?, request.k) {
            (Size::Rate(rate), None) => Wanted::Rate(rate),
            _ => Wanted::Shape(Geometry::WHOLE_ARRAY.shape(request)?),
        };
        let command =
            self.command.as_deref().ok_or_else(|| failure("is not to be started".into()))?;
        let idle = self.idle.lock().expect("no holder panics").pop();
        let child =
            idle.map_or_else(|| Child::start(command, self.timeout, self.control.clone()), Ok);
        let child = child.map_err(|error| failure(format!("could not start: {error}").into()))?;
        let mut remote = Remote {
            program: self.clone(),
            child: Mutex::new(Ok(child)),
            shape: Shape { m: 0, k: 0 },
        };
        remote.shape = remote.talk(|child| {
            child.send(protocol::new_request(request.n, wanted, seed));
            Ok(protocol::shape_reply(&child.reply()?)?)
        })?;
        Ok(remote)
    }
}

fn failure(mistake: Mistake) -> Error {
    Error::Failed(Box::new(mistake.map(|problem| format!("your program {problem}"))))
}

pub(crate) struct ExecBackend {
    program: Arc<Program>,
    model: &'static str,
    block_bits: Option<u64>,
}

impl ExecBackend {
    pub(crate) fn new(program: Arc<Program>, grid: &Grid) -> Result<Self, crate::error::Error> {
        let model =
            choose("model", grid.model.as_deref().unwrap_or("exact"), Model::NAMES).map_err(
                |reason| crate::error::Error::Value { axis: Axis::Model, mistake: reason.into() },
            )?;
        Ok(Self { program, model, block_bits: grid.block_bits })
    }
}

impl Backend for ExecBackend {
    fn info(&self) -> &Info {
        &INFO
    }

    /// Only the program knows what it builds, so this asks it to.
    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        let (program, request) = (self.program.clone(), order.request());
        let first = match program.command {
            Some(_) => program.start(request, 0)?.shape,
            None => Geometry::WHOLE_ARRAY.shape(request)?,
        };
        let model = Model::named(self.model, self.block_bits, first.k).unwrap_or(Model::Exact);
        Ok(Arc::new(BloomDesign::new(Formula::new(model, first.m, first.k), move |job| {
            let remote = program.start(request, job.seed)?;
            let ([m, k], [new_m, new_k]) =
                [first, remote.shape].map(|it| [it.m, it.k.into()]).into();
            remote.talk(|_| match remote.shape == first {
                true => Ok(()),
                false => Err(format!(
                    "answered the same `new` with m = {m}, k = {k} and then m = {new_m}, k = {new_k}"
                )
                .into()),
            })?;
            Ok(Box::new(remote))
        })))
    }

    /// Its command, and the script that this names.
    fn version(&self) -> String {
        let command = self.program.command.clone().unwrap_or_default();
        let files =
            command.split_whitespace().take(2).filter(|word| std::path::Path::new(word).is_file());
        let scripts: String =
            files.flat_map(std::fs::read).map(|bytes| bloomlab_results::digest(&bytes)).collect();
        command + &scripts
    }
}

/// A filter inside a child, or what went wrong with it.
struct Remote {
    program: Arc<Program>,
    child: Mutex<Result<Child, Mistake>>,
    shape: Shape,
}

impl Remote {
    /// The first failure ends the child, and is the answer from then on.
    fn talk<T>(&self, exchange: impl FnOnce(&mut Child) -> Result<T, Mistake>) -> Result<T, Error> {
        let mut state = self.child.lock().expect("no holder panics");
        let child = state.as_mut().map_err(|mistake| failure(mistake.clone()))?;
        let mistake = match exchange(child) {
            Ok(answer) => return Ok(answer),
            Err(mistake) => match child.kill() {
                errors if errors.is_empty() => mistake,
                errors => {
                    mistake.map(|problem| format!("{problem}. Its last error output:\n{errors}"))
                }
            },
        };
        *state = Err(mistake.clone());
        Err(failure(mistake))
    }
}

impl Builder for Remote {
    fn add(&mut self, batch: Batch, _refused: &mut Vec<usize>) -> Result<(), Error> {
        self.talk(|child| {
            batch
                .keys
                .chunks(REQUEST_KEYS)
                .for_each(|keys| child.send(protocol::keys_request("add", keys)));
            child.catch_up()
        })
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl Query for Remote {
    /// Sends every request before reading a reply, so that the program never waits for us.
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let mut unwanted = vec![false; batch.len()];
        let answers = answers.unwrap_or(&mut unwanted);
        self.talk(|child| {
            batch
                .keys
                .chunks(REQUEST_KEYS)
                .for_each(|keys| child.send(protocol::keys_request("query", keys)));
            let mut replies = answers.chunks_mut(REQUEST_KEYS);
            replies.try_for_each(|answers| Ok(protocol::query_reply(&child.reply()?, answers)?))
        })?;
        Ok(answers.iter().map(|&answer| u64::from(answer)).sum())
    }

    fn memory(&self) -> u64 {
        self.shape.m
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        let ones = self.talk(|child| {
            child.send(b"ones\n".to_vec());
            Ok(protocol::ones_reply(&child.reply()?, self.shape.m)?)
        })?;
        Ok(ones.map(|ones| Fill { ones, positions: self.shape.m }))
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        if let Ok(Ok(child)) =
            self.child.get_mut().map(|state| std::mem::replace(state, Err("".into())))
        {
            self.program.idle.lock().expect("no holder panics").push(child);
        }
    }
}
