//! Experiment files. Every message gives the file, the line and the key.

use std::collections::HashSet;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use bloomlab_results::{ChartSpec, Experiment, Grid};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::names::{choose, unknown, variant};
use super::{numbers, set_grid_field};
use crate::{Catalog, Error, refuse};

/// The largest experiment file.
pub const MAX_EXPERIMENT_BYTES: u64 = 4 << 20;

/// A mistake, and the bytes of the text that hold it.
type Mistake = (Range<usize>, String);

/// Reads an experiment file, which is named by its stem.
pub fn read_experiment(path: &Path, catalog: &Catalog) -> Result<Experiment, Error> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_EXPERIMENT_BYTES + 1).read_to_end(&mut bytes));
    if let Err(error) = read {
        refuse!("{}: {error}", path.display());
    }
    if bytes.len() as u64 > MAX_EXPERIMENT_BYTES {
        refuse!(
            "{}: an experiment file may have at most {} MiB",
            path.display(),
            MAX_EXPERIMENT_BYTES >> 20
        );
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        refuse!("{}: not Unicode text; save it as UTF-8", path.display());
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') {
        refuse!(
            "{}: the file's stem names its report, so it cannot start with a dot",
            path.display()
        );
    }
    parse(&name, &text, path.parent().unwrap_or(Path::new("")), catalog)
        .map_err(|mistake| located(&path.display().to_string(), &text, mistake))
}

/// Parses the text of an experiment whose paths are relative to `base`.
pub fn parse_experiment(
    name: &str,
    text: &str,
    base: &Path,
    catalog: &Catalog,
) -> Result<Experiment, Error> {
    parse(name, text, base, catalog).map_err(|mistake| located(name, text, mistake))
}

fn located(file: &str, text: &str, (span, message): Mistake) -> Error {
    let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
    Error::Input(format!("{file}, line {line}: {message}"))
}

fn parse(name: &str, text: &str, base: &Path, catalog: &Catalog) -> Result<Experiment, Mistake> {
    let document = DeTable::parse(text)
        .map_err(|error| (error.span().unwrap_or(0..0), error.message().to_owned()))?;
    let mut experiment =
        Experiment { name: name.into(), title: name.into(), seed: 1, ..Experiment::default() };
    let (mut budget, mut chart_spans) = (None, Vec::new());
    for (key, value) in document.get_ref() {
        let here = |message: String| (key.span(), format!("`{}`: {message}", key.get_ref()));
        let valid = ["title", "question", "seed", "budget", "analysis", "grid", "chart"];
        match choose("key", key.get_ref(), valid).map_err(|message| (key.span(), message))? {
            "title" => experiment.title = scalar(value).map_err(here)?,
            "question" => experiment.question = scalar(value).map_err(here)?,
            "seed" => {
                experiment.seed =
                    scalar(value).and_then(|text| numbers::count(&text)).map_err(here)?
            }
            "budget" => {
                budget =
                    Some(scalar(value).and_then(|text| numbers::positive(&text)).map_err(here)?)
            }
            "analysis" => {
                let names = scalars(value).map_err(here)?;
                experiment.analysis = names
                    .iter()
                    .map(|name| variant("analysis", name))
                    .collect::<Result<_, _>>()
                    .map_err(here)?;
            }
            "grid" => experiment.grids.extend(tables(value, |grid: &mut Grid, key, value| {
                set_grid_field(grid, key, &scalars(value)?, base, catalog)
            })?),
            _ => {
                experiment.charts.extend(tables(value, set_chart_field)?);
                chart_spans.extend(one_or_many(value).iter().map(Spanned::span));
            }
        }
    }
    if experiment.grids.is_empty() {
        return Err((0..0, "an experiment needs at least one [[grid]] table".into()));
    }
    // A chart of no rows would be left out of the report without a word.
    let labels = || experiment.grids.iter().filter_map(|grid| grid.label.as_deref());
    let known: HashSet<&str> = labels().collect();
    for (chart, span) in experiment.charts.iter().zip(chart_spans) {
        match chart.label.as_deref().filter(|label| !known.contains(label)) {
            Some(_) if known.is_empty() => {
                return Err((span, "the chart has a `label`, but no grid has one".into()));
            }
            Some(label) => return Err((span, unknown("grid label", label, labels()))),
            None => {}
        }
    }
    experiment.grids.iter_mut().for_each(|grid| grid.budget = grid.budget.or(budget));
    Ok(experiment)
}

fn set_chart_field(
    chart: &mut ChartSpec,
    key: &str,
    value: &Spanned<DeValue>,
) -> Result<(), String> {
    let (field, text) =
        (choose("key", key, ["title", "kind", "x", "series", "panels", "label"])?, scalar(value)?);
    match field {
        "title" => chart.title = Some(text),
        "kind" => chart.kind = variant("kind of chart", &text)?,
        "x" => chart.x = Some(variant("axis", &text)?),
        "series" => chart.series = Some(variant("axis", &text)?),
        "panels" => chart.panels = Some(variant("axis", &text)?),
        _ => chart.label = Some(text),
    }
    Ok(())
}

/// Reads `[[name]]` tables, or a single `[name]`, a field at a time.
fn tables<T: Default>(
    value: &Spanned<DeValue>,
    set: impl Fn(&mut T, &str, &Spanned<DeValue>) -> Result<(), String>,
) -> Result<Vec<T>, Mistake> {
    let read = |table: &Spanned<DeValue>| {
        let fields = table
            .get_ref()
            .as_table()
            .ok_or((table.span(), "expected a table, such as [[grid]]".to_owned()))?;
        let (mut item, mut seen) = (T::default(), HashSet::new());
        for (key, value) in fields {
            let name = key.get_ref();
            let first_time = seen.insert(super::names::plain(name));
            let result = if first_time {
                set(&mut item, name, value)
            } else {
                Err("it is given twice".into())
            };
            result.map_err(|message| (key.span(), format!("`{name}`: {message}")))?;
        }
        Ok(item)
    };
    one_or_many(value).iter().map(read).collect()
}

fn one_or_many<'a, 'i>(value: &'a Spanned<DeValue<'i>>) -> &'a [Spanned<DeValue<'i>>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

fn scalars(value: &Spanned<DeValue>) -> Result<Vec<String>, String> {
    one_or_many(value).iter().map(scalar).collect()
}

/// A value as it would be typed after a flag.
fn scalar(value: &Spanned<DeValue>) -> Result<String, String> {
    match value.get_ref() {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Float(number) => Ok(number.as_str().into()),
        DeValue::Boolean(flag) => Ok(flag.to_string()),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map(|number| number.to_string())
            .map_err(|_| "the number is too large".into()),
        other => Err(format!("expected text or a number, not a TOML {}", other.type_str())),
    }
}
