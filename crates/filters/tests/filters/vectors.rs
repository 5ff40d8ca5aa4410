//! The production backends set the same bits as the systems that they stand for.
//!
//! `tests/vectors/BACKEND.jsonl` holds what the real system produced, one filter to a line.

use bloomlab_filters::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::common::{answers, build, count, order};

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
    set_bits: u64,
    false_positives: usize,
    first_false_positives: Vec<usize>,
    bits_sha256: String,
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
    let size = vector.p.map(Size::Rate).or(vector.bits_per_key.map(Size::BitsPerKey)).unwrap();
    let (backend, order) = order(&vector.system, vector.n, size);
    let design = backend.design(&Order { capacity: vector.capacity, ..order }).unwrap();
    assert!(vector.k.is_none() || design.k(vector.n) == vector.k, "{context}");

    let members = vector.keys.keys();
    let filter = build(&*design, members.keys(), SimdLevel::best());
    assert_eq!(filter.filter.memory(), vector.m, "{context}");
    let arrays = filter.filter.arrays();
    let bytes = arrays.iter().map(|array| array.as_bytes()).collect::<Vec<_>>().concat();
    assert_eq!(hex::encode(Sha256::digest(bytes)), vector.bits_sha256, "{context}");
    assert_eq!(arrays.iter().map(|array| array.ones()).sum::<u64>(), vector.set_bits, "{context}");
    assert_eq!(count(&filter, members.keys()), vector.n, "{context}");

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
        assert!(vectors.iter().any(|vector| vector.m > 16 << 20), "{path} has none above 2 MiB");
        vectors.iter().for_each(check);
    }
}
