//! Evaluating a model from Rust, as the `eval` command does.

use std::path::{Path, PathBuf};

use super::{Error, Window, on_own_thread};
use crate::config::Home;
use crate::io::progress::Progress;
use crate::judge::{self, Verdict};
use crate::language::Language;
use crate::llm::{Defaulted, Sampling, Style, Transport};
use crate::problem::{Delivery, Scenario, Selection};
use crate::run::{self, AnswerSource, ModelRequest};
use crate::text::{Setting, from_word};

/// Grades a model's answers to a release, and writes a run that [`score`](super::score) can read.
///
/// A setting that has no method here is as the command line has it by default, so either can resume the other's run.
#[derive(Clone, Debug)]
pub struct Evaluation {
    home: Home,
    release: String,
    answerer: Answerer,
    window: Window,
    scenario: String,
    language: String,
    base_url: Option<String>,
    accepted_finish_reasons: Vec<String>,
    n: Option<usize>,
    from_run: Option<PathBuf>,
    reuse: Option<PathBuf>,
    out: Option<PathBuf>,
    include_weak_tests: bool,
}

#[derive(Clone, Debug)]
enum Answerer {
    Model(String),
    File(PathBuf),
}

/// What an [`Evaluation`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluated {
    /// From 0 to 100: the mean over items of the share of samples that pass. `None` if no sample could be judged.
    pub pass_at_1: Option<f64>,
    /// How many problems, or derived items, the score is over.
    pub items: usize,
    /// How many selected items the file has no answer for, or only one that contradicts the release. They are not in the score.
    pub unanswered: usize,
    /// How many samples have no verdict, because the server or the judge failed. They are not in the score either, and
    /// running the same evaluation again, with `out` naming its folder, retries them.
    pub faults: usize,
    /// The run's folder.
    pub folder: PathBuf,
}

impl Evaluation {
    /// Asks a model, which is named as `provider/name`. Its key is read from `PROVIDER_API_KEY`.
    /// `release` is anything that [`Release::open`](super::Release::open) takes.
    pub fn of_model(home: impl AsRef<Path>, release: &str, model: &str) -> Self {
        Self::new(home.as_ref(), release, Answerer::Model(model.to_owned()))
    }

    /// Grades a file of answers, such as LiveCodeBench's runner writes, or the answers in a run's folder.
    pub fn of_answers(home: impl AsRef<Path>, release: &str, answers: impl AsRef<Path>) -> Self {
        Self::new(
            home.as_ref(),
            release,
            Answerer::File(answers.as_ref().to_owned()),
        )
    }

    fn new(home: &Path, release: &str, answerer: Answerer) -> Self {
        Self {
            home: Home::at(home),
            release: release.to_owned(),
            answerer,
            window: Window::default(),
            scenario: Scenario::Generation.to_string(),
            language: Language::DEFAULT.to_string(),
            base_url: None,
            accepted_finish_reasons: Vec::new(),
            n: None,
            from_run: None,
            reuse: None,
            out: None,
            include_weak_tests: false,
        }
    }

    /// Takes only the problems whose contests fall in the window.
    pub fn window(mut self, window: &Window) -> Self {
        self.window = window.clone();
        self
    }

    /// `generation`, which is the default, `repair`, `execution` or `output-prediction`.
    pub fn scenario(mut self, scenario: &str) -> Self {
        self.scenario = scenario.to_owned();
        self
    }

    /// The programs' language: `python`, which is the default, or `cpp`.
    pub fn language(mut self, language: &str) -> Self {
        self.language = language.to_owned();
        self
    }

    /// The address of the model's server, such as `http://127.0.0.1:8000/v1`. It then needs no key.
    pub fn base_url(mut self, url: &str) -> Self {
        self.base_url = Some(url.to_owned());
        self
    }

    /// Takes replies that end for this reason as complete, or with `none` those that give no reason. Only the reasons that
    /// providers are known to give a complete reply count otherwise, and any other reply is a fault.
    pub fn accept_finish_reason(mut self, reason: &str) -> Self {
        self.accepted_finish_reasons.push(reason.to_owned());
        self
    }

    /// How many samples the model is asked for on each item. The default is 10.
    pub fn n(mut self, samples: usize) -> Self {
        self.n = Some(samples);
        self
    }

