//! `hash=`: a Python function under the built-in layouts.

use std::sync::Arc;

use bloomlab_keys::{KeyType, Keys};
use bloomlab_lab::{HashFunction, OwnHash};
use bloomlab_results::PYTHON;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::caller::Caller;
use crate::errors::{Error, failure, type_name};
use crate::keys::{Parcel, Strings};

/// The function as the hash `python`.
pub fn own_hash(function: Py<PyAny>, strings: Strings, caller: Caller) -> OwnHash {
    let function = Function { function: Arc::new(function), strings, caller };
    OwnHash::new(PYTHON, "a Python function of the user's", function)
}

struct Function {
    function: Arc<Py<PyAny>>,
    strings: Strings,
    caller: Caller,
}

impl HashFunction for Function {
    fn hash(&self, keys: Keys, key_type: KeyType) -> Result<Vec<u64>, bloomlab_filters::Error> {
        let (function, keys) = (self.function.clone(), Parcel::new(keys, key_type, self.strings));
        let hash_all = move |py: Python| {
            let (function, mask) = (function.bind(py), u64::MAX.into_pyobject(py)?);
            keys.map(py, |key| low_bits(&function.call1((key,))?, &mask))
        };
        self.caller.run(hash_all).map_err(failure)
    }
}

fn low_bits<'py>(hash: &Bound<'py, PyAny>, mask: &Bound<'py, PyAny>) -> PyResult<u64> {
    if let Ok(digest) = hash.cast::<PyBytes>() {
        return Ok(digest
            .as_bytes()
            .iter()
            .take(8)
            .rfold(0, |all, &byte| all << 8 | u64::from(byte)));
    }
    let not_a_hash =
        |_| Error::new_err(format!("`hash` must return an int or bytes, not {}", type_name(hash)));
    hash.call_method0(intern!(hash.py(), "__index__")).map_err(not_a_hash)?.bitand(mask)?.extract()
}
