//! The saved format of bloomlab: rows, provenance and report folders.

mod experiment;
mod row;
mod run;
mod speed;

pub use bloomlab_theory::{TOLERANCE, TargetMet, Verdict};
pub use experiment::{Analysis, Axis, ChartKind, ChartSpec, Experiment, Grid, KeyType};
pub use row::{Diagnosis, Row};
pub use run::{
    BackendNote, FORMAT_VERSION, GENERATED_MARK, KeyFileRecord, Origin, Run, Shard, Skipped,
};
pub use speed::{Machine, Mode, Operation, SpeedRow, Study};
