use anyhow::Result;
use bloomlab_harness::input::numbers;
use bloomlab_harness::{Candidate, Catalog, Goal, KeyFiles, Needs};
use bloomlab_report::format::{bytes, count, interval, measured, rate, ratio};
use bloomlab_results::{Experiment, Grid, Row};
use clap::{ArgGroup, Args};

use crate::flags::{Shared, SubjectFlags};
use crate::output::{Format, note};
use crate::progress;
use crate::tables::{Column, optional, paragraph, table};

/// With fewer hits, a measured rate is too rough to show without its interval.
const FEW_HITS: u64 = 100;

#[derive(Args)]
#[command(group(ArgGroup::new("goal").required(true)))]
#[command(mut_arg("backend", |arg| arg.help("Consider only these backends, such as a production filter")))]
pub struct Advise {
    /// The keys that the filter must hold
    #[arg(long, value_parser = numbers::positive, allow_hyphen_values = true)]
    n: u64,
    /// The highest acceptable false-positive rate
    #[arg(long, value_name = "P", group = "goal", value_parser = numbers::rate, allow_hyphen_values = true)]
    fpr: Option<f64>,
    /// The most memory to use
    #[arg(long, value_name = "SIZE", group = "goal", value_parser = numbers::bytes, allow_hyphen_values = true)]
    memory: Option<u64>,
    /// Keys will also be removed
    #[arg(long, conflicts_with = "is_static")]
    deletes: bool,
    /// All keys are known before the first lookup, so fuse filters are candidates
    #[arg(long = "static")]
    is_static: bool,
    /// Lookups of absent keys per second, to get the number that reach the database
    #[arg(long, value_name = "RATE", value_parser = numbers::positive_real, allow_hyphen_values = true)]
    qps: Option<f64>,
    /// The source of all randomness
    #[arg(long, value_name = "S", value_parser = numbers::count, default_value = "1")]
    seed: u64,
    /// Key operations for each candidate's check [default: 3e8]
    #[arg(long, value_name = "OPS", value_parser = numbers::positive, allow_hyphen_values = true)]
    budget: Option<u64>,
    #[command(flatten)]
    subject: SubjectFlags,
}

impl Advise {
    pub fn run(self, shared: &Shared) -> Result<()> {
        let (engine, catalog) = (shared.engine()?, Catalog::default());
        let grid = Grid { budget: self.budget, ..self.subject.grid(&catalog)? };
        let mut experiment = Experiment { grids: vec![grid], ..Experiment::default() };
        let files = KeyFiles::take_from(&mut experiment);
        let needs = Needs {
            n: self.n,
            goal: self
                .fpr
                .map(Goal::Rate)
                .or(self.memory.map(Goal::Memory))
                .expect("clap requires one"),
            deletes: self.deletes,
            is_static: self.is_static,
            queries_per_second: self.qps,
            grid: experiment.grids.remove(0),
            seed: self.seed,
        };
        let advice = progress::show(&engine, "checking candidates", || {
            engine.advise(&needs, &files, &catalog)
        })?;
        advice.notes.iter().for_each(note);
        let nothing = if self.fpr.is_some() {
            "No setting reaches the target."
        } else {
            "No filter fits the memory."
        };
        if advice.candidates.is_empty() && shared.format != Format::Table {
            note(nothing);
        }
        shared.format.print(&advice.candidates, |found| {
            if found.is_empty() { format!("{nothing}\n") } else { tables(found) }
        })
    }
}

/// What to build, and then what to expect of it.
fn tables(candidates: &[Candidate]) -> String {
    // Whatever tells two candidates of one backend apart is part of their names.
    let first_hash = candidates.iter().find_map(|found| found.row.hash.as_ref());
    let twins = |a: &Row, b: &Row| a.backend == b.backend && a.hash != b.hash;
    let by_hash = candidates.iter().any(|a| candidates.iter().any(|b| twins(&a.row, &b.row)));
    let by_keys = candidates.iter().any(|found| found.row.keys != candidates[0].row.keys);
    let filter: Column<Candidate> = ("filter", &|Candidate { row, .. }| {
        let hash = optional(row.hash.as_ref().filter(|_| by_hash), |hash| format!(" + {hash}"));
        let keys = if by_keys { format!(" on {}", row.keys) } else { String::new() };
        format!("{}{hash}{keys}", row.backend)
    });
    let shares_hash = candidates
        .iter()
        .all(|found| found.row.hash.is_none() || found.row.hash.as_ref() == first_hash);
    let asked = |found: &Candidate| {
        optional(found.ask_fpr, |rate| match rate {
            ..1e-4 => format!("fpr {rate:e}"),
            _ => format!("fpr {rate}"),
        }) + &optional(found.ask_bits_per_key, |bits| format!("{bits} bits/key"))
    };

    let sizes = table::<Candidate>(
        candidates,
        &[
            ("hash", &|_| optional(first_hash.filter(|_| shares_hash), String::clone)),
            ("keys", &|found| if by_keys { String::new() } else { found.row.keys.clone() }),
            ("n", &|found| count(found.row.n)),
        ],
        &[
            filter,
            ("ask for", &asked),
            ("memory", &|found| bytes(found.bytes)),
            ("m", &|found| found.row.m.to_string()),
            ("k", &|found| found.row.k.to_string()),
            ("exact", &|found| rate(found.row.theory_fpr)),
            ("measured", &|Candidate { row, .. }| {
                if (1..FEW_HITS).contains(&row.false_positives) {
                    interval(row)
                } else {
                    measured(row)
                }
            }),
            ("ns/lookup", &|found| {
                format!("{:.1}{}", found.ns_per_key, if found.fastest { " fastest" } else { "" })
            }),
        ],
    );
    let in_use = table::<Candidate>(
        candidates,
        &[],
        &[
            filter,
            ("expected", &|found| rate(found.expected_fpr)),
            ("at twice n", &|found| optional(found.fpr_at_twice_n, rate)),
            // In full, since a filter sized to its target loses it just past n.
            ("target lost at n", &|found| optional(found.target_lost_at_n, |n| n.to_string())),
            ("dropped in de-dup", &|found| optional(found.dropped_while_filling, count)),
            ("to database/s", &|found| optional(found.false_positives_per_second, ratio)),
        ],
    );
    let legend = paragraph(
        "`exact` assumes an ideal hash. `expected` adds the hash's width, index limits and any excess \
         that was measured.",
    );
    format!("{sizes}\n{in_use}\n{legend}")
}
