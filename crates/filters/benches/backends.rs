//! Batch inserts and lookups of every backend and hash: `cargo bench -p bloomlab-filters`.

use bloomlab_filters::*;
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};

const PROBES: usize = 65_536;

fn random_keys(count: usize) -> Vec<u64> {
    rand_chacha::ChaCha8Rng::seed_from_u64(1).random_iter().take(count).collect()
}

fn backends(criterion: &mut Criterion) {
    for backend in BACKENDS.iter().filter(|backend| backend.info().accepts != Accepts::Integers32) {
        let mut group = criterion.benchmark_group(backend.info().name);
        for n in [10_000, 1_000_000] {
            let keys = random_keys(n + PROBES);
            let (members, probes) = (Keys::Unsigned(&keys[..n]), Keys::Unsigned(&keys[n..]));
            let request = Request::new(n as u64, Size::Rate(0.01));
            let shape = backend.shape(request).unwrap();
            let spec =
                Spec { request, shape, hash: DEFAULT_HASH, seed: 1, simd: SimdLevel::best() };
            let filled = || {
                let mut filter = backend.build(&spec).unwrap();
                filter.insert_batch(members);
                assert!(
                    filter.contains(members.get(0)),
                    "a static filter is built by its first lookup"
                );
                filter
            };
            group.throughput(Throughput::Elements(n as u64));
            group.bench_function(BenchmarkId::new("build", n), |bencher| bencher.iter(filled));

            let (filter, mut answers) = (filled(), vec![false; PROBES]);
            group.throughput(Throughput::Elements(PROBES as u64));
            group.bench_function(BenchmarkId::new("miss", n), |bencher| {
                bencher.iter(|| filter.contains_batch(probes, &mut answers));
            });
        }
    }
}

fn hashes(criterion: &mut Criterion) {
    let (keys, mut digests) = (random_keys(1024), vec![0; 1024]);
    let mut group = criterion.benchmark_group("hash");
    group.throughput(Throughput::Elements(1024));
    for hash in HASHES {
        let hasher = hash.with_seed(1);
        group.bench_function(hash.name, |bencher| {
            bencher.iter(|| hasher.digest_batch(Keys::Unsigned(&keys), &mut digests, &mut []));
        });
    }
}

criterion_group!(benches, backends, hashes);
criterion_main!(benches);
