//! Filters that are not one Bloom array, whether or not they say so.

use bloomlab_results::{Diagnosis::*, TargetMet};

use crate::*;

const ALL: [Tells; 3] = [Tells::Fill, Tells::Shape, Tells::Nothing];

const fn cuckoo(bits: u32) -> Fault {
    Fault::Cuckoo { bits, load: 0.9, refuses: true }
}

const fn chain(first: f64, tightening: f64) -> Fault {
    Fault::Chain { first, tightening }
}

fn assert_held_to_target(rows: &[Row], met: TargetMet) {
    for row in rows {
        assert_eq!((row.theory.rate(), row.judged.target_met), (None, Some(met)), "{row:?}");
    }
    assert_never_says(rows, "emix");
}

#[test]
fn sound_filters_of_every_family_are_healthy_and_full_ones_undersized() {
    let backends = "cuckoo,quotient,ribbon,scalable,redis,fuse8,counting,partitioned,simd-blocked,\
                    cache-blocked,register-blocked,guava,spark,cassandra,go-bloom,parquet-arrow";
    assert_built_in(
        Healthy,
        &format!("backend = '{backends}'; fpr = '2%'; n = 5000; keys = 'url'"),
    );
    assert_built_in(Healthy, "backend = 'rocksdb,rocksdb-ribbon'; n = 5000; bits_per_key = 10");
    assert_built_in(Healthy, "backend = 'redis-cuckoo'; n = 5000; capacity = 8192");
    assert_built_in(Healthy, "backend = 'redis,scalable'; n = '63k'; capacity = 1000; fpr = '1%'");
    assert_built_in(
        Undersized,
        "backend = 'cuckoo,redis:scaling=false'; n = 5000; capacity = 1000; fpr = '2%'",
    );
}

#[test]
fn a_sound_cuckoo_filter_meets_its_target() {
    let rows = assert_told(&ALL, &[Healthy], &[(cuckoo(8), "n = 8418; fpr = '3%'")]);
    assert_held_to_target(&rows, TargetMet::Yes);
    // Two buckets of four slots, each in use with the chance 8418 / 16384.
    assert_rate(&rows, 1.0 - (1.0 - 1.0 / 255.0f64).powf(8.0 * 8418.0 / 16384.0));

    let sizes = "n = [120, 3600, 4000]";
    let [low, high] = ["'3%'", "'0.2%'"].map(|rate| format!("{sizes}; fpr = {rate}"));
    assert_told(
        &ALL,
        &[Healthy],
        &[(cuckoo(8), &low), (cuckoo(12), &high), (cuckoo(6), "n = 4000; fpr = '10%'")],
    );
}

#[test]
fn short_fingerprints_are_not_blamed_on_the_hash() {
    let grid = "n = 4000; fpr = '1%'";
    let rows = assert_told(&ALL, &[Undersized], &[(cuckoo(8), grid), (cuckoo(6), grid)]);
    assert_held_to_target(&rows, TargetMet::No);
    assert_says(&rows, "fingerprint");
}

#[test]
fn a_table_that_refuses_keys_early_is_undersized() {
    let tight = Fault::Cuckoo { bits: 12, load: 1.0, refuses: true };
    let rows = assert_told(&ALL, &[Undersized], &[(tight, "n = 4090; fpr = '1%'")]);
    assert!(rows.iter().all(|row| row.counted.refused > 0 && row.counted.false_negatives == 0));
}

const GROWN: &str = "n = '63k'; capacity = '1k'; fpr = '1%'";

#[test]
fn a_sound_chain_follows_no_fixed_formula_and_meets_its_target() {
    let rows = assert_told(&ALL[1..], &[Healthy], &[(chain(0.5, 0.5), GROWN)]);
    assert_held_to_target(&rows, TargetMet::Yes);
    assert_rate(&rows, 0.0098);
    assert_says(&rows[..1], "follows no fixed formula");
    assert!(rows.iter().all(|row| row.built.m == 0), "the first link's memory is not the chain's");
    let grid = "n = [1500, '20k']; capacity = '1k'; fpr = ['1%', '10%']";
    assert_told(&ALL[1..], &[Healthy], &[(chain(0.5, 0.5), grid), (chain(0.1, 0.9), grid)]);
}

/// RedisBloom 160.
#[test]
fn a_chain_that_starts_at_its_target_climbs_as_it_grows() {
    let mut rows = assert_told(&ALL[1..], &[Undersized], &[(chain(1.0, 0.5), GROWN)]);
    assert_rate(&rows, 0.0196);
    let grid = "n = [1400, '10k']; capacity = 200; fpr = '2%'";
    let cases = [
        (chain(1.0, 1.0), grid),
        (chain(0.5, 1.0), grid),
        (Fault::ChainFrom(100), "n = '10k'; fpr = '2%'"),
    ];
    rows.extend(assert_told(&ALL[1..], &[Undersized], &cases));
    assert_held_to_target(&rows, TargetMet::No);
    assert_says(&rows, "climbs as it grows");
    assert_says(&rows, "Tighten the links");
}

#[test]
fn a_blocked_filter_that_meets_its_target_is_healthy() {
    let grid = "n = '10k'; fpr = '1%'";
    assert_planted(&[Healthy], &[(Fault::RoomyBlock(512), grid), (Fault::RoomyBlock(64), grid)]);
}

#[test]
fn a_filter_that_tells_nothing_still_gets_the_causes_that_show_from_outside() {
    let told = |diagnosis, cases: &[_]| assert_told(&[Tells::Nothing], &[diagnosis], cases);
    let ids = "keys = 'sequential'; n = '10k'; fpr = '1%'";
    let patterns = [
        (Fault::MergesNeighbours(300), ids),
        (Fault::MergesNeighbours(10), ids),
        (Fault::Truncates(12), "keys = 'url'; n = '10k'; fpr = '1%'"),
        (Fault::Truncates(12), "keys = 'url'; n = '10k'; bits_per_key = 10"),
    ];
    told(KeyPattern, &patterns);
    for bits in [16, 20] {
        let rows = told(NarrowHash, &[(Fault::HashBits(bits), "n = '10k'; fpr = '1%'")]);
        assert_says(&rows, &format!("a {bits}-bit hash"));
    }
    let grid = "n = '10k'; fpr = '1%'";
    assert_says(&told(Undersized, &[(Fault::Cap(1 << 16), grid)]), "capped");
    assert_says(&told(Undersized, &[(Fault::Skimps(0.8), grid)]), "Ask it for");
}
