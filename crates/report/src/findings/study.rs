//! A run's rows, with what it takes to speak of them: who is on trial, and what to call things.

use std::collections::{HashMap, HashSet};

use bloomlab_results::{Analysis, Axis, BackendNote, HashNote, Row, Run, Verdict, group_by};
use itertools::Itertools;

use super::outcome::{is_broken, is_fine, is_misuse};
use super::scope;
use crate::axes::{self, split};
use crate::format::{self, setting};
use crate::group::select;
use crate::prose;

/// Hardly anybody runs a filter for fewer keys; or, where small filters are the question, for fewer
/// than the second.
const FEWEST_USUAL_KEYS: [u64; 2] = [1000, 10];

pub struct Study<'a> {
    pub run: &'a Run,
    pub rows: Vec<&'a Row>,
    /// The settings that tell the rows apart.
    pub telling: Vec<Axis>,
    /// Whether hashes are on trial, in whatever backend. Otherwise backends are.
    pub tries_hashes: bool,
    /// The rows of each backend or hash on trial.
    pub subjects: Vec<Vec<&'a Row>>,
    notes: HashMap<&'a str, &'a BackendNote>,
    /// The backends that were run with more than one hash on the same keys.
    several_hashes: HashSet<&'a str>,
    /// The subjects whose formula cannot be relied on.
    unsound: HashSet<String>,
    /// Below this n, a row is a corner case.
    fewest_keys: u64,
    /// Whether deleting non-members is a corner case, as it is unless every row does it.
    has_proper_use: bool,
}

