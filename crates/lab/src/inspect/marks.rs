//! Which members have been found.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A bit for each key, which any thread can set.
pub(super) struct Marks {
    words: Vec<AtomicU64>,
    pub len: usize,
}

impl Marks {
    pub fn new(len: usize) -> Self {
        Self { words: (0..len.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(), len }
    }

    fn is_set(&self, place: usize) -> bool {
        self.words[place / 64].load(Relaxed) >> (place % 64) & 1 == 1
    }

    pub fn set(&self, first: usize, answers: &[bool]) {
        for (place, &answer) in (first..).zip(answers) {
            if answer && !self.is_set(place) {
                self.words[place / 64].fetch_or(1 << (place % 64), Relaxed);
            }
        }
    }

    pub fn unset(&self, places: Range<usize>) -> u64 {
        if places.len() == self.len {
            return self.all_unset();
        }
        places.filter(|&place| !self.is_set(place)).count() as u64
    }

    pub fn all_unset(&self) -> u64 {
        let set = self.words.iter().map(|word| u64::from(word.load(Relaxed).count_ones()));
        self.len as u64 - set.sum::<u64>()
    }
}
