//! Made-up rows in the shape of each built-in experiment, with faults planted at known places.

use bloomlab_results::*;
use bloomlab_theory::{Confidence, Counts, Formula, Model, with_hash_floor};

/// A run with one analysis or none.
pub fn run(name: &str, analysis: Option<Analysis>) -> Run {
    let experiment = Experiment {
        name: name.into(),
        title: format!("Sample: {name}"),
        question: "What do made-up rows look like?".into(),
        seed: 1,
        analysis: analysis.into_iter().collect(),
        ..Experiment::default()
    };
    let notes =
        [("fuse8", Changes::None), ("fuse16", Changes::None), ("counting", Changes::Deletes)].map(
            |(name, changes)| BackendNote {
                name: name.into(),
                about: "A filter".into(),
                changes,
                ..BackendNote::default()
            },
        );
    Run {
        program_version: "0.1.0".into(),
        origin: Origin::BuiltIn,
        experiment,
        backends: notes.into(),
        cells: 100,
        results_digest: "0123456789abcdef".repeat(4),
        ..Run::default()
    }
}

/// The row after a change.
pub fn with(mut row: Row, change: impl FnOnce(&mut Row)) -> Row {
    change(&mut row);
    row
}

/// A cell with its theory and no measurement.
pub fn cell(backend: &str, n: u64, bits_per_key: f64, k: u32) -> Row {
    let (model, memory_per_slot) = match backend {
        "simd-blocked" | "parquet" => (Model::SplitBlock { block_bits: 32 * u64::from(k) }, 1),
        "cache-blocked" => (Model::Blocked { block_bits: 512 }, 1),
        "register-blocked" => (Model::Blocked { block_bits: 64 }, 1),
        "counting" => (Model::Exact, 4),
        _ => (Model::Exact, 1),
    };
    let m = ((n as f64 * bits_per_key) as u64).next_multiple_of(model.block_bits().unwrap_or(1));
    let rate = |model| Formula::new(model, m / memory_per_slot, k).rate(n);
    Row {
        asked: Asked {
            backend: backend.into(),
            hash: Some("xxh3".into()),
            keys: "url".into(),
            n,
            bits_per_key: Some(bits_per_key),
            ..Asked::default()
        },
        built: Built { m, k: Some(k), bits_per_key: m as f64 / n as f64, ..Built::default() },
        theory: Predicted {
            model: model.name().into(),
            fpr: rate(model),
            expected_fpr: rate(model),
            textbook_fpr: Some(rate(Model::Textbook)),
            ..Predicted::default()
        },
        ..Row::default()
    }
}

/// A static filter, which has one size for its keys.
pub fn fuse(bits: u8) -> Row {
    let mut row = cell(&format!("fuse{bits}"), 100_000, 1.1875 * f64::from(bits), 3);
    let fpr = (-f64::from(bits)).exp2();
    row.theory =
        Predicted { model: "fingerprint".into(), fpr, expected_fpr: fpr, ..Predicted::default() };
    (row.asked.bits_per_key, row.built.k) = (None, None);
    row
}

/// The cell as if it had measured `factor` times its theory, give or take a little.
pub fn measured(row: Row, factor: f64) -> Row {
    let phase = row.built.m + u64::from(row.built.k.unwrap_or(3)) + row.asked.backend.len() as u64;
    let rate = row.theory.fpr * factor * (1.0 + 0.008 * (phase as f64).sin());
    reading(row, rate)
}

/// The cell as if it had measured this rate.
pub fn reading(row: Row, rate: f64) -> Row {
    let theory = row.theory.fpr;
    let queries = (4e4 / theory).min(2e9) as u64;
    let hits = ((queries as f64 * rate).round() as u64).min(queries);
    let counts = Counts { trials: 1, queries_per_trial: queries, hits, hits_squared: 0 };
    let interval = Confidence::for_cells(100).interval(counts, theory, 0.0);
    let verdict = interval.verdict(theory);
    let fpr = hits as f64 / queries as f64;
    Row {
        counted: Counted { trials: 32, queries, false_positives: hits, fpr, ..row.counted },
        judged: Judged {
            fpr_low: interval.low,
            fpr_high: interval.high,
            verdict,
            target_met: row.asked.fpr.map(|target| interval.meets(target)),
            fill_fpr: Some(theory),
            queries_needed: (verdict == Verdict::Inconclusive).then(|| 2e4 / theory),
            ..row.judged
        },
        ..row
    }
}

