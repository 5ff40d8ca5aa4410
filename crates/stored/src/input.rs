//! Checked reads from a file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::error::{Problem, Result};

/// The most that a footer, an index or a record may take, packed or unpacked.
pub(crate) const MAX_METADATA_BYTES: u64 = 128 << 20;

/// An open regular file.
pub(crate) struct Input {
    file: File,
    len: u64,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for its writer.
        if !path.metadata()?.is_file() {
            return Err(Problem::NotAFile);
        }
        let file = File::open(path)?;
        Ok(Self { len: file.metadata()?.len(), file })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// Reads `what`, allocating only once the file is known to hold that much.
    pub fn read(&self, offset: u64, len: u64, what: &'static str) -> Result<Vec<u8>> {
        if offset.checked_add(len).is_none_or(|end| end > self.len) {
            return Err(Problem::Damaged(what));
        }
        let mut bytes = Vec::new();
        let room = usize::try_from(len).map_err(|_| Problem::TooLarge(what))?;
        bytes.try_reserve_exact(room).map_err(|_| Problem::TooLarge(what))?;
        let mut file = &self.file;
        file.seek(SeekFrom::Start(offset))?;
        if file.take(len).read_to_end(&mut bytes)? < room {
            return Err(Problem::Cut("it shrank while it was being read"));
        }
        Ok(bytes)
    }

    /// Reads `len` bytes, or as many as the file has left.
    pub fn read_up_to(&self, offset: u64, len: u64, what: &'static str) -> Result<Vec<u8>> {
        self.read(offset, len.min(self.len.saturating_sub(offset)), what)
    }
}

/// Refuses metadata past [`MAX_METADATA_BYTES`].
pub(crate) fn check_metadata_len(len: u64, what: &'static str) -> Result<()> {
    if len > MAX_METADATA_BYTES { Err(Problem::TooLarge(what)) } else { Ok(()) }
}
