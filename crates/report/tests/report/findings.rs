use bloomlab_report::render_speed;
use bloomlab_results::{Analysis, Diagnosis, Row, Verdict};

use crate::samples::{self, cell, losing, measured, run};
use crate::{assert_says, readme, section, text};

/// The findings and the recommendation of an analysis.
fn conclusions(analysis: Analysis, rows: &[Row]) -> (String, String) {
    let page = readme(&run("test", Some(analysis)), rows);
    (section(&page, "Findings").into(), section(&page, "Recommendation").into())
}

#[test]
fn best_k_keeps_theory_and_measurement_apart() {
    let (found, advice) = conclusions(Analysis::BestK, &samples::best_k());
    assert_says(
        &found,
        &[
            "| 12 bits per key | 8.3 | 8 (0.314%)",
            "another k beats theory's best in 6 of 30 sweeps of k (masked-multiply)",
        ],
    );
    assert_says(
        &advice,
        &[
            "For independent, seeded-string, double-hashing and simd-blocked, use k",
            "by formula for masked-multiply",
        ],
    );
}

#[test]
fn a_hash_with_an_inconclusive_cell_is_neither_chosen_nor_avoided() {
    let (found, advice) = conclusions(Analysis::Hashes, &samples::hashes());
    assert_says(
        &found,
        &[
            "identity fails on sequential and strided keys",
            "siphash13 (16 match and 2 inconclusive)",
        ],
    );
    assert_says(
        &advice,
        &["Choose from seahash and xxh3,", "mix64 (4 key sets)", "Avoid identity, fnv1a and java"],
    );
    assert!(!advice.contains("siphash13"));
}

#[test]
fn layouts_are_ranked_by_the_memory_for_a_rate() {
    let (found, advice) = conclusions(Analysis::Layouts, &samples::layouts());
    assert_says(
        &found,
        &[
            "about 9.59 bits per key (standard and double-hashing)",
            "less than 6.64",
            "| simd-blocked | 10.5 |",
        ],
    );
    assert_says(&advice, &["consider fuse8 and fuse16"]);
}

#[test]
fn small_filters_show_where_formulas_fail() {
    let (found, advice) = conclusions(Analysis::SmallFilters, &samples::small_filters());
    assert_says(
        &found,
        &[
            "double-hashing fails in 6 of 8 cells, at sizes up to n = 300",
            "textbook formula at sizes up to n = 10.",
        ],
    );
    assert_says(&advice, &["choose from independent and standard"]);
}

#[test]
fn overfilling_finds_the_load_at_which_the_target_is_lost() {
    let (found, _) = conclusions(Analysis::Overfilling, &samples::overfilling());
    assert_says(
        &found,
        &["met at every load run up to 1×", "missed at 1.25×", "With 4 times the planned keys"],
    );
}

#[test]
fn deletion_is_advised_only_where_nothing_was_lost() {
    let (found, advice) = conclusions(Analysis::Deletion, &samples::deletion());
    assert_says(
        &found,
        &["deleting 50,000 of 100,000 keys lost 71.0%", "counting lost no members"],
    );
    assert_says(&advice, &["use counting,", "Never delete from standard"]);
}

#[test]
fn variants_give_the_share_of_keys_lost() {
    let (found, advice) = conclusions(Analysis::Variants, &samples::variants());
    assert_says(
        &found,
        &["tutorial-int (as published) loses 75.0%", "tutorial-bitmap (as published) loses 12.5%"],
    );
    assert_says(&advice, &["Choose from bitmap (as meant) at 512 MiB (exact) and simd-blocked"]);
    assert!(!advice.contains("standard"), "its only cell is inconclusive");
}

#[test]
fn a_narrow_hash_has_its_floor_stated() {
    let (found, advice) = conclusions(Analysis::HashFloor, &samples::hash_floor());
    assert_says(&found, &["floor of 2.30% at n = 100M", "xxh3 still matches theory at n = 100M"]);
    assert_says(&advice, &["such as xxh3."]);
}

#[test]
fn a_filter_can_match_its_formula_and_miss_its_target() {
    let (found, advice) = conclusions(Analysis::Promises, &samples::promises());
    assert_says(
        &found,
        &["3 of 5 filters: guava, spark and parquet", "against its own formula: 20 match"],
    );
    assert_says(
        &advice,
        &["prefer rocksdb and redis", "With parquet, work out", "With guava and spark, measure"],
    );
}

#[test]
fn nothing_is_chosen_from_broken_or_inconclusive_rows() {
    let broken: fn(Row) -> Row = |row| losing(row, 0.5);
    let undecided =
        |row| Row { verdict: Verdict::Inconclusive, false_negatives: 0, target_met: None, ..row };
    for (run, rows) in
        samples::all().into_iter().filter(|(run, _)| !run.experiment.analysis.is_empty())
    {
        for spoil in [broken, undecided] {
            let page = readme(&run, &rows.iter().cloned().map(spoil).collect::<Vec<_>>());
            let advice = section(&page, "Recommendation").to_lowercase();
            for verb in ["choose from", "prefer", "consider", ", use ", "use a hash"] {
                assert!(!advice.contains(verb), "{}: {advice}", run.experiment.name);
            }
        }
    }
}

#[test]
fn no_hits_are_cited_as_a_bound_with_what_a_verdict_would_take() {
    let row = Row { these_keys_only: true, ..measured(cell("standard", 1000, 100.0, 20), 1.0) };
    let page = readme(&run("test", None), &[row]);
    assert_says(
        section(&page, "Findings"),
        &["fill only", "A verdict would take about", "neither a pass nor a failure"],
    );
    assert_says(
        section(&page, "Cite this"),
        &["&lt; 4.93e-9 (95% upper bound", "these keys only", "bloomlab 0.1.0", "0123456789abcdef"],
    );
}

#[test]
fn a_diagnosis_comes_with_evidence_and_remedy() {
    let row = Row {
        diagnosis: Some(Diagnosis::NarrowHash),
        evidence: Some("more bits did not help".into()),
        remedy: Some("use a wider hash".into()),
        ..measured(cell("leveldb", 1000, 10.0, 7), 3.0)
    };
    let page = readme(&run("test", None), &[row]);
    assert_says(
        section(&page, "Diagnoses"),
        &["leveldb: narrow-hash", "Evidence: more bits did not help.", "Remedy: use a wider hash."],
    );
}

#[test]
fn timings_that_overlap_are_too_close_to_call() {
    let (run, _) = samples::speed();
    let rows = [("a", 2.0), ("b", 2.05), ("c", 9.0)]
        .map(|(backend, ns)| samples::timing(backend, 1000, ns));
    let files = render_speed(&run, &rows).unwrap();
    assert_says(
        text(&files, "README.md"),
        &["a has the lowest median", "overlapping quartiles: b (", "The slowest, c ("],
    );
}
