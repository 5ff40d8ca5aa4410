//! Files of lines: encodings, archives, integers and limits.

use std::collections::HashSet;

use bloomlab_keys::{Key, MAX_KEY_BYTES, MAX_ROW_BYTES, ReadCounts};
use proptest::prelude::*;

use super::*;

fn zstd(content: &[u8]) -> Vec<u8> {
    zstd::encode_all(content, 1).unwrap()
}

fn utf16(text: &str, unit_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit_bytes).collect()
}

#[test]
fn counts_and_digest_describe_the_clean_file() {
    let file = read_text("\u{feff}a\r\n\r\n b\t\rc\u{a0}\na").unwrap();
    let counts = ReadCounts { read: 4, repeated: 1, dropped: 1 };
    assert_eq!(file.counts(), counts);
    // printf 'a\nb\nc\n' | sha256sum
    assert_eq!(file.digest(), "880553fca8fcea94e325ee2cfb48e5a985cc797f39a14cc6d3cedecfeb2ae4d2");
}

#[test]
fn a_key_is_its_bytes() {
    let keys: [&[u8]; 6] = [b"a", b"A", b"caf\xe9", b"caf\xe8", b"\xff\xc2\xa0", b"\"a\0\""];
    let file = read_text(keys.join(&b'\n')).unwrap();
    assert!(file.keys().iter().eq(keys.map(Key::Bytes)));
}

#[test]
fn line_ends_may_straddle_reads() {
    for padding in 0..3 {
        let file = read_text(" ".repeat(padding) + &"a\r\n".repeat(200_000)).unwrap();
        assert_eq!((file.counts().read, file.counts().dropped), (200_000, 0));
    }
}

#[test]
fn bad_utf16_is_refused() {
    let marked = utf16("\u{feff}a\n\u{fffd}\n", u16::to_le_bytes);
    assert_eq!(texts(read_text(&marked).unwrap().keys()), ["a", "\u{fffd}"]);
    for ending in [&[0x00, 0xd8, b'a', 0][..], b"a"] {
        assert_refused(read_text([&marked, ending].concat()), "not valid UTF-16");
    }
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for text in ["ab\r\ncd", "中国\n人民\n银行\n"] {
            assert_refused(read_text(utf16(text, order)), "without a byte-order mark");
        }
    }
}

#[test]
fn archives_may_have_several_parts_but_not_be_cut_off() {
    for pack in [gzip, zstd] {
        let first = pack(b"a\nb\n");
        let both = [first.clone(), pack(b"c\n")].concat();
        assert_eq!(texts(read_text(&both).unwrap().keys()), ["a", "b", "c"]);
        for len in (4..both.len()).filter(|&len| len != first.len()) {
            assert_refused(read_text(&both[..len]), "cut off");
        }
    }
}

