//! Faults of one Bloom array that put it above its formula.

use bloomlab_results::Diagnosis::*;

use crate::*;

#[test]
fn a_key_file_is_healthy_or_shows_its_pattern() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.txt");
    std::fs::write(&path, (0..60_000).map(|id| format!("customer/{id:05}\n")).collect::<String>())
        .unwrap();
    let grid = format!("keys = '{}'; fpr = '1%'", path.display());
    assert_planted(&[Healthy], &[(Fault::None, &grid)]);
    assert_planted(&[KeyPattern], &[(Fault::Truncates(13), &grid)]);
    assert_planted(&[NarrowHash], &[(Fault::HashBits(20), &grid)]);
}

#[test]
fn an_unused_part_of_the_array_is_found_and_sized() {
    let grid = "n = [300, '20k']; fpr = '1%'";
    assert_planted(&[UnreachableBits], &[(Fault::Share(0.125), grid), (Fault::Share(0.9), grid)]);
    let rows = assert_planted(
        &[UnreachableBits],
        &[(Fault::Cap(1 << 16), "n = ['8k', '50k']; fpr = '1%'")],
    );
    assert_says(&rows, "2^16.0 positions");
    assert_planted(&[UnreachableBits], &[(Fault::SharedSlices, "n = '5k'; fpr = '1%'")]);
    assert_planted(&[UnreachableBits], &[(Fault::Cap(3000), "n = 500; bits_per_key = 32")]);
}

/// As Spark's first filter at a billion keys and a budget of 2e9, which pays for one build.
#[test]
fn a_cap_is_found_when_saturation_is_beyond_the_budget() {
    let grid = "n = '976k'; fpr = '1%'; budget = 1953000";
    assert_says(
        &assert_planted(&[UnreachableBits], &[(Fault::Cap(1 << 21), grid)]),
        "2^21.0 positions",
    );
}

#[test]
fn a_narrow_hash_is_found_with_its_width() {
    for (bits, grid) in [
        (16, "n = [200, '100k']; fpr = '1%'"),
        (20, "n = '3k'; fpr = '1%'"),
        (24, "n = '20k'; fpr = 1e-3"),
        (32, "n = '500k'; fpr = 1e-4"),
    ] {
        let rows = assert_planted(&[NarrowHash], &[(Fault::HashBits(bits), grid)]);
        assert_says(&rows, &format!("a {bits}-bit hash"));
    }
}

#[test]
fn double_hashing_in_a_small_array_is_correlated() {
    let cases = [
        (Fault::DoubleHashing, "n = [1, 100]; fpr = 1e-6"),
        (Fault::DoubleHashing, "n = 20; fpr = '1%'"),
    ];
    assert_planted(&[CorrelatedProbes], &cases);
}

#[test]
fn repeated_probes_are_correlated_though_they_leave_bits_clear() {
    let cases = [
        (Fault::DistinctProbes(1), "n = '5k'; fpr = ['1%', 1e-4]"),
        (Fault::DistinctProbes(2), "n = 500; fpr = 1e-4"),
        (Fault::DistinctProbes(4), "n = '5k'; fpr = '1%'"),
    ];
    assert_planted(&[CorrelatedProbes], &cases);
}

#[test]
fn probes_in_one_block_are_correlated() {
    let grid = "n = '16384'; bits_per_key = [10, 16]";
    assert_planted(
        &[CorrelatedProbes],
        &[(Fault::OneBlock(64), grid), (Fault::OneBlock(512), grid)],
    );
}

#[test]
fn a_fault_that_random_keys_do_not_share_is_a_key_pattern() {
    let cases = [
        (Fault::Truncates(12), "keys = 'url'; n = '10k'; fpr = '1%'"),
        (Fault::Truncates(8), "keys = 'url'; n = 1000; fpr = '1%'"),
    ];
    assert_planted(&[KeyPattern], &cases);
    assert_built_in(
        KeyPattern,
        "backend = 'simd-blocked'; hash = 'identity'; keys = 'sequential'; n = '10k'; bits_per_key = [10, 1500]",
    );
}

/// google/guava 1119, scaled down.
#[test]
fn a_19_bit_value_modulo_m_is_an_uneven_index() {
    let case = (Fault::Modulo(19), "n = '27k'; m = 393216; k = 10");
    let rows = assert_planted(&[UnevenIndex], &[case]);
    assert_rate(&rows, 0.00152);
    assert_never_says(&rows, "budget");
}

#[test]
fn an_uneven_index_is_found_in_any_form_even_with_a_fixed_k_and_no_fill() {
    let (small, large) = ("n = 1000; fpr = '1%'", "n = '10k'; fpr = 1e-3");
    let cases = [
        (Fault::Uneven(0.15), small),
        (Fault::Uneven(0.15), large),
        (Fault::Uneven(0.6), large),
        (Fault::Averaged, small),
        (Fault::Modulo(16), "n = [2700, 4700]; fpr = '1%'"),
    ];
    assert_told(&[Tells::Fill, Tells::Shape, Tells::FixedShape], &[UnevenIndex], &cases);
    // By its rates alone, a probe that lands on a bit which is always set is a probe less.
    assert_planted(&[UnevenIndex], &[(Fault::Clamped(0.1), large), (Fault::Clamped(0.5), small)]);
}

