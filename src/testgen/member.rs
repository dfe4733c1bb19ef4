//! One reference on the panel, with the toolchains that it may run under.
//!
//! Where it has a checked toolchain, that answers for as long as it ends cleanly and quickly, so most references are
//! compiled only once. Next comes the standard toolchain, and then the faster one if that hits a limit.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::build_input::BuildInput;
use super::references::{Reference, Times, passes_known_tests, under_faster_toolchain};
use super::runner::{Answer, InputKey, Question, Reply, Runner};
use crate::judge::{Program, Worker};
use crate::language::Variant;
use crate::problem::{Author, Solution};
use crate::spec::Class;

/// An input that takes longer under the checked toolchain goes unchecked.
const CHECKED_CPU_MS: u64 = 1000;

/// A reference that takes this long on every known test, as one that sieves first may, starts slowly.
pub const SLOW: Duration = Duration::from_millis(150);

/// A reference that has taken this long in all is costly.
const COSTLY: Duration = Duration::from_millis(500);

pub struct Member<'a> {
    pub solution: &'a Solution,
    /// See [`Solution::voter`].
    pub voter: String,
    pub known_times: Times,
    /// It has hit a limit on an input that is large or settled, so it cannot show that its language is fast enough.
    pub is_too_slow: bool,
    checked: Option<Runner>,
    runner: Runner,
    /// Whether that passes the known tests, once it has been tried.
    runner_passes: Option<bool>,
    /// The same solution under the faster toolchain, which is looked for when the standard one first hits a limit.
    faster: Option<Runner>,
    has_sought_faster: bool,
    /// The inputs on which it crashed.
    crashes: HashSet<InputKey>,
}

/// How long a reference takes on the tests that it has answered.
pub struct Pace {
    pub longest: Duration,
    pub answers_all: bool,
    /// Some of its answers came from a toolchain that programs are not graded with.
    pub needs_faster: bool,
}

impl<'a> Member<'a> {
    pub fn new(reference: Reference<'a>) -> Self {
        Self {
            solution: reference.solution,
            voter: reference.solution.voter(),
            known_times: reference.times,
            is_too_slow: false,
            runner_passes: reference.checked.is_none().then_some(true),
            checked: reference.checked.map(Runner::new),
            runner: Runner::new(reference.program),
            faster: None,
            has_sought_faster: false,
            crashes: HashSet::new(),
        }
    }

    /// The one that has passed the known tests.
    pub fn program(&self) -> &Program {
        &self.checked.as_ref().unwrap_or(&self.runner).program
    }

    /// Whether it crashed or gave an unusable answer when it was asked about this input.
    pub fn crashed_on(&self, input: InputKey) -> bool {
        self.crashes.contains(&input)
    }

    pub fn is_checked(&self) -> bool {
        self.checked.is_some()
    }

    /// Whether it is slow on some known test.
    pub fn is_slow(&self) -> bool {
        self.known_times.most_added >= SLOW
    }

    /// Members are asked in this order: the fastest language first, and within it the slow ones last. Finer times would put
    /// other members first on other days, and their answers may be written otherwise.
    pub fn slowness(&self) -> (u64, bool) {
        (
            self.solution.language.descriptor().timing.factor,
            self.is_slow(),
        )
    }

    pub fn is_model(&self) -> bool {
        self.solution.author == Author::Model
    }

    fn runners(&self) -> impl Iterator<Item = &Runner> {
        self.checked
            .iter()
            .chain([&self.runner])
            .chain(&self.faster)
    }

    /// Whether it is worth sparing the inputs that others have settled.
    pub fn is_costly(&self) -> bool {
        let spent: Duration = self.runners().map(|runner| runner.spent).sum();
        spent >= COSTLY || self.is_slow()
    }

    /// Its fastest answer to this input, if it has given one.
    pub fn answered(&self, input: InputKey) -> Option<&Reply> {
        let replies = self.runners().filter_map(|runner| runner.answered(input));
        replies.min_by_key(|reply| reply.cpu)
    }

    /// Over the known tests and these.
    pub fn pace(&self, inputs: &[InputKey]) -> Pace {
        let replies = Vec::from_iter(inputs.iter().filter_map(|input| self.answered(*input)));
        let times = replies.iter().map(|reply| reply.cpu);
        let has_needed = |faster: &Runner| inputs.iter().any(|key| faster.answered(*key).is_some());
        Pace {
            longest: times.fold(self.known_times.longest, Duration::max),
            answers_all: replies.len() == inputs.len(),
            needs_faster: self.runner.program.toolchain.variant == Variant::Faster
                || self.faster.as_ref().is_some_and(has_needed),
        }
    }

    pub fn forget_time_outs(&mut self) {
        let runners = self.checked.iter_mut().chain([&mut self.runner]);
        runners
            .chain(&mut self.faster)
            .for_each(Runner::forget_time_outs);
    }

    /// `None` if it has no checked toolchain.
    pub fn checked_answer(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        question: Question,
    ) -> Result<Option<Answer>> {
        let question = Question {
            cpu_ms: question.cpu_ms.min(CHECKED_CPU_MS),
            ..question
        };
        let checked = self.checked.as_mut();
        checked
            .map(|checked| checked.answer(worker, problem, question))
            .transpose()
    }

    /// Unless `is_needed`, a limit that it hits is not worth another try under the faster toolchain.
    pub fn answer(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        question: Question,
        is_needed: bool,
    ) -> Result<Answer> {
        let checked = self.checked_answer(worker, problem, question)?;
        let reply = self.answered(question.key);
        let answer = match checked {
            // Its time may set the problem's limit, and must then not be that of the checks.
            Some(given @ Answer::Given(_))
                if reply.is_some_and(|reply| problem.raises_limit(reply.cpu)) =>
            {
                self.standard_answer(worker, problem, question)?;
                given
            }
            Some(ended_cleanly @ (Answer::Given(_) | Answer::Unusable)) => ended_cleanly,
            _ => self.standard_answer(worker, problem, question)?,
        };
        match answer {
            Answer::Given(_) => {}
            Answer::Crashed | Answer::Unusable => {
                self.crashes.insert(question.key);
            }
            Answer::OverLimit => {
                self.is_too_slow |= question.input.class >= Class::Large || !is_needed;
                if is_needed
                    && let Some(faster) = self.faster_runner(worker, problem)?
                    && let given @ Answer::Given(_) = faster.answer(worker, problem, question)?
                {
                    return Ok(given);
                }
            }
        }
        Ok(answer)
    }

    fn standard_answer(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        question: Question,
    ) -> Result<Answer> {
        if self.runner_passes.is_none() {
            self.runner_passes = Some(passes_known_tests(worker, problem, &self.runner.program)?);
        }
        if self.runner_passes == Some(false) {
            return Ok(Answer::Crashed);
        }
        self.runner.answer(worker, problem, question)
    }

    /// `None` if the solution already runs under the faster toolchain, or cannot run there.
    fn faster_runner(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
    ) -> Result<Option<&mut Runner>> {
        if self.runner.program.toolchain.variant == Variant::Standard && !self.has_sought_faster {
            let passing = under_faster_toolchain(worker, problem, self.solution)?;
            self.faster = passing.map(|reference| Runner::new(reference.program));
            self.has_sought_faster = true;
        }
        Ok(self.faster.as_mut())
    }
}
