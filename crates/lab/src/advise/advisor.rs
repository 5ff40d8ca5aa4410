//! Takes each contender from a size, through its checks, to a place in the ranking.

use bloomlab_filters::{Erasing, Info};
use bloomlab_harness::{Cell, Conditions, Ledger, Refusal, Setup, measure};
use bloomlab_notation::show::{bytes, rate, setting};
use bloomlab_results::{Candidate, Limit, Mode, Operation, Row};
use bloomlab_theory::{Interval, TargetMet, Verdict, first_where};
use itertools::Itertools;

use super::candidate::candidate;
use super::needs::{Goal, Needs};
use super::sizing::{Sized, best_within, lowest_rate, smallest_for_rate};
use super::{check, choice};
use crate::bench::Bench;
use crate::error::Error;
use crate::lab::Lab;

/// How often a candidate that misses in its check gets a tighter setting.
const ATTEMPTS: usize = 4;

/// Why a candidate is left out when its formula suits but its checks do not.
const MISSED: &str = "no setting tried reaches the target when measured";

/// A filter that passes more of the absent keys than this is not worth having.
const USELESS_RATE: f64 = 0.5;

/// The rate to suggest memory for, where none fits.
const USUAL_RATE: f64 = 0.01;

/// From this size a filter misses the inner caches, as a larger one would.
const REALISTIC_BITS: u64 = 8 << 23;

/// The least gap between the timings' quartiles that sets one filter apart.
const CLEARLY_FASTER: f64 = 1.1;

/// The filters that suit, best first.
#[derive(Clone, Debug, Default)]
pub struct Advice {
    /// The choice and its runner-up, or why there is none.
    pub conclusion: String,
    /// Empty if nothing reaches the goal.
    pub candidates: Vec<Candidate>,
    /// Why others were left out, and what was not measured.
    pub notes: Vec<String>,
}

impl Advice {
    /// The charts of its report, as SVG.
    pub fn charts(&self) -> Vec<String> {
        bloomlab_report::advice_charts(&self.candidates)
    }
}

/// A candidate on its way through the checks.
struct Contender {
    setup: Setup,
    /// The share of the target that its setting is chosen for: 1, or less after a miss.
    margin: f64,
}

struct Advisor<'a> {
    lab: &'a Lab,
    needs: &'a Needs,
    conditions: Conditions,
    notes: Vec<String>,
    /// Each candidate, with its size and the cell that checked it.
    passed: Vec<(Candidate, Sized, Cell)>,
}

/// Why a backend cannot serve this use at all.
pub(super) fn objection(needs: &Needs, info: &Info) -> Option<&'static str> {
    if needs.deletes && info.erasing != Erasing::Safe {
        Some("it cannot delete keys safely")
    } else {
        (info.is_static && !needs.is_static)
            .then_some("it is static: it needs all keys before the first lookup")
    }
}

/// Ranks those of the setups that meet the needs.
pub(super) fn rank(
    lab: &Lab,
    needs: &Needs,
    conditions: Conditions,
    setups: Vec<Setup>,
) -> Result<Advice, Error> {
    Advisor { lab, needs, conditions, notes: Vec::new(), passed: Vec::new() }.run(setups)
}

