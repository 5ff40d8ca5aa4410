//! The values of a grid. Flags and experiment files both come through here, so they cannot differ.

use std::path::Path;

use bloomlab_keys::KeySet;
use bloomlab_notation::names::{choose, plain, unknown};
use bloomlab_notation::{list, read};
use bloomlab_results::{Axis, Grid, Kind};
use bloomlab_theory::MAX_K;
use itertools::Itertools;
use serde_json::Value;

use crate::catalog::Catalog;
use crate::error::{Error, Mistake};

/// Sets one axis from its values as typed. Where it takes a list, each value may be a comma list.
pub fn set_axis(
    grid: &mut Grid,
    axis: Axis,
    values: &[String],
    catalog: &Catalog,
) -> Result<(), Error> {
    set_within(grid, axis, values, Some(Path::new("")), catalog)
        .map_err(|mistake| Error::Value { axis, mistake })
}

/// The same, with paths relative to `base`. Without one, no name is a file.
pub(super) fn set_within(
    grid: &mut Grid,
    axis: Axis,
    values: &[String],
    base: Option<&Path>,
    catalog: &Catalog,
) -> Result<(), Mistake> {
    let kind = axis.spec().kind;
    let items: Vec<&str> = match values {
        [one] if !axis.is_list() => vec![one],
        _ if !axis.is_list() => return Err("it takes one value, not a list".into()),
        _ if kind == Kind::Keys => values.iter().flat_map(|value| paths(value, base)).collect(),
        _ if matches!(kind, Kind::Count | Kind::Positive | Kind::Bits) => list::numbers(values)?,
        _ => list::items(values).collect(),
    };
    // Overlapping ranges must not make an experiment many times larger than its text.
    let parsed = items.into_iter().map(|item| parse(kind, item, base, catalog)).flatten_ok();
    let parsed: Vec<Value> =
        parsed.process_results(|all| all.unique_by(Value::to_string).collect())?;
    if parsed.is_empty() {
        return Err("it needs at least one value".into());
    }
    grid.set(axis, parsed);
    Ok(())
}

fn parse(
    kind: Kind,
    text: &str,
    base: Option<&Path>,
    catalog: &Catalog,
) -> Result<Vec<Value>, Mistake> {
    Ok(vec![match kind {
        Kind::Backend => {
            catalog.parse(text).map(|(info, settings)| format!("{}{settings}", info.name))?.into()
        }
        Kind::Hash => catalog.hash(text)?.name.into(),
        Kind::Keys | Kind::File if catalog.has_keys(text) => text.into(),
        Kind::Keys => key_source(text, base)?.into(),
        Kind::File => file(text, base).ok_or_else(|| format!("there is no file `{text}`"))?.into(),
        Kind::Text | Kind::Derived => text.into(),
        Kind::Choice(names) => choose("value", text, names.iter().copied())?.into(),
        Kind::Count => read::count(text)?.into(),
        Kind::Positive => read::positive(text)?.into(),
        Kind::Bits => read::bits(text)?.into(),
        Kind::Real => read::positive_real(text)?.into(),
        Kind::Rate => read::rate(text)?.into(),
        Kind::Probes => return Ok(read::range(text, MAX_K)?.map(Value::from).collect()),
        Kind::Switch => (choose("value", text, ["true", "false"])? == "true").into(),
    }])
}

/// A comma separates items, unless it is in the name of a file.
fn paths<'a>(value: &'a String, base: Option<&Path>) -> Vec<&'a str> {
    let is_one = value.contains(',') && file(value, base).is_some();
    if is_one { vec![value] } else { list::items(std::slice::from_ref(value)).collect() }
}

fn key_source(text: &str, base: Option<&Path>) -> Result<String, String> {
    match (KeySet::parse(&plain(text)), file(text, base)) {
        (Some(_), Some(path)) if Path::new(&path).is_file() => Err(format!(
            "`{text}` is both a key set and a file here; write `./{text}` for the file, or rename it"
        )),
        (Some(set), _) => set.map(|set| set.to_string()).map_err(|error| error.to_string()),
        (None, Some(path)) => Ok(path),
        (None, None) if text.contains(['/', '.']) => Err(format!(
            "there is no file `{}`",
            base.unwrap_or(Path::new("")).join(text).display()
        )),
        (None, None) => Err(unknown("key set or file", text, KeySet::list().map(|(name, _)| name))),
    }
}

/// The path of a file or folder that exists, or `-` for standard input.
fn file(text: &str, base: Option<&Path>) -> Option<String> {
    let path = base?.join(text);
    match text {
        "-" => Some(text.into()),
        "" => None,
        _ => path.exists().then(|| path.to_string_lossy().into_owned()),
    }
}
