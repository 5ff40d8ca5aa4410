//! What a worker asks of each library.

use bloomlab_filters::Hash;

/// Our fastest hash that is sound on integers.
pub fn integer_hash() -> Hash {
    bloomlab_filters::hash("mix64").expect("it is built in")
}

/// A library without bulk calls gets a loop over its single ones.
pub trait Library {
    fn insert(&mut self, key: u64);

    fn contains(&self, key: u64) -> bool;

    fn insert_all(&mut self, keys: &[u64]) {
        insert_each(self, keys);
    }

    fn contains_all(&self, keys: &[u64], answers: &mut [bool]) {
        contains_each(self, keys, answers);
    }
}

#[inline(never)]
pub fn insert_each(filter: &mut (impl Library + ?Sized), keys: &[u64]) {
    for &key in keys {
        filter.insert(key);
    }
}

#[inline(never)]
pub fn contains_each(filter: &(impl Library + ?Sized), keys: &[u64], answers: &mut [bool]) {
    for (&key, answer) in keys.iter().zip(answers) {
        *answer = filter.contains(key);
    }
}
