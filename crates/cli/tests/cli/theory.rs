//! `theory` solves for what is left out.

use serde_json::Value;

use crate::scratch::Scratch;

fn solve(flags: &str) -> Value {
    Scratch::new().rows(&format!("theory {flags}")).remove(0)
}

fn number(row: &Value, column: &str) -> f64 {
    row[column].as_f64().unwrap()
}

#[test]
fn each_unknown_is_that_of_the_textbook() {
    // With k = 7 the textbook needs −7n / ln(1 − 0.01^(1/7)) bits.
    let bits = |n: f64| (-7.0 * n / (1.0 - 0.01f64.powf(1.0 / 7.0)).ln()).ceil();
    for n in [1e3, 1e9, 1e15] {
        let sized = solve(&format!("--model textbook --n {n} --fpr 1%"));
        assert!(sized["k"] == 7 && (number(&sized, "m") / bits(n) - 1.0).abs() < 1e-12, "{sized}");
    }
    assert_eq!(solve(&format!("--model textbook --m {} --fpr 1%", bits(1e6)))["n"], 1_000_000);
    assert_eq!(solve("--n 1M --m 16M")["k"], 11);
    // Two probes give 1.38%, and three 0.50%.
    assert_eq!(solve("--n 1M --m 16M --fpr 1%")["k"], 3);
}

#[test]
fn a_solution_is_the_edge_in_every_model() {
    for model in ["exact", "partitioned", "blocked", "split-block"] {
        let row = solve(&format!("--model {model} --m 2^20 --fpr 0.1%"));
        let at = |n| {
            number(
                &solve(&format!("--model {model} --m {} --k {} --n {n}", row["m"], row["k"])),
                "fpr",
            )
        };
        assert!(at(number(&row, "n")) <= 0.001 && at(number(&row, "n") + 1.0) > 0.001, "{row}");
    }
}

#[test]
fn a_fill_gives_the_keys_and_the_rate() {
    let row = solve("--m 1e9 --k 7 --fill 50%");
    assert!((number(&row, "n") - 1e9 * std::f64::consts::LN_2 / 7.0).abs() < 1.0, "{row}");
    assert!((number(&row, "fpr") * 128.0 - 1.0).abs() < 1e-6, "{row}");
}

#[test]
fn too_little_or_too_much_is_refused() {
    let scratch = Scratch::new();
    for flags in ["", "--n 10", "--n 10 --m 100 --k 2 --fpr 1%", "--m 100 --fill 0.5"] {
        scratch.refuses(&format!("theory {flags}"), &["--fpr", "--fill"]);
    }
    scratch.refuses("theory --n 1M --m 1M --fpr 1%", &["reaches that rate"]);
    scratch.refuses("theory --n 1e16 --fpr 1%", &["1e15"]);
}
