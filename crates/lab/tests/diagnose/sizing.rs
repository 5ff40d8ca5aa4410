//! Filters that follow their formula.

use bloomlab_results::Diagnosis::*;

use crate::*;

#[test]
fn a_sound_filter_is_healthy_at_any_size_and_at_low_rates() {
    let cases = [
        (Fault::None, "n = [1, 100, '30k']; fpr = '1%'"),
        (Fault::None, "n = '10k'; keys = 'url'; fpr = 1e-4; budget = 3e6"),
    ];
    assert_told(&[Tells::Fill, Tells::Shape, Tells::Nothing], &[Healthy], &cases);
}

#[test]
fn a_sound_filter_with_too_many_keys_or_too_few_bits_is_undersized() {
    let all = [Tells::Fill, Tells::Shape, Tells::Nothing];
    let overfull = (Fault::None, "n = [1100, 20000]; capacity = 1000; fpr = '1%'");
    assert_says(&assert_told(&all, &[Undersized], &[overfull]), "Size it for all");
    let grid = "n = 2000; fpr = '1%'";
    let cases = [
        (Fault::Skimps(0.9), grid),
        (Fault::Skimps(0.5), grid),
        (Fault::Skimps(0.125), grid),
        (Fault::None, "n = '10k'; bits_per_key = 1"),
    ];
    assert_told(&all, &[Undersized], &cases);
}

#[test]
fn a_formula_within_tolerance_of_the_target_is_not_undersized() {
    assert_built_in(
        Healthy,
        "backend = 'guava'; n = '10k'; fpr = '1%'; trials = 4; queries_per_trial = '10k'",
    );
}

/// elastic/elasticsearch 93283.
#[test]
fn enough_memory_with_one_probe_is_the_wrong_k() {
    let rows = assert_planted(&[WrongK], &[(Fault::OwnK(1), "n = '10k'; fpr = '0.82%'")]);
    assert_says(&rows, "Use k = 7, which gives 0.820% in the same memory.");
    assert_never_says(&rows, "times");
}

#[test]
fn too_few_or_too_many_probes_are_the_wrong_k() {
    let grid = "n = [300, '5k']; fpr = '0.5%'";
    let few = [
        (Fault::OwnK(2), grid),
        (Fault::OwnK(4), grid),
        (Fault::OwnK(1), "n = '5k'; bits_per_key = 10"),
    ];
    assert_says(&assert_planted(&[WrongK], &few), "too few");
    let many = [(Fault::OwnK(16), grid), (Fault::OwnK(64), grid)];
    assert_says(&assert_planted(&[WrongK], &many), "too many");
}

#[test]
fn a_k_that_was_asked_for_or_does_no_harm_is_not_wrong() {
    let cases = [
        (Fault::None, "n = '5k'; bits_per_key = 10; k = [1, 3, 12]"),
        (Fault::None, "n = '5k'; fpr = '1%'; k = 1"),
        (Fault::OwnK(6), "n = '5k'; fpr = '1%'"),
    ];
    assert_planted(&[Healthy], &cases);
}
