//! Why a cell misses, from its behaviour alone: no cause is read off a backend's name or limits.

mod causes;
mod follow_ups;
mod verdict;

pub(crate) use follow_ups::check_room;
pub(crate) use verdict::diagnose;
