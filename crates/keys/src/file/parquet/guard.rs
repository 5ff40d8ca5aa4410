//! Keeping a damaged file from ending the process.
//!
//! The decoders index and allocate by lengths found in the file. A bad index panics, which can be
//! caught. A failed allocation aborts, so those lengths are checked first.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use bytes::Bytes;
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
    Ok(Box::new(CheckedPages(pages)))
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
        if let [0x15, _, 0x15, size @ ..] = &self.data.get_bytes(start, 8)?[..] {
            let len = size.iter().position(|byte| byte & 0x80 == 0).map_or(size.len(), |at| at + 1);
            let twice =
                size[..len].iter().rfold(0, |high, byte| high << 7 | u64::from(byte & 0x7f));
            if twice / 2 > self.max_page_bytes {
                return Err(ParquetError::General("a page is larger than its chunk".to_owned()));
            }
        }
        self.data.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.data.get_bytes(start, length)
    }
}

struct CheckedPages<P>(P);

impl<P: PageReader> PageReader for CheckedPages<P> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            Some(Page::DictionaryPage { buf, num_values, .. })
                if num_values as usize > buf.len() =>
            {
                Err(ParquetError::General("a dictionary has more values than bytes".to_owned()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl<P: PageReader> Iterator for CheckedPages<P> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
