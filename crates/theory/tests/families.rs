//! The formulas of the filters that are not plain Bloom filters, against independent answers.

use bloomlab_theory::*;

const FAMILIES: [Family; 3] = [Family::Cuckoo, Family::Quotient, Family::Ribbon];

fn sized(family: Family, n: u64, size: Size) -> Result<Table, SizingError> {
    family.table(Request::new(n, size), None, 64)
}

#[test]
fn cuckoo_and_quotient_rates_equal_a_count_of_all_cases() {
    // Three keys and a probe, each with one of 3 buckets and 3 fingerprints. The other bucket is
    // g − bucket; with an odd number of buckets, every g gives the same count.
    let class = |key: u64| (key / 3, (key % 3).min((key / 3 + 3 - key % 3) % 3));
    let is_hit = |&case: &u64| (1..4).any(|i| class(case / 9u64.pow(i) % 9) == class(case % 9));
    let counted = (0..6561).filter(is_hit).count() as f64 / 6561.0;
    let cuckoo = Table { family: Family::Cuckoo, slots: 12, bits: 2 };
    assert!((cuckoo.rate(3, 64).ideal - counted).abs() < 1e-12);

    // Two keys and a probe, each with one of 64 slots and 2 remainders.
    let is_hit = |&case: &u64| case / 128 % 128 == case % 128 || case >> 14 == case % 128;
    let counted = (0..1 << 21).filter(is_hit).count() as f64 / f64::from(1 << 21);
    let quotient = Table { family: Family::Quotient, slots: 64, bits: 1 };
    assert!((quotient.rate(2, 64).ideal - counted).abs() < 1e-12);
}

#[test]
fn widths_and_bits_per_key_are_the_known_ones() {
    // The quotient filter is given the keys that fill 2^20 slots to 95%.
    for (family, n, known) in [
        (Family::Cuckoo, 1_000_000, [(10, 10.5), (13, 13.7), (17, 17.9)]),
        (Family::Quotient, 996_147, [(7, 9.6), (10, 12.8), (14, 17.0)]),
        (Family::Ribbon, 1_000_000, [(7, 7.3), (10, 10.5), (14, 14.7)]),
    ] {
        for (rate, (bits, each)) in [1e-2, 1e-3, 1e-4].into_iter().zip(known) {
            let table = sized(family, n, Size::Rate(rate)).unwrap();
            assert_eq!(table.bits, bits, "{table:?}");
            assert!((table.memory() as f64 / n as f64 - each).abs() < 0.1, "{table:?}");
        }
    }
}

#[test]
fn a_table_holds_its_keys_reaches_its_rate_and_fits_its_memory() {
    for family in FAMILIES {
        for n in (1..300).chain((6..32).map(|power| 3u64.pow(power))) {
            for rate in [0.6, 0.03, 0.0078, 1e-3] {
                let table = sized(family, n, Size::Rate(rate)).unwrap();
                assert!(table.rate(n, 64).expected <= rate * (1.0 + 1e-9), "{table:?} {n} {rate}");
                assert!(table.room().is_none_or(|room| room >= n), "{table:?} {n}");
                let again = sized(family, n, Size::Bits(table.memory())).unwrap();
                assert!(again.memory() <= table.memory(), "{again:?} {n}");
                assert!(again.room().is_none_or(|room| room >= n), "{again:?} {n}");
                assert!(again.rate(n, 64).ideal <= rate * 1.1, "{again:?} {table:?} {n}");
            }
        }
        let Err(SizingError::TooSmall(least)) = sized(family, 1000, Size::Bits(100)) else {
            panic!()
        };
        assert!(sized(family, 1000, Size::Bits(least)).is_ok());
        assert!(sized(family, 1000, Size::Bits(least - 1)).is_err());
    }
}

#[test]
fn the_exact_rates_of_all_links_sum_to_less_than_the_bound() {
    for (capacity, growth, tightening) in [(1, 1, 0.9), (1, 2, 0.85), (100, 2, 0.5), (7, 16, 0.1)] {
        for bound in [0.5, 0.01, 1e-9] {
            let first_rate = bound * (1.0 - tightening);
            let links = Scalable { capacity, first_rate, growth, tightening }.links().take(200);
            let rate = |(keys, Shape { m, k })| Formula::new(Model::Exact, m, k).rate(keys);
            let sum: f64 = links.map(rate).sum();
            assert!(sum <= bound * (1.0 + 1e-9), "{capacity} {growth} {tightening} {bound}: {sum}");
        }
    }
}

#[test]
fn a_cuckoo_chain_does_what_redis_was_seen_to_do() {
    let course = |buckets| CuckooChain { buckets, slots: 2, moves: 20, expansion: 1 }.course();
    let default = course(512);
    for (n, hits, tables) in [(500, 1481, 1), (5000, 14_700, 6), (40_000, 74_697, 32)] {
        let rate = f64::from(hits) / 200_000.0;
        assert!((default.rate(n) / rate - 1.0).abs() < 0.04, "{n}: {}", default.rate(n));
        assert!((default.memory(n) as f64 / 8192.0 - f64::from(tables)).abs() < 0.2, "{n}");
    }
    assert!(default.room().abs_diff(30_516) < 300, "{}", default.room());
    // A second table usually opens at 72% of 2^10 slots, and at 46% of 2^20.
    for (slots, load) in [(1 << 10, 0.72), (1 << 20, 0.46)] {
        let course = course(slots / 2);
        let median = first_where(1, slots, |n| course.memory(n) >= 12 * slots).unwrap();
        assert!((median as f64 / slots as f64 - load).abs() < 0.03, "{slots}: {median}");
    }
}
