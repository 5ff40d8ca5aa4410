//! The backend that stands for a user's program.

use std::sync::Arc;

use bloomlab_filters::{Accepts, Backend, Builder, Design, Error, Info, Job, Order};
use bloomlab_results::Grid;

use super::program::Program;
use crate::foreign::{self, Promise};

/// The backend name that stands for the user's program.
pub const EXEC_BACKEND: &str = "exec";

/// Its batches are long, so that it answers many requests in one round trip.
pub(crate) static INFO: Info =
    foreign::info(EXEC_BACKEND, "a program of the user's", Accepts::Lines, 65_536);

pub(crate) struct ExecBackend {
    program: Arc<Program>,
    promise: Promise,
}

impl ExecBackend {
    pub(crate) fn new(program: Arc<Program>, grid: &Grid) -> Result<Self, crate::error::Error> {
        Ok(Self { program, promise: Promise::new(INFO, grid)? })
    }
}

impl Backend for ExecBackend {
    fn info(&self) -> &Info {
        &self.promise.info
    }

    /// Only the program knows what it builds, so this asks it to.
    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        let (program, request) = (self.program.clone(), order.request());
        let offer = program.offer(request)?;
        if self.promise.needs_removal() && !offer.removes {
            return Err(Error::Unsupported(
                "your program cannot delete keys: its answer to `new` lacks the word `removes`"
                    .into(),
            ));
        }
        let build =
            move |job: Job| Ok(Box::new(program.filter(request, job, offer)?) as Box<dyn Builder>);
        foreign::design(order, self.promise.formula(offer.shape()), offer.m, build)
    }

    fn version(&self) -> String {
        self.program.version()
    }
}
