//! Checks all that a run's score rests on, apart from its verdicts: that it has the release's items with their true
//! dates, leaves out none in silence, and has every sample.

use std::collections::{HashMap, HashSet};

use super::folder::Run;
use super::record::Identity;
use crate::problem::{ItemId, ItemInfo};
use crate::release::Release;
use crate::scenario::Item;
use crate::text::{changed_fields, counted, some_of};

/// Says in words what is wrong with the run. `recorded` is what its `run.json` says.
pub fn objections(
    run: &Run,
    recorded: &Identity,
    release: &Release,
    released: &HashMap<&ItemId, Item>,
) -> Vec<String> {
    let mut objections = Vec::from_iter(run.disagreement());
    let changes = changed_fields(recorded, &run.summary.identity);
    if !changes.is_empty() {
        objections.push(format!(
            "its summary has other settings than its run.json ({})",
            changes.join("; ")
        ));
    }

    let mut listed = HashSet::new();
    for info in run.items.iter().chain(&run.missing) {
        let id = &info.id;
        match released.get(id) {
            _ if !listed.insert(id) => objections.push(format!("{id} is listed twice")),
            None => objections.push(format!("{id} is not in the release")),
            Some(item) => {
                let changes = misstatements(run, info, item.info());
                if !changes.is_empty() {
                    objections.push(format!(
                        "{id} is not as the release has it ({})",
                        changes.join("; ")
                    ));
                }
            }
        }
    }
    let dropped = dropped_items(run, release, released, &listed);
    if !dropped.is_empty() {
        objections.push(format!(
            "it leaves out {} of its selection without saying so: {}",
            counted(dropped.len(), "item"),
            some_of(&dropped)
        ));
    }

    let asked_for = run.summary.identity.samples();
    for (info, samples) in run.by_item() {
        let count = asked_for.unwrap_or(samples.len());
        if !samples.iter().map(|sample| sample.sample).eq(0..count) {
            objections.push(format!(
                "{} does not have each of {} once",
                info.id,
                counted(count, "sample")
            ));
        }
    }
    objections
}

fn misstatements(run: &Run, stated: &ItemInfo, mut true_info: ItemInfo) -> Vec<String> {
    // A run that does not record its missing items is older than this field too.
    if run.summary.missing.is_none() {
        true_info.examples_only = stated.examples_only;
    }
    changed_fields(&true_info, stated)
}

/// The selected items that the run neither has nor admits to lacking.
fn dropped_items(
    run: &Run,
    release: &Release,
    released: &HashMap<&ItemId, Item>,
    listed: &HashSet<&ItemId>,
) -> Vec<ItemId> {
    let summary = &run.summary;
    // An older run has no list of missing items. It admits to them in other ways, which also keep it from being ranked.
    let is_older_run = summary.missing.is_none();
    if is_older_run && run.why_partial().is_some() {
        return Vec::new();
    }
    let is_admitted = |id: &ItemId| {
        listed.contains(id)
            || (is_older_run && summary.not_graded.problems_without_answer.contains(id))
    };
    let mut dropped = Vec::new();
    for info in release.items(summary.identity.scenario, run.selection()) {
        let can_be_asked = released
            .get(&info.id)
            .is_some_and(|item| item.can_be_asked_in(summary.identity.language));
        if can_be_asked && !is_admitted(&info.id) {
            dropped.push(info.id);
        }
    }
    dropped
}