impl Advisor<'_> {
    fn run(mut self, setups: Vec<Setup>) -> Result<Advice, Error> {
        let mut contenders = Vec::new();
        for mut setup in setups {
            setup.asked.capacity = self.needs.least_n.filter(|_| setup.info().grows);
            let unfit = objection(self.needs, setup.info())
                .map(String::from)
                .or_else(|| setup.clone().fit_keys().err());
            match unfit {
                Some(_) if self.needs.grid.backend.is_empty() => {}
                Some(reason) => self.leave_out(&setup, &reason),
                None if self.is_worth_trying(&setup) => {
                    contenders.push(Contender { setup, margin: 1.0 })
                }
                None => {}
            }
        }
        let usual =
            contenders.iter().filter_map(|it| smallest_for_rate(&it.setup, USUAL_RATE, USUAL_RATE));
        let usual = usual.map(|sized| sized.memory).min();
        for _ in 0..ATTEMPTS {
            contenders = self.check(contenders)?;
        }
        contenders.iter().for_each(|Contender { setup, .. }| self.leave_out(setup, MISSED));
        self.finish(usual)
    }

    /// Unless they are named, counters are tried only for deletion, and a bitmap only where it pays.
    fn is_worth_trying(&mut self, setup: &Setup) -> bool {
        let Some(sized) = smallest_for_rate(setup, USUAL_RATE, USUAL_RATE) else { return true };
        let is_named = !self.needs.grid.backend.is_empty();
        match sized
            .design
            .formula(self.needs.n)
            .map(|formula| (formula.model.is_bloom(), formula.m))
        {
            Some((true, positions)) => is_named || self.needs.deletes || positions == sized.memory,
            Some((false, positions)) if self.needs.n >= positions => {
                self.leave_out(setup, "there are not that many 32-bit integers");
                false
            }
            Some((false, positions)) => self.bitmap_pays(setup, positions) || is_named,
            None => true,
        }
    }

    /// Whether one bit for each possible key takes no more than a Bloom filter would.
    fn bitmap_pays(&mut self, setup: &Setup, positions: u64) -> bool {
        let (source, n) = (&setup.keys.source, self.needs.n);
        let bloom_bits = match self.needs.goal {
            Goal::Rate(rate) => -libm::log2(rate) / std::f64::consts::LN_2 * n as f64,
            Goal::Memory(bytes) => 8.0 * bytes as f64,
        };
        // The range of a sample says nothing about that of the keys that it lacks.
        let on_hand = source
            .default_n()
            .map(|members| if setup.keys.has_probe_file { members } else { 2 * members + 1 });
        let span = source.int_span(n).filter(|_| on_hand.is_none_or(|keys| keys >= n));
        let dense = span.map(|span| span.max(n.into())).filter(|&span| span as f64 <= bloom_bits);
        self.notes.extend(dense.map(|span| {
            format!(
                "the keys are dense integers: a bitmap over just their range makes no errors and takes \
                 {} bytes (the `bitmap` backend covers all 32-bit integers)",
                span.div_ceil(8)
            )
        }));
        dense.is_some() || span.is_some() && bloom_bits >= positions as f64
    }

    fn leave_out(&mut self, setup: &Setup, reason: &str) {
        self.notes.push(format!("left out {}: {reason}", setup.describe()));
    }

    fn size(&self, Contender { setup, margin }: &Contender) -> Result<Sized, String> {
        let out_of_reach = || {
            let lowest = lowest_rate(setup)
                .map(|lowest| format!("; the lowest rate it can have is {}", rate(lowest)));
            format!(
                "no setting reaches the target at n = {}{}",
                setup.asked.n,
                lowest.unwrap_or_default()
            )
        };
        match self.needs.goal {
            Goal::Rate(target) => smallest_for_rate(setup, target, target * margin)
                .ok_or_else(|| if *margin < 1.0 { MISSED.into() } else { out_of_reach() }),
            Goal::Memory(bytes) => best_within(setup, bytes.saturating_mul(8))
                .filter(|best| best.rate.expected < USELESS_RATE)
                .ok_or("no setting that fits the memory rejects half of the absent keys".into()),
        }
    }

    /// Measures each contender's setting, and returns those that deserve a tighter one.
    fn check(&mut self, contenders: Vec<Contender>) -> Result<Vec<Contender>, Error> {
        let planned = self.lab.engine.map(contenders, |contender| {
            let sized = self.size(&contender).map_err(Refusal::Skip);
            let planned = sized
                .and_then(|sized| Ok((check::cells(&sized, self.conditions.confidence)?, sized)));
            (contender, planned)
        });
        let (mut tried, mut cells) = (Vec::new(), Vec::new());
        for (contender, planned) in planned {
            match planned {
                Ok((own, sized)) => {
                    tried.push((contender, sized, cells.len()..cells.len() + own.len()));
                    cells.extend(own);
                }
                Err(Refusal::Skip(reason)) => self.leave_out(&contender.setup, &reason),
                Err(Refusal::Fail(error)) => return Err(error.into()),
            }
        }
        for (cell, id) in cells.iter_mut().zip(0..) {
            self.conditions.admit(cell)?;
            cell.id = id;
        }
        let rows = measure(&self.lab.engine, &mut cells, self.conditions, &Ledger::unsaved())?;
        let judge = |(contender, sized, own): (_, _, std::ops::Range<usize>)| {
            self.judge(contender, sized, &cells[own.end - 1], &rows[own])
        };
        Ok(tried.into_iter().filter_map(judge).collect())
    }

    fn judge(
        &mut self,
        Contender { setup, margin }: Contender,
        sized: Sized,
        cell: &Cell,
        rows: &[Row],
    ) -> Option<Contender> {
        let (n, mut row) = (self.needs.n, rows.last()?.clone());
        let is_cleared = setup.mixes_well() || row.theory.fpr == 0.0 || check::is_whole(cell, n);
        let counted = &row.counted;
        let fault = match () {
            _ if row.judged.verdict == Verdict::Broken => Some("it lost keys when measured".into()),
            _ if counted.refused + counted.failed_builds > 0 => {
                Some("it did not take all keys when measured".into())
            }
            _ if !is_cleared && setup.info().hashing.is_chosen() => Some(format!(
                "{} does not hide patterns in keys, so a sample of {} cannot clear it for all {}",
                setup.hash.name,
                setting(row.asked.n),
                setting(n)
            )),
            _ => None,
        };
        if let Some(fault) = fault {
            self.leave_out(&setup, &fault);
            return None;
        }
        // One that has missed before gets no benefit of the doubt.
        let excess = check::excess(rows, n, margin < 1.0);
        let at_full_n = (sized.rate.expected + excess).min(1.0);
        match self.needs.goal {
            Goal::Rate(target) if excess > 0.0 && at_full_n > target => {
                // Faults that a formula misses shrink slowly with size, so each retry goes further.
                self.notes.extend((margin == 1.0).then(|| {
                    format!(
                        "{}, sized by its formula, would give {} at n = {}",
                        setup.describe(),
                        rate(at_full_n),
                        setting(n)
                    )
                }));
                let margin =
                    (margin * margin).min(0.9 * margin * libm::pow(target / at_full_n, 2.0));
                return Some(Contender { setup, margin });
            }
            Goal::Rate(target) => {
                // The target is about the full n, and a small copy has a floor and a rounding of its own.
                let to_full_n = at_full_n
                    / (row.theory.expected_fpr + check::excess(&[row.clone()], n, margin < 1.0));
                let interval = Interval {
                    low: row.judged.fpr_low * to_full_n,
                    high: row.judged.fpr_high * to_full_n,
                };
                row.judged.target_met = Some(match interval.meets(target) {
                    _ if row.theory.fpr == 0.0 => TargetMet::Yes,
                    TargetMet::Yes if !is_cleared => TargetMet::Unknown,
                    met => met,
                });
            }
            Goal::Memory(_) if at_full_n >= USELESS_RATE => {
                self.leave_out(
                    &setup,
                    &format!("when measured it passes {} of the absent keys", rate(at_full_n)),
                );
                return None;
            }
            Goal::Memory(_) => row.judged.target_met = None,
        }
        if !is_cleared {
            let doubt = "its hash does not hide patterns in keys, and it was checked on a sample; all the keys may do worse";
            self.notes.push(format!("{}: {doubt}", setup.describe()));
        }
        self.passed.push((candidate(self.needs, &sized, cell, row, excess), sized, cell.clone()));
        None
    }

    /// `usual` is the least memory that gives [`USUAL_RATE`].
    fn finish(mut self, usual: Option<u64>) -> Result<Advice, Error> {
        self.time()?;
        self.compare_growth();
        let mut candidates: Vec<Candidate> =
            self.passed.into_iter().map(|(candidate, ..)| candidate).collect();
        candidates.sort_by(|a, b| {
            let by_memory = a.outlook.bytes.cmp(&b.outlook.bytes);
            match self.needs.goal {
                Goal::Rate(_) => by_memory,
                Goal::Memory(_) => {
                    a.row.theory.expected_fpr.total_cmp(&b.row.theory.expected_fpr).then(by_memory)
                }
            }
        });
        let conclusion = match (self.needs.goal, usual) {
            _ if !candidates.is_empty() => choice::conclusion(self.needs, &candidates),
            (Goal::Rate(_), _) => "No setting reaches the target.".into(),
            (Goal::Memory(_), None) => "No filter fits the memory.".into(),
            (Goal::Memory(_), Some(bits)) => format!(
                "No filter fits the memory. {} keys take {} at a rate of 1%.",
                setting(self.needs.n),
                bytes(bits.div_ceil(8))
            ),
        };
        let notes =
            self.notes.into_iter().chain(unmeasured(&candidates, self.needs.n)).unique().collect();
        Ok(Advice { conclusion, candidates, notes })
    }

    fn time(&mut self) -> Result<(), Error> {
        let cells: Vec<Cell> = self.passed.iter().map(|(.., cell)| cell.clone()).collect();
        let timings = Bench::new(&self.lab.engine, 5).time(
            &cells,
            self.conditions,
            &[(Operation::Miss, Mode::Batch)],
        )?;
        let is_realistic = self
            .passed
            .iter()
            .all(|(_, sized, cell)| 2 * cell.memory >= sized.memory.min(2 * REALISTIC_BITS));
        for (place, ((candidate, ..), own)) in self.passed.iter_mut().zip(&timings).enumerate() {
            let others = timings.iter().enumerate().filter(|&(other, _)| other != place);
            let next = others.map(|(_, other)| other.ns_low).reduce(f64::min);
            candidate.outlook.ns_per_key = own.ns_per_key;
            candidate.outlook.fastest =
                is_realistic && next.is_some_and(|next| CLEARLY_FASTER * own.ns_high < next);
        }
        Ok(())
    }

    fn compare_growth(&mut self) {
        let (growing, fixed): (Vec<_>, Vec<_>) =
            self.passed.iter_mut().partition(|(_, sized, _)| sized.setup.info().grows);
        let (Some(least), Some(smallest)) =
            (self.needs.least_n, fixed.iter().map(|(_, sized, _)| sized.memory).min())
        else {
            return;
        };
        for (candidate, sized, _) in growing {
            candidate.outlook.larger_from_n =
                first_where(least, self.needs.n, |n| sized.design.memory(n) > smallest);
        }
    }
}

/// What the checks could not show.
fn unmeasured(candidates: &[Candidate], n: u64) -> impl Iterator<Item = String> {
    let smaller =
        candidates.iter().map(|found| found.outlook.measured_n).filter(|&measured| measured < n);
    let scale = smaller.minmax().into_option().map(|(least, most)| {
        let sizes = if least == most { least.to_string() } else { format!("{least} to {most}") };
        format!(
            "not measured at n = {n}, but at a smaller scale, n = {sizes}; hash width, index limits and \
             size caps are applied by formula, and at the full n lookups miss the cache more"
        )
    });
    let open = candidates
        .iter()
        .map(|found| &found.row.judged)
        .filter(|it| it.target_met == Some(TargetMet::Unknown));
    let doubt = open.filter_map(|judged| judged.limited_by).next().map(|limit| {
        let lacking = if limit == Limit::Keys { "more keys" } else { "a larger budget" };
        format!("some checks saw too few false positives to confirm the target, so that advice rests on the formulas; that takes {lacking}")
    });
    scale.into_iter().chain(doubt)
}
