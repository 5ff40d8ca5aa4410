//! The tutorials' filters give the results of the original Java, at the tutorials' sizes.

use bloomlab_filters::*;

use crate::common::{answers, count, ones, order, start};

const PROBES: usize = 2_000_000;

fn tutorial_filter(name: &str, k: u32, members: Keys) -> Keyed<dyn Builder> {
    let (backend, order) = order(name, 1, Size::Bits(1 << 25));
    let design = backend.design(&Order { k: Some(k), ..order }).unwrap();
    let mut filter = start(&*design, members.len(), SimdLevel::best());
    filter.add(members).unwrap();
    filter
}

/// Inserts n integers from `start` by `step`; gives the false negatives, the false positives
/// among the integers that follow, and the bits set.
fn run_integers(name: &str, start: i64, step: i64, n: usize) -> (u64, u64, u64) {
    let keys: Vec<i64> = (0..(n + PROBES) as i64).map(|i| start + step * i).collect();
    let (members, probes) = (Keys::Signed(&keys[..n]), Keys::Signed(&keys[n..]));
    let filter = tutorial_filter(name, 3, members).finish().unwrap();
    let lost = answers(&filter, members).iter().filter(|&&present| !present).count();
    (lost as u64, count(&filter, probes), ones(&filter))
}

#[test]
fn seeded_string_positions() {
    for (key, mut expected) in [
        ("", vec![0; 6]),
        ("a", vec![97; 6]),
        (
            "https://example.com/item/42",
            vec![32743393, 27654997, 8207555, 8327865, 16842043, 29185843],
        ),
        ("布隆过滤器", vec![5917544, 5788552, 6896396, 23180872, 31888652, 25619596]),
        ("é😀", vec![455748, 693952, 815850, 1996812, 2424018, 4300602]),
        ("Aa", vec![552, 812, 942, 2112, 2502, 4062]),
        ("BB", vec![528, 792, 924, 2112, 2508, 4092]),
    ] {
        let filter =
            tutorial_filter("seeded-string", 6, KeyBuf::from_iter([key]).keys()).finish().unwrap();
        expected.dedup();
        assert_eq!(ones(&filter), expected.len() as u64, "{key}");
        assert!(expected.iter().all(|&position| filter.filter.arrays()[0].get(position)), "{key}");
    }
}

#[test]
fn seeded_string_runs_with_deletion() {
    for (prefix, n, false_positives, deleted, lost) in [
        ("https://example.com/item/", 3_000_000, 4270, 300_000, 171_445),
        ("键😀", 1_000_000, 22, 100_000, 35_329),
    ] {
        let mut buffer = KeyBuf::default();
        (0..n + PROBES).for_each(|i| buffer.push(format!("{prefix}{i}").as_str().into()));
        let keys = buffer.keys();
        let filled = || tutorial_filter("seeded-string", 6, keys.slice(0..n));
        assert_eq!(count(&filled().finish().unwrap(), keys.slice(n..n + PROBES)), false_positives);
        let mut filter = filled();
        keys.slice(0..deleted).iter().for_each(|key| _ = filter.remove(key).unwrap());
        let kept = count(&filter.finish().unwrap(), keys.slice(deleted..n));
        assert_eq!((n - deleted) as u64 - kept, lost);
    }
}

#[test]
fn masked_multiply_runs() {
    let run = |start, step| run_integers("masked-multiply", start, step, 1_000_000);
    assert_eq!(run(0, 1), (0, 601, 2_895_893));
    assert_eq!(run(-1_000_000_000, 613), (0, 1233, 2_916_782));
    assert_eq!(run(0, 1024), (0, 2_000_000, 32_768));
}

#[test]
fn the_published_integer_filter_loses_three_keys_in_four() {
    for (start, step) in [(0, 1), (-1_000_000_000, 613)] {
        let (lost, false_positives, _) = run_integers("tutorial-int", start, step, 1_000_000);
        assert_eq!((lost, false_positives), (750_000, 0));
    }
}

#[test]
fn the_published_bitmap_loses_one_key_in_eight_and_the_real_one_none() {
    assert_eq!(run_integers("tutorial-bitmap", -500_000, 1, 1_000_000), (125_000, 0, 875_000));
    assert_eq!(run_integers("bitmap", -500_000, 1, 1_000_000), (0, 0, 1_000_000));
}
