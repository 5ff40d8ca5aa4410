//! Keys from Python, and back to it in the form that they had.

use bloomlab_keys::{Key, KeyBuf, KeyColumn, KeyType, Keys, MixedKeys};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyFloat, PyInt, PyString, PyType};
use pyo3::{IntoPyObjectExt, intern};

use crate::errors::{Error, type_name};

/// Values that are read between two looks for Ctrl-C.
const BETWEEN_GLANCES: usize = 1 << 14;

/// The type of the user's strings. A filter hashes `str` and `bytes` differently, or takes only one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strings {
    Text,
    Bytes,
}

/// What a column holds. It cannot mix them, since none is converted to fit.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Kind {
    Int,
    Float,
    Str,
    Bytes,
    #[strum(to_string = "UUID")]
    Uuid,
}

/// Keys that are being gathered from Python.
#[pyclass]
#[derive(Default)]
pub struct Column {
    values: KeyBuf,
    kind: Option<Kind>,
    /// The rows that had no value.
    #[pyo3(get, set)]
    nulls: u64,
}

#[pymethods]
impl Column {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn __len__(&self) -> usize {
        self.values.keys().len()
    }

    /// Adds numbers of 8 native bytes each: `i` for signed, `u` for unsigned or `f` for doubles.
    fn add_numbers(&mut self, py: Python, code: char, data: &[u8]) -> PyResult<()> {
        let kind = if code == 'f' { Kind::Float } else { Kind::Int };
        let key = |bits| if code == 'i' { Key::Signed(bits as i64) } else { Key::Unsigned(bits) };
        py.detach(|| words(data).try_for_each(|bits| self.push(kind, key(bits))))
    }

    /// Adds strings that lie end to end in `data`, between offsets of 8 native bytes each.
    fn add_strings(
        &mut self,
        py: Python,
        is_text: bool,
        offsets: &[u8],
        data: &[u8],
    ) -> PyResult<()> {
        let kind = if is_text { Kind::Str } else { Kind::Bytes };
        let first = words(offsets).next().unwrap_or(0);
        let places = || words(offsets).map(move |offset| (offset - first) as usize);
        let mut strings = places().zip(places().skip(1)).map(|(start, end)| &data[start..end]);
        py.detach(|| strings.try_for_each(|string| self.push(kind, Key::Bytes(string))))
    }

    /// Adds the values of any iterable.
    fn add_objects(&mut self, values: &Bound<PyAny>) -> PyResult<()> {
        for (place, value) in values.try_iter()?.enumerate() {
            self.add_object(&value?)?;
            if place % BETWEEN_GLANCES == 0 {
                values.py().check_signals()?;
            }
        }
        Ok(())
    }
}

impl Column {
    /// The keys, which this no longer holds.
    pub fn take(&mut self) -> (KeyColumn, Strings) {
        let Self { values, kind, nulls } = std::mem::take(self);
        let key_type = match kind {
            Some(Kind::Int) => KeyType::Int,
            Some(Kind::Float) => KeyType::Double,
            Some(Kind::Uuid) => KeyType::Uuid,
            Some(Kind::Str | Kind::Bytes) | None => KeyType::Text,
        };
        let strings = if kind == Some(Kind::Bytes) { Strings::Bytes } else { Strings::Text };
        (KeyColumn { values, key_type, nulls }, strings)
    }

    fn add_object(&mut self, value: &Bound<PyAny>) -> PyResult<()> {
        static REAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let py = value.py();
        if let Ok(text) = value.cast::<PyString>() {
            let not_unicode = |_| Error::new_err("a string holds a lone surrogate; give bytes");
            self.push(Kind::Str, text.to_str().map_err(not_unicode)?.into())
        } else if let Ok(bytes) = value.cast::<PyBytes>() {
            self.push(Kind::Bytes, bytes.as_bytes().into())
        } else if let Ok(bytes) = value.cast::<PyByteArray>() {
            self.push(Kind::Bytes, Key::Bytes(&bytes.to_vec()))
        } else if value.is_instance_of::<PyBool>() {
            Err(unsuitable(value))
        } else if value.is_instance_of::<PyInt>() || is_integer(value)? {
            self.push(Kind::Int, integer(value)?)
        } else if value.is_instance_of::<PyFloat>()
            || value.is_instance(REAL.import(py, "numbers", "Real")?)?
        {
            match value.extract::<f64>()? {
                // It marks a gap among strings too.
                number if number.is_nan() => self.skip(),
                number => self.push(Kind::Float, number.to_bits().into()),
            }
        } else if value.is_instance(uuid_type(py)?)? {
            self.push(Kind::Uuid, value.getattr("bytes")?.cast::<PyBytes>()?.as_bytes().into())
        } else if value.is_none() || type_name(value) == "NAType" {
            self.skip()
        } else {
            Err(unsuitable(value))
        }
    }

