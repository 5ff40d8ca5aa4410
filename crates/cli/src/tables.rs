//! What each kind of row shows in a terminal.

use bloomlab_harness::Estimate;
use bloomlab_report::format::{bytes, count, interval, measured, rate, ratio};
use bloomlab_results::{Row, SpeedRow, TargetMet, Verdict, record};

pub use crate::layout::{Column, paragraph, table};

pub fn optional<T>(value: Option<T>, text: impl Fn(T) -> String) -> String {
    value.map(text).unwrap_or_default()
}

/// Names a cell in a sentence.
pub fn cell_name(row: &Row) -> String {
    let hash = optional(row.hash.as_ref(), |hash| format!(" with {hash}"));
    format!("{}{hash} on {}, n = {}, m = {}, k = {}", row.backend, row.keys, row.n, row.m, row.k)
}

pub fn accuracy(rows: &[Row]) -> String {
    let verdict = |row: &Row| {
        let remark = match (row.verdict, row.target_met) {
            (Verdict::Broken, _) => format!(", lost {}", rate(row.fnr)),
            (_, Some(TargetMet::No)) => ", misses target".into(),
            (Verdict::Inconclusive, Some(TargetMet::Yes)) => ", meets target".into(),
            (Verdict::Inconclusive, _) => String::new(),
            (_, Some(TargetMet::Unknown)) => ", target unknown".into(),
            _ => String::new(),
        };
        format!("{}{remark}", row.verdict.name())
    };
    let mut text = table::<Row>(
        rows,
        &[
            ("backend", &|row| row.backend.clone()),
            ("hash", &|row| {
                optional(row.hash.clone().filter(|_| varies_by_hash(rows)), |hash| hash)
            }),
            ("keys", &|row| row.keys.clone()),
            ("n", &|row| count(row.n)),
            ("bits/key", &|row| format!("{:.2}", row.bits_per_key)),
            ("k", &|row| row.k.to_string()),
            ("target", &|row| optional(row.target_fpr, rate)),
            ("deleted", &|row| optional(row.deleted, count)),
        ],
        &[
            ("measured", &measured),
            ("95% interval", &interval),
            ("theory", &|row| rate(row.theory_fpr)),
            ("ratio", &|row| optional(row.ratio.filter(|_| row.false_positives > 0), ratio)),
            ("verdict", &verdict),
        ],
    );
    let mut remark = |sentence: &str| text += &format!("\n{}", paragraph(sentence));
    if let [row] = rows {
        let [hits, queries, trials, m] =
            [row.false_positives, row.queries, row.trials, row.m].map(count);
        remark(&format!(
            "False positives: {hits} in {queries} queries. Trials: {trials}. m: {m} bits."
        ));
    }
    if rows.iter().any(|row| row.these_keys_only) {
        remark(
            "With fixed keys and no hash seed there is one trial, and its verdict covers those keys only.",
        );
    }
    if let Some(needed) = rows.iter().filter_map(|row| row.queries_needed).reduce(f64::max) {
        remark(&format!(
            "A verdict on every cell would take about {needed:.0e} queries: raise --budget, or give more probes."
        ));
    }
    for (row, diagnosis) in rows.iter().filter_map(|row| Some((row, row.diagnosis?))) {
        text += &format!("\n{}", paragraph(&format!("{}: {}", cell_name(row), diagnosis.name())));
        text.extend(
            [&row.evidence, &row.remedy].into_iter().flatten().map(|sentence| paragraph(sentence)),
        );
    }
    text
}

/// Whether the hash says something that the backend does not: it is shared, or it is an axis.
fn varies_by_hash(rows: &[Row]) -> bool {
    rows.iter().all(|row| row.hash == rows[0].hash)
        || rows
            .windows(2)
            .any(|pair| pair[0].backend == pair[1].backend && pair[0].hash != pair[1].hash)
}

pub fn speed(rows: &[SpeedRow]) -> String {
    let name =
        |row: &SpeedRow, column: &str| record(row)[column].as_str().unwrap_or_default().to_owned();
    table::<SpeedRow>(
        rows,
        &[
            ("CPU", &|row| row.cpu.clone()),
            ("SIMD", &|row| row.simd.clone()),
            ("huge pages", &|row| row.pages.clone()),
            ("backend", &|row| row.backend.clone()),
            ("hash", &|row| row.hash.clone().unwrap_or_default()),
            ("keys", &|row| row.keys.clone()),
            ("n", &|row| count(row.n)),
            ("size", &|row| bytes(row.m / 8)),
            ("k", &|row| row.k.to_string()),
        ],
        &[
            ("operation", &|row| name(row, "operation")),
            ("mode", &|row| name(row, "mode")),
            ("ns/key", &|row| format!("{:.2}", row.ns_per_key)),
            ("spread", &|row| format!("{:.0}%", 100.0 * row.spread)),
        ],
    )
}

pub fn estimates(estimates: &[Estimate]) -> String {
    let span =
        |[low, high]: [String; 2]| if low == high { low } else { format!("{low} to {high}") };
    table::<Estimate>(
        estimates,
        &[],
        &[
            ("experiment", &|plan| plan.experiment.clone()),
            ("cells", &|plan| count(plan.cells as u64)),
            ("queries", &|plan| {
                span([plan.min_queries, plan.max_queries].map(|end| format!("{end:.1e}")))
            }),
            ("memory", &|plan| bytes(plan.memory_bytes)),
            ("estimated time", &|plan| {
                span([plan.min_seconds, plan.max_seconds].map(|end| format!("{end:.1}"))) + " s"
            }),
        ],
    )
}
