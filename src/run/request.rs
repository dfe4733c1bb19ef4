//! What a caller asks to have evaluated, before any file is opened.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use chrono::NaiveDate;

use crate::io::input;
use crate::judge;
use crate::language::Language;
use crate::llm::{Defaulted, Sampling, Style, Transport};
use crate::problem::{Delivery, ItemInfo, ProblemId, Scenario, Selection, Shard};
use crate::release::Release;
use crate::scenario::repair::Feedback;
use crate::text::{Setting, UsageError};

pub struct Request {
    /// Anything that [`crate::release::Release::open`] takes.
    pub release: String,
    pub scenario: Scenario,
    pub source: AnswerSource,
    /// In repair, the generation run to start from, or a file of its answers.
    pub from_run: Option<PathBuf>,
    pub style: Style,
    pub selection: Selection,
    /// Go on after a test that fails, and record how many pass.
    pub all_tests: bool,
    /// Take only the first so many items, in order of id.
    pub limit: Option<usize>,
    /// Unless this is empty, take only these problems or items.
    pub only_problems: Vec<ProblemId>,
    pub shard: Option<Shard>,
    /// The model's name in the run. By default it comes from the source.
    pub name: Option<String>,
    /// The last day of the model's training data.
    pub cutoff: Option<NaiveDate>,
    /// The run's folder. By default, one is named in the home.
    pub out: Option<PathBuf>,
    pub judging: judge::Settings,
}

pub enum AnswerSource {
    File {
        /// A file, a run's folder, or `-` for standard input.
        path: PathBuf,
        /// Find the answers in the file's whole replies, even if it has them extracted too.
        extract: bool,
    },
    Model(Box<ModelRequest>),
}

pub struct ModelRequest {
    pub sampling: Sampling,
    pub defaulted: Defaulted,
    pub transport: Transport,
    /// How many samples each item gets.
    pub samples: Option<usize>,
    /// A template to use in the place of the scenario's own.
    pub prompt: Option<PathBuf>,
    /// A system message to send before each prompt.
    pub system: Option<String>,
    /// A file of prompts that were made elsewhere, to send in the place of a template's.
    pub messages: Option<PathBuf>,
    pub feedback: Option<Feedback>,
    /// Another run, or its bundle, whose replies are taken in the place of asking.
    pub reuse: Option<PathBuf>,
    /// The file with the model's price. Without one, the home's own is used if it exists.
    pub models_file: Option<PathBuf>,
    /// The most that the run may cost in US dollars, over all the commands that work on it.
    pub max_cost: Option<f64>,
    pub delivery: Delivery,
}

impl Request {
    /// Whether each problem is graded under its own time limit.
    pub(super) fn uses_own_time_limits(&self, release: &Release) -> bool {
        self.scenario.asks_for_programs()
            && release.has_own_time_limits()
            && !self.judging.given.cpu
    }

    /// Refuses a setting that the scenario would ignore.
    pub(super) fn check(&self) -> Result<()> {
        let scenario = self.scenario;
        let is_repair = scenario == Scenario::Repair;
        let model = self.model();
        let check = |setting: Setting, is_given: bool, applies: bool| {
            ensure!(
                !is_given || applies,
                UsageError(format!("{setting} cannot apply to {scenario}"))
            );
            Ok(())
        };
        check(Setting("from_run"), self.from_run.is_some(), is_repair)?;
        check(
            Setting("feedback"),
            model.is_some_and(|model| model.feedback.is_some()),
            is_repair,
        )?;
        check(
            Setting("n"),
            model.is_some_and(|model| model.samples.is_some()),
            !is_repair,
        )?;
        // A prompt for repair depends on how the program fails here.
        check(
            Setting("messages"),
            model.is_some_and(|model| model.messages.is_some()),
            !is_repair,
        )?;
        check(
            Setting("cot"),
            self.style.cot,
            scenario == Scenario::Execution,
        )?;
        check(
            Setting("language"),
            self.style.language != Language::DEFAULT,
            scenario.asks_for_programs(),
        )?;
        check(
            Setting("all_tests"),
            self.all_tests,
            scenario.asks_for_programs(),
        )?;

        // A file may hold repairs that were made elsewhere, but a model needs programs to repair.
        let lacks_programs = is_repair && model.is_some() && self.from_run.is_none();
        ensure!(
            !lacks_programs,
            UsageError(format!("repair needs {}", Setting("from_run")))
        );
        Ok(())
    }

    pub(super) fn reads_standard_input(&self) -> bool {
        let answers = match &self.source {
            AnswerSource::File { path, .. } => Some(path),
            AnswerSource::Model(_) => None,
        };
        let mut paths = answers.into_iter().chain(&self.from_run);
        paths.any(|path| input::is_standard_input(path))
    }

    /// Whether the request takes only the problems that it names, and this item is not among them.
    pub(super) fn names_only_others(&self, info: &ItemInfo) -> bool {
        !self.only_problems.is_empty() && !self.only_problems.iter().any(|name| info.goes_by(name))
    }

    pub(super) fn delivery(&self) -> Delivery {
        self.model()
            .map_or(Delivery::Ordinary, |model| model.delivery)
    }

    pub(super) fn model(&self) -> Option<&ModelRequest> {
        match &self.source {
            AnswerSource::Model(model) => Some(model),
            AnswerSource::File { .. } => None,
        }
    }

    /// The judge's settings, with every file that holds tests or answers hidden from the programs.
    pub(super) fn judge_settings(&self) -> judge::Settings {
        let mut settings = self.judging.clone();
        settings.secrets.push(PathBuf::from(&self.release));
        settings.secrets.extend(self.from_run.clone());
        settings.secrets.extend(self.out.clone());
        settings
            .secrets
            .extend(self.model().and_then(|model| model.reuse.clone()));
        if let AnswerSource::File { path, .. } = &self.source {
            settings.secrets.push(path.clone());
        }
        settings
    }
}
