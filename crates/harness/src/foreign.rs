//! How a filter from outside is judged, be it another program or the caller's own code.

use std::sync::Arc;

use bloomlab_filters::{
    Accepts, BloomDesign, Builder, Design, Erasing, Error, Info, Job, OpaqueDesign, Order, Pace,
};
use bloomlab_notation::names::choose;
use bloomlab_results::{Axis, Grid};
use bloomlab_theory::{Formula, Model, Shape};

/// The facts about such a filter, before a grid has had its say.
pub(crate) const fn info(
    name: &'static str,
    about: &'static str,
    accepts: Accepts,
    batch: u64,
) -> Info {
    let pace = Pace { slowdown: 100, most_trials: 2048, batch, is_exclusive: true };
    Info { accepts, pace, ..Info::opaque(name, about) }
}

/// What a grid holds such a filter to.
#[derive(Clone)]
pub(crate) struct Promise {
    pub info: Info,
    model: &'static str,
    block_bits: Option<u64>,
}

impl Promise {
    /// The grid's formula; and a filter that is asked to delete must do so without harm.
    pub(crate) fn new(info: Info, grid: &Grid) -> Result<Self, crate::error::Error> {
        let erasing = if grid.deletes() { Erasing::Safe } else { info.erasing };
        let model = grid.model.as_deref().unwrap_or(Model::Exact.name());
        let model = choose("model", model, Model::NAMES_OR_NONE).map_err(|reason| {
            crate::error::Error::Value { axis: Axis::Model, mistake: reason.into() }
        })?;
        Ok(Self { info: Info { erasing, ..info }, model, block_bits: grid.block_bits })
    }

    /// What holds until a grid says otherwise.
    pub(crate) fn plain(info: Info) -> Self {
        Self { info, model: Model::Exact.name(), block_bits: None }
    }

    pub(crate) fn needs_removal(&self) -> bool {
        self.info.erasing == Erasing::Safe
    }

    pub(crate) fn formula(&self, shape: Option<Shape>) -> Option<Formula> {
        let Shape { m, k } = shape?;
        Some(Formula::new(Model::named(self.model, self.block_bits, k)?, m, k))
    }
}

/// Without a formula, a filter is held to its target alone.
pub(crate) fn design(
    order: &Order,
    formula: Option<Formula>,
    m: Option<u64>,
    build: impl Fn(Job) -> Result<Box<dyn Builder>, Error> + Send + Sync + 'static,
) -> Result<Arc<dyn Design>, Error> {
    Ok(match formula {
        Some(formula) => Arc::new(BloomDesign::new(formula, build)),
        None => Arc::new(OpaqueDesign::new(order, m.unwrap_or(0), build)?),
    })
}
