//! Many small filters side by side: one for each block, table file or row group. A lookup meets one.

use std::sync::Arc;

use bloomlab_theory::{Formula, Rate, Size};

use crate::design::{Design, Job};
use crate::error::Error;
use crate::hash::Hash;
use crate::order::Order;
use crate::settings::{Numbers, Setting, Value};
use crate::traits::Builder;

/// The setting of every system that cuts its keys into many filters. Each has its own default.
pub const KEYS_PER_FILTER: Setting = Setting {
    name: "keys-per-filter",
    about: "the keys in each of the system's filters, of which a lookup meets one",
    system_name: None,
    numbers: Numbers::Count(1, 100_000_000_000),
    words: &["all"],
    default: Value::Word("all"),
};

/// [`KEYS_PER_FILTER`] with a system's default, and the option of that system that decides it.
pub(crate) const fn keys_per_filter(default: u64, system_name: &'static str) -> Setting {
    Setting { default: Value::Number(default), ..KEYS_PER_FILTER }.known_as(system_name)
}

/// How a system sizes a filter that gets fewer keys than the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastFilter {
    /// It counts the keys first.
    FitsItsKeys,
    /// It has to size the filter before it sees them.
    LikeTheOthers,
}

type One = fn(&Order) -> Result<Arc<dyn Design>, Error>;

/// Cuts an order into filters that `one` designs. A capacity is that of each filter.
pub(crate) fn cut(order: &Order, last: LastFilter, one: One) -> Result<Arc<dyn Design>, Error> {
    let Some(each) = order.settings.number(&KEYS_PER_FILTER) else { return one(order) };
    let size = order.size.map(|size| match size {
        Size::Bits(all) if order.n > each => Size::BitsPerKey(all as f64 / order.n as f64),
        size => size,
    });
    let order = Order { n: order.n.min(each), size, ..order.clone() };
    let refits = last == LastFilter::FitsItsKeys && order.capacity.is_none();
    Ok(Arc::new(Cut { each, usual: one(&order)?, order, refit: refits.then_some(one) }))
}

struct Cut {
    each: u64,
    /// The order for one filter, and its design.
    order: Order,
    usual: Arc<dyn Design>,
    /// Designs a filter for another number of keys, if the system would.
    refit: Option<One>,
}

impl Cut {
    fn filter_of(&self, n: u64) -> Arc<dyn Design> {
        let refit = self.refit.filter(|_| n != self.order.n && n > 0);
        let own = refit.and_then(|one| one(&Order { n, ..self.order.clone() }).ok());
        own.unwrap_or_else(|| self.usual.clone())
    }

    /// The filters of `n` keys: how many there are of each kind, their keys, and their design.
    fn filters(&self, n: u64) -> impl Iterator<Item = (u64, u64, Arc<dyn Design>)> {
        [(n / self.each, self.each), (1, n % self.each)]
            .into_iter()
            .filter(|&(count, keys)| count * keys > 0)
            .map(|(count, keys)| (count, keys, self.filter_of(keys)))
    }
}

impl Design for Cut {
    fn model(&self) -> &'static str {
        self.usual.model()
    }

    fn hash(&self) -> Option<Hash> {
        self.usual.hash()
    }

    fn memory(&self, n: u64) -> u64 {
        let each = self.filters(n).map(|(count, keys, one)| count.saturating_mul(one.memory(keys)));
        each.fold(0, u64::saturating_add)
    }

    /// A filter gets lookups in proportion to its keys.
    fn rate(&self, n: u64) -> Rate {
        let (mut rate, mut seen) = (Rate::default(), 0);
        for (count, keys, one) in self.filters(n) {
            seen += count * keys;
            rate = rate.mixed(one.rate(keys), (count * keys) as f64 / seen as f64);
        }
        rate
    }

    fn variance(&self, n: u64) -> f64 {
        let mean = self.rate(n).ideal.max(f64::MIN_POSITIVE);
        let part = |(count, keys, one): (u64, u64, Arc<dyn Design>)| {
            let weight = keys as f64 / n as f64 * one.rate(keys).ideal / mean;
            count as f64 * weight * weight * one.variance(keys)
        };
        self.filters(n).map(part).sum()
    }

    fn formula(&self, n: u64) -> Option<Formula> {
        self.filter_of(n.min(self.each)).formula(n).filter(|_| n <= self.each)
    }

    fn k(&self, n: u64) -> Option<u32> {
        self.usual.k(n.min(self.each))
    }

    fn keys_per_filter(&self) -> Option<u64> {
        Some(self.each)
    }

    fn footprint(&self, n: u64) -> u64 {
        self.usual.footprint(n.min(self.each))
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        self.filter_of(job.keys).builder(job)
    }
}
