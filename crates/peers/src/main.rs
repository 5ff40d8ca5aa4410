//! Times bloomlab beside other Bloom-filter libraries. `run.sh` builds and starts it.
//!
//! The program is built twice. The plain build compares, and runs our filters; the build with
//! native CPU flags runs the Rust peers.

#![forbid(unsafe_code)]

mod families;
mod filters;
mod library;
mod page;
mod rayon_loop;
mod sweeps;
mod worker;

use std::fs;

use anyhow::{Context, Result, bail};
use bloomlab_filters::SimdLevel;
use page::Page;
use sysinfo::{CpuRefreshKind, System};

const FOLDER: &str = "reports/peers";

/// The programs under comparison.
struct Programs<'a> {
    bloomlab: &'a str,
    native: &'a str,
    boost: Option<&'a str>,
}

type Part = fn(&Programs, &mut Page) -> Result<()>;

const PARTS: [(&str, &str, Part); 5] = [
    ("sweeps", "Whole sweeps", sweeps::compare),
    ("hashes", "Other hashes and production filters", sweeps::compare_hashes),
    ("filters", "Bloom filters", filters::compare),
    ("families", "Cuckoo, ribbon and fuse filters", filters::compare_families),
    ("threads", "Threads", sweeps::compare_threads),
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["compare", bloomlab, native, boost, ref parts @ ..] => {
            let programs =
                Programs { bloomlab, native, boost: Some(boost).filter(|&path| path != "-") };
            let all = PARTS.map(|part| part.0);
            if parts.is_empty() { &all } else { parts }.iter().try_for_each(|&name| {
                let part = PARTS.into_iter().find(|part| part.0 == name);
                write(&programs, part.with_context(|| format!("`{name}` is not one of {all:?}"))?)
            })
        }
        ["sweep", keys, n, sizes, ks, trials, queries] => {
            let list = |text: &str| text.split(',').map(str::parse).collect::<Result<Vec<_>, _>>();
            let grid = [&list(sizes)?[..], &list(ks)?];
            rayon_loop::run(keys, n.parse()?, grid, trials.parse()?, queries.parse()?)
        }
        [library, layout, bits, n, pool] => {
            worker::serve(library, layout, bits.parse()?, n.parse()?, pool.parse()?)
        }
        _ => bail!("start this with run.sh"),
    }
}

fn write(programs: &Programs, (name, title, part): (&str, &str, Part)) -> Result<()> {
    let mut system = System::new()?;
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let (cpus, mut page) = (system.cpus(), Page::default());
    page.line(&format!(
        "# {title}\n\nWritten by `just peers {name}` on {} cores ({}, {}). See the [method](../../docs/speed.md#beside-other-libraries).",
        cpus.len(),
        cpus[0].brand().trim(),
        SimdLevel::best().name().to_uppercase()
    ));
    part(programs, &mut page)?;
    fs::create_dir_all(FOLDER)?;
    Ok(fs::write(format!("{FOLDER}/{name}.md"), page.0.trim_end().to_owned() + "\n")?)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
