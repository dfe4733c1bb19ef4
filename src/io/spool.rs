//! Bytes that are written once and read many times: in memory while they are few, then in a nameless file.

use std::fs::File;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};

/// How many bytes are kept in memory. Later pieces go to the file.
const IN_MEMORY: usize = 16 << 20;

/// Several threads may read it at once, which a file with a cursor would not allow.
#[derive(Default)]
pub struct Spool {
    memory: Vec<u8>,
    file: Option<File>,
    file_length: u64,
}

/// Where one piece lies.
#[derive(Clone, Copy)]
pub enum Span {
    Memory { start: usize, length: usize },
    File { start: u64, length: usize },
}

impl Spool {
    /// Adds a piece, and gives the span by which [`Spool::get`] finds it.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Span> {
        let length = bytes.len();
        if self.memory.len() + length <= IN_MEMORY {
            let start = self.memory.len();
            self.memory.extend_from_slice(bytes);
            return Ok(Span::Memory { start, length });
        }

        let context = || {
            format!(
                "cannot write a temporary file in {} (TMPDIR)",
                std::env::temp_dir().display()
            )
        };
        let file = match &self.file {
            Some(file) => file,
            None => self
                .file
                .insert(tempfile::tempfile().with_context(context)?),
        };
        let start = self.file_length;
        file.write_all_at(bytes, start).with_context(context)?;
        self.file_length += length as u64;
        Ok(Span::File { start, length })
    }

    /// In bytes, in memory and on disk together.
    pub fn size(&self) -> usize {
        self.memory.len() + self.file_length as usize
    }

    pub fn get(&self, span: Span) -> Result<std::borrow::Cow<'_, [u8]>> {
        match span {
            Span::Memory { start, length } => Ok(self.memory[start..start + length].into()),
            Span::File { start, length } => {
                let mut bytes = vec![0; length];
                self.file
                    .as_ref()
                    .context("the span is of another spool")?
                    .read_exact_at(&mut bytes, start)?;
                Ok(bytes.into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_come_back_from_memory_and_from_the_file() {
        let pieces = [
            vec![1; 10],
            vec![2; IN_MEMORY],
            vec![],
            vec![3; 10],
            vec![4; IN_MEMORY],
        ];
        let mut spool = Spool::default();
        let spans: Vec<_> = pieces
            .iter()
            .map(|piece| spool.push(piece).unwrap())
            .collect();
        assert_eq!(spool.memory.len(), 20);
        assert!(
            spans
                .iter()
                .zip(&pieces)
                .all(|(span, piece)| *spool.get(*span).unwrap() == **piece)
        );
    }
}
