//! Key types and repeats in files.

use std::sync::Arc;

use bloomlab_keys::KeyType::{Double, Int, Int32, IntBe, Text, Uuid};
use bloomlab_keys::{Absent, Key, KeyBuf, Source};

use super::*;

fn read_as(content: &str, key_type: Option<KeyType>) -> Result<Arc<KeyFile>, KeyError> {
    let options = ReadOptions { key_type, count_repeats: true, ..Default::default() };
    read("keys", content, &options).map(Arc::new)
}

fn paired(members: &str, probes: &str) -> Source {
    Source::with_probes(read_as(members, None).unwrap(), read_as(probes, None).unwrap())
}

fn bytes(keys: Keys) -> Vec<Vec<u8>> {
    let of_key = |key| match key {
        Key::Bytes(bytes) => bytes.to_vec(),
        Key::Unsigned(value) => value.to_le_bytes().to_vec(),
        Key::Signed(value) => value.to_le_bytes().to_vec(),
    };
    keys.iter().map(of_key).collect()
}

/// The members and the probes at the default n.
fn drawn(source: &Source) -> [Vec<Vec<u8>>; 2] {
    let n = source.default_n().unwrap();
    let population = source.population(n, Absent::Far).unwrap();
    let (draw, buffer) = (population.draw(1, 0), &mut KeyBuf::default());
    [bytes(draw.members(0..n, buffer)), bytes(draw.probes(0..population.probe_count(), buffer))]
}

#[test]
fn only_canonical_integers_make_integer_text() {
    for (content, expected, is_integer_text) in [
        ("1\n-2\n0\n", &["1", "-2", "0"][..], true),
        ("12345.0\n7\n-3.0\n7.0\n", &["12345", "7", "-3"], true),
        ("9007199254740992.0\n", &["9007199254740992"], true),
        ("1\n007\n", &["1", "007"], false),
        ("1\n+7\n", &["1", "+7"], false),
        ("1\n-0\n", &["1", "-0"], false),
        ("1.0\n1.5\n", &["1.0", "1.5"], false),
        ("1.0\n2.00\n", &["1.0", "2.00"], false),
        ("-1\n18446744073709551615\n", &["-1", "18446744073709551615"], false),
        ("1\n18446744073709551616\n", &["1", "18446744073709551616"], false),
    ] {
        for asked in [None, Some(Text)] {
            let file = read_as(content, asked).unwrap();
            assert_eq!((file.key_type(), file.is_integer_text()), (Text, is_integer_text));
            assert!(file.keys().iter().eq(expected.iter().map(|&key| Key::from(key))), "{content}");
        }
    }
}

#[test]
fn spoilt_integers_are_not_taken_for_text() {
    let ids = "11\n12\n13\n14\n15\n";
    for (content, phrase) in [
        (format!("{ids}Total\n"), "`Total` is not an integer, though"),
        (format!("# Blocked ids\n{ids}"), "`# Blocked ids` is not"),
        (format!("{ids}{}", "NULL\n".repeat(50)), "`NULL` is not"),
        ("1.23E+17\n1.24E+17\n".to_owned(), "a spreadsheet rounded"),
        (format!("{ids}9007199254740994.0\n"), "above 2^53"),
        (format!("{ids}3.040.051\n"), "thousands separators"),
    ] {
        assert_refused(read_as(&content, None), phrase);
        assert!(!read_as(&content, Some(Text)).unwrap().is_integer_text());
    }
    for text in [&format!("{ids}007\nx\n"), &format!("{ids}a\nb\nc\nd\n"), "192.168.100.200\n"] {
        assert_eq!(read_as(text, None).unwrap().len(), text.lines().count() as u64);
    }
}

