//! Reading a report folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::{Error, FORMAT_VERSION, Folder, Run, at, digest, parse_csv};

/// The rows of a report.
pub const RESULTS_FILE: &str = "results.csv";

/// The provenance of a report.
pub const RUN_FILE: &str = "run.json";

/// Several times what the largest plan writes.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// A report as found on disk.
pub struct Saved {
    /// Where it is.
    pub folder: PathBuf,
    /// Its provenance.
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
        let run = read_run(&folder.join(RUN_FILE))?;
        Ok(Self { folder: folder.to_owned(), run, csv: read_limited(&folder.join(RESULTS_FILE))? })
    }

    /// Whether `results.csv` is still as it was written.
    pub fn is_intact(&self) -> bool {
        digest(&self.csv) == self.run.results_digest
    }

    /// The rows, whether or not they were edited.
    pub fn rows<R: DeserializeOwned>(&self) -> Result<Vec<R>, Error> {
        parse_csv(&self.csv).map_err(|reason| self.bad_results(reason))
    }

    /// The rows, if they are as measured. Anything drawn or merged must come from these.
    pub fn intact_rows<R: DeserializeOwned>(&self) -> Result<Vec<R>, Error> {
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

pub(crate) fn read_run(path: &Path) -> Result<Run, Error> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format_version: u64,
    }
    let bytes = read_limited(path)?;
    let unreadable = |reason| Error::Unreadable { path: path.to_owned(), reason };
    let malformed = |error| unreadable(format!("not a saved run of bloomlab: {error}"));
    match serde_json::from_slice::<Versioned>(&bytes).map_err(malformed)?.format_version {
        1 => serde_json::from_slice(&bytes).map_err(malformed),
        0 => Err(unreadable("there is no format version 0".into())),
        newer => Err(unreadable(format!(
            "format version {newer} is newer than this bloomlab reads ({FORMAT_VERSION}); upgrade bloomlab"
        ))),
    }
}

pub(crate) fn read_limited(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(at(path))?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(at(path))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let reason = format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(Error::Unreadable { path: path.to_owned(), reason });
    }
    Ok(bytes)
}
