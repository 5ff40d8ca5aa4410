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
            let mut settings = Settings::of(backend.info().settings);
            settings.set(&KEYS_PER_FILTER, Value::Word("all"));
            let design = backend.design(&Order::new(n as u64, Size::Rate(0.01), settings)).unwrap();
            let filled = || {
                let job = Job { keys: n as u64, seed: 1, simd: SimdLevel::best() };
                let mut filter = Keyed::new(&*design, job).unwrap();
                filter.add(members).unwrap();
                filter.finish().unwrap()
            };
            group.throughput(Throughput::Elements(n as u64));
            group.bench_function(BenchmarkId::new("build", n), |bencher| bencher.iter(filled));

            let (filter, mut answers) = (filled(), vec![false; PROBES]);
            group.throughput(Throughput::Elements(PROBES as u64));
            group.bench_function(BenchmarkId::new("miss", n), |bencher| {
                bencher.iter(|| filter.lookup(probes, Some(&mut answers)));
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