#[test]
fn an_integer_file_has_one_digest_and_every_numeric_type() {
    let (content, natural) = ("-2\n258.0\n", read_as("-2\n258\n", None).unwrap());
    for (key_type, expected) in [
        (Text, [b"-2".to_vec(), b"258".to_vec()]),
        (Int, [-2_i64, 258].map(|int| int.to_le_bytes().to_vec())),
        (Int32, [-2_i32, 258].map(|int| int.to_le_bytes().to_vec())),
        (IntBe, [-2_i64, 258].map(|int| int.to_be_bytes().to_vec())),
        (Double, [-2_f64, 258.0].map(|int| int.to_le_bytes().to_vec())),
    ] {
        let file = read_as(content, Some(key_type)).unwrap();
        assert_eq!((bytes(file.keys()), file.digest()), (expected.to_vec(), natural.digest()));
        let converted = paired("-2\n", content).as_type(key_type).unwrap();
        assert_eq!(drawn(&converted).concat(), expected);
        let split = Source::split(natural.clone()).as_type(key_type).unwrap();
        assert_eq!(drawn(&split), drawn(&Source::split(file)));
    }
}

#[test]
fn a_type_that_would_merge_keys_is_refused() {
    for (content, key_type, phrase) in [
        ("1\n4294967297\n", Int32, "from 1 to 4294967297, which int32 cannot"),
        ("-1\n4294967295\n", Int32, "int32 cannot"),
        ("1\n9007199254740993\n", Double, "double"),
        ("1\n9007199254740994.0\n", Int, "above 2^53"),
        ("1\nx\n", Double, "`x` is not a number"),
        ("x\n", Uuid, "`x` is not a UUID"),
    ] {
        assert_refused(read_as(content, Some(key_type)), phrase);
    }
    assert_refused(paired("1\n", "9007199254740993\n").as_type(Double), "double cannot");
    assert_refused(paired("1\n", "x\n").as_type(Int), "`x` is not an integer");
    assert_refused(paired("1\n", "2\n").population(1, Absent::Next), "no `next` keys");
}

#[test]
fn members_are_found_among_probes_as_the_filter_sees_them() {
    assert_eq!(drawn(&paired("1\n2\n", "x\n2\n"))[1], [b"x"]);
    assert_eq!(drawn(&paired("2\nx\n", "3\n2\n"))[1], [b"3"]);
    let alike_as_bits = paired("-1\n", "18446744073709551615\n2\n");
    assert_eq!(drawn(&alike_as_bits)[1].len(), 2);
    assert_eq!(drawn(&alike_as_bits.as_type(Int).unwrap())[1].len(), 1);
    let doubles = paired("1\n", "1.0\n1.5\n").as_type(Double).unwrap();
    assert_eq!(drawn(&doubles)[1], [1.5_f64.to_le_bytes()]);
}

#[test]
fn uuids_are_parsed_in_any_spelling() {
    let (text, id) = ("00010203-0405-0607-0809-0a0b0c0d0e0f\n", Vec::from_iter(0..16));
    let file = read_as(&format!("{text}000102030405060708090A0B0C0D0E0F\n"), Some(Uuid)).unwrap();
    assert_eq!(bytes(file.keys()), [&id[..]]);
    assert_eq!(file.digest(), read_as(text, None).unwrap().digest());
    assert_eq!(drawn(&paired(text, &"f".repeat(32)).as_type(Uuid).unwrap())[0], [id]);
}

#[test]
fn a_log_keeps_the_repeats_of_its_non_members() {
    let repeats = |source: Source, n| {
        source.population(n, Absent::Far).unwrap().repeats().map(<[u32]>::to_vec)
    };
    let log = "c\na\nc\n\nd\nb\na\nc\ne\ne\n";
    assert_eq!(repeats(paired("a\nb\n", log), 2), Some(vec![3, 1, 2]));
    assert_eq!(repeats(paired("a\nb\n", log), 1), Some(vec![3, 1, 1, 2]));
    assert_eq!(repeats(paired("a\na\n", "b\nc\n"), 1), None);
    assert_eq!(repeats(paired("1\n", "7\n07\n7\n8\n").as_type(Int).unwrap(), 1), Some(vec![3, 1]));
    let uncounted = Arc::new(read_text(log).unwrap());
    assert_eq!(repeats(Source::with_probes(uncounted.clone(), uncounted), 1), None);
}
