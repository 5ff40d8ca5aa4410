//! Writing a report folder so that nothing is lost, whenever the program stops.
//!
//! A new report is written whole under `.bloomlab/new`, and renaming that to `.bloomlab/ready`
//! commits it. Its files are then moved into place; if that is cut short, whoever opens the folder
//! next completes it. `run.json` lists the files that are ours, and no others are touched.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::saved::{read_limited, read_run};
use crate::{Error, GENERATED_MARK, Journal, RESULTS_FILE, RUN_FILE, Run, at, digest};

const WORK: &str = ".bloomlab";
const PAGES: [&str; 2] = ["README.md", "index.html"];

/// The sole right to write to a report folder, held until this is dropped.
pub struct Folder {
    path: PathBuf,
    work: PathBuf,
    created: bool,
    _lock: File,
}

impl Folder {
    /// Takes a folder, creating it if need be. Fails if a report would replace somebody's file.
    pub fn claim(path: &Path) -> Result<Self, Error> {
        let folder = Self::lock(path)?;
        folder.install_ready()?;
        let old = folder.old_run()?;
        for name in PAGES.into_iter().chain([RESULTS_FILE]) {
            folder.state_of(name, old.as_ref())?;
        }
        Ok(folder)
    }

    /// Completes a replacement that was cut short, if there is one.
    pub(crate) fn finish_interrupted(path: &Path) -> Result<(), Error> {
        if path.join(WORK).join("ready").exists() {
            Self::lock(path)?.install_ready()
        } else {
            Ok(())
        }
    }

    fn lock(path: &Path) -> Result<Self, Error> {
        let (created, work) = (!path.exists(), path.join(WORK));
        let lock_path = work.join("lock");
        fs::create_dir_all(&work).map_err(at(path))?;
        let lock = open_locked(&lock_path, File::try_lock)?.ok_or(Error::Busy(path.to_owned()))?;
        Ok(Self { path: path.to_owned(), work, created, _lock: lock })
    }

    /// Opens the saved progress of the run with this fingerprint, with what it holds so far.
    pub fn journal<T: Serialize + DeserializeOwned>(
        &self,
        fingerprint: &str,
    ) -> Result<(Journal<T>, Vec<T>), Error> {
        let progress = self.work.join("progress");
        fs::create_dir_all(&progress).map_err(at(&progress))?;
        Journal::open(&progress.join(digest(fingerprint.as_bytes())))
    }

    /// Drops all saved progress, so that the next run measures afresh.
    pub fn forget_progress(&self) -> Result<(), Error> {
        remove_tree(&self.work.join("progress"))
    }

    /// Replaces the folder's report. `run` must hold the digest of `csv`.
    ///
    /// Returns the new names of files that were ours but had been edited, and so were kept.
    pub fn publish(
        &self,
        run: &Run,
        csv: &[u8],
        files: &[(&str, &[u8])],
    ) -> Result<Vec<PathBuf>, Error> {
        let listed = files.iter().map(|&(name, bytes)| (name.to_owned(), digest(bytes))).collect();
        let mut manifest =
            serde_json::to_vec_pretty(&Run { files: listed, ..run.clone() }).expect("plain data");
        manifest.push(b'\n');

        let old = self.old_run()?;
        let mut edited = Vec::new();
        for name in files.iter().map(|file| file.0).chain([RESULTS_FILE]) {
            if let State::Edited(digest) = self.state_of(name, old.as_ref())? {
                edited.push((
                    self.path.join(name),
                    self.path.join(format!("edited-{}-{name}", &digest[..8])),
                ));
            }
        }

        let new = self.work.join("new");
        remove_tree(&new)?;
        fs::create_dir(&new).map_err(at(&new))?;
        for &(name, bytes) in files.iter().chain(&[(RESULTS_FILE, csv), (RUN_FILE, &manifest)]) {
            write_durably(&new.join(name), bytes)?;
        }
        for (file, copy) in &edited {
            if !copy.exists() {
                write_durably(&self.work.join("copy"), &read_limited(file)?)?;
                fs::rename(self.work.join("copy"), copy).map_err(at(copy))?;
            }
        }
        fs::rename(&new, self.work.join("ready")).map_err(at(&new))?;
        self.install_ready()?;
        Ok(edited.into_iter().map(|(_, copy)| copy).collect())
    }

