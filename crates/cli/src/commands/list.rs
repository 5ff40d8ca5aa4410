use std::convert::identity;

use anyhow::Result;
use bloomlab_lab::{Lab, Listed};
use itertools::Itertools;

use crate::flags::Shared;
use crate::tables::{optional, table};

pub fn run(shared: &Shared) -> Result<()> {
    let items = shared.in_lab(identity, Lab::list)?;
    shared.format.print(&items, || items.chunk_by(|a, b| a.kind == b.kind).map(section).join("\n"))
}

fn section(items: &[Listed]) -> String {
    let described = |item: &Listed| {
        let matches = optional(item.matches, |version| format!(". Bit for bit as {version}"));
        let assumes = optional(item.caveat.as_ref(), |caveat| format!(". {caveat}"));
        let known_as = optional(item.system_name, |name| format!(". The system's name: {name}"));
        format!("{}{matches}{assumes}{known_as}", item.description)
    };
    table::<Listed>(
        items,
        &[],
        &[
            (&items[0].kind.to_uppercase(), &|item| item.name.clone()),
            ("default", &|item| item.default.clone().unwrap_or_default()),
            ("bits", &|item| optional(item.bits, |bits| bits.to_string())),
            ("seeded", &|item| {
                optional(item.seeded, |seeded| if seeded { "yes" } else { "no" }.into())
            }),
            ("", &described),
        ],
    )
}
