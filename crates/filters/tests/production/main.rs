//! The production backends set the same bits as the systems that they stand for.

#[path = "../common/mod.rs"]
mod common;
mod recorded;

use bloomlab_filters::*;
use sha2::{Digest, Sha256};

const PROBES: u64 = 200_000;

struct Case {
    system: &'static str,
    n: u64,
    size: Size,
    keys: Pattern,
    probes: Pattern,
    m: u64,
    k: u32,
    set_bits: u64,
    false_positives: usize,
    first_false_positives: &'static [usize],
    bits_sha256: &'static str,
}

enum Pattern {
    /// A counter between a prefix and a suffix.
    Text(&'static str, &'static str),
    /// Consecutive integers from here.
    Ints(u64),
    /// One key of each length, with bytes of every value, from this salt.
    Ladder(u64),
}

impl Pattern {
    fn keys(&self, count: u64) -> KeyBuf {
        let mut keys = KeyBuf::default();
        for i in 0..count {
            match self {
                Self::Text(prefix, suffix) => {
                    keys.push(format!("{prefix}{i}{suffix}").as_str().into())
                }
                Self::Ints(start) => keys.push((start + i).into()),
                Self::Ladder(salt) => {
                    let bytes: Vec<u8> =
                        (0..i).map(|j| (salt + 131 * i + 29 * j + j / 7) as u8).collect();
                    keys.push(Key::Bytes(&bytes));
                }
            }
        }
        keys
    }
}

#[test]
fn every_recorded_filter_is_reproduced_bit_for_bit() {
    for (number, case) in recorded::CASES.iter().enumerate() {
        let context = format!("case {number}, {}", case.system);
        let (backend, request) = (backend(case.system).unwrap(), Request::new(case.n, case.size));
        assert_eq!(backend.shape(request).unwrap(), Shape { m: case.m, k: case.k }, "{context}");

        let mut filter = common::build(backend, request, DEFAULT_HASH, SimdLevel::best());
        let members = case.keys.keys(case.n);
        filter.insert_batch(members.keys());
        let digest = Sha256::digest(filter.bits().unwrap().as_bytes());
        let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(digest, case.bits_sha256, "{context}");
        assert_eq!(filter.ones(), Some(case.set_bits), "{context}");
        assert_eq!(filter.count(members.keys()), case.n, "{context}");

        let answers = common::answers(&*filter, case.probes.keys(PROBES).keys());
        let hits: Vec<usize> = (0..answers.len()).filter(|&probe| answers[probe]).collect();
        assert_eq!(hits.len(), case.false_positives, "{context}");
        assert_eq!(hits[..hits.len().min(20)], *case.first_false_positives, "{context}");
    }
}

#[test]
fn systems_without_an_integer_type_see_decimal_text() {
    for system in ["leveldb", "rocksdb", "rocksdb-legacy", "redis", "seeded-string"] {
        let request = Request::new(2, Size::BitsPerKey(40.0));
        let [mut ints, mut text] = [(); 2].map(|()| {
            common::build(backend(system).unwrap(), request, DEFAULT_HASH, SimdLevel::best())
        });
        ints.insert_batch(Keys::Signed(&[-7]));
        ints.insert_batch(Keys::Unsigned(&[u64::MAX]));
        text.insert_batch(KeyBuf::from_iter(["-7", "18446744073709551615"]).keys());
        assert_eq!(ints.bits().unwrap().as_bytes(), text.bits().unwrap().as_bytes(), "{system}");
    }
}
