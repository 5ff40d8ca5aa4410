//! The production backends set the same bits as the systems that they stand for.
//!
//! `tests/vectors/BACKEND.jsonl` holds what the real system produced, one filter to a line.

use bloomlab_filters::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::common::{answers, build, count, order, start};

/// Its code could not be run to record a large filter.
const WITHOUT_A_LARGE_VECTOR: &str = "cassandra";

#[derive(Deserialize)]
struct Vector {
    system: String,
    case: String,
    n: u64,
    capacity: Option<u64>,
    p: Option<f64>,
    bits_per_key: Option<f64>,
    keys: Pattern,
    probes: Pattern,
    m: u64,
    k: Option<u32>,
    /// The links of a chain, oldest first.
    links: Option<Vec<Link>>,
    /// The keys that the system counted, and the first that it refused.
    accepted: Option<u64>,
    first_refused: Option<usize>,
    /// How many of the first keys were removed again.
    #[serde(default)]
    removed: usize,
    set_bits: u64,
    false_positives: usize,
    first_false_positives: Vec<usize>,
    bits_sha256: String,
}

#[derive(Deserialize)]
struct Link {
    m: u64,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Pattern {
    /// A counter between a prefix and a suffix.
    String { prefix: String, suffix: String, count: u64 },
    /// Consecutive integers.
    I64 { start: i64, count: u64 },
    /// One key of each length, with bytes of every value.
    Ladder { salt: u64, count: u64 },
}

impl Pattern {
    fn keys(&self) -> KeyBuf {
        let texts: Vec<Vec<u8>> = match *self {
            Self::I64 { start, count } => return (start..start + count as i64).collect(),
            Self::String { ref prefix, ref suffix, count } => {
                (0..count).map(|i| format!("{prefix}{i}{suffix}").into()).collect()
            }
            Self::Ladder { salt, count } => (0..count)
                .map(|i| (0..i).map(|j| (salt + 131 * i + 29 * j + j / 7) as u8).collect())
                .collect(),
        };
        texts.iter().map(Vec::as_slice).collect()
    }
}

fn check(vector: &Vector) {
    let context = format!("{} {}", vector.system, vector.case);
    let size = vector.p.map(Size::Rate).or(vector.bits_per_key.map(Size::BitsPerKey));
    let (backend, order) = order(&vector.system, vector.n, Size::Bits(1));
    let design = backend.design(&Order { capacity: vector.capacity, size, ..order }).unwrap();
    assert!(vector.k.is_none() || design.k(vector.n) == vector.k, "{context}");

    let members = vector.keys.keys();
    let mut filter = start(&*design, members.keys().len(), SimdLevel::best());
    let refused = filter.add(members.keys()).unwrap();
    assert_eq!(refused.first().copied(), vector.first_refused, "{context}");
    let mut removed = members.keys().slice(0..vector.removed).iter();
    assert!(removed.all(|key| filter.remove(key).unwrap()), "{context}");
    let filter = filter.finish().unwrap();
    assert_eq!(filter.filter.memory(), vector.m, "{context}");
    let arrays = filter.filter.arrays();
    let bytes = arrays.iter().map(|array| array.as_bytes()).collect::<Vec<_>>().concat();
    assert_eq!(hex::encode(Sha256::digest(bytes)), vector.bits_sha256, "{context}");
    assert_eq!(arrays.iter().map(|array| array.ones()).sum::<u64>(), vector.set_bits, "{context}");
    if let Some(links) = &vector.links {
        let sizes = arrays.iter().map(|array| array.bit_len());
        assert!(sizes.eq(links.iter().map(|link| link.m)), "{context}");
    } else if let Some(accepted) = vector.accepted {
        assert_eq!(vector.n - refused.len() as u64, accepted, "{context}");
    }
    let found = answers(&filter, members.keys());
    let is_kept = |key| found[key] || refused.binary_search(&key).is_ok();
    assert!((vector.removed..found.len()).all(is_kept), "{context}");

    let answers = answers(&filter, vector.probes.keys().keys());
    let hits: Vec<usize> = (0..answers.len()).filter(|&probe| answers[probe]).collect();
    assert_eq!(hits.len(), vector.false_positives, "{context}");
    assert_eq!(hits[..hits.len().min(20)], vector.first_false_positives, "{context}");
}

#[test]
fn every_real_system_has_vectors_and_each_is_reproduced_bit_for_bit() {
    for info in BACKENDS.iter().map(Backend::info).filter(|info| info.system.is_some()) {
        let path = format!("{}/tests/vectors/{}.jsonl", env!("CARGO_MANIFEST_DIR"), info.name);
        let text = std::fs::read_to_string(&path).expect(&path);
        let vectors: Vec<Vector> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(vectors.iter().all(|vector| vector.system.split(':').next() == Some(info.name)));
        let has_large = vectors.iter().any(|vector| vector.m > 16 << 20);
        assert_eq!(has_large, info.name != WITHOUT_A_LARGE_VECTOR, "one above 2 MiB in {path}");
        vectors.iter().for_each(check);
    }
}

#[derive(Deserialize)]
struct RibbonSize {
    n: u64,
    bits_per_key: f64,
    m: u64,
    fallback: bool,
    filters: f64,
    queries: f64,
    false_positives: f64,
}

#[test]
fn rocksdb_ribbons_have_the_recorded_sizes_and_rates() {
    for line in include_str!("../vectors/rocksdb-ribbon-sizes.jsonl").lines() {
        let real: RibbonSize = serde_json::from_str(line).unwrap();
        let size = Size::BitsPerKey(real.bits_per_key);
        let (backend, order) = order("rocksdb-ribbon:keys-per-filter=all", real.n, size);
        let (design, n) = (backend.design(&order).unwrap(), real.n);
        assert_eq!((design.memory(n), design.k(n).is_some()), (real.m, real.fallback), "{line}");
        let expected = design.rate(n).ideal * real.queries;
        let variance = expected + expected * expected * design.variance(n) / real.filters;
        assert!((real.false_positives - expected).abs() < 4.0 * variance.sqrt(), "{line}");
        if n <= 100_000 {
            let keys: Vec<u64> = (0..n).collect();
            let filter = build(&*design, Keys::Unsigned(&keys), SimdLevel::best());
            assert_eq!(
                (filter.filter.memory(), count(&filter, Keys::Unsigned(&keys))),
                (real.m, n)
            );
        }
    }
}