#[test]
fn a_long_zstd_window_is_read_within_the_memory_limit() {
    let packed = |content: &str| {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(31).unwrap();
        encoder.write_all(content.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let options = ReadOptions { memory_limit: 1 << 20, ..Default::default() };
    assert_eq!(texts(read("keys", packed("a\nb\n"), &options).unwrap().keys()), ["a", "b"]);
    // The window and the keys would each hold this.
    let large = format!("{}\n", "a".repeat(1_000)).repeat(700);
    assert!(read("keys", zstd(large.as_bytes()), &options).is_ok());
    assert_refused(read("keys", packed(&large), &options), "memory limit of 1 MiB");
}

#[test]
fn other_formats_are_named() {
    assert_refused(read_text(b"PK\x03\x04\x14"), "zip");
    let tar = [&[0; 257][..], b"ustar\0"].concat();
    assert_refused(read_text(gzip(&tar)), "tar archive");
    assert!(read_text("PAR123\nBZh9\n").is_ok());
}

#[test]
fn integers_are_signed_only_if_one_is_negative() {
    let unsigned = read_ints("18446744073709551615\n+7\n007\n-0\n").unwrap();
    assert!(matches!(unsigned.keys(), Keys::Unsigned([u64::MAX, 7, 0])));
    let signed = read_ints("5\n-9223372036854775808\n6\n").unwrap();
    assert!(matches!(signed.keys(), Keys::Signed([5, i64::MIN, 6])));
}

#[test]
fn a_bad_integer_names_its_line() {
    for (bad, cause) in [
        ("x", "is not an integer"),
        ("1.5", "is not an integer"),
        ("12e45", "is not an integer"),
        ("1.23E+17", "is in scientific notation: a spreadsheet rounded"),
        ("18446744073709551616", "does not fit"),
        ("18446744073709551615", "makes the keys a mix"),
    ] {
        let phrase = format!("keys.txt, line 3: `{bad}` {cause}");
        assert_refused(read_ints(&format!("-1\r\n\r\n{bad}\r\n")), &phrase);
    }
}

#[test]
fn nothing_to_read_is_refused() {
    for empty in ["", "\u{feff}", "\n \n"] {
        assert_refused(read_text(empty), "holds no keys");
    }
    let (folder, options) = (tempfile::tempdir().unwrap(), options(None, KeyType::Text));
    assert_refused(KeyFile::read(folder.path(), &options), "is a folder");
    let absent = folder.path().join("absent");
    assert_refused(KeyFile::read(&absent, &options), "absent: cannot be read");
}

#[test]
fn keys_have_a_length_limit() {
    let with_key_of = |len| read_text(format!("a\n{}", "x".repeat(len)));
    assert!(with_key_of(MAX_KEY_BYTES).is_ok());
    assert_refused(with_key_of(MAX_KEY_BYTES + 1), "line 2: too long");
    assert_refused(with_key_of(2 * MAX_ROW_BYTES), "line 2: too long");
}

#[test]
fn the_memory_limit_holds_for_keys_and_archives() {
    let mut options = options(None, KeyType::Text);
    options.memory_limit = 1 << 20;
    let many = "key\n".repeat(100_000);
    assert_refused(read("keys", many, &options), "memory limit of 1 MiB");
    let padded = format!("a{}\n", " ".repeat(10_000)).repeat(200);
    assert_refused(read("keys", gzip(padded.as_bytes()), &options), "unpacks to more");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_messy_file_equals_the_clean_one(
        lines in prop::collection::vec((" {0,2}", "[a-cé中😀]{1,3}", " ?(\n|\r\n|\r){1,2}"), 1..200),
        encoding in 0..4,
        packing in 0..3,
    ) {
        let text: String = lines.iter().flat_map(|(a, key, b)| [&**a, key, b]).collect();
        let marked = format!("\u{feff}{text}");
        let bytes = match encoding {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => utf16(&marked, u16::to_le_bytes),
            _ => utf16(&marked, u16::to_be_bytes),
        };
        let file = read_text([<[u8]>::to_vec, gzip, zstd][packing as usize](&bytes)).unwrap();
        let mut seen = HashSet::new();
        let keys = lines.iter().map(|line| line.1.clone());
        let distinct: Vec<_> = keys.filter(|key| seen.insert(key.clone())).collect();
        prop_assert_eq!(texts(file.keys()), distinct);
        prop_assert_eq!(file.counts().read, lines.len() as u64);
    }

    #[test]
    fn reading_never_panics(
        start in prop::sample::select(vec![&b""[..], b"\xff\xfe", b"\x1f\x8b", b"sep=", b"a,b\n"]),
        rest in prop::collection::vec(prop::sample::select(&b"ab1-,;\t\"\" \n\n\r\0\xd8"[..]), 0..60),
    ) {
        for column in [None, Some("a"), Some("")] {
            for (name, kind) in [("keys", KeyType::Int), ("keys.csv", KeyType::Text)] {
                let _ = read(name, [start, &rest].concat(), &options(column, kind));
            }
        }
    }
}
