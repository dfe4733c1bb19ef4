//! Asks for what is missing, grades while it asks, and writes the run.

use std::collections::{BTreeSet, HashSet};
use std::sync::mpsc;

use anyhow::{Result, anyhow};
use serde_json::Value;
use tracing::{info, warn};

use super::folder::{Folder, Run};
use super::plan::{Evaluation, Outcomes, Posed, Sample, Source};
use super::record::{Given, GradedSample, SavedReply};
use super::replies::Log;
use super::summary::{Conditions, NotGraded, Summary, Totals};
use crate::io::progress::{Observer, Step};
use crate::judge::{Judge, Outcome, Submission, Verdict};
use crate::llm::Client;
use crate::problem::Flag;
use crate::scenario::Item;
use crate::text::counted;

/// An item's place, the item, and its answers by sample.
type Ready<'a> = (usize, Item<'a>, Vec<(usize, String)>);

pub fn evaluate(evaluation: &Evaluation, judge: &Judge, observer: Observer) -> Result<Summary> {
    let (mut posed, not_graded) = checked_items(evaluation)?;
    let folder = Folder::claim(&evaluation.out, &evaluation.identity)?;
    warn_of_dropped(evaluation, &posed);
    fill(evaluation, judge, &mut posed, observer)?;
    if wanted(&posed).next().is_some() {
        // No model is paid for answers that could not be judged.
        judge.prove(evaluation.identity.language)?;
    }

    let (ready, batches) = mpsc::channel();
    let mut complete: Vec<_> = (0..posed.len())
        .filter_map(|place| if_complete(&posed, place))
        .collect();
    // Hard problems time out most, and a time-out that starts last would keep one core busy alone.
    complete.sort_by_key(|(place, ..)| std::cmp::Reverse(posed[*place].info.difficulty));
    complete
        .into_iter()
        .for_each(|batch| drop(ready.send(batch)));
    let progress = Step::start(
        observer,
        "grading",
        Some(posed.iter().map(|posed| posed.samples.len()).sum()),
    );
    let mut outcomes = std::thread::scope(|scope| {
        let asking = scope.spawn(|| match (evaluation.source, ready) {
            (Source::Model(client, _), ready) => {
                ask(evaluation, client, &mut posed, &ready, observer)
            }
            _ => Ok(()),
        });
        let outcomes = grade(evaluation, judge, batches.into_iter(), progress);
        let asked = asking.join().map_err(|_| anyhow!("asking crashed"))?;
        outcomes.and_then(|outcomes| asked.map(|()| outcomes))
    })?;

    let (mut items, mut results) = (Vec::new(), Vec::new());
    for (
        place,
        Posed {
            item,
            info,
            samples,
        },
    ) in posed.into_iter().enumerate()
    {
        for (sample, held) in samples.into_iter().enumerate() {
            let (given, outcome) = match (held, outcomes.remove(&(place, sample))) {
                (Sample::Given(given), Some(outcome)) => (given, item.outcome(&outcome)),
                (Sample::Fault(cause), _) => {
                    (Given::default(), Outcome::of(Verdict::Fault, Some(cause)))
                }
                _ => anyhow::bail!("sample {sample} of {} was never graded", info.id),
            };
            let kept = given
                .kept
                .or_else(|| evaluation.was_kept(&info.id, sample, &given, &outcome));
            results.push(GradedSample {
                id: info.id.clone(),
                sample,
                outcome,
                given: Given { kept, ..given },
            });
        }
        items.push(info);
    }
    let conditions = Conditions {
        release: evaluation.release.name.clone(),
        release_digest: evaluation.release.digest.clone(),
        selection: evaluation.selection.clone(),
        answers: evaluation.answers_digest(),
        limit: evaluation.limit,
        cutoff: evaluation.cutoff,
        interpreter: judge.runtime_name(evaluation.identity.language)?.to_owned(),
        limits: judge.settings().limits,
        sandbox: judge.isolation(),
    };
    let adjustments: BTreeSet<_> = results
        .iter()
        .flat_map(|result| result.given.adjustments.clone())
        .collect();
    let summary = Summary {
        identity: evaluation.identity.clone(),
        conditions,
        totals: Totals::of(&items, &results),
        not_graded,
        adjustments: adjustments.into_iter().collect(),
    };
    let run = Run {
        summary,
        items,
        results,
    };
    folder.finish(&run)?;
    Ok(run.summary)
}

