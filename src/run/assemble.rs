//! Makes a finished [`Run`] of the planned samples and their outcomes.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::evaluation::Evaluation;
use super::folder::Run;
use super::from_file;
use super::grader::{Outcomes, Position};
use super::items::Plan;
use super::record::GradedSample;
use super::samples::Sample;
use super::summary::{Conditions, OwnTimeLimits, Summary, Totals};
use crate::judge::{Judge, Outcome, Verdict};

/// Puts each sample together with its outcome, and sums them up.
pub fn assemble(
    evaluation: &Evaluation,
    judge: &Judge,
    plan: Plan,
    outcomes: Outcomes,
) -> Result<Run> {
    let mut items = Vec::new();
    let mut results = Vec::new();
    for (item, mut planned) in plan.items.into_iter().enumerate() {
        for (sample, state) in std::mem::take(&mut planned.samples).into_iter().enumerate() {
            let (mut answer, outcome) = match (state, outcomes.get(&Position { item, sample })) {
                (Sample::Answered(answer), Some(outcome)) => {
                    (answer, planned.item.outcome(outcome))
                }
                (Sample::Fault { cause, answer }, _) => {
                    (answer, Outcome::of(Verdict::Fault, Some(cause)))
                }
                _ => bail!("sample {sample} of {} was never graded", planned.info.id),
            };
            if answer.kept.is_none() {
                answer.kept = from_file::was_kept(evaluation, &planned, sample, &answer, &outcome);
            }
            results.push(GradedSample {
                id: planned.info.id.clone(),
                sample,
                outcome,
                answer,
            });
        }
        items.push(planned.info);
    }

    let addresses = results
        .iter()
        .filter_map(|result| result.answer.address.clone())
        .collect();
    let adjustments: BTreeSet<String> = results
        .iter()
        .flat_map(|result| result.answer.adjustments.clone())
        .collect();
    let summary = Summary {
        identity: evaluation.identity.clone(),
        conditions: conditions(evaluation, judge)?,
        totals: Totals::default(),
        price: evaluation.price,
        cost: None,
        spent: None,
        not_graded: plan.not_graded,
        adjustments: adjustments.into_iter().collect(),
        addresses,
        generator: evaluation.generator(),
        inherited: evaluation.inherited(),
        missing: Some(plan.missing.len()),
        doubts: Vec::new(),
        results_digest: None,
    };
    let mut run = Run {
        summary,
        items,
        results,
        missing: plan.missing,
        release_path: evaluation.release_path(),
    };
    run.sum_up();
    Ok(run)
}

fn conditions(evaluation: &Evaluation, judge: &Judge) -> Result<Conditions> {
    let request = evaluation.request;
    let mut languages = evaluation.languages();
    let interpreter = judge.runtime_names(&languages)?;
    if languages == [evaluation.identity.language] {
        languages.clear();
    }
    Ok(Conditions {
        release: evaluation.release.name.clone(),
        release_digest: evaluation.release.digest.clone(),
        selection: request.selection.clone(),
        answers: evaluation.answers_digest(),
        limit: request.limit,
        only_problems: request.only_problems.clone(),
        cutoff: evaluation.cutoff,
        languages,
        interpreter,
        limits: request.judging.limits,
        own_time_limits: request
            .uses_own_time_limits(&evaluation.release)
            .then(|| OwnTimeLimits {
                host_scale: judge.time_rule().host_scale,
                has_fixed_wall_limit: request.judging.given.wall,
            }),
        all_tests: request.all_tests,
        sandbox: judge.isolation(),
    })
}
