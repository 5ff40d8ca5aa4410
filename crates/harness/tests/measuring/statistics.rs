//! Counts, intervals and verdicts of whole measurements. Every run is seeded.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use bloomlab_filters::{
    Backend, BloomDesign, DEFAULT_HASH, Design, Filter, Geometry, Info, Job, Key, Keyed, Order,
    SimdLevel, Size, StandardFilter, hash,
};
use bloomlab_harness::Catalog;
use bloomlab_keys::{Absent, KeyBuf, KeySet, Source};
use bloomlab_results::{Row, TargetMet, Verdict};

use crate::common::{agrees, cell, covers, key_file, measure, refusal, try_measure};

/// `standard`, with its answer flipped to `answer` for a share of all keys.
#[derive(Clone, Copy)]
struct Planted {
    answer: bool,
    share: f64,
}

struct PlantedFilter(StandardFilter, Planted);

impl Backend for Planted {
    fn info(&self) -> &Info {
        const INFO: Info = Info::opaque("planted", "a sound filter with a planted fault");
        &INFO
    }

    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, bloomlab_filters::Error> {
        let (fault, request) = (*self, order.request());
        let formula = Geometry::WHOLE_ARRAY.formula(Geometry::WHOLE_ARRAY.shape(request)?);
        Ok(Arc::new(BloomDesign::of_filter(formula, move |job| {
            PlantedFilter(
                StandardFilter::new(request, DEFAULT_HASH.with_seed(job.seed)).unwrap(),
                fault,
            )
        })))
    }
}

impl Filter for PlantedFilter {
    fn insert(&mut self, key: Key) -> bool {
        self.0.insert(key)
    }

    fn contains(&self, key: Key) -> bool {
        let draw = BuildHasherDefault::<DefaultHasher>::default().hash_one(key);
        if (draw as f64) < self.1.share * u64::MAX as f64 {
            self.1.answer
        } else {
            self.0.contains(key)
        }
    }
}

fn planted(fault: Planted, seed: u64, grid: &str) -> Row {
    let grid = format!("backend = 'planted'; {grid}");
    try_measure(&Catalog::default().with(fault), seed, &grid).unwrap().remove(0)
}

#[test]
fn the_control_s_intervals_cover_theory_and_never_condemn_it() {
    // The second plan is where a binomial interval fails: each filter's own rate shows.
    for plan in ["", "trials = 1; queries_per_trial = '1M'"] {
        let grid = format!("backend = 'independent'; n = 1000; m = 9586; k = 7; {plan}");
        let rows = (0..100).flat_map(|seed| try_measure(&Catalog::default(), seed, &grid).unwrap());
        let rows: Vec<Row> = rows.collect();
        // At the nominal 95%, more than 12 misses in 100 have a probability of 0.15%.
        let misses = rows.iter().filter(|row| !covers(row, row.theory.fpr)).count();
        assert!(misses <= 12, "{misses} misses");
        assert!(
            rows.iter().all(|row| ![Verdict::Worse, Verdict::Better].contains(&row.judged.verdict))
        );
    }
}

#[test]
fn a_planted_excess_of_a_quarter_is_caught_at_every_seed() {
    for seed in 0..20 {
        let row = planted(Planted { answer: true, share: 0.0025 }, seed, "n = 1000; fpr = 0.01");
        assert_eq!(
            (row.judged.verdict, row.judged.target_met),
            (Verdict::Worse, Some(TargetMet::No))
        );
    }
}

#[test]
fn a_few_false_negatives_make_a_filter_broken_whatever_its_rate() {
    let row = planted(Planted { answer: false, share: 1e-5 }, 1, "n = '100k'; fpr = 0.01");
    assert!((1..100).contains(&row.counted.false_negatives));
    assert_eq!(row.judged.verdict, Verdict::Broken);
}

#[test]
fn zero_hits_give_an_upper_bound_and_no_verdict() {
    let row = cell("n = 1000; fpr = 1e-12; budget = '1M'");
    assert_eq!(
        (row.counted.false_positives, row.judged.fpr_low, row.judged.verdict),
        (0, 0.0, Verdict::Inconclusive)
    );
    // No 95% bound can be below the rule of three.
    assert!(row.judged.fpr_high >= 3.0 / row.counted.queries as f64);
    assert!(row.judged.fill_fpr.is_some() && row.judged.queries_needed > Some(1e12));
}

#[test]
fn a_budget_is_kept_and_cuts_queries_before_trials() {
    for budget in [10_000, 70_000, 200_000, 3_000_000] {
        let row = cell(&format!("n = 1000; fpr = 1e-6; budget = {budget}"));
        assert!(row.counted.trials * 2 * row.asked.n + row.counted.queries <= budget, "{row:?}");
        assert_eq!(row.counted.trials >= 32, budget > 32 * 2 * row.asked.n, "{row:?}");
    }
}

#[test]
fn a_budget_for_a_few_builds_still_reaches_a_verdict() {
    let row = cell("n = '1M'; fpr = 0.01; budget = '9M'");
    assert_eq!((row.counted.trials, row.judged.verdict), (4, Verdict::Matches), "{row:?}");
}

#[test]
fn keys_lost_by_clearing_follow_their_formula_to_heavy_deletion() {
    for (k, deleted) in [(1, 50_000), (2, 50_000), (7, 10_000), (7, 50_000)] {
        let row = cell(&format!(
            "n = '100k'; m = '1M'; k = {k}; delete = {deleted}; trials = 32; queries_per_trial = 1"
        ));
        // Each case loses at least 75,000 keys, so 1.5% is four standard deviations or more.
        assert!((row.counted.fnr / row.theory.fnr.unwrap() - 1.0).abs() < 0.015, "{row:?}");
    }
}