/// The row as if it had lost a share of its members.
pub fn losing(mut row: Row, fnr: f64) -> Row {
    if fnr > 0.0 {
        row.judged.verdict = Verdict::Broken;
    }
    (row.counted.fnr, row.counted.false_negatives) = (fnr, (fnr * row.asked.n as f64) as u64);
    row
}

/// The cell with another hash.
pub fn hashed(row: Row, hash: &str) -> Row {
    with(row, |row| row.asked.hash = Some(hash.into()))
}

fn pairs<A: Copy, B: Copy>(a: &[A], b: &[B]) -> Vec<(A, B)> {
    a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).collect()
}

const FIVE: [&str; 5] =
    ["independent", "seeded-string", "masked-multiply", "double-hashing", "simd-blocked"];

pub fn n_sweep() -> Vec<Row> {
    let row = |(backend, n): (&str, u64)| {
        let mut row = cell(backend, n, f64::from(1 << 20) / n as f64, 6);
        (row.asked.m, row.asked.bits_per_key, row.asked.k) = (Some(1 << 20), None, Some(6));
        let floor = if backend == "seeded-string" { n as f64 / 4e9 / row.theory.fpr } else { 0.0 };
        measured(row, if backend == "masked-multiply" { 40.0 } else { 1.0 + floor })
    };
    pairs(&FIVE, &[2_000, 5_000, 10_000, 20_000, 50_000, 100_000, 200_000])
        .into_iter()
        .map(row)
        .collect()
}

pub fn best_k() -> Vec<Row> {
    let ks: Vec<u32> = (1..=16).collect();
    let row = |((backend, bits), k): ((&str, f64), u32)| {
        let factor = if backend == "masked-multiply" {
            1.6f64.powi(k as i32 - 1).min(bits * bits / 8.0)
        } else {
            1.0
        };
        measured(with(cell(backend, 100_000, bits, k), |row| row.asked.k = Some(k)), factor)
    };
    pairs(&pairs(&FIVE, &[4.0, 6.0, 8.0, 12.0, 16.0, 20.0]), &ks).into_iter().map(row).collect()
}

pub fn hashes() -> Vec<Row> {
    let hashes =
        ["seahash", "xxh3", "murmur3-32", "siphash13", "fnv1a", "java", "mix64", "identity"];
    let keys = [
        "random-u64",
        "sequential",
        "strided",
        "snowflake",
        "url",
        "email",
        "uuid",
        "prefixed",
        "cjk",
    ];
    let row = |((backend, hash), set): ((&str, &str), &str)| {
        let factor = match (hash, set) {
            ("mix64" | "identity", "url" | "email" | "uuid" | "prefixed" | "cjk") => return None,
            ("identity", "sequential" | "strided") => 120.0,
            ("java", "cjk") => 14.0,
            ("java", "prefixed") => 0.0,
            ("fnv1a", "sequential") => 2.6,
            ("fnv1a", "prefixed") => 1.3,
            ("siphash13", "cjk") => 1.05,
            _ => 1.0,
        };
        let mut row = hashed(cell(backend, 100_000, 10.0, 7), hash);
        row.built.hash_bits = Some(if hash == "murmur3-32" { 32 } else { 64 });
        row.asked.keys = set.into();
        Some(measured(row, factor))
    };
    pairs(&pairs(&["standard", "cache-blocked"], &hashes), &keys)
        .into_iter()
        .filter_map(row)
        .collect()
}

pub fn layouts() -> Vec<Row> {
    let backends = [
        "standard",
        "double-hashing",
        "simd-blocked",
        "cache-blocked",
        "register-blocked",
        "counting",
    ];
    let best = |(backend, bits)| {
        (1..=16)
            .map(|k| cell(backend, 100_000, bits, k))
            .min_by(|a, b| a.theory.fpr.total_cmp(&b.theory.fpr))
    };
    let sized = pairs(&backends, &[4.0, 6.0, 8.0, 10.0, 12.0, 16.0, 20.0, 24.0])
        .into_iter()
        .filter_map(best);
    let fuse = [fuse(8), fuse(16)];
    sized.chain(fuse).map(|row| measured(row, 1.0)).collect()
}

