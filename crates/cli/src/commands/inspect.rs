use std::path::PathBuf;

use anyhow::{Result, bail};
use bloomlab_lab::{Error, InspectOptions, Inspected, Lab};
use bloomlab_notation::names::choose;
use bloomlab_notation::{read, show};
use bloomlab_results::{Health, Inspection, KeyType, StoredAdvice, StoredGroup, StoredRow};
use clap::{Args, ValueEnum};
use itertools::Itertools;
use strum::VariantNames;

use crate::answer::{Answer, Outcome, Question, Rows};
use crate::layout::{paragraph, table};
use crate::output::printable;
use crate::spelling::Spelling;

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

impl Question for Inspect {
    fn answer(&self, lab: &Lab) -> Result<Box<dyn Answer>> {
        let options = InspectOptions {
            column: self.column.clone(),
            fpr: self.fpr,
            probes: self.probes.clone(),
            keys: self.keys.clone(),
            key_type: self.key_type,
            key_column: self.key_column.clone(),
        };
        let found = lab.inspect(&self.paths, &options)?;
        self.out.as_ref().map(|out| lab.save_inspection(&found, out)).transpose()?;
        Ok(Box::new(Gated { found, has_gate: self.fail_on.is_some() }))
    }
}

struct Gated {
    found: Inspected,
    has_gate: bool,
}

impl Answer for Gated {
    fn rows(&self) -> &dyn Rows {
        &self.found.rows
    }

    fn conclusion(&self) -> String {
        self.found.inspection.conclusion()
    }

    fn text(&self, spelling: Spelling) -> String {
        text(&self.found.inspection, &self.found.rows, spelling)
    }

    fn charts(&self) -> Vec<String> {
        self.found.charts()
    }

    fn notes(&self, spelling: Spelling) -> Vec<String> {
        let Inspected { inspection, unread, damage, .. } = &self.found;
        let errors = unread.iter().chain(damage).take(MOST_LINES);
        let errors = errors.map(|error| {
            format!("error: {}", spelling.explain(&Error::from(error.clone()).into()))
        });
        let caught = matches!(self.outcome(), Ok(Outcome::FoundSomething)).then(|| {
            spelling
                .spell("`fail_on` caught a filter that is overfull or broken, or that loses keys")
        });
        inspection.caveats.iter().cloned().chain(errors).chain(caught).collect()
    }

    fn outcome(&self) -> Result<Outcome> {
        let Inspected { unread, damage, .. } = &self.found;
        // A gate must not pass, or merely fail, on files that it has not seen.
        let errors = unread.len() + damage.len();
        if !unread.is_empty() || (errors > 0 && !self.has_gate) {
            bail!("{} of the files or columns could not be read", show::exact_count(errors as u64));
        }
        Ok(Outcome::passing_if(!(self.has_gate && self.found.is_unhealthy())))
    }
}

fn key_type(text: &str) -> Result<KeyType, String> {
    Ok(choose("key type", text, KeyType::VARIANTS.iter().copied())?
        .parse()
        .expect("it is one of them"))
}

/// What to do, then the sums, and then each filter if there are few.
fn text(inspection: &Inspection, rows: &[StoredRow], spelling: Spelling) -> String {
    let mut parts = inspection.advice.iter().take(MOST_ADVICE).map(advice).collect_vec();
    parts.push(paragraph(&inspection.tally));
    if rows.len() > inspection.groups.len() {
        parts.push(groups(&inspection.pressing_groups(MOST_LINES)));
    }
    if rows.len() > MOST_LINES || inspection.advice.len() > MOST_ADVICE {
        parts.push(paragraph(match spelling {
            Spelling::Flags => {
                "--format csv lists every filter, and --out writes all the advice and sums."
            }
            Spelling::Keywords => {
                "The rows list every filter, and `out` writes all the advice and sums."
            }
        }));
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
