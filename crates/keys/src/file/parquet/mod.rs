//! Reading one column of a Parquet file, or of a folder of them.

mod guard;
mod parts;
mod reader;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::collect::make_room;
use super::input::{Stream, is_standard_input};
use super::problem::Fault;
use super::store::{Format, Store};
use super::{FileProblem, ReadOptions};
use reader::Reader;

/// The chosen column of the Parquet file that `stream` reads from `path`.
pub(super) fn read(
    stream: Stream,
    path: &Path,
    options: &ReadOptions,
    memory_left: u64,
) -> Result<(Store, Format), Fault> {
    let mut reader = Reader::new(options);
    // A pipe cannot be opened twice, and an archive does not start as Parquet does.
    if !is_standard_input(path) && path.is_file() && parts::is_parquet(path)? {
        reader.add(File::open(path).map_err(FileProblem::from)?, 0)?;
    } else {
        let data = spool(stream, memory_left, options.memory_limit)?;
        reader.add(data.clone(), data.len() as u64)?;
    }
    Ok(reader.finish()?)
}

/// The chosen column of every Parquet file in `folder`.
pub(super) fn read_folder(folder: &Path, options: &ReadOptions) -> Result<(Store, Format), Fault> {
    let mut reader = Reader::new(options);
    for part in parts::list(folder)? {
        let file = File::open(&part).map_err(FileProblem::from);
        file.and_then(|file| reader.add(file, 0)).map_err(|problem| problem.in_part(&part))?;
    }
    Ok(reader.finish()?)
}

/// Parquet's directory is at its end, so a stream has to be held whole.
fn spool(mut stream: Stream, room: u64, limit: u64) -> Result<bytes::Bytes, FileProblem> {
    const STEP: usize = 1 << 16;
    let mut data = Vec::new();
    loop {
        make_room(&mut data, STEP)?;
        match stream.by_ref().take(STEP as u64).read_to_end(&mut data)? {
            0 => return Ok(data.into()),
            _ if data.len() as u64 > room => return Err(FileProblem::OverMemoryLimit { limit }),
            _ => {}
        }
    }
}
