//! Experiment files. Every message gives the file, the line and the key.

use std::collections::HashSet;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use bloomlab_notation::names::{choose, plain, unknown};
use bloomlab_notation::read;
use bloomlab_results::{Axis, ChartSpec, Experiment, Grid, Level, Tree};
use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::grid::set_within;
use crate::catalog::Catalog;
use crate::error::{Error, Mistake};

/// The largest experiment file.
pub const MAX_EXPERIMENT_BYTES: u64 = 4 << 20;

/// A mistake, and the bytes of the text that hold it.
type Placed = (Range<usize>, Mistake);

/// Reads an experiment file, which is named by its stem.
pub fn read_experiment(path: &Path, catalog: &Catalog) -> Result<Experiment, Error> {
    let file = path.display().to_string();
    let refuse = |reason: String| {
        Err(Error::Experiment { file: file.clone(), line: None, mistake: reason.into() })
    };
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_EXPERIMENT_BYTES + 1).read_to_end(&mut bytes));
    if let Err(error) = read {
        return refuse(error.to_string());
    }
    if bytes.len() as u64 > MAX_EXPERIMENT_BYTES {
        return refuse(format!(
            "an experiment file may have at most {} MiB",
            MAX_EXPERIMENT_BYTES >> 20
        ));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return refuse("not Unicode text; save it as UTF-8".into());
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') {
        return refuse("the file's stem names its report, so it cannot start with a dot".into());
    }
    parse(&name, &text, path.parent(), catalog).map_err(|mistake| located(&file, &text, mistake))
}

/// Parses the text of an experiment whose paths are relative to `base`.
pub fn parse_experiment(
    name: &str,
    text: &str,
    base: &Path,
    catalog: &Catalog,
) -> Result<Experiment, Error> {
    parse(name, text, Some(base), catalog).map_err(|mistake| located(name, text, mistake))
}

/// Parses an experiment that names no files, whatever lies in the current folder.
pub fn parse_built_in(name: &str, text: &str) -> Result<Experiment, Error> {
    parse(name, text, None, &Catalog::default()).map_err(|mistake| located(name, text, mistake))
}

fn located(file: &str, text: &str, (span, mistake): Placed) -> Error {
    let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
    Error::Experiment { file: file.into(), line: Some(line), mistake }
}

/// The variant of an enum that `given` names.
fn variant<T: strum::VariantNames + std::str::FromStr>(
    what: &str,
    given: &str,
) -> Result<T, String> {
    let name = choose(what, given, T::VARIANTS.iter().copied())?;
    Ok(name.parse().ok().expect("it is one of the variants"))
}

fn parse(
    name: &str,
    text: &str,
    base: Option<&Path>,
    catalog: &Catalog,
) -> Result<Experiment, Placed> {
    let document = DeTable::parse(text)
        .map_err(|error| (error.span().unwrap_or(0..0), error.message().into()))?;
    let mut experiment =
        Experiment { name: name.into(), title: name.into(), seed: 1, ..Experiment::default() };
    let (mut budget, mut chart_spans) = (None, Vec::new());
    for (key, value) in document.get_ref() {
        let here = |message: String| (key.span(), format!("`{}`: {message}", key.get_ref()).into());
        let valid = ["title", "question", "seed", "budget", "analysis", "grid", "chart", "lsm"];
        match choose("key", key.get_ref(), valid).map_err(|message| (key.span(), message.into()))? {
            "title" => experiment.title = scalar(value).map_err(here)?,
            "question" => experiment.question = scalar(value).map_err(here)?,
            "seed" => {
                experiment.seed = scalar(value).and_then(|text| read::count(&text)).map_err(here)?
            }
            "budget" => {
                budget = Some(scalar(value).and_then(|text| read::positive(&text)).map_err(here)?)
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
                let name = choose("key", key, Axis::settable().map(Axis::name))?;
                set_within(grid, variant("key", name)?, &scalars(value)?, base, catalog)
            })?),
            "lsm" => {
                let trees = tables(value, |tree, key, value| set_tree(tree, key, value, catalog))?;
                let one = trees.into_iter().exactly_one();
                experiment.lsm = Some(one.map_err(|_| here("give one [lsm] table".into()))?);
            }
            _ => {
                experiment.charts.extend(tables(value, set_chart_field)?);
                chart_spans.extend(one_or_many(value).iter().map(Spanned::span));
            }
        }
    }
    match &mut experiment.lsm {
        Some(tree) if experiment.grids.len() + experiment.charts.len() == 0 => tree.budget = budget,
        Some(_) => return Err((0..0, "[lsm] makes its own [[grid]] and [[chart]] tables".into())),
        None if experiment.grids.is_empty() => {
            return Err((0..0, "an experiment needs at least one [[grid]] table, or [lsm]".into()));
        }
        None => {}
    }
    // A chart of no rows would be left out of the report without a word.
    let labels = || experiment.grids.iter().filter_map(|grid| grid.label.as_deref());
    let known: HashSet<&str> = labels().collect();
    for (chart, span) in experiment.charts.iter().zip(chart_spans) {
        match chart.label.as_deref().filter(|label| !known.contains(label)) {
            Some(_) if known.is_empty() => {
                return Err((span, "the chart has a `label`, but no grid has one".into()));
            }
            Some(label) => return Err((span, unknown("grid label", label, labels()).into())),
            None => {}
        }
    }
    experiment.grids.iter_mut().for_each(|grid| grid.budget = grid.budget.or(budget));
    Ok(experiment)
}

fn set_tree(
    tree: &mut Tree,
    key: &str,
    value: &Spanned<DeValue>,
    catalog: &Catalog,
) -> Result<(), Mistake> {
    match choose("key", key, ["levels", "bits_per_key", "memory", "absent_share", "backend"])? {
        "levels" => tree.levels = Level::parse_all(&scalars(value)?)?,
        "bits_per_key" => tree.bits_per_key = Some(read::positive_real(&scalar(value)?)?),
        "memory" => tree.memory = Some(read::bytes(&scalar(value)?)?),
        "absent_share" => tree.absent_share = read::share(&scalar(value)?)?,
        _ => {
            let mut grid = Grid::default();
            set_within(&mut grid, Axis::Backend, &scalars(value)?, None, catalog)?;
            tree.backend = grid.backend;
        }
    }
    Ok(())
}

fn set_chart_field(
    chart: &mut ChartSpec,
    key: &str,
    value: &Spanned<DeValue>,
) -> Result<(), Mistake> {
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
    set: impl Fn(&mut T, &str, &Spanned<DeValue>) -> Result<(), Mistake>,
) -> Result<Vec<T>, Placed> {
    let read = |table: &Spanned<DeValue>| {
        let fields = table
            .get_ref()
            .as_table()
            .ok_or((table.span(), "expected a table, such as [[grid]]".into()))?;
        let (mut item, mut seen) = (T::default(), HashSet::new());
        for (key, value) in fields {
            let name = key.get_ref();
            let first_time = seen.insert(plain(name));
            let result = if first_time {
                set(&mut item, name, value)
            } else {
                Err("it is given twice".into())
            };
            result.map_err(|mistake| {
                (key.span(), mistake.map(|reason| format!("`{name}`: {reason}")))
            })?;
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