/// How many requests the run would make, and the first. Nothing is sent, and no run is written.
pub fn preview(
    evaluation: &Evaluation,
    judge: &Judge,
    observer: Observer,
) -> Result<(usize, Option<Value>)> {
    let mut posed = checked_items(evaluation)?.0;
    Folder::check(&evaluation.out, &evaluation.identity)?;
    fill(evaluation, judge, &mut posed, observer)?;
    let Source::Model(client, _) = evaluation.source else {
        return Ok((0, None));
    };
    Ok((
        wanted(&posed).count(),
        wanted(&posed)
            .next()
            .map(|(_, prompt)| serde_json::json!(client.preview(prompt))),
    ))
}

/// A run's results are those of its last command.
fn warn_of_dropped(evaluation: &Evaluation, posed: &[Posed]) {
    if !Run::is_finished(&evaluation.out) {
        return;
    }
    let taken: HashSet<_> = posed.iter().map(|posed| &posed.info.id).collect();
    let earlier = Run::items_at(&evaluation.out).unwrap_or_default();
    let dropped = earlier
        .iter()
        .filter(|item| !taken.contains(&item.id))
        .count();
    if dropped > 0 {
        warn!(
            "the results in {} lose {} that this command does not take; replies are kept, so the wider command restores them",
            evaluation.out.display(),
            counted(dropped, "item")
        );
    }
}

fn checked_items<'a>(evaluation: &Evaluation<'a>) -> Result<(Vec<Posed<'a>>, NotGraded)> {
    let (posed, not_graded) = evaluation.items()?;
    let is_untested = |posed: &&Posed| matches!(posed.item, Item::Problem(problem) if problem.examples_only && problem.tests.count() == 0);
    if let Some(untested) = posed.iter().find(is_untested) {
        anyhow::bail!(
            "{} has no tests for {}, so it cannot grade programs",
            evaluation.release.name,
            untested.info.id
        );
    }
    evaluation
        .release
        .check_tests(posed.iter().filter_map(|posed| {
            if let Item::Problem(problem) = posed.item {
                Some(problem)
            } else {
                None
            }
        }))?;
    warn_of_several_answers(evaluation, &posed);
    Ok((posed, not_graded))
}

/// Our own releases leave such problems out. A LiveCodeBench file is graded whole, so that scores on it stay comparable.
fn warn_of_several_answers(evaluation: &Evaluation, posed: &[Posed]) {
    let mut ids = Vec::new();
    for posed in posed {
        if let Item::Problem(problem) = posed.item
            && problem.content.flags.contains(&Flag::SeveralAnswers)
        {
            ids.push(problem.id.as_str());
        }
    }
    if !ids.is_empty() {
        warn!(
            "{} of {} may have several right answers, of which only one is accepted, so right programs can fail: {}. An erratum can name a checker",
            counted(ids.len(), "problem"),
            evaluation.release.name,
            ids.join(", ")
        );
    }
}

/// Repair first grades the earlier programs again, so that it goes by this release's tests.
fn fill<'a>(
    evaluation: &Evaluation<'a>,
    judge: &Judge,
    posed: &mut [Posed<'a>],
    observer: Observer,
) -> Result<()> {
    let earlier = posed.iter().enumerate().filter_map(|(place, posed)| {
        Some((
            place,
            posed.item,
            evaluation
                .earlier_programs(posed)?
                .into_iter()
                .enumerate()
                .collect(),
        ))
    });
    let before = match evaluation.earlier {
        Some(_) => grade(
            evaluation,
            judge,
            earlier,
            Step::start(observer, "regrading", None),
        )?,
        None => Outcomes::new(),
    };
    evaluation.fill(posed, &before)
}

