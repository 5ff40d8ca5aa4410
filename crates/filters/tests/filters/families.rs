//! The cuckoo, quotient, ribbon and scalable filters against their own designs.

use std::sync::Arc;

use bloomlab_filters::*;

use crate::common::{answers, build, count, order, start};

fn design(name: &str, n: u64, capacity: Option<u64>, size: Option<Size>) -> Arc<dyn Design> {
    let (backend, order) = order(name, n, Size::Bits(1));
    backend.design(&Order { capacity, size, ..order }).unwrap()
}

fn ids(range: std::ops::Range<u64>) -> Vec<u64> {
    range.collect()
}

/// What many filters of `n` keys do, each as a ratio to what the design says.
struct Measured {
    rate: f64,
    /// The standard error of `rate`, by the design's own variance.
    error: f64,
    /// The variance of the filters' hits.
    spread: f64,
    memory: f64,
    refused: usize,
}

fn measure(design: &dyn Design, n: u64, trials: u64, queries: u64) -> Measured {
    let (mut hits, mut memory, mut refused) = (Vec::new(), 0, 0);
    for trial in 0..trials {
        // Scattered, since an unseeded hash gets its fresh trials from the keys alone.
        let keys = (0..n + queries).map(|index| crate::oracle::mix(trial << 40 | index));
        let keys: Vec<u64> = keys.collect();
        let (members, probes) = keys.split_at(n as usize);
        let job = Job { keys: n, seed: trial, simd: SimdLevel::best() };
        let mut filter = Keyed::new(design, job).unwrap();
        refused += filter.add(Keys::Unsigned(members)).unwrap().len();
        let filter = filter.finish().unwrap();
        hits.push(count(&filter, Keys::Unsigned(probes)) as f64);
        memory += filter.filter.memory();
    }
    let (rate, trials) = (design.rate(n).ideal, trials as f64);
    let (expected, mean) = (rate * queries as f64, hits.iter().sum::<f64>() / trials);
    let variance = expected * (1.0 - rate) + expected * expected * design.variance(n);
    Measured {
        rate: mean / expected,
        error: (variance / trials).sqrt() / expected,
        spread: hits.iter().map(|hits| (hits - mean).powi(2)).sum::<f64>()
            / (trials - 1.0)
            / variance,
        memory: memory as f64 / trials / design.memory(n) as f64,
        refused,
    }
}

#[test]
fn rates_match_their_formulas_at_every_size_and_width() {
    for family in ["cuckoo", "quotient", "ribbon"] {
        for (n, trials) in [(1, 300), (5, 300), (30, 300), (124, 200), (1000, 100), (50_000, 4)] {
            for bits in [1, 2, 4, 5, 7, 11] {
                let design = design(&format!("{family}:bits={bits}"), n, None, None);
                let queries = ((100_000.0 / design.rate(n).ideal) as u64).min(3_000_000) / trials;
                let Measured { rate, error, spread, memory, refused } =
                    measure(&*design, n, trials, queries);
                let context = format!("{family} {n} {bits}: {rate} ± {error}, spread {spread}");
                assert!((rate - 1.0).abs() < 4.0 * error, "{context}");
                assert!(trials < 100 || spread < 1.5, "{context}");
                assert_eq!((memory, refused), (1.0, 0), "{context}");
            }
        }
    }
}

#[test]
fn a_narrow_hash_adds_its_floor() {
    for family in ["cuckoo", "quotient", "ribbon"] {
        let (backend, order) = order(family, 500_000, Size::Rate(1e-4));
        let design = backend.design(&Order { hash: hash("murmur3-32").unwrap(), ..order }).unwrap();
        let Rate { ideal, least, .. } = design.rate(500_000);
        let measured = measure(&*design, 500_000, 2, 8_000_000).rate * ideal;
        // About 3,000 hits, so the standard error is 2%.
        assert!(
            least > 2.0 * ideal && (measured / least - 1.0).abs() < 0.08,
            "{family} {measured}"
        );
    }
}

