//! From a path to a stream of bytes: unpacked, and in UTF-8 if it was marked as UTF-16.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::FileProblem;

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

/// Opens `path`, telling formats apart by their first bytes, since standard input has no name.
pub(super) fn open(path: &Path, memory_limit: u64) -> Result<Input, FileProblem> {
    let raw: Stream = if is_standard_input(path) {
        Box::new(io::stdin())
    } else if path.is_dir() {
        return Err(FileProblem::Folder);
    } else {
        Box::new(File::open(path)?)
    };
    let (magic, stream) = peek(unpack(raw, memory_limit)?)?;
    let unsupported = |format, fix| Err(FileProblem::Unsupported { format, fix });
    const REPACK: &str = "unpack it, or pack it once with gzip or zstd";
    match magic[..] {
        // The byte after the magic opens Parquet's first header, and never follows it in text.
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', 0x15, ..] => Ok(Input::Parquet(stream)),
        #[cfg(not(feature = "parquet"))]
        [b'P', b'A', b'R', b'1', 0x15, ..] => unsupported(
            "Parquet",
            "build with the cargo feature parquet, or export the column as CSV",
        ),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            unsupported("a zip archive or a workbook", "unpack it or save it as CSV")
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => unsupported("an xz archive", REPACK),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', ..] => unsupported("a bzip2 archive", REPACK),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            unsupported("an archive inside an archive", REPACK)
        }
        _ if magic.ends_with(TAR_MAGIC) => unsupported("a tar archive", "extract the key file"),
        _ => Ok(Input::Text(decode(&magic, stream))),
    }
}

/// What a tar archive has at byte 257, the deepest that any format needs to be peeked.
const TAR_MAGIC: &[u8] = b"\0ustar";
const PEEK_BYTES: u64 = 262;

/// A stream's first bytes, and the stream with them put back.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut first = Vec::new();
    stream.by_ref().take(PEEK_BYTES).read_to_end(&mut first)?;
    Ok((first.clone(), Box::new(Cursor::new(first).chain(stream))))
}

fn unpack(raw: Stream, limit: u64) -> io::Result<Stream> {
    let (magic, raw) = peek(raw)?;
    let (format, decoder): (_, Stream) = match magic[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(raw))),
        // Parallel compressors start with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            ("zstd", Box::new(zstd::Decoder::new(raw)?))
        }
        _ => return Ok(raw),
    };
    Ok(Box::new(Unpacked { format, decoder, total: 0, limit }))
}

/// An archive's content, cut short at the memory limit.
struct Unpacked {
    format: &'static str,
    decoder: Stream,
    total: u64,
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
        self.total += len as u64;
        if self.total > self.limit {
            let problem = FileProblem::UnpacksOverMemoryLimit { limit: self.limit };
            return Err(io::Error::other(problem));
        }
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
