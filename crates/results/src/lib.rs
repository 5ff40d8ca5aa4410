//! The saved format of bloomlab: rows, provenance and report folders.
//!
//! A report is a folder with `results.csv` ([`Row`]s or [`SpeedRow`]s), `run.json` (a [`Run`]) and
//! pages drawn from the two. [`Saved`] reads one, and [`Folder`] writes one.

#![forbid(unsafe_code)]

mod advice;
mod axis;
mod change;
mod disk;
mod error;
mod experiment;
mod folder;
mod format_1;
mod grid;
mod group;
mod journal;
mod lsm;
mod row;
mod run;
mod saved;
mod shards;
mod speed;
mod stored;
mod table;
mod value;

pub use advice::{Candidate, Consultation, Outlook};
pub use axis::{AbsentChoice, Axis, AxisSpec, Grid, Kind};
pub use bloomlab_keys::{Absent, KeySet, KeyType};
pub use bloomlab_theory::{TOLERANCE, TargetMet, Verdict};
pub use change::{Change, Pair};
pub use disk::{RESULTS_FILE, RUN_FILE, digest, replace_page};
pub use error::Error;
pub use experiment::{Analysis, ChartKind, ChartSpec, Experiment};
pub use folder::{Folder, Kept};
pub use format_1::{correction, key_file_correction};
pub use group::group_by;
pub use journal::Journal;
pub use lsm::{Allocation, Configuration, Level, LsmRow, StoredFilters, Tree};
pub use row::{Asked, Built, Counted, Diagnosed, Diagnosis, Judged, Limit, Predicted, Row};
pub use run::{
    BackendNote, Changes, FORMAT_VERSION, GENERATED_MARK, HashCost, HashNote, KeyFileRecord,
    Origin, PYTHON, Run, RunKind, Shard, Skipped,
};
pub use saved::Saved;
pub use shards::merge;
pub use speed::{Machine, Mode, Operation, SpeedRow, Study};
pub use stored::{Concern, Health, Inspection, Rates, StoredAdvice, StoredGroup, StoredRow};
pub use table::{Line, Record, Tabular, parse_csv, record, to_csv};
pub use value::AxisValue;
