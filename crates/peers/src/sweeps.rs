//! Whole processes, timed from start to exit, in interleaved repeats.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::page::{Page, number};
use crate::{Programs, median};

const REPEATS: usize = 3;

const SIXTEEN_CELLS: [&str; 2] = ["8,10,12,16", "4,6,8,10"];

/// Bits per key and k; then members, trials and queries in each trial.
const GRIDS: [([&str; 2], u64, u64, u64); 4] = [
    (SIXTEEN_CELLS, 100_000, 16, 2_000_000),
    (["8,12,16", "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16"], 1_000_000, 4, 1_000_000),
    (SIXTEEN_CELLS, 5_000_000, 2, 10_000_000),
    (SIXTEEN_CELLS, 30_000_000, 2, 10_000_000),
];

pub fn compare(programs: &Programs, page: &mut Page) -> Result<()> {
    page.paragraph("Seconds for a grid of `standard`, beside a rayon loop over fastbloom.");
    page.headings(
        3,
        &["Keys", "Bits per key", "k", "n", "Trials × queries", "bloomlab", "Peer", "Ratio"],
    );
    for ([bits, ks], n, trials, queries) in GRIDS {
        for keys in ["random-u64", "url"] {
            let ours = format!(
                "measure --keys {keys} --n {n} --bits-per-key {bits} --k {ks} --trials {trials} --queries-per-trial {queries}"
            );
            let theirs = format!("sweep {keys} {n} {bits} {ks} {trials} {queries}");
            let times = race(&[(programs.bloomlab, ours), (programs.native, theirs)])?;
            let [bits, ks] = [bits, ks].map(|list| list.replace(',', ", "));
            let grid = [keys.into(), bits, ks, format!("{n:e}"), format!("{trials} × {queries:e}")];
            page.row(grid.into_iter().chain([times[0], times[1], times[1] / times[0]].map(number)));
        }
    }
    Ok(())
}

pub fn compare_hashes(programs: &Programs, page: &mut Page) -> Result<()> {
    const QUERIES: u64 = 40_000_000;
    const KEYS: [&str; 3] = ["random-u64", "email", "url"];
    let hashes = ["xxh3", "seahash", "xxh64", "murmur3-32", "crc32c", "java"]
        .map(|it| format!("--hash {it}"));
    let systems = ["guava", "spark", "parquet"].map(|it| format!("--backend {it}"));
    let filters = [&hashes[..], &systems].concat();
    let of_keys = KEYS.map(|keys| {
        let run = format!("--keys {keys} --absent far --n 100k --fpr 1% --threads 1 --trials 1 --queries-per-trial {QUERIES}");
        race(&Vec::from_iter(filters.iter().map(|it| (programs.bloomlab, format!("measure {it} {run}")))))
    });
    let of_keys = of_keys.into_iter().collect::<Result<Vec<_>>>()?;

    page.paragraph(
        "Nanoseconds for each absent key through `measure`, on one thread at n = 100,000, with its \
         generation; and how many times as long that is as with the default hash.",
    );
    page.headings(1, &[&["Filter"], &KEYS[..]].concat());
    for (at, filter) in filters.iter().enumerate() {
        let cell = |times: &Vec<f64>| {
            format!("{:.1} ({})", times[at] * 1e9 / QUERIES as f64, number(times[at] / times[0]))
        };
        page.row([format!("`{filter}`")].into_iter().chain(of_keys.iter().map(cell)));
    }
    Ok(())
}

pub fn compare_threads(programs: &Programs, page: &mut Page) -> Result<()> {
    page.paragraph("Seconds on one thread and on two.");
    page.headings(1, &["Work", "One", "Two", "Ratio"]);
    let one_cell = "--keys url --n 100M --m 1.6e9 --k 8 --trials 1 --queries-per-trial 50M";
    for (work, flags) in [
        ("400 small cells", "--n 1k,2k,5k,10k,20k --bits-per-key 8,10,12,14,16 --k 1..16 --trials 64 --queries-per-trial 50k".into()),
        ("One `standard` filter of 100M URLs", format!("--backend standard {one_cell}")),
        ("One `simd-blocked` filter of 100M URLs", format!("--backend simd-blocked {one_cell}")),
    ] {
        let times = race(&[1, 2].map(|threads| (programs.bloomlab, format!("measure {flags} --threads {threads}"))))?;
        page.row([work.into()].into_iter().chain([times[0], times[1], times[0] / times[1]].map(number)));
    }
    Ok(())
}

/// The median seconds of each command. One that takes over half a minute is not repeated.
fn race(commands: &[(&str, String)]) -> Result<Vec<f64>> {
    let mut samples = vec![Vec::new(); commands.len()];
    for _ in 0..REPEATS {
        for ((program, arguments), samples) in commands.iter().zip(&mut samples) {
            if samples.first().is_some_and(|&first| first > 30.0) {
                continue;
            }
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
    Ok(samples.into_iter().map(median).collect())
}
