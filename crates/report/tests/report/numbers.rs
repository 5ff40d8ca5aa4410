use bloomlab_report::format::{bytes, count, interval, measured, rate, ratio};
use bloomlab_results::Row;

#[test]
fn numbers_keep_three_digits_across_rounding_edges() {
    assert_eq!(
        [0.009996, 1.0, 5.745e-4, 2e-9, 1e-300, 0.0, f64::NAN].map(rate),
        ["1.00%", "100%", "0.0575%", "2.00e-9", "1.00e-300", "0", "n/a"]
    );
    assert_eq!(
        [0.9996, 12.34, 999.6, 4254.0, 4.25e6].map(ratio),
        ["1.00", "12.3", "1,000", "4,250", "4.25e6"]
    );
    assert_eq!(
        [0, 27_000, 1_000_000, 33_554_432, 999_600_000, u64::MAX].map(count),
        ["0", "27,000", "1M", "33.6M", "1e9", "1.84e19"]
    );
    assert_eq!(
        [0, 1023, 1536, 1 << 29, u64::MAX].map(bytes),
        ["0 B", "1023 B", "1.5 KiB", "512 MiB", "16 EiB"]
    );
}

#[test]
fn bounds_are_rounded_outward() {
    let mut row = Row::default();
    (row.counted.false_positives, row.judged.fpr_low, row.judged.fpr_high) = (9, 0.01059, 0.01201);
    assert_eq!(interval(&row), "1.05% to 1.21%");
    (row.judged.fpr_low, row.judged.fpr_high) = (0.0105, 0.012);
    assert_eq!(interval(&row), "1.05% to 1.20%");
}

#[test]
fn only_an_exact_set_reads_zero() {
    let mut row = Row::default();
    row.judged.fpr_high = 3.001e-7;
    assert_eq!(measured(&row), "< 3.01e-7");
    row.theory.model = "exact-set".into();
    assert_eq!(measured(&row), "0");
}
