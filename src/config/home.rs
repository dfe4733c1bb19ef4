//! The folder that holds the store, releases, runs and the operator's settings.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub const DEFAULT: &str = "datasets";
    /// Sample problems never share a store with real ones, so they get a home of their own.
    pub const DEFAULT_FOR_SAMPLE: &str = "datasets/sample-home";

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn store(&self) -> PathBuf {
        self.0.join("contestbench.db")
    }

    pub fn releases(&self) -> PathBuf {
        self.0.join("releases")
    }

    pub fn runs(&self) -> PathBuf {
        self.0.join("runs")
    }

    /// Where one shard of `tests build` is written by default.
    pub fn part(&self, part: u32, of: u32) -> PathBuf {
        self.0.join(format!("parts/{part}-of-{of}"))
    }

    /// The operator's settings for each platform, and errata.
    pub fn sources(&self) -> PathBuf {
        self.0.join("sources")
    }

    pub fn errata(&self) -> PathBuf {
        self.sources().join("errata.toml")
    }

    /// The operator's list of models, with their training cutoffs, prices and makers.
    pub fn models(&self) -> PathBuf {
        self.0.join("models.toml")
    }

    /// Has a mark for each run that was verified in this home.
    pub fn verified(&self) -> PathBuf {
        self.0.join("verified")
    }

    /// Holds only what can be made again.
    pub fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }
}
