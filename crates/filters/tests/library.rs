//! The filters as a program uses them.

use bloomlab_filters::*;

#[test]
fn a_filter_sized_for_a_rate_has_that_rate() {
    let keys: Vec<u64> = (0..1_100_000).collect();
    let mut filter = SimdBlockedFilter::with_rate(100_000, 0.01).unwrap();
    filter.insert_batch(Keys::Unsigned(&keys[..100_000]));
    assert!(filter.expected_rate(100_000) <= 0.01);
    assert!((9_400..10_600).contains(&filter.count(Keys::Unsigned(&keys[100_000..]))));
    assert!((0.4..0.55).contains(&filter.fill()));
}

#[test]
fn a_union_equals_one_filter_of_all_the_keys() {
    fn check<L: SoundLayout>(new: impl Fn(u64) -> Hashed<L>) {
        let [mut left, mut right, mut both] = [1000; 3].map(&new);
        for key in 0..1000u64 {
            if key % 2 == 0 { &mut left } else { &mut right }.insert(key);
            both.insert(key);
        }
        left.union(&right).unwrap();
        assert!((0..50_000u64).all(|key| left.contains(key) == both.contains(key)));
        assert!(matches!(left.union(&new(2000)), Err(Error::Mismatch)));
    }
    check(|n| StandardFilter::with_rate(n, 0.01).unwrap());
    check(|n| SimdBlockedFilter::with_rate(n, 0.01).unwrap());
    check(|n| CountingFilter::with_rate(n, 0.01).unwrap());
}

#[test]
fn filters_with_different_seeds_refuse_a_union() {
    let new =
        |seed| StandardFilter::new(Request::new(10, Size::Bits(100)), DEFAULT_HASH.with_seed(seed));
    assert!(matches!(new(1).unwrap().union(&new(2).unwrap()), Err(Error::Mismatch)));
}

#[test]
fn a_saturated_counter_never_loses_its_other_keys() {
    let request = Request::new(100, Size::Bits(4)).with_k(1);
    let mut filter = CountingFilter::new(request, DEFAULT_HASH.with_seed(0)).unwrap();
    (0..100u64).for_each(|key| _ = filter.insert(key));
    assert!((0..99u64).all(|key| filter.remove(key)));
    assert!(filter.contains(99u64));
}

#[test]
fn impossible_sizes_are_errors() {
    for rate in [0.0, 1.0, -0.5, f64::NAN, f64::INFINITY] {
        assert!(StandardFilter::with_rate(10, rate).is_err(), "{rate}");
    }
    for backend in BACKENDS.iter().filter(|backend| backend.info().sizes == Sizes::Any) {
        assert!(backend.shape(Request::new(u64::MAX, Size::Rate(0.01))).is_err());
        assert!(backend.shape(Request::new(10, Size::Bits(u64::MAX))).is_err());
        assert!(backend.shape(Request::new(10, Size::Bits(100)).with_k(65)).is_err());
    }
}

#[test]
fn concurrent_readers_get_the_same_answers() {
    let keys: Vec<u64> = (0..200_000).collect();
    let mut filter = StandardFilter::with_rate(50_000, 0.05).unwrap();
    filter.insert_batch(Keys::Unsigned(&keys[..50_000]));
    let expected = filter.count(Keys::Unsigned(&keys));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..20).for_each(|_| assert_eq!(filter.count(Keys::Unsigned(&keys)), expected))
            });
        }
    });
}
