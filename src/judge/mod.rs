//! Grades programs: a program, its tests and a checker go in, and a verdict comes out.
//!
//! A [`Judge`] owns a pool of threads for as long as it lives. Each thread has a [`Worker`], which keeps its jails from
//! one program to the next. Work reaches the pool in three ways:
//!
//! - [`Judge::batch`] takes [`Submission`]s, and hands back an [`Outcome`] for each program as it is graded.
//! - [`Judge::on_worker`] and [`Judge::for_each`] lend a worker to code that runs programs for another purpose, such as
//!   building tests.
//! - [`Judge::ticket`] does either for a caller that cannot block.
//!
//! Each of these runs a program in the same way, which `trial` describes. Expected answers never enter a program's
//! jail. They are compared with its output here, outside.

mod batch;
mod cache;
mod capacity;
mod check;
mod checking;
mod compiled;
mod compiling;
mod doctor;
mod grading;
mod host;
mod host_speed;
mod input;
mod jails;
mod lacking;
mod pool;
mod program;
mod run;
mod task;
mod ticket;
mod time_rule;
mod transcript;
mod trial;
mod turns;
mod verdict;
mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, mpsc};

use anyhow::{Context, Result};

pub use batch::{Batch, Submission};
pub use doctor::{Standing, examine};
pub use grading::FindTask;
pub use program::Program;
pub use run::{Run, RunFailure};
pub use task::Task;
pub use ticket::Ticket;
pub use time_rule::{GivenLimits, TimeRule};
pub use transcript::Transcript;
pub use trial::{Process, Trial};
pub use verdict::{FailedTest, Outcome, Verdict};
pub use worker::Worker;

use crate::config::Home;
use crate::language::{IncludeFolder, Language, Runtime, Tools, Variant};
use crate::problem::TimeLimit;
use crate::sandbox::{Isolation, Limits};
use crate::text::digest;
use host::Host;
use pool::Pool;

/// A small run would never use more.
const WARMED_WORKERS: usize = 4;

#[derive(Clone)]
pub struct Settings {
    pub tools: Tools,
    /// The limits for work that brings none of its own. They also decide how many workers fit in memory.
    pub limits: Limits,
    pub given: GivenLimits,
    /// How many programs run at once. By default, as many as the cores and the free memory allow.
    pub jobs: Option<usize>,
    /// Use this isolation or fail. By default, the strongest that works is used.
    pub isolation: Option<Isolation>,
    pub cache_folder: PathBuf,
    pub cache_verdicts: bool,
    /// Paths that no program may see.
    pub secrets: Vec<PathBuf>,
}

impl Settings {
    /// The defaults for work in a home. No program will see the home, or the user's own folder.
    pub fn for_home(home: &Home) -> Self {
        let mut secrets = vec![home.path().to_owned()];
        secrets.extend(std::env::home_dir());
        Self {
            tools: Tools::default(),
            limits: Limits::default(),
            given: GivenLimits::default(),
            jobs: None,
            isolation: None,
            cache_folder: home.cache(),
            cache_verdicts: false,
            secrets,
        }
    }
}

/// Several threads may use one judge at once. Dropping it stops its workers and takes down their jails.
pub struct Judge {
    host: Arc<Host>,
    pool: Pool,
    host_scale: OnceLock<f64>,
}

impl Judge {
    /// Fails if this host has no sandbox.
    pub fn new(settings: Settings) -> Result<Self> {
        let workers = settings
            .jobs
            .unwrap_or_else(|| capacity::workers_that_fit(settings.limits));
        let host = Arc::new(Host::new(settings)?);
        let pool = Pool::start(&host, workers)?;
        Ok(Self {
            host,
            pool,
            host_scale: OnceLock::new(),
        })
    }

    /// Also fails if the host has no toolchain for the language.
    pub fn ready_for(settings: Settings, language: Language) -> Result<Self> {
        let judge = Self::new(settings)?;
        judge.runtime_names(&[language])?;
        Ok(judge)
    }

    pub fn settings(&self) -> &Settings {
        &self.host.settings
    }

    /// The first call may take a twentieth of a second, to measure the host.
    pub fn time_rule(&self) -> TimeRule {
        let settings = self.settings();
        let measure = || host_speed::host_scale(&settings.cache_folder);
        TimeRule {
            limits: settings.limits,
            given: settings.given,
            host_scale: *self.host_scale.get_or_init(measure),
        }
    }

    /// The limits for a program on a problem. `own` is `None` if the problem has no time limit of its own.
    pub fn limits_for(&self, own: Option<TimeLimit>, language: Language) -> Limits {
        match own {
            Some(_) => self.time_rule().limits_for(own, language),
            None => self.settings().limits,
        }
    }

