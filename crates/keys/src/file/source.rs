//! Key files as a source of members and probes.

use std::sync::{Arc, OnceLock};

use bloomlab_simd::SimdLevel;

use super::collect::make_room;
use super::index::KeyIndex;
use super::store::check_range;
use super::{FileProblem, KeyFile};
use crate::{Absent, KeyBuf, KeyError, KeyType, Keys};

/// A key file, with or without a probe file.
#[derive(Debug)]
pub(crate) struct FileSource {
    members: Arc<KeyFile>,
    probes: Option<Arc<KeyFile>>,
    key_type: KeyType,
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
        Self { key_type: members.key_type(), members, probes, shared: OnceLock::new() }
    }

    pub(crate) fn key_type(&self) -> KeyType {
        self.key_type
    }

    pub(crate) fn as_type(&self, key_type: KeyType) -> Result<Self, KeyError> {
        let convert = |file: &Arc<KeyFile>| file.suiting(key_type);
        let members = convert(&self.members)?;
        let probes = self.probes.as_ref().map(convert).transpose()?;
        Ok(Self { members, probes, key_type, shared: OnceLock::new() })
    }

    pub(crate) fn default_n(&self) -> u64 {
        match self.probes {
            Some(_) => self.members.len(),
            None => (self.members.len() / 2).max(1),
        }
    }

    pub(crate) fn fits_32_bits(&self) -> bool {
        let union = |a: (i128, i128), b: (i128, i128)| (a.0.min(b.0), a.1.max(b.1));
        let bounds = self.files().filter_map(|file| file.int_bounds()).reduce(union);
        bounds.is_some_and(|bounds| check_range(bounds, KeyType::Int32).is_ok())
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

    /// The file that has the `n` members, and their probes if those are in another file.
    pub(crate) fn split(
        &self,
        n: u64,
        absent: Absent,
    ) -> Result<(Arc<KeyFile>, Option<NonMembers>), KeyError> {
        let members = self.members.clone();
        let available = members.len();
        let problem = match &self.probes {
            _ if absent != Absent::Far => FileProblem::NoNeighbours(absent),
            _ if n > available => FileProblem::FewerKeysThanN { available, n },
            None if n == available => FileProblem::NoProbesLeft { n },
            None => return Ok((members, None)),
            Some(file) => {
                let probes = self.non_members(file, n as usize);
                return Ok((
                    members,
                    Some(probes.map_err(|problem| problem.in_file(file.name()))?),
                ));
            }
        };
        Err(problem.in_file(members.name()))
    }

    fn files(&self) -> impl Iterator<Item = &Arc<KeyFile>> {
        std::iter::once(&self.members).chain(&self.probes)
    }

    fn non_members(&self, probes: &Arc<KeyFile>, n: usize) -> Result<NonMembers, FileProblem> {
        let members = self.members.name().to_owned();
        let suits = |bounds| check_range(bounds, self.key_type).is_ok();
        if probes.key_type() != self.key_type && !probes.int_bounds().is_some_and(suits) {
            return Err(FileProblem::MixedTypes { members });
        }
        let shared =
            (self.shared).get_or_init(|| shared_keys(&self.members, probes, self.key_type));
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
        let repeats = probes.repeats().map(|all| without_gaps(all, &gaps)).transpose()?;
        Ok(NonMembers { file: probes.clone(), gaps, repeats })
    }
}

/// The keys in both files, in the probe file's order.
fn shared_keys(
    members: &KeyFile,
    probes: &KeyFile,
    key_type: KeyType,
) -> Result<Vec<SharedKey>, FileProblem> {
    // Only a negative integer and a large one can be alike as one key type and not as another.
    let compared_as = match (members.int_bounds(), probes.int_bounds()) {
        (Some((a, b)), Some((c, d))) if a.min(c) >= 0 || b.max(d) <= i32::MAX.into() => {
            KeyType::Int
        }
        _ => key_type,
    };
    let (mut member_keys, mut probe_keys) = (KeyBuf::default(), KeyBuf::default());
    let index = KeyIndex::build(members.all_as(compared_as, &mut member_keys), |_, _| {})?;
    let (mut shared, mut in_probes) = (Vec::new(), 0);
    index.locate(probes.all_as(compared_as, &mut probe_keys), |found| {
        if let Some(in_members) = found {
            make_room(&mut shared, 1)?;
            shared.push(SharedKey { in_probes, in_members });
        }
        in_probes += 1;
        Ok(())
    })?;
    Ok(shared)
}

/// `all` without the items that [`NonMembers::gaps`] leaves out.
fn without_gaps(all: &[u32], gaps: &[usize]) -> Result<Vec<u32>, FileProblem> {
    let (mut kept, mut start) = (Vec::new(), 0);
    kept.try_reserve_exact(all.len() - gaps.len())?;
    for (skipped, gap) in gaps.iter().enumerate() {
        kept.extend_from_slice(&all[start..gap + skipped]);
        start = gap + skipped + 1;
    }
    kept.extend_from_slice(&all[start..]);
    Ok(kept)
}

/// A probe file without the keys that are members.
#[derive(Debug)]
pub(crate) struct NonMembers {
    file: Arc<KeyFile>,
    /// For each key left out, how many probes come before it.
    gaps: Vec<usize>,
    repeats: Option<Vec<u32>>,
}

impl NonMembers {
    pub(crate) fn len(&self) -> u64 {
        self.file.len() - self.dropped()
    }

    pub(crate) fn dropped(&self) -> u64 {
        self.gaps.len() as u64
    }

    pub(crate) fn repeats(&self) -> Option<&[u32]> {
        self.repeats.as_deref()
    }

    /// `len` probes from `first` on, borrowed from the file unless a member lies among them.
    pub(crate) fn get<'a>(
        &'a self,
        first: usize,
        len: usize,
        key_type: KeyType,
        level: SimdLevel,
        buffer: &'a mut KeyBuf,
    ) -> Keys<'a> {
        let mut skipped = self.gaps.partition_point(|&gap| gap <= first);
        if self.gaps.get(skipped).is_none_or(|&gap| gap >= first + len) {
            return self.file.slice(first + skipped, len, key_type, level, buffer);
        }
        for (position, probe) in buffer.unsigned_slots(len).iter_mut().zip(first..) {
            while self.gaps.get(skipped) == Some(&probe) {
                skipped += 1;
            }
            *position = (probe + skipped) as u64;
        }
        self.file.gather(key_type, level, buffer)
    }
}
