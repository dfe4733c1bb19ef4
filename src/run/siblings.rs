//! Borrows replies from a run's siblings: the runs in the home that differ from it only in their number of samples, in
//! having a lower cap on tokens, or in the run that they repair. A repair is used again only for the same program.

use std::collections::HashSet;

use anyhow::{Result, bail};
use tracing::info;

use super::batch_ledger::Ledger;
use super::evaluation::Evaluation;
use super::record::SavedReply;
use super::replies::{self, ReplyKey};
use super::sent_prompts;
use crate::text::counted;

/// Hands over each reply that the run has a place for, and has none as good as. One that is outgrown is handed over too,
/// so that its sample counts as asked again.
pub fn each_to_borrow(
    evaluation: &Evaluation,
    mut each: impl FnMut(&SavedReply) -> Result<()>,
) -> Result<()> {
    let Some(asking) = &evaluation.identity.asking else {
        return Ok(());
    };
    if evaluation.siblings.is_empty() {
        return Ok(());
    }
    let mut is_usable = replies::read(&evaluation.out, |saved| Some(!asking.has_outgrown(saved)))?;
    for key in Ledger::open(&evaluation.out)?.outstanding() {
        is_usable.insert(key.clone(), true);
    }
    for sibling in &evaluation.siblings {
        let mut outcome = Ok(());
        replies::each(sibling, |saved| {
            let key = ReplyKey::of(&saved);
            let usable = !asking.has_outgrown(&saved);
            let has_place = saved.fault.is_none() && asking.n.is_none_or(|n| saved.sample < n);
            let is_better = is_usable.get(&key).is_none_or(|present| usable && !present);
            if has_place && is_better && outcome.is_ok() {
                is_usable.insert(key, usable);
                outcome = each(&saved);
            }
        })?;
        outcome?;
    }
    Ok(())
}

/// Copies those replies into the run's folder, which must be locked.
pub fn borrow_replies(evaluation: &Evaluation) -> Result<()> {
    if evaluation.siblings.is_empty() {
        return Ok(());
    }
    for sibling in &evaluation.siblings {
        sent_prompts::copy(sibling, &evaluation.out)?;
    }
    let mut log = replies::open_log(&evaluation.out)?;
    let mut count = 0;
    each_to_borrow(evaluation, |saved| {
        count += 1;
        log.add(saved)
    })?;
    if count > 0 {
        info!(
            "took the replies for {} from other runs of the model in the home",
            counted(count, "sample")
        );
    }
    Ok(())
}

/// Fails if a sibling is waiting for a batch that answers one of these requests.
pub fn ensure_none_in_batches<'a>(
    evaluation: &Evaluation,
    wanted: impl Iterator<Item = &'a ReplyKey>,
) -> Result<()> {
    let wanted: HashSet<&ReplyKey> = wanted.collect();
    for sibling in &evaluation.siblings {
        if Ledger::open(sibling)?
            .outstanding()
            .any(|key| wanted.contains(key))
        {
            bail!(
                "the run {} has a batch under way with some of the same requests: run its own `eval` command first, which collects that",
                sibling.display()
            );
        }
    }
    Ok(())
}
