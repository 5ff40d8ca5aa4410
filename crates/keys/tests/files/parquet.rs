//! Parquet columns.

use std::sync::Arc;

use ::parquet::basic::{Compression, Encoding};
use ::parquet::data_type::{
    ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, Int32Type, Int64Type,
};
use ::parquet::file::properties::{WriterProperties, WriterVersion};
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use ::parquet::schema::parser::parse_message_type;

use bloomlab_keys::Key;

use super::*;

/// Two equal row groups of three rows, with a null in the middle row.
fn table(compression: Compression) -> Vec<u8> {
    fn write<T: DataType>(group: &mut SerializedRowGroupWriter<Vec<u8>>, values: [T::T; 2]) {
        let mut column = group.next_column().unwrap().unwrap();
        let levels = Some(&[1, 0, 1][..]);
        column.typed::<T>().write_batch(&values, levels, None).unwrap();
        column.close().unwrap();
    }
    let schema = "message keys {
        optional binary Page_URL (STRING);
        optional int64 id;
        optional int64 hash (INTEGER(64, false));
        optional double score;
        optional int32 small;
        optional fixed_len_byte_array(16) guid (UUID);
        optional binary digits (STRING);
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_column_bloom_filter_enabled("id".into(), true)
        .set_column_bloom_filter_max_ndv("id".into(), 2)
        .build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties)).unwrap();
    for _ in 0..2 {
        let mut group = file.next_row_group().unwrap();
        write::<ByteArrayType>(&mut group, [" a ".into(), "b".into()]);
        write::<Int64Type>(&mut group, [-1, 2]);
        write::<Int64Type>(&mut group, [-1, 2]);
        write::<DoubleType>(&mut group, [0.5, 1.5]);
        write::<Int32Type>(&mut group, [-1, 2]);
        write::<FixedLenByteArrayType>(&mut group, [vec![0xab; 16].into(), vec![1; 16].into()]);
        write::<ByteArrayType>(&mut group, ["1.0".into(), "2".into()]);
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

#[test]
fn columns_are_read_with_each_codec() {
    let plain = table(Compression::UNCOMPRESSED);
    for content in [
        gzip(&plain),
        plain,
        table(Compression::SNAPPY),
        table(Compression::LZ4_RAW),
        table(Compression::GZIP(Default::default())),
        table(Compression::ZSTD(Default::default())),
    ] {
        let column = |name, kind| read("keys", &content, &options(Some(name), kind)).unwrap();
        let urls = column("page_url", KeyType::Text);
        assert_eq!(texts(urls.keys()), [" a ", "b"]);
        assert_eq!((urls.counts().repeated, urls.counts().dropped), (2, 2));
        assert!(matches!(column("id", KeyType::Int).keys(), Keys::Signed([-1, 2])));
        assert!(matches!(column("hash", KeyType::Int).keys(), Keys::Unsigned([u64::MAX, 2])));
        assert_eq!(texts(column("id", KeyType::Text).keys()), ["-1", "2"]);
    }
}

#[test]
fn the_column_must_be_named_and_hold_keys() {
    let content = table(Compression::SNAPPY);
    let column = |name| read("keys", &content, &options(name, KeyType::Text));
    assert_refused(column(None), "`Page_URL`, `id`, `hash`, `score`");
    assert_refused(column(Some("pageurl")), "did you mean `Page_URL`");
}

fn own(column: &str) -> ReadOptions {
    ReadOptions { column: Some(column.to_owned()), ..Default::default() }
}

#[test]
fn a_column_keeps_its_own_type() {
    let content = table(Compression::SNAPPY);
    for (name, key_type, first) in [
        ("page_url", KeyType::Text, Key::from(" a ")),
        ("digits", KeyType::Text, Key::from("1.0")),
        ("id", KeyType::Int, Key::Signed(-1)),
        ("small", KeyType::Int32, Key::Bytes(&[0xff; 4])),
        ("score", KeyType::Double, Key::Unsigned(0.5_f64.to_bits())),
        ("guid", KeyType::Uuid, Key::Bytes(&[0xab; 16])),
    ] {
        let file = read("keys", &content, &own(name)).unwrap();
        assert_eq!((file.key_type(), file.keys().get(0)), (key_type, first));
        assert_eq!((file.has_stored_filter(), file.is_integer_text()), (name == "id", false));
        let again = read("keys", &content, &options(Some(name), key_type)).unwrap();
        assert!(again.keys().iter().eq(file.keys().iter()) && again.digest() == file.digest());
    }
    let as_text = read("keys", &content, &options(Some("guid"), KeyType::Text)).unwrap();
    assert_eq!(texts(as_text.keys())[0], "abababab-abab-abab-abab-abababababab");
}

/// A file of one column, `id`.
fn part<T: DataType>(physical_type: &str, ids: &[T::T]) -> Vec<u8> {
    part_with::<T>(physical_type, ids, WriterProperties::default())
}

fn part_with<T: DataType>(
    physical_type: &str,
    ids: &[T::T],
    properties: WriterProperties,
) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ optional {physical_type} id; }}"));
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema.unwrap()), Arc::new(properties))
            .unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(ids, Some(&vec![1; ids.len()]), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn a_folder_is_read_in_the_order_of_its_names() {
    let longs = |ids: &[i64]| part::<Int64Type>("int64", ids);
    let with = |name: &'static str, content: Vec<u8>| {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in [
            ("day=2/part-0.parquet", longs(&[4, 1])),
            ("day=1/hour=0/part-1.parquet", longs(&[3])),
            ("day=1/hour=0/000000_0", longs(&[1, 2])),
            ("day=1/hour=0/.part-1.parquet.crc", b"crc".to_vec()),
            ("_temporary/part-9.parquet", longs(&[9])),
            (name, content),
        ] {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        KeyFile::read(folder.path(), &ReadOptions::default())
    };
    assert!(matches!(with("_SUCCESS", vec![]).unwrap().keys(), Keys::Unsigned([1, 2, 3, 4])));
    assert_eq!(with("_day=0/part.parquet", longs(&[5])).unwrap().len(), 5);
    assert_refused(with("more.csv", b"7\n".to_vec()), "more.csv: is not Parquet");
    assert_refused(
        with("z.parquet", longs(&[5])[..40].to_vec()),
        "z.parquet: the Parquet data is cut",
    );
    assert_refused(
        with("z.parquet", part::<Int32Type>("int32", &[5])),
        "holds int32 where earlier",
    );
    assert_refused(with("_delta_log/0.json", vec![]), "Delta Lake");
}

