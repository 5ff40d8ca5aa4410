//! Replaying a manifest, the only record of which tables are live and at which level.

use std::collections::BTreeMap;

use super::log::{self, MANIFEST};
use crate::cursor::{Cursor, printable};
use crate::error::{Problem, Result};
use crate::input::Input;
use crate::route::user_key;

/// The database after the last whole edit.
pub(super) struct Manifest {
    /// By id.
    pub families: BTreeMap<u64, Family>,
    /// Whether it has a tag that LevelDB lacks.
    pub is_rocksdb: bool,
    pub ends_inside_edit: bool,
}

#[derive(Default)]
pub(super) struct Family {
    pub name: String,
    pub comparator: Option<String>,
    /// By level and file number.
    pub tables: BTreeMap<(u32, u64), Table>,
}

pub(super) struct Table {
    pub bytes: u64,
    pub first_key: Vec<u8>,
    pub last_key: Vec<u8>,
}

impl Manifest {
    pub fn read(input: &Input) -> Result<Self> {
        let default = Family { name: "default".to_owned(), ..Family::default() };
        let families = BTreeMap::from([(0, default)]);
        let mut manifest = Self { families, is_rocksdb: false, ends_inside_edit: false };
        let mut has_next_file = false;
        // The edits of an atomic group count only once the last of them is written.
        let mut group = Vec::new();
        let ends_inside_record = log::read(input, |record| {
            let edit = Edit::parse(record)?;
            let ends_group = edit.left_in_group == 0;
            has_next_file |= edit.has_next_file;
            group.push(edit);
            if ends_group {
                group.drain(..).for_each(|edit| manifest.apply(edit));
            }
            Ok(())
        })?;
        if !has_next_file {
            return Err(Problem::Cut("it ends before it has described the database"));
        }
        manifest.ends_inside_edit = ends_inside_record || !group.is_empty();
        Ok(manifest)
    }

    fn apply(&mut self, edit: Edit) {
        self.is_rocksdb |= edit.is_rocksdb;
        if let Some(name) = edit.new_family {
            self.families.insert(edit.family, Family { name, ..Family::default() });
        }
        if edit.drops_family {
            self.families.remove(&edit.family);
        }
        let Some(family) = self.families.get_mut(&edit.family) else { return };
        family.comparator = edit.comparator.or(family.comparator.take());
        for table in edit.removed {
            family.tables.remove(&table);
        }
        family.tables.extend(edit.added);
    }
}

/// A `VersionEdit`.
#[derive(Default)]
struct Edit {
    family: u64,
    new_family: Option<String>,
    drops_family: bool,
    comparator: Option<String>,
    removed: Vec<(u32, u64)>,
    added: Vec<((u32, u64), Table)>,
    left_in_group: u64,
    has_next_file: bool,
    is_rocksdb: bool,
}

/// The tags of RocksDB's `db/version_edit.h`. Those up to 9 are LevelDB's too.
mod tag {
    pub const COMPARATOR: u64 = 1;
    pub const LOG_NUMBER: u64 = 2;
    pub const NEXT_FILE_NUMBER: u64 = 3;
    pub const LAST_SEQUENCE: u64 = 4;
    pub const COMPACT_CURSOR: u64 = 5;
    pub const DELETED_FILE: u64 = 6;
    pub const NEW_FILE: u64 = 7;
    pub const PREV_LOG_NUMBER: u64 = 9;
    pub const MIN_LOG_NUMBER: u64 = 10;
    pub const NEW_FILE_2: u64 = 100;
    pub const NEW_FILE_3: u64 = 102;
    pub const NEW_FILE_4: u64 = 103;
    pub const FAMILY: u64 = 200;
    pub const FAMILY_ADD: u64 = 201;
    pub const FAMILY_DROP: u64 = 202;
    pub const MAX_FAMILY: u64 = 203;
    pub const IN_ATOMIC_GROUP: u64 = 300;
    pub const BLOB_FILE_ADDITION: u64 = 400;
    pub const BLOB_FILE_GARBAGE: u64 = 401;
    /// The bit of a tag that has one string, and that a reader may ignore.
    pub const IGNORABLE: u64 = 1 << 13;
}

impl Edit {
    fn parse(record: &[u8]) -> Result<Self> {
        use tag::*;
        let mut edit = Self::default();
        let cursor = &mut Cursor::new(record, MANIFEST);
        while cursor.remaining() > 0 {
            let tag = cursor.varint()?;
            edit.is_rocksdb |= tag > PREV_LOG_NUMBER;
            edit.has_next_file |= tag == NEXT_FILE_NUMBER;
            match tag {
                COMPARATOR => edit.comparator = Some(printable(cursor.string()?)),
                DELETED_FILE => edit.removed.push(level_and_number(cursor)?),
                NEW_FILE | NEW_FILE_2 | NEW_FILE_3 | NEW_FILE_4 => {
                    edit.added.push((level_and_number(cursor)?, new_table(cursor, tag)?));
                }
                FAMILY => edit.family = cursor.varint()?,
                FAMILY_ADD => edit.new_family = Some(printable(cursor.string()?)),
                FAMILY_DROP => edit.drops_family = true,
                IN_ATOMIC_GROUP => edit.left_in_group = cursor.varint()?,
                LOG_NUMBER | NEXT_FILE_NUMBER | LAST_SEQUENCE | PREV_LOG_NUMBER
                | MIN_LOG_NUMBER | MAX_FAMILY => skip(cursor, 1, 0)?,
                COMPACT_CURSOR => skip(cursor, 1, 1)?,
                BLOB_FILE_ADDITION | BLOB_FILE_GARBAGE => {
                    skip(cursor, 3, if tag == BLOB_FILE_ADDITION { 2 } else { 0 })?;
                    skip_fields_until(cursor, 0)?;
                }
                _ if tag & IGNORABLE != 0 => skip(cursor, 0, 1)?,
                _ => return Err(Problem::Unsupported("a kind of record in the manifest")),
            }
        }
        Ok(edit)
    }
}

fn level_and_number(cursor: &mut Cursor) -> Result<(u32, u64)> {
    let level = cursor.varint()?.try_into().map_err(|_| cursor.damaged())?;
    Ok((level, cursor.varint()?))
}

fn new_table(cursor: &mut Cursor, tag: u64) -> Result<Table> {
    if tag == tag::NEW_FILE_3 {
        let _folder = cursor.varint()?;
    }
    let bytes = cursor.varint()?;
    let mut key = || Ok::<_, Problem>(user_key(cursor.string()?).ok_or(cursor.damaged())?.to_vec());
    let table = Table { bytes, first_key: key()?, last_key: key()? };
    if tag != tag::NEW_FILE {
        let _sequence_numbers = (cursor.varint()?, cursor.varint()?);
    }
    if tag == tag::NEW_FILE_4 {
        skip_fields_until(cursor, 1)?;
    }
    Ok(table)
}

fn skip(cursor: &mut Cursor, numbers: usize, strings: usize) -> Result<()> {
    (0..numbers).try_for_each(|_| cursor.varint().map(drop))?;
    (0..strings).try_for_each(|_| cursor.string().map(drop))
}

fn skip_fields_until(cursor: &mut Cursor, end: u64) -> Result<()> {
    while cursor.varint()? != end {
        cursor.string()?;
    }
    Ok(())
}