pub fn small_filters() -> Vec<Row> {
    let row = |(backend, n): (&str, u64)| {
        let row = cell(backend, n, 12.0, 8);
        let excess = if backend == "double-hashing" {
            1.0 / (row.built.m as f64 * row.theory.fpr)
        } else {
            0.0
        };
        measured(row, 1.0 + excess)
    };
    pairs(&["independent", "double-hashing", "standard"], &[1, 3, 10, 30, 100, 300, 1000, 3000])
        .into_iter()
        .map(row)
        .collect()
}

/// A cell that was sized for a rate.
pub fn promised(row: Row, target: f64) -> Row {
    with(row, |row| (row.asked.fpr, row.asked.bits_per_key) = (Some(target), None))
}

pub fn overfilling() -> Vec<Row> {
    let row = |((backend, bits), load): ((&str, f64), f64)| {
        let row = promised(cell(backend, (load * 1e5) as u64, bits / load, 7), 0.01);
        measured(with(row, |row| row.asked.capacity = Some(100_000)), 1.0)
    };
    pairs(
        &[("standard", 9.6), ("simd-blocked", 10.5)],
        &[0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0],
    )
    .into_iter()
    .map(row)
    .collect()
}

pub fn deletion() -> Vec<Row> {
    let row = |((backend, bits), deleted): ((&str, f64), u64)| {
        let x = if backend == "counting" { 0.0 } else { 49.0 * deleted as f64 / 1e6 };
        let mut row = cell(backend, 100_000, bits, 7);
        (row.asked.delete, row.theory.fnr) = (Some(deleted), Some(x / (1.0 + x)));
        losing(measured(row, 1.0), x / (1.0 + x))
    };
    pairs(
        &[("standard", 10.0), ("counting", 40.0)],
        &[0, 1000, 5000, 10_000, 20_000, 35_000, 50_000],
    )
    .into_iter()
    .map(row)
    .collect()
}

pub fn variants() -> Vec<Row> {
    let labelled = |label: &str, row| with(row, |row| row.asked.label = Some(label.into()));
    let exact = |backend| {
        let mut row = cell(backend, 100_000, 42_949.0, 1);
        row.theory = Predicted { model: "exact-set".into(), ..Predicted::default() };
        (row.asked.hash, row.asked.bits_per_key) = (None, None);
        (row.counted.queries, row.judged.verdict) = (1_000_000, Verdict::Matches);
        row
    };
    vec![
        labelled("as published", losing(exact("tutorial-bitmap"), 0.125)),
        labelled(
            "as published",
            losing(measured(cell("tutorial-int", 100_000, 335.0, 3), 5000.0), 0.75),
        ),
        labelled("as meant", exact("bitmap")),
        labelled("as meant", measured(cell("masked-multiply", 100_000, 335.0, 3), 4000.0)),
        labelled("done right", measured(cell("standard", 100_000, 335.0, 6), 1.0)),
        labelled("done right", measured(cell("simd-blocked", 100_000, 16.0, 8), 1.0)),
    ]
}

pub fn hash_floor() -> Vec<Row> {
    let row = |(hash, n): (&str, u64)| {
        let mut row = hashed(cell("standard", n, 16.0, 11), hash);
        let narrow = (hash == "murmur3-32").then(|| with_hash_floor(row.theory.fpr, n, 32.0));
        let factor = narrow.map_or(1.0, |p| p / row.theory.fpr);
        (row.theory.narrow_hash_fpr, row.built.hash_bits) = (narrow, narrow.map(|_| 32));
        measured(row, factor)
    };
    pairs(&["murmur3-32", "xxh3"], &[10_000, 100_000, 1_000_000, 10_000_000, 100_000_000])
        .into_iter()
        .map(row)
        .collect()
}

