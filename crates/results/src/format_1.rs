//! Format version 1, which bloomlab 0.1.0 wrote. It left much implicit; loading spells that out.
//!
//! The tables here are facts about that release. They must not follow today's registry.

use std::collections::HashSet;

use bloomlab_keys::{KeySet, KeyType};
use serde_json::{Value, json};

use crate::axis::{Axis, Grid};
use crate::row::{Asked, Row};
use crate::run::{Run, RunKind};
use crate::table::{Record, write_csv};

const PROGRAM_VERSION: &str = "0.1.0";

/// What each backend was, where today's defaults differ or may: the settings that its column needs,
/// the others, and what its model assumed.
fn settings(name: &str) -> (&'static str, &'static str, Option<&'static str>) {
    const ONE_FILTER: Option<&str> = Some("one filter for all keys");
    const NO_CLAMPS: Option<&str> = Some("no clamps, as with BloomFilter.create");
    match name {
        "parquet" => (
            ":max-bytes=128MiB",
            "",
            Some("one row group, expected.ndv set to its distinct values, and a cap of 128 MiB"),
        ),
        "parquet-arrow" => (
            ":keys-per-filter=all:fold=false",
            "",
            Some("one filter for all keys, which is never folded"),
        ),
        "spark" => (":max-items=none:max-bits=none", "", NO_CLAMPS),
        "spark-v1" => ("", ":max-items=none:max-bits=none", NO_CLAMPS),
        "redis" => (":scaling=false", "", Some("BF.RESERVE with NONSCALING")),
        "leveldb" | "rocksdb" | "rocksdb-legacy" => (":keys-per-filter=all", "", ONE_FILTER),
        "standard" | "independent" | "double-hashing" | "enhanced-double" | "partitioned"
        | "simd-blocked" | "cache-blocked" | "register-blocked" | "counting" => {
            ("", ":index=scale", None)
        }
        _ => ("", "", None),
    }
}

fn shown(name: &str) -> String {
    format!("{name}{}", settings(name).0)
}

fn resolved(name: &str) -> String {
    shown(name) + settings(name).1
}

