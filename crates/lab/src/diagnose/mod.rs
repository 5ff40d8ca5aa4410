//! Why a cell misses, from its behaviour alone: no cause is read off a backend's name or limits.
//!
//! `verdict` has the order of the tests, and `follow_ups` makes their measurements. `losses`,
//! `sizing`, `symptoms` and `target` suit any filter. Those of one Bloom array each predict how the
//! rate moves with load and size, and check that:
//!
//! | Cause             | Module       | More bits        | Fewer keys              | Saturation      | k = 1 |
//! |-------------------|--------------|------------------|-------------------------|-----------------|-------|
//! | narrow hash       | `hash_width` | the excess stays | it falls in step with n |                 |       |
//! | unreachable bits  | `index`      |                  | the same share is used  | some stay clear | worse |
//! | uneven index      | `index`      |                  | the excess levels off   | all are set     | worse |
//! | correlated probes | `probes`     | the ratio grows  | the ratio grows         | all are set     | sound |

mod departure;
mod finding;
mod follow_ups;
mod hash_width;
mod index;
mod losses;
mod probes;
mod remedy;
mod sample;
mod sizing;
mod symptoms;
mod target;
mod verdict;

pub(crate) use follow_ups::check_room;
pub(crate) use verdict::diagnose;
