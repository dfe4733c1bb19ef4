//! Joins answers to a release's problems, grades them, and writes the run.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use super::answers::{Answer, Answers};
use super::folder::Folder;
use super::record::{About, Difference, FORMAT, Graded, Identity, NotGraded, Summary, pass_at_1};
use crate::judge::{Batch, Judge, Verdict};
use crate::problem::{Language, Problem, Selection, id_key};
use crate::progress::Progress;
use crate::release::Release;
use crate::util::{counted, some_of};

pub struct Evaluation<'a> {
    pub release: &'a Release,
    pub selection: &'a Selection,
    pub answers: &'a Answers,
    pub model: String,
    pub language: Language,
    pub out: PathBuf,
}

pub fn evaluate(evaluation: Evaluation, judge: &Judge) -> Result<Summary> {
    let Evaluation { release, selection, language, .. } = evaluation;
    let (pairs, not_graded) = join(&evaluation)?;
    release.check_tests(pairs.iter().map(|(problem, _)| *problem))?;
    let interpreter = judge.runtime_name(language)?.to_owned();
    let identity = Identity { format: FORMAT, model: evaluation.model, language };
    let folder = Folder::claim(&evaluation.out, &identity)?;

    let progress = Progress::new("grading", Some(pairs.iter().map(|(_, answer)| answer.samples.len()).sum()));
    // Hard problems time out most, and a time-out that starts last would keep one core busy alone.
    let mut order: Vec<_> = (0..pairs.len()).collect();
    order.sort_by_key(|place| std::cmp::Reverse(pairs[*place].0.difficulty));
    let batches = order.into_iter().map(|place| {
        let (problem, answer) = pairs[place];
        let programs = answer.samples.iter().enumerate().map(|(sample, code)| ((place, sample), code.clone()));
        Ok(Batch { task: release.task(problem), language, programs: programs.collect() })
    });
    let outcomes = Mutex::new(BTreeMap::new());
    judge.grade(batches, |tag, outcome| {
        outcomes.lock().unwrap_or_else(PoisonError::into_inner).insert(tag, outcome.clone());
        progress.advance(1);
        Ok(())
    })?;

    let (mut results, mut differences) = (Vec::new(), Vec::new());
    let (mut verdicts, mut missing_packages) = (BTreeMap::new(), BTreeMap::new());
    for ((place, sample), outcome) in outcomes.into_inner().unwrap_or_else(PoisonError::into_inner) {
        let ((problem, answer), verdict) = (pairs[place], outcome.verdict);
        *verdicts.entry(verdict).or_default() += 1;
        if let Some(package) = outcome.missing_package() {
            *missing_packages.entry(package.to_owned()).or_default() += 1;
        }
        if let Some(passed_in_file) = answer.passed.as_ref().map(|passed| passed[sample])
            && verdict != Verdict::Fault
            && passed_in_file != (verdict == Verdict::Accepted)
        {
            differences.push(Difference { id: problem.id.clone(), sample, verdict, passed_in_file });
        }
        results.push(Graded { id: problem.id.clone(), sample, outcome, answer: answer.samples[sample].clone() });
    }
    let differences = pairs.iter().any(|(_, answer)| answer.passed.is_some()).then_some(differences);
    let (pass_at_1, problems) = pass_at_1(&results);
    let summary = Summary {
        identity,
        release: release.name.clone(),
        release_digest: release.digest.clone(),
        selection: selection.clone(),
        interpreter,
        limits: judge.settings.limits,
        sandbox: judge.sandbox.isolation,
        pass_at_1,
        problems,
        samples: results.len(),
        verdicts,
        faults: results.chunk_by(|a, b| a.id == b.id).filter_map(first_fault).collect(),
        not_graded,
        verdicts_differing: differences.as_ref().map(Vec::len),
        missing_packages,
    };
    let items: Vec<_> = pairs.iter().map(|(problem, _)| About::of(problem)).collect();
    folder.finish(&items, &results, differences.as_deref(), &summary)?;
    Ok(summary)
}

fn first_fault(samples: &[Graded]) -> Option<String> {
    let fault = samples.iter().find(|sample| sample.outcome.verdict == Verdict::Fault)?;
    Some(format!("{} ({})", fault.id, fault.outcome.error.as_deref().unwrap_or_default()))
}

fn join<'a>(evaluation: &Evaluation<'a>) -> Result<(Vec<(&'a Problem, &'a Answer)>, NotGraded)> {
    let Evaluation { release, selection, answers, language, .. } = *evaluation;
    let selected = release.select(selection);
    let examples_only = selected.examples_only.iter().map(|problem| problem.id.clone()).collect();
    let (mut pairs, mut left) = (Vec::new(), NotGraded { examples_only, ..NotGraded::default() });
    for problem in selected.problems {
        match answers.rows.get(&id_key(&problem.id)) {
            _ if language != Language::Python && problem.content.function.is_some() => {
                left.other_language.push(problem.id.clone())
            }
            Some(answer) => pairs.push((problem, answer)),
            None => left.problems_without_answer.push(problem.id.clone()),
        }
    }
    let (held, taken) = (release.by_id(), pairs.iter().map(|(problem, _)| id_key(&problem.id)).collect::<HashSet<_>>());
    for (key, answer) in answers.rows.iter().filter(|(key, _)| !taken.contains(*key)) {
        let list = if held.contains_key(key) {
            &mut left.answers_outside_selection
        } else {
            &mut left.answers_without_problem
        };
        list.push(answer.id.clone());
    }
    if pairs.is_empty() {
        let cause = if left.examples_only.iter().any(|id| answers.rows.contains_key(&id_key(id))) {
            format!(
                "{} with no hidden tests left out; --include-examples-only takes them",
                counted(left.examples_only.len(), "problem")
            )
        } else if left.answers_outside_selection.is_empty() {
            format!("{} holds none of the answers' ids ({})", release.name, some_of(&left.answers_without_problem))
        } else {
            format!("no answer is to a selected problem; {}", release.describe())
        };
        bail!("there is nothing to grade: {cause}");
    }
    Ok((pairs, left))
}
