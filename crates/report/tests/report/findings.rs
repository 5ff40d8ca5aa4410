use bloomlab_report::{IndexEntry, conclusion, render_index, speed_conclusion};
use bloomlab_results::*;

use crate::samples::{self, cell, hashed, losing, measured, promised, reading, run, with};
use crate::{assert_says, readme, section, text};

fn answer(analysis: Option<Analysis>, rows: &[Row]) -> String {
    conclusion(&run("test", analysis), rows)
}

/// A run whose backends stand for these real systems.
fn of_systems(analysis: Option<Analysis>, systems: &[(&str, &str)]) -> Run {
    let note = |&(name, version): &(&str, &str)| BackendNote {
        name: name.into(),
        matches: Some(version.into()),
        ..BackendNote::default()
    };
    Run { backends: systems.iter().map(note).collect(), ..run("test", analysis) }
}

#[track_caller]
fn assert_never_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(!text.contains(phrase), "{phrase:?} is in:\n{text}");
    }
}

#[test]
fn every_report_opens_with_its_answer_then_a_chart_then_a_few_citable_findings() {
    for (run, rows) in samples::all() {
        let (page, answer) = (readme(&run, &rows), conclusion(&run, &rows));
        let opening = page.split("\n## ").next().unwrap();
        assert!(opening.find(&answer).unwrap() < opening.find("![").unwrap());
        assert_eq!(opening.matches("![").count(), 1);
        assert!((1..=3).contains(&answer.split(". ").count()), "{answer}");
        let found = section(&page, "Findings");
        assert_never_says(&format!("{answer}{found}"), &["cell", "proven", "n/a"]);
        let found: Vec<_> = found.lines().filter(|line| line.starts_with("- ")).collect();
        assert!((1..=5).contains(&found.len()));
        for finding in found {
            assert_says(finding, &["#row-", "SHA-256 0123456789abcdef", "The keys are “"]);
            assert!(finding.contains("95%") || finding.contains("exact set"), "{finding}");
        }
    }
}

#[test]
fn a_higher_rate_in_the_same_memory_is_never_preferred() {
    let rows = [("seeded-string", 0.000668), ("standard", 0.000579), ("simd-blocked", 0.00133)]
        .map(|(backend, rate)| reading(cell(backend, 100_000_000, 16.0, 8), rate));
    assert_says(
        &answer(Some(Analysis::Variants), &rows),
        &[
            "In 191 MiB",
            "standard is the most accurate, with 0.0579%",
            "simd-blocked gives 2.32 times",
        ],
    );
    // The one that follows its formula is still the worse filter.
    let page = readme(&run("test", Some(Analysis::Variants)), &[rows[0].clone(), rows[2].clone()]);
    assert_never_says(&page, &["Use simd-blocked", "simd-blocked is the most"]);
}

#[test]
fn only_real_alternatives_are_compared() {
    let systems = [("rocksdb", "RocksDB 7"), ("spark-v1", "Spark 3.5"), ("spark", "Spark 4.3")];
    let run = of_systems(Some(Analysis::Variants), &systems);
    let rows = [("rocksdb", 9.59, 0.00999), ("spark-v1", 9.6, 0.76), ("spark", 9.9, 0.0086)].map(
        |(backend, bits, rate)| {
            reading(promised(cell(backend, 1_000_000_000, bits, 7), 0.01), rate)
        },
    );
    assert_says(&conclusion(&run, &rows), &["spark-v1 gives 76.0%", "Use spark instead"]);
    assert_never_says(&readme(&run, &rows), &["Use rocksdb", "rocksdb is the"]);
    assert_never_says(&readme(&run, &rows[..2]), &["Use rocksdb", "rocksdb is the"]);
}

#[test]
fn a_static_filter_does_not_replace_one_that_takes_inserts() {
    let rows = [measured(cell("standard", 100_000, 10.0, 7), 3.0), measured(samples::fuse(8), 1.0)];
    assert_never_says(&answer(None, &rows), &["Use fuse8"]);
}

#[test]
fn sizes_that_people_run_lead() {
    let guava = |n, bits, rate| reading(promised(cell("guava", n, bits, 23), 1e-7), rate);
    let rows = [guava(1, 64.0, 0.0144), guava(100, 33.92, 5.59e-5), guava(1000, 33.6, 5.69e-6)];
    let said = answer(Some(Analysis::Promises), &rows);
    assert!(
        said.starts_with(
            "At 1,000 keys, guava gives a false-positive rate of 5.69e-6, 56.9 times the 1e-7 asked for"
        ),
        "{said}"
    );

    let rows = [rows[0].clone(), guava(1_000_000, 36.0, 4e-8)];
    assert_says(
        &answer(None, &rows),
        &["From 1,000 keys up, guava keeps the 1e-7 asked for.", "At 1 key,"],
    );
}

#[test]
fn harm_outranks_the_largest_ratio() {
    let rows =
        [reading(cell("a", 100_000, 40.0, 28), 1e-5), reading(cell("b", 100_000, 10.0, 7), 0.3)];
    assert_says(&answer(None, &rows), &["b gives 30.0%"]);
}

