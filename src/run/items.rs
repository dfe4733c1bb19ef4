//! Chooses the items that a run takes, and accounts for those that it does not.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use tracing::warn;

use super::evaluation::Evaluation;
use super::left_out;
use super::prompts::Prompts;
use super::samples::Sample;
use super::summary::NotGraded;
use crate::problem::{Flag, ItemId, ItemInfo, Problem, Selection};
use crate::release::answers::Answers;
use crate::scenario::Item;
use crate::text::{Setting, counted, some_of};

pub struct PlannedItem<'a> {
    pub item: Item<'a>,
    pub info: ItemInfo,
    /// Empty until the samples are planned.
    pub samples: Vec<Sample>,
}

pub struct Plan<'a> {
    /// In order of id.
    pub items: Vec<PlannedItem<'a>>,
    /// The selected items that the run does not take, in order of id.
    pub missing: Vec<ItemInfo>,
    pub not_graded: NotGraded,
}

/// Fails if the whole run would take nothing. One shard of it may be empty.
pub fn choose<'a>(evaluation: &'a Evaluation) -> Result<Plan<'a>> {
    evaluation
        .release
        .check_contests(&evaluation.request.selection)?;
    let request = evaluation.request;
    let given = evaluation.given_answers();
    // Answers from one of our own runs say what that run selected, and are not expected to cover more.
    let asked_for = match evaluation.inherited() {
        Some(inherited) => inherited.selection,
        None => request.selection.clone(),
    };
    let prompts = evaluation.source.prompts();
    let mut not_graded = NotGraded::default();
    let mut items = Vec::new();
    let mut missing = Vec::new();
    for item in selected(evaluation, &mut not_graded) {
        let info = item.info();
        if !evaluation.can_answer(item, &info.id) {
            not_graded.other_language.push(info.id.clone());
            // Otherwise a file could shed a problem by naming a language that cannot answer it.
            if item.can_be_asked_in(request.style.language) {
                missing.push(info);
            }
        } else if let Some(cause) = contradiction(&given, &info.id) {
            not_graded
                .contradicted
                .insert(info.id.clone(), cause.to_owned());
            missing.push(info);
        } else if prompts.is_some_and(|prompts| !prompts.has(&info.id)) {
            not_graded.problems_without_prompt.push(info.id.clone());
            missing.push(info);
        } else if !is_answered(&given, &info.id) {
            not_graded.problems_without_answer.push(info.id.clone());
            if asked_for.has_item(&info) {
                missing.push(info);
            }
        } else {
            items.push(PlannedItem {
                item,
                info,
                samples: Vec::new(),
            });
        }
    }
    items.sort_by(|a, b| a.info.id.cmp(&b.info.id));
    if !request.only_problems.is_empty() {
        check_named_problems(evaluation, &items, &not_graded)?;
        let others = items.extract_if(.., |planned| request.names_only_others(&planned.info));
        missing.extend(others.map(|planned| planned.info));
    }
    if let Some(limit) = request.limit {
        let over_limit = items.split_off(limit.min(items.len()));
        missing.extend(over_limit.into_iter().map(|planned| planned.info));
    }

    let in_release = ids_in_release(evaluation);
    if let Some(answers) = given.first() {
        account_for_unused_answers(answers, &items, &in_release, &mut not_graded);
    }
    if let Some(Prompts::File(rows)) = prompts {
        let unknown = rows.keys().filter(|id| !in_release.contains(id));
        not_graded.prompts_without_problem = unknown.cloned().collect();
    }
    if items.is_empty() {
        bail!(
            "there is nothing to grade: {}",
            why_nothing_is_taken(evaluation, &in_release, &not_graded)
        );
    }
    // The shard is taken last, so that the parts together are exactly the whole run.
    if let Some(shard) = request.shard {
        let of_other_shards = items.extract_if(.., |planned| !shard.has(&planned.info.problem));
        missing.extend(of_other_shards.map(|planned| planned.info));
    }
    missing.sort_by(|a, b| a.id.cmp(&b.id));

    let all = evaluation
        .release
        .items(request.scenario, &Selection::default());
    if let Some(newest) = all.iter().map(|item| item.date.date_naive()).max() {
        request.selection.warn_if_it_ends_long_after(newest);
    }
    Ok(Plan {
        items,
        missing,
        not_graded,
    })
}

/// Fails on a problem that was asked for by name and cannot be taken.
fn check_named_problems(
    evaluation: &Evaluation,
    items: &[PlannedItem],
    not_graded: &NotGraded,
) -> Result<()> {
    let Evaluation {
        release, request, ..
    } = evaluation;
    let in_release = release.items(request.scenario, &Selection::everything());
    for name in &request.only_problems {
        if items.iter().any(|planned| planned.info.goes_by(name)) {
            continue;
        }
        let Some(info) = in_release.iter().find(|info| info.goes_by(name)) else {
            if let Some(problem) = release
                .left_out()?
                .iter()
                .find(|problem| problem.id == *name)
            {
                bail!(
                    "{name} is kept out of {} as {}: {}",
                    release.name,
                    problem.reason,
                    problem.detail
                );
            }
            bail!("{} has no {name} for {}", release.name, request.scenario);
        };
        bail!(
            "{name} is left out: {}",
            left_out::reason(request, not_graded, info)
        );
    }
    Ok(())
}

