//! One call, from its keyword arguments to its answer.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::SystemTime;

use bloomlab::Call;
use bloomlab_lab::{Event, Progress};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::caller::Errands;
use crate::errors::exception;
use crate::filter::own_filter;
use crate::hash::own_hash;
use crate::keys::{Column, Strings};

/// The Python objects among a call's arguments. The options have names in their place.
#[derive(FromPyObject)]
pub struct Objects<'py> {
    columns: HashMap<String, Bound<'py, Column>>,
    filter: Option<Py<PyAny>>,
    hash: Option<Py<PyAny>>,
}

/// Runs a command, and gives its answer with the notes that arrived on the way. `library` is this
/// module's own file.
#[pyfunction]
pub fn run(
    command: &str,
    options: Vec<(String, Vec<OsString>)>,
    objects: Objects,
    progress: &Bound<PyAny>,
    library: PathBuf,
) -> PyResult<(Answer, Vec<String>)> {
    let (py, errands) = (progress.py(), Errands::new());
    let call = Call::new(command, &options).map_err(|error| exception(py, &error))?;
    let mut lab = call.lab().map_err(|error| exception(py, &error))?;

    // Nobody can tell whether Python code was edited since a run was interrupted, so none is resumed.
    let moment = (objects.filter.is_some() || objects.hash.is_some()).then(SystemTime::now);
    lab = lab.with_code(move || match moment {
        Some(moment) => Ok(format!("{moment:?}").into()),
        None => std::fs::read(&library),
    });
    let mut strings = Strings::Text;
    for (name, column) in objects.columns {
        let (keys, own) = column.borrow_mut().take();
        (lab, strings) = (lab.with_keys(&name, keys), strings.max(own));
    }
    if let Some(factory) = objects.filter {
        lab = lab.with_filter(own_filter(factory, strings, errands.caller()));
    }
    if let Some(function) = objects.hash {
        lab = lab.with_hash(own_hash(function, strings, errands.caller()));
    }
    let (note, notes) = mpsc::channel();
    let lab = lab.on_event(move |event| {
        if !matches!(event, Event::Started(..)) {
            let _ = note.send(event.to_string());
        }
    });

    let show = |Progress { task, done, total }| match task.is_empty() {
        true => Ok(()),
        false => progress.call1((task, (done as f64 / total.max(1) as f64).min(1.0))).map(drop),
    };
    let answer = errands.serve(py, &lab.control(), show, move || call.answer(&lab))?;
    Ok((Answer(answer.map_err(|error| exception(py, &error))?), notes.try_iter().collect()))
}