#[test]
fn the_setting_that_separates_failures_from_passes_is_blamed() {
    let row = |hash, factor| measured(hashed(cell("simd-blocked", 30_000, 12.0, 8), hash), factor);
    assert_says(
        &answer(None, &[row("xxh3", 1.0), row("java", 9.0)]),
        &["xxh3 gives the rate that theory predicts; java does not.", "Use xxh3 instead"],
    );
    let on = |keys: &str, row| with(row, |row| row.asked.keys = keys.into());
    assert_says(
        &answer(None, &[on("url", row("java", 1.0)), on("cjk", row("java", 9.0))]),
        &["predicts on url keys, but not on cjk keys."],
    );
}

#[test]
fn the_target_comes_before_theory() {
    let row = |backend, n, bits| measured(promised(cell(backend, n, bits, 8), 0.01), 1.0);
    let mut rows =
        vec![row("parquet", 1000, 16.384), reading(row("parquet", 27_000, 9.709), 0.0146)];
    for n in [1000, 27_000] {
        rows.extend([row("guava", n, 9.8), row("standard", n, 9.8)]);
    }
    assert!(rows.iter().all(|row| row.judged.verdict == Verdict::Matches));
    let run = of_systems(None, &[("parquet", "parquet-java 1"), ("guava", "Guava 33")]);
    let said = conclusion(&run, &rows);
    assert_says(
        &said,
        &[
            "guava and standard keep the 1% asked for; parquet fails at 27,000 keys.",
            "At 27,000 keys, parquet gives 1.46%",
            "because its filter is too small",
        ],
    );
    assert_never_says(&said, &["theory"]);

    let roomy = measured(promised(cell("standard", 1000, 14.0, 8), 0.01), 2.0);
    assert_says(&answer(None, &[roomy]), &["within the 1% asked for but", "times theory"]);
}

#[test]
fn what_a_model_assumes_stands_beside_its_number() {
    let mut run = of_systems(None, &[("rocksdb", "RocksDB 7")]);
    (run.backends[0].assumes, run.backends[0].takes_bits_per_key) =
        (Some("small files".into()), true);
    for factor in [1.0, 2.0] {
        let rows = [measured(promised(cell("rocksdb", 10_000, 10.0, 7), 0.01), factor)];
        let page = readme(&run, &rows);
        for part in
            [&conclusion(&run, &rows), section(&page, "Findings"), section(&page, "Cite this")]
        {
            assert_says(part, &["assuming small files", "by the textbook formula"]);
        }
    }
    let sized_directly = [measured(cell("rocksdb", 10_000, 10.0, 7), 1.0)];
    assert_never_says(&conclusion(&run, &sized_directly), &["textbook"]);
}

#[test]
fn absent_keys_are_named_unless_they_are_far() {
    let row = |absent| {
        with(measured(cell("standard", 10_000, 10.0, 7), 9.0), |row| {
            row.counted.absent = Some(absent)
        })
    };
    assert_says(&answer(None, &[row(Absent::Between)]), &["on keys that lie between its members"]);
    assert_never_says(&answer(None, &[row(Absent::Far)]), &["members"]);
    let page = readme(&run("test", None), &[row(Absent::Next)]);
    assert_says(section(&page, "Keys"), &["url:", "Crawled URLs", "come next after its members"]);
}

#[test]
fn better_than_theory_is_a_warning() {
    let row = |hash, factor| {
        measured(promised(hashed(cell("standard", 30_000, 10.0, 7), hash), 0.01), factor)
    };
    let rows = [row("xxh3", 1.0), row("java", 0.01), row("identity", 50.0)];
    assert_says(
        &answer(None, &rows),
        &["xxh3 keeps", "java depends on the keys' pattern", "Use xxh3"],
    );
    assert_says(&answer(None, &rows[1..2]), &["suspiciously", "Use a hash that mixes well"]);
    assert_never_says(
        &readme(&run("test", None), &rows[1..]),
        &["Use java", "java keeps", "java is the"],
    );
}

#[test]
fn traffic_refusals_and_failed_builds_are_stated() {
    let row = || measured(promised(cell("standard", 10_000, 10.0, 7), 0.01), 1.0);
    let logged = with(row(), |row| {
        (row.counted.traffic_fpr, row.judged.traffic_fpr_high) = (Some(0.52), Some(0.6))
    });
    let page = readme(&run("test", None), &[logged]);
    assert_says(
        section(&page, "Cite this"),
        &["(52.0% of the logged traffic)", "up to 60.0% of it"],
    );

    let full =
        with(row(), |row| (row.asked.capacity, row.counted.refused) = (Some(2500), 32 * 7500));
    assert_says(&answer(None, &[full]), &["refuses 75.0% of the keys", "4 times the planned keys"]);
    let unbuilt = with(row(), |row| row.counted.failed_builds = 3);
    assert_says(&answer(None, &[unbuilt]), &["cannot be built in 3 of 32 attempts"]);
}

