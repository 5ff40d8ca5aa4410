//! Parquet columns.

use std::sync::Arc;

use ::parquet::basic::Compression;
use ::parquet::data_type::{ByteArrayType, DataType, DoubleType, Int64Type};
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use ::parquet::schema::parser::parse_message_type;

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
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties)).unwrap();
    for _ in 0..2 {
        let mut group = file.next_row_group().unwrap();
        write::<ByteArrayType>(&mut group, [" a ".into(), "b".into()]);
        write::<Int64Type>(&mut group, [-1, 2]);
        write::<Int64Type>(&mut group, [-1, 2]);
        write::<DoubleType>(&mut group, [0.5, 1.5]);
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
