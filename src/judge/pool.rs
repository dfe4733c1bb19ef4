//! Spreads programs over the workers.
//!
//! A worker takes one program and runs its tests in order, up to the first that fails. When no program is waiting,
//! idle workers take later tests of those still running. The verdict is that of the first failing test either way.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};
use parking_lot::Mutex;

use super::cache::Cache;
use super::worker::Program;
use super::{Judge, Outcome, Task, Verdict, Worker};
use crate::problem::Language;
use crate::text::digest;

/// Programs for one problem, each with a tag that comes back with its outcome.
pub struct Batch<'a, T> {
    pub task: Task<'a>,
    pub language: Language,
    pub programs: Vec<(T, String)>,
}

/// One distinct program.
struct Job<'a, T> {
    shared: Arc<(Task<'a>, Option<Cache>)>,
    program: Program,
    digest: String,
    state: Mutex<State<T>>,
}

struct State<T> {
    tags: Vec<T>,
    /// The CPU time of each test that has been claimed.
    cpu_ms: Vec<f64>,
    running: usize,
    first_failure: Option<(usize, Outcome)>,
}

struct Queue<'a, T, I> {
    batches: I,
    waiting: VecDeque<Job<'a, T>>,
}

struct Pool<'a, T, I, F> {
    judge: &'a Judge,
    queue: Mutex<Queue<'a, T, I>>,
    /// Jobs that are past their first test, and so compiled, which others may join.
    joinable: Mutex<Vec<Arc<Job<'a, T>>>>,
    /// Workers that have yet to find the queue empty.
    taking: AtomicUsize,
    failed: AtomicBool,
    done: F,
}

impl Judge {
    /// Grades every program and hands each outcome to `done`, in no fixed order. `batches` may block.
    pub fn grade<'a, T: Send>(
        &'a self,
        batches: impl Iterator<Item = Result<Batch<'a, T>>> + Send,
        done: impl Fn(T, &Outcome) -> Result<()> + Sync,
    ) -> Result<()> {
        let jobs = self.jobs();
        let pool = Pool {
            judge: self,
            queue: Mutex::new(Queue {
                batches: batches.fuse(),
                waiting: VecDeque::new(),
            }),
            joinable: Mutex::default(),
            taking: AtomicUsize::new(jobs),
            failed: AtomicBool::new(false),
            done,
        };
        let work = || {
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pool.work()));
            let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("a worker of the judge crashed")));
            pool.failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
            outcome
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .filter_map(|thread| thread.join().ok())
                .collect()
        })
    }
}

impl<'a, T, I, F> Pool<'a, T, I, F>
where
    I: Iterator<Item = Result<Batch<'a, T>>>,
    F: Fn(T, &Outcome) -> Result<()>,
{
    fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }

    fn work(&self) -> Result<()> {
        let mut worker = Worker::new(self.judge);
        while let Some(job) = self.next_job()?.map(Arc::new) {
            if self.step(&mut worker, &job)? {
                self.joinable.lock().push(job.clone());
                while self.step(&mut worker, &job)? {}
                self.joinable
                    .lock()
                    .retain(|other| !Arc::ptr_eq(other, &job));
            }
        }
        self.taking.fetch_sub(1, Ordering::Relaxed);
        while self.taking.load(Ordering::Relaxed) > 0 && !self.has_failed() {
            let jobs = self.joinable.lock().clone();
            for job in jobs {
                while self.step(&mut worker, &job)? {}
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    fn next_job(&self) -> Result<Option<Job<'a, T>>> {
        let mut queue = self.queue.lock();
        while queue.waiting.is_empty()
            && !self.has_failed()
            && let Some(batch) = queue.batches.next()
        {
            queue.waiting = self.jobs_of(batch?)?.into();
        }
        Ok(queue.waiting.pop_front().filter(|_| !self.has_failed()))
    }

    /// Answers what needs no run, and makes one job of identical programs.
    fn jobs_of(&self, batch: Batch<'a, T>) -> Result<Vec<Job<'a, T>>> {
        let cache = Cache::of(self.judge, &batch.task, batch.language)?;
        let known = cache.as_ref().map(Cache::read).unwrap_or_default();
        let shared = Arc::new((batch.task, cache));
        let (mut jobs, mut places) = (Vec::<Job<T>>::new(), HashMap::new());
        for (tag, source) in batch.programs {
            let digest = digest([&source]);
            if source.trim().is_empty() {
                (self.done)(tag, &Outcome::of(Verdict::NoAnswer, None))?;
            } else if let Some(outcome) = known.get(&digest) {
                (self.done)(tag, outcome)?;
            } else {
                let place = *places.entry(digest.clone()).or_insert(jobs.len());
                if place == jobs.len() {
                    let state = Mutex::new(State {
                        tags: Vec::new(),
                        cpu_ms: Vec::new(),
                        running: 0,
                        first_failure: None,
                    });
                    jobs.push(Job {
                        shared: shared.clone(),
                        program: Program::new(batch.language, source),
                        digest,
                        state,
                    });
                }
                jobs[place].state.lock().tags.push(tag);
            }
        }
        Ok(jobs)
    }

    /// Runs the job's next test, if it has one, and says whether it may have more.
    fn step(&self, worker: &mut Worker, job: &Job<'a, T>) -> Result<bool> {
        let (task, cache) = &*job.shared;
        let tests = task.tests()?;
        let has_more =
            |state: &State<T>| state.first_failure.is_none() && state.cpu_ms.len() < tests.count();
        let index = {
            let mut state = job.state.lock();
            if !has_more(&state) || self.has_failed() {
                return Ok(false);
            }
            state.running += 1;
            state.cpu_ms.push(0.0);
            state.cpu_ms.len() - 1
        };
        let is_moot = |state: &State<T>| {
            state
                .first_failure
                .as_ref()
                .is_some_and(|(failed, _)| *failed < index)
        };
        worker.prove(job.program.toolchain)?;
        let outcome = worker.test(&job.program, task, &tests.get(index)?, &|| {
            self.has_failed() || is_moot(&job.state.lock())
        });

        let mut state = job.state.lock();
        state.running -= 1;
        state.cpu_ms[index] = outcome.cpu_ms;
        if outcome.verdict != Verdict::Accepted && !is_moot(&state) {
            state.first_failure = Some((index, outcome));
        }
        if has_more(&state) || state.running > 0 || self.has_failed() {
            return Ok(has_more(&state));
        }
        let (last, mut outcome) = state
            .first_failure
            .clone()
            .unwrap_or((tests.count() - 1, Outcome::of(Verdict::Accepted, None)));
        outcome.cpu_ms = (state.cpu_ms[..=last].iter().sum::<f64>() * 10.0).round() / 10.0;
        if let Some(cache) = cache {
            cache.add(&job.digest, &outcome);
        }
        state
            .tags
            .drain(..)
            .try_for_each(|tag| (self.done)(tag, &outcome))?;
        Ok(false)
    }
}
