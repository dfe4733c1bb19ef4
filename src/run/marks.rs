//! The marks of verified runs.
//!
//! A mark is a file in the home of whoever verified the run, and never in the run, so it cannot be sent along with one.
//! It is named by a digest of the run's files. It therefore follows a run that is moved, and lapses as soon as
//! any of them changes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::Utc;
use serde_json::json;

use super::folder::CONTENT_FILES;
use super::summary::Summary;
use crate::config::Home;
use crate::io::files;
use crate::text::digest;

/// Where the mark of one run is, or would be.
pub struct Mark(PathBuf);

impl Mark {
    pub fn of(home: &Home, folder: &Path) -> Result<Self> {
        let mut parts = Vec::new();
        for name in CONTENT_FILES {
            let path = folder.join(name);
            if path.exists() {
                let hash = files::sha256(&path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                parts.push(format!("{name} {hash}"));
            }
        }
        Ok(Self(
            home.verified().join(format!("{}.json", digest(parts))),
        ))
    }

    /// What the file says is only for people to read.
    pub fn set(&self, summary: &Summary, interpreter: &str) -> Result<()> {
        let about = json!({
            "model": summary.identity.model,
            "scenario": summary.identity.scenario,
            "release": summary.conditions.release,
            "interpreter": interpreter,
            "verified_at": Utc::now(),
        });
        files::write_json(&self.0, &about)
    }

    /// Lets another form of the same run have this mark too, if it is set.
    pub fn pass_on(&self, other: &Self) -> Result<()> {
        if self.0.exists() {
            files::write(&other.0, std::fs::read(&self.0)?)?;
        }
        Ok(())
    }

    pub fn clear(&self) -> Result<()> {
        if self.0.exists() {
            std::fs::remove_file(&self.0)
                .with_context(|| format!("cannot remove {}", self.0.display()))?;
        }
        Ok(())
    }
}

pub fn is_verified(home: &Home, folder: &Path) -> Result<bool> {
    // A run's replies may be large, and need not be read in a home that has verified nothing.
    Ok(home.verified().is_dir() && Mark::of(home, folder)?.0.exists())
}
