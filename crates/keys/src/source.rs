//! Where a cell's keys come from, and what can be known of them before any are drawn.

#[cfg(feature = "files")]
use std::sync::Arc;

use bloomlab_simd::SimdLevel;

#[cfg(feature = "files")]
use crate::file::{FileSource, KeyFile};
use crate::population::Pool;
use crate::{Absent, KeyBuf, KeyError, KeySet, KeyType, Population};

/// A source of trials' keys: a generator, or key files. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Source(Origin);

#[derive(Clone, Debug)]
enum Origin {
    Generated {
        set: KeySet,
        key_type: KeyType,
        window: u64,
    },
    #[cfg(feature = "files")]
    Files(Arc<FileSource>),
}

impl Source {
    /// Fresh keys from `set` for every trial.
    pub fn generated(set: KeySet) -> Source {
        Source(Origin::Generated { set, key_type: set.key_type(), window: set.window() })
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

    /// How the keys reach a filter.
    pub fn key_type(&self) -> KeyType {
        match &self.0 {
            Origin::Generated { key_type, .. } => *key_type,
            #[cfg(feature = "files")]
            Origin::Files(files) => files.key_type(),
        }
    }

    /// This source with its keys given as `key_type`. No file is read again.
    ///
    /// A key set narrows to the indices whose keys that type holds exactly. Files of integers are
    /// shared and not copied.
    ///
    /// # Errors
    /// If the type cannot hold the keys exactly.
    pub fn as_type(&self, key_type: KeyType) -> Result<Source, KeyError> {
        Ok(Source(match &self.0 {
            same if key_type == self.key_type() => same.clone(),
            &Origin::Generated { set, .. } => {
                let refusal = || KeyError::UnsuitableType { set: set.to_string(), key_type };
                let window = set.window_as(key_type).ok_or_else(refusal)?;
                Origin::Generated { set, key_type, window }
            }
            #[cfg(feature = "files")]
            Origin::Files(files) => Origin::Files(Arc::new(files.as_type(key_type)?)),
        }))
    }

    /// Whether it can matter which keys are [`Absent`]. Random keys and files have no neighbours.
    pub fn has_pattern(&self) -> bool {
        matches!(self.0, Origin::Generated { set, .. } if set.has_pattern())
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

    /// This source for a backend that takes only [`KeyType::Int`] keys of 32 bits, if it can
    /// serve one.
    ///
    /// `sequential` and `strided` narrow to the indices whose keys are below 2^32. Files qualify
    /// if members and probes together all fit `i32`, or all fit `u32`.
    pub fn within_32_bits(&self) -> Option<Source> {
        match &self.0 {
            _ if self.key_type() != KeyType::Int => None,
            &Origin::Generated { set, key_type, .. } => {
                let window = set.window_within_32_bits()?;
                Some(Source(Origin::Generated { set, key_type, window }))
            }
            #[cfg(feature = "files")]
            Origin::Files(files) => files.fits_32_bits().then(|| self.clone()),
        }
    }

    /// max − min + 1 over the member file's keys, or over `n` consecutive generated keys.
    /// `None` for text, for `random-u64`, and where the generator has fewer than `n` keys.
    pub fn int_span(&self, n: u64) -> Option<u128> {
        match &self.0 {
            _ if self.key_type() == KeyType::Text => None,
            Origin::Generated { set, .. } => set.int_span(n),
            #[cfg(feature = "files")]
            Origin::Files(files) => files.int_span(),
        }
    }

    /// Whether every key is valid UTF-8 without CR or LF, or an [`KeyType::Int`], so can be sent
    /// as a line of text.
    pub fn is_single_line_utf8(&self) -> bool {
        match &self.0 {
            _ if !matches!(self.key_type(), KeyType::Text | KeyType::Int) => false,
            Origin::Generated { .. } => true,
            #[cfg(feature = "files")]
            Origin::Files(files) => files.is_single_line_utf8(),
        }
    }

    /// The mean length of a key. Generated text is judged by a fixed sample.
    pub fn mean_key_bytes(&self) -> f64 {
        const SAMPLE: u64 = 256;
        match (&self.0, self.key_type().width()) {
            (_, Some(width)) => width as f64,
            (&Origin::Generated { set, key_type, window }, None) => {
                let spread = (0..SAMPLE).map(|at| window * (2 * at + 1) / (2 * SAMPLE));
                let mut sample = KeyBuf::from_iter(spread);
                set.write(&mut sample, key_type, SimdLevel::SCALAR);
                sample.offsets[SAMPLE as usize] as f64 / SAMPLE as f64
            }
            #[cfg(feature = "files")]
            (Origin::Files(files), None) => files.mean_text_bytes(),
        }
    }

    /// The members and probes for a filter of `n` keys. `n` may be 0.
    ///
    /// # Errors
    /// If there are fewer than `n` keys, or too few probes beside them; or if files are asked for
    /// anything but [`Absent::Far`].
    pub fn population(&self, n: u64, absent: Absent) -> Result<Population, KeyError> {
        let (pool, probe_count) = match &self.0 {
            &Origin::Generated { set, window, .. } => {
                let runs_out = || KeyError::RunsOut {
                    set: set.to_string(),
                    is_narrowed: window < set.window(),
                    available: window,
                    n,
                };
                let probe_count = absent.probe_count(n, window).ok_or_else(runs_out)?;
                (Pool::Generated { set, window, absent }, probe_count)
            }
            #[cfg(feature = "files")]
            Origin::Files(files) => match files.split(n, absent)? {
                (members, Some(probes)) => {
                    let count = probes.len();
                    (Pool::Paired { members, probes: Arc::new(probes) }, count)
                }
                (file, None) => (Pool::Split(file.clone()), file.len() - n),
            },
        };
        Ok(Population::new(n, probe_count, self.key_type(), pool))
    }
}
