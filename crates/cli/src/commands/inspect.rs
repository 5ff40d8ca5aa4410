use std::path::PathBuf;

use anyhow::{Result, bail};
use bloomlab_lab::{Error, InspectOptions, Inspected};
use bloomlab_notation::names::choose;
use bloomlab_notation::{read, show};
use bloomlab_results::{Health, Inspection, KeyType, StoredAdvice, StoredGroup, StoredRow};
use clap::{Args, ValueEnum};
use itertools::Itertools;
use strum::VariantNames;

use crate::flags::Shared;
use crate::layout::{paragraph, table};
use crate::output::{Outcome, explain, note, printable};

/// The most pieces of advice that are printed.
const MOST_ADVICE: usize = 10;
/// The same for the lines of a table, and for unreadable files.
const MOST_LINES: usize = 30;

#[derive(Args)]
pub struct Inspect {
    /// Parquet files or data sets, RocksDB or LevelDB tables or databases, Guava's or Spark's saved
    /// filters, or Redis dumps
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Only this Parquet column or RocksDB column family
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The rate above which a filter is overfull, and that advice aims at [default: 10% and 1%]
    #[arg(long, value_name = "RATE", value_parser = read::rate, allow_hyphen_values = true)]
    fpr: Option<f64>,
    /// Ask each filter for these absent keys
    #[arg(long, value_name = "FILE")]
    probes: Option<PathBuf>,
    /// Check that these keys are present
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    /// How keys reached the filters: text, int, int32, int-be, uuid or double [default: a Parquet
    /// column's type, or else the key file's]
    #[arg(long, value_name = "TYPE", value_parser = key_type)]
    key_type: Option<KeyType>,
    /// The column of the --keys and --probes files [default: --column]
    #[arg(long, value_name = "NAME")]
    key_column: Option<String>,
    /// Exit with status 1 if this is found
    #[arg(long, value_name = "WHAT", value_enum, ignore_case = true)]
    fail_on: Option<Gate>,
    /// Also write a report into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Gate {
    /// A filter that is overfull or broken, or that loses any of the --keys
    Unhealthy,
}

impl Inspect {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let Self { paths, column, fpr, probes, keys, key_type, key_column, fail_on, out } = self;
        let options = InspectOptions { column, fpr, probes, keys, key_type, key_column };
        let found = shared.in_lab(
            |lab| lab,
            |lab| {
                let found = lab.inspect(&paths, &options)?;
                out.map(|out| lab.save_inspection(&found, &out)).transpose()?;
                Ok(found)
            },
        )?;
        let Inspected { rows, inspection, unread, damage, .. } = &found;
        shared.format.print(rows, |rows| text(inspection, rows))?;
        inspection.caveats.iter().for_each(note);
        for error in unread.iter().chain(damage).take(MOST_LINES) {
            note(format!("error: {}", explain(&Error::from(error.clone()).into())));
        }

        // A gate must not pass, or merely fail, on files that it has not seen.
        let errors = unread.len() + damage.len();
        if !unread.is_empty() || (errors > 0 && fail_on.is_none()) {
            bail!("{} of the files or columns could not be read", show::exact_count(errors as u64));
        }
        if fail_on.is_some() && found.is_unhealthy() {
            note("--fail-on caught a filter that is overfull or broken, or that loses keys");
            return Ok(Outcome::FoundSomething);
        }
        Ok(Outcome::Done)
    }
}

fn key_type(text: &str) -> Result<KeyType, String> {
    Ok(choose("key type", text, KeyType::VARIANTS.iter().copied())?
        .parse()
        .expect("it is one of them"))
}

/// What to do, then the sums, and then each filter if there are few.
fn text(inspection: &Inspection, rows: &[StoredRow]) -> String {
    let mut parts = inspection.advice.iter().take(MOST_ADVICE).map(advice).collect_vec();
    parts.push(paragraph(&inspection.tally));
    if rows.len() > inspection.groups.len() {
        parts.push(groups(&inspection.pressing_groups(MOST_LINES)));
    }
    if rows.len() > MOST_LINES || inspection.advice.len() > MOST_ADVICE {
        parts.push(paragraph(
            "--format csv lists every filter, and --out writes all the advice and sums.",
        ));
    } else if !rows.is_empty() {
        parts.push(filters(rows));
    }
    parts.join("\n")
}

/// The options are never wrapped, so that they can be pasted.
fn advice(advice: &StoredAdvice) -> String {
    let options = advice.options.iter().map(|options| format!("    {}\n", printable(options)));
    paragraph(&advice.to_string()) + &options.collect::<String>()
}

fn groups(groups: &[&StoredGroup]) -> String {
    let rates =
        |it: &&StoredGroup| it.rates.map(|it| show::range((it.lowest, it.highest), show::rate));
    table(
        groups,
        &[],
        &[
            ("where", &|it| it.name.clone()),
            ("size", &|it| show::bytes(it.bytes)),
            ("keys", &|it| shown(it.keys.map(show::count))),
            ("rate", &|it| shown(it.rates.map(|rates| show::rate(rates.mean)))),
            ("best to worst", &|it| shown(rates(it))),
            ("probes passed", &|it| shown(it.probed_rate().map(show::rate))),
            ("health", &|it| it.health_in_words()),
        ],
    )
}

fn filters(rows: &[StoredRow]) -> String {
    let count = |count: Option<u64>| shown(count.map(show::exact_count));
    table(
        rows,
        &[
            ("file", &|row| row.file.clone()),
            ("format", &|row| row.format.clone()),
            ("column", &|row| shown(row.column.as_ref().or(row.column_family.as_ref()))),
            ("row group", &|row| shown(row.row_group)),
            ("level", &|row| shown(row.level)),
        ],
        &[
            ("size", &|row| shown((row.m > 0).then(|| show::bytes(row.m / 8)))),
            ("k", &|row| shown(row.k)),
            ("keys", &|row| {
                count(
                    row.estimated_keys
                        .or(row.stored_keys)
                        .filter(|_| row.health != Health::Missing),
                )
            }),
            ("rate", &|row| shown(row.estimated_fpr.map(show::rate))),
            ("queries", &|row| count(row.queries)),
            ("positives", &|row| count(row.positives)),
            ("lost", &|row| count(row.false_negatives)),
            ("health", &|row| row.health.to_string()),
        ],
    )
}

fn shown(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}
