//! Turns a request into an evaluation: opens what it names, and settles the run's identity, folder and cutoff.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::NaiveDate;

use super::folder::Run;
use super::record::{Asking, FORMAT, Identity};
use super::request::{AnswerSource, Request};
use crate::config::Home;
use crate::language::Language;
use crate::llm::{Client, Prompt};
use crate::problem::Scenario;
use crate::release::Release;
use crate::release::answers::{Answers, Exported};
use crate::scenario::repair::Feedback;
use crate::scenario::{self};
use crate::text::{Setting, UsageError, digest, regex, to_json};

/// As in LiveCodeBench's paper.
const DEFAULT_SAMPLES: usize = 10;

pub struct Evaluation<'a> {
    pub request: &'a Request,
    pub release: Release,
    pub source: Source,
    /// The programs that repair starts from.
    pub earlier: Option<Answers>,
    pub identity: Identity,
    pub cutoff: Option<NaiveDate>,
    pub out: PathBuf,
}

/// Where the answers come from.
pub enum Source {
    File(Answers),
    Model { client: Box<Client>, prompt: Prompt },
}

impl<'a> Evaluation<'a> {
    /// Reads the inputs, and writes nothing.
    pub fn open(home: &Home, request: &'a Request) -> Result<Self> {
        request.check()?;
        let source = Source::open(request)?;
        let release = Release::open(home, &request.release)?;
        let earlier = match &request.from_run {
            Some(path) => Some(read_earlier_programs(path, request.style.language)?),
            None => None,
        };
        let identity = identity(request, &source)?;
        let out = match &request.out {
            Some(out) => out.clone(),
            None => home
                .runs()
                .join(folder_name(request, &identity, &source, &release)),
        };
        // A cutoff that was forgotten on resuming would let the model be ranked on problems that it may have seen.
        let cutoff = request
            .cutoff
            .or_else(|| Run::summary_at(&out).ok()?.conditions.cutoff)
            .or_else(|| source.exported()?.cutoff);
        Ok(Self {
            request,
            release,
            source,
            earlier,
            identity,
            cutoff,
            out,
        })
    }

    /// The file of answers and the programs that repair starts from, as far as there are any. An item is taken only if
    /// all of these have it.
    pub fn given_answers(&self) -> Vec<&Answers> {
        self.source
            .file()
            .into_iter()
            .chain(&self.earlier)
            .collect()
    }

    /// Stands for [`Evaluation::given_answers`] in the run's summary.
    pub fn answers_digest(&self) -> Option<String> {
        let given = self.given_answers();
        (!given.is_empty()).then(|| digest(given.into_iter().map(Answers::digest)))
    }
}

impl Source {
    fn open(request: &Request) -> Result<Self> {
        Ok(match &request.source {
            AnswerSource::File { path, extract } => {
                Self::File(Answers::read(path, request.scenario, *extract)?)
            }
            AnswerSource::Model(model) => Self::Model {
                client: Box::new(Client::new(
                    model.sampling.clone(),
                    model.transport.clone(),
                )?),
                prompt: scenario::prompt(request.scenario, model.prompt.as_deref(), request.style)?,
            },
        })
    }

    pub fn file(&self) -> Option<&Answers> {
        match self {
            Self::File(answers) => Some(answers),
            Self::Model { .. } => None,
        }
    }

    /// Set if the answers are an export of one of our own runs.
    fn exported(&self) -> Option<&Exported> {
        self.file()?.exported.as_ref()
    }
}

/// `path` is a generation run's folder, or a file of answers.
fn read_earlier_programs(path: &Path, language: Language) -> Result<Answers> {
    if !path.is_dir() {
        return Answers::read(path, Scenario::Generation, false);
    }
    let run = Run::open(path)?;
    let earlier = &run.summary.identity;
    ensure!(
        earlier.scenario == Scenario::Generation && earlier.language == language,
        "{} is a run of {} in {}, not of generation in {language}",
        path.display(),
        earlier.scenario,
        earlier.language
    );
    Ok(run.answers())
}

fn identity(request: &Request, source: &Source) -> Result<Identity> {
    let exported = source.exported();
    ensure!(
        exported.is_none_or(|run| run.cot == request.style.cot),
        UsageError(format!(
            "{} must be as it was in the exported run",
            Setting("cot")
        ))
    );
    let model = match (&request.name, &request.source, exported) {
        (Some(name), ..) => name.clone(),
        (None, AnswerSource::Model(model), _) => model.sampling.model.clone(),
        (None, AnswerSource::File { .. }, Some(run)) => run.model.clone(),
        (None, AnswerSource::File { path, .. }, None) => Answers::model_name(path),
    };

    let mut asking = None;
    if let (AnswerSource::Model(model), Source::Model { prompt, .. }) = (&request.source, source) {
        let is_repair = request.scenario == Scenario::Repair;
        asking = Some(Asking {
            prompt: prompt.digest(),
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
/// A model's run keeps its folder from release to release, so that its replies are used again. A file's run has no
/// replies to keep, so it gets a folder for each way of grading it.
fn folder_name(
    request: &Request,
    identity: &Identity,
    source: &Source,
    release: &Release,
) -> String {
    let grading = source.file().map(|answers| {
        (
            answers.digest(),
            &release.digest,
            &request.selection,
            request.limit,
            request.judging.limits,
        )
    });
    let earlier_run = request
        .from_run
        .as_ref()
        .and_then(|path| path.canonicalize().ok());
    let run_digest = digest([to_json(&(identity, grading, earlier_run))]);
    let model = regex!(r"[^A-Za-z0-9_-]+").replace_all(&identity.model, "-");
    format!("{model}-{}-{}", request.scenario, &run_digest[..8])
}
