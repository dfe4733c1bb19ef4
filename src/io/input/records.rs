//! A stream of JSON objects, from JSON Lines or from one array, one object in memory at a time.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

/// The largest record. One LiveCodeBench row can be hundreds of megabytes.
const RECORD_LIMIT: usize = 1 << 30;
/// The most blank space between two records. A small compressed file can hold a great deal of it.
const GAP_LIMIT: usize = 1 << 20;

/// Splits a file into its JSON objects without parsing them, so that each can be reported by its line.
pub struct Records {
    path: PathBuf,
    reader: Box<dyn BufRead>,
    line: usize,
    in_array: bool,
    ended: bool,
}

/// The text of one JSON object.
pub struct Record {
    /// The file and line, for messages.
    pub place: String,
    json: Vec<u8>,
}

impl Record {
    pub fn into_bytes(self) -> Vec<u8> {
        self.json
    }

    /// An error names the record's file and line.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.json).map_err(|error| {
            // The parser counts lines from the start of the record, which would mislead.
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or(&message);
            anyhow!("{}: {cause}", self.place)
        })
    }
}

impl Records {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, super::open(path)?))
    }

    /// Parses every record of a file.
    pub fn read_all<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
        Self::open(path)?.map(|record| record?.parse()).collect()
    }

    fn new(path: &Path, reader: Box<dyn BufRead>) -> Self {
        Self {
            path: path.to_owned(),
            reader,
            line: 1,
            in_array: false,
            ended: false,
        }
    }

    /// Moves to the next opening brace. False at the end of the file.
    fn find_start(&mut self) -> Result<bool> {
        let mut gap = 0;
        while let Some(&byte) = self.reader.fill_buf()?.first() {
            gap += 1;
            ensure!(
                gap <= GAP_LIMIT,
                "the blank space here is over the limit of {} MiB",
                GAP_LIMIT >> 20
            );
            match byte {
                b'{' => return Ok(true),
                b'\n' => self.line += 1,
                b'[' if !self.in_array => self.in_array = true,
                b']' if self.in_array => self.in_array = false,
                // 0x1a ends text files that DOS tools have joined.
                b' ' | b'\t' | b'\r' | b',' | 0x1a => {}
                _ => bail!("expected a JSON object, found '{}'", byte.escape_ascii()),
            }
            self.reader.consume(1);
        }
        if self.in_array {
            bail!("the file ends inside its JSON array, so it may be cut short");
        }
        Ok(false)
    }

    /// Takes the bytes up to the matching brace, and moves the count of lines past them.
    fn take_object(&mut self) -> Result<Vec<u8>> {
        let mut json = Vec::new();
        let mut scanner = ObjectScanner::default();
        loop {
            let buffer = self.reader.fill_buf()?;
            ensure!(
                !buffer.is_empty(),
                "the JSON object that starts here never ends, so the file may be cut short"
            );
            let end = scanner.find_end(buffer)?;
            let used = end.unwrap_or(buffer.len());
            json.extend_from_slice(&buffer[..used]);
            self.reader.consume(used);
            if end.is_some() {
                self.line += scanner.line_breaks;
                return Ok(json);
            }
            ensure!(
                json.len() <= RECORD_LIMIT,
                "the record is over the limit of {} GiB",
                RECORD_LIMIT >> 30
            );
        }
    }

    fn place(&self) -> String {
        format!("{}, line {}", self.path.display(), self.line)
    }

    fn read(&mut self) -> Result<Option<Record>> {
        if !self.find_start()? {
            return Ok(None);
        }
        let place = self.place();
        let json = self.take_object()?;
        Ok(Some(Record { place, json }))
    }
}

/// Follows the braces and strings of one JSON object, across as many buffers as it spans.
#[derive(Default)]
struct ObjectScanner {
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    line_breaks: usize,
}

impl ObjectScanner {
    /// The position just after the object's closing brace, if that is in this buffer.
    fn find_end(&mut self, buffer: &[u8]) -> Result<Option<usize>> {
        for (position, &byte) in buffer.iter().enumerate() {
            if self.in_string {
                match byte {
                    b'\n' => bail!("a JSON string runs past the end of its line"),
                    _ if self.after_backslash => self.after_backslash = false,
                    b'\\' => self.after_backslash = true,
                    b'"' => self.in_string = false,
                    _ => {}
                }
                continue;
            }
            match byte {
                b'"' => self.in_string = true,
                b'\n' => self.line_breaks += 1,
                b'{' => self.depth += 1,
                b'}' if self.depth == 1 => return Ok(Some(position + 1)),
                b'}' => self.depth -= 1,
                _ => {}
            }
        }
        Ok(None)
    }
}

/// An error ends the stream, because the next record's start is unknown after it.
impl Iterator for Records {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let record = self.read().with_context(|| self.place()).transpose();
        self.ended = !matches!(record, Some(Ok(_)));
        record
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(text: &'static str) -> Result<Vec<Value>> {
        Records::new(Path::new("f"), Box::new(text.as_bytes()))
            .map(|record| record?.parse())
            .collect()
    }

    #[test]
    fn arrays_and_lines_read_alike() {
        let expected = [json!({"a": "}\"\\"}), json!({"b": {}})];
        assert_eq!(
            read("{\"a\": \"}\\\"\\\\\"}\r\n\r\n{\"b\": {}}").unwrap(),
            expected
        );
        assert_eq!(
            read("[\n {\n\"a\": \"}\\\"\\\\\"\n},\n {\"b\": {}}\n]\n").unwrap(),
            expected
        );
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        for (text, message) in [
            ("{}\n{\"a\": ", "f, line 2: the JSON object"),
            ("[{},\n{}", "f, line 2: the file ends inside"),
            ("{}\n\nid,code", "f, line 3: expected a JSON object"),
            ("{}\n{\"a\" 1}", "f, line 2: expected `:`"),
        ] {
            let error = format!("{:#}", read(text).unwrap_err());
            assert!(error.starts_with(message), "{error}");
        }
    }
}
