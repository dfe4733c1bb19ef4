//! Turns a request into an evaluation: opens what it names, and settles the run's identity, folder and cutoff.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::NaiveDate;

use super::folder::{Folder, Run};
use super::prompts::Prompts;
use super::record::{Asking, FORMAT, Identity};
use super::request::{AnswerSource, ModelRequest, Request};
use super::resume::{self, Destination};
use super::submitted;
use super::summary::Inherited;
use crate::config::{Home, ModelsFile};
use crate::llm::Client;
use crate::problem::{Price, Scenario};
use crate::release::Release;
use crate::release::answers::{Answers, Generator, Provenance, model_name};
use crate::scenario::repair::Feedback;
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
    pub price: Option<Price>,
    pub out: PathBuf,
    /// Another run, whose replies this one starts with.
    pub seed: Option<PathBuf>,
}

/// Where the answers come from.
pub enum Source {
    File(Box<Answers>),
    Model {
        client: Box<Client>,
        prompts: Prompts,
    },
}

impl<'a> Evaluation<'a> {
    /// Reads the inputs, and writes nothing.
    pub fn open(home: &Home, request: &'a Request) -> Result<Self> {
        request.check()?;
        let open_release = || Release::open(home, &request.release);
        let (mut source, release) = match &request.source {
            // A mistake in the model's settings is reported before a large release is read.
            AnswerSource::Model(model) => (Source::of_model(request, model)?, open_release()?),
            AnswerSource::File { path, extract } => {
                let release = open_release()?;
                let answers = submitted::answers(path, *extract, &release, request)?;
                (Source::File(Box::new(answers)), release)
            }
        };
        let earlier = match &request.from_run {
            Some(path) => Some(submitted::programs_to_repair(path, &release, request)?),
            None => None,
        };
        let Destination {
            identity,
            out,
            seed,
        } = destination(home, request, &source, &release)?;
        // A run that is resumed may have other defaults than the request.
        if let (Source::Model { client, .. }, Some(model), Some(asking)) =
            (&mut source, request.model(), &identity.asking)
        {
            **client = Client::new(asking.sampling.clone(), model.transport.clone())?;
        }
        if let AnswerSource::File { path, .. } = &request.source
            && let Ok(source) = path.canonicalize()
        {
            ensure!(
                out.canonicalize().ok() != Some(source),
                UsageError(format!(
                    "grading {} in place could lose its answers: name another {}",
                    path.display(),
                    Setting("out")
                ))
            );
        }
        // A cutoff that was forgotten on resuming would let the model be ranked on problems that it may have seen.
        let cutoff = request
            .cutoff
            .or_else(|| Run::summary_at(&out).ok()?.conditions.cutoff)
            .or_else(|| Run::summary_at(seed.as_ref()?).ok()?.conditions.cutoff)
            .or_else(|| source.provenance()?.cutoff);
        let price = match request.model() {
            Some(model) => price(home, model, &identity, &out)?,
            None => None,
        };
        Ok(Self {
            price,
            request,
            release,
            source,
            earlier,
            identity,
            cutoff,
            out,
            seed,
        })
    }

    /// Locks the run's folder, and gives it the replies that it starts with.
    pub fn claim_folder(&self) -> Result<Folder> {
        let folder = Folder::claim(&self.out, &self.identity)?;
        if let Some(seed) = &self.seed {
            folder.start_from(seed)?;
        }
        Ok(folder)
    }

