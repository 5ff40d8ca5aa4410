//! A filter of the caller's own, in this process, that sizes itself for a rate.

use std::sync::Arc;

use bloomlab_filters::{
    Accepts, Backend, BloomDesign, Builder, Design, Erasing, Error, Info, Job, OpaqueDesign, Order,
    Pace, Sizes,
};
use bloomlab_keys::KeyType;
use bloomlab_results::Grid;
use bloomlab_theory::{Formula, MAX_BITS, MAX_K, Model};

use crate::exec;

/// Makes filters, as a library's constructor does.
pub trait FilterFactory: Send + Sync {
    /// An empty filter for `n` keys at this rate.
    fn make(&self, n: u64, rate: f64, key_type: KeyType) -> Result<Made, Error>;
}

/// A new filter, and what it says of itself. Without m and k it is held to its target alone.
pub struct Made {
    /// The filter.
    pub filter: Box<dyn Builder>,
    /// Its bits.
    pub m: Option<u64>,
    /// Its probes for each key.
    pub k: Option<u64>,
    /// Whether it can take keys out.
    pub removes: bool,
}

/// A factory as a backend. It is driven and judged as a program of the user's is.
#[derive(Clone)]
pub struct OwnFilter {
    info: Info,
    factory: Arc<dyn FilterFactory>,
    model: String,
    block_bits: Option<u64>,
}

impl OwnFilter {
    /// A factory under the name that grids give it, with one line on what it is.
    pub fn new(
        name: &'static str,
        about: &'static str,
        factory: impl FilterFactory + 'static,
    ) -> Self {
        // Without pipes to fill, smaller batches cost nothing and show progress sooner.
        let pace = Pace { batch: 8192, ..exec::INFO.pace };
        let info = Info {
            name,
            about,
            accepts: Accepts::AnyKey,
            sizes: Sizes::ByRate,
            pace,
            ..exec::INFO
        };
        Self {
            info,
            factory: Arc::new(factory),
            model: Model::Exact.name().into(),
            block_bits: None,
        }
    }

    /// The same, held to the grid's formula, and to deleting without harm if the grid deletes.
    pub(crate) fn for_grid(&self, grid: &Grid) -> Self {
        let erasing = if grid.deletes() { Erasing::Safe } else { self.info.erasing };
        Self {
            info: Info { erasing, ..self.info },
            factory: self.factory.clone(),
            model: grid.model.clone().unwrap_or(self.model.clone()),
            block_bits: grid.block_bits,
        }
    }
}

impl Backend for OwnFilter {
    fn info(&self) -> &Info {
        &self.info
    }

    /// Only the factory knows what it builds, so this asks it to.
    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        let (n, rate, key_type) = (order.request().n, order.rate()?, order.key_type);
        let Made { m, k, removes, .. } = self.factory.make(n, rate, key_type)?;
        if self.info.erasing == Erasing::Safe && !removes {
            return Err(Error::Unsupported("your filter has no `remove`".into()));
        }
        let shape = m.zip(k).filter(|&(m, k)| m <= MAX_BITS && k <= MAX_K.into());
        let formula = shape.and_then(|(m, k)| {
            Some(Formula::new(Model::named(&self.model, self.block_bits, k as u32)?, m, k as u32))
        });
        let factory = self.factory.clone();
        let build = move |_: Job| match factory.make(n, rate, key_type)? {
            made if formula.is_some() && (made.m, made.k) != (m, k) => Err(Error::Failed(
                "your filter has another m or k each time that it is made for the same size".into(),
            )),
            made => Ok(made.filter),
        };
        Ok(match formula {
            Some(formula) => Arc::new(BloomDesign::new(formula, build)),
            None => Arc::new(OpaqueDesign::new(order, m.unwrap_or(0), build)?),
        })
    }
}
