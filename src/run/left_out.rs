//! Says why a run does not take an item of its release.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::Serialize;

use super::evaluation::Evaluation;
use super::items::Plan;
use super::request::Request;
use super::summary::NotGraded;
use crate::problem::{ItemId, ItemInfo, Selection};
use crate::text::Setting;

/// The items that are left out for one reason.
#[derive(Serialize)]
pub struct LeftOut {
    pub reason: String,
    pub count: usize,
    pub ids: Vec<ItemId>,
}

/// Every item of the release that the plan does not take, and every problem that was kept out of the release.
pub fn list(evaluation: &Evaluation, plan: &Plan) -> Result<Vec<LeftOut>> {
    let Evaluation {
        release, request, ..
    } = evaluation;
    let taken: HashSet<&ItemId> = plan.items.iter().map(|planned| &planned.info.id).collect();
    let mut by_reason: BTreeMap<String, Vec<ItemId>> = BTreeMap::new();
    for info in release.items(request.scenario, &Selection::everything()) {
        if !taken.contains(&info.id) {
            let reason = reason(request, &plan.not_graded, &info);
            by_reason.entry(reason).or_default().push(info.id);
        }
    }
    for problem in release.left_out()? {
        let reason = format!("kept out of the release as {}", problem.reason);
        by_reason.entry(reason).or_default().push(problem.id);
    }
    for id in &plan.not_graded.prompts_without_problem {
        let reason = format!(
            "in the file of {}, but not in the release",
            Setting("messages")
        );
        by_reason.entry(reason).or_default().push(id.clone());
    }

    let groups = by_reason.into_iter().map(|(reason, ids)| LeftOut {
        reason,
        count: ids.len(),
        ids,
    });
    Ok(groups.collect())
}

/// The first reason that applies to an item which is not taken.
pub fn reason(request: &Request, not_graded: &NotGraded, info: &ItemInfo) -> String {
    if let Some(setting) = excluding_setting(&request.selection, info) {
        return format!("not selected by {setting}");
    }
    let id = &info.id;
    if not_graded.examples_only.contains(id) {
        format!("no hidden tests (see {})", Setting("include_examples_only"))
    } else if not_graded.weak_tests.contains(id) {
        format!("weak tests (see {})", Setting("include_weak_tests"))
    } else if not_graded.other_language.contains(id) {
        "it asks for a function, which has no form in the language".to_owned()
    } else if not_graded.problems_without_prompt.contains(id) {
        format!("not in the file of {}", Setting("messages"))
    } else if not_graded.contradicted.contains_key(id) {
        "the answers contradict the release".to_owned()
    } else if not_graded.problems_without_answer.contains(id) {
        "no answer or program to start from".to_owned()
    } else if request.names_only_others(info) {
        format!("not named by {}", Setting("problem"))
    } else if request.shard.is_some_and(|shard| !shard.has(&info.problem)) {
        format!("in another {}", Setting("shard"))
    } else {
        format!("beyond {}", Setting("limit"))
    }
}

fn excluding_setting(selection: &Selection, info: &ItemInfo) -> Option<Setting> {
    let day = info.date.date_naive();
    if selection.since.is_some_and(|since| day < since) {
        Some(Setting("since"))
    } else if selection.until.is_some_and(|until| day > until) {
        Some(Setting("until"))
    } else if !selection.has_platform(info.platform) {
        Some(Setting("platform"))
    } else if !selection.has_contest(&info.contest) {
        Some(Setting("contest"))
    } else if !selection.has(info.platform, &info.contest, info.date, info.difficulty) {
        Some(Setting("difficulty"))
    } else if selection.exclude_model_tests && info.model_tests {
        Some(Setting("exclude_model_tests"))
    } else {
        None
    }
}
