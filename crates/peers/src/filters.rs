//! Inserts and lookups of each library, on the same keys, memory and k, in interleaved repeats.

use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use bloomlab_keys::{KeyBuf, KeySet, Source};

use crate::page::{Page, number};
use crate::worker::avx2;
use crate::{Programs, median};

const SIZES: [u64; 5] = [10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Each layout, and its bits per key for a rate near 1%.
const LAYOUTS: [(&str, f64); 2] = [("standard", 9.6), ("simd-blocked", 10.5)];

struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// A filter outside these was not built as it was meant to be.
    rates: Range<f64>,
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
        let rates = match layout {
            "cuckoo" => 0.02..0.04,
            "ribbon" | "fuse8" => 0.0027..0.0055,
            _ => 0.007..0.014,
        };
        Ok(Self { process, input, output: BufReader::new(output), rates })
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
            operation == "insert" || self.rates.contains(&rate),
            "a worker's rate is {rate}, and not in {:?}",
            self.rates
        );
        Ok(spent.parse()?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn compare(programs: &Programs, page: &mut Page) -> Result<()> {
    page.paragraph(
        "Nanoseconds for each key, and how many times as fast bloomlab is. The Rust crates are \
         fastbloom and sbbf-rs. \"AVX2\" is bloomlab's batch held to that level, whatever Boost uses.",
    );
    let times =
        ["Layout", "Operation", "n", "Batch", "AVX2", "Single", "Rust crate", "Boost.Bloom"];
    page.headings(
        2,
        &[&times[..], &["Batch vs Rust", "Batch vs Boost", "AVX2 vs Boost", "Single vs Rust"]]
            .concat(),
    );
    let calls = [
        (OURS, "batch"),
        (AVX2, "batch"),
        (OURS, "single"),
        (RUST, "single"),
        (BOOST, "batch"),
        (BOOST, "single"),
    ];
    let mut ratios = Vec::new();
    for (layout, bits_per_key) in LAYOUTS {
        for n in SIZES {
            let mut contest = Contest::new(programs, layout, n, bits_per_key)?;
            for operation in ["insert", "miss"] {
                let [batch, avx2, single, rust, boost, boost_single] =
                    contest.time(operation, calls)?;
                let boost = boost.min(boost_single);
                let row = [rust / batch, boost / batch, boost / avx2, rust / single];
                let cells = [batch, avx2, single, rust, boost].into_iter().chain(row).map(number);
                page.row(
                    [layout.into(), operation.into(), format!("{n:e}")].into_iter().chain(cells),
                );
                ratios.push(row);
            }
        }
    }
    let column = |at: usize| ratios.iter().map(move |row| row[at]);
    let mean = |at| (column(at).map(f64::ln).sum::<f64>() / ratios.len() as f64).exp();
    let least = |at| column(at).fold(f64::INFINITY, f64::min);
    for (name, values) in
        [("Geometric mean", [0, 1, 2, 3].map(mean)), ("Least", [0, 1, 2, 3].map(least))]
    {
        let blanks = times[1..].iter().map(|_| String::new());
        page.row([name.into()].into_iter().chain(blanks).chain(values.map(number)));
    }
    Ok(())
}

pub fn compare_families(programs: &Programs, page: &mut Page) -> Result<()> {
    page.paragraph("Nanoseconds for each key, with fingerprints of 8 bits, and how many times as fast bloomlab's batches are.");
    page.headings(3, &["Family", "Crate", "Operation", "n", "bloomlab", "Crate", "Ratio"]);
    let programs = Programs { boost: None, ..*programs };
    for (family, name) in [("cuckoo", "cuckoofilter"), ("ribbon", "pleat"), ("fuse8", "xorf")] {
        // `cuckoofilter` rounds up to a power of two, so these fill it as far as ours.
        for n in [1 << 17, 1 << 20, 1 << 24].map(|slots| slots * 95 / 100) {
            let mut contest = Contest::new(&programs, family, n, 0.0)?;
            for operation in ["insert", "miss"] {
                let [ours, theirs] = contest.time(operation, [(OURS, "batch"), (RUST, "batch")])?;
                let case = [family.into(), name.into(), operation.into(), format!("{n:.1e}")];
                page.row(case.into_iter().chain([ours, theirs, theirs / ours].map(number)));
            }
        }
    }
    Ok(())
}

const OURS: usize = 0;
const AVX2: usize = 1;
const RUST: usize = 2;
const BOOST: usize = 3;

/// A worker for each library that can run here, with the same keys.
struct Contest {
    workers: Vec<Option<Worker>>,
    n: u64,
    pool: u64,
}

impl Contest {
    fn new(programs: &Programs, layout: &str, n: u64, bits_per_key: f64) -> Result<Self> {
        let pool = if n <= 1_000_000 { 1 << 16 } else { 1 << 23 };
        let population = Source::generated(KeySet::parse("random-u64").context("a key set")??)
            .population(n, bloomlab_keys::Absent::Far)?;
        let (draw, mut members, mut probes) =
            (population.draw(1, 0), KeyBuf::default(), KeyBuf::default());
        let keys = [draw.members(0..n, &mut members), draw.probes(0..pool, &mut probes)]
            .map(|keys| keys.as_ints().unwrap_or_default());
        let sizes = [((n as f64 * bits_per_key) as u64).next_multiple_of(256), n, pool];

        let own = std::env::current_exe()?;
        let libraries = [
            (own.to_str(), "bloomlab"),
            (own.to_str().filter(|_| avx2().is_some()), "bloomlab-avx2"),
            (Some(programs.native), "rust"),
            (programs.boost, "boost"),
        ];
        let start = |(program, library): (Option<&str>, _)| {
            program.map(|program| Worker::start(program, library, layout, sizes, keys)).transpose()
        };
        Ok(Self { workers: libraries.into_iter().map(start).collect::<Result<_>>()?, n, pool })
    }

    /// The median time of each worker's call.
    fn time<const N: usize>(
        &mut self,
        operation: &str,
        calls: [(usize, &str); N],
    ) -> Result<[f64; N]> {
        let keys = if operation == "insert" { self.n } else { self.pool };
        let mut samples = calls.map(|_| Vec::new());
        for _ in 0..if self.n > 10_000_000 { 3 } else { 7 } {
            for (&(worker, mode), samples) in calls.iter().zip(&mut samples) {
                let worker = self.workers[worker].as_mut();
                samples.push(worker.map_or(Ok(f64::NAN), |it| it.sample(operation, mode, keys))?);
            }
        }
        Ok(samples.map(median))
    }
}
