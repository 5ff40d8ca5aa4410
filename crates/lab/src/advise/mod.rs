//! Recommends a filter: sizes each candidate by formula at the full n, then measures it.

mod candidate;
mod scale;
mod settings;

use bloomlab_filters::Erasing;
use bloomlab_keys::KeyKind;
use bloomlab_results::{Grid, Mode, Operation, Row};
use bloomlab_theory::{Confidence, Interval, MAX_BITS, Model, TargetMet, Verdict};
pub use candidate::Candidate;
use scale::check_cell;
use settings::{Setting, best_within, expected_rate, lowest_rate, smallest_for_rate};

use crate::diagnose::{is_worse, rate};
use crate::key_files::Reader;
use crate::plan::{Cell, Conditions, MAX_N, Refusal, Setup, expand};
use crate::run::measure;
use crate::{Bench, Catalog, Engine, Error, KeyFiles, Ledger, refuse};

/// Key operations for each check, unless the grid has a budget.
const CHECK_BUDGET: u64 = 300_000_000;

/// How often a candidate that misses in its check gets a tighter setting.
const ATTEMPTS: usize = 4;

/// Why a candidate is left out when its formula suits but its checks do not.
const MISSED: &str = "no setting tried reaches the target when measured";

/// What a filter has to achieve.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// At most this false-positive rate, in the least memory.
    Rate(f64),
    /// The lowest rate in at most this many bytes.
    Memory(u64),
}

/// What the user needs.
#[derive(Clone, Debug)]
pub struct Needs {
    /// The keys to hold.
    pub n: u64,
    /// The rate or the memory.
    pub goal: Goal,
    /// Whether keys will be removed.
    pub deletes: bool,
    /// Whether all keys are known before the first lookup.
    pub is_static: bool,
    /// Lookups of absent keys each second.
    pub queries_per_second: Option<f64>,
    /// The keys, and optionally the backends, hashes and budget. Its sizes are not used.
    pub grid: Grid,
    /// The source of randomness for the checks.
    pub seed: u64,
}

/// The filters that suit, best first.
#[derive(Clone, Debug, Default)]
pub struct Advice {
    /// Empty if nothing reaches the goal.
    pub candidates: Vec<Candidate>,
    /// Why others were left out, and how the checks were made.
    pub notes: Vec<String>,
}

/// A candidate on its way through the checks.
struct Contender {
    setup: Setup,
    /// The share of the target that its setting is chosen for: 1, or less after a miss.
    margin: f64,
}

impl Engine {
    /// Ranks the filters that meet the needs.
    pub fn advise(
        &self,
        needs: &Needs,
        files: &KeyFiles,
        catalog: &Catalog,
    ) -> Result<Advice, Error> {
        if !(1..=MAX_N).contains(&needs.n) {
            refuse!("n must be from 1 to the limit of 1e11 keys, not {}", needs.n);
        }
        let mut reader = Reader::new(files, self.max_memory);
        let mut setups = Vec::new();
        expand(&needs.full_grid(), catalog, &mut reader, &mut setups)?;
        let confidence = Confidence::for_cells(setups.len());
        let conditions = Conditions { seed: needs.seed, confidence, memory: reader.memory_left };
        let mut advisor = Advisor {
            engine: self,
            needs,
            conditions,
            advice: Advice::default(),
            checked: Vec::new(),
        };
        advisor.advice.notes = reader.notes;

        let mut contenders = Vec::new();
        for setup in setups {
            match advisor.objection(&setup) {
                None => contenders.push(Contender { setup, margin: 1.0 }),
                Some(reason) if !needs.grid.backend.is_empty() => {
                    advisor.leave_out(&setup, &reason)
                }
                Some(_) => {}
            }
        }
        for _ in 0..ATTEMPTS {
            contenders = advisor.check(contenders)?;
        }
        for Contender { setup, .. } in contenders {
            advisor.leave_out(&setup, MISSED);
        }
        advisor.finish()
    }
}

