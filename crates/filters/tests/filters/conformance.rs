//! What every backend must do. A new line in the registry is tested here with no more work.

use bloomlab_filters::*;
use bloomlab_theory::{Confidence, Counts, Verdict};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::{SEED, answers, build, count, ones, start};
use crate::oracle::{Expected, expect};

/// Lengths on both sides of a vector, a prefetch distance and a chunk.
const LENGTHS: [usize; 14] = [0, 1, 2, 3, 7, 8, 9, 63, 64, 65, 1023, 1024, 1025, 2049];

/// The tutorials' published code loses keys by design.
fn loses_keys(backend: &Builtin) -> bool {
    backend.info().name.starts_with("tutorial-")
}

/// Distinct keys that the backend takes; text of many lengths, some not ASCII, if it can be.
fn keys(backend: &Builtin, text: bool, count: usize, seed: u64) -> KeyBuf {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut keys = KeyBuf::default();
    for index in 0..count as u64 {
        match backend.info().accepts {
            Accepts::Integers32 => keys.push((index * 64 + random.random_range(0..64)).into()),
            Accepts::AnyKey | Accepts::Text if text => {
                let filler =
                    ["x", "é", "z/"][index as usize % 3].repeat(random.random_range(0..40));
                keys.push(format!("{index}-{filler}{}", random.random::<u32>()).as_str().into());
            }
            _ => keys.push(random.random::<u64>().into()),
        }
    }
    keys
}

/// One filter of about `m` bits; or, if it sizes itself, of `k` bits per key or per fingerprint.
fn order(backend: &Builtin, n: usize, m: u64, k: u32) -> Order {
    let mut settings = Settings::of(backend.info().settings);
    settings.set(&KEYS_PER_FILTER, Value::Word("all"));
    let with_k = |k: u32| {
        let mut order = Order::new(n as u64, Size::BitsPerKey(k.into()), settings.clone());
        match backend.info().sizes {
            Sizes::Any => (order.size, order.k) = (Some(Size::Bits(m)), Some(k)),
            Sizes::ByFingerprint => {
                order.size = None;
                order.settings.set(&FINGERPRINT_BITS, Value::Number(k.into()));
            }
            _ if backend.info().grows => order.capacity = Some(n as u64 / 5 + 4),
            _ => {}
        }
        order
    };
    (1..=k).rev().map(with_k).find(|order| backend.design(order).is_ok()).unwrap()
}

/// The same under each kind of index that the backend has.
fn with_each_index(backend: &Builtin, order: Order) -> impl Iterator<Item = Order> {
    let modulo = Settings::parse(backend.info().settings, "index=modulo").ok();
    [order.clone()].into_iter().chain(modulo.map(|settings| Order { settings, ..order }))
}

/// Batches at every SIMD level against single calls, and single calls against the oracle.
fn check(backend: &Builtin, order: &Order, members: Keys, probes: Keys) {
    let (name, design) = (backend.info().name, backend.design(order).unwrap());
    let context = format!("{name}{} {} {:?}", order.settings, order.hash.name, order.request());
    let mut single = start(&*design, members.len(), SimdLevel::SCALAR);
    members.iter().for_each(|key| single.add_one(key).unwrap());
    let single = single.finish().unwrap();
    let one_by_one = |filter: &Keyed<dyn Query>| -> Vec<bool> {
        probes.iter().map(|key| filter.contains(key).unwrap()).collect()
    };
    let expected = one_by_one(&single);

    let refused = start(&*design, members.len(), SimdLevel::SCALAR).add(members).unwrap();
    assert!(refused.is_empty() || design.room().is_some(), "{context}");
    let taken = (0..members.len()).filter(|place| !refused.contains(place));
    let taken: KeyBuf = taken.map(|place| members.get(place)).collect();
    let taken = if refused.is_empty() { members } else { taken.keys() };

    if backend.info().system.is_none() {
        match expect(name, order, &*design, taken, probes) {
            Expected::Answers(answers) => assert_eq!(answers, expected, "{context}"),
            Expected::Positions(set, answers) => {
                let bits = single.filter.arrays()[0];
                let width = bits.bit_len() / design.formula(order.n).unwrap().m;
                let is_used = |&at: &u64| (at * width..(at + 1) * width).any(|bit| bits.get(bit));
                assert_eq!(ones(&single), set.len() as u64, "{context}");
                assert!(set.iter().all(is_used), "{context}");
                assert_eq!(answers, expected, "{context}");
            }
        }
    }

    for simd in SimdLevel::available() {
        let context = format!("{context} {}", simd.name());
        let batch = build(&*design, members, simd);
        assert!(bytes(&batch) == bytes(&single), "{context}");
        assert_eq!(answers(&batch, probes), expected, "{context}");
        assert_eq!(one_by_one(&batch), expected, "{context}");
        let hits = expected.iter().filter(|&&hit| hit).count();
        assert_eq!(count(&batch, probes) as usize, hits, "{context}");
        assert!(loses_keys(backend) || count(&batch, taken) as usize == taken.len(), "{context}");
    }
}

