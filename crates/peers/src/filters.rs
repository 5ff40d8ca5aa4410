//! Inserts and lookups of each library, on the same keys, memory and k, in interleaved repeats.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use bloomlab_keys::{KeyBuf, KeySet, Source};

use crate::{Programs, median};

const SIZES: [u64; 5] = [10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Each layout, the Rust crate that it is compared with, and its bits per key for a rate near 1%.
const LAYOUTS: [(&str, &str, f64); 2] =
    [("standard", "fastbloom", 9.6), ("simd-blocked", "sbbf-rs", 10.5)];

struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Worker {
    fn start(
        program: &str,
        library: &str,
        layout: &str,
        sizes: [u64; 3],
        keys: [&[u64]; 2],
    ) -> Result<Self> {
        let mut command = Command::new(program);
        command.args([library, layout]).args(sizes.map(|size| size.to_string()));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context(program.to_owned())?;
        let (mut input, output) =
            process.stdin.take().zip(process.stdout.take()).context("pipes")?;
        keys.iter().try_for_each(|keys| input.write_all(bytemuck::cast_slice(keys)))?;
        Ok(Self { process, input, output: BufReader::new(output) })
    }

    /// Nanoseconds per key over passes that add up to 10 ms, after a warm-up if passes are short.
    fn sample(&mut self, operation: &str, mode: &str, keys: u64) -> Result<f64> {
        let (mut passes, mut spent) = (1, self.pass(operation, mode, keys)?);
        if spent < 1e7 {
            (passes, spent) = (0, 0.0);
        }
        while spent < 1e7 {
            spent += self.pass(operation, mode, keys)?;
            passes += 1;
        }
        Ok(spent / (passes * keys) as f64)
    }

    fn pass(&mut self, operation: &str, mode: &str, keys: u64) -> Result<f64> {
        self.input.write_all(format!("{operation} {mode}\n").as_bytes())?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        let (spent, hits) = line.trim().split_once(' ').context("a worker stopped")?;
        let rate = hits.parse::<f64>()? / keys as f64;
        ensure!(
            operation == "insert" || (0.007..0.014).contains(&rate),
            "a worker's rate is {rate}, not about 1%"
        );
        Ok(spent.parse()?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn compare(programs: &Programs) -> Result<()> {
    println!("Nanoseconds per key, and how many times faster bloomlab is.\n");
    println!(
        "| Layout | n | Operation | Batch | Single | Rust crate | Boost.Bloom | Batch vs Rust | Batch vs Boost | Single vs Rust |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut ratios = Vec::new();
    for (layout, _, bits_per_key) in LAYOUTS {
        for n in SIZES {
            for (operation, [batch, single, rust, boost]) in
                time(programs, layout, n, bits_per_key)?
            {
                let row = [rust / batch, boost / batch, rust / single];
                let cells = [batch, single, rust, boost]
                    .into_iter()
                    .chain(row)
                    .map(|value| format!("{value:.2}"));
                println!(
                    "| {layout} | {n:e} | {operation} | {} |",
                    cells.collect::<Vec<_>>().join(" | ").replace("NaN", "-")
                );
                ratios.push(row);
            }
        }
    }
    println!("\nThe Rust crates are {} and {}.", LAYOUTS[0].1, LAYOUTS[1].1);
    for (column, name) in
        ["Batch vs Rust", "Batch vs Boost", "Single vs Rust"].into_iter().enumerate()
    {
        let values = ratios.iter().map(|row| row[column]);
        let mean = (values.clone().map(f64::ln).sum::<f64>() / ratios.len() as f64).exp();
        if mean.is_finite() {
            println!(
                "{name}: geometric mean {mean:.2}, least {:.2}",
                values.fold(f64::INFINITY, f64::min)
            );
        }
    }
    Ok(())
}

/// For each operation: our batch and single calls, the Rust crate, and Boost's better call.
fn time(
    programs: &Programs,
    layout: &str,
    n: u64,
    bits_per_key: f64,
) -> Result<Vec<(&'static str, [f64; 4])>> {
    let pool = if n <= 1_000_000 { 1 << 16 } else { 1 << 23 };
    let population = Source::generated(KeySet::parse("random-u64").context("a key set")??)
        .population(n, bloomlab_keys::Absent::Far)?;
    let (draw, mut members, mut probes) =
        (population.draw(1, 0), KeyBuf::default(), KeyBuf::default());
    let keys = [draw.members(0..n, &mut members), draw.probes(0..pool, &mut probes)]
        .map(|keys| keys.as_ints().unwrap_or_default());
    let sizes = [((n as f64 * bits_per_key) as u64).next_multiple_of(256), n, pool];

    let own = std::env::current_exe()?;
    let libraries =
        [(own.to_str(), "bloomlab"), (Some(programs.native), "rust"), (programs.boost, "boost")];
    let start = |(program, library): (Option<&str>, _)| {
        program.map(|program| Worker::start(program, library, layout, sizes, keys))
    };
    let mut workers = libraries.into_iter().filter_map(start).collect::<Result<Vec<_>>>()?;

    let calls = [(0, "batch"), (0, "single"), (1, "single"), (2, "batch"), (2, "single")];
    let repeats = if n > 10_000_000 { 3 } else { 7 };
    let mut time = |(operation, keys)| {
        let mut samples = calls.map(|_| Vec::new());
        for _ in 0..repeats {
            for (&(worker, mode), samples) in calls.iter().zip(&mut samples) {
                samples.push(
                    workers
                        .get_mut(worker)
                        .map_or(Ok(f64::NAN), |worker| worker.sample(operation, mode, keys))?,
                );
            }
        }
        let [batch, single, rust, boost_batch, boost_single] = samples.map(median);
        Ok((operation, [batch, single, rust, boost_batch.min(boost_single)]))
    };
    [("insert", n), ("miss", pool)].into_iter().map(&mut time).collect()
}
