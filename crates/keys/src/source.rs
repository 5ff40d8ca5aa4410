//! Where a cell's keys come from, and what can be known of them before any are drawn.

#[cfg(feature = "files")]
use std::sync::Arc;

#[cfg(feature = "files")]
use crate::file::{FileSource, KeyFile};
use crate::population::Pool;
use crate::{KeyBuf, KeyError, KeyKind, KeySet, Population};

/// A source of trials' keys: a generator, or key files. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Source(Origin);

#[derive(Clone, Debug)]
enum Origin {
    Generated {
        set: KeySet,
        window: u64,
    },
    #[cfg(feature = "files")]
    Files(Arc<FileSource>),
}

impl Source {
    /// Fresh keys from `set` for every trial.
    pub fn generated(set: KeySet) -> Source {
        let window = set.window();
        Source(Origin::Generated { set, window })
    }

    /// A key file alone, shuffled by the seed and split into members and probes.
    #[cfg(feature = "files")]
    pub fn split(file: Arc<KeyFile>) -> Source {
        Source(Origin::Files(Arc::new(FileSource::new(file, None))))
    }

    /// The first n keys of `members`, probed with the keys of `probes` that are not among them.
    #[cfg(feature = "files")]
    pub fn with_probes(members: Arc<KeyFile>, probes: Arc<KeyFile>) -> Source {
        let files = FileSource::new(members, Some(probes));
        Source(Origin::Files(Arc::new(files)))
    }

    /// Whether the keys are integers or text.
    pub fn kind(&self) -> KeyKind {
        match &self.0 {
            Origin::Generated { set, .. } => set.kind(),
            #[cfg(feature = "files")]
            Origin::Files(files) => files.kind(),
        }
    }

    /// Whether every trial sees the same keys, as with files.
    pub fn is_fixed(&self) -> bool {
        !matches!(self.0, Origin::Generated { .. })
    }

    /// Half of a lone file (at least 1), or all of a file that has probes. `None` if generated.
    pub fn default_n(&self) -> Option<u64> {
        match &self.0 {
            Origin::Generated { .. } => None,
            #[cfg(feature = "files")]
            Origin::Files(files) => Some(files.default_n()),
        }
    }

    /// This source for a backend that takes only 32-bit integers, if it can serve one.
    ///
    /// `sequential` and `strided` narrow to the indices whose keys are below 2^32. Files qualify
    /// if members and probes together all fit `i32`, or all fit `u32`.
    pub fn within_32_bits(&self) -> Option<Source> {
        match &self.0 {
            &Origin::Generated { set, .. } => {
                let window = set.window_within_32_bits()?;
                Some(Source(Origin::Generated { set, window }))
            }
            #[cfg(feature = "files")]
            Origin::Files(files) => files.fits_32_bits().then(|| self.clone()),
        }
    }

    /// max − min + 1 over the member file's keys, or over `n` consecutive generated keys.
    /// `None` for text, for `random-u64`, and where the generator has fewer than `n` keys.
    pub fn int_span(&self, n: u64) -> Option<u128> {
        match &self.0 {
            Origin::Generated { set, .. } => set.int_span(n),
            #[cfg(feature = "files")]
            Origin::Files(files) => files.int_span(),
        }
    }

    /// Whether every key is valid UTF-8 without CR or LF, so can be sent as a line of text.
    pub fn is_single_line_utf8(&self) -> bool {
        match &self.0 {
            Origin::Generated { .. } => true,
            #[cfg(feature = "files")]
            Origin::Files(files) => files.is_single_line_utf8(),
        }
    }

    /// The mean length of a key; 8 for integers. Generated text is judged by a fixed sample.
    pub fn mean_key_bytes(&self) -> f64 {
        const SAMPLE: u64 = 256;
        match &self.0 {
            _ if self.kind() == KeyKind::Int => 8.0,
            Origin::Generated { set, .. } => {
                let mut sample = KeyBuf::from_iter(0..SAMPLE);
                set.write(&mut sample);
                sample.offsets[SAMPLE as usize] as f64 / SAMPLE as f64
            }
            #[cfg(feature = "files")]
            Origin::Files(files) => files.mean_text_bytes(),
        }
    }

    /// The members and probes for a filter of `n` keys. `n` may be 0.
    ///
    /// # Errors
    /// If there are fewer than `n` keys, or no probe is left beside the members.
    pub fn population(&self, n: u64) -> Result<Population, KeyError> {
        let pool = match &self.0 {
            &Origin::Generated { set, window } if n < window => Pool::Generated { set, window },
            &Origin::Generated { set, window } => {
                return Err(KeyError::RunsOut {
                    set: set.to_string(),
                    within_32_bits: window < set.window(),
                    available: window,
                    n,
                });
            }
            #[cfg(feature = "files")]
            Origin::Files(files) => files.pool(n)?,
        };
        Ok(Population::new(n, pool))
    }
}
