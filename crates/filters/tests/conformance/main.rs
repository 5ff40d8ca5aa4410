//! What every backend must do. A new line in the registry is tested here with no more work.

#[path = "../common/mod.rs"]
mod common;
mod oracle;

use std::collections::BTreeSet;

use bloomlab_filters::*;
use bloomlab_theory::{Confidence, Counts, Verdict};
use common::{answers, build};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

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
            Accepts::AnyKey if text => {
                let filler =
                    ["x", "é", "z/"][index as usize % 3].repeat(random.random_range(0..40));
                keys.push(format!("{index}-{filler}{}", random.random::<u32>()).as_str().into());
            }
            _ => keys.push(random.random::<u64>().into()),
        }
    }
    keys
}

fn request(backend: &Builtin, n: usize, m: u64, k: u32) -> Request {
    let max_k = if backend.info().name == "simd-blocked" { 16 } else { 64 };
    match backend.info().sizes {
        Sizes::Any => Request::new(n as u64, Size::Bits(m)).with_k((k - 1) % max_k + 1),
        _ => Request::new(n as u64, Size::BitsPerKey(f64::from(k))),
    }
}

/// Batches at every SIMD level against single calls, and single calls against the oracle.
fn check(backend: &Builtin, request: Request, hash: Hash, members: Keys, probes: Keys) {
    let (name, shape) = (backend.info().name, backend.shape(request).unwrap());
    let context = format!("{name} {} {shape:?} n={}", hash.name, members.len());
    let mut single = build(backend, request, hash, SimdLevel::SCALAR);
    members.iter().for_each(|key| _ = single.insert(key));
    let expected: Vec<bool> = probes.iter().map(|key| single.contains(key)).collect();

    let positions =
        |key| (0..shape.k.into()).map(move |i| oracle::position(name, hash, shape, key, i));
    if let Some(set) = members.iter().flat_map(positions).collect::<Option<BTreeSet<u64>>>()
        && !set.is_empty()
    {
        assert_eq!(single.ones(), Some(set.len() as u64), "{context}");
        assert!(set.iter().all(|&position| single.bits().unwrap().get(position)), "{context}");
        let by_oracle =
            probes.iter().map(|key| positions(key).all(|at| set.contains(&at.unwrap())));
        assert!(by_oracle.eq(expected.iter().copied()), "{context}");
    }

    for simd in SimdLevel::available() {
        let context = format!("{context} {}", simd.name());
        let mut batch = build(backend, request, hash, simd);
        batch.insert_batch(members);
        assert!(bytes(&*batch) == bytes(&*single), "{context}");
        assert_eq!(answers(&*batch, probes), expected, "{context}");
        assert!(
            probes.iter().map(|key| batch.contains(key)).eq(expected.iter().copied()),
            "{context}"
        );
        assert_eq!(
            batch.count(probes) as usize,
            expected.iter().filter(|&&hit| hit).count(),
            "{context}"
        );
        assert!(loses_keys(backend) || batch.count(members) as usize == members.len(), "{context}");
    }
}

/// The start of the array: comparing the whole of a 512 MiB one would take too long.
fn bytes(filter: &dyn Filter) -> Option<&[u8]> {
    filter.bits().map(|bits| &bits.as_bytes()[..bits.as_bytes().len().min(4 << 20)])
}

#[test]
fn batches_of_every_edge_length_equal_single_calls() {
    for backend in BACKENDS {
        for (length, text) in LENGTHS.into_iter().zip([false, true].into_iter().cycle()) {
            let keys = keys(backend, text, 2 * length, 1);
            let (members, probes) =
                (keys.keys().slice(0..length), keys.keys().slice(length / 2..length / 2 + length));
            check(
                backend,
                request(backend, length, 4 * length as u64 + 1, 4),
                DEFAULT_HASH,
                members,
                probes,
            );
        }
    }
}

#[test]
fn arrays_that_outgrow_the_cache_or_32_bits_equal_the_oracle() {
    for backend in BACKENDS.iter().filter(|backend| backend.info().sizes == Sizes::Any) {
        for (m, n) in [(20_000_003, 3001), ((1 << 32) + 12_345, 21)] {
            let keys = keys(backend, false, 2 * n, 2);
            check(
                backend,
                request(backend, n, m, 3),
                DEFAULT_HASH,
                keys.keys().slice(0..n),
                keys.keys(),
            );
        }
    }
}

