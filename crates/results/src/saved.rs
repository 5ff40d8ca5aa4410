//! Reading a report folder.

use std::path::{Path, PathBuf};

use crate::disk::{RESULTS_FILE, RUN_FILE, digest, is_plain_name, read_limited, read_run};
use crate::error::Error;
use crate::folder::Folder;
use crate::format_1;
use crate::run::Run;
use crate::table::{Tabular, parse_csv};

/// A report as found on disk.
pub struct Saved {
    /// Where it is.
    pub folder: PathBuf,
    /// Its provenance, in today's form. `format_version` is still that of the files.
    pub run: Run,
    /// The bytes of `results.csv`.
    pub csv: Vec<u8>,
}

impl Saved {
    /// Reads a report of any released format version.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        Folder::finish_interrupted(folder)?;
        if !folder.join(RUN_FILE).exists() {
            let reason = format!("not a report: give a folder that holds a {RUN_FILE}");
            return Err(Error::Unreadable { path: folder.to_owned(), reason });
        }
        let (run, _) = read_run(&folder.join(RUN_FILE))?;
        Ok(Self { folder: folder.to_owned(), run, csv: read_limited(&folder.join(RESULTS_FILE))? })
    }

    /// Whether `results.csv` is still as it was written.
    pub fn is_intact(&self) -> bool {
        digest(&self.csv) == self.run.results_digest
    }

    /// The pages and charts that are there, but no longer as they were written.
    pub fn edited_files(&self) -> Vec<&str> {
        let is_edited = |&(name, written): &(&String, &String)| {
            is_plain_name(name)
                && read_limited(&self.folder.join(name))
                    .is_ok_and(|bytes| digest(&bytes) != *written)
        };
        self.run.files.iter().filter(is_edited).map(|(name, _)| name.as_str()).collect()
    }

    /// The rows, whether or not they were edited.
    pub fn rows<R: Tabular>(&self) -> Result<Vec<R>, Error> {
        let rows = match self.run.format_version {
            1 => format_1::migrate_results(&self.csv, &self.run).and_then(|csv| parse_csv(&csv)),
            _ => parse_csv(&self.csv),
        };
        rows.map_err(|reason| self.bad_results(reason))
    }

    /// The rows, if they are as measured. Anything drawn or merged must come from these.
    pub fn intact_rows<R: Tabular>(&self) -> Result<Vec<R>, Error> {
        let rows = self.rows()?;
        if !self.is_intact() {
            let reason =
                "it has changed since it was measured; restore it, or run the experiment again";
            return Err(self.bad_results(reason.into()));
        }
        Ok(rows)
    }

    fn bad_results(&self, reason: String) -> Error {
        Error::Unreadable { path: self.folder.join(RESULTS_FILE), reason }
    }
}
