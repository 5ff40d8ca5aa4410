//! Saved progress: a file to which each finished piece of work adds a line.

use std::fs::File;
use std::io::{Read, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, at};

/// A written line survives the program's death at once, and the machine's after this long.
const SYNC_EVERY: Duration = Duration::from_secs(5);

/// An append-only log of `T`.
pub struct Journal<T> {
    path: PathBuf,
    file: File,
    synced: Instant,
    entries: PhantomData<fn(T)>,
}

impl<T: Serialize + DeserializeOwned> Journal<T> {
    /// Reads the whole lines, and cuts off a last one that a crash or a full disk left torn.
    pub(crate) fn open(path: &Path) -> Result<(Self, Vec<T>), Error> {
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(at(path))?;
        let mut text = Vec::new();
        file.read_to_end(&mut text).map_err(at(path))?;
        let (mut entries, mut whole) = (Vec::new(), 0);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(entry) if line.ends_with(b"\n") => entries.push(entry),
                _ => break,
            }
            whole += line.len() as u64;
        }
        file.set_len(whole).map_err(at(path))?;
        Ok((
            Self { path: path.to_owned(), file, synced: Instant::now(), entries: PhantomData },
            entries,
        ))
    }

    /// Saves one entry.
    pub fn append(&mut self, entry: &T) -> Result<(), Error> {
        let mut line = serde_json::to_vec(entry).expect("plain data");
        line.push(b'\n');
        self.file.write_all(&line).map_err(at(&self.path))?;
        if self.synced.elapsed() > SYNC_EVERY {
            self.file.sync_data().map_err(at(&self.path))?;
            self.synced = Instant::now();
        }
        Ok(())
    }
}

impl<T> Drop for Journal<T> {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
