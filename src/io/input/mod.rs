//! Files as people bring them. Every reader of outside files starts here, so that all of them take
//! gzip, zstd, a byte-order mark and UTF-16.

mod fields;
mod records;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use fields::{Id, parse_date, parse_day, toml_day};
pub use records::{Record, Records};

/// The most that is read of a file that has to fit in memory, after decompression.
const TEXT_LIMIT: u64 = 1 << 30;

/// The file's content as a stream of UTF-8.
pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    let file = File::open(path)
        .map_err(anyhow::Error::from)
        .and_then(|file| decode(Box::new(file)));
    file.with_context(|| format!("cannot read {}", path.display()))
}

/// The whole file, with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    as_text(open(path)?, TEXT_LIMIT).with_context(|| format!("cannot read {}", path.display()))
}

/// As [`read_text`], for what is piped in.
pub fn read_standard_input() -> Result<String> {
    decode(Box::new(std::io::stdin()))
        .and_then(|text| as_text(text, TEXT_LIMIT))
        .context("cannot read standard input")
}

/// The text in a file's bytes, if it is at most `limit` bytes long.
pub fn text_of(bytes: Vec<u8>, limit: u64) -> Result<String> {
    as_text(decode(Box::new(Cursor::new(bytes)))?, limit)
}

/// As [`text_of`], with a replacement character for each byte that is not text.
pub fn lossy_text_of(bytes: Vec<u8>, limit: u64) -> Result<String> {
    let bytes = read_capped(decode(Box::new(Cursor::new(bytes)))?, limit)?;
    Ok(with_lf(String::from_utf8_lossy(&bytes).into_owned()))
}

fn with_lf(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

fn as_text(reader: impl Read, limit: u64) -> Result<String> {
    match String::from_utf8(read_capped(reader, limit)?) {
        Ok(text) => Ok(with_lf(text)),
        Err(error) => {
            let line = 1 + error.as_bytes()[..error.utf8_error().valid_up_to()]
                .iter()
                .filter(|b| **b == b'\n')
                .count();
            bail!("line {line} is neither UTF-8 nor UTF-16; save the file as UTF-8")
        }
    }
}

/// One of our own JSON files, unless its `format` is after `newest`.
pub fn read_versioned<T: serde::de::DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    let (text, damaged) = (read_text(path)?, || {
        format!("{} is damaged", path.display())
    });
    let Versioned { format } = serde_json::from_str(&text).with_context(damaged)?;
    if format > newest {
        bail!(
            "{} has format {format}, from a newer contestbench; this one reads up to {newest}. Upgrade contestbench",
            path.display()
        );
    }
    serde_json::from_str(&text).with_context(damaged)
}

/// Everything that `reader` gives, or an error once that exceeds `limit` bytes.
pub fn read_capped(reader: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        bail!("it is over the limit of {} MiB", limit >> 20);
    }
    Ok(bytes)
}

fn decode(raw: Box<dyn Read>) -> Result<Box<dyn BufRead>> {
    let (start, raw) = peek(raw)?;
    let plain: Box<dyn Read> = match start[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(raw)),
        [0x28, 0xb5, 0x2f, 0xfd] => Box::new(zstd::Decoder::new(raw)?),
        _ => raw,
    };
    let (start, plain) = peek(plain)?;
    let unmarked = match start[..] {
        [1..=127, 0, _, 0] => Some(encoding_rs::UTF_16LE),
        [0, 1..=127, 0, _] => Some(encoding_rs::UTF_16BE),
        _ => None,
    };
    let text = DecodeReaderBytesBuilder::new()
        .encoding(unmarked)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(plain);
    Ok(Box::new(BufReader::with_capacity(1 << 16, text)))
}

/// The first four bytes, and a reader that still starts with them.
fn peek(mut reader: Box<dyn Read>) -> Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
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
            utf16(text),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            gzip.finish().unwrap(),
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
        ] {
            assert_eq!(read(&bytes).unwrap(), text);
        }
    }

    #[test]
    fn another_encoding_is_refused_with_its_line() {
        assert!(format!("{:#}", read(b"fine\ncaf\xe9\n").unwrap_err()).contains("line 2"));
    }
}