    /// Moves a committed report into place. Every step can be repeated after a crash.
    fn install_ready(&self) -> Result<(), Error> {
        let ready = self.work.join("ready");
        if ready.join(RUN_FILE).exists() {
            let (old, new) = (self.old_run()?, read_run(&ready.join(RUN_FILE))?);
            let outdated = old
                .iter()
                .flat_map(|old| old.files.keys())
                .filter(|name| !new.files.contains_key(*name));
            for name in outdated.filter(|name| is_plain_name(name)) {
                if let Ok(State::Ours) = self.state_of(name, old.as_ref()) {
                    fs::remove_file(self.path.join(name)).map_err(at(&self.path.join(name)))?;
                }
            }
            let names = new.files.keys().map(String::as_str).chain([RESULTS_FILE, RUN_FILE]);
            for name in names.filter(|name| is_plain_name(name) && ready.join(name).exists()) {
                // After a crash, somebody may have put a file of their own under this name.
                if name != RUN_FILE {
                    self.state_of(name, old.as_ref())?;
                }
                fs::rename(ready.join(name), self.path.join(name))
                    .map_err(at(&self.path.join(name)))?;
            }
        }
        remove_tree(&ready)
    }

    fn old_run(&self) -> Result<Option<Run>, Error> {
        let path = self.path.join(RUN_FILE);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        read_run(&path).map(Some).map_err(|error| match error {
            Error::Unreadable { path, reason } => Error::Unreadable {
                path,
                reason: format!(
                    "{reason}. It will not be replaced: move it, or choose another --out"
                ),
            },
            other => other,
        })
    }

    fn state_of(&self, name: &str, old: Option<&Run>) -> Result<State, Error> {
        let path = self.path.join(name);
        let Ok(metadata) = path.symlink_metadata() else {
            return Ok(State::Absent);
        };
        let written = old.and_then(|run| match name {
            RESULTS_FILE => Some(&run.results_digest),
            _ => run.files.get(name),
        });
        let Some(written) = written.filter(|_| metadata.is_file()) else {
            return Err(Error::Foreign(path));
        };
        let bytes = read_limited(&path)?;
        match digest(&bytes) {
            found if found == *written => Ok(State::Ours),
            _ if PAGES.contains(&name) && !is_marked(&bytes) => Err(Error::Foreign(path)),
            found => Ok(State::Edited(found)),
        }
    }
}

enum State {
    Absent,
    Ours,
    /// Ours once, but now with this digest.
    Edited(String),
}

impl Drop for Folder {
    /// Leaves nothing behind but saved progress: `remove_dir` fails on a folder that holds any.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.work.join("new"));
        let _ = fs::remove_dir(self.work.join("progress"));
        let _ = fs::remove_file(self.work.join("lock"));
        let _ = fs::remove_dir(&self.work);
        if self.created {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// Writes a page that belongs to no report, such as the index, unless it would replace somebody's.
pub fn replace_page(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if let Ok(metadata) = path.symlink_metadata()
        && !(metadata.is_file() && is_marked(&read_limited(path)?))
    {
        return Err(Error::Foreign(path.to_owned()));
    }
    // All runs take turns at one draft, so that the next uses up any that a crash has left.
    let draft = path.with_file_name(format!("{WORK}-draft"));
    let mut file = loop {
        let wait = |file: &File| file.lock().map_err(TryLockError::Error);
        if let Some(file) = open_locked(&draft, wait)? {
            break file;
        }
    };
    let written = file.set_len(0).and_then(|()| file.write_all(bytes));
    let written = written.and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, path));
    written.map_err(at(path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Opens a file of ours under its lock, unless another run holds it or has just removed it.
fn open_locked(
    path: &Path,
    lock: impl Fn(&File) -> Result<(), TryLockError>,
) -> Result<Option<File>, Error> {
    // In a folder from somebody else, a link could lead to any file.
    if path.is_symlink() {
        return Err(Error::Foreign(path.to_owned()));
    }
    let file = File::options().write(true).create(true).truncate(false).open(path);
    let file = file.map_err(at(path))?;
    match lock(&file) {
        Err(TryLockError::WouldBlock) => return Ok(None),
        // Some cluster file systems have no locks; shards write to folders of their own.
        Err(TryLockError::Error(error)) if error.kind() == ErrorKind::Unsupported => {}
        Err(TryLockError::Error(error)) => return Err(at(path)(error)),
        Ok(()) => {}
    }
    // The last holder may have removed the file between our opening and locking it.
    let held = file.try_clone().and_then(same_file::Handle::from_file).map_err(at(path))?;
    match same_file::Handle::from_path(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(at(path)(error)),
        found => Ok((found.ok() == Some(held)).then_some(file)),
    }
}

fn is_marked(page: &[u8]) -> bool {
    page.split(|&byte| byte == b'\n')
        .take(2)
        .any(|line| line.trim_ascii() == GENERATED_MARK.as_bytes())
}

/// People open each other's reports, so a name in `run.json` must not lead out of the folder.
fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|base| base == name)
}

fn write_durably(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut file = File::create(path).map_err(at(path))?;
    file.write_all(bytes).and_then(|()| file.sync_all()).map_err(at(path))
}

fn remove_tree(path: &Path) -> Result<(), Error> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(at(path)(error)),
        _ => Ok(()),
    }
}
