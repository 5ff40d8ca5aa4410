//! Which keys are absent, and how often each is asked for.

use bloomlab_filters::{Backend, Job, Keyed, Order, Settings, SimdLevel, Size, backend};
use bloomlab_harness::{Catalog, Engine, KeyFiles, Ledger, Plan, Resources, input};
use bloomlab_keys::{Absent, KeyBuf};
use bloomlab_results::{AbsentChoice, Verdict};

use crate::common::{cell, key_file, measure, refusal, try_measure};

#[test]
fn the_default_finds_the_ids_between_the_members() {
    let row = cell("hash = 'java'; keys = 'snowflake'; n = '300k'; fpr = 0.001");
    assert_eq!(
        (row.asked.absent, row.counted.absent),
        (Some(AbsentChoice::Worst), Some(Absent::Between))
    );
    assert!(
        (0.81..0.84).contains(&row.counted.fpr) && row.judged.verdict == Verdict::Worse,
        "{row:?}"
    );
}

#[test]
fn the_worst_population_is_the_highest_of_the_three() {
    let grid = "backend = 'simd-blocked'; hash = 'java'; keys = 'prefixed'; n = '30k'; bits_per_key = 12; k = 8";
    let [far, next, between, worst] =
        measure(&format!("{grid}; absent = 'far,next,between,worst'")).try_into().unwrap();
    assert!(
        far.counted.fpr < 0.003
            && next.counted.fpr > 0.02
            && between.counted.fpr > next.counted.fpr
    );
    assert_eq!(
        worst.counted, between.counted,
        "the screen leaves no trace in the row's own trials"
    );
}

#[test]
fn a_sound_filter_stays_far_and_keeps_its_counts() {
    let grid = "backend = 'standard,simd-blocked,guava,cuckoo'; keys = 'sequential,url,snowflake'; n = [10, 3000]; fpr = 0.02";
    for seed in 0..3 {
        let counts = |absent: &str| {
            let rows =
                try_measure(&Catalog::default(), seed, &format!("{grid}; absent = '{absent}'"))
                    .unwrap();
            rows.into_iter().map(|row| row.counted).collect::<Vec<_>>()
        };
        assert_eq!(counts("worst"), counts("far"));
    }
}

#[test]
fn the_screen_adds_at_most_a_fifth_to_a_sound_filter() {
    for size in [
        "n = 100; fpr = 0.01",
        "n = '100k'; fpr = 0.01",
        "n = '1k'; fpr = 1e-4",
        "n = '4M'; fpr = 0.01; budget = '9M'",
    ] {
        let work = |absent: &str| {
            let text = format!("[[grid]]; keys = 'sequential'; absent = '{absent}'; {size}")
                .replace(';', "\n");
            let (experiment, engine) = (
                input::parse_built_in("test", &text).unwrap(),
                Engine::new(Resources::default()).unwrap(),
            );
            let plan =
                Plan::new(&experiment, &KeyFiles::default(), &Catalog::default(), &engine).unwrap();
            plan.measure(&engine, &Ledger::unsaved()).unwrap();
            engine.control.progress().done as f64
        };
        let ratio = work("worst") / work("far");
        assert!(ratio > 1.0 && ratio <= 1.2, "{size}: {ratio}");
    }
}

#[test]
fn a_small_population_is_made_up_for_with_trials() {
    let row = cell("keys = 'sequential'; absent = 'between'; n = 200; fpr = 0.01");
    assert_eq!(
        (row.counted.queries, row.judged.verdict),
        (200 * row.counted.trials, Verdict::Matches)
    );
    let too_many =
        "keys = 'sequential'; absent = 'between'; n = 200; fpr = 0.01; queries_per_trial = 201";
    assert!(refusal(too_many).contains("there are 200"));
    let (_file, keys) = key_file(["a", "b"]);
    assert!(refusal(&format!("{keys}; absent = 'next'; fpr = 0.01")).contains("generated key set"));
}

#[test]
fn one_hot_false_positive_is_most_of_the_traffic() {
    let named = |name: &str, count| (0..count).map(|at| format!("{name}-{at}")).collect::<Vec<_>>();
    let (members, mut log) = (named("member", 1000), named("probe", 5000));
    let order = Order::new(1000, Size::Rate(0.01), Settings::of(&[]));
    let design = backend("guava").unwrap().design(&order).unwrap();
    let mut filter =
        Keyed::new(&*design, Job { keys: 1000, seed: 0, simd: SimdLevel::best() }).unwrap();
    filter.add(members.iter().map(String::as_str).collect::<KeyBuf>().keys()).unwrap();
    let filter = filter.finish().unwrap();
    let hits: Vec<String> =
        log.iter().filter(|key| filter.contains(key.as_str().into()).unwrap()).cloned().collect();
    log.extend(vec![hits[0].clone(); 5000]);

    let ((_members, keys), (_log, probes)) = (key_file(members), key_file(log));
    let probes = probes.replace("keys =", "probes =");
    let [guava, seeded] =
        measure(&format!("backend = 'guava,standard'; {keys}; {probes}; fpr = 0.01"))
            .try_into()
            .unwrap();
    assert_eq!(guava.counted.fpr, hits.len() as f64 / 5000.0);
    assert_eq!(guava.counted.traffic_fpr, Some((5000 + hits.len()) as f64 / 10_000.0));
    // Under a fresh seed the hot key passes one filter in a hundred.
    assert!(
        seeded.counted.traffic_fpr < Some(0.06) && seeded.judged.traffic_fpr_high > Some(0.5),
        "{seeded:?}"
    );
}
