//! Each diagnosis against planted faults, at several sizes and strengths.

use std::sync::Arc;

use Diagnosis::*;
use bloomlab_filters::{
    Backend, BloomDesign, DEFAULT_HASH, Design, Filter, Geometry, Hasher, Info, Key, Order, Shape,
};
use bloomlab_harness::{Catalog, input};
use bloomlab_lab::{Lab, Resources, RunOptions};
use bloomlab_results::{Diagnosis, Row};

#[derive(Clone, Copy, Debug)]
enum Fault {
    None,
    /// One key in this many is not stored.
    LosesOneIn(u64),
    /// Only this share of the array is used.
    Share(f64),
    /// Only this many positions are used, however large the array.
    Cap(u64),
    HashBits(u32),
    DoubleHashing,
    /// Only this many of a key's probes are distinct.
    DistinctProbes(u64),
    /// All of a key's probes fall in one block of this many bits.
    OneBlock(u64),
    /// Only this many bytes of a key's text are hashed.
    Truncates(usize),
    /// This share of probes goes to the first tenth of the array, and the rest anywhere.
    Uneven(f64),
}

#[derive(Clone, Copy)]
struct Planted {
    fault: Fault,
    tells_ones: bool,
}

impl Backend for Planted {
    fn info(&self) -> &Info {
        const INFO: Info = Info::opaque("planted", "a filter with a known fault");
        &INFO
    }

    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, bloomlab_filters::Error> {
        let (planted, shape) = (*self, Geometry::WHOLE_ARRAY.shape(order.request())?);
        Ok(Arc::new(BloomDesign::of_filter(Geometry::WHOLE_ARRAY.formula(shape), move |job| {
            Faulty {
                planted,
                shape,
                hasher: DEFAULT_HASH.with_seed(job.seed),
                words: vec![0; shape.m.div_ceil(64) as usize],
            }
        })))
    }
}

struct Faulty {
    planted: Planted,
    shape: Shape,
    hasher: Hasher,
    words: Vec<u64>,
}

