//! Reads the answers that a request names, from a file or from the folder of an earlier run.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use tracing::warn;

use super::folder::Run;
use super::record::GradedSample;
use super::replies::{self, ReplyKey};
use super::request::Request;
use crate::problem::Scenario;
use crate::release::answers::{AnswerFile, Answers, SubmittedSample};
use crate::release::{Release, runner};
use crate::text::Setting;

/// The answers to grade. With `extract`, each is to be found anew in its whole reply.
pub fn answers(
    path: &Path,
    extract: bool,
    release: &Release,
    request: &Request,
) -> Result<Answers> {
    let mut answers = if path.is_dir() {
        let run = open_run(path, request.scenario, release)?;
        let replies = replies::read(path, |saved| Some(saved.reply.text.clone()))?;
        answers_of_run(&run, replies)
    } else {
        AnswerFile::read(path, request.scenario, extract)?.match_to(release, &request.selection)?
    };
    if extract {
        answers.forget_extracted();
    }
    answers.assume_language(request.style.language);
    check_provenance(&answers, release, request, path)?;
    Ok(answers)
}

/// The programs that repair starts from. A run's replies may be very large, and are not needed for this.
pub fn programs_to_repair(path: &Path, release: &Release, request: &Request) -> Result<Answers> {
    let scenario = Scenario::Generation;
    let mut programs = if path.is_dir() {
        answers_of_run(&open_run(path, scenario, release)?, HashMap::new())
    } else {
        AnswerFile::read(path, scenario, false)?.match_to(release, &request.selection)?
    };
    check_provenance(&programs, release, request, path)?;
    let language = request.style.language;
    programs.assume_language(language);
    if let Some(other) = programs
        .languages(language)
        .into_iter()
        .find(|used| *used != language)
    {
        bail!(
            "{} has programs in {other}, and a repair is asked for in one language, here {language}",
            path.display()
        );
    }
    Ok(programs)
}

fn check_provenance(
    answers: &Answers,
    release: &Release,
    request: &Request,
    path: &Path,
) -> Result<()> {
    let Some(provenance) = &answers.provenance else {
        return Ok(());
    };
    let language = request.style.language;
    if let Some(own) = provenance.language {
        ensure!(
            own == language,
            "{} is a run of {} in {own}, not in {language}: add {} {own}",
            path.display(),
            provenance.scenario,
            Setting("language")
        );
    }
    if let (Some(name), Some(digest)) = (&provenance.release, &provenance.release_digest)
        && *digest != release.digest
    {
        warn!(
            "the answers in {} were made for the release {name} (digest {digest:.12}), and are graded on {} (digest {:.12}), whose problems or tests differ",
            path.display(),
            release.name,
            release.digest
        );
    }
    Ok(())
}

/// Fails unless the run's answers can be taken for this scenario and release.
fn open_run(path: &Path, scenario: Scenario, release: &Release) -> Result<Run> {
    let run = Run::open(path)?;
    let own = &run.summary.identity;
    ensure!(
        own.scenario == scenario,
        "{} is a run of {} in {}, not of {scenario}",
        path.display(),
        own.scenario,
        own.language
    );
    // LiveCodeBench numbers its execution items by position, so another release may give the same id to another item.
    let has_positional_ids = run.items.iter().any(|item| runner::is_positional(&item.id));
    ensure!(
        !has_positional_ids || run.summary.conditions.release_digest == release.digest,
        "{} was graded on another release, {}, where ids such as sample_0 may name other items: give its `run export` instead, whose code and input can be checked",
        path.display(),
        run.summary.conditions.release
    );
    Ok(run)
}

fn answers_of_run(run: &Run, mut replies: HashMap<ReplyKey, String>) -> Answers {
    let mut answers = Answers {
        provenance: Some(run.provenance()),
        ..Answers::default()
    };
    for sample in &run.results {
        let reply = ReplyKey::of_sample(sample).and_then(|key| replies.remove(&key));
        let samples = answers.rows.entry(sample.id.clone()).or_default();
        samples.push(submitted_sample(sample, reply));
    }
    answers
}

fn submitted_sample(sample: &GradedSample, reply: Option<String>) -> SubmittedSample {
    let answer = &sample.answer;
    // A sample that the judge failed on has an answer, and gets another try.
    if sample.passed().is_none() && answer.text.is_empty() {
        return SubmittedSample::fault();
    }
    SubmittedSample {
        extracted: Some(answer.text.clone()),
        language: answer.language,
        reply,
        cut_off: answer.cut_off,
        passed: sample.passed(),
        kept: answer.kept,
        ..SubmittedSample::default()
    }
}
