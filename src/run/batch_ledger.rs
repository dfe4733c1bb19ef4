//! `batches.json`, which lists the batches that a run has submitted. A batch is entered before it is sent, and is marked
//! as collected only once its replies are on disk. So a command that is killed at any point leaves enough to go on.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::FORMAT;
use super::replies::ReplyKey;
use crate::io::{files, input};

pub const BATCHES: &str = "batches.json";

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Ledger {
    format: u32,
    pub batches: Vec<BatchRecord>,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct BatchRecord {
    /// Our own name for it, with which the names of its requests begin.
    pub label: String,
    /// The provider's name for it. Null until the provider has confirmed it, and for good if it never arrived.
    pub id: Option<String>,
    pub sent_at: DateTime<Utc>,
    /// The server that it was sent to, without credentials.
    pub address: String,
    /// What had to be changed in the requests for the server to answer.
    pub adjustments: Vec<String>,
    /// In the order in which they were sent. Empty once the batch has been collected.
    pub requests: Vec<ReplyKey>,
}

impl Ledger {
    /// A run that has submitted nothing has no file, and gets an empty ledger.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(BATCHES);
        let mut batches = Vec::new();
        if path.exists() {
            batches = input::read_versioned::<Self>(&path, FORMAT)?.batches;
        }
        Ok(Self {
            format: FORMAT,
            batches,
            path,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn save(&self) -> Result<()> {
        files::write_json(&self.path, self)
    }

    /// The requests that are in batches which have not been collected.
    pub fn outstanding(&self) -> impl Iterator<Item = &ReplyKey> {
        self.batches.iter().flat_map(|batch| &batch.requests)
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.batches
            .iter()
            .any(|batch| batch.id.as_deref() == Some(id))
    }
}

/// Fails if the run waits for a batch. Work that takes over its replies would pay for that batch's again.
pub fn ensure_all_collected(folder: &Path) -> Result<()> {
    ensure!(
        Ledger::open(folder)?.outstanding().next().is_none(),
        "the run {} has a batch under way: run its own `eval` command first, which collects that",
        folder.display()
    );
    Ok(())
}
