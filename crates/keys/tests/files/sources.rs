//! Members and probes drawn from files.

use std::collections::BTreeSet;
use std::sync::Arc;

use bloomlab_keys::Absent::Far;
use bloomlab_keys::{KeyBuf, Source};
use proptest::prelude::*;

use super::*;

fn file<T: ToString>(keys: impl IntoIterator<Item = T>, kind: KeyType) -> Arc<KeyFile> {
    let lines: Vec<_> = keys.into_iter().map(|key| key.to_string()).collect();
    Arc::new(read("keys", lines.join("\n"), &options(None, kind)).unwrap())
}

fn ints(members: &[i128], probes: &[i128]) -> Source {
    Source::with_probes(file(members, KeyType::Int), file(probes, KeyType::Int))
}

#[test]
fn a_lone_file_is_shuffled_by_seed_and_not_by_trial() {
    let source = Source::split(file(0..1_001, KeyType::Int));
    assert!(source.is_fixed());
    assert_eq!(source.default_n(), Some(500));
    let population = source.population(500, Far).unwrap();
    let members =
        |seed, trial| texts(population.draw(seed, trial).members(0..500, &mut KeyBuf::default()));
    assert_eq!(members(1, 0), members(1, 1));
    assert_ne!(members(1, 0), members(2, 0));
    let is_early = |key: &&String| key.parse::<u32>().unwrap() < 500;
    assert!((220..280).contains(&members(1, 0).iter().filter(is_early).count()));
}

#[test]
fn impossible_populations_are_refused() {
    let lone = Source::split(file(0..3, KeyType::Text));
    assert_refused(lone.population(4, Far), "has 3 distinct keys, fewer than n = 4");
    assert_refused(lone.population(3, Far), "no probes are left");
    assert_refused(ints(&[1, 2], &[2, 1]).population(2, Far), "all 2 probes are members");
    assert_refused(ints(&[-1, 2], &[2]).population(2, Far), "probes are members");
    let mixed = Source::with_probes(file([1], KeyType::Int), file(["x"], KeyType::Text));
    assert_refused(mixed.population(1, Far), "another key type");
}

#[test]
fn both_files_must_fit_the_same_32_bit_type() {
    assert!(ints(&[-5], &[(1 << 31) - 1]).within_32_bits().is_some());
    assert!(ints(&[0], &[(1 << 32) - 1]).within_32_bits().is_some());
    assert!(ints(&[-5], &[1 << 31]).within_32_bits().is_none());
    assert!(ints(&[0], &[1 << 32]).within_32_bits().is_none());
    assert_eq!(ints(&[7, -2], &[100]).int_span(1), Some(10));
    assert_eq!(ints(&[0, u64::MAX.into()], &[1]).int_span(1), Some(1 << 64));
}

#[test]
fn text_is_described() {
    let source = |content: &[u8]| Source::split(Arc::new(read_text(content).unwrap()));
    assert_eq!(source(b"a\nbc\n").mean_key_bytes(), 1.5);
    assert!(source("é\n".as_bytes()).is_single_line_utf8());
    assert!(!source(b"a\xc3\n\xa9b\n").is_single_line_utf8());
    let cell = read("a.csv", "\"a\nb\"\n", &options(None, KeyType::Text)).unwrap();
    assert!(!Source::split(Arc::new(cell)).is_single_line_utf8());
}

fn kinds() -> impl Strategy<Value = KeyType> {
    prop::sample::select(&[KeyType::Int, KeyType::Text][..])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_split_uses_every_key_once(len in 1..600_i64, share in 0.0..1.0, seed: u64, kind in kinds()) {
        let file = file(-3..len - 3, kind);
        let n = (share * len as f64) as u64;
        let population = Source::split(file.clone()).population(n, Far).unwrap();
        let (draw, buffer) = (population.draw(seed, 0), &mut KeyBuf::default());
        let mut keys = texts(draw.members(0..n, buffer));
        keys.extend(texts(draw.probes(0..population.probe_count(), buffer)));
        prop_assert_eq!(keys.len() as i64, len);
        prop_assert_eq!(BTreeSet::from_iter(keys), BTreeSet::from_iter(texts(file.keys())));
    }

    #[test]
    fn probes_are_the_non_members_in_file_order(
        members in prop::collection::vec(-5..40, 1..40),
        probes in prop::collection::vec(0..40, 0..40),
        share in 0.0..1.0,
        step in 1..9_usize,
        kind in kinds(),
    ) {
        let (members, probes) = (file(members, kind), file(probes.into_iter().chain([99]), kind));
        let n = (share * (members.keys().len() + 1) as f64) as usize;
        let first_n = &texts(members.keys())[..n];
        let mut expected = texts(probes.keys());
        let dropped = expected.extract_if(.., |key| first_n.contains(key)).count();

        let population = Source::with_probes(members, probes).population(n as u64, Far).unwrap();
        let (draw, buffer) = (population.draw(1, 0), &mut KeyBuf::default());
        prop_assert_eq!(texts(draw.members(0..n as u64, buffer)), first_n);
        prop_assert_eq!(population.probes_dropped(), dropped as u64);
        prop_assert_eq!(population.probe_count(), expected.len() as u64);
        for (start, part) in (0..).step_by(step).zip(expected.chunks(step)) {
            prop_assert_eq!(texts(draw.probes(start..start + part.len() as u64, buffer)), part);
        }
    }
}
