//! Whole processes, timed from start to exit, in interleaved repeats.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::rayon_loop::{BITS_PER_KEY, KS};
use crate::{Programs, median};

const REPEATS: usize = 3;

/// Members, trials and queries in each trial.
const GRIDS: [(u64, u64, u64); 3] =
    [(100_000, 16, 2_000_000), (5_000_000, 2, 10_000_000), (10_000_000, 2, 10_000_000)];

pub fn compare(programs: &Programs) -> Result<()> {
    println!("\nSeconds for a 16-cell grid of `standard`.\n");
    println!(
        "| Keys | n | Trials × queries | bloomlab | Rayon loop over fastbloom | Ratio |\n|---|--:|--:|--:|--:|--:|"
    );
    let list = |values: [u64; 4]| values.map(|value| value.to_string()).join(",");
    for (n, trials, queries) in GRIDS {
        for keys in ["random-u64", "url"] {
            let ours = format!(
                "measure --backend standard --keys {keys} --n {n} --bits-per-key {} --k {} --trials {trials} --queries-per-trial {queries}",
                list(BITS_PER_KEY),
                list(KS.map(u64::from)),
            );
            let theirs = format!("sweep {keys} {n} {trials} {queries}");
            let [ours, theirs] = race([(programs.bloomlab, ours), (programs.native, theirs)])?;
            println!(
                "| {keys} | {n:e} | {trials} × {queries:e} | {ours:.2} | {theirs:.2} | {:.1} |",
                theirs / ours
            );
        }
    }
    Ok(())
}

pub fn compare_threads(programs: &Programs) -> Result<()> {
    println!(
        "\nSeconds on one thread and on two.\n\n| Work | One | Two | Ratio |\n|---|--:|--:|--:|"
    );
    let one_cell = "--keys url --n 100M --m 1.6e9 --k 8 --trials 1 --queries-per-trial 50M";
    for (work, flags) in [
        ("400 small cells", "--n 1k,2k,5k,10k,20k --bits-per-key 8,10,12,14,16 --k 1..16 --trials 64 --queries-per-trial 50k".into()),
        ("One `standard` filter of 100M URLs", format!("--backend standard {one_cell}")),
        ("One `simd-blocked` filter of 100M URLs", format!("--backend simd-blocked {one_cell}")),
    ] {
        let [one, two] = race([1, 2].map(|threads| (programs.bloomlab, format!("measure {flags} --threads {threads}"))))?;
        println!("| {work} | {one:.2} | {two:.2} | {:.2} |", one / two);
    }
    Ok(())
}

/// The median seconds of each command.
fn race(commands: [(&str, String); 2]) -> Result<[f64; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..REPEATS {
        for ((program, arguments), samples) in commands.iter().zip(&mut samples) {
            let started = Instant::now();
            let output = Command::new(program).args(arguments.split(' ')).output()?;
            ensure!(
                output.status.success(),
                "{program} {arguments}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            samples.push(started.elapsed().as_secs_f64());
        }
    }
    Ok(samples.map(median))
}