#[test]
fn an_overfilled_filter_refuses_keys_loses_none_and_has_the_rate_of_those_it_holds() {
    for name in ["cuckoo:bits=9", "cuckoo:bits=19", "quotient:bits=7"] {
        for capacity in [1, 40, 20_000] {
            let (n, design) = (3 * capacity + 100, design(name, 1, Some(capacity), None));
            let (keys, room) = (ids(0..n), design.room().unwrap());
            let mut filter = start(&*design, n as usize, SimdLevel::best());
            let refused = filter.add(Keys::Unsigned(&keys)).unwrap();
            assert!(room >= capacity && refused[0] as u64 >= capacity, "{name} {capacity}");
            assert_eq!(n - refused.len() as u64, room, "{name} {capacity}");

            // A removal makes room again.
            assert!(filter.remove(0u64.into()).unwrap());
            assert!(filter.add(Keys::Unsigned(&[0])).unwrap().is_empty());
            let found = answers(&filter.finish().unwrap(), Keys::Unsigned(&keys));
            assert!((0..n as usize).all(|key| found[key] || refused.binary_search(&key).is_ok()));
            let Measured { rate, error, .. } = measure(&*design, n, 20, 100_000);
            assert!((rate - 1.0).abs() < 4.0 * error, "{name} {capacity}: {rate} ± {error}");
        }
    }
}

#[test]
fn a_hash_that_crowds_one_bucket_gets_refusals_and_no_losses() {
    let (backend, order) = order("cuckoo", 200_000, Size::Rate(0.01));
    let design = backend.design(&Order { hash: hash("identity").unwrap(), ..order }).unwrap();
    let (keys, mut filter) = (ids(0..200_000), start(&*design, 200_000, SimdLevel::best()));
    let refused = filter.add(Keys::Unsigned(&keys)).unwrap();
    let found = answers(&filter.finish().unwrap(), Keys::Unsigned(&keys));
    assert!(refused.len() > 190_000);
    assert!((0..keys.len()).all(|key| found[key] || refused.binary_search(&key).is_ok()));
}

#[test]
fn each_false_positive_that_is_removed_takes_a_member_with_it() {
    for name in ["cuckoo:bits=12", "quotient:bits=10"] {
        let (members, design) = (ids(0..10_000), design(name, 10_000, None, None));
        let mut filter = start(&*design, 10_000, SimdLevel::best());
        filter.add(Keys::Unsigned(&members)).unwrap();
        let removed =
            (10_000..300_000u64).filter(|&key| filter.remove(key.into()).unwrap()).count();
        let lost = 10_000 - count(&filter.finish().unwrap(), Keys::Unsigned(&members)) as usize;
        // A member is spared only if another has the same fingerprint in the same place.
        assert!(
            removed > 100 && (removed - 5..=removed).contains(&lost),
            "{name} {removed} {lost}"
        );
    }
}

#[test]
fn repeated_keys_do_not_stop_a_ribbon() {
    let keys: Vec<u64> = (0..3000).map(|index| index % 1000).collect();
    let design = design("ribbon:bits=8", 3000, None, None);
    let filter = build(&*design, Keys::Unsigned(&keys), SimdLevel::best());
    assert_eq!(count(&filter, Keys::Unsigned(&keys)), 3000);
}

#[test]
fn a_scalable_filter_follows_its_design_and_stays_under_its_target() {
    for (name, capacity, n, target, trials) in [
        ("scalable", 1000, 100, 0.2, 400),
        ("scalable", 1, 2000, 0.01, 400),
        ("scalable", 10, 5000, 0.001, 400),
        ("scalable", 100, 100_000, 0.01, 20),
        ("scalable:growth=4:tightening=0.5", 500, 30_000, 0.2, 20),
        ("scalable:growth=1", 1000, 10_500, 0.05, 20),
    ] {
        let design = design(name, n, Some(capacity), Some(Size::Rate(target)));
        let Measured { rate, error, memory, refused, .. } =
            measure(&*design, n, trials, 6_000_000 / trials);
        let context = format!("{name} {capacity} {n}: {rate} ± {error}, memory {memory}");
        assert!((rate - 1.0).abs() < 4.0 * error && (memory - 1.0).abs() < 0.001, "{context}");
        assert!(refused == 0 && design.rate(n).expected <= target, "{context}");
    }
}

