//! What each kind of row shows in a terminal.

use bloomlab_harness::EXEC_BACKEND;
use bloomlab_lab::{Estimate, Measured};
use bloomlab_notation::show::{bytes, count, rate, ratio};
use bloomlab_report::format::{interval, measured};
use bloomlab_results::{Absent, KeyType, Limit, PYTHON, Row, Run, SpeedRow, TargetMet, Verdict};
use itertools::Itertools;

pub use crate::layout::{Column, paragraph, table};
use crate::spelling::Spelling;

pub fn optional<T>(value: Option<T>, text: impl Fn(T) -> String) -> String {
    value.map(text).unwrap_or_default()
}

/// The conclusion, then the rows, then what a reader needs in order to trust them.
pub fn accuracy(found: &Measured, spelling: Spelling) -> String {
    let rows = &found.rows[..];
    let shows_hash = rows
        .iter()
        .tuple_windows()
        .any(|(a, b)| a.asked.backend == b.asked.backend && a.asked.hash != b.asked.hash)
        || rows.iter().map(|row| &row.asked.hash).all_equal();
    let shows_type = !rows
        .iter()
        .map(|row| (&row.asked.keys, row.asked.key_type))
        .unique()
        .map(|(keys, _)| keys)
        .all_unique()
        || rows.iter().any(|row| !matches!(row.asked.key_type, KeyType::Text | KeyType::Int));
    let shows_absent =
        rows.iter().any(|row| row.counted.absent.is_some_and(|absent| absent != Absent::Far));
    let table = table::<Row>(
        rows,
        &[
            ("backend", &|row| row.asked.backend.clone()),
            ("hash", &|row| row.asked.hash.clone().filter(|_| shows_hash).unwrap_or_default()),
            ("keys", &|row| row.asked.keys.clone()),
            ("as", &|row| optional(shows_type.then_some(row.asked.key_type), |it| it.to_string())),
            ("absent", &|row| {
                optional(row.counted.absent.filter(|_| shows_absent), |it| it.to_string())
            }),
            ("n", &|row| count(row.asked.n)),
            ("sized for", &|row| optional(row.asked.capacity, count)),
            ("bits/key", &|row| {
                optional(Some(row.built.bits_per_key).filter(|&it| it > 0.0), |it| {
                    format!("{it:.2}")
                })
            }),
            ("k", &|row| optional(row.built.k, |k| k.to_string())),
            ("target", &|row| optional(row.asked.fpr, rate)),
            ("deleted", &|row| optional(row.asked.delete, count)),
            ("non-members deleted", &|row| optional(row.asked.delete_absent, count)),
        ],
        &[
            ("measured", &measured),
            ("95% interval", &interval),
            ("theory", &|row| optional(row.theory.rate(), rate)),
            ("ratio", &|row| {
                optional(row.judged.ratio.filter(|_| row.counted.false_positives > 0), ratio)
            }),
            ("verdict", &verdict),
        ],
    );
    let remarks =
        remarks(&found.run, rows, spelling).map(|remark| paragraph(&remark)).collect::<String>();
    let diagnoses = rows.iter().filter_map(|row| {
        let heading = format!("{}: {}", row.name(), row.diagnosed.cause?);
        let lines =
            [Some(&heading), row.diagnosed.evidence.as_ref(), row.diagnosed.remedy.as_ref()];
        Some(lines.into_iter().flatten().map(|line| paragraph(line)).collect())
    });
    let parts = [paragraph(&found.conclusion()), table, remarks].into_iter().chain(diagnoses);
    parts.filter(|part| !part.is_empty()).join("\n")
}

fn verdict(Row { counted, judged, asked, .. }: &Row) -> String {
    let remark = match (judged.verdict, judged.target_met) {
        (Verdict::Broken, _) => format!(", lost {}", rate(counted.fnr)),
        _ if counted.refused > 0 => {
            format!(
                ", refused {}",
                rate(counted.refused as f64 / counted.trials as f64 / asked.n as f64)
            )
        }
        _ if counted.failed_builds > 0 => format!(", {} builds failed", counted.failed_builds),
        (_, Some(TargetMet::No)) => ", misses target".into(),
        (Verdict::Better, _) => " (a warning)".into(),
        (Verdict::Inconclusive | Verdict::Worse, Some(TargetMet::Yes)) => ", meets target".into(),
        (Verdict::Inconclusive, _) => String::new(),
        (_, Some(TargetMet::Unknown)) => ", target unknown".into(),
        _ => String::new(),
    };
    format!("{}{remark}", judged.verdict)
}

fn remarks(run: &Run, rows: &[Row], spelling: Spelling) -> impl Iterator<Item = String> {
    let lone = rows.iter().exactly_one().ok().map(|Row { counted, built, .. }| {
        let [hits, queries, trials] =
            [counted.false_positives, counted.queries, counted.trials].map(count);
        let m = optional(Some(built.m).filter(|&m| m > 0), |m| format!(" m: {} bits.", count(m)));
        format!("False positives: {hits} in {queries} queries. Trials: {trials}.{m}")
    });
    let assumed = run
        .backends
        .iter()
        .filter_map(|note| Some(format!("{} assumes {}.", note.name, note.assumes.as_ref()?)));
    let traffic = rows.iter().filter_map(|row| {
        let (mean, unlucky) = (rate(row.counted.traffic_fpr?), rate(row.judged.traffic_fpr_high?));
        Some(format!(
            "{} passes {mean} of the probe log's lines; an unlucky filter would pass {unlucky}.",
            row.name()
        ))
    });
    let any =
        |is_so: fn(&Row) -> bool, remark: &str| rows.iter().any(is_so).then(|| remark.to_owned());
    let fixed = any(
        |row| row.judged.these_keys_only,
        "With fixed keys and no hash seed there is one trial, and its verdict covers those keys only.",
    );
    let lucky = any(
        |row| row.judged.verdict == Verdict::Better,
        "`better` means that the hash lets a pattern in the keys through. Other keys can make it far worse.",
    );
    let unmodelled = any(
        |row| {
            row.judged.verdict == Verdict::Better
                && [EXEC_BACKEND, PYTHON].contains(&&*row.asked.backend)
                && row.diagnosed.cause.is_none()
        },
        &spelling.spell(
            "If your filter is not one Bloom array, hold it to its target with `model` none.",
        ),
    );
    let limits =
        rows.iter().filter_map(|row| row.judged.limited_by).unique().filter_map(move |limit| {
            let limited = rows.iter().filter(|row| row.judged.limited_by == Some(limit));
            let needed = limited.filter_map(|row| row.judged.queries_needed).reduce(f64::max)?;
            let cure = match limit {
                Limit::Budget => "raise `budget`",
                Limit::Keys => "there are too few keys to probe with, so give more",
                Limit::Trials => "ask for more trials or queries",
                Limit::Spread => return None,
            };
            Some(format!(
                "A verdict would take up to about {needed:.0e} queries: {}.",
                spelling.spell(cure)
            ))
        });
    lone.into_iter()
        .chain(assumed)
        .chain(traffic)
        .chain(fixed)
        .chain(lucky)
        .chain(unmodelled)
        .chain(limits)
}

pub fn speed(rows: &[SpeedRow]) -> String {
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
            ("k", &|row| optional(row.k, |k| k.to_string())),
        ],
        &[
            ("operation", &|row| row.operation.to_string()),
            ("mode", &|row| row.mode.to_string()),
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
