//! The rank-and-select quotient filter of the `qfilter` crate.

use bloomlab_theory::{Family, Table};

use super::prelude::*;
use crate::designs::{Fingerprints, bits_of};
use crate::hash::mix64;
use crate::traits::tally;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[bits_of(Family::Quotient)],
        sizes: Sizes::ByFingerprint,
        erasing: Erasing::Safe,
        gives_up: Some(CAN_FILL_UP),
        is_advised: true,
        ..Info::new("quotient", "remainders in sorted runs, in 2^q slots; deletes, and can fill up")
    },
    design: |order| {
        // Its portable build is much slower on the processors that do have these instructions.
        #[cfg(target_arch = "x86_64")]
        if !is_x86_feature_detected!("bmi2") {
            return Err(Error::Unsupported("it needs a processor with BMI2".into()));
        }
        Fingerprints::design(Family::Quotient, order, build)
    },
};

fn build(table: Table, _job: Job) -> Result<Box<dyn Builder>, Error> {
    let room = table.room().expect("a quotient filter fills up");
    let filter = qfilter::Filter::new(room, libm::exp2(-f64::from(table.bits)))
        .map_err(|error| Error::Failed(error.into()))?;
    Ok(Box::new(Quotient { filter, slots: table.slots }))
}

struct Quotient {
    filter: qfilter::Filter,
    slots: u64,
}

/// Digests are mixed again: a weak hash would make one long run, and each insert would shift it all.
#[inline(always)]
fn fingerprints<'a>(batch: Batch<'a>) -> impl Iterator<Item = u64> + 'a {
    batch.digests.first.iter().map(|&digest| mix64(digest))
}

impl Builder for Quotient {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error> {
        for (place, fingerprint) in fingerprints(batch).enumerate() {
            // Two keys with one fingerprint need a copy each, or removing one would lose the other.
            if self.filter.len() == self.filter.capacity()
                || self.filter.insert_fingerprint(true, fingerprint).is_err()
            {
                refused.push(place);
            }
        }
        Ok(())
    }

    fn remove(&mut self, item: Item) -> Result<bool, Error> {
        Ok(self.filter.remove_fingerprint(mix64(item.digest.first)))
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl Query for Quotient {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        Ok(tally(fingerprints(batch).map(|it| self.filter.contains_fingerprint(it)), answers))
    }

    fn memory(&self) -> u64 {
        8 * self.filter.memory_usage() as u64
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        Ok(Some(Fill { ones: self.filter.len(), positions: self.slots }))
    }
}
