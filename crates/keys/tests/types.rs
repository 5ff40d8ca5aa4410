//! Key types, instruction sets and the buffer that holds a batch.

use std::collections::HashSet;

use bloomlab_keys::KeyType::{self, Double, Int, Int32, IntBe, Text, Uuid};
use bloomlab_keys::{Absent, Key, KeyBuf, KeySet, Keys, MixedKeys, Source};
use bloomlab_simd::SimdLevel;
use strum::VariantNames;

const TYPES: [KeyType; 6] = [Text, Int, Int32, IntBe, Uuid, Double];

fn source(name: &str) -> Source {
    Source::generated(KeySet::parse(name).unwrap().unwrap())
}

/// The bytes that a hash sees of one trial's `n` members and as many probes.
fn sample(source: &Source, n: u64, absent: Absent, level: SimdLevel) -> Vec<Vec<u8>> {
    let bytes = |keys: Keys| -> Vec<_> {
        let of_key = |key| match key {
            Key::Bytes(bytes) => bytes.to_vec(),
            Key::Unsigned(value) => value.to_le_bytes().to_vec(),
            Key::Signed(_) => unreachable!("generated keys are unsigned"),
        };
        keys.iter().map(of_key).collect()
    };
    let population = source.population(n, absent).unwrap();
    let (draw, buffer) = (population.draw(1, 0).on(level), &mut KeyBuf::default());
    [bytes(draw.members(0..n, buffer)), bytes(draw.probes(0..n, buffer))].concat()
}

fn far(source: &Source) -> Vec<Vec<u8>> {
    sample(source, 300, Absent::Far, SimdLevel::best())
}

#[test]
fn names_are_those_of_the_command_line() {
    assert_eq!(KeyType::VARIANTS, ["text", "int", "int32", "int-be", "uuid", "double"]);
    assert_eq!("int-be".parse(), Ok(IntBe));
}

#[test]
fn each_set_offers_the_types_that_hold_it() {
    for (name, _) in KeySet::list() {
        let expected: &[_] = match name {
            "random-u64" | "sequential" | "strided" => &[Text, Int, Int32, IntBe, Double],
            "snowflake" => &[Text, Int, IntBe],
            "uuid" => &[Text, Uuid],
            _ => &[Text],
        };
        let offered = TYPES.iter().filter_map(|&to| source(name).as_type(to).ok());
        assert_eq!(offered.map(|source| source.key_type()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn every_level_gives_the_same_distinct_keys() {
    for (name, _) in KeySet::list() {
        for typed in TYPES.iter().filter_map(|&to| source(name).as_type(to).ok()) {
            for absent in [Absent::Far, Absent::Next, Absent::Between] {
                let scalar = sample(&typed, 1_500, absent, SimdLevel::SCALAR);
                assert_eq!(scalar.iter().collect::<HashSet<_>>().len(), 3_000);
                for level in SimdLevel::available() {
                    assert!(sample(&typed, 1_500, absent, level) == scalar, "{name} {absent}");
                }
            }
        }
    }
}

#[test]
fn an_integer_is_the_same_number_in_every_type() {
    type Spelling = fn(u64) -> Vec<u8>;
    let wide = source("strided");
    let cases: [(_, _, Spelling); 4] = [
        (Text, wide.clone(), |int| int.to_string().into_bytes()),
        (IntBe, wide.clone(), |int| int.to_be_bytes().to_vec()),
        (Double, wide.clone(), |int| (int as f64).to_le_bytes().to_vec()),
        (Int32, wide.within_32_bits().unwrap(), |int| {
            u32::try_from(int).unwrap().to_le_bytes().to_vec()
        }),
    ];
    for (key_type, ints, spell) in cases {
        let ints = far(&ints).into_iter().map(|key| u64::from_le_bytes(key.try_into().unwrap()));
        assert_eq!(far(&wide.as_type(key_type).unwrap()), ints.map(spell).collect::<Vec<_>>());
    }
}

#[test]
fn narrow_types_keep_keys_exact() {
    let window = |name, to| source(name).as_type(to).unwrap().population(0, Absent::Far).unwrap();
    assert_eq!(window("strided:2^50", Double).probe_count(), 9);
    assert_eq!(window("random-u64", Int32).probe_count(), 1 << 32);
    // Random 64-bit integers cut to 32 bits would collide about 40 times here.
    let narrow = source("random-u64").as_type(Int32).unwrap();
    let keys = sample(&narrow, 300_000, Absent::Far, SimdLevel::best());
    assert_eq!(keys.into_iter().collect::<HashSet<_>>().len(), 600_000);
    for key in far(&source("random-u64").as_type(Double).unwrap()) {
        assert!(f64::from_le_bytes(key.try_into().unwrap()) < 2_f64.powi(53));
    }
}

#[test]
fn a_uuid_has_the_bytes_that_its_text_spells() {
    for (text, bytes) in
        far(&source("uuid")).iter().zip(far(&source("uuid").as_type(Uuid).unwrap()))
    {
        let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(digits, str::from_utf8(text).unwrap().replace('-', ""));
    }
}

#[test]
fn a_buffer_refuses_what_it_cannot_hold_and_keeps_the_rest() {
    let (big, negative, text) = (Key::Unsigned(u64::MAX), Key::Signed(-1), Key::from("a"));
    for (first, second, refusal) in [
        (big, text, MixedKeys::IntegersAndBytes),
        (text, negative, MixedKeys::IntegersAndBytes),
        (big, negative, MixedKeys::Signs),
        (negative, big, MixedKeys::Signs),
    ] {
        let mut buffer = KeyBuf::from_iter([first]);
        assert_eq!(buffer.try_push(second), Err(refusal));
        assert!(buffer.keys().iter().eq([first]));
        buffer.clear();
        buffer.push(second);
        assert!(buffer.keys().iter().eq([second]));
    }
    let mixed = KeyBuf::from_iter([Key::Unsigned(1), negative, Key::Unsigned(2)]);
    assert!(matches!(mixed.keys(), Keys::Signed([1, -1, 2])));
    let mixed = KeyBuf::from_iter([Key::Signed(1), big, Key::Signed(2)]);
    assert!(matches!(mixed.keys(), Keys::Unsigned([1, u64::MAX, 2])));
}

#[test]
#[should_panic(expected = "cannot mix integers and byte strings")]
fn pushing_bytes_after_integers_is_not_silent() {
    KeyBuf::from_iter([1_u64]).push("a".into());
}
