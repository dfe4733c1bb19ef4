//! Program, tests and checker in; verdict out. Expected answers never enter a program's jail.

mod cache;
mod check;
mod compiled;
mod doctor;
mod language;
mod pool;
mod task;
mod verdict;
mod worker;

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{OnceLock, mpsc};

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;

pub use doctor::{Standing, examine};
pub use language::{Toolchain, on_path};
pub use pool::Batch;
pub use task::Task;
pub use verdict::{FailedTest, Outcome, Verdict, missing_header, missing_package};
pub use worker::{Program, Worker};

use crate::problem::Language;
use crate::sandbox::{ADDRESS_SLACK_MB, Isolation, Limits, Sandbox};
use crate::text::digest;
use language::Runtime;

#[derive(Clone)]
pub struct Settings {
    pub python: PathBuf,
    /// For reference solutions that CPython cannot run, or runs too slowly.
    pub pypy: Option<PathBuf>,
    pub cxx: PathBuf,
    /// Where C++ programs find headers beyond the system's.
    pub include_folders: Vec<PathBuf>,
    pub limits: Limits,
    /// How many programs run at once. By default, as many as the cores and the free memory allow.
    pub jobs: Option<usize>,
    /// Use this isolation or none.
    pub isolation: Option<Isolation>,
    pub cache_folder: PathBuf,
    pub cache_verdicts: bool,
    /// Paths that no program may see.
    pub secrets: Vec<PathBuf>,
}

pub struct Judge {
    pub settings: Settings,
    pub sandbox: Sandbox,
    /// By toolchain, each looked for when it is first needed.
    runtimes: [OnceLock<Result<Box<dyn Runtime>, String>>; Toolchain::COUNT],
}

impl Judge {
    /// Fails if this host has no sandbox.
    pub fn new(settings: Settings) -> Result<Self> {
        // C++ is looked for only when it is needed, and a mistyped folder must not pass for a missing compiler.
        for folder in &settings.include_folders {
            ensure!(
                folder.is_dir(),
                "there is no include folder {}",
                folder.display()
            );
        }
        let sandbox = Sandbox::detect(settings.isolation, &settings.secrets)?;
        Ok(Self {
            settings,
            sandbox,
            runtimes: Default::default(),
        })
    }

    /// Also fails if the language has no runtime here.
    pub fn ready_for(settings: Settings, language: Language) -> Result<Self> {
        let judge = Self::new(settings)?;
        judge.runtime(language)?;
        Ok(judge)
    }

    fn runtime(&self, toolchain: impl Into<Toolchain>) -> Result<&dyn Runtime> {
        let toolchain = toolchain.into();
        let find =
            || language::find(toolchain, &self.settings).map_err(|error| format!("{error:#}"));
        self.runtimes[toolchain as usize]
            .get_or_init(find)
            .as_deref()
            .map_err(|cause| anyhow!("{cause}"))
    }

    /// The interpreter or compiler, for people to read.
    pub fn runtime_name(&self, toolchain: impl Into<Toolchain>) -> Result<&str> {
        Ok(self.runtime(toolchain)?.name())
    }

    /// Changes when a program that could not run here might, as after installing a package or naming an include folder.
    pub fn tools_digest(&self) -> String {
        let toolchains = [Toolchain::Python, Toolchain::PyPy, Toolchain::Cpp];
        digest(toolchains.map(|toolchain| self.runtime(toolchain).map_or("", Runtime::fingerprint)))
    }

    /// A digest of the files in each include folder.
    pub fn include_digests(&self) -> Result<Vec<String>> {
        let folders = self.settings.include_folders.iter();
        folders
            .map(|folder| Ok(language::IncludeFolder::read(folder)?.digest))
            .collect()
    }

    /// Does each job on one of the workers, and hands the results to `done` on this thread, in no fixed order.
    pub fn spread<J: Send, R: Send>(
        &self,
        mut jobs: impl Iterator<Item = Result<J>>,
        work: impl Fn(&mut Worker, J) -> Result<R> + Sync,
        mut done: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let ((give, waiting), (answer, results)) = (mpsc::channel(), mpsc::channel());
        let (waiting, work) = (&Mutex::new(waiting), &work);
        std::thread::scope(move |scope| {
            let mut busy = 0;
            for job in jobs.by_ref().take(self.jobs()) {
                let (answer, mut worker) = (answer.clone(), Worker::new(self));
                scope.spawn(move || {
                    let next = || waiting.lock().recv().ok();
                    while let Some(job) = next() {
                        let result =
                            std::panic::catch_unwind(AssertUnwindSafe(|| work(&mut worker, job)));
                        drop(
                            answer
                                .send(result.unwrap_or_else(|_| Err(anyhow!("a worker crashed")))),
                        );
                    }
                });
                busy += usize::from(give.send(job?).is_ok());
            }
            while busy > 0 {
                let result = results.recv()??;
                busy = busy - 1
                    + jobs
                        .next()
                        .transpose()?
                        .map_or(0, |job| usize::from(give.send(job).is_ok()));
                done(result)?;
            }
            Ok(())
        })
    }

    pub fn jobs(&self) -> usize {
        self.settings.jobs.unwrap_or_else(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let each = (self.settings.limits.memory_mb + ADDRESS_SLACK_MB) << 20;
            cores
                .min(free_memory().map_or(cores, |free| (free / each) as usize))
                .max(1)
        })
    }
}

/// In bytes: what the host has free, or the limit of a cgroup that this process is in if that is less.
fn free_memory() -> Option<u64> {
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap_or_default();
    let host = read("/proc/meminfo".as_ref()).lines().find_map(|line| {
        Some(
            line.strip_prefix("MemAvailable:")?
                .trim()
                .strip_suffix(" kB")?
                .parse::<u64>()
                .ok()?
                << 10,
        )
    });
    let groups = read("/proc/self/cgroup".as_ref());
    let limits = groups
        .lines()
        .filter_map(|line| line.split_once(":/"))
        .flat_map(|(kind, group)| {
            let (root, file) = if kind.contains("memory") {
                ("memory", "memory.limit_in_bytes")
            } else {
                ("", "memory.max")
            };
            let files = std::path::Path::new(group)
                .ancestors()
                .map(move |group| format!("/sys/fs/cgroup/{root}/{}/{file}", group.display()));
            files.filter_map(|file| read(file.as_ref()).trim().parse::<u64>().ok())
        });
    limits.chain(host).min()
}
