//! From a cell's counts to its row.

use bloomlab_filters::Erasing;
use bloomlab_results::{Built, Counted, Diagnosed, Judged, Limit, Predicted, Row};
use bloomlab_theory::{
    self as theory, Confidence, Counts, Formula, Interval, LOOKS, MIN_TRIALS, Model, Rate,
    TOLERANCE, TargetMet, Verdict,
};

use super::tally::{FILL_UNIT, Tally};
use crate::cell::Cell;
use crate::error::MAX_N;

/// With this many trials, half of the variance between a weak hash's filters is taken as seen.
const TAIL_TRIALS: f64 = 256.0;

pub(super) fn row(cell: &Cell, tally: &Tally, confidence: Confidence) -> Row {
    let (setup, counts) = (&cell.setup, tally.counts(cell));
    let judged = judge(cell, tally, confidence);
    let mean = |sum: u128| sum as f64 / counts.trials as f64;
    let m = if counts.trials == 0 { cell.memory } else { mean(tally.memory).round() as u64 };
    // No filter holds its keys in so few bits, so this one grew without saying so.
    let least = -libm::log2(judged.fpr_high) * (tally.kept - tally.lost) as f64;
    let m = if !cell.has_theory() && (tally.memory as f64) < least { 0 } else { m };
    let digest = setup.info().hashing.digest(setup.hash).and(setup.named_hash());
    let built = Built {
        m,
        k: cell.design.k(setup.asked.n),
        bits_per_key: m as f64 / setup.asked.n as f64,
        fill: (tally.unfilled == 0 && tally.positions > 0)
            .then(|| mean(tally.ones) / mean(tally.positions)),
        hash_bits: digest.map(|hash| hash.bits),
    };

    let asked_repeats = cell.population.repeats().map(|all| &all[..cell.sampling.queries as usize]);
    let log = asked_repeats
        .filter(|_| counts.trials > 0)
        .map(|repeats| (repeats, repeats.iter().map(|&lines| f64::from(lines)).sum::<f64>()));
    let counted = Counted {
        absent: setup.asked.absent.map(|_| cell.absent),
        trials: tally.trials,
        queries: counts.trials * counts.queries_per_trial,
        false_positives: tally.hits,
        false_negatives: tally.lost,
        refused: tally.refused,
        failed_builds: tally.failed,
        fpr: counts.rate(),
        fnr: tally.lost as f64 / tally.kept.max(1) as f64,
        traffic_fpr: log.map(|(_, lines)| mean(tally.traffic) / lines),
    };
    let judged = Judged {
        traffic_fpr_high: log.map(|(repeats, lines)| {
            let rate = if tally.hits > 0 { counted.fpr } else { cell.rate.expected };
            theory::unlucky_share(repeats, rate).max(tally.worst_traffic as f64 / lines)
        }),
        ..judged
    };
    Row {
        asked: setup.asked.clone(),
        built,
        theory: cell.predicted(),
        counted,
        judged,
        diagnosed: Diagnosed::default(),
    }
}

impl Cell {
    /// Whether its design predicts a rate. Otherwise it is held to its target alone.
    fn has_theory(&self) -> bool {
        self.design.model() != Model::NONE
    }

    fn predicted(&self) -> Predicted {
        let Self { setup, formula, design, .. } = self;
        let rate = if self.has_theory() { self.rate } else { Rate::default() };
        let (held, bloom) = (setup.held(), formula.filter(|formula| formula.model.is_bloom()));
        let in_one_filter = held.min(self.keys_per_filter().unwrap_or(held));
        let narrow = design.hash().filter(|hash| hash.bits < 64);
        Predicted {
            model: design.model().into(),
            fpr: rate.ideal,
            expected_fpr: rate.expected.max(rate.ideal),
            textbook_fpr: bloom
                .map(|formula| Formula { model: Model::Textbook, ..formula }.rate(held)),
            narrow_hash_fpr: narrow
                .map(|hash| theory::with_hash_floor(rate.ideal, in_one_filter, hash.bits.into())),
            fnr: setup.asked.delete.filter(|_| setup.deleted().1 == 0).and_then(|deleted| {
                match setup.info().erasing {
                    Erasing::ClearsBits => theory::lost_by_clearing(bloom?, deleted),
                    _ => Some(0.0),
                }
            }),
        }
    }
}

