//! Carries out a run: asks the model for what is missing, grades while it asks, and writes the results.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::assemble::assemble;
use super::evaluation::{Evaluation, Source};
use super::grader::{Grader, Outcomes, Position};
use super::items::{self, PlannedItem};
use super::request::Request;
use super::summary::Summary;
use super::{asking, from_file, replies, samples};
use crate::config::Home;
use crate::io::progress::{Observer, Step};
use crate::judge::Judge;

/// A run that has been written.
pub struct Finished {
    pub summary: Summary,
    pub folder: PathBuf,
}

/// Replies are saved as they arrive, so after an error the same request goes on where it stopped.
pub fn evaluate(home: &Home, request: &Request, observer: Observer) -> Result<Finished> {
    let (evaluation, judge) = open_with_judge(home, request)?;
    let mut plan = items::choose(&evaluation)?;
    items::check_tests(&evaluation, &plan.items)?;
    let folder = evaluation.claim_folder(&plan)?;
    plan_samples(&evaluation, &judge, &mut plan.items, observer)?;

    let outcomes = ask_and_grade(&evaluation, &judge, &mut plan.items, observer)?;
    let file_replies = from_file::replies(&evaluation, &plan.items);
    let mut run = assemble(&evaluation, &judge, plan, outcomes)?;
    if !file_replies.is_empty() {
        replies::add_new(&evaluation.out, file_replies)?;
    }
    if let Some(price) = &evaluation.price {
        run.summary.spent = replies::usage(&evaluation.out)?.cost(price);
    }
    folder.finish(&run)?;
    Ok(Finished {
        summary: run.summary,
        folder: evaluation.out.clone(),
    })
}

/// Finding the sandbox and the toolchain takes about as long as reading the inputs, so the two go on side by side.
pub fn open_with_judge<'a>(home: &Home, request: &'a Request) -> Result<(Evaluation<'a>, Judge)> {
    let settings = request.judge_settings();
    let language = request.style.language;
    std::thread::scope(|scope| {
        let starting =
            scope.spawn(move || Judge::ready_for(settings, language).inspect(Judge::warm_up));
        let evaluation = Evaluation::open(home, request)?;
        let judge = starting
            .join()
            .ok()
            .context("the judge crashed as it started")??;
        judge.runtime_names(&evaluation.languages())?;
        Ok((evaluation, judge))
    })
}

/// Repair first grades the earlier programs again, so that it goes by this release's tests.
pub fn plan_samples(
    evaluation: &Evaluation,
    judge: &Judge,
    items: &mut [PlannedItem],
    observer: Observer,
) -> Result<()> {
    let mut earlier_outcomes = Outcomes::new();
    if evaluation.earlier.is_some() {
        let mut grader =
            Grader::for_evaluation(evaluation, judge, Step::start(observer, "regrading", None));
        for (item, planned) in items.iter().enumerate() {
            let programs = samples::earlier_programs(evaluation, planned);
            let placed = programs.iter().enumerate().map(|(sample, program)| {
                (
                    Position { item, sample },
                    None,
                    program.as_deref().unwrap_or_default(),
                )
            });
            grader.submit(planned.item, placed);
        }
        earlier_outcomes = grader.finish()?;
    }
    samples::plan(evaluation, items, &earlier_outcomes)
}

fn ask_and_grade<'run>(
    evaluation: &'run Evaluation,
    judge: &'run Judge,
    items: &mut [PlannedItem<'run>],
    observer: Observer<'run>,
) -> Result<Outcomes> {
    let unasked = asking::unasked_samples(items);
    if !unasked.is_empty() {
        // No model is paid for answers that could not be judged.
        judge.prove(evaluation.identity.language)?;
    }
    let total = items.iter().map(|planned| planned.samples.len()).sum();
    let mut grader = Grader::for_evaluation(
        evaluation,
        judge,
        Step::start(observer, "grading", Some(total)),
    )
    .with_all_tests(evaluation.request.all_tests);

    // Hard problems time out most, and a time-out that starts last would keep one core busy alone.
    let mut hardest_first: Vec<usize> = (0..items.len()).collect();
    hardest_first.sort_by_key(|index| std::cmp::Reverse(items[*index].info.difficulty));
    for index in hardest_first {
        grader.submit_if_complete(index, &items[index]);
    }
    if let Source::Model { client, .. } = &evaluation.source {
        asking::ask(evaluation, client, unasked, items, &mut grader, observer)?;
    }
    grader.finish()
}
