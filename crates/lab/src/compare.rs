//! The gate against an earlier report.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use bloomlab_results::{Asked, Change, Pair, RUN_FILE, Row, RunKind, Saved, record};
use itertools::Itertools;

use crate::error::Error;

/// How the cells of two reports differ.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The cells in the order of the later report, and then those that have gone.
    pub pairs: Vec<Pair>,
    /// The rise that was allowed, as a share of the old rate.
    pub tolerance: f64,
}

impl Comparison {
    /// Whether no rate is shown to have risen, no key is newly lost and no cell has gone.
    pub fn passes(&self) -> bool {
        !self.pairs.iter().any(|pair| pair.change.is_regression())
    }

    /// The verdict, in a sentence or two.
    pub fn conclusion(&self) -> String {
        bloomlab_report::conclude_changes(&self.pairs, self.tolerance)
    }

    /// The verdict and the cells that changed, in Markdown for a pull request.
    pub fn summary(&self) -> String {
        bloomlab_report::summarise_changes(&self.pairs, self.tolerance)
    }
}

/// Compares two reports, or two folders of reports, cell by cell. It measures nothing.
pub fn compare(old: &Path, new: &Path, tolerance: f64) -> Result<Comparison, Error> {
    let (mut before, mut after) = (reports(old)?, reports(new)?);
    if before.contains_key(&None) != after.contains_key(&None) {
        return Err(Error::UnlikeFolders { old: old.into(), new: new.into() });
    }
    let names = after.keys().chain(before.keys()).unique().cloned().collect_vec();
    let pairs = names.into_iter().flat_map(|report| {
        let [old, new] = [&mut before, &mut after].map(|it| it.remove(&report).unwrap_or_default());
        let judged = pair_up(old, new).into_iter().map(|(old, new)| judge(old, new, tolerance));
        judged.map(move |pair| Pair { report: report.clone(), ..pair })
    });
    Ok(Comparison { pairs: pairs.collect(), tolerance })
}

/// The rows of a report, under no name; or those of each report of rates in a folder.
fn reports(path: &Path) -> Result<BTreeMap<Option<String>, Side>, Error> {
    let within = std::fs::read_dir(path).into_iter().flatten().flatten();
    let within = within.filter(|entry| entry.path().join(RUN_FILE).exists()).collect_vec();
    let folders = match within.is_empty() || path.join(RUN_FILE).exists() {
        true => vec![(None, path.to_owned())],
        false => within
            .iter()
            .map(|entry| (Some(entry.file_name().to_string_lossy().into()), entry.path()))
            .collect(),
    };
    let mut found = BTreeMap::new();
    for (name, folder) in folders {
        let saved = Saved::open(&folder)?;
        if saved.run.kind == RunKind::Accuracy {
            let n_was_asked = saved.run.experiment.grids.iter().all(|grid| !grid.n.is_empty());
            found.insert(name, Side { rows: saved.intact_rows()?, n_was_asked });
        }
    }
    if found.is_empty() { Err(Error::NoRates(path.into())) } else { Ok(found) }
}

#[derive(Default)]
struct Side {
    rows: Vec<Row>,
    /// If not, n came from a key file, which grows from week to week.
    n_was_asked: bool,
}

/// Pairs the rows that were asked for alike. Those left over pair if they measure the same thing,
/// whatever they are labelled and however their absent keys came to be chosen.
fn pair_up(old: Side, new: Side) -> Vec<(Option<Row>, Option<Row>)> {
    let keeps_n = old.n_was_asked || new.n_was_asked;
    let key = |row: &Row, loosely: bool| {
        let mut asked = row.asked.clone();
        if loosely {
            let is_generated = row.counted.absent.is_some();
            asked = Asked {
                label: None,
                absent: row.counted.absent.map(Into::into),
                n: if keeps_n || is_generated { asked.n } else { 0 },
                ..asked
            };
        }
        record(&asked).into_values().collect_vec()
    };
    let mut unpaired = old.rows.into_iter().map(Some).collect_vec();
    let mut pairs = new.rows.into_iter().map(|row| (None, row)).collect_vec();
    for loosely in [false, true] {
        let places = unpaired.iter().enumerate().rev();
        let mut places: HashMap<_, Vec<usize>> = places
            .filter_map(|(place, row)| Some((key(row.as_ref()?, loosely), place)))
            .into_group_map();
        for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            let place = places.get_mut(&key(new, loosely)).and_then(Vec::pop);
            *old = place.and_then(|place| unpaired[place].take());
        }
    }
    let gone = unpaired.into_iter().flatten().map(|row| (Some(row), None));
    pairs.into_iter().map(|(old, new)| (old, Some(new))).chain(gone).collect()
}

