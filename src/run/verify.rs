//! Verifies a run that may come from anyone: finds the answers in its replies again, grades them on this host, and
//! compares the verdicts with those that the run claims.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tracing::warn;

use super::bundle::{self, RunFolder};
use super::folder::Run;
use super::grader::{Grader, Position};
use super::marks::Mark;
use super::record::GradedSample;
use super::{audit, reextract};
use crate::config::Home;
use crate::io::progress::{Observer, Step};
use crate::judge::{self, GivenLimits, Judge, Verdict};
use crate::problem::ItemId;
use crate::release::Release;
use crate::sandbox::Limits;
use crate::scenario::Item;
use crate::text::{Setting, UsageError, changed_fields, counted};

pub struct VerifyRequest<'a> {
    /// A run's folder or a bundle.
    pub run: &'a Path,
    /// Where the run's release is, if that is not where the run says.
    pub release: Option<&'a str>,
    /// A new folder that gets a copy of the run, if it is verified.
    pub out: Option<&'a Path>,
    /// The limits in these give way to the run's own.
    pub judging: judge::Settings,
}

#[derive(Serialize)]
pub struct Verification {
    pub model: String,
    /// There is no difference and no objection.
    pub verified: bool,
    /// How many samples were graded again. A fault that has no answer is not.
    pub samples: usize,
    pub differences: Vec<DifferingVerdict>,
    /// What else is wrong with the run.
    pub objections: Vec<String>,
}

#[derive(Serialize)]
pub struct DifferingVerdict {
    pub id: ItemId,
    pub sample: usize,
    pub recorded: Verdict,
    pub found: Verdict,
}

/// Marks the run as verified in the home, or takes that mark away. The run itself is not changed.
pub fn verify(home: &Home, request: &VerifyRequest, observer: Observer) -> Result<Verification> {
    if let Some(out) = request.out {
        ensure!(
            !out.exists(),
            UsageError(format!(
                "{} exists already: name another {}",
                out.display(),
                Setting("out")
            ))
        );
    }
    let opened = RunFolder::open(request.run)?;
    let folder = opened.path();
    let mark = Mark::of(home, folder)?;
    let run = Run::read(folder).with_context(|| request.run.display().to_string())?;
    let release = run.open_release(home, request.release)?;
    let released = run.items_of(&release);
    let judge = start_judge(request, folder, &run, &release)?;

    let mut objections = audit::objections(&run, &Run::identity_at(folder)?, &release, &released);
    let mut regraded = reextract::extract_again(&run, folder, &released, &mut objections)?;
    grade_again(&run, &release, &released, &judge, &mut regraded, observer)?;
    let differences = compare(&run, &regraded);

    let interpreter = judge.runtime_names(run.summary.languages())?;
    let recorded_interpreter = &run.summary.conditions.interpreter;
    if !differences.is_empty() && interpreter != *recorded_interpreter {
        warn!(
            "the run was graded with {recorded_interpreter}, and this host has {interpreter}, which may explain a difference"
        );
    }
    let verified = differences.is_empty() && objections.is_empty();
    if !verified {
        mark.clear()?;
    } else {
        if let Err(error) = mark.set(&run.summary, &interpreter) {
            warn!("the run cannot be marked as verified: {error:#}");
        }
        if let Some(out) = request.out {
            bundle::copy_run(folder, out)?;
        }
    }
    Ok(Verification {
        model: run.summary.identity.model.clone(),
        verified,
        samples: regraded.len(),
        differences,
        objections,
    })
}

/// The judge gets the run's own limits, under which alone its verdicts can be expected again. Those of the
/// problems are scaled for this host, since nobody can check what a run says of its own.
fn start_judge(
    request: &VerifyRequest,
    folder: &Path,
    run: &Run,
    release: &Release,
) -> Result<Judge> {
    let limits = run.summary.conditions.limits;
    ensure!(
        limits.are_allowed(),
        "the run claims limits that no run can have: {limits:?}"
    );
    let own = run.summary.conditions.own_time_limits;
    let mut changes = changed_fields(&Limits::default(), &limits);
    if own.is_none()
        && release.has_own_time_limits()
        && run.summary.identity.scenario.asks_for_programs()
    {
        changes.push("one time limit for all problems".to_owned());
    }
    if !changes.is_empty() {
        warn!(
            "the run was not graded under the default limits ({}), and is verified under its own",
            changes.join("; ")
        );
    }
    let mut settings = request.judging.clone();
    settings.limits = limits;
    settings.given = GivenLimits {
        cpu: own.is_none(),
        wall: own.is_none_or(|own| own.has_fixed_wall_limit),
    };
    settings.cache_verdicts = false;
    settings
        .secrets
        .extend([request.run.to_owned(), folder.to_owned()]);
    settings.secrets.extend(request.release.map(PathBuf::from));
    settings.secrets.extend(run.release_path.clone());
    Judge::ready_for(settings, run.summary.identity.language)
}

/// Gives each sample the outcome that it has on this host.
fn grade_again(
    run: &Run,
    release: &Release,
    released: &HashMap<&ItemId, Item>,
    judge: &Judge,
    regraded: &mut [GradedSample],
    observer: Observer,
) -> Result<()> {
    let progress = Step::start(observer, "grading", Some(regraded.len()));
    let summary = &run.summary;
    let mut grader = Grader::new(release, summary.identity.language, judge, progress);
    for (item, samples) in regraded.chunk_by(|a, b| a.id == b.id).enumerate() {
        let answers = samples.iter().enumerate();
        let placed = answers.map(|(sample, graded)| {
            (
                Position { item, sample },
                graded.answer.language,
                graded.answer.text.as_str(),
            )
        });
        grader.submit(released[&samples[0].id], placed);
    }
    // The outcomes come in the order of their positions, which is that of the samples.
    let outcomes = grader.finish()?;
    ensure!(
        outcomes.len() == regraded.len(),
        "a sample was never graded"
    );
    for (sample, outcome) in regraded.iter_mut().zip(outcomes.values()) {
        sample.outcome = released[&sample.id].outcome(outcome);
    }
    Ok(())
}

fn compare(run: &Run, regraded: &[GradedSample]) -> Vec<DifferingVerdict> {
    let found: HashMap<_, _> = regraded
        .iter()
        .map(|sample| ((&sample.id, sample.sample), sample))
        .collect();
    let mut differences = Vec::new();
    let mut other_answers = 0;
    for recorded in &run.results {
        let Some(found) = found.get(&(&recorded.id, recorded.sample)) else {
            continue;
        };
        if found.outcome.verdict != recorded.outcome.verdict {
            differences.push(DifferingVerdict {
                id: recorded.id.clone(),
                sample: recorded.sample,
                recorded: recorded.outcome.verdict,
                found: found.outcome.verdict,
            });
        } else if found.answer.text != recorded.answer.text {
            other_answers += 1;
        }
    }
    if other_answers > 0 {
        warn!(
            "for {}, the reply holds another answer than the run records, with the same verdict",
            counted(other_answers, "sample")
        );
    }
    differences
}
