use std::path::Path;

use anyhow::Result;
use bloomlab_experiments::{EXPERIMENTS, Set};
use bloomlab_filters::{BACKENDS, Backend, HASHES};
use bloomlab_harness::{Catalog, input};
use bloomlab_keys::KeySet;
use serde::Serialize;

use crate::flags::Shared;
use crate::tables;

#[derive(Clone, Default, Serialize)]
struct Item {
    kind: &'static str,
    name: &'static str,
    description: String,
    bits: Option<u32>,
    seeded: Option<bool>,
    matches: Option<&'static str>,
    caveat: Option<&'static str>,
}

pub fn run(shared: &Shared) -> Result<()> {
    let item = |kind, name, description: &str| Item {
        kind,
        name,
        description: description.into(),
        ..Item::default()
    };
    let mut items = Vec::new();
    for info in BACKENDS.iter().map(Backend::info) {
        items.push(Item {
            matches: info.matches,
            caveat: info.caveat,
            ..item("backend", info.name, info.about)
        });
    }
    for hash in HASHES {
        let about =
            format!("{}{}", hash.about, if hash.integers_only { "; integers only" } else { "" });
        items.push(Item {
            bits: Some(hash.bits),
            seeded: Some(hash.seeded),
            ..item("hash", hash.name, &about)
        });
    }
    items.extend(KeySet::list().map(|(name, about)| item("keys", name, about)));
    for built_in in EXPERIMENTS {
        let experiment = input::parse_experiment(
            built_in.name,
            built_in.text,
            Path::new(""),
            &Catalog::default(),
        )?;
        let set = if built_in.set == Set::Large { " (large set)" } else { "" };
        items.push(item("experiment", built_in.name, &format!("{}{set}", experiment.title)));
    }

    let described = |item: &Item| {
        let matches = item.matches.map(|version| {
            format!(". Bit for bit as {version}. {}", item.caveat.unwrap_or_default())
        });
        item.description.clone() + &matches.unwrap_or_default()
    };
    let section = |items: &[Item]| {
        tables::table::<Item>(
            items,
            &[],
            &[
                (&items[0].kind.to_uppercase(), &|item| item.name.into()),
                ("bits", &|item| item.bits.iter().map(u32::to_string).collect()),
                ("seeded", &|item| {
                    item.seeded.iter().map(|&seeded| if seeded { "yes" } else { "no" }).collect()
                }),
                ("", &described),
            ],
        )
    };
    shared.format.print(&items, |items| {
        items.chunk_by(|a, b| a.kind == b.kind).map(section).collect::<Vec<_>>().join("\n")
    })
}
