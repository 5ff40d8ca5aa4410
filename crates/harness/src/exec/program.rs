//! A user's command, and the filters that its copies hold.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bloomlab_filters::{Batch, Builder, Error, Fill, Item, Job, Query};
use bloomlab_keys::Keys;
use bloomlab_theory::{Geometry, MAX_BITS, Request, Size};

use super::child::Child;
use super::protocol::{self, Offer, Wanted};
use crate::control::Control;
use crate::error::Mistake;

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

    /// Its command, and the script that this names.
    pub(super) fn version(&self) -> String {
        let command = self.command.clone().unwrap_or_default();
        let files =
            command.split_whitespace().take(2).filter(|word| std::path::Path::new(word).is_file());
        let scripts: String =
            files.flat_map(std::fs::read).map(|bytes| bloomlab_results::digest(&bytes)).collect();
        command + &scripts
    }

    /// What it builds for a request.
    pub(super) fn offer(self: &Arc<Self>, request: Request) -> Result<Offer, Error> {
        if self.command.is_some() {
            return Ok(self.start(request, 0)?.offer);
        }
        let shape = Geometry::WHOLE_ARRAY.shape(request)?;
        Ok(Offer { m: Some(shape.m), k: Some(shape.k), removes: true, ..Offer::default() })
    }

    /// An empty filter, which must be what was offered for the same request.
    pub(super) fn filter(
        self: &Arc<Self>,
        request: Request,
        job: Job,
        offer: Offer,
    ) -> Result<Remote, Error> {
        let mut remote = self.start(request, job.seed)?;
        remote.may_outgrow = job.keys > request.n || offer.shape().is_none();
        if remote.offer != offer {
            let again = remote.offer;
            remote.talk::<()>(|_| {
                Err(format!("answered the same `new` with `{offer}` and then `{again}`").into())
            })?;
        }
        Ok(remote)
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
            offer: Offer::default(),
            may_outgrow: false,
        };
        remote.offer = remote.talk(|child| {
            child.send(protocol::new_request(request.n, wanted, seed));
            Ok(protocol::new_reply(&child.reply()?)?)
        })?;
        Ok(remote)
    }
}

fn failure(mistake: Mistake) -> Error {
    Error::Failed(Box::new(mistake.map(|problem| format!("your program {problem}"))))
}

/// A filter inside a child, or what went wrong with it.
pub(super) struct Remote {
    program: Arc<Program>,
    child: Mutex<Result<Child, Mistake>>,
    offer: Offer,
    /// Whether more set bits than it began with are a sign of growth, and no mistake.
    may_outgrow: bool,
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

    /// Sends every request before reading a reply, so that the program never waits for us.
    fn ask(&self, verb: &str, keys: Keys) -> Result<Vec<bool>, Error> {
        let mut answers = vec![false; keys.len()];
        self.talk(|child| {
            send_keys(child, verb, keys);
            answers.chunks_mut(REQUEST_KEYS).try_for_each(|answers| {
                Ok(protocol::answers_reply(verb, &child.reply()?, answers)?)
            })
        })?;
        Ok(answers)
    }

    fn count(&self, verb: &str, most: u64) -> Result<Option<u64>, Error> {
        self.talk(|child| {
            child.send(format!("{verb}\n").into_bytes());
            Ok(protocol::count_reply(verb, &child.reply()?, most)?)
        })
    }
}

fn send_keys(child: &mut Child, verb: &str, keys: Keys) {
    keys.chunks(REQUEST_KEYS).for_each(|keys| child.send(protocol::keys_request(verb, keys)));
}

impl Builder for Remote {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error> {
        if self.offer.refuses {
            let taken = self.ask("add", batch.keys)?;
            refused.extend((0..taken.len()).filter(|&place| !taken[place]));
            return Ok(());
        }
        self.talk(|child| {
            send_keys(child, "add", batch.keys);
            child.catch_up()
        })
    }

    fn remove(&mut self, item: Item) -> Result<bool, Error> {
        Ok(item.as_batch(|batch| self.remove_all(batch))? == 1)
    }

    fn remove_all(&mut self, batch: Batch) -> Result<u64, Error> {
        if !self.offer.removes {
            return Ok(0);
        }
        Ok(self.ask("remove", batch.keys)?.into_iter().map(u64::from).sum())
    }

    fn finish(mut self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        if self.offer.grows {
            self.offer.m = self.count("size", MAX_BITS)?;
        }
        Ok(self)
    }
}

impl Query for Remote {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let found = self.ask("query", batch.keys)?;
        answers.into_iter().for_each(|answers| answers.copy_from_slice(&found));
        Ok(found.into_iter().map(u64::from).sum())
    }

    fn memory(&self) -> u64 {
        self.offer.m.unwrap_or(0)
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        let Some(positions) = self.offer.m else { return Ok(None) };
        let ones = self.count("ones", if self.may_outgrow { MAX_BITS } else { positions })?;
        Ok(ones.filter(|&ones| ones <= positions).map(|ones| Fill { ones, positions }))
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
