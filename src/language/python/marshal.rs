//! Turns a function's arguments from JSON into the form of Python's `marshal`, which loads several times faster.
//!
//! It writes only codes that every version of CPython and PyPy reads.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};

/// A long integer is written in digits of this many bits, the lowest first.
const DIGIT_BITS: u32 = 15;

/// A list of the values on the input's lines. It is `None` unless they are made of lists, strings, booleans, nulls and
/// integers of at most 64 bits. The interpreter then reads the JSON itself, so both ways give the same values.
pub fn decoded_arguments(input: &str) -> Option<Vec<u8>> {
    let lines: Vec<&str> = input
        .split('\n')
        .filter(|line| !line.trim_ascii().is_empty())
        .collect();
    let mut bytes = vec![b'['];
    bytes.extend(i32::try_from(lines.len()).ok()?.to_le_bytes());
    for line in lines {
        let mut json = serde_json::Deserializer::from_str(line);
        Writer(&mut bytes).deserialize(&mut json).ok()?;
        json.end().ok()?;
    }
    Some(bytes)
}

/// Appends the value that it visits.
struct Writer<'a>(&'a mut Vec<u8>);

impl Writer<'_> {
    fn integer(self, value: i128) {
        if let Ok(small) = i32::try_from(value) {
            self.0.push(b'i');
            self.0.extend(small.to_le_bytes());
            return;
        }
        let magnitude = value.unsigned_abs();
        let digit_count = magnitude.ilog2() / DIGIT_BITS + 1;
        self.0.push(b'l');
        self.0
            .extend((digit_count as i32 * value.signum() as i32).to_le_bytes());
        for place in 0..digit_count {
            let digit = (magnitude >> (place * DIGIT_BITS)) % (1 << DIGIT_BITS);
            self.0.extend((digit as u16).to_le_bytes());
        }
    }
}

impl<'de> DeserializeSeed<'de> for Writer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Writer<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list, a string, a boolean, null or an integer")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.0.push(b'N');
        Ok(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.0.push(if value { b'T' } else { b'F' });
        Ok(())
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.integer(value.into());
        Ok(())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.integer(value.into());
        Ok(())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.0.push(b'u');
        self.0
            .extend(i32::try_from(text.len()).map_err(E::custom)?.to_le_bytes());
        self.0.extend(text.as_bytes());
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        // The length comes first, and is filled in once it is known.
        self.0.push(b'[');
        let length_at = self.0.len();
        self.0.extend(0_i32.to_le_bytes());
        let mut length: usize = 0;
        while items.next_element_seed(Writer(self.0))?.is_some() {
            length += 1;
        }
        let length = i32::try_from(length)
            .map_err(A::Error::custom)?
            .to_le_bytes();
        self.0[length_at..][..length.len()].copy_from_slice(&length);
        Ok(())
    }
}
