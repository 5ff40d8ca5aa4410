//! What a command found, for `bloomlab.Results` to wrap.

use bloomlab::{Outcome, Spelling};
use pyo3::prelude::*;

use crate::errors::exception;

/// What a command found. Each part is worked out when it is asked for.
#[pyclass(frozen)]
pub struct Answer(pub Box<dyn bloomlab::Answer>);

#[pymethods]
impl Answer {
    fn columns(&self) -> Vec<String> {
        self.0.rows().columns()
    }

    fn json(&self, py: Python) -> String {
        py.detach(|| self.0.rows().json())
    }

    fn conclusion(&self, py: Python) -> String {
        py.detach(|| self.0.conclusion())
    }

    fn text(&self, py: Python) -> String {
        py.detach(|| self.0.text(Spelling::Keywords))
    }

    fn charts(&self, py: Python) -> Vec<String> {
        py.detach(|| self.0.charts())
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes(Spelling::Keywords)
    }

    fn passed(&self, py: Python) -> PyResult<bool> {
        Ok(self.0.outcome().map_err(|error| exception(py, &error))? == Outcome::Done)
    }
}