/// Value number `index` of the splitmix64 stream that starts at `digest`.
fn stream(digest: u64, index: u64) -> u64 {
    let value = digest.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

impl Faulty {
    fn digest(&self, key: Key) -> u64 {
        let hash = |key: Key| self.hasher.digest(key).first;
        match self.planted.fault {
            Fault::Truncates(len) => {
                key.with_text(|text| hash(Key::Bytes(&text[..len.min(text.len())])))
            }
            Fault::HashBits(bits) => hash(key) >> (64 - bits),
            _ => hash(key),
        }
    }

    fn position(&self, digest: u64, probe: u64) -> usize {
        let m = self.shape.m;
        let below =
            |end: u64, index| ((u128::from(stream(digest, index)) * u128::from(end)) >> 64) as u64;
        (match self.planted.fault {
            Fault::Share(share) => below((share * m as f64) as u64, probe),
            Fault::Cap(cap) => below(cap.min(m), probe),
            Fault::DoubleHashing => (below(m, 0) + probe * below(m, 1)) % m,
            Fault::DistinctProbes(distinct) => below(m, probe % distinct),
            Fault::OneBlock(bits) => below(m / bits, 100) * bits + below(bits, probe),
            Fault::Uneven(share) if (below(1000, 100 + probe) as f64) < 1000.0 * share => {
                below(m / 10, probe)
            }
            _ => below(m, probe),
        }) as usize
    }
}

impl Filter for Faulty {
    fn insert(&mut self, key: Key) -> bool {
        let (digest, mut was_present) = (self.digest(key), true);
        let is_lost = matches!(self.planted.fault, Fault::LosesOneIn(keys) if digest % keys == 0);
        for probe in 0..if is_lost { 0 } else { self.shape.k.into() } {
            let at = self.position(digest, probe);
            was_present &= self.words[at / 64] >> (at % 64) & 1 == 1;
            self.words[at / 64] |= 1 << (at % 64);
        }
        was_present
    }

    fn contains(&self, key: Key) -> bool {
        let digest = self.digest(key);
        let mut positions = (0..self.shape.k.into()).map(|probe| self.position(digest, probe));
        positions.all(|at| self.words[at / 64] >> (at % 64) & 1 == 1)
    }

    fn ones(&self) -> Option<u64> {
        self.planted
            .tells_ones
            .then(|| self.words.iter().map(|word| u64::from(word.count_ones())).sum())
    }
}

/// Diagnoses a grid given as TOML with `;` between its lines. The budget is by default that of `--exec`.
fn diagnose(planted: Planted, grid: &str) -> Vec<Row> {
    let text = format!("[[grid]]\n{}", grid.replace(';', "\n"));
    let experiment =
        input::parse_experiment("test", &text, ".".as_ref(), &Catalog::default().with(planted));
    let mut grid = experiment.unwrap().grids.remove(0);
    grid.diagnose = true;
    grid.budget.get_or_insert(10_000_000);
    let lab = Lab::new(Resources::default()).unwrap().with_backend(planted);
    lab.measure(grid, &RunOptions::default()).unwrap().rows
}

/// Checks each case with and without `ones`, and lists all that get another diagnosis.
fn assert_planted(allowed: &[Diagnosis], cases: &[(Fault, &str)]) -> Vec<Row> {
    let (mut rows, mut wrong) = (Vec::new(), String::new());
    for (&(fault, grid), tells_ones) in cases.iter().flat_map(|case| [(case, true), (case, false)])
    {
        for row in diagnose(Planted { fault, tells_ones }, &format!("backend = 'planted'; {grid}"))
        {
            if !allowed.contains(&row.diagnosed.cause.unwrap()) {
                let (n, m, diagnosis, evidence) =
                    (row.asked.n, row.built.m, row.diagnosed.cause, &row.diagnosed.evidence);
                wrong += &format!(
                    "\n{fault:?}, ones {tells_ones}, n {n}, m {m}: {diagnosis:?} {evidence:?}"
                );
            }
            rows.push(row);
        }
    }
    assert!(wrong.is_empty(), "expected {allowed:?}:{wrong}");
    rows
}

fn assert_built_in(expected: Diagnosis, grid: &str) {
    for row in diagnose(Planted { fault: Fault::None, tells_ones: true }, grid) {
        assert_eq!(row.diagnosed.cause, Some(expected), "{row:?}");
    }
}

fn assert_evidence(rows: &[Row], words: &str) {
    rows.iter().for_each(|row| {
        assert!(row.diagnosed.evidence.as_ref().unwrap().contains(words), "{row:?}")
    });
}

#[test]
fn a_sound_filter_is_healthy_at_any_size_and_at_low_rates() {
    let cases = [
        (Fault::None, "n = [1, 100, '30k']; fpr = '1%'"),
        (Fault::None, "n = '10k'; keys = 'url'; fpr = 1e-4; budget = 3e6"),
    ];
    assert_planted(&[Healthy], &cases);
}

#[test]
fn a_key_file_is_healthy_or_shows_its_pattern() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.txt");
    std::fs::write(&path, (0..60_000).map(|id| format!("customer/{id:05}\n")).collect::<String>())
        .unwrap();
    let grid = format!("keys = '{}'; fpr = '1%'", path.display());
    assert_planted(&[Healthy], &[(Fault::None, &grid)]);
    assert_planted(&[KeyPattern], &[(Fault::Truncates(13), &grid)]);
    assert_planted(&[NarrowHash], &[(Fault::HashBits(20), &grid)]);
}

#[test]
fn any_lost_key_is_a_false_negative() {
    let cases = [
        (Fault::LosesOneIn(2), "n = 10; fpr = '1%'"),
        (Fault::LosesOneIn(20_000), "n = '10k'; fpr = '1%'"),
    ];
    assert_planted(&[FalseNegatives], &cases);
}

#[test]
fn a_sound_filter_with_too_many_keys_is_undersized() {
    let cases = [
        (Fault::None, "n = [1100, 4000]; capacity = 1000; fpr = '1%'"),
        (Fault::None, "n = '10k'; bits_per_key = 1"),
    ];
    assert_planted(&[Undersized], &cases);
}

#[test]
fn a_formula_within_tolerance_of_the_target_is_not_undersized() {
    assert_built_in(
        Healthy,
        "backend = 'guava'; n = '10k'; fpr = '1%'; trials = 4; queries_per_trial = '10k'",
    );
}

#[test]
fn an_unused_part_of_the_array_is_found_and_sized() {
    let grid = "n = [300, '20k']; fpr = '1%'";
    assert_planted(&[UnreachableBits], &[(Fault::Share(0.125), grid), (Fault::Share(0.9), grid)]);
    let rows = assert_planted(
        &[UnreachableBits],
        &[(Fault::Cap(1 << 16), "n = ['8k', '50k']; fpr = '1%'")],
    );
    assert_evidence(&rows, "2^16.0 positions");
    assert_planted(&[UnreachableBits], &[(Fault::Cap(3000), "n = 500; bits_per_key = 32")]);
}

/// As Spark's first filter at a billion keys and a budget of 2e9, which pays for one build.
#[test]
fn a_cap_is_found_when_saturation_is_beyond_the_budget() {
    let grid = "n = '976k'; fpr = '1%'; budget = 1953000";
    assert_evidence(
        &assert_planted(&[UnreachableBits], &[(Fault::Cap(1 << 21), grid)]),
        "2^21.0 positions",
    );
}