    pub fn isolation(&self) -> Isolation {
        self.host.sandbox.isolation
    }

    /// The interpreters or compilers of these languages, for people to read. It fails if the host lacks one.
    pub fn runtime_names(&self, languages: &[Language]) -> Result<String> {
        let mut names = Vec::new();
        for language in languages {
            names.push(
                self.host
                    .runtime(language.standard_toolchain())?
                    .name
                    .clone(),
            );
        }
        Ok(names.join("; "))
    }

    /// Each toolchain that references may run under, by its name, with what the host has of it.
    fn reference_runtimes(&self) -> Vec<(&'static str, Option<Arc<Runtime>>)> {
        let mut runtimes = Vec::new();
        for language in Language::all().filter(|language| language.is_for_references()) {
            for toolchain in
                [Variant::Standard, Variant::Faster].map(|variant| language.toolchain(variant))
            {
                if let Some(descriptor) = toolchain.descriptor() {
                    runtimes.push((descriptor.name, self.host.runtime(toolchain).ok()));
                }
            }
        }
        runtimes
    }

    /// Changes when a reference that could not run here might, as after installing a package or naming an include folder.
    pub fn tools_digest(&self) -> String {
        let runtimes = self.reference_runtimes();
        let found = runtimes.iter().map(|(_, runtime)| runtime.as_ref());
        digest(found.map(|runtime| runtime.map_or("", |runtime| &runtime.fingerprint)))
    }

    /// For people: the version of each toolchain that references may run under, and that the host has.
    pub fn reference_toolchains(&self) -> BTreeMap<String, String> {
        let runtimes = self.reference_runtimes().into_iter();
        runtimes
            .filter_map(|(name, runtime)| Some((name.to_owned(), runtime?.name.clone())))
            .collect()
    }

    /// A digest of the files in each include folder.
    pub fn include_digests(&self) -> Result<Vec<String>> {
        let folders = self.settings().tools.include_folders.iter();
        folders
            .map(|folder| Ok(IncludeFolder::read(folder)?.digest))
            .collect()
    }

    /// Fails unless a program in the language really runs in the sandbox.
    pub fn prove(&self, language: Language) -> Result<()> {
        self.on_worker(move |worker| worker.prove(language.standard_toolchain()))?
    }

    /// Has the first workers start the default language's interpreter, while the caller is busy with something else.
    pub fn warm_up(&self) {
        // Whatever goes wrong here goes wrong again when a program is run, and is reported then.
        let (ignored, _) = mpsc::channel();
        for _ in 0..self.pool.size().min(WARMED_WORKERS) {
            let prove = |worker: &mut Worker| worker.prove(Language::DEFAULT.standard_toolchain());
            self.pool.lend_worker(prove, ignored.clone());
        }
    }

    /// Starts an empty batch. `Tag` is whatever the caller tells its programs apart by.
    pub fn batch<Tag>(&self) -> Batch<'_, Tag> {
        Batch::new(self)
    }

    /// Clients with different names share the workers equally.
    pub fn ticket(&self, client: String) -> Ticket<'_> {
        Ticket::new(self, client)
    }

    pub fn worker_count(&self) -> usize {
        self.pool.size()
    }

    /// Waits for a free worker, and runs `work` with it. An error means that `work` panicked.
    pub fn on_worker<R: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> R + Send + 'static,
    ) -> Result<R> {
        let (sender, receiver) = mpsc::channel();
        self.pool.lend_worker(work, sender);
        receiver.recv().context("the judge has stopped")?
    }

    /// Runs `work` for each job on the workers, and hands the results to `done` on this thread, in no fixed order.
    ///
    /// Jobs may be large, so one is taken from `jobs` only when a worker is free for it.
    pub fn for_each<Job: Send + 'static, R: Send + 'static>(
        &self,
        jobs: impl Iterator<Item = Result<Job>>,
        work: impl Fn(&mut Worker, Job) -> R + Clone + Send + 'static,
        mut done: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let mut jobs = jobs.fuse();
        let (sender, results) = mpsc::channel();
        let mut running = 0;
        let mut finished = None;
        loop {
            while running < self.pool.size()
                && let Some(job) = jobs.next()
            {
                let job = job?;
                let work = work.clone();
                self.pool
                    .lend_worker(move |worker| work(worker, job), sender.clone());
                running += 1;
            }
            // A result is handled after its worker has got the next job, so that the worker does not wait for it.
            if let Some(result) = finished.take() {
                done(result)?;
            }
            if running == 0 {
                return Ok(());
            }
            finished = Some(results.recv()??);
            running -= 1;
        }
    }
}

#[cfg(test)]
mod tests;
