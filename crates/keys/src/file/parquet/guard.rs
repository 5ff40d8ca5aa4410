//! Keeping a damaged file from ending the process.
//!
//! The decoders index and allocate by lengths found in the file. A bad index panics, which can be
//! caught. A failed allocation aborts, so those lengths are checked first.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

/// Runs `work`, and gives `None` if it panics. Panics anywhere else are reported as before.
pub(super) fn catch_silently<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_SILENT: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_SILENT.get() {
                report(info)
            }
        }));
    });
    IS_SILENT.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_SILENT.set(false);
    outcome.ok()
}

/// The pages of one column chunk, refusing those that claim more than they can hold.
pub(super) fn pages<R: ChunkReader + 'static>(
    data: Arc<R>,
    group: &RowGroupMetaData,
    column: usize,
) -> Result<Box<dyn PageReader>> {
    /// Some writers understate a chunk's size, and a page this small does no harm.
    const HARMLESS_BYTES: u64 = 16 << 20;
    let chunk = group.column(column);
    let max_page_bytes = chunk.uncompressed_size().unsigned_abs().max(HARMLESS_BYTES);
    let headers = Arc::new(CheckedHeaders { data, max_page_bytes });
    let pages = SerializedPageReader::new(headers, chunk, group.num_rows().try_into()?, None)?;
    Ok(Box::new(CheckedPages { pages, has_levels: chunk.column_descr().max_def_level() > 0 }))
}

/// A page reader asks for a stream only where a page's header starts.
struct CheckedHeaders<R> {
    data: Arc<R>,
    max_page_bytes: u64,
}

impl<R: ChunkReader> Length for CheckedHeaders<R> {
    fn len(&self) -> u64 {
        self.data.len()
    }
}

impl<R: ChunkReader> ChunkReader for CheckedHeaders<R> {
    type T = R::T;

    fn get_read(&self, start: u64) -> Result<R::T> {
        // In Thrift's compact form: the page's type, then twice its unpacked size as a varint.
        if let [0x15, _, 0x15, size @ ..] = &self.data.get_bytes(start, 8)?[..]
            && varint(&mut &*size).is_none_or(|twice| twice / 2 > self.max_page_bytes)
        {
            return Err(ParquetError::General("a page is larger than its chunk".to_owned()));
        }
        self.data.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.data.get_bytes(start, length)
    }
}

struct CheckedPages<P> {
    pages: P,
    /// Whether a page's values come after the levels that mark its nulls.
    has_levels: bool,
}

impl<P> CheckedPages<P> {
    /// `None` if the page would have its decoder make room for more values than it has.
    fn check_counts(&self, page: &Page) -> Option<()> {
        let (bytes, most) = (&page.buffer()[..], u64::from(page.num_values()));
        let runs_of_lengths = match page.encoding() {
            _ if page.is_dictionary_page() => return (most <= bytes.len() as u64).then_some(()),
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Some(()),
        };
        let mut values = match page {
            Page::DataPageV2 { def_levels_byte_len, .. } => {
                bytes.get(*def_levels_byte_len as usize..)?
            }
            _ if self.has_levels => {
                let (len, rest) = bytes.split_first_chunk()?;
                rest.get(u32::from_le_bytes(*len) as usize..)?
            }
            _ => bytes,
        };
        (0..runs_of_lengths).try_for_each(|_| skip_deltas(&mut values, most))
    }
}

/// Steps over a DELTA_BINARY_PACKED run of at most `most` values.
fn skip_deltas(bytes: &mut &[u8], most: u64) -> Option<()> {
    let [block_len, miniblocks, count, _first] = [(); 4].map(|()| varint(bytes));
    let miniblock_len = block_len?.checked_div(miniblocks?)?;
    let mut left = count.filter(|&count| count <= most)?.saturating_sub(1);
    while left > 0 {
        let _least_delta = varint(bytes)?;
        for &bit_width in bytes.split_off(..miniblocks? as usize)? {
            if left > 0 {
                bytes.split_off(..(miniblock_len / 8).checked_mul(bit_width.into())? as usize)?;
                left = left.saturating_sub(miniblock_len);
            }
        }
    }
    Some(())
}

/// Takes an unsigned LEB128 number from the front of `bytes`.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(bytes.split_off(..=last)?.iter().rfold(0, |high, byte| high << 7 | u64::from(byte & 0x7f)))
}

impl<P: PageReader> PageReader for CheckedPages<P> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.pages.get_next_page()? {
            Some(page) if self.check_counts(&page).is_none() => {
                Err(ParquetError::General("a page claims more values than it has".to_owned()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl<P: PageReader> Iterator for CheckedPages<P> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
