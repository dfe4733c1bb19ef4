//! [`TestFiles`] lists and reads the files of a folder and of a zip file alike. Nothing is unpacked.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use zip::ZipArchive;

use crate::io::{files, input};
use crate::text::regex;

/// The largest input or output, after decompression.
const FILE_LIMIT: u64 = 256 << 20;

pub enum TestFiles {
    Folder {
        paths: Vec<PathBuf>,
    },
    Zip {
        archive: ZipArchive<File>,
        /// Each entry's name, by the path that it would have if the archive were unpacked.
        entry_names: BTreeMap<PathBuf, String>,
    },
}

pub struct FileText {
    pub text: String,
    /// The size of the file before it was decoded.
    pub bytes: usize,
}

impl TestFiles {
    pub fn of_folder(folder: &Path) -> Result<Self> {
        Ok(Self::Folder {
            paths: files::under(folder)?,
        })
    }

    pub fn of_zip(path: &Path) -> Result<Self> {
        let context = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(context)?;
        let archive = ZipArchive::new(file).with_context(context)?;

        // Folders, hidden files, and the metadata that macOS adds to an archive.
        let ignored = regex!(r"/$|(^|/)(\.[^/.]|__MACOSX)");
        let root = path.with_extension("");
        let mut entry_names = BTreeMap::new();
        for name in archive.file_names().filter_map(Result::ok) {
            if !ignored.is_match(&name) {
                let unpacked = root.join(name.replace('\\', "/").trim_start_matches('/'));
                entry_names.insert(unpacked, name.into_owned());
            }
        }
        Ok(Self::Zip {
            archive,
            entry_names,
        })
    }

    /// In sorted order.
    pub fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::Folder { paths } => paths.clone(),
            Self::Zip { entry_names, .. } => entry_names.keys().cloned().collect(),
        }
    }

    /// An error names the file.
    pub fn read(&mut self, path: &Path) -> Result<FileText> {
        self.read_bytes(path)
            .and_then(decode)
            .with_context(|| path.display().to_string())
    }

    fn read_bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        let bytes = match self {
            Self::Folder { .. } => input::read_capped(File::open(path)?, FILE_LIMIT)?,
            Self::Zip {
                archive,
                entry_names,
            } => {
                let name = entry_names.get(path).context("it is missing")?;
                input::read_capped(archive.by_name(name)?, FILE_LIMIT)?
            }
        };
        Ok(bytes)
    }
}

fn decode(content: Vec<u8>) -> Result<FileText> {
    let bytes = content.len();
    let text = input::text_of(content, FILE_LIMIT)?;
    Ok(FileText { text, bytes })
}
