//! Which of the 100,000 settings of each level are worth asking about.

use super::knapsack::{Item, balanced, cheapest};

/// Each round halves the gaps beside a choice, so only choices that keep moving take this many.
const MOST_ROUNDS: usize = 60;

/// One setting for each level, of the least cost whose size is within `limit`.
///
/// It solves for a coarse menu of settings, adds those halfway to each choice's neighbours, and
/// solves again. The coarse ones stay, so a level can still jump to no filter or back. `start` must
/// fit, and is kept unless something is better.
pub(super) fn search(
    levels: usize,
    step: u32,
    limit: f64,
    start: Option<Vec<u32>>,
    mut item: impl FnMut(usize, u32) -> Option<Item>,
) -> Option<Vec<u32>> {
    // In the order in which they were added, so that the roundest of equal settings is chosen.
    let mut tried = vec![coarse(step); levels];
    tried.iter_mut().zip(start.iter().flatten()).for_each(|(tried, &own)| tried.push(own));
    let mut best = start;
    for _ in 0..MOST_ROUNDS {
        let menu = |(level, tried): (usize, &Vec<u32>)| {
            tried.iter().filter_map(|&setting| Some((setting, item(level, setting)?))).collect()
        };
        let menus: Vec<_> = tried.iter().enumerate().map(menu).collect();
        // Halving beside the best alone can stall, where it fills the limit too well to be left.
        let (even, found) = (balanced(&menus, limit), cheapest(menus, limit));
        let mut total = |settings: &[u32]| {
            let items = settings.iter().enumerate().filter_map(|(level, &own)| item(level, own));
            let sum = items.fold(Item::default(), |sum, item| sum + item);
            (sum.cost, sum.size)
        };
        let is_better = |found: &Vec<u32>| best.as_ref().is_none_or(|it| total(found) < total(it));
        best = found.clone().filter(is_better).or(best);

        let mut is_settled = true;
        for settings in best.iter().chain(&found).chain(&even) {
            for (tried, &chosen) in tried.iter_mut().zip(settings) {
                let below = tried.iter().copied().filter(|&other| other < chosen).max();
                let above = tried.iter().copied().filter(|&other| other > chosen).min();
                for other in below.into_iter().chain(above) {
                    if other.abs_diff(chosen) > step {
                        tried.push(other.midpoint(chosen) / step * step);
                        is_settled = false;
                    }
                }
            }
        }
        if is_settled {
            break;
        }
    }
    best
}

fn coarse(step: u32) -> Vec<u32> {
    let whole = (0..=32).chain([36, 40, 48, 64, 100]).map(|bits| bits * 1000);
    whole.chain([500, 250]).filter(|setting| setting % step == 0).collect()
}
