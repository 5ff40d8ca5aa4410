use std::path::PathBuf;

use anyhow::Result;
use bloomlab_lab::{Advice, Candidate, Goal, Grid, Lab, Needs};
use bloomlab_notation::read;
use bloomlab_notation::show::{bytes, rate, ratio};
use bloomlab_report::format::{interval, measured};
use bloomlab_results::Absent;
use clap::{ArgGroup, Args};
use itertools::Itertools;

use crate::answer::{Answer, Question, Rows};
use crate::axis_flags::AxisFlags;
use crate::output::printable;
use crate::spelling::Spelling;
use crate::tables::{Column, optional, paragraph, table};

/// With fewer hits, a measured rate is too rough to show without its interval.
const FEW_HITS: u64 = 100;

#[derive(Args)]
#[command(group(ArgGroup::new("goal").required(true)))]
#[command(mut_arg("backend", |arg| arg.help("Consider only these backends, such as a production filter")))]
pub struct Advise {
    /// The keys that the filter must hold, or a range such as 10M..1B if that is not known
    #[arg(long, value_parser = count_or_range, allow_hyphen_values = true)]
    n: (Option<u64>, u64),
    /// The highest acceptable false-positive rate
    #[arg(long, value_name = "P", group = "goal", value_parser = read::rate, allow_hyphen_values = true)]
    fpr: Option<f64>,
    /// The most memory to use
    #[arg(long, value_name = "SIZE", group = "goal", value_parser = read::bytes, allow_hyphen_values = true)]
    memory: Option<u64>,
    /// Keys will also be removed
    #[arg(long, conflicts_with = "is_static")]
    deletes: bool,
    /// All keys are known before the first lookup, so ribbon and fuse filters are candidates
    #[arg(long = "static")]
    is_static: bool,
    /// Lookups of absent keys per second, to get the number that reach the database
    #[arg(long, value_name = "RATE", value_parser = read::positive_real, allow_hyphen_values = true)]
    qps: Option<f64>,
    /// The source of all randomness
    #[arg(long, value_name = "S", value_parser = read::count, default_value = "1")]
    seed: u64,
    /// Key operations for each candidate's check, which is at the full n up to a sixth of this [default: 3e8]
    #[arg(long, value_name = "OPS", value_parser = read::positive, allow_hyphen_values = true)]
    budget: Option<u64>,
    /// Also write a report, with a chart, into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    subject: AxisFlags<false>,
}

fn count_or_range(text: &str) -> Result<(Option<u64>, u64), String> {
    match text.split_once("..") {
        Some((least, most)) => {
            Ok((Some(read::positive(least)?), read::positive(most.trim_start_matches('='))?))
        }
        None => Ok((None, read::positive(text)?)),
    }
}

impl Question for Advise {
    fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>> {
        let needs = Needs {
            n: self.n.1,
            least_n: self.n.0,
            goal: self
                .fpr
                .map(Goal::Rate)
                .or(self.memory.map(Goal::Memory))
                .expect("clap requires one"),
            deletes: self.deletes,
            is_static: self.is_static,
            queries_per_second: self.qps,
            grid: Grid { budget: self.budget, ..self.subject.grid(lab)? },
            seed: self.seed,
        };
        Ok(Box::new(lab.advise(&needs, self.out.as_deref())?))
    }
}

impl Answer for Advice {
    fn rows(&self) -> &dyn Rows {
        &self.candidates
    }

    fn conclusion(&self) -> String {
        self.conclusion.clone()
    }

    fn text(&self, _: Spelling) -> String {
        text(self)
    }

    fn charts(&self) -> Vec<String> {
        self.charts()
    }

    fn notes(&self, _: Spelling) -> Vec<String> {
        self.notes.clone()
    }
}

/// The choice; then what to build, what to expect of it, and what to know about each.
fn text(Advice { conclusion, candidates, .. }: &Advice) -> String {
    if candidates.is_empty() {
        return paragraph(conclusion);
    }
    let filter: Column<Candidate> = ("filter", &|found| found.name(candidates));
    let asked = |Candidate { outlook, .. }: &Candidate| {
        let fpr = optional(outlook.ask_fpr, |rate| match rate {
            ..1e-4 => format!("fpr {rate:e}"),
            _ => format!("fpr {rate}"),
        });
        fpr + &optional(outlook.ask_bits_per_key, |bits| format!("{bits} bits/key"))
    };
    let checked = |Candidate { row: check, .. }: &Candidate| {
        let is_rough = (1..FEW_HITS).contains(&check.counted.false_positives);
        let absent = check.counted.absent.filter(|&absent| absent != Absent::Far);
        (if is_rough { interval(check) } else { measured(check) })
            + &optional(absent, |it| format!(" ({it})"))
    };
    let sizes = table::<Candidate>(
        candidates,
        &[],
        &[
            filter,
            ("ask for", &asked),
            ("memory", &|found| bytes(found.outlook.bytes)),
            ("m", &|found| optional(found.row.built.k, |_| found.row.built.m.to_string())),
            ("k", &|found| optional(found.row.built.k, |k| k.to_string())),
            ("expected", &|found| rate(found.row.theory.expected_fpr)),
            ("measured", &checked),
            ("ns/lookup", &|Candidate { outlook, .. }| {
                format!(
                    "{:.1}{}",
                    outlook.ns_per_key,
                    if outlook.fastest { " fastest" } else { "" }
                )
            }),
        ],
    );
    let is_range = candidates[0].outlook.bytes_at_least_n.is_some();
    let in_use = table::<Candidate>(
        candidates,
        &[],
        &[
            filter,
            ("memory at least n", &|found| optional(found.outlook.bytes_at_least_n, bytes)),
            ("rate there", &|found| optional(found.outlook.fpr_at_least_n, rate)),
            ("rate at twice n", &|found| {
                optional(found.outlook.fpr_at_twice_n.filter(|_| !is_range), rate)
            }),
            ("to database/s", &|found| optional(found.outlook.false_positives_per_second, ratio)),
            ("if unlucky", &|found| optional(found.outlook.false_positives_per_second_high, ratio)),
        ],
    );
    let remarks = candidates.iter().map(|found| {
        let (name, outlook) = (found.name(candidates), &found.outlook);
        let gives_up =
            optional(outlook.gives_up.as_ref(), |phrase| paragraph(&format!("{name}: {phrase}.")));
        let assumes = optional(outlook.assumes.as_ref(), |phrase| {
            paragraph(&format!("{name} assumes {phrase}."))
        });
        // On a line of their own and never wrapped, so that they can be pasted.
        gives_up
            + &assumes
            + &optional(outlook.options.as_ref(), |options| format!("    {}\n", printable(options)))
    });
    let has_outlook = in_use.lines().next().is_some_and(|heading| heading.trim() != "filter");
    let parts = [
        Some(paragraph(conclusion)),
        Some(sizes),
        has_outlook.then_some(in_use),
        Some(remarks.collect()),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).join("\n")
}