impl Needs {
    fn full_grid(&self) -> Grid {
        let usual = [
            "standard",
            "cache-blocked",
            "simd-blocked",
            "register-blocked",
            "counting",
            "fuse8",
            "fuse16",
            "bitmap",
        ];
        let usual =
            usual.into_iter().filter(|&name| name != "counting" || self.deletes).map(String::from);
        Grid {
            backend: if self.grid.backend.is_empty() {
                usual.collect()
            } else {
                self.grid.backend.clone()
            },
            n: vec![self.n],
            budget: self.grid.budget.or(Some(CHECK_BUDGET)),
            ..self.grid.clone()
        }
    }
}

struct Advisor<'a> {
    engine: &'a Engine,
    needs: &'a Needs,
    conditions: Conditions,
    advice: Advice,
    /// The cell that checked each candidate.
    checked: Vec<Cell>,
}

impl Advisor<'_> {
    /// Why a backend cannot serve this use at all.
    fn objection(&mut self, setup: &Setup) -> Option<String> {
        let info = setup.backend.info();
        let model = setup.backend.formula(bloomlab_theory::Shape { m: 512, k: 1 }).model;
        if self.needs.deletes && info.erasing != Erasing::Safe {
            return Some("it cannot delete keys safely".into());
        }
        if matches!(model, Model::Fingerprint { .. }) && !self.needs.is_static {
            return Some(
                "it needs all keys before the first lookup; add --static if you have them".into(),
            );
        }
        if model == Model::ExactSet
            && !self.bitmap_pays(setup)
            && self.needs.grid.backend.is_empty()
        {
            return Some("the keys are not dense integers".into());
        }
        let mut fitted = setup.clone();
        let too_many = |fitted: &Setup| model == Model::ExactSet && fitted.n >> 32 > 0;
        fitted
            .fit_keys()
            .err()
            .or_else(|| too_many(&fitted).then(|| "there are not that many 32-bit integers".into()))
    }

    /// Whether one bit for each possible key takes no more than a Bloom filter would.
    fn bitmap_pays(&mut self, setup: &Setup) -> bool {
        let (source, n) = (&setup.keys.source, self.needs.n);
        let bloom_bits = match self.needs.goal {
            Goal::Rate(rate) => {
                -libm::log2(rate) / std::f64::consts::LN_2
                    * n as f64
                    * if self.needs.deletes { 4.0 } else { 1.0 }
            }
            Goal::Memory(bytes) => 8.0 * bytes as f64,
        };
        let span = source
            .int_span(n)
            .filter(|_| source.kind() == KeyKind::Int)
            .map(|span| span.max(n.into()));
        let dense = span.filter(|&span| span as f64 <= bloom_bits);
        if let Some(span) = dense {
            self.advice.notes.push(format!(
                "the keys are dense integers: a bitmap over just their range makes no errors and takes \
                 {} bytes (the `bitmap` backend covers all 32-bit integers)",
                span.div_ceil(8)
            ));
        }
        dense.is_some() || bloom_bits >= (1u64 << 32) as f64
    }

    fn leave_out(&mut self, setup: &Setup, reason: &str) {
        self.advice.notes.push(format!("left out {}: {reason}", setup.describe()));
    }

    fn setting(&self, Contender { setup, margin }: &Contender) -> Result<Setting, String> {
        let out_of_reach = || {
            let lowest = lowest_rate(setup).map_or(String::new(), |lowest| {
                format!("; the lowest rate it can have is {}", rate(lowest))
            });
            format!("no setting reaches the target at n = {}{lowest}", setup.n)
        };
        match self.needs.goal {
            Goal::Rate(target) => smallest_for_rate(setup, target, target * margin)
                .ok_or_else(|| if *margin < 1.0 { MISSED.into() } else { out_of_reach() }),
            Goal::Memory(bytes) => best_within(setup, bytes.saturating_mul(8).min(MAX_BITS))
                .ok_or("no setting fits the memory".into()),
        }
    }

    /// Measures each contender's setting, and returns those that deserve a tighter one.
    fn check(&mut self, contenders: Vec<Contender>) -> Result<Vec<Contender>, Error> {
        let (mut tried, mut cells) = (Vec::new(), Vec::new());
        for contender in contenders {
            let small = self.setting(&contender).map_err(Refusal::Skip).and_then(|setting| {
                Ok((setting, check_cell(&contender.setup, setting, self.conditions.confidence)?))
            });
            match small {
                Ok((setting, cell)) => {
                    self.conditions.check_memory(&cell)?;
                    cells.push(Cell { id: cells.len() as u64, ..cell });
                    tried.push((contender, setting));
                }
                Err(Refusal::Skip(reason)) => self.leave_out(&contender.setup, &reason),
                Err(Refusal::Fail(error)) => return Err(error),
            }
        }
        let rows = measure(self.engine, &cells, self.conditions, &Ledger::unsaved())?;
        let mut again = Vec::new();
        for (((contender, setting), cell), row) in tried.into_iter().zip(cells).zip(rows) {
            again.extend(self.judge(contender, setting, cell, row));
        }
        Ok(again)
    }

    fn judge(
        &mut self,
        Contender { setup, margin }: Contender,
        setting: Setting,
        cell: Cell,
        mut row: Row,
    ) -> Option<Contender> {
        if row.verdict == Verdict::Broken {
            self.leave_out(&setup, "it lost keys when measured");
            return None;
        }
        let expected = expected_rate(&setup, cell.shape, row.n);
        // One that has missed before gets no benefit of the doubt.
        let excess =
            if is_worse(&row) || margin < 1.0 { (row.fpr - expected).max(0.0) } else { 0.0 };
        if let Goal::Rate(target) = self.needs.goal {
            let at_full_n = expected_rate(&setup, setting.shape, setup.n) + excess;
            // The target is about the full n, and a small copy has a floor and a rounding of its own.
            let to_full_n = at_full_n / (expected + excess);
            let interval =
                Interval { low: row.fpr_low * to_full_n, high: row.fpr_high * to_full_n };
            row.target_fpr = Some(target);
            row.target_met =
                Some(if row.theory_fpr == 0.0 { TargetMet::Yes } else { interval.meets(target) });
            if excess > 0.0 && at_full_n > target {
                // Faults that a formula misses shrink slowly with size, so each retry goes further.
                let margin =
                    (margin * margin).min(0.9 * margin * libm::pow(target / at_full_n, 2.0));
                return Some(Contender { setup, margin });
            }
        }
        self.advice.candidates.push(Candidate::new(self.needs, &setup, setting, row, excess));
        self.checked.push(cell);
        None
    }

    fn finish(self) -> Result<Advice, Error> {
        let Advice { mut candidates, mut notes } = self.advice;
        let timings = Bench::new(self.engine, 5).time(
            &self.checked,
            self.conditions,
            &[(Operation::Miss, Mode::Batch)],
        )?;
        candidates
            .iter_mut()
            .zip(timings)
            .for_each(|(candidate, timing)| candidate.ns_per_key = timing.ns_per_key);
        candidates.sort_by(|a, b| match self.needs.goal {
            Goal::Rate(_) => a.bytes.cmp(&b.bytes),
            Goal::Memory(_) => {
                a.expected_fpr.total_cmp(&b.expected_fpr).then(a.bytes.cmp(&b.bytes))
            }
        });
        if let Some(fastest) =
            candidates.iter_mut().min_by(|a, b| a.ns_per_key.total_cmp(&b.ns_per_key))
        {
            fastest.fastest = true;
        }
        notes.extend(caveats(&candidates, self.needs.n));
        Ok(Advice { candidates, notes })
    }
}

/// What the checks could not show.
fn caveats(candidates: &[Candidate], n: u64) -> impl Iterator<Item = String> {
    let smaller = candidates.iter().map(|found| found.measured_n).filter(|&measured| measured < n);
    let scale = smaller.clone().min().zip(smaller.max()).map(|(least, most)| {
        let sizes = if least == most { least.to_string() } else { format!("{least} to {most}") };
        format!(
            "measured and timed at a smaller scale, n = {sizes}; hash width, index limits and size caps \
             are applied by formula at n = {n}, where lookups also miss the cache more"
        )
    });
    let is_open = candidates.iter().any(|found| found.row.target_met == Some(TargetMet::Unknown));
    let doubt = "some checks saw too few false positives to confirm the target, so that advice rests on \
                 the formulas; raise --budget, or give more keys";
    scale.into_iter().chain(is_open.then(|| doubt.into()))
}
