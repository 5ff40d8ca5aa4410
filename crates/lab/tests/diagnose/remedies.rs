//! What a user is told to do, and that a diagnosis never costs the measurement.

use bloomlab_results::Diagnosis::*;

use crate::*;

fn strict(fault: Fault, tells: Tells, grid: &str) -> Vec<Row> {
    let mut planted = Planted::new(fault, tells);
    planted.is_strict = true;
    diagnose(planted, &format!("backend = 'planted'; {grid}")).rows
}

/// As pybloom-live, whose slices are indexed by 16 bits of hash at this size.
#[test]
fn a_filter_that_raises_an_error_past_its_capacity_keeps_its_measurement() {
    for tells in [Tells::Fill, Tells::Shape] {
        let rows = strict(Fault::ShortSlices, tells, "n = 19144; fpr = '1%'");
        assert_rate(&rows, 0.0114);
        assert_eq!(rows[0].diagnosed.cause, Some(UnevenIndex), "{rows:?}");
        assert_says(&rows, "skipped");
    }
}

#[test]
fn causes_are_found_without_overfilling() {
    for (fault, name) in [
        (Fault::Share(0.5), UnreachableBits),
        (Fault::Share(0.8), UnreachableBits),
        (Fault::HashBits(18), NarrowHash),
        (Fault::DistinctProbes(2), CorrelatedProbes),
        (Fault::OneBlock(64), CorrelatedProbes),
        (Fault::Uneven(0.3), UnevenIndex),
    ] {
        for tells in [Tells::Fill, Tells::Shape] {
            let rows = strict(fault, tells, "n = 5000; fpr = '1%'");
            assert_eq!(
                rows[0].diagnosed.cause,
                Some(name),
                "{fault:?} {tells:?} {:?}",
                rows[0].diagnosed
            );
        }
    }
}

#[test]
fn a_larger_budget_is_suggested_only_where_it_helps() {
    let advice = |grid: &str| assert_planted(&[Unknown], &[(Fault::None, grid)]);
    assert_says(&advice("n = 1000; fpr = 1e-5; budget = 1e5"), "larger budget, of about 2e7");
    assert_planted(&[Healthy], &[(Fault::None, "n = 1000; fpr = 1e-5; budget = 2e7")]);
    assert_never_says(&advice("n = 1000; fpr = 1e-15; budget = 1e5"), "budget");
    assert_never_says(
        &advice("n = 1000; fpr = '1%'; trials = 1; queries_per_trial = 100"),
        "budget",
    );
}

#[test]
fn the_user_of_a_system_is_given_a_setting_that_works() {
    let rows = assert_built_in(CorrelatedProbes, "backend = 'guava'; n = 20; fpr = 1e-4");
    assert_never_says(&rows, "emix");
    let remedy = words(&rows[0]);
    let arguments = remedy.split("BloomFilter.create(funnel, ").nth(1).expect(&remedy);
    let (capacity, rate) = arguments.split(')').next().unwrap().split_once("L, ").unwrap();
    let grid =
        format!("backend = 'guava'; n = 100; capacity = {capacity}; fpr = {rate}; budget = 2e7");
    assert!(built_in(&grid).rows[0].judged.fpr_high < 1.05e-4, "{remedy}");
}

#[test]
fn systems_are_pointed_to_their_own_options_and_versions() {
    for (diagnosis, grid, phrase) in [
        (Undersized, "backend = 'parquet'; n = '27k'; fpr = '1%'", "parquet.bloom.filter.fpp"),
        (
            Undersized,
            "backend = 'parquet:max-bytes=8KiB'; n = '20k'; fpr = '1%'",
            "max.bytes=32768",
        ),
        (
            CorrelatedProbes,
            "backend = 'rocksdb-legacy'; n = '20k'; bits_per_key = 16",
            "format_version 5",
        ),
        (
            CorrelatedProbes,
            "backend = 'leveldb'; keys = 'uuid'; n = 3400; bits_per_key = 15",
            "another library",
        ),
        (
            KeyPattern,
            "backend = 'rocksdb-legacy'; keys = 'sequential'; key_type = 'int-be'; n = '200k'; bits_per_key = 10; budget = 1e8",
            "give it the digest",
        ),
    ] {
        assert_says(&assert_built_in(diagnosis, grid), phrase);
    }
}

#[test]
fn the_conclusion_names_the_cause_and_the_remedy() {
    let by_rate = "n = 5000; fpr = '1%'";
    let chain = Fault::Chain { first: 1.0, tightening: 0.5 };
    for (fault, grid, cause, remedy) in [
        (Fault::Cap(1), by_rate, "answers present to every lookup", "Mend how positions"),
        (Fault::Uneven(0.3), by_rate, "some positions more often", "64 bits of hash"),
        (Fault::OwnK(1), by_rate, "too few probes", "Use k = 7"),
        (Fault::OwnK(1), "n = 5000; bits_per_key = 10", "too few probes", "Use k = 7"),
        (Fault::OtherSeed, by_rate, "all keys", "the same hash"),
        (chain, "n = 7000; capacity = 1000; fpr = '1%'", "climbs as it grows", "Tighten the links"),
    ] {
        let found =
            diagnose(Planted::new(fault, Tells::Fill), &format!("backend = 'planted'; {grid}"));
        let conclusion = found.conclusion();
        assert!(conclusion.contains(cause) && conclusion.contains(remedy), "{conclusion}");
    }
}
