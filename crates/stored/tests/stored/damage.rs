//! Each kind of bad file gets its own cause.

use std::assert_matches;

use bloomlab_stored::{Content, Problem};
use integer_encoding::VarInt;

use super::{bytes_of, masked_crc32c, position, present, read, read_bytes, reseal_dump};

#[test]
fn a_cut_file_is_said_to_be_cut() {
    for file in [
        "parquet/arrow-healthy.parquet",
        "rocksdb/v7-full.sst",
        "leveldb/small-values.ldb",
        "guava/s1-long.bin",
        "spark/v2-long.bin",
        "redis/scaling.dump",
        "redis/scaling.scandump",
    ] {
        let (bytes, name) = (bytes_of(file), file.rsplit('/').next().unwrap());
        for len in [100, bytes.len() / 2, bytes.len() - 1] {
            let problem = read_bytes(name, &bytes[..len]).unwrap_err();
            assert!(problem.to_string().contains("cut short"), "{file} at {len}: {problem}");
            assert!(problem.is_damage() && problem.remedy().is_some());
        }
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let encrypted = bytes_of("parquet/arrow-encrypted-footer.parquet");
    for (bytes, cause) in [
        (&encrypted[..], "the Parquet footer is encrypted"),
        (b"", "it is empty"),
        (b"id,name\n1,a\n", "it is not a Parquet file"),
        (b"REDIS0012", "a whole Redis snapshot"),
        (b"\x1f\x8b\x08\0", "a compressed archive"),
    ] {
        let problem = read_bytes("file", bytes).unwrap_err();
        assert!(problem.to_string().starts_with(cause) && !problem.is_damage(), "{problem}");
    }
}

#[test]
fn every_type_of_checksum_catches_a_flipped_filter_bit() {
    for file in [
        "leveldb/large-values.ldb",
        "rocksdb/v5-partitioned.sst",
        "rocksdb/v4-legacy.sst",
        "rocksdb/v6-partitioned.sst",
        "rocksdb/v7-ribbon.sst",
    ] {
        let (sound, mut bytes) = (read(file).remove(0), bytes_of(file));
        let at = position(&bytes, &present(&sound).parts.last().unwrap().bits);
        bytes[at] ^= 1;
        let stored = read_bytes("table", &bytes).unwrap().remove(0);
        assert_eq!(stored.content, Content::Unreadable(Problem::Checksum("the filter")), "{file}");
        assert_eq!(stored.facts, sound.facts);
    }
}

#[test]
fn of_the_properties_only_the_ingestion_number_may_change() {
    let sound = bytes_of("rocksdb/families/000026.sst");
    let changed_after = |name: &str| {
        let mut bytes = sound.clone();
        bytes[position(&sound, name.as_bytes()) + name.len()] ^= 0x40;
        read_bytes("table", &bytes)
    };
    assert_eq!(changed_after("global_seqno").unwrap(), read_bytes("table", &sound).unwrap());
    assert_matches!(changed_after("filter_entries"), Err(Problem::Checksum(_)));
}

/// Reads a LevelDB table whose only block is this list of metadata.
fn read_metaindex(block: &[u8], compression: u8) -> Result<Content, Problem> {
    let sealed = [block, &[compression]].concat();
    let mut footer = [vec![0], block.len().encode_var_vec()].concat();
    footer.resize(40, 0);
    footer.extend(0xdb47_7524_8b80_fb57_u64.to_le_bytes());
    let table = [&sealed[..], &masked_crc32c(&sealed), &footer].concat();
    read_bytes("table", &table).map(|mut stored| stored.remove(0).content)
}

#[test]
fn compressed_metadata_is_unpacked_unless_it_is_a_bomb() {
    let empty_block = [0, 0, 0, 0, 1, 0, 0, 0];
    let snappy = snap::raw::Encoder::new().compress_vec(&empty_block).unwrap();
    let zstd = zstd::bulk::compress(&empty_block, 1).unwrap();
    assert_eq!(read_metaindex(&snappy, 1), Ok(Content::Missing));
    assert_eq!(read_metaindex(&zstd, 2), Ok(Content::Missing));
    assert_matches!(read_metaindex(&empty_block, 4), Err(Problem::Unsupported(_)));

    assert_matches!(read_metaindex(&u32::MAX.encode_var_vec(), 1), Err(Problem::Damaged(_)));
    let terabyte =
        [&b"\x28\xb5\x2f\xfd\xe0"[..], &(1_u64 << 40).to_le_bytes(), &[1, 0, 0]].concat();
    assert_matches!(read_metaindex(&terabyte, 2), Err(Problem::TooLarge(_)));
}

#[test]
fn shared_key_bytes_cannot_exhaust_memory() {
    let len = 100_000_usize;
    let first = [vec![0], len.encode_var_vec(), vec![2], vec![b'k'; len], vec![0, 0]].concat();
    let again = [len.encode_var_vec(), vec![0, 2, 0, 0]].concat();
    let block = [first, again.repeat(100_000), vec![0; 4]].concat();
    assert_matches!(read_metaindex(&block, 0), Err(Problem::TooLarge(_)));
}

#[test]
fn a_redis_link_cannot_claim_more_than_it_can_unpack_to() {
    let mut dump = bytes_of("redis/sparse.dump");
    // A packed string: its packed length in two bytes, then its full length in five.
    let at = position(&dump, &[5, 0xc3]) + 4;
    assert_eq!(dump[at..at + 5], [0x80, 0, 0, 0xea, 0x08]);
    dump[at + 1] = 0x7f;
    reseal_dump(&mut dump);
    assert_eq!(read_bytes("dump", &dump), Err(Problem::Damaged("the dump")));
}

#[test]
fn a_later_format_version_is_never_guessed_at_or_called_damaged() {
    let as_version_8 = |file: &str, metaindex_error: u8| {
        let mut bytes = bytes_of(file);
        let footer = bytes.last_chunk_mut::<53>().unwrap();
        // The type of checksum, the metaindex's size, and the version.
        (footer[0], footer[13], footer[41]) = (0, footer[13] - metaindex_error, 8);
        read_bytes("table", &bytes).map(|mut stored| stored.remove(0).content)
    };
    let (full, partitioned) = ("rocksdb/v7-full.sst", "rocksdb/v6-partitioned.sst");
    assert_eq!(as_version_8(full, 0), Ok(read(full).remove(0).content));
    assert_matches!(as_version_8(full, 1), Err(Problem::Unsupported(_)));
    let partitioned = as_version_8(partitioned, 0);
    assert_matches!(partitioned, Ok(Content::Unreadable(Problem::Unsupported(_))));
}
