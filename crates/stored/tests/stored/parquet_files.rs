//! Parquet's columns, and footers that would bring the `parquet` crate down.

use std::assert_matches;

use bloomlab_stored::{Content, Facts, LogicalType, PhysicalType, Problem, TimeUnit, list};
use integer_encoding::VarInt;

use super::{bytes_of, position, read, read_bytes, sample};

#[test]
fn columns_have_their_paths_and_types() {
    let column = |stored: bloomlab_stored::StoredFilter| {
        let Facts::Chunk(chunk) = stored.facts else { panic!() };
        (stored.place.column.unwrap(), chunk.physical_type, chunk.logical_type)
    };
    let found: Vec<_> = read("parquet/arrow-types.parquet").into_iter().map(column).collect();
    let expected = [
        ("u8", PhysicalType::Int32, Some(LogicalType::Integer { is_signed: false })),
        ("day", PhysicalType::Int32, Some(LogicalType::Date)),
        ("at", PhysicalType::Int64, Some(LogicalType::Timestamp(TimeUnit::Micros))),
        ("price", PhysicalType::FixedLenByteArray(6), Some(LogicalType::Decimal { scale: 2 })),
        ("tags.list.element", PhysicalType::ByteArray, Some(LogicalType::Text)),
        ("s.x", PhysicalType::Double, None),
    ];
    assert_eq!(found, expected.map(|(name, stored, meant)| (name.to_owned(), stored, meant)));
}

#[test]
fn one_column_can_be_picked() {
    let reader = list(&sample("parquet/arrow-healthy.parquet")).unwrap().files[0].open().unwrap();
    assert_eq!(reader.columns(), ["i32", "i64", "text", "uuid", "real", "bare"]);
    let mut expected = read("parquet/arrow-healthy.parquet");
    expected.retain(|stored| stored.place.column.as_deref() == Some("text"));
    assert_eq!(reader.only_column("text").collect::<Vec<_>>(), expected);
}

#[test]
fn an_encrypted_column_is_not_taken_for_one_without_a_filter() {
    let chunks = read("parquet/arrow-encrypted-column.parquet");
    let contents: Vec<_> = chunks.into_iter().map(|stored| stored.content).collect();
    let encrypted = Content::Unreadable(Problem::Encrypted("the column"));
    assert_eq!(contents, [Content::Missing, encrypted, Content::Missing]);
}

#[test]
fn a_bad_filter_header_spoils_only_its_own_chunk() {
    let sound = read("parquet/arrow-saturated.parquet");
    for (at, byte, problem) in [
        (2, 0x7f, Problem::Damaged("the filter's header")),
        (4, 0x2c, Problem::Unsupported("the filter's algorithm, hash or compression")),
    ] {
        let mut bytes = bytes_of("parquet/arrow-saturated.parquet");
        // 256 bytes, split blocks.
        let header = position(&bytes, &[0x15, 0x80, 0x04, 0x1c, 0x1c, 0, 0]);
        bytes[header + at] = byte;
        let chunks = read_bytes("arrow-saturated.parquet", &bytes).unwrap();
        assert_eq!(chunks[0].content, Content::Unreadable(problem));
        assert_eq!(chunks[1..], sound[1..]);
    }
}

/// A schema's group, in Thrift's compact encoding.
fn group(name_len: usize, children: i32) -> Vec<u8> {
    let name = [name_len.encode_var_vec(), vec![b'g'; name_len]].concat();
    [vec![0x35, 0, 0x18], name, vec![0x15], children.encode_var_vec(), vec![0]].concat()
}

fn leaf() -> Vec<u8> {
    vec![0x15, 2, 0x25, 0, 0x18, 1, b'x', 0]
}

/// Reads a file that has this schema and no row groups.
fn read_schema(elements: &[Vec<u8>]) -> Result<usize, Problem> {
    let list = [vec![0x15, 2, 0x19, 0xfc], elements.len().encode_var_vec()].concat();
    let footer = [list, elements.concat(), vec![0x16, 0, 0x19, 0x0c, 0]].concat();
    let file = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    read_bytes("file", &file).map(|chunks| chunks.len())
}

#[test]
fn a_schema_cannot_overflow_the_stack() {
    let nested = |group: Vec<u8>, depth| read_schema(&[vec![group; depth], vec![leaf()]].concat());
    assert_eq!(nested(group(1, 1), 100), Ok(0));
    assert_matches!(nested(group(1, 1), 200_000), Err(Problem::Unsupported(_)));
    // The number of children, disguised as a byte.
    let disguised = vec![0x35, 0, 0x18, 1, b'g', 0x13, 2, 0];
    assert_eq!(nested(disguised, 200_000), Err(Problem::Damaged("the Parquet footer")));
}

#[test]
fn a_schema_cannot_exhaust_memory() {
    // Each of the leaves would get its own copy of their parent's name.
    let wide = |name| [vec![group(1, 1), group(name, 20_000)], vec![leaf(); 20_000]].concat();
    assert_eq!(read_schema(&wide(10)), Ok(0));
    assert_eq!(read_schema(&wide(1 << 20)), Err(Problem::TooLarge("the Parquet schema")));
    assert_matches!(read_schema(&vec![vec![0]; 1_000_001]), Err(Problem::TooLarge(_)));
}