fn contradiction<'a>(given: &[&'a Answers], id: &ItemId) -> Option<&'a str> {
    let cause = given
        .iter()
        .find_map(|answers| answers.contradicted.get(id));
    cause.map(String::as_str)
}

fn selected<'a>(evaluation: &'a Evaluation, not_graded: &mut NotGraded) -> Vec<Item<'a>> {
    let Evaluation {
        release, request, ..
    } = evaluation;
    if !request.scenario.asks_for_programs() {
        let questions = release.select_questions(request.scenario, &request.selection);
        return questions.into_iter().map(Item::Question).collect();
    }
    let selected = release.select(&request.selection);
    not_graded.examples_only = selected
        .examples_only
        .iter()
        .map(|problem| problem.id.clone())
        .collect();
    not_graded.weak_tests = selected
        .weak
        .iter()
        .map(|problem| problem.id.clone())
        .collect();
    selected.problems.into_iter().map(Item::Problem).collect()
}

/// The ids of all that the release has for the scenario, whatever the selection.
fn ids_in_release(evaluation: &Evaluation) -> HashSet<ItemId> {
    let items = evaluation
        .release
        .items(evaluation.request.scenario, &Selection::everything());
    items.into_iter().map(|item| item.id).collect()
}

fn is_answered(given: &[&Answers], id: &ItemId) -> bool {
    given.iter().all(|answers| answers.rows.contains_key(id))
}

fn account_for_unused_answers(
    answers: &Answers,
    items: &[PlannedItem],
    in_release: &HashSet<ItemId>,
    not_graded: &mut NotGraded,
) {
    let taken: HashSet<_> = items.iter().map(|planned| &planned.info.id).collect();
    for id in answers.rows.keys().filter(|id| !taken.contains(id)) {
        if in_release.contains(id) {
            not_graded.answers_outside_selection.push(id.clone());
        } else {
            not_graded.answers_without_problem.push(id.clone());
        }
    }
}

fn why_nothing_is_taken(
    evaluation: &Evaluation,
    in_release: &HashSet<ItemId>,
    not_graded: &NotGraded,
) -> String {
    let release = &evaluation.release;
    let given = evaluation.given_answers();
    if in_release.is_empty() {
        format!(
            "{} has no items for {}",
            release.name, evaluation.request.scenario
        )
    } else if !not_graded.problems_without_prompt.is_empty() {
        format!(
            "the file of {} has none of the selected ids ({})",
            Setting("messages"),
            some_of(&not_graded.problems_without_prompt)
        )
    } else if let Some((id, cause)) = not_graded.contradicted.first_key_value() {
        format!(
            "the answers for {} contradict {}, such as those for {id}: {cause}",
            counted(not_graded.contradicted.len(), "item"),
            release.name
        )
    } else if not_graded
        .examples_only
        .iter()
        .any(|id| is_answered(&given, id))
    {
        format!(
            "{} with no hidden tests left out; {} takes them",
            counted(not_graded.examples_only.len(), "problem"),
            Setting("include_examples_only")
        )
    } else if not_graded
        .weak_tests
        .iter()
        .any(|id| is_answered(&given, id))
    {
        format!(
            "{} with weak tests left out; {} takes them",
            counted(not_graded.weak_tests.len(), "problem"),
            Setting("include_weak_tests")
        )
    } else if not_graded.answers_outside_selection.is_empty() && !given.is_empty() {
        format!(
            "{} holds none of the answers' ids ({})",
            release.name,
            some_of(&not_graded.answers_without_problem)
        )
    } else {
        format!(
            "the selection takes no item that can be answered; {}",
            release.describe()
        )
    }
}

/// Fails if a problem's tests are missing or damaged, before any model is paid for answering it.
pub fn check_tests(evaluation: &Evaluation, items: &[PlannedItem]) -> Result<()> {
    let release = &evaluation.release;
    let problems: Vec<&Problem> = items
        .iter()
        .filter_map(|planned| planned.item.problem())
        .collect();
    for problem in &problems {
        let has_no_tests = problem.examples_only && problem.tests.count() == 0;
        ensure!(
            !has_no_tests,
            "{} has no tests for {}, so it cannot grade programs",
            release.name,
            problem.id
        );
    }
    release.check_tests(problems.iter().copied())?;

    // Our own releases leave such problems out. A LiveCodeBench file is graded whole, so it may have some.
    let flagged = problems
        .iter()
        .filter(|problem| problem.content.flags.contains(&Flag::SeveralAnswers));
    let ids: Vec<&str> = flagged.map(|problem| problem.id.as_str()).collect();
    if !ids.is_empty() {
        warn!(
            "{} of {} may have several right answers, of which only one is accepted, so right programs can fail: {}. An erratum can name a checker",
            counted(ids.len(), "problem"),
            release.name,
            ids.join(", ")
        );
    }
    Ok(())
}
