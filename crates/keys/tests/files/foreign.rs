//! Files that are not keys, and keys that only look like such files.

use super::*;

#[test]
fn binary_formats_are_refused_by_name() {
    for (start, name) in [
        (&b"\x04\x22\x4d\x18\x64\x40\xa7"[..], "LZ4"),
        (b"\xfd7zXZ\0", "xz"),
        (b"BZh91AY&SY\x01\x02\x03", "bzip2"),
        (b"\xff\x06\0\0sNaPpY", "Snappy"),
        (b"PK\x03\x04\x14", ".xlsx"),
        (b"\xff\xfe\0\0a\0\0\0", "UTF-32 text"),
        (b"Obj\x01\x04\x16avro.schema", "Avro"),
        (b"ORC\n\x06\x12\x04\x08\x03P\0", "ORC"),
        (b"ARROW1\0\0", "Arrow"),
        (b"\x93NUMPY\x01\0", "NumPy"),
        (b"SQLite format 3\0", "SQLite"),
        (b"x\x9c\x15\xca\xb1\r\xc0 \x10\x04\xc1\xdc\xd5\x18", "binary data"),
    ] {
        let content = [start, b"\nkey\nanother\n"].concat();
        assert_refused(read_text(&content), name);
        assert_refused(read_text(gzip(&content)), name);
    }
}

#[test]
fn structured_text_is_refused_by_name_unless_whole_lines_are_asked_for() {
    let long_array = format!("[{}1]", "12345, ".repeat(2_000));
    for (content, name) in [
        ("{\"id\": 1}\r\n{\"id\": 2}\r\n", "JSON Lines"),
        ("[1, \"a\"]\n[2, \"b\"]\n", "JSON Lines"),
        ("\"a\\u00e9\"\n\"b\"\n", "JSON Lines"),
        ("\u{feff}[\n  \"a\",\n  \"b\"\n]\n", "a JSON array"),
        (&long_array, "a JSON array"),
        ("{\n \"keys\": [1, 2]\n}", "is JSON,"),
        ("<?xml version=\"1.0\"?>\n<keys/>", "XML"),
        ("<!DOCTYPE html>\n<p>Not found", "HTML"),
        ("+----+\n| id |\n+----+\n", "drawn for a terminal"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ] {
        for column in [None, Some("id")] {
            assert_refused(read("keys", content, &options(column, KeyType::Text)), name);
        }
        let lines = read("keys", content, &options(Some("*"), KeyType::Text)).unwrap();
        assert_eq!(lines.counts().read, content.lines().count() as u64);
    }
}

#[test]
fn keys_that_start_like_another_format_are_keys() {
    for first in ["ORC", "PARENT", "{user1}:cart", "{3860c9fb-3c60}", "[::1]", "[1] a", "[12]"] {
        assert_eq!(texts(read_text(format!("{first}\nb\n")).unwrap().keys()), [first, "b"]);
    }
}
