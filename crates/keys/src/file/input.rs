//! From a path to a stream of bytes: unpacked, and in UTF-8 if it was marked as UTF-16.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::FileProblem;
use super::foreign::{self, GZIP, PEEK_BYTES, ZSTD};

pub(super) type Stream = Box<dyn Read>;

pub(super) enum Input {
    Text(Stream),
    #[cfg(feature = "parquet")]
    Parquet(Stream),
}

const BUFFER_BYTES: usize = 1 << 16;

pub(super) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// zstd's usual greatest window, which counts as a read buffer. `--long` asks for up to 2 GiB.
const FREE_WINDOW_BYTES: u64 = 128 << 20;
const MAX_WINDOW_BITS: u32 = if usize::BITS < 64 { 30 } else { 31 };

/// Opens `path`, telling formats apart by their first bytes, since standard input has no name.
/// Also gives what is left of `memory_limit` for the keys.
pub(super) fn open(path: &Path, memory_limit: u64) -> Result<(Input, u64), FileProblem> {
    let raw: Stream = if is_standard_input(path) {
        Box::new(io::stdin())
    } else if path.is_dir() {
        return Err(FileProblem::Folder);
    } else {
        Box::new(File::open(path)?)
    };
    let (unpacked, memory_left) = unpack(raw, memory_limit)?;
    let (magic, stream) = peek(unpacked)?;
    // The byte after the magic opens Parquet's first header, and never follows it in text.
    #[cfg(feature = "parquet")]
    if magic.starts_with(b"PAR1\x15") {
        return Ok((Input::Parquet(stream), memory_left));
    }
    foreign::check_signature(&magic)?;
    Ok((Input::Text(decode(&magic, stream)), memory_left))
}

/// A stream's first bytes, and the stream with them put back.
pub(super) fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut first = Vec::new();
    stream.by_ref().take(PEEK_BYTES).read_to_end(&mut first)?;
    Ok((first.clone(), Box::new(Cursor::new(first).chain(stream))))
}

/// The content of an archive, and what its decoder leaves of `limit`.
fn unpack(raw: Stream, limit: u64) -> io::Result<(Stream, u64)> {
    let (magic, raw) = peek(raw)?;
    // Parallel compressors start with a skippable frame.
    let is_zstd =
        magic.starts_with(ZSTD) || matches!(magic[..], [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
    let (format, decoder, window): (_, Stream, _) = if magic.starts_with(GZIP) {
        ("gzip", Box::new(flate2::read::MultiGzDecoder::new(raw)), 0)
    } else if is_zstd {
        let mut decoder = zstd::Decoder::new(raw)?;
        decoder.window_log_max(MAX_WINDOW_BITS)?;
        ("zstd", Box::new(decoder), long_window(&magic).unwrap_or(0))
    } else {
        return Ok((raw, limit));
    };
    // A window takes memory only as it fills, so one too large to hold limits the content instead.
    let held = window.min(limit / 2);
    let room = if held < window { held } else { limit };
    Ok((Box::new(Unpacked { format, decoder, room, limit }), limit - held))
}

/// The most of its window that the zstd frame at `first` can fill, if that is more than usual.
fn long_window(first: &[u8]) -> Option<u64> {
    const SINGLE_SEGMENT: u8 = 0x20;
    let &[flags, descriptor] = first.strip_prefix(ZSTD)?.first_chunk()?;
    let content = zstd::zstd_safe::get_frame_content_size(first).ok()?.unwrap_or(u64::MAX);
    let declared = (8 + u64::from(descriptor % 8)) << (7 + descriptor / 8);
    let window = if flags & SINGLE_SEGMENT == 0 { declared.min(content) } else { content };
    (window > FREE_WINDOW_BYTES).then_some(window)
}

/// An archive's content, cut short at the memory limit.
struct Unpacked {
    format: &'static str,
    decoder: Stream,
    /// How many more bytes may come.
    room: u64,
    limit: u64,
}

impl Read for Unpacked {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.decoder.read(out).map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => error,
            _ => io::Error::other(FileProblem::Damaged {
                format: self.format,
                detail: error.to_string(),
            }),
        })?;
        let over = || io::Error::other(FileProblem::UnpacksOverMemoryLimit { limit: self.limit });
        self.room = self.room.checked_sub(len as u64).ok_or_else(over)?;
        Ok(len)
    }
}

/// Anything without a UTF-16 mark passes through untouched. A UTF-8 mark goes when its line is
/// trimmed, like those that joining files leaves further down.
fn decode(magic: &[u8], stream: Stream) -> Stream {
    match Encoding::for_bom(magic) {
        Some((encoding, _)) if encoding != UTF_8 => {
            let utf16 = StrictUtf16 {
                input: BufReader::with_capacity(BUFFER_BYTES, stream),
                decoder: Some(encoding.new_decoder_with_bom_removal()),
            };
            // The decoder needs room for a whole character, which a buffer guarantees.
            Box::new(BufReader::with_capacity(BUFFER_BYTES, utf16))
        }
        _ => stream,
    }
}

/// `encoding_rs_io` always turns bad input into U+FFFD, which would merge distinct keys.
struct StrictUtf16 {
    input: BufReader<Stream>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
}

impl Read for StrictUtf16 {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let input = self.input.fill_buf()?;
            let ended = input.is_empty();
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(input, out, ended);
            self.input.consume(read);
            if let DecoderResult::Malformed(..) = result {
                return Err(io::Error::other(FileProblem::InvalidUtf16));
            }
            if ended {
                self.decoder = None;
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
