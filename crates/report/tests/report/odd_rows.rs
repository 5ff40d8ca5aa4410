//! Saved results can be edited by hand, so any rows at all must give a report.

use bloomlab_report::{Prediction, conclusion, render, render_speed};
use bloomlab_results::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::samples::{self, run};
use crate::{assert_says, text};

const ANALYSES: [Analysis; 9] = {
    use Analysis::*;
    [BestK, Hashes, Layouts, SmallFilters, Overfilling, Deletion, Variants, HashFloor, Promises]
};

fn float() -> impl Strategy<Value = f64> {
    select(vec![
        0.0,
        -1.0,
        5e-324,
        1e-300,
        1e-9,
        0.01,
        0.5,
        1.0,
        10.0,
        1e29,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ])
}

fn integer() -> impl Strategy<Value = u64> {
    select(vec![0, 1, 7, 1000, u64::MAX])
}

prop_compose! {
    fn row()(
        x in [float(), float(), float(), float(), float(), float()],
        n in [integer(), integer(), integer(), integer()],
        has in any::<[bool; 9]>(),
        backend in select(vec!["", "standard", "mine"]),
        model in select(vec!["exact", "exact-set", "fingerprint"]),
        verdict in select(vec![Verdict::Matches, Verdict::Worse, Verdict::Better, Verdict::Inconclusive, Verdict::Broken]),
        target_met in proptest::option::of(select(vec![TargetMet::Yes, TargetMet::No, TargetMet::Unknown])),
    ) -> Row {
        let k = has[4].then_some(n[2] as u32);
        Row {
            asked: Asked {
                backend: backend.into(), hash: has[5].then(|| format!("h{}", n[3])), n: n[0], k, fpr: has[1].then_some(x[5]),
                capacity: has[2].then_some(n[2]), delete: has[3].then_some(n[3]), delete_absent: has[6].then_some(n[1]),
                ..Asked::default()
            },
            built: Built { m: n[1], k, bits_per_key: x[4], hash_bits: Some(n[1] as u32), fill: None },
            theory: Predicted {
                model: model.into(), fpr: x[3], expected_fpr: x[0], textbook_fpr: Some(x[5]),
                narrow_hash_fpr: has[0].then_some(x[4]), fnr: None,
            },
            counted: Counted {
                false_positives: n[3], fpr: x[0], fnr: x[5], trials: n[2], refused: if has[7] { n[1] } else { 0 },
                failed_builds: if has[8] { n[0] } else { 0 }, traffic_fpr: has[8].then_some(x[1]), ..Counted::default()
            },
            judged: Judged {
                verdict, target_met, fpr_low: x[1], fpr_high: x[2], queries_needed: Some(x[1]), fill_fpr: Some(x[2]),
                ..Judged::default()
            },
            ..Row::default()
        }
    }
}

prop_compose! {
    fn chart()(
        kind in select(vec![ChartKind::Rate, ChartKind::BestK, ChartKind::HeatMap, ChartKind::FalseNegatives, ChartKind::Target, ChartKind::TradeOff, ChartKind::Growth]),
        axes in proptest::array::uniform3(proptest::option::of(select(vec![
            Axis::Label, Axis::Backend, Axis::N, Axis::M, Axis::BitsPerKey, Axis::Fpr, Axis::K, Axis::Load, Axis::Delete,
        ]))),
    ) -> ChartSpec {
        ChartSpec { kind, x: axes[0], series: axes[1], panels: axes[2], ..ChartSpec::default() }
    }
}

prop_compose! {
    fn timing()(
        x in [float(), float(), float(), float()],
        n in [integer(), integer()],
        operation in select(vec![Operation::Miss, Operation::Hash]),
        study in proptest::option::of(select(vec![Study::Size, Study::HashCost, Study::Threads, Study::Frontier])),
    ) -> SpeedRow {
        SpeedRow {
            n: n[0], m: n[1], threads: n[1] as usize, ns_low: x[1], theory_fpr: x[2], key_bytes: x[3], operation, study,
            ..samples::timing("standard", 1, x[0])
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_rows_give_a_report(rows in prop::collection::vec(row(), 0..6), charts in prop::collection::vec(chart(), 0..3)) {
        let mut run = run("odd", None);
        (run.experiment.analysis, run.experiment.charts) = (ANALYSES.into(), charts);
        // A formula as odd as the rows, which some of them agree with.
        let theory = |asked: &Asked| {
            let row = rows.iter().find(|row| row.asked.n >= asked.n)?;
            Some(Prediction { m: row.built.m, k: row.built.k, fpr: row.theory.fpr })
        };
        let files = render(&run, &rows, &theory).unwrap();
        prop_assert!(!text(&files, "README.md").contains("NaN"));
    }

    #[test]
    fn any_rows_give_a_conclusion(runs in prop::collection::vec((prop::collection::vec(row(), 0..12), select(&ANALYSES)), 50)) {
        for (rows, analysis) in runs {
            let answer = conclusion(&run("odd", Some(analysis)), &rows);
            prop_assert!(answer.ends_with('.') && !answer.contains("NaN") && answer.split(". ").count() <= 3, "{answer}");
        }
    }

    #[test]
    fn any_timings_give_a_report(rows in prop::collection::vec(timing(), 0..8)) {
        render_speed(&samples::speed().0, &rows).unwrap();
    }
}

#[test]
fn a_huge_run_is_cut_and_says_so() {
    let base = samples::measured(samples::cell("standard", 1000, 10.0, 7), 1.0);
    let row = |i: u64| {
        let mut row = samples::hashed(base.clone(), &format!("hash-{}", i / 5));
        (row.asked.backend, row.asked.n) = (format!("backend-{}", i / 5), 1000 + i % 5);
        row.judged.verdict = if i == 19_999 { Verdict::Worse } else { Verdict::Matches };
        row
    };
    let mut run = run("huge", None);
    run.experiment.analysis = ANALYSES.into();
    let files = render(&run, &(0..20_000).map(row).collect::<Vec<_>>(), &|_| None).unwrap();
    let page = text(&files, "README.md");
    assert_says(
        page,
        &["shows 200 of 20,000 rows", ">20000 | backend-3999 |", "The charts leave out"],
    );
    assert!(files.len() == 4 && page.len() < 100_000);
}
