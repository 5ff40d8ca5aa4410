//! False negatives, told apart.

use bloomlab_results::Diagnosis::*;

use crate::*;

const GRID: &str = "n = [500, '10k']; fpr = '1%'";

fn assert_lost(phrase: &str, cases: &[(Fault, &str)]) -> Vec<Row> {
    let rows = assert_told(&[Tells::Shape, Tells::Nothing], &[FalseNegatives], cases);
    assert_says(&rows, phrase);
    rows
}

#[test]
fn lookups_under_another_seed_lose_all_keys() {
    let overfull = "n = '10k'; bits_per_key = 3";
    assert_lost(
        "all keys",
        &[(Fault::OtherSeed, GRID), (Fault::OtherSeed, overfull), (Fault::LosesOneIn(1), GRID)],
    );
}

#[test]
fn an_empty_mask_loses_a_fixed_share() {
    let cases = [
        (Fault::EmptyMask(2), GRID),
        (Fault::EmptyMask(8), GRID),
        (Fault::EmptyMask(64), GRID),
        (Fault::LosesOneIn(2), "n = 10; fpr = '1%'"),
        (Fault::LosesOneIn(20_000), "n = '10k'; fpr = '1%'"),
    ];
    assert_never_says(&assert_lost("a fixed share", &cases), "depends on the size");
}

#[test]
fn a_full_table_loses_keys_only_near_capacity() {
    let table = Fault::Cuckoo { bits: 12, load: 1.0, refuses: false };
    let cases = [
        (table, "n = [1020, 8100]; fpr = '1%'"),
        (table, "n = 3000; capacity = 1000; fpr = '1%'"),
        (Fault::StopsAt(0.99), GRID),
        (Fault::StopsAt(0.6), GRID),
    ];
    assert_lost("only near or past its capacity", &cases);
}

#[test]
fn other_losses_have_their_own_words() {
    assert_lost("Later inserts undo", &[(Fault::Toggles, GRID)]);
    assert_lost("the same bytes", &[(Fault::ManglesText, "keys = 'cjk'; n = 1000; fpr = '1%'")]);
    let sized = Fault::AtCapacities(500, &Fault::EmptyMask(64));
    assert_lost("depends on the size", &[(sized, GRID)]);
}

#[test]
fn deleting_is_blamed_only_where_it_does_the_harm() {
    let (members, strangers) =
        (format!("{GRID}; delete = 200"), format!("{GRID}; delete = 200; delete_absent = 2000"));
    assert_told(&[Tells::Shape, Tells::Nothing], &[Healthy], &[(Fault::None, &members)]);
    assert_lost(
        "other keys share",
        &[(Fault::RemovesByClearing, &members), (Fault::RemovesByClearing, &strangers)],
    );
    assert_lost("Deleting a false positive", &[(Fault::None, &strangers)]);
    assert_lost("a fixed share", &[(Fault::EmptyMask(8), &members)]);
    let rows = assert_planted(
        &[Unknown],
        &[(Fault::RemovesNothing, "n = 1000; fpr = '1%'; delete = 300")],
    );
    assert_says(&rows, "leave their bits behind");
}
