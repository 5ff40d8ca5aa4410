//! The cuckoo, ribbon and scalable filters as a program uses them.

use bloomlab_filters::*;

#[test]
fn each_has_the_rate_that_it_was_sized_for_and_expects() {
    let keys: Vec<u64> = (0..2_100_000).collect();
    let (members, probes) = (Keys::Unsigned(&keys[..100_000]), Keys::Unsigned(&keys[100_000..]));
    macro_rules! check {
        ($filter:ident, $expected:expr) => {
            let mut answers = vec![false; members.len()];
            $filter.contains_batch(members, &mut answers);
            assert!(!answers.contains(&false) && members.iter().all(|key| $filter.contains(key)));
            let ratio = $filter.count(probes) as f64 / 2e6 / $expected;
            assert!($expected <= 0.01 && (0.95..1.05).contains(&ratio), "{:?} {ratio}", $filter);
        };
    }
    let mut cuckoo = CuckooFilter::with_rate(100_000, 0.01).unwrap();
    cuckoo.insert_batch(members).unwrap();
    check!(cuckoo, cuckoo.expected_rate(100_000));
    let ribbon = RibbonFilter::with_rate(members, 0.01).unwrap();
    check!(ribbon, ribbon.expected_rate());
    let mut scalable = ScalableFilter::with_rate(5000, 0.01).unwrap();
    scalable.insert_batch(members).unwrap();
    check!(scalable, scalable.expected_rate(100_000));
    assert!((0.93..0.95).contains(&cuckoo.fill()) && (0.3..0.5).contains(&scalable.fill()));
}

#[test]
fn batches_equal_single_calls_and_clearing_starts_over() {
    let keys: Vec<u64> = (0..20_000).collect();
    macro_rules! check {
        ($empty:expr) => {
            let empty = $empty.unwrap();
            let (mut batch, mut single) = (empty.clone(), empty.clone());
            batch.insert_batch(Keys::Unsigned(&keys)).unwrap();
            keys.iter().for_each(|&key| _ = single.insert(key).unwrap());
            assert!(batch == single && batch != empty && empty.is_empty());
            batch.clear();
            assert_eq!(batch, empty);
            batch.insert_batch(Keys::Unsigned(&keys)).unwrap();
            assert_eq!(batch, single);
        };
    }
    check!(CuckooFilter::with_rate(20_000, 0.001));
    check!(ScalableFilter::with_rate(10, 0.001));
    let reversed: Vec<u64> = keys.iter().rev().copied().collect();
    let ribbon = |keys| RibbonFilter::with_rate(Keys::Unsigned(keys), 0.01).unwrap();
    assert_eq!(ribbon(&keys), ribbon(&reversed));
    assert!(ribbon(&keys[1..]) != ribbon(&keys) && ribbon(&[]).count(Keys::Unsigned(&keys)) == 0);
}

#[test]
fn a_refused_insert_is_an_error_and_changes_nothing() {
    let mut filter = CuckooFilter::with_rate(1000, 0.01).unwrap();
    assert!((0..8).all(|_| filter.insert("again").is_ok()));
    let before = filter.clone();
    assert!((0..50).all(|_| matches!(filter.insert("again"), Err(Error::Full { .. }))));
    assert_eq!(filter, before);

    let keys: Vec<u64> = (0..20_000).collect();
    let Err(Error::Full { refused }) = filter.insert_batch(Keys::Unsigned(&keys)) else { panic!() };
    assert!(refused[0] >= 992 && refused.last() == Some(&19_999));
    assert_eq!(filter.len(), 20_008 - refused.len() as u64);
    assert!((0..8).all(|_| filter.remove("again")));

    let (request, hasher) = (Request::new(1, Size::Rate(1e-6)), DEFAULT_HASH.with_seed(0));
    let mut chain = ScalableFilter::with_growth(request, hasher, 1, 0.99).unwrap();
    assert_eq!((0..300u64).filter(|&key| chain.insert(key).is_ok()).count(), 256);
}

#[test]
fn what_cannot_be_built_is_an_error() {
    let (keys, narrow) = (Keys::Unsigned(&[1, 2, 3]), hash("murmur3-32").unwrap().with_seed(0));
    for rate in [0.0, 1.0, -0.5, f64::NAN] {
        assert!(CuckooFilter::with_rate(10, rate).is_err());
        assert!(RibbonFilter::with_rate(keys, rate).is_err());
        assert!(ScalableFilter::with_rate(10, rate).is_err());
    }
    let strict = Request::new(1_000_000, Size::Rate(1e-4));
    assert!(CuckooFilter::new(strict, narrow).is_err());
    assert!(ScalableFilter::new(strict, narrow).is_err());
    assert!(CuckooFilter::new(Request::new(1000, Size::BitsPerKey(2.0)), narrow).is_err());
    assert!(RibbonFilter::with_rate(keys, 1e-12).is_err());
    assert!(ScalableFilter::with_growth(strict, DEFAULT_HASH.with_seed(0), 2, 1.0).is_err());
}

#[test]
fn debug_output_keeps_the_seed_secret() {
    let hasher = hash("siphash13").unwrap().with_seed(987_654_321);
    let request = Request::new(10, Size::Rate(0.01));
    for text in [
        format!("{:?}", CuckooFilter::new(request, hasher).unwrap()),
        format!("{:?}", ScalableFilter::new(request, hasher).unwrap()),
        format!("{:?}", RibbonFilter::new(Keys::Unsigned(&[1]), Size::Rate(0.01), hasher).unwrap()),
    ] {
        assert!(text.contains("siphash13") && !text.contains("987654321"), "{text}");
    }
}