pub fn promises() -> Vec<Row> {
    let sizes: Vec<u64> = [0]
        .into_iter()
        .chain(2..=48)
        .map(|i| 10f64.powf(f64::from(i) / 8.0).round() as u64)
        .collect();
    let row = |((backend, target), n): ((&str, f64), u64)| {
        let bits = -1.45 * f64::log2(target);
        let row = match backend {
            "parquet" => cell(
                backend,
                n,
                ((n as f64 * bits) as u64).next_power_of_two() as f64 / n as f64,
                8,
            ),
            _ if ![1, 10, 100, 1000, 10_000, 100_000, 1_000_000].contains(&n) => return None,
            _ => cell(backend, n, bits + 64.0 / n as f64, -f64::log2(target).round() as u32),
        };
        let excess = if ["guava", "spark"].contains(&backend) {
            0.5 / (row.built.m as f64 * row.theory.fpr)
        } else {
            0.0
        };
        Some(measured(promised(row, target), 1.0 + excess))
    };
    pairs(&pairs(&["guava", "spark", "parquet", "rocksdb", "redis"], &[1e-2, 1e-4]), &sizes)
        .into_iter()
        .filter_map(row)
        .collect()
}

/// A timing with tight quartiles.
pub fn timing(backend: &str, n: u64, ns_per_key: f64) -> SpeedRow {
    SpeedRow {
        backend: backend.into(),
        hash: Some("mix64".into()),
        keys: "random-u64".into(),
        n,
        m: 10 * n,
        k: Some(7),
        operation: Operation::Miss,
        mode: Mode::Batch,
        ns_per_key,
        ns_low: 0.97 * ns_per_key,
        ns_high: 1.04 * ns_per_key,
        spread: 0.07,
        repeats: 9,
        pool: 65_536,
        threads: 1,
        key_bytes: 8.0,
        theory_fpr: 0.01,
        study: None,
        cpu: "Example CPU".into(),
        simd: "avx2".into(),
        pages: "madvise".into(),
    }
}

pub fn speed() -> (Run, Vec<SpeedRow>) {
    let machine = Machine {
        cpu: "Example CPU".into(),
        cores: 2,
        simd: "avx2".into(),
        pages: "madvise".into(),
        caches: vec![48 << 10, 2 << 20, 32 << 20],
        noise: None,
    };
    let backends = [("standard", 4.0), ("simd-blocked", 1.0), ("cache-blocked", 2.0)];
    let mut rows = Vec::new();
    for ((backend, base), step) in pairs(&backends, &[0u32, 1, 2, 3, 4]) {
        let sized = |mode, cost: f64| SpeedRow {
            mode,
            study: Some(Study::Size),
            ..timing(
                backend,
                10u64.pow(4 + step),
                base * cost * (1.0 + 0.2 * f64::from(step * step)),
            )
        };
        rows.extend([sized(Mode::Batch, 1.0), sized(Mode::Single, 3.0)]);
        let k = 4 + step;
        rows.push(SpeedRow {
            k: Some(k),
            theory_fpr: cell(backend, 1_000_000, 10.0, k).theory.fpr,
            study: Some(Study::Frontier),
            ..timing(backend, 1_000_000, base * f64::from(k) / 4.0)
        });
        let hash = Some(["xxh3", "seahash", "siphash13"][base as usize / 2].into());
        let key_bytes = f64::from(8 << step);
        rows.push(SpeedRow {
            hash,
            key_bytes,
            operation: Operation::Hash,
            study: Some(Study::HashCost),
            ..timing("", 0, base * (1.0 + key_bytes / 16.0))
        });
    }
    for ((backend, base), threads) in pairs(&backends, &[1, 2]) {
        rows.push(SpeedRow {
            threads,
            study: Some(Study::Threads),
            ..timing(backend, 1_000_000, base / (0.1 + 0.9 * threads as f64))
        });
    }
    rows.extend(backends.map(|(backend, base)| timing(backend, 50_000, base)));
    (Run { kind: RunKind::Speed { machine }, ..run("speed", None) }, rows)
}

/// Every accuracy sample with its run.
pub fn all() -> Vec<(Run, Vec<Row>)> {
    use Analysis::*;
    vec![
        (run("n-sweep", None), n_sweep()),
        (run("best-k", Some(BestK)), best_k()),
        (run("hashes", Some(Hashes)), hashes()),
        (run("layouts", Some(Layouts)), layouts()),
        (run("small-filters", Some(SmallFilters)), small_filters()),
        (run("overfilling", Some(Overfilling)), overfilling()),
        (run("deletion", Some(Deletion)), deletion()),
        (run("variants", Some(Variants)), variants()),
        (run("hash-floor", Some(HashFloor)), hash_floor()),
        (run("promises", Some(Promises)), promises()),
    ]
}