fn judge(cell: &Cell, tally: &Tally, confidence: Confidence) -> Judged {
    let (counts, ideal) = (tally.counts(cell), cell.rate.ideal);
    let interval = interval(cell, counts, confidence);
    let is_exact = ideal == 0.0 && tally.hits == 0;
    let verdict = match tally.lost {
        1.. => Verdict::Broken,
        0 if is_exact => Verdict::Matches,
        0 if cell.has_theory() => interval.verdict(ideal),
        0 => match cell.setup.asked.fpr.map(|target| interval.meets(target)) {
            Some(TargetMet::Yes) => Verdict::Matches,
            Some(TargetMet::No) => Verdict::Worse,
            Some(TargetMet::Unknown) | None => Verdict::Inconclusive,
        },
    };
    let target_met = cell.setup.asked.fpr.map(|target| {
        // Too few queries to see a floor do not make it doubtful; enough of them can disprove it.
        let floor = cell.rate.least - ideal;
        let is_below_floor = floor > target * (1.0 + TOLERANCE) && interval.high >= floor;
        match () {
            _ if tally.lost + tally.refused + tally.failed > 0 || is_below_floor => TargetMet::No,
            _ if is_exact => TargetMet::Yes,
            _ => interval.meets(target),
        }
    });
    // With nothing to hold the rate to, no amount of work would give a verdict.
    let is_undecided =
        verdict == Verdict::Inconclusive && (cell.has_theory() || target_met.is_some());
    let is_open = is_undecided || target_met == Some(TargetMet::Unknown);
    let enough_queries = libm::ceil(4.0 * confidence.hits_for_tolerance() / ideal);
    let queries = (counts.trials * counts.queries_per_trial) as f64;
    Judged {
        fpr_low: interval.low,
        fpr_high: interval.high,
        ratio: (ideal > 0.0 && cell.has_theory()).then(|| counts.rate() / ideal),
        verdict,
        target_met,
        traffic_fpr_high: None,
        fill_fpr: (tally.estimated == tally.trials && tally.fill_ratio < u128::MAX)
            .then(|| tally.fill_ratio as f64 / FILL_UNIT / tally.trials as f64 * ideal),
        queries_needed: Some(enough_queries)
            .filter(|&needed| is_undecided && needed > queries && needed.is_finite()),
        limited_by: is_open.then(|| limit(cell, enough_queries)),
        these_keys_only: !cell.setup.has_fresh_trials(),
    }
}

/// A nearly empty blocked filter varies vastly relative to its tiny rate. That says nothing about one
/// whose rate is shown to be far higher, which varies as a sound filter of that rate would. So each
/// lower bound gives a smaller variance, and that a higher bound.
fn interval(cell: &Cell, counts: Counts, confidence: Confidence) -> Interval {
    if counts.trials == 0 {
        return Interval { low: 0.0, high: 1.0 };
    }
    // Where a weak hash's filters differ at all, a few of them seldom include the worst.
    let seen = counts.excess_variance(cell.variance).filter(|_| !cell.setup.mixes_well());
    let unseen = TAIL_TRIALS / counts.trials.max(MIN_TRIALS) as f64;
    let excess = cell.excess.variance.max(seen.unwrap_or(0.0) * (1.0 + unseen));
    // A few lucky filters can be far below the pilot's mean, and say nothing of how others vary.
    let usual = cell.rate.ideal.max(cell.excess.rate);
    let with = |variance: f64| confidence.interval(counts, usual, variance + excess);
    let (mut variance, mut rate) = (cell.variance, cell.rate.ideal);
    let mut interval = with(variance);
    let Some(formula) = cell.formula else { return interval };
    while interval.low > 2.0 * rate && interval.low < 0.8 * counts.rate() {
        rate = interval.low;
        let load = theory::first_where(cell.setup.held(), MAX_N, |n| formula.rate(n) >= rate);
        variance = load.map_or(variance, |n| formula.variance(n).min(variance));
        interval = with(variance);
    }
    interval
}

/// What an open cell was short of.
fn limit(cell: &Cell, enough_queries: f64) -> Limit {
    let Cell { setup, sampling, .. } = cell;
    let most_trials = match setup.has_fresh_trials() {
        true => setup.info().pace.most_trials * LOOKS[LOOKS.len() - 1],
        false => 1,
    };
    let asks_all = sampling.queries == cell.probes();
    if asks_all
        && (most_trials == 1 || most_trials as f64 * (sampling.queries as f64) < enough_queries)
    {
        Limit::Keys
    } else if setup.trials.is_some() && (setup.queries.is_some() || asks_all) {
        Limit::Trials
    } else if cell.most_trials().saturating_mul(cell.trial_cost()) > setup.budget / 2 {
        Limit::Budget
    } else if setup.trials.is_some() {
        Limit::Trials
    } else if setup.queries.is_none() && sampling.looks < LOOKS.len() {
        Limit::Budget
    } else {
        Limit::Spread
    }
}
