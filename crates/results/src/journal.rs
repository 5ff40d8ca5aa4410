//! Saved progress: a file to which each finished piece of work adds a line.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::digest;
use crate::error::{Error, at};

/// A written line survives the program's death at once, and the machine's after this long.
const SYNC_EVERY: Duration = Duration::from_secs(5);

/// Hex digits of the checksum that starts each line.
const CHECKSUM: usize = 8;

/// An append-only log of `T`.
pub struct Journal<T> {
    path: PathBuf,
    file: File,
    synced: Instant,
    entries: PhantomData<fn(T)>,
}

impl<T: Serialize + DeserializeOwned> Journal<T> {
    /// Reads the sound lines, and cuts off the rest from the first that is torn or damaged.
    pub(crate) fn open(path: &Path) -> Result<(Self, Vec<T>), Error> {
        // Windows cannot shorten a file that is open for appending.
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let mut file = file.map_err(at(path))?;
        let mut text = Vec::new();
        file.read_to_end(&mut text).map_err(at(path))?;
        let (mut entries, mut whole) = (Vec::new(), 0);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let (checksum, json) = line.split_at(CHECKSUM.min(line.len()));
            match serde_json::from_slice(json) {
                Ok(entry) if digest(json).as_bytes()[..CHECKSUM] == *checksum => {
                    entries.push(entry)
                }
                _ => break,
            }
            whole += line.len() as u64;
        }
        file.set_len(whole).and_then(|()| file.seek(SeekFrom::End(0))).map_err(at(path))?;
        Ok((
            Self { path: path.to_owned(), file, synced: Instant::now(), entries: PhantomData },
            entries,
        ))
    }

    /// Saves one entry.
    pub fn append(&mut self, entry: &T) -> Result<(), Error> {
        let json = serde_json::to_string(entry).expect("plain data") + "\n";
        let line = format!("{}{json}", &digest(json.as_bytes())[..CHECKSUM]);
        self.file.write_all(line.as_bytes()).map_err(at(&self.path))?;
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
