//! Finished trials: those of this run, and those that an interrupted one left.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bloomlab_results::{Folder, Journal};
use serde::{Deserialize, Serialize};

use super::tally::Tally;
use crate::error::Error;

/// Short jobs are saved together, about this often.
const SAVE_EVERY: Duration = Duration::from_millis(250);

/// A cell's id and a look. Looks are kept apart because each verdict may see only its own trials.
pub(super) type Stage = (u64, usize);

/// Some trials of one stage, and their counts.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Done {
    /// In order, and not touching.
    trials: Vec<Range<u64>>,
    pub tally: Tally,
}

impl Done {
    pub(super) fn has(&self, trial: u64) -> bool {
        self.trials
            .get(self.trials.partition_point(|range| range.end <= trial))
            .is_some_and(|range| range.contains(&trial))
    }

    pub(super) fn add_trial(&mut self, trial: u64, tally: Tally) {
        self.add_range(trial..trial + 1);
        self.tally.add(tally);
    }

    fn add(&mut self, other: &Self) {
        other.trials.iter().for_each(|range| self.add_range(range.clone()));
        self.tally.add(other.tally);
    }

    fn add_range(&mut self, new: Range<u64>) {
        let touching = self.trials.partition_point(|old| old.end < new.start)
            ..self.trials.partition_point(|old| old.start <= new.end);
        let joined = self.trials[touching.clone()]
            .iter()
            .fold(new, |all, old| all.start.min(old.start)..all.end.max(old.end));
        self.trials.splice(touching, [joined]);
    }
}

/// Keeps the counts of one plan's trials, and saves them as they come if it has a folder.
pub struct Ledger(Mutex<Book>);

struct Book {
    done: HashMap<Stage, Done>,
    journal: Option<Journal<Vec<(Stage, Done)>>>,
    unsaved: HashMap<Stage, Done>,
    saved_at: Instant,
}

impl Ledger {
    /// A ledger that starts empty and saves nothing.
    pub fn unsaved() -> Self {
        Self(Mutex::new(Book {
            done: HashMap::new(),
            journal: None,
            unsaved: HashMap::new(),
            saved_at: Instant::now(),
        }))
    }

    /// A ledger with the progress that the folder holds for this fingerprint.
    pub fn open(folder: &Folder, fingerprint: &str) -> Result<Self, Error> {
        let (journal, entries) = folder.journal::<Vec<(Stage, Done)>>(fingerprint)?;
        let ledger = Self::unsaved();
        let mut book = ledger.book();
        book.journal = Some(journal);
        entries
            .iter()
            .flatten()
            .for_each(|(stage, done)| book.done.entry(*stage).or_default().add(done));
        drop(book);
        Ok(ledger)
    }

    /// The trials finished so far, over all cells.
    pub fn trials(&self) -> u64 {
        self.book().done.values().map(|done| done.tally.trials).sum()
    }

    pub(super) fn done(&self, stage: Stage) -> Done {
        self.book().done.get(&stage).cloned().unwrap_or_default()
    }

    /// Adds the results of a job that began at `started`.
    pub(super) fn record(
        &self,
        results: Vec<(Stage, Done)>,
        started: Instant,
    ) -> Result<(), Error> {
        let mut book = self.book();
        for (stage, done) in results {
            book.done.entry(stage).or_default().add(&done);
            if book.journal.is_some() {
                book.unsaved.entry(stage).or_default().add(&done);
            }
        }
        if started.min(book.saved_at).elapsed() >= SAVE_EVERY { book.save() } else { Ok(()) }
    }

    pub(super) fn save(&self) -> Result<(), Error> {
        self.book().save()
    }

    fn book(&self) -> MutexGuard<'_, Book> {
        self.0.lock().expect("no holder panics")
    }
}

impl Book {
    fn save(&mut self) -> Result<(), Error> {
        self.saved_at = Instant::now();
        // After a failed write the file may end in a torn line, so nothing more is added to it.
        if let Some(mut journal) = self.journal.take_if(|_| !self.unsaved.is_empty()) {
            journal.append(&self.unsaved.drain().collect())?;
            self.journal = Some(journal);
        }
        Ok(())
    }
}
