//! Key files as a source of members and probes.

use std::sync::{Arc, OnceLock};

use super::collect::make_room;
use super::index::KeyIndex;
use super::{FileProblem, KeyFile};
use crate::population::Pool;
use crate::{KeyBuf, KeyError, KeyKind, Keys};

/// A key file, with or without a probe file.
#[derive(Debug)]
pub(crate) struct FileSource {
    members: Arc<KeyFile>,
    probes: Option<Arc<KeyFile>>,
    /// Found once, then reused for every n.
    shared: OnceLock<Result<Vec<SharedKey>, FileProblem>>,
}

/// The positions of a key that is in both files.
#[derive(Debug)]
struct SharedKey {
    in_probes: usize,
    in_members: usize,
}

impl FileSource {
    pub(crate) fn new(members: Arc<KeyFile>, probes: Option<Arc<KeyFile>>) -> Self {
        Self { members, probes, shared: OnceLock::new() }
    }

    pub(crate) fn kind(&self) -> KeyKind {
        self.members.keys().kind()
    }

    pub(crate) fn default_n(&self) -> u64 {
        match self.probes {
            Some(_) => self.members.len(),
            None => (self.members.len() / 2).max(1),
        }
    }

    pub(crate) fn fits_32_bits(&self) -> bool {
        let all_within = |least: i128, greatest: i128| {
            let within = |(min, max)| least <= min && max <= greatest;
            self.files().all(|f| f.int_bounds().is_some_and(within))
        };
        all_within(0, u32::MAX.into()) || all_within(i32::MIN.into(), i32::MAX.into())
    }

    pub(crate) fn int_span(&self) -> Option<u128> {
        let (min, max) = self.members.int_bounds()?;
        Some(max.abs_diff(min) + 1)
    }

    pub(crate) fn is_single_line_utf8(&self) -> bool {
        self.files().all(|file| file.is_single_line_utf8())
    }

    pub(crate) fn mean_text_bytes(&self) -> f64 {
        self.members.mean_text_bytes()
    }

    pub(crate) fn pool(&self, n: u64) -> Result<Pool, KeyError> {
        let members = self.members.clone();
        let available = members.len();
        if n > available {
            return Err(FileProblem::FewerKeysThanN { available, n }.in_file(members.name()));
        }
        match &self.probes {
            None if n == available => Err(FileProblem::NoProbesLeft { n }.in_file(members.name())),
            None => Ok(Pool::Split(members)),
            Some(file) => {
                let probes = self.non_members(file, n as usize);
                let probes = Arc::new(probes.map_err(|problem| problem.in_file(file.name()))?);
                Ok(Pool::Paired { members, probes })
            }
        }
    }

    fn files(&self) -> impl Iterator<Item = &Arc<KeyFile>> {
        std::iter::once(&self.members).chain(&self.probes)
    }

    fn non_members(&self, probes: &Arc<KeyFile>, n: usize) -> Result<NonMembers, FileProblem> {
        let members = self.members.name().to_owned();
        if probes.keys().kind() != self.kind() {
            return Err(FileProblem::MixedKinds { members });
        }
        let shared = (self.shared).get_or_init(|| shared_keys(&self.members, probes));
        let mut gaps = Vec::new();
        for key in shared.as_ref().map_err(FileProblem::clone)? {
            if key.in_members < n {
                make_room(&mut gaps, 1)?;
                gaps.push(key.in_probes - gaps.len());
            }
        }
        let count = probes.len();
        if gaps.len() as u64 == count {
            return Err(FileProblem::ProbesAllMembers { count, members });
        }
        let file = probes.clone();
        Ok(NonMembers { file, gaps })
    }
}

/// The keys in both files, in the probe file's order.
fn shared_keys(members: &KeyFile, probes: &KeyFile) -> Result<Vec<SharedKey>, FileProblem> {
    let (mut shared, mut in_probes) = (Vec::new(), 0);
    KeyIndex::build(members.keys(), |_| {})?.locate(probes.keys(), |found| {
        if let Some(in_members) = found {
            make_room(&mut shared, 1)?;
            shared.push(SharedKey { in_probes, in_members });
        }
        in_probes += 1;
        Ok(())
    })?;
    Ok(shared)
}

/// A probe file without the keys that are members.
#[derive(Debug)]
pub(crate) struct NonMembers {
    file: Arc<KeyFile>,
    /// For each key left out, how many probes come before it.
    gaps: Vec<usize>,
}

impl NonMembers {
    pub(crate) fn len(&self) -> u64 {
        self.file.len() - self.dropped()
    }

    pub(crate) fn dropped(&self) -> u64 {
        self.gaps.len() as u64
    }

    /// `len` probes from `first` on, borrowed from the file unless a member lies among them.
    pub(crate) fn get<'a>(&'a self, first: usize, len: usize, buffer: &'a mut KeyBuf) -> Keys<'a> {
        let mut skipped = self.gaps.partition_point(|&gap| gap <= first);
        if self.gaps.get(skipped).is_none_or(|&gap| gap >= first + len) {
            let start = first + skipped;
            return self.file.keys().slice(start..start + len);
        }
        for (position, probe) in buffer.unsigned_slots(len).iter_mut().zip(first..) {
            while self.gaps.get(skipped) == Some(&probe) {
                skipped += 1;
            }
            *position = (probe + skipped) as u64;
        }
        self.file.gather(buffer)
    }
}
