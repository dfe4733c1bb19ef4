//! Reading the files that people hand us.
//!
//! Every reader of an outside file starts here, so all of them take gzip, zstd, a byte-order mark, UTF-16 and Windows
//! line ends. [`read_text`] gives a whole file, and [`Records`] gives the JSON objects of a large one, one at a time.

mod dates;
mod id;
mod python_json;
mod records;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use dates::{parse_date, parse_day, toml_day};
pub use id::Id;
pub use python_json::without_lone_surrogates;
pub use records::{Record, Records};

/// The most bytes that are read, after decompression, of a file that has to fit in memory.
pub const TEXT_LIMIT: u64 = 1 << 30;
const BUFFER_BYTES: usize = 1 << 16;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The file's content as a stream of UTF-8.
pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    let context = || format!("cannot read {}", path.display());
    decode(File::open(path).with_context(context)?).with_context(context)
}

/// Whether the path is `-`, which stands for standard input where a command allows that.
pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The whole file, with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    read_utf8(open(path)?, TEXT_LIMIT).with_context(|| format!("cannot read {}", path.display()))
}

/// Like [`read_text`], but `-` is standard input, and the text may be at most `limit` bytes long.
pub fn read_text_or_standard_input(path: &Path, limit: u64) -> Result<String> {
    if !is_standard_input(path) {
        return read_utf8(open(path)?, limit)
            .with_context(|| format!("cannot read {}", path.display()));
    }
    decode(std::io::stdin())
        .and_then(|reader| read_utf8(reader, limit))
        .context("cannot read standard input")
}

/// Like [`read_text`], for a file's bytes. The text may be at most `limit` bytes long.
pub fn text_of(bytes: Vec<u8>, limit: u64) -> Result<String> {
    read_utf8(decode(Cursor::new(bytes))?, limit)
}

/// Like [`text_of`], with a replacement character for each byte that is not text.
pub fn lossy_text_of(bytes: Vec<u8>, limit: u64) -> Result<String> {
    let bytes = read_capped(decode(Cursor::new(bytes))?, limit)?;
    Ok(with_lf_line_ends(
        String::from_utf8_lossy(&bytes).into_owned(),
    ))
}

/// Reads one of our own JSON files, and refuses it if its `format` field is above `newest`.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let text = read_text(path)?;
    let damaged = || format!("{} is damaged", path.display());
    let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
    ensure!(
        format <= newest,
        "{} has format {format}, from a newer contestbench; this one reads up to {newest}. Upgrade contestbench",
        path.display()
    );
    serde_json::from_str(&text).with_context(damaged)
}

/// Everything that `reader` gives, or an error once that exceeds `limit` bytes.
pub fn read_capped(reader: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, OverLimit(limit));
    Ok(bytes)
}

/// It holds the limit, in bytes.
#[derive(Debug, thiserror::Error)]
#[error("it is over the limit of {} MiB", .0 >> 20)]
pub struct OverLimit(u64);

fn read_utf8(reader: impl Read, limit: u64) -> Result<String> {
    match String::from_utf8(read_capped(reader, limit)?) {
        Ok(text) => Ok(with_lf_line_ends(text)),
        Err(error) => {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
            bail!("line {line} is neither UTF-8 nor UTF-16; save the file as UTF-8")
        }
    }
}

fn with_lf_line_ends(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// Decompresses the bytes if need be, and turns them into UTF-8 as their byte-order mark says.
fn decode(raw: impl Read + 'static) -> Result<Box<dyn BufRead>> {
    let decoder = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(decompress(raw)?);
    let (start, text) = peek(decoder)?;
    // Such a file can be valid UTF-8, and would otherwise be taken for a program or a test.
    ensure!(
        !start.contains(&0),
        "it is binary, or UTF-16 with no byte-order mark; save the file as UTF-8"
    );
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

pub fn decompress(raw: impl Read + 'static) -> Result<Box<dyn Read>> {
    let (start, raw) = peek(raw)?;
    Ok(if start.starts_with(&GZIP_MAGIC) {
        Box::new(flate2::read::MultiGzDecoder::new(raw))
    } else if start.starts_with(&ZSTD_MAGIC) {
        Box::new(zstd::Decoder::new(raw)?)
    } else {
        Box::new(raw)
    })
}

/// The first four bytes, and a reader that still starts with them.
fn peek(mut reader: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(reader)))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn read(bytes: &[u8]) -> Result<String> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        read_text(file.path())
    }

    #[test]
    fn every_wrapping_gives_the_same_text() {
        let text = "a = \"é\"\n";
        let utf16 = |text: &str| {
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>()
        };
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&utf16(&format!("\u{feff}{text}"))).unwrap();
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect(),
            gzip.finish().unwrap(),
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
        ] {
            assert_eq!(read(&bytes).unwrap(), text);
        }
    }

    #[test]
    fn utf_16_with_no_byte_order_mark_is_refused_by_name() {
        for bytes in [b"a\0b\0", b"\0a\0b"] {
            assert!(format!("{:#}", read(bytes).unwrap_err()).contains("UTF-16"));
        }
    }

    #[test]
    fn another_encoding_is_refused_with_its_line() {
        assert!(format!("{:#}", read(b"fine\ncaf\xe9\n").unwrap_err()).contains("line 2"));
    }
}
