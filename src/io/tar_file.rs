//! Reads a tar file that may come from anyone, within a bound on what it unpacks to.

use std::cell::Cell;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

/// The most that may stand before an entry's content. The tar reader holds a long name or an extended header in memory,
/// whatever size that claims.
const MOST_HEADER_BYTES: u64 = 64 << 10;

pub struct Entry<'a> {
    pub path: PathBuf,
    pub kind: tar::EntryType,
    pub size: u64,
    pub content: &'a mut dyn Read,
}

/// Like [`Read::take`], with a limit that can be set again while the tar reader owns it.
struct Rationed<'a, R> {
    bytes: R,
    ration: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.by_ref().take(self.ration.get()).read(buffer)?;
        self.ration.set(self.ration.get() - count as u64);
        Ok(count)
    }
}

/// Fails with `too_large` at the header of the first entry that `room` bytes cannot hold, used or not.
pub fn each_entry(
    bytes: impl Read,
    mut room: u64,
    too_large: &str,
    mut each: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let ration = Cell::new(MOST_HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed {
        bytes,
        ration: &ration,
    });
    for entry in archive.entries()? {
        // The reader's own message quotes whatever bytes it took for a header.
        let Ok(mut entry) = entry else {
            ensure!(
                ration.get() > 0,
                "a file's name or header in it is over {} KiB",
                MOST_HEADER_BYTES >> 10
            );
            bail!("it is not a whole tar file");
        };
        let size = entry.size();
        let needed = size.saturating_add(MOST_HEADER_BYTES - ration.get());
        ensure!(needed <= room, "{too_large}");
        room -= needed;

        ration.set(size);
        each(Entry {
            path: entry.path()?.into_owned(),
            kind: entry.header().entry_type(),
            size,
            content: &mut entry,
        })?;
        io::copy(&mut entry, &mut io::sink())?;
        ration.set(MOST_HEADER_BYTES);
    }
    Ok(())
}
