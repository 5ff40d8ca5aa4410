//! Numbers, ranges and experiment files: what they mean, and that no text makes them panic.

use bloomlab_harness::input::{parse_experiment, read_experiment};
use bloomlab_harness::{Catalog, Error};
use bloomlab_notation::read::{bits, bytes, count, positive_real, range, rate};
use bloomlab_results::Experiment;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn k_range(text: &str) -> Result<std::ops::RangeInclusive<u32>, String> {
    range(text, 64)
}

fn parse(text: &str) -> Result<Experiment, Error> {
    parse_experiment("test", text, "".as_ref(), &Catalog::default())
}

/// Text that is close to a number, and so gets past a parser's first step.
fn nearly_a_number() -> impl Strategy<Value = String> {
    "([0-9]{1,21}|[-+._^eE%, ]|\\.\\.=?|[kMGTB]i?B?|bits|inf|NaN|é){0,6}"
}

#[test]
fn numbers_are_read_as_people_type_them() {
    for text in ["100M", "1e8", "100_000_000", "0.1G", "0.1B", "10^8", " 100 m "] {
        assert_eq!(count(text), Ok(100_000_000), "{text}");
    }
    for text in ["2^29", "64MiB", "512Mi", "512Mibit", "64 mib"] {
        assert_eq!(bits(text), Ok(1 << 29), "{text}");
    }
    assert_eq!([bytes("1.5GiB"), bytes("2G")], [Ok(3 << 29), Ok(2_000_000_000)]);
    assert_eq!([rate("0.07%"), rate("2^-4"), rate("1e-1%")], [Ok(0.0007), Ok(0.0625), Ok(0.001)]);
    for text in ["", "1.5", "-1", "1e20", "NaN", "inf", "1x", "0x10", "2^-1"] {
        assert!(count(text).is_err(), "{text}");
    }
    assert!(bits("8Mb").unwrap_err().contains("bits or bytes"));
}

#[test]
fn overlapping_ranges_give_each_k_once() {
    let experiment = parse("[[grid]]\nk = ['3..5', '1..4', 5]").unwrap();
    assert_eq!(experiment.grids[0].k, [3, 4, 5, 1, 2]);
}

#[test]
fn a_file_saved_on_windows_is_the_same_experiment() {
    let text = "title = 'Größe'\n[[grid]]\nn = 5\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.toml");
    for saved in [windows.as_bytes(), &utf16] {
        std::fs::write(&path, saved).unwrap();
        assert_eq!(read_experiment(&path, &Catalog::default()).unwrap(), parse(text).unwrap());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_whole_number_is_read_exactly(number: u64) {
        prop_assert_eq!(count(&number.to_string()), Ok(number));
        prop_assert_eq!(count(&format!("{number}k")).ok(), number.checked_mul(1000));
    }

    #[test]
    fn a_decimal_with_a_suffix_is_exact(thousandths in 0..1_000_000_000u64) {
        let text = format!("{}.{:03}M", thousandths / 1000, thousandths % 1000);
        prop_assert_eq!(count(&text), Ok(thousandths * 1000));
    }

    #[test]
    fn a_percentage_is_the_same_rate_as_its_fraction(parts in 1..1_000_000u32) {
        let percent = format!("{}.{:04}%", parts / 10_000, parts % 10_000);
        prop_assert_eq!(rate(&percent), Ok(format!("0.{parts:06}").parse().unwrap()));
    }

    /// A report's command spells its numbers this way.
    #[test]
    fn a_printed_real_number_reads_back(number in proptest::num::f64::NORMAL) {
        prop_assert_eq!(positive_real(&number.to_string()).ok(), (number > 0.0).then_some(number));
    }

    #[test]
    fn a_range_is_inclusive_and_within_the_limit(first in 0..80u32, last in 0..80u32) {
        let expected = (1 <= first && first <= last && last <= 64).then_some(first..=last);
        for dots in ["..", "..=", "-"] {
            prop_assert_eq!(k_range(&format!("{first}{dots}{last}")).ok(), expected.clone());
        }
    }

    #[test]
    fn whatever_is_accepted_is_in_range(text in nearly_a_number()) {
        prop_assert!(bits(&text) != Ok(0) && bytes(&text) != Ok(0));
        prop_assert!(rate(&text).ok().is_none_or(|rate| 0.0 < rate && rate < 1.0));
        prop_assert!(positive_real(&text).ok().is_none_or(|real| real.is_finite() && real > 0.0));
        prop_assert!(k_range(&text).ok().is_none_or(|ks| *ks.start() >= 1 && *ks.end() <= 64));
    }

    #[test]
    fn a_toml_array_and_a_comma_list_mean_the_same(ns in prop::collection::vec(1..u64::MAX, 1..6)) {
        let list = ns.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
        for value in [format!("[{list}]"), format!("'{list}'")] {
            prop_assert_eq!(&parse(&format!("[[grid]]\nn = {value}")).unwrap().grids[0].n, &ns);
        }
    }

    #[test]
    fn a_refused_field_is_located_on_its_line(
        key in "n|m|k|fpr|bits_per_key|keys|delete|trials|block_bits|diagnose|[a-z]{1,5}",
        value in nearly_a_number(),
        quote in "'?",
        blank_lines in 0..4usize,
    ) {
        let text = format!("[[grid]]\n{}{key} = {quote}{value}{quote}", "\n".repeat(blank_lines));
        if let Err(error) = parse(&text) {
            let place = format!("test, line {}: ", blank_lines + 2);
            prop_assert!(error.to_string().starts_with(&place), "{error}");
        }
    }
}