    /// The folder that has the replies which are paid for already.
    pub fn saved_at(&self) -> &Path {
        self.seed.as_ref().unwrap_or(&self.out)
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

    /// In repair, whose programs the run starts from.
    pub fn generator(&self) -> Option<Generator> {
        let (Some(earlier), Some(path)) = (&self.earlier, &self.request.from_run) else {
            return self.source.provenance()?.generator.clone();
        };
        Some(match &earlier.provenance {
            Some(run) => Generator {
                model: run.model.clone(),
                cutoff: run.cutoff,
            },
            None => Generator {
                model: model_name(path),
                cutoff: None,
            },
        })
    }

    pub fn inherited(&self) -> Option<Inherited> {
        let given = self.given_answers();
        let earlier_selections = given
            .iter()
            .filter_map(|answers| answers.provenance.as_ref()?.selection.clone());
        let earlier = earlier_selections.reduce(|a, b| a.within(&b))?;
        let mut asking = BTreeMap::new();
        if let Some(run) = self.source.provenance() {
            asking = run.conditions.clone();
            asking.retain(|name, _| name == "prompt" || name == "feedback");
        }
        Some(Inherited {
            selection: self.request.selection.within(&earlier),
            asking,
        })
    }

    /// Set if the release was named by its path, and not by its version.
    pub fn release_path(&self) -> Option<PathBuf> {
        Path::new(&self.request.release).canonicalize().ok()
    }

    /// Stands for [`Evaluation::given_answers`] in the run's summary.
    pub fn answers_digest(&self) -> Option<String> {
        let given = self.given_answers();
        (!given.is_empty()).then(|| digest(given.into_iter().map(Answers::digest)))
    }
}

impl Source {
    fn of_model(request: &Request, model: &ModelRequest) -> Result<Self> {
        let client = Client::new(model.sampling.clone(), model.transport.clone())?;
        Ok(Self::Model {
            client: Box::new(client),
            prompts: Prompts::open(request, model)?,
        })
    }

    pub fn file(&self) -> Option<&Answers> {
        match self {
            Self::File(answers) => Some(answers),
            Self::Model { .. } => None,
        }
    }

    pub fn prompts(&self) -> Option<&Prompts> {
        match self {
            Self::File(_) => None,
            Self::Model { prompts, .. } => Some(prompts),
        }
    }

    /// Set if the answers are from one of our own runs.
    fn provenance(&self) -> Option<&Provenance> {
        self.file()?.provenance.as_ref()
    }
}

/// The price in the file of models, or else the one that the run was last graded with.
fn price(
    home: &Home,
    model: &ModelRequest,
    identity: &Identity,
    out: &Path,
) -> Result<Option<Price>> {
    let file = ModelsFile::find(home, model.models_file.as_deref())?;
    let in_file = file
        .as_ref()
        .and_then(|file| file.price(&identity.model_names()));
    let price = in_file.or_else(|| Run::summary_at(out).ok()?.price);
    let path = file.map_or_else(|| home.models(), |file| file.path);
    ensure!(
        price.is_some() || model.max_cost.is_none(),
        UsageError(format!(
            "{} needs the model's price: in {}, put `price = {{ input = ..., output = ... }}` under [\"{}\"], in dollars for a million tokens",
            Setting("max_cost"),
            path.display(),
            model.sampling.model
        ))
    );
    Ok(price)
}

fn destination(
    home: &Home,
    request: &Request,
    source: &Source,
    release: &Release,
) -> Result<Destination> {
    let identity = identity(request, source)?;
    let name_of = |identity: &Identity| folder_name(request, identity, source, release);
    match (request.model(), &request.out) {
        (Some(model), Some(out)) => resume::in_named_folder(identity, model, out),
        (Some(model), None) => resume::in_home(identity, model, &home.runs(), name_of),
        (None, out) => Ok(Destination {
            out: out
                .clone()
                .unwrap_or_else(|| home.runs().join(name_of(&identity))),
            identity,
            seed: None,
        }),
    }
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
        asking = Some(Asking {
            prompt: prompts.digest(),
            system: model.system.clone(),
            n: (!is_repair).then_some(model.samples.unwrap_or(DEFAULT_SAMPLES)),
            feedback: is_repair.then_some(model.feedback.unwrap_or(Feedback::All)),
            sampling: model.sampling.clone(),
            earlier_caps: Vec::new(),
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
    // A run has the same name however it came by its cap.
    let mut identity = identity.clone();
    if let Some(asking) = &mut identity.asking {
        asking.earlier_caps.clear();
    }
    let mut parts = vec![to_json(&(&identity, &grading, earlier_run))];
    if grading.is_some() && !request.only_problems.is_empty() {
        parts.push(to_json(&request.only_problems));
    }
    let run_digest = digest(parts);
    let model = regex!(r"[^A-Za-z0-9_-]+").replace_all(&identity.model, "-");
    format!("{model}-{}-{}", request.scenario, &run_digest[..8])
}