fn wanted<'p>(
    posed: &'p [Posed],
) -> impl Iterator<Item = ((usize, usize), &'p std::sync::Arc<str>)> {
    let samples = posed.iter().enumerate().flat_map(|(place, posed)| {
        posed
            .samples
            .iter()
            .enumerate()
            .map(move |(sample, held)| ((place, sample), held))
    });
    samples.filter_map(|(tag, held)| {
        if let Sample::Wanted { prompt, .. } = held {
            Some((tag, prompt))
        } else {
            None
        }
    })
}

/// An item goes to the judge with all of its samples, so that its tests are read once.
fn if_complete<'a>(posed: &[Posed<'a>], place: usize) -> Option<Ready<'a>> {
    let Posed { item, samples, .. } = &posed[place];
    let given = samples.iter().enumerate().filter_map(|(sample, held)| {
        if let Sample::Given(given) = held {
            Some((sample, given.answer.clone()))
        } else {
            None
        }
    });
    wanted(&posed[place..=place])
        .next()
        .is_none()
        .then(|| (place, *item, given.collect()))
}

fn ask<'a>(
    evaluation: &Evaluation,
    client: &Client,
    posed: &mut [Posed<'a>],
    ready: &mpsc::Sender<Ready<'a>>,
    observer: Observer,
) -> Result<()> {
    let prompts: Vec<_> = wanted(posed)
        .map(|(tag, prompt)| (tag, prompt.clone()))
        .collect();
    info!(
        "{}: {} to make",
        evaluation.identity.model,
        counted(prompts.len(), "request")
    );
    if posed
        .iter()
        .flat_map(|posed| &posed.samples)
        .any(|sample| matches!(sample, Sample::Given(given) if given.asked.is_some()))
    {
        client.mark_as_working();
    }
    let (mut log, mut progress) = (
        Log::open(&evaluation.out)?,
        Step::start(observer, "asking", Some(prompts.len())),
    );
    client.ask_all(
        prompts
            .into_iter()
            .map(|(tag, prompt)| (tag, prompt.to_string())),
        |(place, sample), reply| {
            let Posed {
                item,
                info,
                samples,
            } = &mut posed[place];
            samples[sample] = match (reply, &samples[sample]) {
                (Ok(reply), Sample::Wanted { asked, .. }) => {
                    let kept = SavedReply {
                        id: info.id.clone(),
                        sample,
                        asked: asked.clone(),
                        reply,
                    };
                    log.add(&kept)?;
                    Sample::Given(evaluation.given(*item, &kept))
                }
                (reply, _) => Sample::Fault(reply.err().unwrap_or_default()),
            };
            progress.advance();
            if_complete(posed, place).map_or(Ok(()), |batch| {
                ready
                    .send(batch)
                    .map_err(|_| anyhow!("the judge has stopped"))
            })
        },
    )
}

fn grade<'a>(
    evaluation: &Evaluation<'a>,
    judge: &Judge,
    ready: impl Iterator<Item = Ready<'a>> + Send,
    progress: Step,
) -> Result<Outcomes> {
    let (mut progress, mut batch, mut outcomes) = (progress, judge.batch(), Outcomes::new());
    for (place, item, answers) in ready {
        let programs = answers
            .into_iter()
            .map(|(sample, answer)| ((place, sample), item.program(&answer)))
            .collect();
        batch.submit(Submission {
            task: item.task(evaluation.release).into(),
            language: evaluation.identity.language,
            limits: judge.settings().limits,
            programs,
        });
        while let Some((tag, outcome)) = batch.ready() {
            outcomes.insert(tag, outcome?);
            progress.advance();
        }
    }
    while let Some((tag, outcome)) = batch.wait() {
        outcomes.insert(tag, outcome?);
        progress.advance();
    }
    Ok(outcomes)
}