#[test]
fn a_fixed_k_and_no_fill_hide_no_other_cause() {
    let grid = "n = 4096; bits_per_key = 10";
    for (fault, name) in [
        (Fault::Share(0.5), UnreachableBits),
        (Fault::Share(0.9), UnreachableBits),
        (Fault::HashBits(16), NarrowHash),
        (Fault::DistinctProbes(1), CorrelatedProbes),
        (Fault::DistinctProbes(4), CorrelatedProbes),
        (Fault::OneBlock(64), CorrelatedProbes),
        (Fault::OneBlock(512), CorrelatedProbes),
    ] {
        assert_told(&[Tells::FixedShape], &[name], &[(fault, grid)]);
    }
}

/// RedisBloom 9.
#[test]
fn probes_that_all_land_on_one_bit_are_always_positive() {
    let rows = assert_planted(&[AlwaysPositive], &[(Fault::Cap(1), "n = '85k'; fpr = '1%'")]);
    assert_says(&rows[..1], "1 bit is then set");
}

#[test]
fn answering_present_to_everything_is_found_in_any_form() {
    let grid = "n = [1, '5k']; fpr = ['1%', 1e-6]; budget = 3e5";
    let faults = [Fault::Cap(1), Fault::SaysYes(1), Fault::StartsFull];
    let mut cases = faults.map(|fault| (fault, grid)).to_vec();
    cases.extend(
        [Fault::Cap(8), Fault::Cap(64), Fault::HashBits(1)].map(|it| (it, "n = '5k'; fpr = '1%'")),
    );
    assert_told(&[Tells::Fill, Tells::Shape, Tells::Nothing], &[AlwaysPositive], &cases);
    let shares = [2, 50].map(|one_in| (Fault::SaysYes(one_in), "n = '5k'; fpr = '1%'"));
    assert_planted(&[AlwaysPositive], &shares);
    assert_planted(&[AlwaysPositive], &[(Fault::AnyBit, "n = '5k'; fpr = '1%'")]);
}

#[test]
fn probes_that_are_not_as_reported_are_the_wrong_k() {
    let grid = "n = 2000; fpr = '1%'";
    let faults = [Fault::SecretK(14), Fault::SecretK(20), Fault::TestsOnly(1), Fault::TestsOnly(4)];
    assert_planted(&[WrongK], &faults.map(|fault| (fault, grid)));
}

/// nicklan/bloom-rs 2.
#[test]
fn a_fault_at_some_sizes_only_is_said_to_depend_on_the_size() {
    let (grid, repeats) =
        ("n = '10k'; fpr = '1%'", Fault::AtCapacities(1000, &Fault::DistinctProbes(1)));
    let mut rows = assert_planted(&[CorrelatedProbes], &[(repeats, grid)]);
    rows.extend(assert_told(&[Tells::Nothing], &[Unknown], &[(repeats, grid)]));
    assert_says(&rows, "Size it for 10,001 keys");
    assert_planted(&[Healthy], &[(repeats, "n = 10001; fpr = '1%'")]);

    let grid = "n = 6000; m = 65536";
    for (fault, name) in [
        (&Fault::Share(0.5), UnreachableBits),
        (&Fault::Uneven(0.3), UnevenIndex),
        (&Fault::OneBlock(64), CorrelatedProbes),
        (&Fault::Cap(1), AlwaysPositive),
    ] {
        rows.extend(assert_planted(&[name], &[(Fault::AtSizes(2, fault), grid)]));
        assert_never_says(&assert_planted(&[name], &[(*fault, grid)]), "depends on the size");
    }
    assert_says(&rows, "depends on the size");
}

#[test]
fn a_starved_budget_gives_the_right_name_or_none() {
    for (fault, name) in [
        (Fault::None, Healthy),
        (Fault::Share(0.8), UnreachableBits),
        (Fault::Cap(8192), UnreachableBits),
        (Fault::HashBits(16), NarrowHash),
        (Fault::DistinctProbes(2), CorrelatedProbes),
        (Fault::OneBlock(64), CorrelatedProbes),
        (Fault::Uneven(0.3), UnevenIndex),
    ] {
        for budget in [3_000, 10_000, 30_000, 100_000, 300_000] {
            let grid = format!("n = 1024; bits_per_key = [10, 16]; budget = {budget}");
            assert_planted(&[name, Unknown], &[(fault, &grid)]);
        }
    }
}

#[test]
fn public_failures_of_production_filters_get_their_known_causes() {
    assert_built_in(
        CorrelatedProbes,
        "backend = ['guava', 'spark']; n = [1, 100]; fpr = 1e-7; budget = 3e7",
    );
    assert_built_in(
        CorrelatedProbes,
        "backend = 'rocksdb-legacy'; n = '20k'; bits_per_key = [16, 50]",
    );
}

#[test]
fn a_system_of_many_small_filters_is_diagnosed_by_one_of_them() {
    assert_built_in(
        CorrelatedProbes,
        "backend = 'leveldb'; keys = 'uuid'; n = 3400; bits_per_key = 15",
    );
}
