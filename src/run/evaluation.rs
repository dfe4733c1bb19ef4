//! Turns a request into an evaluation: opens what it names, and settles the run's cutoff and price.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::NaiveDate;

use super::folder::{Folder, Run};
use super::items::Plan;
use super::prompts::Prompts;
use super::record::Identity;
use super::request::{AnswerSource, ModelRequest, Request};
use super::resume::Destination;
use super::reuse::ReusedRun;
use super::summary::Inherited;
use super::{identity, narrowing, resume, reuse, submitted};
use crate::config::{Home, ModelsFile};
use crate::language::Language;
use crate::llm::Client;
use crate::problem::{ItemId, Price};
use crate::release::Release;
use crate::release::answers::{Answers, Generator, Provenance, model_name};
use crate::scenario::Item;
use crate::text::{Setting, UsageError, digest};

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
    /// The run whose replies the operator wants this one to take.
    pub reused: Option<ReusedRun>,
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
        let reused = request.model().and_then(|model| model.reuse.as_deref());
        let reused = reused.map(ReusedRun::open).transpose()?;
        let Destination { identity, out } =
            identity::destination(home, request, &source, &release, reused.as_ref())?;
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
        let recorded_cutoff = |folder: &Path| Run::summary_at(folder).ok()?.conditions.cutoff;
        let cutoff = request
            .cutoff
            .or_else(|| recorded_cutoff(&out))
            .or_else(|| recorded_cutoff(reused.as_ref()?.folder.path()))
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
            reused,
        })
    }

    /// Locks the run's folder, and gives it the replies that it is to take from another run.
    pub fn claim_folder(&self, plan: &Plan) -> Result<Folder> {
        narrowing::check_plan(self, plan)?;
        let folder = Folder::claim(&self.out, &self.identity)?;
        resume::describe_saved_replies(self)?;
        reuse::take_replies(self, &plan.items)?;
        Ok(folder)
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

    /// The languages that the run's programs are in. They are those of the whole file, whatever part of it is taken.
    pub fn languages(&self) -> Vec<Language> {
        let own = self.identity.language;
        match self.source.file().map(|answers| answers.languages(own)) {
            Some(in_file) if !in_file.is_empty() => in_file,
            _ => vec![own],
        }
    }

    /// Whether the item can be answered in the run's language, or in that of any sample that the file has for it.
    pub fn can_answer(&self, item: Item, id: &ItemId) -> bool {
        let own = self.identity.language;
        match self.source.file().and_then(|answers| answers.rows.get(id)) {
            Some(samples) => samples
                .iter()
                .any(|sample| item.can_be_asked_in(sample.language.unwrap_or(own))),
            None => item.can_be_asked_in(own),
        }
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
    pub fn provenance(&self) -> Option<&Provenance> {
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