/// The start of each array: comparing the whole of a 512 MiB one would take too long.
fn bytes(filter: &Keyed<dyn Query>) -> Vec<&[u8]> {
    let arrays = filter.filter.arrays().into_iter().map(BitArray::as_bytes);
    arrays.map(|bytes| &bytes[..bytes.len().min(4 << 20)]).collect()
}

#[test]
fn batches_of_every_edge_length_equal_single_calls() {
    for backend in BACKENDS {
        for (length, text) in LENGTHS.into_iter().zip([false, true].into_iter().cycle()) {
            let keys = keys(backend, text, 2 * length, 1);
            let (members, probes) =
                (keys.keys().slice(0..length), keys.keys().slice(length / 2..length / 2 + length));
            for order in with_each_index(backend, order(backend, length, 4 * length as u64 + 1, 4))
            {
                check(backend, &order, members, probes);
            }
        }
    }
}

#[test]
fn arrays_that_outgrow_the_cache_or_32_bits_equal_the_oracle() {
    for backend in BACKENDS.iter().filter(|backend| backend.info().sizes == Sizes::Any) {
        for (m, n) in [(20_000_003, 3001), ((1 << 32) + 12_345, 21)] {
            let keys = keys(backend, false, 2 * n, 2);
            for order in with_each_index(backend, order(backend, n, m, 3)) {
                check(backend, &order, keys.keys().slice(0..n), keys.keys());
            }
        }
    }
}

#[test]
fn threads_that_each_fill_a_region_build_the_same_filter() {
    for backend in BACKENDS.iter().filter(|backend| backend.info().accepts != Accepts::Integers32) {
        for (parts, k) in [(1, 8), (2, 8), (3, 5), (7, 13), (1000, 3)] {
            for order in with_each_index(backend, order(backend, 3000, 50_000, k)) {
                let (keys, design) =
                    (keys(backend, false, 6000, 3), backend.design(&order).unwrap());
                let members = keys.keys().slice(0..3000);
                let (mut first, mut second) = (vec![0; 3000], vec![0; 3000]);
                let hasher = design.hash().unwrap_or(DEFAULT_HASH).with_seed(SEED);
                hasher.digest_batch(members, &mut first, &mut second);
                let second = if hasher.is_wide() { &second[..] } else { &[] };
                let batch = Batch { keys: members, digests: Digests { first: &first, second } };

                let mut parted = start(&*design, 3000, SimdLevel::best());
                for mut region in parted.filter.regions(parts) {
                    region(batch, &mut Vec::new()).unwrap();
                }
                let (parted, whole) =
                    (parted.finish().unwrap(), build(&*design, members, SimdLevel::best()));
                assert!(bytes(&whole) == bytes(&parted), "{} in {parts}", backend.info().name);
                assert_eq!(answers(&whole, keys.keys()), answers(&parted, keys.keys()));
            }
        }
    }
}

#[test]
fn a_filter_in_reused_memory_starts_empty() {
    let _reuse = Reuse::start();
    let keys: Vec<u64> = (0..100_000).collect();
    for bits in [4_000_000, 9_000_000, 3_000_000, 20_000_000, 4_000_000] {
        let request = Request::new(100_000, Size::Bits(bits));
        let mut filter = StandardFilter::new(request, DEFAULT_HASH.with_seed(bits)).unwrap();
        assert_eq!(filter.fill(), 0.0);
        filter.insert_batch(Keys::Unsigned(&keys));
    }
}

