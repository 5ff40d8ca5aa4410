//! `filter=`: any Python object with `add` and `in`.

use std::sync::{Arc, Mutex};

use bloomlab_filters::{Batch, Builder, Error as Failure, Fill, Item, Query};
use bloomlab_keys::KeyType;
use bloomlab_lab::{FilterFactory, Made, OwnFilter};
use bloomlab_results::PYTHON;
use pyo3::prelude::*;

use crate::caller::Caller;
use crate::errors::{Error, Refused, failure, type_name};
use crate::keys::{Parcel, Strings};

/// The attributes in which filters commonly give their bits, and their probes for each key.
const M_NAMES: [&str; 3] = ["m", "num_bits", "size_in_bits"];
const K_NAMES: [&str; 3] = ["k", "num_hashes", "num_slices"];

/// The function of `(n, fpr)` as the backend `python`.
pub fn own_filter(function: Py<PyAny>, strings: Strings, caller: Caller) -> OwnFilter {
    let factory = Factory { function: Arc::new(function), last: Arc::default(), strings, caller };
    OwnFilter::new(PYTHON, "a Python object of the user's", factory)
}

struct Factory {
    function: Arc<Py<PyAny>>,
    /// The filter that it made last.
    last: Arc<Mutex<Option<Py<PyAny>>>>,
    strings: Strings,
    caller: Caller,
}

impl FilterFactory for Factory {
    fn make(&self, n: u64, rate: f64, key_type: KeyType) -> Result<Made, Failure> {
        let (function, strings, caller) =
            (self.function.clone(), self.strings, self.caller.clone());
        let last = self.last.clone();
        let make = move |py: Python| {
            let object = function.bind(py).call1((n, rate))?;
            if !(object.hasattr("add")? && object.hasattr("__contains__")?) {
                let found = type_name(&object);
                return Err(Error::new_err(format!(
                    "`filter` must return an object with `add` and `in`, not {found}"
                )));
            }
            // One trial's keys would be the next one's false positives.
            let before = last.lock().expect("no holder panics").replace(object.clone().unbind());
            if before.is_some_and(|before| before.is(&object)) {
                return Err(Error::new_err(
                    "`filter` must return a new, empty filter on each call",
                ));
            }
            let (m, k) = (number(&object, &M_NAMES)?, number(&object, &K_NAMES)?);
            let removes = object.hasattr("remove")?;
            let filter = Filter { object: Arc::new(object.unbind()), m, key_type, strings, caller };
            Ok(Made { filter: Box::new(filter), m, k, removes })
        };
        self.caller.run(make).map_err(failure)
    }
}

/// The first of these attributes that is a positive integer.
fn number(object: &Bound<PyAny>, names: &[&str]) -> PyResult<Option<u64>> {
    for &name in names {
        if let Some(Ok(number @ 1..)) = object.getattr_opt(name)?.map(|value| value.extract()) {
            return Ok(Some(number));
        }
    }
    Ok(None)
}

struct Filter {
    object: Arc<Py<PyAny>>,
    m: Option<u64>,
    key_type: KeyType,
    strings: Strings,
    caller: Caller,
}

impl Filter {
    fn with_object<T: Send + 'static>(
        &self,
        code: impl FnOnce(&Bound<PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let object = self.object.clone();
        self.caller.run(move |py| code(object.bind(py))).map_err(failure)
    }

    fn parcel(&self, batch: Batch) -> Parcel {
        Parcel::new(batch.keys, self.key_type, self.strings)
    }
}

impl Builder for Filter {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Failure> {
        let keys = self.parcel(batch);
        // What `add` returns says nothing: libraries differ on whether True means new, seen or stored.
        let taken = self.with_object(move |filter| {
            let (py, add) = (filter.py(), filter.getattr("add")?);
            keys.map(py, |key| match add.call1((key,)) {
                Err(exception) if exception.is_instance_of::<Refused>(py) => Ok(false),
                outcome => outcome.map(|_| true),
            })
        })?;
        refused.extend((0..taken.len()).filter(|&place| !taken[place]));
        Ok(())
    }

    fn remove(&mut self, item: Item) -> Result<bool, Failure> {
        Ok(item.as_batch(|batch| self.remove_all(batch))? == 1)
    }

    fn remove_all(&mut self, batch: Batch) -> Result<u64, Failure> {
        let keys = self.parcel(batch);
        // Like a set, a filter may raise an error for a key that it does not hold.
        let removed = self.with_object(move |filter| {
            let remove = filter.getattr("remove")?;
            keys.map(filter.py(), |key| {
                Ok(filter.contains(&key)? && remove.call1((key,)).map(|_| true)?)
            })
        })?;
        Ok(removed.into_iter().map(u64::from).sum())
    }

    fn finish(mut self: Box<Self>) -> Result<Box<dyn Query>, Failure> {
        // It may have grown.
        self.m = self.with_object(|filter| number(filter, &M_NAMES))?;
        Ok(self)
    }
}

impl Query for Filter {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Failure> {
        let keys = self.parcel(batch);
        let found =
            self.with_object(move |filter| keys.map(filter.py(), |key| filter.contains(key)))?;
        answers.into_iter().for_each(|answers| answers.copy_from_slice(&found));
        Ok(found.into_iter().map(u64::from).sum())
    }

    fn memory(&self) -> u64 {
        self.m.unwrap_or(0)
    }

    fn fill(&self) -> Result<Option<Fill>, Failure> {
        let Some(positions) = self.m else { return Ok(None) };
        let ones: Option<u64> = self.with_object(|filter| {
            let Some(ones) = filter.getattr_opt("ones")? else { return Ok(None) };
            Ok(if ones.is_callable() { ones.call0()? } else { ones }.extract().ok())
        })?;
        Ok(ones.filter(|&ones| ones <= positions).map(|ones| Fill { ones, positions }))
    }
}