fn judge(old: Option<Row>, new: Option<Row>, tolerance: f64) -> Pair {
    // Deleting non-members loses keys by design, and a seed decides whether a few show.
    let loses_keys = |row: &Row| {
        row.counted.false_negatives > 0 && row.theory.fnr.is_none_or(|expected| expected == 0.0)
    };
    let (ratio, interval) = old.as_ref().zip(new.as_ref()).map(ratio).unzip();
    let change = match (&old, &new, interval) {
        (old, Some(new), _) if loses_keys(new) && !old.as_ref().is_some_and(loses_keys) => {
            Change::LosesKeys
        }
        (None, ..) => Change::New,
        (.., None) => Change::Gone,
        (.., Some((low, _))) if low > 1.0 + tolerance => Change::Rose,
        (.., Some((_, high))) if high < 1.0 / (1.0 + tolerance) => Change::Fell,
        (.., Some((_, high))) if high <= 1.0 + tolerance => Change::Held,
        (_, Some(new), _) if new.judged.fpr_high == 0.0 => Change::Held,
        _ => Change::Unclear,
    };
    Pair { report: None, old, new, change, ratio: ratio.flatten(), interval }
}

/// The two rates are independent, so on a log scale the margins of their intervals add as squares
/// (Zou and Donner, 2008). Without hits there is no margin, and the ends of the intervals stand in.
fn ratio((old, new): (&Row, &Row)) -> (Option<f64>, (f64, f64)) {
    let [(was, was_low, was_high), (is, is_low, is_high)] =
        [old, new].map(|row| (row.counted.fpr, row.judged.fpr_low, row.judged.fpr_high));
    if was_low <= 0.0 || is_low <= 0.0 {
        let low = if is_low > 0.0 { is_low / was_high } else { 0.0 };
        let high = if was_low > 0.0 { is_high / was_low } else { f64::INFINITY };
        return ((was > 0.0 && is > 0.0).then_some(is / was), (low, high));
    }
    let margin = |a: f64, b: f64| libm::exp(libm::hypot(libm::log(a), libm::log(b)));
    let ratio = is / was;
    let (down, up) = (margin(is / is_low, was_high / was), margin(is_high / is, was / was_low));
    (Some(ratio), (ratio / down, ratio * up))
}

#[cfg(test)]
mod tests {
    use bloomlab_results::Grid;

    use super::*;
    use crate::lab::Lab;
    use crate::run_options::RunOptions;

    fn measure(m: u64, seed: u64) -> Row {
        let grid = Grid { n: vec![10_000], m: vec![m], k: vec![7], ..Grid::default() };
        let options = RunOptions { seed: Some(seed), ..RunOptions::default() };
        Lab::new(Default::default()).unwrap().measure(grid, &options).unwrap().rows.remove(0)
    }

    #[test]
    fn new_seeds_never_trip_it_and_a_fifth_more_always_does() {
        // By (1 - e^(-kn/m))^k, these sizes give 0.819% and 0.984%.
        let (sound, smaller) = (100_000, 96_260);
        let mut misses = 0;
        for seed in (0..40).step_by(2) {
            let change = |old: u64, new: u64| {
                judge(Some(measure(old, seed)), Some(measure(new, seed + 1)), 0.05)
            };
            assert!(matches!(change(sound, sound).change, Change::Held | Change::Unclear));
            let Pair { change: Change::Rose, interval: Some((low, high)), .. } =
                change(sound, smaller)
            else {
                panic!("seed {seed} missed the rise");
            };
            misses += u32::from(!(low..high).contains(&(0.984 / 0.819)));
            assert_eq!(change(smaller, sound).change, Change::Fell);
        }
        // At the nominal 95%, more than 3 misses in 20 have a probability of 1.6%.
        assert!(misses <= 3, "{misses} intervals miss the true ratio");
    }

    #[test]
    fn without_hits_only_the_ends_of_the_intervals_count() {
        let row = |fpr, fpr_low, fpr_high| {
            let mut row = Row::default();
            (row.counted.fpr, row.judged.fpr_low, row.judged.fpr_high) = (fpr, fpr_low, fpr_high);
            Some(row)
        };
        let none = || row(0.0, 0.0, 1e-6);
        assert_eq!(judge(none(), none(), 0.05).change, Change::Unclear);
        assert_eq!(judge(none(), row(2e-6, 5e-7, 6e-6), 0.05).change, Change::Unclear);
        assert_eq!(judge(none(), row(1e-5, 8e-6, 2e-5), 0.05).change, Change::Rose);
        assert_eq!(judge(row(1e-5, 8e-6, 2e-5), none(), 0.05).change, Change::Fell);
        assert_eq!(judge(row(0.0, 0.0, 0.0), row(0.0, 0.0, 0.0), 0.05).change, Change::Held);
    }
}
