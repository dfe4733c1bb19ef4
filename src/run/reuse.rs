//! Takes the replies of another run, which happens only where the operator names that run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tracing::info;

use super::batch_ledger::{self, Ledger};
use super::bundle::RunFolder;
use super::evaluation::Evaluation;
use super::folder::Run;
use super::items::PlannedItem;
use super::record::{Identity, SavedReply};
use super::replies::{self, Origins, ReplyKey};
use super::sent_prompts;
use crate::text::{Setting, changed_fields, counted};

pub struct ReusedRun {
    /// As the operator named it.
    pub path: PathBuf,
    pub folder: RunFolder,
    pub identity: Identity,
}

impl ReusedRun {
    /// Takes a run's folder, finished or not, or a bundle.
    pub fn open(path: &Path) -> Result<Self> {
        let folder = RunFolder::open(path)?;
        Run::ensure_at(folder.path())?;
        batch_ledger::ensure_all_collected(folder.path())?;
        Ok(Self {
            path: path.to_owned(),
            identity: Run::identity_at(folder.path())?,
            folder,
        })
    }

    /// Fails unless its replies were asked for as those of a run with this identity would be. Under another cap on
    /// tokens they were not.
    pub fn check(&self, identity: &Identity) -> Result<()> {
        let mut own = Identity {
            model: identity.model.clone(),
            shard: identity.shard,
            ..self.identity.clone()
        };
        if let Some(asking) = &mut own.asking {
            asking.n = identity.samples();
        }
        let changes = changed_fields(&own, identity);
        ensure!(
            changes.is_empty(),
            "{} cannot take the replies of {}, which were asked for with other settings ({})",
            Setting("reuse"),
            self.path.display(),
            changes.join("; ")
        );
        Ok(())
    }
}

/// The reused run's replies to those samples of the items for which this run has none, and awaits none.
pub fn replies_to_take(evaluation: &Evaluation, items: &[PlannedItem]) -> Result<Vec<SavedReply>> {
    let Some(reused) = &evaluation.reused else {
        return Ok(Vec::new());
    };
    let mut present: HashSet<_> = replies::read(&evaluation.out, |_| Some(()))?
        .into_keys()
        .collect();
    present.extend(Ledger::open(&evaluation.out)?.outstanding().cloned());
    let ids: HashSet<_> = items.iter().map(|planned| &planned.info.id).collect();
    let count = evaluation.identity.samples().unwrap_or(usize::MAX);
    let found = replies::read(reused.folder.path(), |saved| {
        let has_place = ids.contains(&saved.id) && saved.sample < count;
        (has_place && !present.contains(&ReplyKey::of(saved))).then(|| saved.clone())
    })?;
    Ok(found.into_values().collect())
}

/// Copies those replies into the run's folder, which must be locked.
pub fn take_replies(evaluation: &Evaluation, items: &[PlannedItem]) -> Result<()> {
    let Some(reused) = &evaluation.reused else {
        return Ok(());
    };
    let taken = replies_to_take(evaluation, items)?;
    if let Some(age) = Origins::of(reused.folder.path())?.age() {
        info!(
            "took the replies for {} from {}, whose replies are {age}",
            counted(taken.len(), "sample"),
            reused.path.display()
        );
    }
    sent_prompts::copy(reused.folder.path(), &evaluation.out)?;
    replies::add_new(&evaluation.out, taken)
}
