//! The batch loops of filters that visit one or two places for each key.

/// The keys between a prefetch and the visit that it serves.
pub(super) const AHEAD: usize = 32;

/// The keys that a lookup places in one vector loop.
pub(crate) const RUN: usize = 256;

/// `N` values for each key of a run.
pub(crate) type RunLanes<const N: usize> = [[u64; RUN]; N];

#[repr(align(64))]
struct Aligned<T>(T);

/// Calls `visit` with each index below `len`, in order, and with what `locate` gave for it a little
/// earlier. `locate` starts the loads that the visit will need.
#[inline(always)]
pub(crate) fn staged<T, P: Copy + Default>(
    filter: &mut T,
    len: usize,
    locate: impl Fn(&T, usize) -> P,
    mut visit: impl FnMut(&mut T, usize, P),
) {
    let mut ring = [P::default(); AHEAD];
    for (index, place) in ring.iter_mut().enumerate().take(len) {
        *place = locate(filter, index);
    }
    for index in 0..len {
        let place = ring[index % AHEAD];
        if index + AHEAD < len {
            ring[index % AHEAD] = locate(filter, index + AHEAD);
        }
        visit(filter, index, place);
    }
}

/// [`Query::lookup`](crate::Query::lookup) through [`staged`].
#[inline(always)]
pub(crate) fn staged_lookup<P: Copy + Default>(
    len: usize,
    answers: Option<&mut [bool]>,
    locate: impl Fn(usize) -> P,
    has: impl Fn(P) -> bool,
) -> u64 {
    let (mut present, answers) = (0, answers.unwrap_or_default());
    staged(
        &mut (),
        len,
        #[inline(always)]
        |_, index| locate(index),
        #[inline(always)]
        |_, index, place| {
            let found = has(place);
            present += u64::from(found);
            if let Some(answer) = answers.get_mut(index) {
                *answer = found;
            }
        },
    );
    present
}

/// [`Query::lookup`](crate::Query::lookup) for a filter that answers a [`RUN`] at a time, with lanes
/// to work in. Clearing new ones for each run would add a tenth to its time.
pub(crate) fn lookup_in_runs<const N: usize>(
    digests: &[u64],
    answers: Option<&mut [bool]>,
    lookup: impl Fn(&[u64], &mut RunLanes<N>, &mut [bool; RUN]),
) -> u64 {
    let mut answers = answers.unwrap_or_default().chunks_mut(RUN);
    let (mut present, mut found, mut lanes) = (0, [false; RUN], Aligned([[0; RUN]; N]));
    for run in digests.chunks(RUN) {
        lookup(run, &mut lanes.0, &mut found);
        let found = &found[..run.len()];
        present += u64::from(found.iter().map(|&found| u16::from(found)).sum::<u16>());
        answers.next().into_iter().for_each(|answers| answers.copy_from_slice(found));
    }
    present
}
