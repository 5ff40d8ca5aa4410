//! The builder of every static filter.

use crate::design::Job;
use crate::error::Error;
use crate::traits::{Batch, Builder, Query};

/// Keeps the digests, and gives them all to `solve` at the end.
pub(crate) fn gather(
    job: Job,
    solve: impl FnOnce(Vec<u64>) -> Result<Box<dyn Query>, Error> + Send + 'static,
) -> Box<dyn Builder> {
    Box::new(Gathering { digests: Vec::with_capacity(job.keys as usize), solve })
}

struct Gathering<F> {
    digests: Vec<u64>,
    solve: F,
}

impl<F: FnOnce(Vec<u64>) -> Result<Box<dyn Query>, Error> + Send> Builder for Gathering<F> {
    fn add(&mut self, batch: Batch, _refused: &mut Vec<usize>) -> Result<(), Error> {
        self.digests.extend(batch.digests.first);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        (self.solve)(self.digests)
    }
}