#[test]
fn a_narrow_hash_is_found_with_its_width() {
    for (bits, grid) in [
        (16, "n = [200, '100k']; fpr = '1%'"),
        (20, "n = '3k'; fpr = '1%'"),
        (24, "n = '20k'; fpr = 1e-3"),
        (32, "n = '500k'; fpr = 1e-4"),
    ] {
        let rows = assert_planted(&[NarrowHash], &[(Fault::HashBits(bits), grid)]);
        assert_evidence(&rows, &format!("a {bits}-bit hash"));
    }
}

#[test]
fn double_hashing_in_a_small_array_is_correlated() {
    let cases = [
        (Fault::DoubleHashing, "n = [1, 100]; fpr = 1e-6"),
        (Fault::DoubleHashing, "n = 20; fpr = '1%'"),
    ];
    assert_planted(&[CorrelatedProbes], &cases);
}

#[test]
fn repeated_probes_are_correlated_though_they_leave_bits_clear() {
    let cases = [
        (Fault::DistinctProbes(1), "n = '5k'; fpr = ['1%', 1e-4]"),
        (Fault::DistinctProbes(2), "n = 500; fpr = 1e-4"),
        (Fault::DistinctProbes(4), "n = '5k'; fpr = '1%'"),
    ];
    assert_planted(&[CorrelatedProbes], &cases);
}

#[test]
fn probes_in_one_block_are_correlated() {
    let grid = "n = '16384'; bits_per_key = [10, 16]";
    assert_planted(
        &[CorrelatedProbes],
        &[(Fault::OneBlock(64), grid), (Fault::OneBlock(512), grid)],
    );
}

#[test]
fn a_fault_that_random_keys_do_not_share_is_a_key_pattern() {
    let cases = [
        (Fault::Truncates(12), "keys = 'url'; n = '10k'; fpr = '1%'"),
        (Fault::Truncates(8), "keys = 'url'; n = 1000; fpr = '1%'"),
    ];
    assert_planted(&[KeyPattern], &cases);
    assert_built_in(
        KeyPattern,
        "backend = 'simd-blocked'; hash = 'identity'; keys = 'sequential'; n = '10k'; bits_per_key = [10, 1500]",
    );
}

#[test]
fn an_uneven_index_gets_no_name() {
    let grid = "n = '5k'; fpr = 1e-3";
    assert_planted(&[Unknown], &[0.15, 0.3, 0.6].map(|share| (Fault::Uneven(share), grid)));
}

#[test]
fn a_starved_budget_gives_the_right_name_or_none() {
    for (fault, name) in [
        (Fault::None, Healthy),
        (Fault::Share(0.8), UnreachableBits),
        (Fault::Cap(8192), UnreachableBits),
        (Fault::HashBits(16), NarrowHash),
        (Fault::DistinctProbes(2), CorrelatedProbes),
        (Fault::OneBlock(64), CorrelatedProbes),
        (Fault::Uneven(0.3), Unknown),
    ] {
        for budget in [3_000, 10_000, 30_000, 100_000, 300_000] {
            let grid = format!("n = 1024; bits_per_key = [10, 16]; budget = {budget}");
            assert_planted(&[name, Unknown], &[(fault, &grid)]);
        }
    }
}

#[test]
fn public_failures_of_production_filters_get_their_known_causes() {
    assert_built_in(
        CorrelatedProbes,
        "backend = ['guava', 'spark']; n = [1, 100]; fpr = 1e-7; budget = 3e7",
    );
    assert_built_in(
        CorrelatedProbes,
        "backend = 'rocksdb-legacy'; n = '20k'; bits_per_key = [16, 50]",
    );
    assert_built_in(Undersized, "backend = 'parquet'; n = '27k'; fpr = '1%'");
}

#[test]
fn sound_filters_of_every_family_are_healthy_and_full_ones_undersized() {
    let backends =
        "backend = 'cuckoo,quotient,ribbon,scalable,redis,fuse8,parquet-arrow'; fpr = '2%'";
    assert_built_in(Healthy, &format!("{backends}; n = 5000; keys = 'url'"));
    assert_built_in(
        Undersized,
        "backend = 'cuckoo,redis:scaling=false'; n = 5000; capacity = 1000; fpr = '2%'",
    );
}

#[test]
fn a_system_of_many_small_filters_is_diagnosed_by_one_of_them() {
    assert_built_in(
        CorrelatedProbes,
        "backend = 'leveldb'; keys = 'uuid'; n = 3400; bits_per_key = 15",
    );
}
