//! Errors on their way into Python, and Python's on their way back.

use bloomlab::Spelling;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(bloomlab._errors, Error);
import_exception!(bloomlab._errors, Refused);

/// An exception in the user's code, as the failure of a filter.
pub fn failure(exception: PyErr) -> bloomlab_filters::Error {
    bloomlab_filters::Error::Failed(Box::new(exception))
}

/// The user's own exception if that is what ended the work, and otherwise `bloomlab.Error`.
pub fn exception(py: Python, error: &anyhow::Error) -> PyErr {
    let own = error.downcast_ref().and_then(bloomlab_lab::Error::filter_failure);
    match own.and_then(|cause| cause.downcast_ref::<PyErr>()) {
        Some(exception) => exception.clone_ref(py),
        None => Error::new_err(Spelling::Keywords.explain(error)),
    }
}

/// The name of a value's type, for a message that must not show the value.
pub fn type_name(value: &Bound<PyAny>) -> String {
    value.get_type().name().map_or("an object".into(), |name| name.to_string())
}
