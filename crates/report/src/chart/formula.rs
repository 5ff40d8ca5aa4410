//! Theory along a whole axis, and not only where something was measured.
//!
//! A filter whose size is rounded has a rate that jumps, and a line between its measured rows would
//! hide that. So the formula is asked at even steps, and then again wherever the answers bend.

use bloomlab_results::{Asked, Axis, AxisValue, Built, Predicted, Row, TOLERANCE};
use bloomlab_theory::{Formula, Model, lost_by_clearing, with_hash_floor};
use itertools::Itertools;

use crate::Theory;
use crate::group::extent;

const STEPS: u32 = 40;

/// Halving a step this often puts a jump within half a pixel of its place.
const HALVINGS: u32 = 6;

/// No more is asked of one series, however ragged its formula.
const MAX_CALLS: usize = 700;

/// A relative departure from a straight line that can just be seen.
const VISIBLE: f64 = 0.015;

/// What one series' formula gives along an axis, as rows that were never measured.
#[derive(Default)]
pub struct Trace {
    /// The setting that was varied.
    axis: Option<Axis>,
    /// In the order of that setting. Where the formula is not known, its values are not numbers.
    samples: Vec<Sample>,
}

struct Sample {
    at: f64,
    row: Row,
    /// Whether the way to the next sample is not known to be straight.
    bends: bool,
}

impl Trace {
    /// Varies `axis` of the series over the range that it has in the whole chart.
    pub fn new(theory: Theory, axis: Axis, series: &[&Row], chart: &[&Row]) -> Self {
        let values = |rows: &[&Row]| rows.iter().filter_map(|row| value(row, axis)).collect_vec();
        let Some((low, high)) = extent(values(chart)).filter(|(low, high)| low < high) else {
            return Self::default();
        };
        let is_whole = matches!(series[0].asked.get(axis), Some(AxisValue::Count(_)));
        let between = |a: f64, b: f64, share: f64| {
            let at = if a > 0.0 { a * (b / a).powf(share) } else { a + (b - a) * share };
            if is_whole { at.round() } else { at }
        };
        let sample = |at| {
            let row = predicted(theory, series[0], with(&series[0].asked, axis, at));
            Sample { at, row, bends: true }
        };
        let steps = (1..STEPS).map(|step| between(low, high, f64::from(step) / f64::from(STEPS)));
        let seeds = steps.chain([low, high]).chain(values(series)).sorted_by(f64::total_cmp);
        let mut samples = seeds.dedup().map(sample).collect_vec();

        for _ in 0..HALVINGS {
            // From the end, so that a new sample moves none that are still to come.
            for right in (1..samples.len()).rev() {
                let (a, b) = (&samples[right - 1], &samples[right]);
                let at = between(a.at, b.at, 0.5);
                if a.bends && a.at < at && at < b.at && samples.len() < MAX_CALLS {
                    let middle = sample(at);
                    let bends = bends([&a.row, &middle.row, &b.row]);
                    samples[right - 1].bends = bends;
                    samples.insert(right, Sample { bends, ..middle });
                }
            }
        }
        Self { axis: Some(axis), samples }
    }

    /// The line of `y` against `x`. If the formula is unknown, or does not give what the rows were
    /// judged by, then only the rows' own values are shown, unjoined.
    pub fn line(
        &self,
        series: &[&Row],
        x: impl Fn(&Row) -> f64,
        y: impl Fn(&Row) -> Option<f64>,
    ) -> Vec<(f64, f64)> {
        let agrees = |row: &Row| {
            let at = value(row, self.axis?)?;
            let index = self.samples.binary_search_by(|sample| sample.at.total_cmp(&at)).ok()?;
            let (traced, own) = (y(&self.samples[index].row)?, y(row)?);
            Some((traced - own).abs() <= TOLERANCE * own)
        };
        if !series.iter().all(|row| agrees(row) == Some(true)) {
            let apart = |row: &&Row| Some([(x(row), y(row)?), (f64::NAN, f64::NAN)]);
            return series.iter().filter_map(apart).flatten().collect();
        }
        let place = |sample: &Sample| (x(&sample.row), y(&sample.row).unwrap_or(f64::NAN));
        let mut line = Vec::new();
        for (index, sample) in self.samples.iter().enumerate() {
            let here = place(sample);
            line.push(here);
            // Where the size jumps, no filter lies between: the smaller one's rate holds up to it.
            if let Some(next) = self.samples.get(index + 1)
                && sample.bends
                && next.at / sample.at < 1.0 + VISIBLE
            {
                let next = place(next);
                line.push(if here.0 < next.0 { (next.0, here.1) } else { (here.0, next.1) });
            }
        }
        line
    }
}

fn bends(rows: [&Row; 3]) -> bool {
    let is_bent = |[a, middle, b]: [f64; 3]| (middle / (a * b).sqrt()).ln().abs() > VISIBLE;
    is_bent(rows.map(|row| row.theory.fpr)) || is_bent(rows.map(|row| row.built.bits_per_key))
}

fn value(row: &Row, axis: Axis) -> Option<f64> {
    match row.asked.get(axis)? {
        AxisValue::Count(count) => Some(count as f64),
        AxisValue::Real(number) => Some(number).filter(|number| number.is_finite()),
        AxisValue::Text(_) => None,
    }
}

fn with(asked: &Asked, axis: Axis, value: f64) -> Asked {
    let mut asked = asked.clone();
    match axis {
        Axis::N => asked.n = value as u64,
        Axis::M => asked.m = Some(value as u64),
        Axis::BitsPerKey => asked.bits_per_key = Some(value),
        Axis::Fpr => asked.fpr = Some(value),
        Axis::K => asked.k = Some(value as u32),
        Axis::Delete => asked.delete = Some(value as u64),
        Axis::DeleteAbsent => asked.delete_absent = Some(value as u64),
        Axis::Capacity => asked.capacity = Some(value as u64),
        _ => {}
    }
    asked
}

/// A row for `asked` with the kinds of theory that the row `like` has.
fn predicted(theory: Theory, like: &Row, asked: Asked) -> Row {
    let Some(found) = theory(&asked) else {
        let built = Built { bits_per_key: f64::NAN, ..Built::default() };
        let theory = Predicted { fpr: f64::NAN, ..Predicted::default() };
        return Row { asked, built, theory, ..Row::default() };
    };
    let (n, own) = (asked.n, &like.theory);
    let formula = |model| Some(Formula { model, m: found.m, k: found.k? });
    let floor = |bits| with_hash_floor(found.fpr, n, f64::from(bits));
    let lost = |share| match share > 0.0 {
        true => lost_by_clearing(formula(Model::Exact)?, asked.delete?),
        false => Some(0.0),
    };
    let theory = Predicted {
        fpr: found.fpr,
        textbook_fpr: own.textbook_fpr.and(formula(Model::Textbook)).map(|book| book.rate(n)),
        narrow_hash_fpr: own.narrow_hash_fpr.and(like.built.hash_bits).map(floor),
        fnr: own.fnr.and_then(lost),
        ..own.clone()
    };
    let bits_per_key = found.m as f64 / n as f64;
    let built = Built { m: found.m, k: found.k, bits_per_key, ..Built::default() };
    Row { asked, built, theory, ..Row::default() }
}