#[test]
fn given_trials_and_queries_are_exact_whatever_the_budget() {
    let row = cell("n = 1000; fpr = 0.01; trials = 3; queries_per_trial = 12345; budget = 1");
    assert_eq!((row.counted.trials, row.counted.queries), (3, 3 * 12345));
}

#[test]
fn fixed_keys_get_more_than_one_trial_only_from_a_hash_seed() {
    let (_file, keys) = key_file((0..4000).map(|key| format!("key-{key}")));
    for filter in ["hash = 'fnv1a'", "backend = 'guava'", "backend = 'seeded-string'"] {
        let grid = format!("{keys}; {filter}; fpr = 0.01");
        let row = cell(&grid);
        assert_eq!(
            (row.counted.trials, row.counted.queries, row.judged.these_keys_only),
            (1, 2000, true)
        );
        assert!(refusal(&format!("{grid}; trials = 2")).contains("repeat one filter"));
    }
    let seeded = cell(&format!("{keys}; hash = 'xxh3'; fpr = 0.01"));
    assert!(seeded.counted.trials >= 32 && !seeded.judged.these_keys_only);
}

#[test]
fn the_number_of_queries_does_not_change_the_rate() {
    // Probing the ids that follow the members gives this filter rates 80 times apart.
    let rows = ["200k", "2M", "20M"].map(|queries| {
        cell(&format!(
            "backend = 'masked-multiply'; keys = 'sequential'; n = '1M'; m = '2^25'; k = 3; \
             absent = 'far'; trials = 1; queries_per_trial = '{queries}'"
        ))
    });
    assert!(rows.iter().all(|row| covers(row, rows[2].counted.fpr)), "{rows:?}");
}

#[test]
fn counting_is_judged_at_the_keys_left_and_clearing_bits_loses_keys() {
    let size = "m = 40000; k = 5";
    let counting = cell(&format!("backend = 'counting'; n = 2000; delete = 1000; {size}"));
    let left = cell(&format!("backend = 'counting'; n = 1000; {size}"));
    assert_eq!((counting.theory.fpr, counting.asked.delete), (left.theory.fpr, Some(1000)));
    assert_eq!((counting.judged.verdict, counting.counted.false_negatives), (Verdict::Matches, 0));
    assert_eq!(cell(&format!("n = 2000; delete = 1000; {size}")).judged.verdict, Verdict::Broken);
}

#[test]
fn counts_equal_a_single_key_loop_over_the_same_draws() {
    let (n, queries) = (5000, 40_000);
    for (keys, deleted) in [("url", 0), ("snowflake", 0), ("url", 700)] {
        // Unseeded hashes, so that the loop needs nothing of the harness but the keys.
        let rows = measure(&format!(
            "backend = 'standard,simd-blocked,counting,guava,leveldb:keys-per-filter=all'; \
             hash = 'fnv1a'; absent = 'far'; \
             keys = '{keys}'; n = {n}; m = 40960; delete = {deleted}; trials = 3; \
             queries_per_trial = {queries}"
        ));
        let source = Source::generated(KeySet::parse(keys).unwrap().unwrap());
        for row in rows {
            let population =
                source.as_type(row.asked.key_type).unwrap().population(n, Absent::Far).unwrap();
            let chosen = Catalog::default().get(&row.asked.backend, &Default::default()).unwrap();
            let order = Order {
                hash: hash("fnv1a").unwrap(),
                ..Order::new(n, Size::Bits(40960), chosen.settings)
            };
            let (design, mut buffer) = (chosen.backend.design(&order).unwrap(), KeyBuf::default());
            let (mut lost, mut hits) = (0, 0);
            for draw in (0..3).map(|trial| population.draw(1, trial)) {
                let mut filter =
                    Keyed::new(&*design, Job { keys: n, seed: 0, simd: SimdLevel::best() })
                        .unwrap();
                let members = draw.members(0..n, &mut buffer);
                members.iter().for_each(|key| filter.add_one(key).unwrap());
                members.iter().take(deleted).for_each(|key| _ = filter.remove(key).unwrap());
                let filter = filter.finish().unwrap();
                lost += members
                    .iter()
                    .skip(deleted)
                    .filter(|&key| !filter.contains(key).unwrap())
                    .count();
                let probes = draw.probes(0..queries, &mut buffer);
                hits += probes.iter().filter(|&key| filter.contains(key).unwrap()).count();
            }
            let counts =
                (row.counted.false_negatives as usize, row.counted.false_positives as usize);
            assert_eq!(counts, (lost, hits), "{} on {keys}", row.asked.backend);
        }
    }
}

#[test]
fn a_bitmap_is_exact_and_takes_only_32_bit_integers() {
    let row = cell("backend = 'bitmap'; keys = 'sequential'; n = 1000; trials = 1");
    assert_eq!((row.theory.fpr, row.counted.false_positives, row.judged.ratio), (0.0, 0, None));
    assert_eq!(row.judged.verdict, Verdict::Matches);
    let (_file, wide) = key_file((0..10).map(|i: u64| (1 << 32) + i));
    assert!(refusal(&format!("backend = 'bitmap'; {wide}; key_type = 'int'")).contains("32 bits"));
    assert!(refusal("backend = 'bitmap'; keys = 'url'; n = 9").contains("only integers"));
}

#[test]
fn a_32_bit_hash_sets_a_floor_that_memory_does_not_lower() {
    let grid = "backend = 'leveldb:keys-per-filter=all'; keys = 'uuid'; n = '1M'; bits_per_key = [30, 40]; \
                trials = 1; queries_per_trial = '2M'";
    for row in measure(grid) {
        assert_eq!(row.judged.verdict, Verdict::Worse);
        assert!(agrees(&row, 1e6 / 2f64.powi(32)), "{row:?}");
    }
}
