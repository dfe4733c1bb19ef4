//! Where the time of a build goes. A [`Stopwatch`] gives each stretch of one problem's build to a [`Phase`].

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::judge::Worker;
use crate::text::display_as_serde;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// It is taken out of the phase in which it happens.
    Compiling,
    Verifying,
    Inferring,
    Confirming,
    SmallInputs,
    SmallAnswers,
    Editing,
    Rehearsing,
    LargeInputs,
    LargeAnswers,
    WrongPrograms,
    Mutants,
    Selecting,
}

display_as_serde!(Phase);

pub type PhaseTimes = BTreeMap<Phase, Duration>;

pub struct Stopwatch {
    times: PhaseTimes,
    phase: Phase,
    started: Instant,
    /// The worker's time for compiling when the phase started.
    compiling_before: Duration,
}

impl Stopwatch {
    pub fn start(worker: &Worker, phase: Phase) -> Self {
        Self {
            times: PhaseTimes::new(),
            phase,
            started: Instant::now(),
            compiling_before: worker.time_compiling(),
        }
    }

    /// Ends the present phase, and starts this one.
    pub fn enter(&mut self, worker: &Worker, phase: Phase) {
        let compiling = worker.time_compiling() - self.compiling_before;
        let rest = self.started.elapsed().saturating_sub(compiling);
        *self.times.entry(Phase::Compiling).or_default() += compiling;
        *self.times.entry(self.phase).or_default() += rest;
        self.phase = phase;
        self.started = Instant::now();
        self.compiling_before = worker.time_compiling();
    }

    pub fn stop(mut self, worker: &Worker) -> PhaseTimes {
        self.enter(worker, self.phase);
        self.times
    }
}