fn each(list: Option<&mut Value>) -> impl Iterator<Item = &mut Record> {
    list.and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// `run.json` in today's form. What is malformed is left for the reader to report.
pub(crate) fn migrate_run(mut run: Value) -> Value {
    for grid in each(run.pointer_mut("/experiment/grids")) {
        let mut or_default = |axis: &str, default: &str| {
            let list = grid.entry(axis).or_insert(json!([]));
            if *list == json!([]) {
                *list = json!([default]);
            }
        };
        or_default("backend", "standard");
        or_default("hash", "xxh3");
        or_default("keys", "random-u64");
        for backend in grid["backend"].as_array_mut().into_iter().flatten() {
            *backend = backend.as_str().map_or(Value::Null, |name| resolved(name).into());
        }
        // Key sets ignored the key type, and today's default is what they did.
        let mut keys = grid["keys"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let has_file = keys.any(|keys| KeySet::parse(keys).is_none());
        let key_type = grid.get("key_type").and_then(Value::as_str).unwrap_or("text").to_owned();
        grid.insert("key_type".into(), if has_file { json!([key_type]) } else { json!([]) });
        grid.insert("absent".into(), json!(["far"]));
    }
    for note in each(run.get_mut("backends")) {
        let name = note.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
        note.insert("name".into(), shown(&name).into());
        note.insert("resolved".into(), resolved(&name).into());
        note.insert("assumes".into(), settings(&name).2.into());
        let takes_bits_per_key = matches!(&*name, "leveldb" | "rocksdb" | "rocksdb-legacy");
        note.insert("takes_bits_per_key".into(), takes_bits_per_key.into());
        let changes = match &*name {
            "fuse8" | "fuse16" => "none",
            "counting" | "bitmap" => "deletes",
            _ => "inserts",
        };
        note.insert("changes".into(), changes.into());
    }
    run["kind"] = if run["machine"].is_null() { "accuracy" } else { "speed" }.into();
    run["hashes"] = json!([]);
    run
}

/// `results.csv` in today's form.
pub(crate) fn migrate_results(csv: &[u8], run: &Run) -> Result<Vec<u8>, String> {
    let mut reader = csv::Reader::from_reader(csv);
    let header = reader.headers().map_err(|error| error.to_string())?.clone();
    let (mut rows, mut grids) =
        (Vec::new(), GridFinder { grids: &run.experiment.grids, seen: HashSet::new() });
    for line in reader.records() {
        let line = line.map_err(|error| error.to_string())?;
        let cells = line.iter().map(|cell| cell.strip_prefix('\'').unwrap_or(cell).into());
        let mut row: Record = header.iter().map(String::from).zip(cells).collect();
        let backend = text(&row, "backend");
        if backend.starts_with("fuse") {
            row.insert("k".into(), Value::Null);
        }
        if run.kind == RunKind::Accuracy {
            add_columns(&mut row, &backend, &mut grids);
        }
        row.insert("backend".into(), shown(&backend).into());
        rows.push(row);
    }
    Ok(rows.first().cloned().map_or(csv.to_vec(), |header| write_csv(&header, rows)))
}

fn text(row: &Record, column: &str) -> String {
    row.get(column).and_then(Value::as_str).unwrap_or_default().into()
}

fn add_columns(row: &mut Record, backend: &str, grids: &mut GridFinder) {
    let set = KeySet::parse(&text(row, "keys")).and_then(Result::ok);
    let takes_text =
        matches!(backend, "leveldb" | "rocksdb" | "rocksdb-legacy" | "redis" | "seeded-string");
    let key_type = match set {
        _ if takes_text => KeyType::Text,
        Some(set) => set.key_type(),
        None => {
            grids.of(row).and_then(|grid| grid.key_type.first().copied()).unwrap_or(KeyType::Text)
        }
    };
    let absent = if set.is_some() { "far" } else { "" };
    let expected = ["narrow_hash_fpr", "theory_fpr"].map(|column| text(row, column));
    let expected = expected.into_iter().find(|rate| !rate.is_empty()).unwrap_or_default();
    let added = [
        ("key_type", key_type.into()),
        ("asked_absent", absent),
        ("absent", absent),
        ("refused", "0"),
        ("failed_builds", "0"),
        ("expected_fpr", &expected),
    ];
    row.extend(added.map(|(column, cell)| (column.into(), cell.into())));
}

/// Rows do not say which grid they are from, but they come in order, and no grid repeats a cell.
struct GridFinder<'a> {
    grids: &'a [Grid],
    seen: HashSet<(usize, String)>,
}

impl<'a> GridFinder<'a> {
    fn of(&mut self, row: &Record) -> Option<&'a Grid> {
        let asked = Asked {
            backend: resolved(&text(row, "backend")),
            hash: Some(text(row, "hash")),
            keys: text(row, "keys"),
            n: text(row, "n").parse().ok()?,
            m: text(row, "asked_m").parse().ok(),
            bits_per_key: text(row, "asked_bits_per_key").parse().ok(),
            fpr: text(row, "target_fpr").parse().ok(),
            k: text(row, "asked_k").parse().ok(),
            capacity: text(row, "capacity").parse().ok(),
            delete: text(row, "deleted").parse().ok(),
            label: Some(text(row, "label")).filter(|label| !label.is_empty()),
            ..Asked::default()
        };
        let is_its_own = |&(place, grid): &(usize, &Grid)| {
            let has_value = |axis| {
                asked.get(axis).is_some() && !matches!(axis, Axis::Hash | Axis::KeyType | Axis::N)
            };
            grid.lists(&asked, has_value)
                && (grid.n.is_empty() || grid.n.contains(&asked.n))
                && self.seen.insert((place, format!("{asked:?}")))
        };
        self.grids.iter().enumerate().find(is_its_own).map(|(_, grid)| grid)
    }
}

/// Why this row cannot be measured again as it was, if its model has since been corrected.
pub fn correction(run: &Run, row: &Row) -> Option<&'static str> {
    let Asked { hash, key_type, n, capacity, .. } = &row.asked;
    let reason = match row.asked.backend_name() {
        "double-hashing" | "enhanced-double" if row.built.hash_bits == Some(32) => {
            "bloomlab 0.1.0 gave a 32-bit hash h2 = h1, which no real filter does"
        }
        _ if hash.as_deref() == Some("fxhash") && *key_type == KeyType::Int => {
            "bloomlab 0.1.0 gave fxhash an integer's bytes, where Rust calls write_u64"
        }
        "redis" if capacity.is_some_and(|capacity| capacity < *n) => {
            "bloomlab 0.1.0 let a NONSCALING filter take keys past its capacity, which Redis refuses"
        }
        "fuse8" | "fuse16" if capacity.is_some() => {
            "bloomlab 0.1.0 gave a fuse filter the memory of its capacity, not of the table that it built"
        }
        _ => return None,
    };
    (run.program_version == PROGRAM_VERSION).then_some(reason)
}

/// Why an unchanged file may no longer give the keys that this run recorded.
pub fn key_file_correction(run: &Run) -> Option<&'static str> {
    (run.program_version == PROGRAM_VERSION).then_some(
        "bloomlab 0.1.0 also misread some files, which the changelog lists; if this is one, measure it anew",
    )
}
