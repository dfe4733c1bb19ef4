//! Keeps a command that takes fewer items from replacing the results that a run's folder has, and a merge from
//! replacing its replies.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::evaluation::Evaluation;
use super::folder::{Folder, Run};
use super::items::Plan;
use super::record::Identity;
use super::replies;
use super::summary::NotGraded;
use crate::problem::{ItemId, ItemInfo, Selection};
use crate::text::{Setting, counted, some_of};

/// A problem that a newer release has withdrawn or left out is no loss. One that the release does not know is.
pub fn check_plan(evaluation: &Evaluation, plan: &Plan) -> Result<()> {
    let Evaluation { release, out, .. } = evaluation;
    let dropped = dropped(
        earlier_items(evaluation)?,
        plan.items.iter().map(|planned| &planned.info),
    );
    if dropped.is_empty() {
        return Ok(());
    }
    let mut known: HashSet<_> = release.item_infos().map(|info| info.problem).collect();
    known.extend(release.left_out()?.into_iter().map(|problem| problem.id));
    let passed_over = passed_over(&plan.missing, &plan.not_graded);
    let selection = &evaluation.request.selection;
    let is_lost = |item: &&ItemInfo| {
        is_left_out(item, selection, &passed_over) || !known.contains(&item.problem)
    };
    ensure_none_lost(out, &evaluation.identity, dropped.iter().filter(is_lost))
}

/// For a run that was joined from these parts, and is to be written to `out`.
pub fn check_merged(run: &Run, parts: &[PathBuf], out: &Path) -> Result<()> {
    if run.summary.identity.asking.is_some() {
        ensure_same_replies(parts, out, &run.summary.identity)?;
    }
    let passed_over = passed_over(&run.missing, &run.summary.not_graded);
    let dropped = dropped(items_with_results(out), run.items.iter());
    let lost = dropped
        .iter()
        .filter(|item| is_left_out(item, run.selection(), &passed_over));
    ensure_none_lost(out, &run.summary.identity, lost)
}

fn ensure_same_replies(parts: &[PathBuf], out: &Path, identity: &Identity) -> Result<()> {
    let present = replies::text_digests(out)?;
    if present.is_empty() {
        return Ok(());
    }
    // Other settings are the greater obstacle.
    Folder::check(out, identity)?;
    for part in parts {
        let own = replies::text_digests(part)?;
        ensure!(
            own.iter()
                .all(|(key, text)| present.get(key).is_none_or(|earlier| earlier == text)),
            "the run {} would lose its replies to those of {}: name another {}",
            out.display(),
            part.display(),
            Setting("out")
        );
    }
    Ok(())
}

fn items_with_results(folder: &Path) -> Vec<ItemInfo> {
    if !Run::is_finished(folder) {
        return Vec::new();
    }
    Run::items_at(folder).unwrap_or_default()
}

/// An interrupted run that the operator has not named counts with the items that it has replies for. A narrower command
/// would finish it, and the wider one might then start afresh.
fn earlier_items(evaluation: &Evaluation) -> Result<Vec<ItemInfo>> {
    let Evaluation {
        request,
        release,
        out,
        ..
    } = evaluation;
    if request.out.is_some() || request.model().is_none() || Run::is_finished(out) {
        return Ok(items_with_results(out));
    }
    let mut answered = HashSet::new();
    replies::each(out, |saved| answered.extend([saved.id]))?;
    Ok(release
        .item_infos()
        .filter(|item| answered.contains(&item.id))
        .collect())
}

fn dropped<'a>(
    mut earlier: Vec<ItemInfo>,
    taken: impl Iterator<Item = &'a ItemInfo>,
) -> Vec<ItemInfo> {
    let taken: HashSet<_> = taken.map(|item| &item.id).collect();
    earlier.retain(|item| !taken.contains(&item.id));
    earlier
}

/// The items that a run does not take although the release has them and they are selected.
fn passed_over<'a>(missing: &'a [ItemInfo], not_graded: &'a NotGraded) -> HashSet<&'a ItemId> {
    let missing = missing.iter().map(|item| &item.id);
    missing.chain(&not_graded.problems_without_answer).collect()
}

fn is_left_out(item: &ItemInfo, selection: &Selection, passed_over: &HashSet<&ItemId>) -> bool {
    let is_selected =
        selection.has_item(item) && (selection.include_examples_only || !item.examples_only);
    !is_selected || passed_over.contains(&item.id)
}

fn ensure_none_lost<'a>(
    folder: &Path,
    identity: &Identity,
    lost: impl Iterator<Item = &'a ItemInfo>,
) -> Result<()> {
    let lost = Vec::from_iter(lost);
    let ids: Vec<&ItemId> = lost.iter().map(|item| &item.id).collect();
    if ids.is_empty() {
        return Ok(());
    }
    // Other settings are the greater obstacle.
    Folder::check(folder, identity)?;
    let mut advice = format!("name another {}", Setting("out"));
    if lost.iter().any(|item| item.weak_tests) {
        advice = format!("add {}, or {advice}", Setting("include_weak_tests"));
    }
    if identity.asking.is_some() {
        advice += &format!(
            ", where `eval {} {}` takes its replies",
            Setting("reuse"),
            folder.display()
        );
    }
    bail!(
        "the run {} would lose its results for {} that this command does not take ({}): narrow it with `score`, or {advice}",
        folder.display(),
        counted(ids.len(), "item"),
        some_of(&ids)
    )
}
