//! One caller's submissions to the judge, and the outcomes that come back.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::{Result, anyhow};

use super::cache::VerdictCache;
use super::grading::Grading;
use super::turns::Owner;
use super::{Judge, Outcome, Program, Task, Verdict};
use crate::language::Language;
use crate::sandbox::Limits;

/// One or more programs for one task.
pub struct Submission<Tag> {
    pub task: Arc<Task>,
    pub language: Language,
    pub limits: Limits,
    /// Go on after a test that fails, and record how many pass.
    pub all_tests: bool,
    /// Each program's source, with a tag that comes back with its outcome.
    pub programs: Vec<(Tag, String)>,
}

/// Every submitted program comes back exactly once, in no fixed order.
///
/// A program that cannot be graded, because its tests cannot be read or its toolchain does not work, comes back as an
/// error and affects no other. Dropping the batch cancels the programs that have not come back.
pub struct Batch<'a, Tag> {
    judge: &'a Judge,
    /// The tags of the programs that are in the pool, by ticket. Identical programs of a submission share a ticket.
    pending: HashMap<usize, Vec<Tag>>,
    next_ticket: usize,
    finished: VecDeque<(Tag, Result<Outcome>)>,
    sender: mpsc::Sender<Report>,
    reports: mpsc::Receiver<Report>,
    is_cancelled: Arc<AtomicBool>,
}

/// What a worker sends back for one ticket.
struct Report {
    ticket: usize,
    outcome: Result<Outcome>,
}

impl<'a, Tag> Batch<'a, Tag> {
    pub(super) fn new(judge: &'a Judge) -> Self {
        let (sender, reports) = mpsc::channel();
        Self {
            judge,
            pending: HashMap::new(),
            next_ticket: 0,
            finished: VecDeque::new(),
            sender,
            reports,
            is_cancelled: Arc::default(),
        }
    }

    /// Queues the programs and returns at once. An empty program, or one with a cached verdict, is never run.
    pub fn submit(&mut self, submission: Submission<Tag>) {
        let Submission {
            task,
            language,
            limits,
            all_tests,
            programs,
        } = submission;
        if programs.is_empty() {
            return;
        }
        let cache = VerdictCache::open(&self.judge.host, &task, language, limits, all_tests);
        let known = cache.as_ref().map(VerdictCache::read).unwrap_or_default();
        let mut tickets_by_digest = HashMap::new();

        for (tag, source) in programs {
            let source_digest = VerdictCache::key(&self.judge.host, language, &source);
            if source.trim().is_empty() && !all_tests {
                self.finished
                    .push_back((tag, Ok(Outcome::of(Verdict::NoAnswer, None))));
            } else if let Some(outcome) = known.get(&source_digest) {
                self.finished.push_back((tag, Ok(outcome.clone())));
            } else if let Some(ticket) = tickets_by_digest.get(&source_digest) {
                self.pending.entry(*ticket).or_default().push(tag);
            } else {
                let ticket = self.next_ticket;
                self.next_ticket += 1;
                self.pending.insert(ticket, vec![tag]);
                tickets_by_digest.insert(source_digest.clone(), ticket);

                let report = self.reporter(ticket, source_digest, cache.clone(), all_tests);
                let program = Program::new(language, source);
                let task = task.clone();
                self.judge.pool.grade(
                    &Owner::default(),
                    Grading::new(
                        Box::new(|| task),
                        program,
                        limits,
                        all_tests,
                        self.is_cancelled.clone(),
                        report,
                    ),
                );
            }
        }
    }

    /// The next outcome, or `None` once every submitted program has come back.
    pub fn wait(&mut self) -> Option<(Tag, Result<Outcome>)> {
        if self.finished.is_empty() && !self.pending.is_empty() {
            let report = self.reports.recv().ok()?;
            self.accept(report);
        }
        self.finished.pop_front()
    }

    /// Like [`Batch::wait`], but `None` at once if no outcome is there yet.
    pub fn ready(&mut self) -> Option<(Tag, Result<Outcome>)> {
        while let Ok(report) = self.reports.try_recv() {
            self.accept(report);
        }
        self.finished.pop_front()
    }

    /// What the worker does with the outcome. It writes the cache itself, so a run that is killed keeps its verdicts.
    fn reporter(
        &self,
        ticket: usize,
        source_digest: String,
        cache: Option<VerdictCache>,
        all_tests: bool,
    ) -> super::grading::Report {
        let sender = self.sender.clone();
        Box::new(move |mut outcome| {
            // A count that stops at the first failure would be mistaken for a share of the tests.
            if !all_tests && let Ok(outcome) = &mut outcome {
                outcome.passed = None;
                outcome.total = None;
            }
            if let (Some(cache), Ok(outcome)) = (cache, &outcome) {
                cache.add(&source_digest, outcome);
            }
            // The batch may have been dropped.
            drop(sender.send(Report { ticket, outcome }));
        })
    }

    fn accept(&mut self, report: Report) {
        for tag in self.pending.remove(&report.ticket).unwrap_or_default() {
            let outcome = match &report.outcome {
                Ok(outcome) => Ok(outcome.clone()),
                Err(error) => Err(anyhow!("{error:#}")),
            };
            self.finished.push_back((tag, outcome));
        }
    }
}

impl<Tag> Drop for Batch<'_, Tag> {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}
