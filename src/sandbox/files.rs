//! The files in memory that a jail's programs read and write. The supervisor fills them before each run.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileExt;

use anyhow::Result;
use rustix::fs::{MemfdFlags, memfd_create};

use super::{RunRequest, fd};
use crate::text::excerpt;

/// How much of the end of a stream is read to make an excerpt of it.
const TAIL_BYTES: u64 = 1 << 16;

/// A file that a run writes, by its descriptor.
#[derive(Clone, Copy)]
pub enum Stream {
    Stdout = 1,
    Stderr = 2,
    Value = fd::VALUE as isize,
    Compiled = fd::COMPILED as isize,
}

/// Indexed by the descriptor that each has inside the jail.
pub struct Files(Vec<MemoryFile>);

impl Files {
    pub fn new() -> io::Result<Self> {
        let mut files = Vec::new();
        for _ in 0..fd::CONTROL {
            files.push(MemoryFile::new()?);
        }
        Ok(Self(files))
    }

    /// The supervisor's descriptors, in the order that the jail gets them.
    pub fn descriptors(&self) -> Vec<RawFd> {
        self.0
            .iter()
            .map(|memory| memory.file.as_raw_fd())
            .collect()
    }

    pub fn empty_all(&mut self) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|file| file.fill(&[]))
    }

    /// Puts the request's program and input into their files, and empties the others.
    pub fn fill(&mut self, request: &RunRequest) -> io::Result<()> {
        self.0[fd::PROGRAM as usize].fill(request.program)?;
        self.fill_input(request)
    }

    /// The same for a program that is loaded. Its file stays, because an executable runs from there.
    pub fn fill_input(&mut self, request: &RunRequest) -> io::Result<()> {
        for (file, number) in self.0.iter_mut().zip(0..) {
            let content = match number {
                libc::STDIN_FILENO => Some(request.stdin),
                fd::PROGRAM => continue,
                fd::ATTACHED.. => request
                    .attached
                    .get((number - fd::ATTACHED) as usize)
                    .copied(),
                _ => None,
            };
            // A program holds the first four files, and may have moved the position even in one that is empty.
            let may_be_changed = number <= fd::VALUE;
            if content.is_some() || may_be_changed || file.length > 0 {
                file.fill(content.unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// Records the length of each file that a run writes, and returns the largest.
    pub fn measure_outputs(&mut self) -> io::Result<u64> {
        let mut largest = 0;
        for stream in [
            Stream::Stdout,
            Stream::Stderr,
            Stream::Value,
            Stream::Compiled,
        ] {
            let output = &mut self.0[stream as usize];
            output.length = output.file.metadata()?.len();
            largest = largest.max(output.length);
        }
        Ok(largest)
    }

    /// What the last run wrote.
    pub fn read(&self, stream: Stream) -> Result<Vec<u8>> {
        self.0[stream as usize].read_last(u64::MAX)
    }

    /// The end of what the last run wrote, as text of at most about `limit` characters.
    pub fn tail(&self, stream: Stream, limit: usize) -> Result<String> {
        let bytes = self.0[stream as usize].read_last(TAIL_BYTES)?;
        Ok(excerpt(&String::from_utf8_lossy(&bytes), limit))
    }
}

/// A file in memory that the supervisor shares with the jail.
struct MemoryFile {
    file: File,
    /// Its length when it was last filled or measured.
    length: u64,
}

impl MemoryFile {
    fn new() -> io::Result<Self> {
        let descriptor = above_jail_fds(memfd_create("jail", MemfdFlags::CLOEXEC)?)?;
        Ok(Self {
            file: File::from(descriptor),
            length: 0,
        })
    }

    /// Makes `content` the whole of the file, and moves to its start.
    fn fill(&mut self, content: &[u8]) -> io::Result<()> {
        self.file.write_all_at(content, 0)?;
        self.file.set_len(content.len() as u64)?;
        self.file.rewind()?;
        self.length = content.len() as u64;
        Ok(())
    }

    /// The last `most` bytes, or all if there are fewer.
    fn read_last(&self, most: u64) -> Result<Vec<u8>> {
        let length = self.file.metadata()?.len();
        let mut bytes = vec![0; length.min(most) as usize];
        self.file
            .read_exact_at(&mut bytes, length.saturating_sub(most))?;
        Ok(bytes)
    }
}

/// Moves a descriptor clear of the numbers that a jail uses, so that handing them over cannot overwrite one.
pub fn above_jail_fds(descriptor: OwnedFd) -> io::Result<OwnedFd> {
    Ok(rustix::io::fcntl_dupfd_cloexec(
        &descriptor,
        fd::LIFELINE + 1,
    )?)
}
