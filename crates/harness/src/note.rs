//! What a user should know about how their input was taken.

use std::fmt;

use bloomlab_keys::ReadCounts;
use bloomlab_results::Skipped;

/// Something about the input that is no error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// A file was read, with these counts.
    Read(String, ReadCounts),
    /// A file's first line was taken as a header.
    Header(String),
    /// A Parquet column has a filter of its own.
    StoredFilter(String),
    /// This many probes were members.
    ProbesDropped(u64),
    /// A backend was given a k, and chooses its own.
    OwnK(&'static str),
    /// A combination cannot exist.
    Skipped(Skipped),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(file, ReadCounts { read, repeated, dropped }) => {
                let distinct = read - repeated;
                write!(
                    f,
                    "{file}: {read} keys read, {repeated} repeated, {dropped} blank dropped; {distinct} distinct"
                )
            }
            Self::Header(file) => {
                write!(f, "{file}: its first line is taken as a header, not as a key")
            }
            Self::StoredFilter(file) => write!(
                f,
                "{file}: this column has a Bloom filter of its own, which is not the one measured here; \
                 `bloomlab inspect` judges that one"
            ),
            Self::ProbesDropped(count) => {
                write!(f, "{count} of the probes are members, and were dropped")
            }
            Self::OwnK(backend) => {
                write!(f, "{backend} chooses its own k, so the k given does not apply to it")
            }
            Self::Skipped(Skipped { what, reason }) => write!(f, "skipped {what}: {reason}"),
        }
    }
}