impl<'a> Study<'a> {
    pub fn new(run: &'a Run, rows: &[&'a Row]) -> Self {
        let backends = split(rows, &[Axis::Backend]);
        let has_several = |rows: &&Vec<&Row>| !axes::follows(Axis::Hash, &[Axis::Keys], rows);
        let several_hashes: HashSet<_> =
            backends.iter().filter(has_several).map(|rows| &*rows[0].asked.backend).collect();
        let fewest = FEWEST_USUAL_KEYS
            [usize::from(run.experiment.analysis.contains(&Analysis::SmallFilters))];
        let mut study = Self {
            run,
            rows: rows.to_vec(),
            telling: axes::telling(rows, &axes::except(&[])),
            tries_hashes: several_hashes.len() == backends.len()
                && scope::impurity(rows, Axis::Hash) <= scope::impurity(rows, Axis::Backend),
            subjects: Vec::new(),
            notes: run.backends.iter().map(|note| (&*note.name, note)).collect(),
            several_hashes,
            unsound: HashSet::new(),
            fewest_keys: if rows.iter().any(|row| row.asked.n >= fewest) { fewest } else { 0 },
            has_proper_use: !rows.iter().all(|row| is_misuse(row)),
        };
        study.subjects = group_by(rows.iter().copied(), |row| study.subject(row));
        let departs = |row: &Row| {
            is_broken(row)
                || !is_fine(row) && matches!(row.judged.verdict, Verdict::Worse | Verdict::Better)
        };
        let departing = select(rows, |row| study.is_usual(row) && departs(row));
        study.unsound = departing.iter().map(|row| study.subject(row)).collect();
        study
    }

    pub fn asks(&self, analysis: Analysis) -> bool {
        self.run.experiment.analysis.contains(&analysis)
    }

    /// Whether people run such filters. A tiny or misused one ranks last, and condemns nothing.
    pub fn is_usual(&self, row: &Row) -> bool {
        row.asked.n.max(row.asked.capacity.unwrap_or(0)) >= self.fewest_keys
            && !(self.has_proper_use && is_misuse(row))
    }

    /// The words that limit a sentence to the usual rows, if there are others.
    pub fn proviso(&self) -> String {
        match self.rows.iter().find(|row| !self.is_usual(row)) {
            Some(row) if is_misuse(row) => "As long as only members are deleted, ".into(),
            Some(_) => format!("From {} keys up, ", setting(self.fewest_keys)),
            None => String::new(),
        }
    }

    /// Whether the row's subject kept to its formula, and kept its keys, in every usual row.
    pub fn is_sound(&self, row: &Row) -> bool {
        !self.unsound.contains(&self.subject(row))
    }

    /// What is on trial in the row.
    pub fn subject(&self, row: &Row) -> String {
        match &row.asked.hash {
            Some(hash) if self.tries_hashes => hash.clone(),
            Some(_) if self.several_hashes.contains(&*row.asked.backend) => self.filter(row),
            _ => row.asked.backend.clone(),
        }
    }

    pub fn subjects_of(&self, rows: &[&Row]) -> Vec<String> {
        rows.iter().map(|row| self.subject(row)).unique().collect()
    }

    /// The backend, with its hash if that could matter.
    pub fn filter(&self, row: &Row) -> String {
        let matters = self.doubts_hash(row) || self.several_hashes.contains(&*row.asked.backend);
        let hash = row.asked.hash.iter().filter(|_| matters);
        [&row.asked.backend].into_iter().chain(hash).join(" with ")
    }

    /// Whether the row's hash is weak or narrow, and was not simply the system's own.
    pub fn doubts_hash(&self, row: &Row) -> bool {
        self.system(row).is_none()
            && self.hash(row).is_some_and(|it| !it.mixes_well || it.bits < 64)
    }

    /// The real system that the row's backend stands for, without its version.
    pub fn system(&self, row: &Row) -> Option<&'a str> {
        self.backend(row)?.matches.as_deref()?.split(' ').next()
    }

    pub fn backend(&self, row: &Row) -> Option<&'a BackendNote> {
        self.notes.get(&*row.asked.backend).copied()
    }

    pub fn hash(&self, row: &Row) -> Option<&'a HashNote> {
        self.run.hashes.iter().find(|note| Some(&note.name) == row.asked.hash.as_ref())
    }

    /// "At 27,000 keys" or "On 1M url keys (k = 3)": where a row stands among the others.
    pub fn place(&self, row: &Row) -> String {
        use Axis::*;
        let tells = |axis| self.telling.contains(&axis);
        let n = setting(row.asked.n);
        let noun = if row.asked.n == 1 { "key" } else { "keys" };
        let mut place = match tells(Keys) || self.doubts_hash(row) {
            true => format!("On {n} {} {noun}", row.asked.keys),
            false => format!("At {n} {noun}"),
        };
        let shown = [KeyType, BitsPerKey, M, K].into_iter().filter(|&axis| tells(axis));
        let settings =
            axes::describe(row, &shown.chain([Capacity, Delete, DeleteAbsent]).collect_vec());
        if !settings.is_empty() {
            place += &format!(" ({settings})");
        }
        place
    }

    /// The row's rate, with the absent keys or the traffic that it holds for.
    pub fn rate(&self, row: &Row) -> String {
        let measured = match format::measured(row).replace("< ", "under ") {
            exact if exact == "0" => "no false positives".into(),
            share if share.ends_with('%') => format!("{share} false positives"),
            tiny => format!("a false-positive rate of {tiny}"),
        };
        let traffic = row.counted.traffic_fpr.map(format::rate);
        let traffic = traffic.map(|share| format!(" ({share} of the logged traffic)"));
        let absent = prose::absent(row).map(|which| format!(" on {which}"));
        format!("{measured}{}", absent.or(traffic).unwrap_or_default())
    }

    /// " (assuming …)", if the models of these rows take anything for granted.
    pub fn assuming(&self, rows: &[&Row]) -> String {
        let mut assumed = rows.iter().filter_map(|row| prose::assumed(self.backend(row)?, row));
        match assumed.by_ref().unique().join("; ") {
            all if all.is_empty() => all,
            all => format!(" (assuming {all})"),
        }
    }
}