    fn skip(&mut self) -> PyResult<()> {
        self.nulls += 1;
        Ok(())
    }

    #[inline]
    fn push(&mut self, kind: Kind, key: Key) -> PyResult<()> {
        match *self.kind.get_or_insert(kind) {
            first if first != kind => {
                Err(Error::new_err(format!("it mixes {first} and {kind}; give keys of one type")))
            }
            _ => (self.values.try_push(key))
                .map_err(|mixed: MixedKeys| Error::new_err(format!("{mixed}; give them as str"))),
        }
    }
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u64> + '_ {
    bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word))
}

/// NumPy's integers are not `int`s. Its arrays have `__index__` too, but they also have a length.
fn is_integer(value: &Bound<PyAny>) -> PyResult<bool> {
    let py = value.py();
    Ok(value.hasattr(intern!(py, "__index__"))? && !value.hasattr(intern!(py, "__len__"))?)
}

fn integer(value: &Bound<PyAny>) -> PyResult<Key<'static>> {
    let key = match value.lt(0)? {
        true => value.extract().map(Key::Signed),
        false => value.extract().map(Key::Unsigned),
    };
    key.map_err(|error: PyErr| match error.is_instance_of::<PyOverflowError>(value.py()) {
        true => Error::new_err("an integer does not fit in 64 bits; give them as str"),
        false => unsuitable(value),
    })
}

fn unsuitable(value: &Bound<PyAny>) -> PyErr {
    Error::new_err(format!("a key is an int, str, bytes, float or UUID, not {}", type_name(value)))
}

fn uuid_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static UUID: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    UUID.import(py, "uuid", "UUID")
}

/// A copy of a batch, which can go to the calling thread.
pub struct Parcel {
    keys: KeyBuf,
    key_type: KeyType,
    strings: Strings,
}

impl Parcel {
    pub fn new(keys: Keys, key_type: KeyType, strings: Strings) -> Self {
        Self { keys: keys.iter().collect(), key_type, strings }
    }

    /// Calls `visit` with each key as a Python value, and gives what it returns.
    pub fn map<'py, T>(
        &self,
        py: Python<'py>,
        mut visit: impl FnMut(Bound<'py, PyAny>) -> PyResult<T>,
    ) -> PyResult<Vec<T>> {
        // A filter that is written in C does not look for Ctrl-C itself.
        let each = |key| py.check_signals().and_then(|()| visit(self.object(py, key)?));
        self.keys.keys().iter().map(each).collect()
    }

    fn object<'py>(&self, py: Python<'py>, key: Key) -> PyResult<Bound<'py, PyAny>> {
        match (key, self.key_type) {
            (Key::Unsigned(bits), KeyType::Double) => f64::from_bits(bits).into_bound_py_any(py),
            (Key::Unsigned(value), _) => value.into_bound_py_any(py),
            (Key::Signed(value), _) => value.into_bound_py_any(py),
            (Key::Bytes(&[a, b, c, d]), KeyType::Int32) => {
                i32::from_le_bytes([a, b, c, d]).into_bound_py_any(py)
            }
            (Key::Bytes(bytes), KeyType::Uuid) => uuid_type(py)?.call1((py.None(), bytes)),
            (Key::Bytes(bytes), key_type) => match str::from_utf8(bytes) {
                Ok(text) if (key_type, self.strings) == (KeyType::Text, Strings::Text) => {
                    text.into_bound_py_any(py)
                }
                _ => bytes.into_bound_py_any(py),
            },
        }
    }
}
