//! Backend settings, as typed and as printed.

use bloomlab_filters::*;
use proptest::prelude::*;

fn parse(name: &str, text: &str) -> Result<Settings, String> {
    Settings::parse(backend(name).unwrap().info().settings, text)
}

#[test]
fn only_what_differs_from_the_defaults_is_shown() {
    for (name, typed, short, full) in [
        ("parquet", "", "", ":max-bytes=1MiB"),
        ("parquet", "Max_Bytes = 1048576", "", ":max-bytes=1MiB"),
        ("parquet", "max-bytes=2^23", ":max-bytes=8MiB", ":max-bytes=8MiB"),
        ("spark", "max-bits=NONE", ":max-bits=none", ":max-items=4M:max-bits=none"),
        ("spark", "max-bits=8MiB:max-items=5e6", ":max-items=5M", ":max-items=5M:max-bits=2^26"),
        ("redis", "scaling=False", ":scaling=false", ":scaling=false:expansion=2"),
        ("standard", "index=scale", "", ":index=scale"),
    ] {
        let settings = parse(name, typed).unwrap();
        assert_eq!((&*format!("{settings}"), &*format!("{settings:#}")), (short, full));
    }
}

#[test]
fn mistakes_name_the_nearest_valid_thing() {
    for (name, typed, message) in [
        ("parquet", "max-byte=1MiB", "did you mean `max-bytes`?"),
        ("parquet", "max-bytes", "write it as max-bytes=1MiB"),
        ("parquet", "max-bytes=1GiB", "from 64 to 128MiB"),
        ("standard", "index=mod", "did you mean `modulo`?"),
        ("leveldb", "keys-per-filter=al", "did you mean `all`?"),
        ("leveldb", "keys-per-filter=0", "from 1 to"),
        ("redis", "expansion=2:expansion=4", "given twice"),
        ("guava", "index=modulo", "no settings"),
    ] {
        let error = parse(name, typed).unwrap_err();
        assert!(error.contains(message), "{name}:{typed}: {error}");
    }
}

#[test]
fn every_default_reads_back_as_itself() {
    for info in BACKENDS.iter().map(Backend::info) {
        let defaults = Settings::of(info.settings);
        assert_eq!(parse(info.name, &format!("{defaults:#}")), Ok(defaults));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(500) })]

    #[test]
    fn any_number_reads_back_as_itself(number in 1..=131_072u64, power in 0..4u32, base in prop::sample::select(vec![10u64, 1000, 1024])) {
        let number = number * base.pow(power);
        for (name, setting) in [("parquet", "max-bytes"), ("spark", "max-bits"), ("spark", "max-items")] {
            if let Ok(settings) = parse(name, &format!("{setting}={number}")) {
                prop_assert_eq!(parse(name, &settings.to_string()), Ok(settings));
            }
        }
    }
}