#[test]
fn threads_that_each_fill_a_region_build_the_same_filter() {
    for backend in
        BACKENDS.iter().filter(|backend| matches!(backend.info().hashing, Hashing::Chosen))
    {
        for (parts, k) in [(1, 8), (2, 8), (3, 5), (7, 13), (1000, 3)] {
            let keys = keys(backend, false, 6000, 3);
            let members = keys.keys().slice(0..3000);
            let [mut whole, mut parted] = [(); 2].map(|()| {
                build(backend, request(backend, 3000, 50_000, k), DEFAULT_HASH, SimdLevel::best())
            });
            whole.insert_batch(members);
            let mut first = vec![0; members.len()];
            DEFAULT_HASH.with_seed(common::SEED).digest_batch(members, &mut first, &mut []);
            let digests = Digests { first: &first, second: &[] };
            parted
                .layout_mut()
                .unwrap()
                .regions(parts)
                .iter_mut()
                .for_each(|region| region(digests));
            assert!(bytes(&*whole) == bytes(&*parted), "{} in {parts}", backend.info().name);
            assert_eq!(answers(&*whole, keys.keys()), answers(&*parted, keys.keys()));
        }
    }
}

#[test]
fn every_hashed_layout_agrees_with_its_formula_under_siphash() {
    const N: usize = 5000;
    const TRIALS: u64 = 32;
    let confidence = Confidence::for_cells(BACKENDS.len());
    for backend in BACKENDS {
        if !matches!(backend.info().hashing, Hashing::Chosen | Hashing::ChosenPerProbe) {
            continue;
        }
        let request = Request::new(N as u64, Size::Rate(0.01));
        let formula = backend.formula(backend.shape(request).unwrap());
        let rate = formula.rate(N as u64);
        let queries = (20_000.0 / rate) as usize / TRIALS as usize;
        // Under a keyed hash any distinct probes will do, and the members make each trial fresh.
        let probes: Vec<u64> = (0..queries as u64).collect();
        let hits = (0..TRIALS).map(|trial| {
            let mut filter = build(backend, request, hash("siphash13").unwrap(), SimdLevel::best());
            filter.insert_batch(keys(backend, false, N, trial).keys());
            filter.count(Keys::Unsigned(&probes))
        });
        let (hits, hits_squared) = hits
            .fold((0, 0), |(sum, squares), hits| (sum + hits, squares + u128::from(hits * hits)));
        let counts =
            Counts { trials: TRIALS, queries_per_trial: queries as u64, hits, hits_squared };
        let interval = confidence.interval(counts, rate, formula.variance(N as u64));
        assert_eq!(
            interval.verdict(rate),
            Verdict::Matches,
            "{}: {interval:?} {rate}",
            backend.info().name
        );
    }
}

#[test]
fn erasing_does_what_each_backend_says() {
    for backend in BACKENDS.iter().filter(|backend| !loses_keys(backend)) {
        let keys = keys(backend, true, 2000, 4);
        let mut filter =
            build(backend, request(backend, 2000, 80_000, 5), DEFAULT_HASH, SimdLevel::best());
        filter.insert_batch(keys.keys());
        let erased = keys.keys().slice(0..1000).iter().filter(|&key| filter.erase(key)).count();
        let kept = filter.count(keys.keys().slice(1000..2000));
        let expected = match backend.info().erasing {
            Erasing::Unsupported => continue,
            Erasing::ClearsBits => erased > 0 && kept < 1000,
            Erasing::Safe => erased == 1000 && kept == 1000 && filter.count(keys.keys()) < 1050,
        };
        assert!(expected, "{}: erased {erased}, kept {kept}", backend.info().name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(60) })]

    #[test]
    fn any_size_and_hash_equals_the_oracle(
        n in 0..200usize, m in 0.0..15.0f64, k in 1..=64u32, hash in 0..HASHES.len(), text: bool, seed: u64,
    ) {
        for backend in BACKENDS.iter().filter(|backend| backend.info().accepts != Accepts::Integers32) {
            let keys = keys(backend, text && !HASHES[hash].integers_only, 2 * n, seed);
            let request = request(backend, n, m.exp2() as u64, k);
            check(backend, request, HASHES[hash], keys.keys().slice(0..n), keys.keys());
        }
    }
}
