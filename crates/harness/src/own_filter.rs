//! A filter of the caller's own, in this process, that sizes itself for a rate.

use std::sync::Arc;

use bloomlab_filters::{Accepts, Backend, Builder, Design, Error, Info, Job, Order, Sizes};
use bloomlab_keys::KeyType;
use bloomlab_results::Grid;
use bloomlab_theory::{MAX_BITS, MAX_K, Shape};

use crate::foreign::{self, Promise};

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
    promise: Promise,
    factory: Arc<dyn FilterFactory>,
}

impl OwnFilter {
    /// A factory under the name that grids give it, with one line on what it is.
    pub fn new(
        name: &'static str,
        about: &'static str,
        factory: impl FilterFactory + 'static,
    ) -> Self {
        // Without pipes to fill, smaller batches cost nothing and show progress sooner.
        let info =
            Info { sizes: Sizes::ByRate, ..foreign::info(name, about, Accepts::AnyKey, 8192) };
        Self { promise: Promise::plain(info), factory: Arc::new(factory) }
    }

    /// The same, held to what the grid asks of it.
    pub(crate) fn for_grid(&self, grid: &Grid) -> Result<Self, crate::error::Error> {
        Ok(Self { promise: Promise::new(self.promise.info, grid)?, factory: self.factory.clone() })
    }
}

impl Backend for OwnFilter {
    fn info(&self) -> &Info {
        &self.promise.info
    }

    /// Only the factory knows what it builds, so this asks it to.
    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        let (n, rate, key_type) = (order.request().n, order.rate()?, order.key_type);
        let Made { m, k, removes, .. } = self.factory.make(n, rate, key_type)?;
        if self.promise.needs_removal() && !removes {
            return Err(Error::Unsupported("your filter has no `remove`".into()));
        }
        let shape = m.zip(k).filter(|&(m, k)| m <= MAX_BITS && k <= MAX_K.into());
        let formula = self.promise.formula(shape.map(|(m, k)| Shape { m, k: k as u32 }));
        let factory = self.factory.clone();
        let build = move |_: Job| match factory.make(n, rate, key_type)? {
            made if formula.is_some() && (made.m, made.k) != (m, k) => Err(Error::Failed(
                "your filter has another m or k each time that it is made for the same size".into(),
            )),
            made => Ok(made.filter),
        };
        foreign::design(order, formula, m, build)
    }
}
