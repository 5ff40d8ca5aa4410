//! The backend that stands for a user's program.

use std::sync::Arc;

use bloomlab_filters::{
    Accepts, Backend, BloomDesign, Builder, Design, Erasing, Error, Info, Job, OpaqueDesign, Order,
    Pace,
};
use bloomlab_notation::names::choose;
use bloomlab_results::{Axis, Grid};
use bloomlab_theory::{Formula, Model};

use super::program::Program;

/// The backend name that stands for the user's program.
pub const EXEC_BACKEND: &str = "exec";

pub(crate) static INFO: Info = Info {
    accepts: Accepts::Lines,
    // It answers many requests in one round trip.
    pace: Pace { slowdown: 100, most_trials: 2048, batch: 65_536, is_exclusive: true },
    ..Info::opaque(EXEC_BACKEND, "a program of the user's")
};

pub(crate) struct ExecBackend {
    program: Arc<Program>,
    info: Info,
    model: &'static str,
    block_bits: Option<u64>,
}

impl ExecBackend {
    pub(crate) fn new(program: Arc<Program>, grid: &Grid) -> Result<Self, crate::error::Error> {
        let model = choose("model", grid.model.as_deref().unwrap_or("exact"), Model::NAMES_OR_NONE)
            .map_err(|reason| crate::error::Error::Value {
                axis: Axis::Model,
                mistake: reason.into(),
            })?;
        // A program that is asked to delete is held to doing so without harm.
        let info = if grid.deletes() { Info { erasing: Erasing::Safe, ..INFO } } else { INFO };
        Ok(Self { program, info, model, block_bits: grid.block_bits })
    }
}

impl Backend for ExecBackend {
    fn info(&self) -> &Info {
        &self.info
    }

    /// Only the program knows what it builds, so this asks it to.
    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        let (program, request) = (self.program.clone(), order.request());
        let offer = program.offer(request)?;
        if self.info.erasing == Erasing::Safe && !offer.removes {
            return Err(Error::Unsupported(
                "your program cannot delete keys: its answer to `new` lacks the word `removes`"
                    .into(),
            ));
        }
        let build =
            move |job: Job| Ok(Box::new(program.filter(request, job, offer)?) as Box<dyn Builder>);
        let formula = offer.shape().and_then(|shape| {
            Some(Formula::new(
                Model::named(self.model, self.block_bits, shape.k)?,
                shape.m,
                shape.k,
            ))
        });
        Ok(match formula {
            Some(formula) => Arc::new(BloomDesign::new(formula, build)),
            None => Arc::new(OpaqueDesign::new(order, offer.m.unwrap_or(0), build)?),
        })
    }

    fn version(&self) -> String {
        self.program.version()
    }
}
