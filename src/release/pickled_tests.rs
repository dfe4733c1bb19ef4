//! The `private_test_cases` field of a LiveCodeBench row.
//!
//! It is a JSON list of tests, or the text of that list pickled as one Python string, deflated, and written in base64.
//! A pickle can run code when Python loads it. Here only a single string is accepted, and nothing is executed.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;

use crate::io::input;
use crate::problem::Case;

/// The most bytes that one row's tests may hold after decompression.
const TESTS_LIMIT: u64 = 2 << 30;

// The opcodes that can occur in the pickle of a string, by their names in Python's `pickletools`.
const PROTO: u8 = 0x80;
const FRAME: u8 = 0x95;
const UNICODE: u8 = b'V';
const SHORT_BINUNICODE: u8 = 0x8c;
const BINUNICODE: u8 = b'X';
const BINUNICODE8: u8 = 0x8d;
const MEMOIZE: u8 = 0x94;
const BINPUT: u8 = b'q';
const STOP: u8 = b'.';

pub fn decode_tests(field: &str) -> Result<Vec<Case>> {
    let field = field.trim();
    if field.is_empty() {
        return Ok(Vec::new());
    }
    if field.starts_with('[') {
        return Ok(serde_json::from_str(field)?);
    }
    let pickle = inflated(field, TESTS_LIMIT)?;
    Ok(serde_json::from_slice(&text_in(&pickle)?)?)
}

/// The pickle in a field that is not plain JSON.
pub(super) fn inflated(field: &str, most_bytes: u64) -> Result<Vec<u8>> {
    let deflated = base64::prelude::BASE64_STANDARD
        .decode(field)
        .context("it is neither a JSON list nor base64")?;
    input::read_capped(flate2::read::ZlibDecoder::new(&deflated[..]), most_bytes)
        .context("inflating it")
}

pub(super) fn text_in(pickle: &[u8]) -> Result<Cow<'_, [u8]>> {
    pickled_text(pickle).context("it is not the pickle of one string")
}

/// The binary protocols are read here, because `serde_pickle` would make room for whatever length a pickle claims.
fn pickled_text(pickle: &[u8]) -> Result<Cow<'_, [u8]>> {
    let body = match pickle {
        // The oldest protocol is text with escapes, and states no length.
        [UNICODE, ..] => {
            let text: String = serde_pickle::from_slice(pickle, Default::default())?;
            return Ok(text.into_bytes().into());
        }
        // A version number follows PROTO, and eight bytes of length follow FRAME.
        [PROTO, _, FRAME, _, _, _, _, _, _, _, _, body @ ..] | [PROTO, _, body @ ..] => body,
        body => body,
    };
    let length_width = match body.first() {
        Some(&SHORT_BINUNICODE) => 1,
        Some(&BINUNICODE) => 4,
        Some(&BINUNICODE8) => 8,
        _ => bail!("it holds something else"),
    };
    let (length_bytes, rest) = body[1..]
        .split_at_checked(length_width)
        .context("it is cut short")?;
    let mut length = [0; 8];
    length[..length_width].copy_from_slice(length_bytes);
    let (text, end) = rest
        .split_at_checked(u64::from_le_bytes(length) as usize)
        .context("it is cut short")?;

    // Only a note to the pickle's memo may follow. After a long string that has a frame of its own.
    let is_end = matches!(
        end,
        [STOP]
            | [MEMOIZE, STOP]
            | [BINPUT, _, STOP]
            | [FRAME, _, _, _, _, _, _, _, _, MEMOIZE, STOP]
    );
    ensure!(is_end, "it holds more than the string");
    Ok(text.into())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn wrapped(pickle: &[u8]) -> String {
        let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        deflater.write_all(pickle).unwrap();
        base64::prelude::BASE64_STANDARD.encode(deflater.finish().unwrap())
    }

    #[test]
    fn a_pickled_string_is_read_in_every_protocol() {
        let json = r#"[{"input":"1","output":"2"}]"#.as_bytes();
        for (start, end) in [
            (&b"V"[..], &b"\np0\n."[..]),
            (b"\x80\x03X\x1c\0\0\0", b"q\0."),
            (b"\x80\x04\x95\x20\0\0\0\0\0\0\0\x8c\x1c", b"\x94."),
            (b"\x80\x04X\x1c\0\0\0", b"\x95\x02\0\0\0\0\0\0\0\x94."),
        ] {
            assert_eq!(
                decode_tests(&wrapped(&[start, json, end].concat())).unwrap()[0].output,
                "2"
            );
        }
    }

    #[test]
    fn a_pickle_of_anything_else_is_refused() {
        for pickle in [
            &b"cbuiltins\nprint\n(S'x'\ntR."[..],
            b"\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\x7f[].",
            b"\x80\x04\x8c\x02[]\x85R.",
        ] {
            assert!(
                format!("{:#}", decode_tests(&wrapped(pickle)).unwrap_err())
                    .contains("not the pickle of one string")
            );
        }
    }
}
