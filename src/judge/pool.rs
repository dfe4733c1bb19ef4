//! The judge's threads, and the queue that feeds them.
//!
//! A thread takes the piece of work whose turn it is. For a program, that means running its tests in order, and giving
//! way between two of them if another client is waiting. When the queue is empty, a thread helps with the later tests of
//! a program that another thread is still grading, until other work arrives. With nothing to help with, it sleeps.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use parking_lot::{Condvar, Mutex};

use super::Worker;
use super::grading::Grading;
use super::host::Host;
use super::turns::{Owner, Turns};

/// How long a program keeps its worker before it gives way. Going on later costs it one more start.
const SHORTEST_TURN: Duration = Duration::from_millis(500);

pub struct Pool {
    queue: Arc<Queue>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    /// Signalled when there is new work, and when the pool closes.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Turns<Work>,
    /// The programs that other threads may help with. They have passed their first test, and so are compiled.
    open_to_help: Vec<Arc<Grading>>,
    is_closed: bool,
}

enum Work {
    Grade(Arc<Grading>),
    /// A program that has given way.
    Resume(Arc<Grading>),
    Lend {
        work: Box<dyn FnOnce(&mut Worker) + Send>,
        is_cancelled: Arc<AtomicBool>,
    },
}

enum Next {
    Turn { client: String, work: Work },
    Help(Arc<Grading>),
}

impl Pool {
    pub fn start(host: &Arc<Host>, size: usize) -> Result<Self> {
        let mut pool = Self {
            queue: Arc::default(),
            threads: Vec::new(),
        };
        for _ in 0..size.max(1) {
            let queue = pool.queue.clone();
            let worker = Worker::new(host.clone());
            let thread = std::thread::Builder::new()
                .name("judge".to_owned())
                .spawn(move || queue.serve(worker));
            pool.threads
                .push(thread.context("cannot start a worker of the judge")?);
        }
        Ok(pool)
    }

    pub fn size(&self) -> usize {
        self.threads.len()
    }

    pub fn grade(&self, owner: &Owner, grading: Grading) {
        self.queue.push(owner, Work::Grade(Arc::new(grading)));
    }

    /// Runs `work` on the next free worker, and sends its result, or an error if it panicked.
    pub fn lend_worker<R: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> R + Send + 'static,
        results: mpsc::Sender<Result<R>>,
    ) {
        // The caller may have stopped waiting, after an error of its own.
        self.lend(
            &Owner::default(),
            work,
            move |result| drop(results.send(result)),
            Arc::default(),
        );
    }

    /// Like [`Pool::lend_worker`], with the result handed to `report`.
    pub fn lend<R>(
        &self,
        owner: &Owner,
        work: impl FnOnce(&mut Worker) -> R + Send + 'static,
        report: impl FnOnce(Result<R>) + Send + 'static,
        is_cancelled: Arc<AtomicBool>,
    ) {
        self.queue.push(
            owner,
            Work::Lend {
                work: Box::new(move |worker| report(surviving_panic(worker, work))),
                is_cancelled,
            },
        );
    }

    /// Frees at once what cancelled work holds, which would otherwise wait for its turn.
    pub fn drop_cancelled(&self) {
        self.queue.state.lock().waiting.retain(|work| match work {
            Work::Grade(grading) | Work::Resume(grading) => !grading.is_cancelled(),
            Work::Lend { is_cancelled, .. } => !is_cancelled.load(Ordering::Relaxed),
        });
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.queue.state.lock().is_closed = true;
        self.queue.changed.notify_all();
        for thread in self.threads.drain(..) {
            drop(thread.join());
        }
    }
}

impl Queue {
    fn push(&self, owner: &Owner, work: Work) {
        self.state.lock().waiting.push(owner, work);
        self.changed.notify_one();
    }

    /// The life of one thread.
    fn serve(&self, mut worker: Worker) {
        while let Some(next) = self.next() {
            match next {
                Next::Turn { client, work } => {
                    let started = Instant::now();
                    self.take_turn(&mut worker, &client, work, started);
                    self.state.lock().waiting.finish(&client, started.elapsed());
                }
                Next::Help(grading) => {
                    while self.run_one_test(&mut worker, &grading)
                        && self.state.lock().waiting.is_empty()
                    {}
                    worker.jails.unload();
                }
            }
        }
    }

    fn take_turn(&self, worker: &mut Worker, client: &str, work: Work, started: Instant) {
        let (grading, mut is_open) = match work {
            Work::Lend { work, .. } => {
                work(worker);
                return worker.jails.unload();
            }
            Work::Grade(grading) => (grading, false),
            Work::Resume(grading) => (grading, true),
        };
        while self.run_one_test(worker, &grading) {
            let mut state = self.state.lock();
            if !is_open {
                is_open = true;
                state.open_to_help.push(grading.clone());
                self.changed.notify_all();
            }
            if started.elapsed() >= SHORTEST_TURN && state.waiting.is_another_waiting(client) {
                state
                    .waiting
                    .push_interrupted(client, Work::Resume(grading));
                break;
            }
        }
        worker.jails.unload();
    }

    /// Waits for work. `None` means that the pool has closed.
    fn next(&self) -> Option<Next> {
        let mut state = self.state.lock();
        while !state.is_closed {
            if let Some((client, work)) = state.waiting.take() {
                return Some(Next::Turn { client, work });
            }
            if let Some(grading) = state.open_to_help.first() {
                return Some(Next::Help(grading.clone()));
            }
            self.changed.wait(&mut state);
        }
        None
    }

    /// Runs the program's next test, and says whether it has more to start. Whatever goes wrong fails this program alone.
    fn run_one_test(&self, worker: &mut Worker, grading: &Arc<Grading>) -> bool {
        match surviving_panic(worker, |worker| grading.run_next_test(worker)).flatten() {
            Ok(true) => return true,
            Ok(false) => {}
            Err(error) => grading.fail(error),
        }
        self.state
            .lock()
            .open_to_help
            .retain(|other| !Arc::ptr_eq(other, grading));
        false
    }
}

/// Turns a panic into an error, so that the thread lives on. The worker's jails may be in any state, so they are dropped.
fn surviving_panic<R>(worker: &mut Worker, work: impl FnOnce(&mut Worker) -> R) -> Result<R> {
    let result = catch_unwind(AssertUnwindSafe(|| work(worker)));
    result.map_err(|_| {
        *worker = Worker::new(worker.host.clone());
        anyhow!("a worker of the judge crashed")
    })
}