#[test]
fn redis_cuckoo_filters_follow_their_design_along_the_whole_curve() {
    for (settings, capacity, counts) in [
        ("", 1024, &[100, 700, 760, 1000, 1700, 5000, 15_000, 30_000, 40_000][..]),
        (":expansion=2", 1024, &[1000, 2300, 4000, 40_000]),
        (":bucket-size=4:expansion=4", 1000, &[1200, 3000, 40_000]),
        (":bucket-size=4:max-iterations=500:expansion=0", 4096, &[3900, 4200, 10_000]),
        (":bucket-size=3", 100, &[150, 1000, 9000]),
        (":bucket-size=1", 4096, &[3000, 20_000]),
        ("", 16_384, &[10_000, 11_000, 50_000]),
        (":bucket-size=255", 1024, &[2000, 5000]),
    ] {
        for &n in counts {
            let design = design(&format!("redis-cuckoo{settings}"), n, Some(capacity), None);
            let Measured { rate, spread, memory, .. } = measure(&*design, n, 100, 20_000);
            let context = format!("{settings} {capacity} {n}: {rate} {memory} {spread}");
            assert!((rate - 1.0).abs() < 0.04 && spread < 1.5, "{context}");
            // Memory rises in steps, and the model knows where a step is to within 5% of the keys.
            let [least, most] = [n * 95 / 100, n * 105 / 100]
                .map(|near| design.memory(near) as f64 / design.memory(n) as f64);
            assert!((0.97 * least..1.03 * most).contains(&memory), "{context}");
        }
    }
    let default = design("redis-cuckoo", 5000, Some(1024), None);
    assert!((0.0735..0.0745).contains(&default.rate(5000).ideal));
    assert!((30_000..31_000).contains(&default.room().unwrap()), "{:?}", default.room());
}

#[test]
fn designs_hold_by_formula_for_a_thousand_trillion_keys() {
    const N: u64 = 1_000_000_000_000_000;
    for (name, capacity, bits_per_key) in [
        ("cuckoo", None, 10.0..11.0),
        ("quotient", None, 10.0..11.0),
        ("ribbon", None, 8.0..8.5),
        ("scalable", Some(1_000_000), 20.0..50.0),
        ("counting", None, 38.0..39.0),
    ] {
        let design = design(name, N, capacity, Some(Size::Rate(0.01)));
        let each = design.memory(N) as f64 / N as f64;
        assert!(bits_per_key.contains(&each) && design.rate(N).reaches(0.01), "{name}: {each}");
        assert!(design.footprint(N) >= design.memory(N) / 8 && design.variance(N) < 1e-3, "{name}");
    }
    // Nothing overflows on the way to an answer or a refusal.
    for (backend, n) in BACKENDS.iter().flat_map(|it| [0, 1, N, u64::MAX].map(|n| (it, n))) {
        for size in [Size::Rate(0.5), Size::Rate(1e-300), Size::Bits(1), Size::BitsPerKey(1e30)] {
            let order = Order::new(n, size, Settings::of(backend.info().settings));
            if let Ok(design) = backend.design(&order) {
                let (n, name) = (n.min(N), backend.info().name);
                assert!((0.0..1.0001).contains(&design.rate(n).expected), "{name} {n} {size:?}");
                assert!(design.memory(n).max(design.footprint(n)) > 0 || n == 0, "{name} {size:?}");
            }
        }
    }
}

#[test]
fn every_filter_that_is_not_a_plain_bloom_filter_says_what_it_gives_up() {
    for info in BACKENDS.iter().map(Backend::info) {
        let differs = info.is_static || info.grows || info.erasing == Erasing::Safe;
        assert!(info.gives_up.is_some() || !differs, "{}", info.name);
    }
}

#[test]
fn orc_sizes_every_filter_for_a_whole_row_group() {
    let memory = |n| design("orc", n, None, Some(Size::Rate(0.01))).memory(n);
    assert_eq!([1000, 10_000, 25_000].map(memory), [95_872, 95_872, 3 * 95_872]);
}
