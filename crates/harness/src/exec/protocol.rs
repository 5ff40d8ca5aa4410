//! The lines that go to a user's program, and the replies that must come back.

use bloomlab_keys::Keys;
use bloomlab_theory::{MAX_BITS, MAX_K, Shape};

use super::child::quoted;

/// What a program is told of the filter to build.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    Shape(Shape),
    Rate(f64),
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

pub(super) fn shape_reply(line: &[u8]) -> Result<Shape, String> {
    match numbers(line).as_deref() {
        Some(&[m @ 1..=MAX_BITS, k]) if (1..=MAX_K.into()).contains(&k) => {
            Ok(Shape { m, k: k as u32 })
        }
        _ => {
            Err(format!("answered `new` with {}, not `M K` with K from 1 to {MAX_K}", quoted(line)))
        }
    }
}

pub(super) fn query_reply(line: &[u8], answers: &mut [bool]) -> Result<(), String> {
    if line.len() != answers.len() || !line.iter().all(|digit| matches!(digit, b'0' | b'1')) {
        let (asked, got) = (answers.len(), line.len());
        return Err(format!(
            "answered `query {asked}` with {} ({got} characters), not {asked} ones and zeros",
            quoted(line)
        ));
    }
    answers.iter_mut().zip(line).for_each(|(answer, &digit)| *answer = digit == b'1');
    Ok(())
}

pub(super) fn ones_reply(line: &[u8], m: u64) -> Result<Option<u64>, String> {
    match numbers(line).as_deref() {
        Some(&[ones]) if ones <= m => Ok(Some(ones)),
        _ if line == b"-" => Ok(None),
        _ => Err(format!("answered `ones` with {}, not `-` or a number up to {m}", quoted(line))),
    }
}

fn numbers(line: &[u8]) -> Option<Vec<u64>> {
    str::from_utf8(line).ok()?.split_ascii_whitespace().map(|word| word.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(5000) })]

        #[test]
        fn only_well_formed_replies_are_accepted(line in "[-01 96xé\t]{0,24}", len in 0..4usize) {
            let words: Vec<Result<u64, _>> = line.split_whitespace().map(str::parse).collect();
            if let Ok(Shape { m, k }) = shape_reply(line.as_bytes()) {
                prop_assert!(m > 0 && (1..=MAX_K).contains(&k) && words == [Ok(m), Ok(k.into())]);
            }
            if let Ok(ones) = ones_reply(line.as_bytes(), 100) {
                prop_assert!(ones.map_or(line == "-", |ones| ones <= 100 && words == [Ok(ones)]));
            }
            let mut answers = vec![false; len];
            if query_reply(line.as_bytes(), &mut answers).is_ok() {
                prop_assert_eq!(answers.iter().map(|&hit| if hit { '1' } else { '0' }).collect::<String>(), line);
            }
        }
    }
}
