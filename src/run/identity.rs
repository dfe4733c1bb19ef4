//! Settles which run a request makes: its identity, and its folder.

use anyhow::{Result, ensure};

use super::evaluation::Source;
use super::prompts::Prompts;
use super::record::{Asking, FORMAT, Identity};
use super::request::{AnswerSource, Request};
use super::resume::{self, Destination};
use super::reuse::ReusedRun;
use crate::config::Home;
use crate::problem::{Problem, Scenario};
use crate::release::Release;
use crate::release::answers::model_name;
use crate::sandbox::Limits;
use crate::scenario::repair::Feedback;
use crate::text::{Setting, UsageError, digest, regex, to_json};

/// As in LiveCodeBench's paper.
const DEFAULT_SAMPLES: usize = 10;

pub fn destination(
    home: &Home,
    request: &Request,
    source: &Source,
    release: &Release,
    reused: Option<&ReusedRun>,
) -> Result<Destination> {
    let mut identity = identity(request, source)?;
    let name_of = |identity: &Identity| folder_name(request, identity, source, release);
    let (Some(model), Source::Model { client, .. }) = (request.model(), source) else {
        let in_home = || home.runs().join(name_of(&identity));
        let out = request.out.clone().unwrap_or_else(in_home);
        return Ok(Destination { identity, out });
    };
    if let Some(reused) = reused {
        identity = resume::continued(&identity, model, &reused.identity, &reused.path);
    }
    let destination = match &request.out {
        Some(out) => resume::in_named_folder(identity, model, out),
        None => resume::in_home(identity, model, &client.address(), &home.runs(), name_of)?,
    };
    if let Some(reused) = reused {
        reused.check(&destination.identity)?;
    }
    Ok(destination)
}

fn identity(request: &Request, source: &Source) -> Result<Identity> {
    let provenance = source.provenance();
    ensure!(
        provenance.is_none_or(|run| run.cot == request.style.cot),
        UsageError(format!(
            "{} must be as it was in the exported run",
            Setting("cot")
        ))
    );
    let model = match (&request.name, &request.source, provenance) {
        (Some(name), ..) => name.clone(),
        (None, AnswerSource::Model(model), _) => model.sampling.model.clone(),
        (None, AnswerSource::File { .. }, Some(run)) => run.model.clone(),
        (None, AnswerSource::File { path, .. }, None) => model_name(path),
    };

    let mut asking = None;
    if let (AnswerSource::Model(model), Source::Model { prompts, .. }) = (&request.source, source) {
        let is_repair = request.scenario == Scenario::Repair;
        let edition = match prompts {
            Prompts::Template(_) => request.style.language.edition(&request.judging.tools),
            Prompts::File(_) => None,
        };
        asking = Some(Asking {
            edition: edition.map(str::to_owned),
            prompt: prompts.digest(),
            system: model.system.clone(),
            n: (!is_repair).then_some(model.samples.unwrap_or(DEFAULT_SAMPLES)),
            feedback: is_repair.then_some(model.feedback.unwrap_or(Feedback::All)),
            sampling: model.sampling.clone(),
        });
    }
    Ok(Identity {
        format: FORMAT,
        model,
        scenario: request.scenario,
        language: request.style.language,
        cot: request.style.cot,
        asking,
        shard: request.shard,
    })
}

/// The model, the scenario, and a short digest that tells runs apart. The same request must give the same name in every
/// version, or its run would not be resumed.
///
/// A model's run keeps its folder from release to release, so that its replies are used again. A file's run has paid for
/// none, so it gets a folder for each way of grading it.
fn folder_name(
    request: &Request,
    identity: &Identity,
    source: &Source,
    release: &Release,
) -> String {
    // Leaving out weak tests is no other way of grading a release that has none.
    let mut selection = request.selection.clone();
    selection.exclude_weak_tests &= release.problems.iter().any(Problem::has_weak_tests);
    let grading = source.file().map(|answers| {
        (
            answers.digest(),
            &release.digest,
            &selection,
            request.limit,
            request.judging.limits,
        )
    });
    let earlier_run = request
        .from_run
        .as_ref()
        .and_then(|path| path.canonicalize().ok());
    // A run has the same name whichever compiler it was begun with.
    let mut identity = identity.clone();
    if let Some(asking) = &mut identity.asking {
        asking.edition = None;
    }
    let mut parts = vec![to_json(&(&identity, &grading, earlier_run))];
    if grading.is_some() && !request.only_problems.is_empty() {
        parts.push(to_json(&request.only_problems));
    }
    // The same number is in the limits whether it was asked for or not.
    let overrules_with_default = request.judging.given.cpu
        && request.judging.limits.cpu_ms == Limits::default().cpu_ms
        && release.has_own_time_limits();
    if grading.is_some() && overrules_with_default {
        parts.push("one time limit".to_owned());
    }
    let run_digest = digest(parts);
    let model = regex!(r"[^A-Za-z0-9_-]+").replace_all(&identity.model, "-");
    format!("{model}-{}-{}", request.scenario, &run_digest[..8])
}
