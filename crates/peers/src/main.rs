//! Times bloomlab beside other Bloom-filter libraries. `run.sh` builds and starts it.
//!
//! The program is built twice. The plain build compares, and runs our filters; the build with
//! native CPU flags runs the Rust peers.

#![forbid(unsafe_code)]

mod filters;
mod rayon_loop;
mod sweeps;
mod worker;

use anyhow::{Result, bail};

/// The programs under comparison.
struct Programs<'a> {
    bloomlab: &'a str,
    native: &'a str,
    boost: Option<&'a str>,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["compare", bloomlab, native, boost, ref parts @ ..] => {
            let programs =
                Programs { bloomlab, native, boost: Some(boost).filter(|&path| path != "-") };
            let all = ["filters", "sweeps", "threads"];
            if parts.is_empty() { &all } else { parts }.iter().try_for_each(|&part| match part {
                "filters" => filters::compare(&programs),
                "sweeps" => sweeps::compare(&programs),
                "threads" => sweeps::compare_threads(&programs),
                _ => bail!("`{part}` is not one of {all:?}"),
            })
        }
        ["sweep", keys, n, trials, queries] => {
            rayon_loop::run(keys, n.parse()?, trials.parse()?, queries.parse()?)
        }
        [library, layout, bits, n, pool] => {
            worker::serve(library, layout, bits.parse()?, n.parse()?, pool.parse()?)
        }
        _ => bail!("start this with run.sh"),
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