#[test]
fn a_page_that_fails_its_checksum_is_refused() {
    // Written by pyarrow with `write_page_checksum=True`, unpacked and without a dictionary.
    let mut content = include_bytes!("checksummed.parquet").to_vec();
    assert_eq!(texts(read_text(&content).unwrap().keys()), ["alpha", "bravo", "charlie"]);
    let at = content.windows(5).position(|word| word == b"bravo").unwrap();
    content[at] = b'B';
    assert_refused(read_text(&content), "checksum");
}

#[test]
fn a_huge_length_is_refused_before_it_is_allocated() {
    let content = table(Compression::SNAPPY);
    // The first page's header: its type, two sizes, and the number of values in its dictionary.
    assert!(matches!(content[4..], [0x15, 4, 0x15, _, 0x15, _, 0x4c, 0x15, 4, ..]));
    for (at, phrase) in [(7, "larger than its chunk"), (12, "more values than it has")] {
        let damaged = [&content[..at], b"\xfe\xff\xff\xff\x0f", &content[at + 1..]].concat();
        assert_refused(read("keys", damaged, &own("page_url")), phrase);
    }
}

#[test]
fn delta_encoded_strings_are_read_and_their_counts_checked() {
    let words: Vec<_> = (0..300).map(|at| format!("k{}", at * at)).collect();
    let values: Vec<_> = words.iter().map(|word| word.as_str().into()).collect();
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        for (encoding, runs) in
            [(Encoding::DELTA_LENGTH_BYTE_ARRAY, 1), (Encoding::DELTA_BYTE_ARRAY, 2)]
        {
            let properties = WriterProperties::builder().set_writer_version(version);
            let properties = properties.set_dictionary_enabled(false).set_encoding(encoding);
            let content = part_with::<ByteArrayType>("binary", &values, properties.build());
            assert_eq!(texts(read_text(&content).unwrap().keys()), words);
            // Each run starts: 128 values to a block, 4 miniblocks, 300 values.
            let is_start = |&at: &usize| content[at..].starts_with(&[0x80, 1, 4, 0xac, 2]);
            let starts: Vec<_> = (0..content.len()).filter(is_start).collect();
            assert_eq!(starts.len(), runs);
            for at in starts {
                let mut damaged = content.clone();
                damaged[at + 3..at + 8].fill(0xff);
                assert_refused(read_text(damaged), "more values than it has");
            }
        }
    }
}

#[test]
fn damage_never_panics() {
    let content = table(Compression::UNCOMPRESSED);
    let options = options(Some("page_url"), KeyType::Text);
    assert_refused(read("keys", &content[..content.len() - 1], &options), "cut off");
    for at in 0..content.len() {
        let mut damaged = content.clone();
        damaged[at] ^= 0x55;
        let _ = read("keys", damaged, &options);
    }
}

#[test]
fn a_deeply_nested_schema_is_refused_before_it_overflows_the_stack() {
    // In Thrift: a version, a list of 200,001 elements, groups of one child, a leaf, and no rows.
    let start = [0x15, 2, 0x19, 0xfc, 0xc1, 0x9a, 0x0c];
    let groups = [0x35, 0, 0x18, 1, b'g', 0x15, 2, 0].repeat(200_000);
    let end = [0x15, 2, 0x25, 0, 0x18, 1, b'x', 0, 0x16, 0, 0x19, 0x0c, 0];
    let footer = [&start[..], &groups, &end].concat();
    let file = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    for content in [gzip(&file), file] {
        let error = read("keys", &content, &ReadOptions::default()).unwrap_err();
        assert!(error.to_string().contains("nested over 100 deep"), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_or_in_a_circle_is_named_with_the_reason() {
    for (target, reason) in [("gone", "No such file"), (".", "it links to a folder above it")] {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(target, folder.path().join("link")).unwrap();
        let read = KeyFile::read(folder.path(), &ReadOptions::default());
        assert_refused(read, &format!("link: cannot be read: {reason}"));
    }
}
