//! The folder that holds the store, releases, runs and the operator's settings.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Home {
    folder: PathBuf,
    store: PathBuf,
}

impl Home {
    pub const DEFAULT: &str = "datasets";
    /// Sample problems never share a store with real ones, so they get a home of their own.
    pub const DEFAULT_FOR_SAMPLE: &str = "datasets/sample-home";

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self {
            store: folder.join("contestbench.db"),
            folder,
        }
    }

    /// The same settings and cache, with a store that lies elsewhere.
    pub fn with_store(&self, store: PathBuf) -> Self {
        Self {
            folder: self.folder.clone(),
            store,
        }
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn store(&self) -> PathBuf {
        self.store.clone()
    }

    pub fn releases(&self) -> PathBuf {
        self.folder.join("releases")
    }

    pub fn runs(&self) -> PathBuf {
        self.folder.join("runs")
    }

    /// Where one shard of `tests build` is written by default.
    pub fn part(&self, part: u32, of: u32) -> PathBuf {
        self.folder.join(format!("parts/{part}-of-{of}"))
    }

    /// Where `tests build` keeps its parts and their logs under Slurm.
    pub fn parts_for_slurm(&self) -> PathBuf {
        self.folder.join("parts/slurm")
    }

    /// The operator's settings for each platform, and errata.
    pub fn sources(&self) -> PathBuf {
        self.folder.join("sources")
    }

    pub fn errata(&self) -> PathBuf {
        self.sources().join("errata.toml")
    }

    /// The operator's list of models, with their training cutoffs, prices and makers.
    pub fn models(&self) -> PathBuf {
        self.folder.join("models.toml")
    }

    /// Has a mark for each run that was verified in this home.
    pub fn verified(&self) -> PathBuf {
        self.folder.join("verified")
    }

    /// Holds only what can be made again.
    pub fn cache(&self) -> PathBuf {
        self.folder.join("cache")
    }
}
