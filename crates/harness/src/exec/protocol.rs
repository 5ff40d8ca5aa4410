//! The lines that go to a user's program, and the replies that must come back.

use std::fmt;
use std::ops::RangeInclusive;

use bloomlab_keys::Keys;
use bloomlab_theory::{MAX_BITS, MAX_K, Shape};

use super::child::quoted;

/// What a program is told of the filter to build.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    Shape(Shape),
    Rate(f64),
}

/// A program's answer to `new`. It is sent only the requests that it has a word for, so a program
/// that knows none of the words meets nothing new.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Offer {
    pub m: Option<u64>,
    pub k: Option<u32>,
    /// It answers `add` with which keys it took.
    pub refuses: bool,
    /// It knows `remove`.
    pub removes: bool,
    /// It takes more memory as keys arrive, and knows `size`.
    pub grows: bool,
}

impl Offer {
    /// Its size, if it is one Bloom array.
    pub(super) fn shape(self) -> Option<Shape> {
        (!self.grows).then_some(Shape { m: self.m?, k: self.k? })
    }
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [m, k] = [self.m, self.k.map(u64::from)]
            .map(|number| number.map_or("-".into(), |number| number.to_string()));
        write!(f, "{m} {k}")?;
        let words = [("refuses", self.refuses), ("removes", self.removes), ("grows", self.grows)];
        words.iter().filter(|(_, is_said)| *is_said).try_for_each(|(word, _)| write!(f, " {word}"))
    }
}

pub(super) fn new_request(n: u64, wanted: Wanted, seed: u64) -> Vec<u8> {
    // 31 bits fit the plain integer of every language.
    let seed = seed >> 33;
    match wanted {
        Wanted::Shape(Shape { m, k }) => format!("new {n} {m} {k} - {seed}\n"),
        Wanted::Rate(rate) => format!("new {n} - - {rate} {seed}\n"),
    }
    .into_bytes()
}

pub(super) fn keys_request(verb: &str, keys: Keys) -> Vec<u8> {
    let mut request = format!("{verb} {}\n", keys.len()).into_bytes();
    for key in keys.iter() {
        key.with_text(|text| request.extend_from_slice(text));
        request.push(b'\n');
    }
    request
}

pub(super) fn new_reply(line: &[u8]) -> Result<Offer, String> {
    let read = || {
        let mut words = str::from_utf8(line).ok()?.split_ascii_whitespace();
        let m = number_or_dash(words.next()?, 1..=MAX_BITS)?;
        let k = number_or_dash(words.next()?, 1..=MAX_K.into())?.map(|k| k as u32);
        words.try_fold(Offer { m, k, ..Offer::default() }, |offer, word| match word {
            "refuses" => Some(Offer { refuses: true, ..offer }),
            "removes" => Some(Offer { removes: true, ..offer }),
            "grows" => Some(Offer { grows: true, ..offer }),
            _ => None,
        })
    };
    read().ok_or_else(|| {
        format!(
            "answered `new` with {}, not `M K` with K from 1 to {MAX_K} or `-` for either, and then \
             any of `refuses`, `removes` and `grows`",
            quoted(line)
        )
    })
}

pub(super) fn answers_reply(verb: &str, line: &[u8], answers: &mut [bool]) -> Result<(), String> {
    if line.len() != answers.len() || !line.iter().all(|digit| matches!(digit, b'0' | b'1')) {
        let (asked, got) = (answers.len(), line.len());
        return Err(format!(
            "answered `{verb} {asked}` with {} ({got} characters), not {asked} ones and zeros",
            quoted(line)
        ));
    }
    answers.iter_mut().zip(line).for_each(|(answer, &digit)| *answer = digit == b'1');
    Ok(())
}

pub(super) fn count_reply(verb: &str, line: &[u8], most: u64) -> Result<Option<u64>, String> {
    let count = str::from_utf8(line).ok().and_then(|word| number_or_dash(word, 0..=most));
    count.ok_or_else(|| {
        format!("answered `{verb}` with {}, not `-` or a number up to {most}", quoted(line))
    })
}

fn number_or_dash(word: &str, range: RangeInclusive<u64>) -> Option<Option<u64>> {
    match word {
        "-" => Some(None),
        _ => word.parse().ok().filter(|number| range.contains(number)).map(Some),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_offer_has_a_formula_only_if_it_is_one_array_of_a_known_size() {
        let shape = |line: &str| new_reply(line.as_bytes()).map(Offer::shape);
        assert_eq!(shape("96 7 removes refuses"), Ok(Some(Shape { m: 96, k: 7 })));
        for line in ["96 -", "- 7", "- -", "96 7 grows"] {
            assert_eq!(shape(line), Ok(None));
            assert_eq!(new_reply(line.as_bytes()).unwrap().to_string(), line);
        }
        for line in ["96", "96 7 deletes", "96 7 7", "96 65", "removes"] {
            assert!(shape(line).is_err(), "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(5000) })]

        #[test]
        fn only_well_formed_replies_are_accepted(line in "[-01 96xé\t]{0,24}", len in 0..4usize) {
            let words: Vec<Result<u64, _>> = line.split_whitespace().map(str::parse).collect();
            if let Ok(Some(Shape { m, k })) = new_reply(line.as_bytes()).map(Offer::shape) {
                prop_assert!(m > 0 && (1..=MAX_K).contains(&k) && words == [Ok(m), Ok(k.into())]);
            }
            if let Ok(ones) = count_reply("ones", line.as_bytes(), 100) {
                prop_assert!(ones.map_or(line == "-", |ones| ones <= 100 && words == [Ok(ones)]));
            }
            let mut answers = vec![false; len];
            if answers_reply("query", line.as_bytes(), &mut answers).is_ok() {
                prop_assert_eq!(answers.iter().map(|&hit| if hit { '1' } else { '0' }).collect::<String>(), line);
            }
        }
    }
}
