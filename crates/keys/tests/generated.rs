//! Generated key sets and their draws.

use std::collections::HashSet;

use bloomlab_keys::Absent::Far;
use bloomlab_keys::{KeyBuf, KeySet, KeyType, Keys, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn source(name: &str) -> Source {
    Source::generated(KeySet::parse(name).unwrap().unwrap())
}

fn texts(keys: Keys) -> Vec<String> {
    let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    keys.iter().map(|key| key.with_text(text)).collect()
}

/// One trial's `n` members and as many probes.
fn sample(name: &str, n: u64) -> [Vec<String>; 2] {
    let population = source(name).population(n, Far).unwrap();
    let (draw, buffer) = (population.draw(1, 0), &mut KeyBuf::default());
    let members = texts(draw.members(0..n, buffer));
    [members, texts(draw.probes(0..n, buffer))]
}

#[test]
fn names_parse_and_display_canonically() {
    let canonical = |name| KeySet::parse(name).unwrap().unwrap().to_string();
    for (name, _) in KeySet::list() {
        assert_eq!(canonical(name), name);
    }
    assert_eq!(canonical("URL"), "url");
    assert_eq!(canonical("strided:1024"), "strided");
    assert_eq!(canonical("Strided:2^6"), "strided:64");
    for bad in ["strided:0", "strided:", "strided:-1", "strided:2^64", "url:3"] {
        let error = KeySet::parse(bad).unwrap().unwrap_err();
        assert!(error.to_string().contains(bad));
    }
    for path in ["urls.txt", "url.txt", "C:\\keys", "-", ""] {
        assert!(KeySet::parse(path).is_none());
    }
}

#[test]
fn many_keys_are_distinct_and_as_long_as_stated() {
    for (name, _) in KeySet::list() {
        let [members, probes] = sample(name, 100_000);
        let all: HashSet<_> = members.iter().chain(&probes).collect();
        assert_eq!(all.len(), 200_000, "{name}");
        if source(name).key_type() == KeyType::Text {
            let mean = |keys: &[String]| keys.concat().len() as f64 / keys.len() as f64;
            assert!((mean(&members) - mean(&probes)).abs() < 0.1, "{name}");
            assert!((mean(&members) - source(name).mean_key_bytes()).abs() < 0.5);
        }
    }
}

#[test]
fn urls_are_like_a_crawl() {
    for urls in sample("url", 50_000) {
        assert!(urls.iter().all(|url| (50..=70).contains(&url.len())));
        let hosts: HashSet<_> = urls.iter().map(|u| u.split('/').nth(2).unwrap()).collect();
        assert!(hosts.len() > 4_000);
        assert!(hosts.iter().all(|host| host.ends_with(".example.com")));
    }
}

#[test]
fn uuids_are_version_4_with_every_other_digit_free() {
    let [uuids, _] = sample("uuid", 2_000);
    assert!(uuids.iter().all(|uuid| uuid.len() == 36));
    for (at, shape) in "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".bytes().enumerate() {
        let seen: HashSet<_> = uuids.iter().map(|uuid| uuid.as_bytes()[at]).collect();
        let expected = match shape {
            b'x' => &b"0123456789abcdef"[..],
            b'y' => b"89ab",
            _ => &[shape],
        };
        assert_eq!(seen, expected.iter().copied().collect(), "digit {at}");
    }
}

#[test]
fn other_sets_have_their_shapes() {
    let all = |name, holds: fn(&str) -> bool| {
        let keys = sample(name, 5_000).concat();
        assert!(keys.iter().all(|key| holds(key)), "{name}");
    };
    all("prefixed", |key| key.starts_with("user:") && key.len() == 18);
    all("email", |key| key.split_once('@').unwrap().1.contains("example."));
    all("strided:1000", |key| key.ends_with("000"));
    all("snowflake", |key| key.len() == 19 && key.parse::<i64>().unwrap() % 4096 < 4);
    all("cjk", |key| {
        let is_han = |c| ('\u{4e00}'..='\u{9fff}').contains(&c);
        (2..=4).contains(&key.chars().count()) && key.chars().all(is_han)
    });
}

/// Saved reports can be verified only while the same seed gives the same keys.
#[test]
fn keys_never_change() {
    for (name, first_probe) in [
        ("random-u64", "6620090570991138931"),
        ("sequential", "261645349850"),
        ("strided", "267924838246400"),
        ("snowflake", "1712015979292401666"),
        ("url", "https://www.quick-life.example.com/wiki/1261645349850.html"),
        ("email", "raj.hill08907390@example.net"),
        ("uuid", "3860c9fb-3c60-4773-a1d5-ea9b7fdb44d5"),
        ("prefixed", "user:1261645349850"),
        ("cjk", "訸卵敤"),
    ] {
        assert_eq!(sample(name, 1)[1], [first_probe]);
    }
}

#[test]
fn trials_and_seeds_start_at_different_places() {
    let population = source("sequential").population(10, Far).unwrap();
    let (mut firsts, buffer) = (HashSet::new(), &mut KeyBuf::default());
    for (seed, trial) in (0..30).flat_map(|seed| (0..30).map(move |trial| (seed, trial))) {
        let draw = population.draw(seed, trial);
        let members = draw.members(0..10, buffer).as_ints().unwrap();
        assert!(members.windows(2).all(|pair| pair[1] == pair[0] + 1));
        assert!(firsts.insert(members[0]));
    }
}

/// A lattice would spread over the buckets too evenly, and a poor mixer too unevenly.
#[test]
fn probes_look_random_to_weak_hashes() {
    const BUCKETS: usize = 1 << 16;
    let weak_hashes: [fn(u64, u64) -> u64; 6] = [
        |key, _| key,
        |key, _| key >> 24,
        |key, _| (key * 13 % (1 << 25)) >> 9,
        |key, _| key.to_string().bytes().fold(0, |h, c| h * 7 + u64::from(c)),
        |key, previous| key.wrapping_sub(previous),
        |key, previous| (key ^ previous) >> 20,
    ];
    let population = source("sequential").population(1_000, Far).unwrap();
    for trial in 0..4 {
        let (draw, buffer) = (population.draw(0, trial), &mut KeyBuf::default());
        let probes = draw.probes(0..4 * BUCKETS as u64 + 1, buffer);
        for (which, hash) in weak_hashes.iter().enumerate() {
            let mut counts = vec![0.0_f64; BUCKETS];
            for pair in probes.as_ints().unwrap().windows(2) {
                counts[hash(pair[1], pair[0]) as usize % BUCKETS] += 1.0;
            }
            let chi_squared: f64 = counts.iter().map(|count| (count - 4.0).powi(2) / 4.0).sum();
            let z = (chi_squared - BUCKETS as f64) / (2.0 * BUCKETS as f64).sqrt();
            assert!(z.abs() < 4.5, "hash {which}, trial {trial}: z = {z}");
        }
    }
}

#[test]
fn windows_narrow_and_run_out() {
    let probes = |source: Source| source.population(0, Far).unwrap().probe_count();
    assert_eq!(probes(source("url")), 1 << 40);
    assert_eq!(probes(source("strided:1")), 1 << 40);
    assert_eq!(probes(source("strided:2^60")), 16);
    assert_eq!(probes(source("sequential").within_32_bits().unwrap()), 1 << 32);
    for name in ["random-u64", "snowflake", "url"] {
        assert!(source(name).within_32_bits().is_none());
    }
    let narrow = source("strided").within_32_bits().unwrap();
    assert_eq!(narrow.population((1 << 22) - 1, Far).unwrap().probe_count(), 1);
    let error = narrow.population(1 << 22, Far).unwrap_err().to_string();
    assert!(error.contains("4194304 keys that fit this type"), "{error}");
    assert!(source("cjk").population(u64::MAX, Far).is_err());
}

#[test]
fn spans_cover_consecutive_keys() {
    assert_eq!(source("sequential").int_span(1_000), Some(1_000));
    assert_eq!(source("strided:10").int_span(3), Some(21));
    assert_eq!(source("strided").int_span(0), Some(0));
    assert_eq!(source("random-u64").int_span(3), None);
    assert_eq!(source("url").int_span(3), None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn members_and_probes_partition_a_small_window(
        stride in 1_u64 << 22..1 << 32, share in 0.0..1.0, seed: u64,
    ) {
        let every_key: Vec<_> = (0..1 << 32).step_by(stride as usize).collect();
        let n = (share * every_key.len() as f64) as u64;
        let narrow = source(&format!("strided:{stride}")).within_32_bits().unwrap();
        let population = narrow.population(n, Far).unwrap();
        let (draw, buffer) = (population.draw(seed, 0), &mut KeyBuf::default());
        let mut keys = draw.members(0..n, buffer).as_ints().unwrap().to_vec();
        keys.extend(draw.probes(0..population.probe_count(), buffer).as_ints().unwrap());
        keys.sort_unstable();
        prop_assert_eq!(keys, every_key);
    }

    #[test]
    fn any_range_gives_the_same_keys_in_a_used_buffer(
        seed: u64, trial: u64, start in 0_u64..150, len in 0_u64..150,
    ) {
        let used = &mut KeyBuf::from_iter([-1_i64]);
        let (range, part) = (start..start + len, start as usize..(start + len) as usize);
        for (name, _) in KeySet::list() {
            let population = source(name).population(300, Far).unwrap();
            let draw = population.draw(seed, trial);
            let members = texts(draw.members(0..300, &mut KeyBuf::default()));
            let probes = texts(draw.probes(0..300, &mut KeyBuf::default()));
            prop_assert_eq!(texts(draw.members(range.clone(), used)), &members[part.clone()]);
            prop_assert_eq!(texts(draw.probes(range.clone(), used)), &probes[part.clone()]);
        }
    }
}