#[test]
fn no_hits_are_a_bound_and_only_what_would_help_is_advised() {
    let row = |limit| {
        with(measured(cell("standard", 1000, 100.0, 20), 1.0), |row| {
            (row.judged.these_keys_only, row.judged.limited_by) = (true, Some(limit))
        })
    };
    assert_says(
        &answer(None, &[row(Limit::Budget)]),
        &["under 4.93e-9", "cannot tell", "raise the budget"],
    );
    let page = readme(&run("test", None), &[row(Limit::Keys)]);
    assert_says(
        section(&page, "Cite this"),
        &["more keys", "95% upper bound", "these keys only", "bloomlab 0.1.0"],
    );
    assert_never_says(section(&page, "Findings"), &["budget"]);
}

#[test]
fn nothing_is_chosen_from_broken_or_inconclusive_rows() {
    let broken: fn(Row) -> Row = |row| losing(row, 0.5);
    let undecided = |row| {
        with(row, |row| {
            (row.judged.verdict, row.judged.target_met) = (Verdict::Inconclusive, None);
            row.counted.false_negatives = 0;
        })
    };
    for (run, rows) in samples::all() {
        for spoil in [broken, undecided] {
            let said = conclusion(&run, &rows.iter().cloned().map(spoil).collect::<Vec<_>>());
            assert_never_says(
                &said,
                &["instead:", "is the most", "is the smallest", "keep the", "comes within"],
            );
        }
    }
}

#[test]
fn each_analysis_answers_its_own_question() {
    let expected: [&[&str]; 10] = [
        &["independent", "masked-multiply"],
        &["k = 0.693 times the bits per key, rounded, comes within 5%", "masked-multiply gives"],
        &["identity gives", "murmur3-32 (up to 1.76M keys)", "Use seahash instead"],
        &[
            "is the most accurate for inserts",
            "counting is the most accurate for deletes",
            "fuse8 is the most accurate for a set",
        ],
        &["double-hashing fails at 10 to 300 keys", "Up to 10 keys even a sound filter"],
        &["at 0.25 to 1 times the planned keys, but not at 1.25 to 4 times"],
        &["counting loses no keys", "loses 71.0% of its keys", "Use counting instead"],
        &["tutorial-int loses 75.0% of its keys"],
        // 5% of 4.59e-4 times 2^32.
        &["murmur3-32 fails at 1M to 100M keys", "safe up to about 98,600 keys"],
        &["From 1,000 keys up", "rocksdb and redis keep", "parquet gives"],
    ];
    for ((run, rows), phrases) in samples::all().into_iter().zip(expected) {
        assert_says(&conclusion(&run, &rows), phrases);
    }
}

#[test]
fn the_table_of_hashes_gives_cost_verdict_and_limit() {
    let mut run = run("test", Some(Analysis::Hashes));
    let note = |(name, text_ns): (&str, f64)| HashNote {
        name: name.into(),
        about: String::new(),
        bits: 64,
        mixes_well: true,
        cost: Some(HashCost {
            integer_ns: 1.5,
            text_ns: Some(text_ns),
            machine: "Example CPU".into(),
        }),
    };
    run.hashes = [("seahash", 9.0), ("xxh3", 4.0)].map(note).into();
    let page = readme(&run, &samples::hashes());
    assert_says(
        section(&page, "Side by side"),
        &[
            "on Example CPU",
            "| xxh3 | 1.50 | 4.00 | passes |",
            "1.76M keys",
            "on sequential and strided keys",
        ],
    );
    assert_says(section(&page, "Cite this"), &["Use xxh3 instead"]);
}

#[test]
fn a_diagnosis_gives_the_cause_with_its_evidence_and_remedy() {
    let diagnosed = Diagnosed {
        cause: Some(Diagnosis::NarrowHash),
        reason: None,
        evidence: Some("more bits did not help".into()),
        remedy: Some("use a wider hash".into()),
    };
    let page = readme(
        &run("test", None),
        &[Row { diagnosed, ..measured(cell("leveldb", 1000, 10.0, 7), 3.0) }],
    );
    assert_says(section(&page, "Findings"), &["because its hash is so short"]);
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
    assert_says(
        &speed_conclusion(&run, &rows),
        &["a and b are too close to call", "c takes 9.00 ns"],
    );
    assert_says(&speed_conclusion(&run, &rows[1..]), &["b is fastest"]);
}

#[test]
fn the_index_gives_each_answer_under_its_question() {
    let (timed, timings) = samples::speed();
    let (run, rows) = (run("deletion", Some(Analysis::Deletion)), samples::deletion());
    let expected = conclusion(&run, &rows);
    let entries = [
        IndexEntry { folder: "speed".into(), run: timed, rows: Vec::new(), timings },
        IndexEntry { folder: "deletion".into(), run, rows, timings: Vec::new() },
    ];
    let files = render_index(&entries).unwrap();
    let page = text(&files, "README.md");
    assert_says(
        section(page, "How fast is it?"),
        &["At 100M keys on Example CPU, simd-blocked is fastest"],
    );
    assert_says(section(page, "What if the keys grow, or are deleted?"), &[&expected]);
}