    /// The generation run whose failing programs are to be repaired.
    pub fn from_run(mut self, folder: impl AsRef<Path>) -> Self {
        self.from_run = Some(folder.as_ref().to_owned());
        self
    }

    /// Takes the replies of another run that asked in the same way, and asks only for the rest.
    pub fn reuse(mut self, run: impl AsRef<Path>) -> Self {
        self.reuse = Some(run.as_ref().to_owned());
        self
    }

    /// Also takes the problems whose generated tests are graded as weak.
    pub fn include_weak_tests(mut self) -> Self {
        self.include_weak_tests = true;
        self
    }

    /// The run's folder. By default it is under `runs/` in the home. At a [`base_url`](Self::base_url), a finished run
    /// is continued only if this names it.
    pub fn out(mut self, folder: impl AsRef<Path>) -> Self {
        self.out = Some(folder.as_ref().to_owned());
        self
    }

    /// Does the work, and returns when it is done. Replies are saved as they arrive, so after an error the same
    /// evaluation goes on where it stopped.
    pub fn run(&self) -> Result<Evaluated, Error> {
        self.run_with_progress(|_| {})
    }

    /// Like [`Evaluation::run`]. `observer` is called, from another thread, as each step starts, advances and ends.
    pub fn run_with_progress(
        &self,
        observer: impl Fn(Progress<'_>) + Sync,
    ) -> Result<Evaluated, Error> {
        let request = self.request()?;
        let finished = on_own_thread(|| run::evaluate(&self.home, &request, &observer))?;
        let totals = &finished.summary.totals;
        let not_graded = &finished.summary.not_graded;
        Ok(Evaluated {
            pass_at_1: totals.pass_at_1,
            items: totals.items,
            unanswered: not_graded.problems_without_answer.len() + not_graded.contradicted.len(),
            faults: totals.count_of(Verdict::Fault),
            folder: finished.folder,
        })
    }

    fn request(&self) -> Result<run::Request, Error> {
        let scenario = from_word(&self.scenario)
            .map_err(|cause| Error::usage(format!("{}: {cause}", Setting("scenario"))))?;
        let language = Language::named(&self.language).map_err(Error::usage)?;
        Ok(run::Request {
            release: self.release.clone(),
            scenario,
            source: self.source()?,
            from_run: self.from_run.clone(),
            style: Style {
                language,
                base: false,
                cot: false,
            },
            selection: Selection {
                exclude_weak_tests: scenario.asks_for_programs() && !self.include_weak_tests,
                ..self.window.0.clone()
            },
            all_tests: false,
            limit: None,
            only_problems: Vec::new(),
            shard: None,
            name: None,
            cutoff: None,
            out: self.out.clone(),
            judging: judge::Settings {
                cache_verdicts: true,
                ..judge::Settings::for_home(&self.home)
            },
        })
    }

    fn source(&self) -> Result<AnswerSource, Error> {
        let model = match &self.answerer {
            Answerer::Model(model) => model,
            Answerer::File(_)
                if self.n.is_some() || self.base_url.is_some() || self.reuse.is_some() =>
            {
                return Err(Error::usage(format!(
                    "{}, {} and {} cannot apply to a file of answers",
                    Setting("n"),
                    Setting("reuse"),
                    Setting("base_url")
                )));
            }
            Answerer::File(path) => {
                return Ok(AnswerSource::File {
                    path: path.clone(),
                    extract: false,
                });
            }
        };
        if self.n == Some(0) {
            return Err(Error::usage(format!("{} must be at least 1", Setting("n"))));
        }
        let base_url = self.base_url.as_deref().map(url::Url::parse).transpose();
        let base_url =
            base_url.map_err(|cause| Error::usage(format!("{}: {cause}", Setting("base_url"))))?;
        Ok(AnswerSource::Model(Box::new(ModelRequest {
            sampling: Sampling::new(model),
            defaulted: Defaulted {
                temperature: true,
                top_p: true,
            },
            transport: Transport {
                base_url,
                complete_reasons: self.accepted_finish_reasons.clone(),
                ..Transport::default()
            },
            samples: self.n,
            prompt: None,
            system: None,
            messages: None,
            feedback: None,
            reuse: self.reuse.clone(),
            models_file: None,
            max_cost: None,
            delivery: Delivery::Ordinary,
        })))
    }
}
