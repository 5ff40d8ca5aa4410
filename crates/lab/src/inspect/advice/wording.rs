//! What every writer's advice shares: findings, sizes from the backends, and their cost in words.

use std::sync::Arc;

use bloomlab_filters::{Backend, Design, Order, Settings, Size};
use bloomlab_notation::show;
use bloomlab_results::{Concern, Health, StoredAdvice};

use crate::inspect::examined::Examined;
use crate::inspect::options::Target;
use crate::inspect::summary::{self, Filters, Names};

/// A smaller saving is not worth a change.
const WORTHWHILE: f64 = 0.75;

/// Filters that one piece of advice can cure.
#[derive(Clone)]
pub(super) struct Case<'a> {
    pub subject: String,
    pub filters: Vec<&'a Examined>,
    pub target: Target,
}

/// A change of the writer's settings.
pub(super) struct Cure {
    pub action: String,
    pub options: Option<String>,
    /// Of all the case's filters afterwards.
    pub bytes: Option<u64>,
}

impl<'a> Case<'a> {
    pub fn new(filters: &Filters<'a>, names: &Names, target: Target) -> Self {
        Self { subject: names.of(&filters[0].scope), filters: filters.into(), target }
    }

    pub fn having(&self, health: Health) -> Vec<&'a Examined> {
        self.filters.iter().copied().filter(|it| it.is(health)).collect()
    }

    /// The most pressing thing that settings can cure. `place` is what has a filter, or lacks one.
    pub fn trouble(&self, place: &str) -> Option<(Concern, String)> {
        let [overfull, missing, oversized] =
            [Health::Overfull, Health::Missing, Health::Oversized].map(|it| self.having(it));
        let (all, mut findings) = (self.filters.len(), Vec::new());
        let present = all - missing.len();
        if let Some(rates) = summary::rates(&overfull) {
            let who = count_of(overfull.len(), present, "filter", ["passes", "pass"]);
            let rates = show::range((rates.lowest, rates.highest), show::rate);
            findings.push((Concern::Overfull, format!("{who} {rates} of absent keys")));
        }
        if !missing.is_empty() {
            let who = count_of(missing.len(), all, place, ["has", "have"]);
            findings.push((Concern::Missing, format!("{who} no filter")));
        }
        if findings.is_empty() && !oversized.is_empty() {
            let who = count_of(oversized.len(), present, "filter", ["takes", "take"]);
            let keys: f64 =
                oversized.iter().filter_map(|it| it.keys()).map(|keys| keys as f64).sum();
            let bytes = summary::bytes(&oversized);
            let each = show::number((8.0 * bytes as f64 / keys).round());
            let wanted = show::round_rate(self.target.wanted());
            findings.push((
                Concern::Oversized,
                match keys {
                    0.0 => format!("{who} {} for no keys", show::bytes(bytes)),
                    _ => format!(
                        "{who} {each} bits for each key, far more than a rate of {wanted} needs"
                    ),
                },
            ));
        }
        let concern = findings.first()?.0;
        let findings: Vec<_> = findings.into_iter().map(|(_, finding)| finding).collect();
        Some((concern, findings.join(", and ") + "."))
    }

    pub fn advice(&self, concern: Concern, finding: String, action: &str) -> StoredAdvice {
        let (subject, action) = (self.subject.clone(), action.into());
        StoredAdvice { concern, subject, finding, action, options: None, bytes: None }
    }

    /// Advice with its cost, unless it is meant to save and would not.
    pub fn cured(&self, (concern, finding): (Concern, String), cure: Cure) -> Option<StoredAdvice> {
        let now = summary::bytes(&self.filters);
        if concern == Concern::Oversized && cure.bytes? as f64 > WORTHWHILE * now as f64 {
            return None;
        }
        // Where the keys are hidden, each value or entry was taken for one.
        let is_bound = self.filters.iter().any(|it| it.known_keys().is_none());
        let about = if is_bound { "up to" } else { "about" };
        let cost =
            cure.bytes.map(|after| match (show::bytes(now.abs_diff(after)), show::bytes(now)) {
                (change, _) if now == 0 => format!(" That spends {about} {change}."),
                (change, today) if after > now => {
                    format!(" That spends {about} {change} on top of today's {today}.")
                }
                (change, today) if after < now => {
                    format!(" That saves about {change} of today's {today}.")
                }
                _ => " That takes no more bytes.".into(),
            });
        let advice = self.advice(concern, finding, &(cure.action + &cost.unwrap_or_default()));
        Some(StoredAdvice {
            options: cure.options,
            bytes: cure.bytes.map(|after| (now, after)),
            ..advice
        })
    }
}

/// "41 of 48 filters pass", "all 3 filters pass" or "the filter passes".
pub(super) fn count_of(count: usize, all: usize, noun: &str, [one, many]: [&str; 2]) -> String {
    let [shown, of] = [count, all].map(|number| show::exact_count(number as u64));
    match count {
        1 if all == 1 => format!("the {noun} {one}"),
        1 => format!("1 of {of} {noun}s {one}"),
        2 if all == 2 => format!("both {noun}s {many}"),
        _ if count == all => format!("all {of} {noun}s {many}"),
        _ => format!("{shown} of {of} {noun}s {many}"),
    }
}

/// A round number to size for, with room for the error of an estimate.
pub(super) fn with_room(keys: u64) -> u64 {
    let keys = keys.saturating_add(keys / 20).max(100);
    keys.checked_next_multiple_of(10u64.pow(keys.ilog10() - 1)).unwrap_or(keys)
}

/// The rates that a person would type, from `highest` down.
pub(super) fn round_rates(highest: f64) -> impl Iterator<Item = f64> {
    let rate =
        |power| (1..=9).rev().filter_map(move |digit| format!("{digit}e-{power}").parse().ok());
    (1..=30).flat_map(rate).filter(move |&rate| rate <= highest * (1.0 + 1e-9))
}

/// What a real system builds when it is given some settings.
pub(super) struct Sized {
    pub design: Arc<dyn Design>,
    order: Order,
    backend: &'static dyn Backend,
}

impl Sized {
    /// `backend` is a built-in one, with any settings after a colon. Its caps are raised as needed.
    pub fn new(backend: &str, keys: u64, size: Size) -> Option<Self> {
        let (name, settings) = backend.split_once(':').unwrap_or((backend, ""));
        let backend = bloomlab_filters::backend(name).expect("it is built in");
        let settings = Settings::parse(backend.info().settings, settings).ok()?;
        let mut order = Order::new(keys.clamp(1, bloomlab_harness::MAX_N), size, settings);
        (backend.info().system?.lift_caps)(&mut order);
        Some(Self { design: backend.design(&order).ok()?, order, backend })
    }

    pub fn bytes(&self) -> u64 {
        self.design.memory(self.order.n).div_ceil(8)
    }

    pub fn rate(&self) -> f64 {
        self.design.rate(self.order.n).expected
    }

    pub fn options(&self) -> Option<String> {
        self.backend.info().system.map(|system| (system.options)(&self.order))
    }
}