#[test]
fn a_nest_holds_and_counts_what_separate_filters_do() {
    let cases: [(usize, u64, &[u32]); 4] = [
        (3000, 30_000, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]),
        (3000, 9000, &[3, 7, 7, 20]),
        (40, 512, &[2, 64]),
        (9000, 20_000_003, &[1, 3]),
    ];
    let mut nests = 0;
    for (backend, (&(n, m, ks), text)) in BACKENDS.iter().flat_map(|backend| {
        cases.iter().zip([false, true, true, false]).map(move |case| (backend, case))
    }) {
        if backend.info().sizes != Sizes::Any {
            continue;
        }
        for order in with_each_index(backend, order(backend, n, m, 1)) {
            let design = |&k| backend.design(&Order { k: Some(k), ..order.clone() });
            if !design(&1).unwrap().nests() {
                continue;
            }
            nests += 1;
            let designs: Vec<_> = ks.iter().map(|k| design(k).unwrap()).collect();
            let (outermost, fewer) = (&designs[ks.len() - 1], &ks[..ks.len() - 1]);
            let keys = keys(backend, text, 3 * n, 5);
            let (keys, mut first) = (keys.keys(), vec![0; 3 * n]);
            outermost.hash().unwrap_or(DEFAULT_HASH).with_seed(SEED).digest_batch(
                keys,
                &mut first,
                &mut [],
            );
            let all = Batch { keys, digests: Digests { first: &first, second: &[] } };

            for simd in SimdLevel::available() {
                let context =
                    format!("{}{} {ks:?} {}", backend.info().name, order.settings, simd.name());
                let mut nest =
                    outermost.nest(Job { keys: n as u64, seed: SEED, simd }, fewer).unwrap();
                nest.add(all.slice(0..n / 2), &mut Vec::new()).unwrap();
                for mut region in nest.regions(5) {
                    region(all.slice(n / 2..n), &mut Vec::new()).unwrap();
                }
                let nest = nest.finish().unwrap();
                let apart: Vec<_> =
                    designs.iter().map(|it| build(&**it, keys.slice(0..n), simd)).collect();
                for (nested, apart) in nest.inner().into_iter().chain([&*nest]).zip(&apart) {
                    assert!(nested.arrays() == apart.filter.arrays(), "{context}");
                }
                // Members alone, then members that absent keys follow, then absent keys alone.
                for asked in [0..n, 0..3 * n, n..3 * n] {
                    let ends: Vec<_> = (0..ks.len()).map(|at| asked.len() / (1 + at % 3)).collect();
                    let own =
                        |(filter, &end)| count(filter, keys.slice(asked.start..asked.start + end));
                    let expected: Vec<_> = apart.iter().zip(&ends).map(own).collect();
                    assert_eq!(
                        nest.count_each(all.slice(asked), &ends).unwrap(),
                        expected,
                        "{context}"
                    );
                }
            }
        }
    }
    assert!(nests >= 4 * 12, "{nests}");
}

#[test]
fn every_hashed_layout_agrees_with_its_design_under_siphash() {
    const N: usize = 5000;
    const TRIALS: u64 = 32;
    let confidence = Confidence::for_cells(2 * BACKENDS.len());
    for backend in BACKENDS.iter().filter(|backend| backend.info().hashing.is_chosen()) {
        let settings = Settings::of(backend.info().settings);
        let asked = Order {
            hash: hash("siphash13").unwrap(),
            ..Order::new(N as u64, Size::Rate(0.01), settings)
        };
        for order in with_each_index(backend, asked) {
            let design = backend.design(&order).unwrap();
            let rate = design.rate(N as u64).ideal;
            let queries = (20_000.0 / rate) as usize / TRIALS as usize;
            // Under a keyed hash any distinct probes will do, and the members make each trial fresh.
            let probes: Vec<u64> = (0..queries as u64).collect();
            let hits = (0..TRIALS).map(|trial| {
                let filter =
                    build(&*design, keys(backend, false, N, trial).keys(), SimdLevel::best());
                assert_eq!(filter.filter.memory(), design.memory(N as u64));
                count(&filter, Keys::Unsigned(&probes))
            });
            let (hits, hits_squared) = hits.fold((0, 0), |(sum, squares), hits| {
                (sum + hits, squares + u128::from(hits * hits))
            });
            let counts =
                Counts { trials: TRIALS, queries_per_trial: queries as u64, hits, hits_squared };
            let interval = confidence.interval(counts, rate, design.variance(N as u64));
            let name = format!("{}{}", backend.info().name, order.settings);
            assert_eq!(interval.verdict(rate), Verdict::Matches, "{name}: {interval:?} {rate}");
        }
    }
}

#[test]
fn erasing_does_what_each_backend_says() {
    for backend in BACKENDS.iter().filter(|backend| backend.info().erasing != Erasing::Unsupported)
    {
        let keys = keys(backend, true, 2000, 4);
        let k = if backend.info().sizes == Sizes::ByFingerprint { 10 } else { 5 };
        let design = backend.design(&order(backend, 2000, 80_000, k)).unwrap();
        let mut filter = start(&*design, 2000, SimdLevel::best());
        filter.add(keys.keys()).unwrap();
        let erased =
            keys.keys().slice(0..1000).iter().filter(|&key| filter.remove(key).unwrap()).count();
        let filter = filter.finish().unwrap();
        let kept = count(&filter, keys.keys().slice(1000..2000));
        let expected = match backend.info().erasing {
            Erasing::Safe => erased == 1000 && kept == 1000 && count(&filter, keys.keys()) < 1050,
            _ => erased > 0 && kept < 1000,
        };
        assert!(expected, "{}: erased {erased}, kept {kept}", backend.info().name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(90) })]

    #[test]
    fn any_size_and_hash_equals_the_oracle(
        n in 0..200usize, m in 0.0..15.0f64, k in 1..=64u32, hash in 0..HASHES.len(), text: bool, seed: u64,
    ) {
        for backend in BACKENDS.iter().filter(|backend| backend.info().accepts != Accepts::Integers32) {
            let keys = keys(backend, text && !HASHES[hash].integers_only, 2 * n, seed);
            let asked = Order { hash: HASHES[hash], ..order(backend, n, m.exp2() as u64, k) };
            for order in with_each_index(backend, asked) {
                check(backend, &order, keys.keys().slice(0..n), keys.keys());
            }
        }
    }
}
