//! Writing a report folder so that nothing is lost, whenever the program stops.
//!
//! A new report is written whole under `.bloomlab/new`, and renaming that to `.bloomlab/ready`
//! commits it. Its files are then moved into place; if that is cut short, whoever opens the folder
//! next completes it. `run.json` lists the files that are ours, and no others are touched.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::disk::{
    RESULTS_FILE, RUN_FILE, WORK, digest, is_marked, is_plain_name, open_locked, read_limited,
    read_run, remove_tree, write_durably,
};
use crate::error::{Error, at};
use crate::journal::Journal;
use crate::run::Run;

const PAGES: [&str; 2] = ["README.md", "index.html"];

/// What a new report did not destroy.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    /// The new names of files that were ours but had been edited.
    pub edited: Vec<PathBuf>,
    /// Where the last report now is, if its results were others.
    pub previous: Option<PathBuf>,
}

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
    pub fn publish(&self, run: &Run, csv: &[u8], files: &[(&str, &[u8])]) -> Result<Kept, Error> {
        self.replace(serde_json::to_value(run).expect("plain data"), csv, files)
    }

    /// Replaces only the pages and charts. The results keep their bytes and their format version, so
    /// that a digest that has been cited stays true.
    pub fn redraw(&self, files: &[(&str, &[u8])]) -> Result<Kept, Error> {
        let (_, manifest) = read_run(&self.path.join(RUN_FILE))?;
        self.replace(manifest, &read_limited(&self.path.join(RESULTS_FILE))?, files)
    }

    fn replace(
        &self,
        mut manifest: Value,
        csv: &[u8],
        files: &[(&str, &[u8])],
    ) -> Result<Kept, Error> {
        let listed = files.iter().map(|&(name, bytes)| (name, digest(bytes)));
        manifest["files"] =
            listed.collect::<std::collections::BTreeMap<_, _>>().into_iter().collect();
        let mut manifest = serde_json::to_vec_pretty(&manifest).expect("plain data");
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
        let replaced = old.filter(|old| old.results_digest != digest(csv));
        let previous = replaced.map(|old| self.set_aside(&old)).transpose()?.flatten();
        fs::rename(&new, self.work.join("ready")).map_err(at(&new))?;
        self.install_ready()?;
        Ok(Kept { edited: edited.into_iter().map(|(_, copy)| copy).collect(), previous })
    }

    /// Copies the report that other results are about to replace. A quick look is not worth the
    /// place of a full run.
    fn set_aside(&self, old: &Run) -> Result<Option<PathBuf>, Error> {
        let (draft, previous) = (self.work.join("aside"), self.work.join("previous"));
        if old.quick && read_run(&previous.join(RUN_FILE)).is_ok_and(|(kept, _)| !kept.quick) {
            return Ok(None);
        }
        remove_tree(&draft)?;
        fs::create_dir(&draft).map_err(at(&draft))?;
        let names = old.files.keys().map(String::as_str).chain([RESULTS_FILE, RUN_FILE]);
        let is_there =
            |name: &&str| self.path.join(name).symlink_metadata().is_ok_and(|it| it.is_file());
        for name in names.filter(|name| is_plain_name(name)).filter(is_there) {
            write_durably(&draft.join(name), &read_limited(&self.path.join(name))?)?;
        }
        remove_tree(&previous)?;
        fs::rename(&draft, &previous).map_err(at(&previous))?;
        Ok(Some(previous))
    }

    /// Moves a committed report into place. Every step can be repeated after a crash.
    fn install_ready(&self) -> Result<(), Error> {
        let ready = self.work.join("ready");
        if ready.join(RUN_FILE).exists() {
            let (old, new) = (self.old_run()?, read_run(&ready.join(RUN_FILE))?.0);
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
        read_run(&path).map(|(run, _)| Some(run)).map_err(|error| match error {
            Error::Unreadable { .. } => Error::Unknown(Box::new(error)),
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
    /// Leaves behind only saved progress and the last report: `remove_dir` fails on a folder with either.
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
