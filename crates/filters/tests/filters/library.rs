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
    macro_rules! check {
        ($filter:ty) => {
            let empty = <$filter>::with_rate(1000, 0.01).unwrap();
            let [mut left, mut right, mut both] = [empty.clone(), empty.clone(), empty.clone()];
            for key in 0..1000u64 {
                if key % 2 == 0 { &mut left } else { &mut right }.insert(key);
                both.insert(key);
            }
            assert!(left != both && empty.fill() == 0.0, "a copy shares nothing");
            left.union(&right).unwrap();
            assert_eq!(left, both);
            assert!((0..50_000u64).all(|key| left.contains(key) == both.contains(key)));
            let larger = <$filter>::with_rate(2000, 0.01).unwrap();
            assert!(matches!(left.union(&larger), Err(Error::Mismatch)));
        };
    }
    check!(StandardFilter);
    check!(SimdBlockedFilter);
    check!(CountingFilter);
}

#[test]
fn sizing_allows_for_the_bits_that_place_a_key_in_its_block() {
    let filter = SimdBlockedFilter::with_rate(10_000, 1e-10).unwrap();
    let Shape { m, k } = filter.shape();
    let keys_per_block = 10_000.0 / (m / u64::from(32 * k)) as f64;
    assert!(keys_per_block / 2f64.powi(32) <= 1e-10 && filter.expected_rate(10_000) <= 1e-10);
}

#[test]
fn a_rate_below_the_floor_of_the_hash_is_an_error() {
    let narrow = hash("murmur3-32").unwrap().with_seed(0);
    assert!(StandardFilter::new(Request::new(1_000_000, Size::Rate(1e-3)), narrow).is_ok());
    assert!(StandardFilter::new(Request::new(1_000_000, Size::Rate(1e-4)), narrow).is_err());
}

#[test]
fn debug_output_keeps_the_seed_secret() {
    let hasher = hash("siphash13").unwrap().with_seed(987_654_321);
    let text =
        format!("{:?}", StandardFilter::new(Request::new(10, Size::Bits(128)), hasher).unwrap());
    assert!(
        text.contains("siphash13") && text.contains("128") && !text.contains("987654321"),
        "{text}"
    );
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
        let order = |n, size| Order::new(n, size, Settings::of(backend.info().settings));
        assert!(backend.design(&order(u64::MAX, Size::Rate(0.01))).is_err());
        assert!(backend.design(&order(10, Size::Bits(u64::MAX))).is_err());
        assert!(backend.design(&Order { k: Some(65), ..order(10, Size::Bits(100)) }).is_err());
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
