//! A mistake is named, with its place and the nearest valid name, before anything is written.

use crate::scratch::Scratch;

#[test]
fn a_bad_flag_is_named_with_its_cause() {
    let scratch = Scratch::new();
    for (flags, parts) in [
        ("--n 9 --m 99 --backend standrad", &["--backend", "did you mean `standard`"][..]),
        ("--n 9 --m 99 --hash xxh", &["--hash", "did you mean `xxh3`"]),
        ("--n 9 --m 99 --keys urls", &["--keys", "did you mean `url`"]),
        ("--n 9 --m 99 --keys absent.txt", &["--keys", "no file `absent.txt`"]),
        ("--n 9 --m 99 --simd scaler", &["--simd", "did you mean `scalar`"]),
        ("--n 9 --m 99 --fpr 1%", &["only one of"]),
        ("--n 9 --m 99 --shard 3/2", &["--shard", "3/2"]),
        ("--n 9 --m 99 --threads 0", &["--threads", "at least 1"]),
        ("--n 9 --m 99 --hash mix64 --keys url", &["mix64", "only integers"]),
        ("--n 9 --m 99 --model blocked", &["--model", "--exec"]),
        ("--n 9 --fpr 5", &["--fpr", "between 0 and 1"]),
        ("--n 1,000,000 --m 99", &["--n", "1_000_000"]),
        ("--n 9", &["needs a size"]),
        ("--m 99", &["give --n"]),
    ] {
        scratch.refuses(&format!("measure {flags} --out out"), parts);
        assert!(!scratch.path("out").exists(), "{flags}");
    }
}

#[test]
fn a_bad_experiment_stops_the_sweep_before_the_good_ones_run() {
    let scratch = Scratch::new();
    scratch.write("good.toml", "[[grid]]\nn = 100\nfpr = 0.1");
    for (text, parts) in [
        ("[[grid]]\nn = 9\nbits_per_kye = 8", &["line 3", "did you mean `bits_per_key`"][..]),
        ("titel = 'x'", &["line 1", "did you mean `title`"]),
        ("[[grid]]\n\nbackend = ['guava', 'sprak']", &["line 3", "did you mean `spark`"]),
        ("[[grid]]\nn = [1,", &["line 2"]),
        ("[[grid]]\nn = 9\nm = 99\n[[grid]]\nm = 99", &["grid 2", "--n"]),
        ("[[grid]]\nn = 9\nm = 99\n[[chart]]\nx = 'bits'", &["line 5", "`bits_per_key`"]),
        ("[[grid]]\nn = 9\nm = 99\nexec = 'true'", &["line 4", "unknown key `exec`"]),
        ("[[grid]]\nn = 9\nm = 99\nbackend = 'exec'", &["--exec"]),
        ("[[grid]]\nlabel = 'old'\n[[chart]]\nlabel = 'odl'", &["line 3", "did you mean `old`"]),
        ("", &["[[grid]]"]),
    ] {
        scratch.write("bad.toml", text);
        scratch.refuses("sweep good.toml bad.toml", &[&["bad.toml"], parts].concat());
        assert!(!scratch.path("reports").exists(), "{text}");
    }
    scratch.refuses("sweep hashs", &["did you mean `hashes`"]);
    scratch.refuses("sweep good.toml good.toml", &["two experiments are named `good`"]);
}
