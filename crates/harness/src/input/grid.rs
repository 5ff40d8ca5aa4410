//! The fields of a grid. Flags and experiment files both come through here, so they cannot differ.

use std::ops::RangeInclusive;
use std::path::Path;

use bloomlab_filters::HASHES;
use bloomlab_keys::KeySet;
use bloomlab_results::Grid;
use bloomlab_theory::{MAX_K, Model};

use super::list::{list, number_list};
use super::names::{choose, plain, unknown, variant};
use super::numbers;
use crate::Catalog;

const FIELDS: [&str; 20] = [
    "backend",
    "hash",
    "keys",
    "n",
    "m",
    "bits_per_key",
    "fpr",
    "k",
    "capacity",
    "probes",
    "column",
    "key_type",
    "delete",
    "trials",
    "queries_per_trial",
    "budget",
    "model",
    "block_bits",
    "label",
    "diagnose",
];

/// Sets one field from its values as typed. Where a field takes a list, each value may be a comma
/// list. Paths are relative to `base`.
pub fn set_grid_field(
    grid: &mut Grid,
    field: &str,
    values: &[String],
    base: &Path,
    catalog: &Catalog,
) -> Result<(), String> {
    let name = |what, valid: Vec<&'static str>| {
        move |text: &str| choose(what, text, valid.iter().copied()).map(String::from)
    };
    let one = || match values {
        [value] => Ok(value.as_str()),
        _ => Err("it takes one value, not a list".to_owned()),
    };
    match choose("key", field, FIELDS)? {
        "backend" => grid.backend = list(values, name("backend", catalog.names().collect()))?,
        "hash" => {
            grid.hash = list(values, name("hash", HASHES.iter().map(|hash| hash.name).collect()))?
        }
        "keys" => grid.keys = key_sources(values, base)?,
        "n" => grid.n = number_list(values, numbers::positive)?,
        "m" => grid.m = number_list(values, numbers::bits)?,
        "bits_per_key" => grid.bits_per_key = list(values, numbers::positive_real)?,
        "fpr" => grid.fpr = list(values, numbers::rate)?,
        "k" => grid.k = distinct_ks(list(values, numbers::k_range)?),
        "capacity" => grid.capacity = Some(numbers::positive(one()?)?),
        "probes" => {
            grid.probes = Some(
                file(one()?, base).ok_or_else(|| format!("there is no file `{}`", values[0]))?,
            )
        }
        "column" => grid.column = Some(one()?.into()),
        "key_type" => grid.key_type = Some(variant("key type", one()?)?),
        "delete" => grid.delete = number_list(values, numbers::count)?,
        "trials" => grid.trials = Some(numbers::positive(one()?)?),
        "queries_per_trial" => grid.queries_per_trial = Some(numbers::positive(one()?)?),
        "budget" => grid.budget = Some(numbers::positive(one()?)?),
        "model" => grid.model = Some(choose("model", one()?, Model::NAMES)?.into()),
        "block_bits" => grid.block_bits = Some(numbers::bits(one()?)?),
        "label" => grid.label = Some(one()?.into()),
        _ => grid.diagnose = choose("value", one()?, ["true", "false"])? == "true",
    }
    Ok(())
}

/// Each k once: overlapping ranges must not make an experiment many times larger than its text.
fn distinct_ks(ranges: Vec<RangeInclusive<u32>>) -> Vec<u32> {
    let mut seen = [false; MAX_K as usize + 1];
    let is_new = |&k: &u32| !std::mem::replace(&mut seen[k as usize], true);
    ranges.into_iter().flatten().filter(is_new).collect()
}

fn key_sources(values: &[String], base: &Path) -> Result<Vec<String>, String> {
    let source = |text: &str| match (KeySet::parse(&plain(text)), file(text, base)) {
        (Some(set), _) => set.map(|set| set.to_string()).map_err(|error| error.to_string()),
        (None, Some(path)) => Ok(path),
        (None, None) if text.contains(['/', '.']) => {
            Err(format!("there is no file `{}`", base.join(text).display()))
        }
        (None, None) => Err(unknown("key set or file", text, KeySet::list().map(|(name, _)| name))),
    };
    let mut sources = Vec::new();
    for value in values {
        match file(value, base).filter(|_| value.contains(',')) {
            Some(path_with_comma) => sources.push(path_with_comma),
            None => sources.extend(list(std::slice::from_ref(value), source)?),
        }
    }
    if sources.is_empty() { Err("it needs at least one value".into()) } else { Ok(sources) }
}

/// The path of a file that exists, or `-` for standard input.
fn file(text: &str, base: &Path) -> Option<String> {
    let path = base.join(text);
    match text {
        "-" => Some(text.into()),
        "" => None,
        _ => path.exists().then(|| path.to_string_lossy().into_owned()),
    }
}
