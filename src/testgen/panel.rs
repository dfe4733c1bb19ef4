//! The references of one problem, and the answers that they agree on.
//!
//! Each reference is a [`Member`] of the [`Panel`]. Every member answers an input, equal answers form a group, and a
//! group's support is the number of voters in it. Two files of one author are one voter.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::job::Job;
use super::references::{Reference, under_faster_toolchain};
use crate::judge::{Program, Worker};
use crate::language::Variant;
use crate::problem::{Author, Case, MissingReason, Solution};
use crate::spec::{Class, Input};
use crate::text::{digest, regex};

/// After this many time-outs in one class of input, a program is taken to be too slow for the class.
const MOST_TIME_OUTS: usize = 2;
const MOST_OUTPUT_BYTES: usize = 8 << 20;

/// A program, with how often it has hit a limit on each class of input.
pub struct Runner {
    pub program: Program,
    time_outs: HashMap<Class, usize>,
}

pub enum Answer {
    Given(String),
    /// It hit a limit on time, memory or output.
    OverLimit,
    Crashed,
    /// It ended cleanly with something that could not be an expected output.
    Unusable,
}

impl Runner {
    pub fn new(program: Program) -> Self {
        Self {
            program,
            time_outs: HashMap::new(),
        }
    }

    pub fn answer(
        &mut self,
        worker: &mut Worker,
        job: &Job,
        input: &Input,
        cpu_ms: u64,
    ) -> Result<Answer> {
        let time_outs = self.time_outs.entry(input.class).or_default();
        if *time_outs >= MOST_TIME_OUTS {
            return Ok(Answer::OverLimit);
        }
        let function = job.content.function.as_ref();
        let run = worker.run(&self.program, function, input.text.as_bytes(), Some(cpu_ms))?;
        Ok(match run.result.map(String::from_utf8) {
            Ok(Ok(answer)) if is_plausible(job, &answer) => Answer::Given(answer),
            Ok(_) => Answer::Unusable,
            Err(failure) if failure.verdict.is_over_limit() => {
                *time_outs += 1;
                Answer::OverLimit
            }
            Err(_) => Answer::Crashed,
        })
    }
}

/// A reference that falls off its end, or leaks its infinity, has not answered.
fn is_plausible(job: &Job, answer: &str) -> bool {
    let is_function = job.content.function.is_some();
    if answer.len() > MOST_OUTPUT_BYTES {
        return false;
    }
    if is_function && serde_json::from_str::<serde::de::IgnoredAny>(answer).is_err() {
        return false;
    }
    let is_odd = |text: &str| {
        matches!(text.trim(), "" | "null" | "None")
            || !is_function && regex!(r"\b(?:inf|nan|None)\b").is_match(text)
    };
    !is_odd(answer)
        || job
            .content
            .examples
            .iter()
            .any(|example| is_odd(&example.output))
}

pub struct Member<'a> {
    pub solution: &'a Solution,
    voter: String,
    pub runner: Runner,
    /// The same solution under PyPy, which is looked for when CPython first hits a limit.
    faster: Option<Runner>,
    has_sought_faster: bool,
    /// The digests of the inputs on which it crashed.
    crashes: HashSet<String>,
}

impl Member<'_> {
    fn answer(
        &mut self,
        worker: &mut Worker,
        job: &Job,
        input: &Input,
        cpu_ms: u64,
    ) -> Result<Answer> {
        let mut answer = self.runner.answer(worker, job, input, cpu_ms)?;
        if matches!(answer, Answer::OverLimit)
            && self.runner.program.toolchain.variant == Variant::Standard
        {
            if !self.has_sought_faster {
                self.faster = under_faster_toolchain(worker, job, self.solution)?.map(Runner::new);
                self.has_sought_faster = true;
            }
            if let Some(faster) = &mut self.faster
                && let Answer::Given(given) = faster.answer(worker, job, input, cpu_ms)?
            {
                answer = Answer::Given(given);
            }
        }
        if matches!(answer, Answer::Crashed | Answer::Unusable) {
            self.crashes.insert(digest([&input.text]));
        }
        Ok(answer)
    }

    pub fn crashed_on(&self, input: &str) -> bool {
        !self.crashes.is_empty() && self.crashes.contains(&digest([input]))
    }
}

pub struct Panel<'a> {
    job: &'a Job,
    cpu_ms: u64,
    pub members: Vec<Member<'a>>,
    /// Those that a clear majority has shown to be wrong.
    pub outvoted: Vec<Member<'a>>,
    /// The digests of the inputs whose answer only a model's programs gave.
    answered_by_models: HashSet<String>,
}

/// The members that give one answer, by their places in the panel.
struct Group {
    answer: String,
    members: Vec<usize>,
    voters: usize,
}

pub enum Vote {
    Agreed {
        answer: String,
        voters: usize,
    },
    /// All who answered agree, but too many crashed. The input may be invalid.
    Thin {
        answer: String,
        voters: usize,
    },
    Unanswered,
    Split(MissingReason),
}

/// A majority is clear when it is everyone, or when it is at least two who make up two thirds or more of the total.
fn is_clear(count: usize, total: usize) -> bool {
    count == total || count >= 2 && 3 * count >= 2 * total
}

impl<'a> Panel<'a> {
    /// A member must answer within `cpu_ms`.
    pub fn new(job: &'a Job, cpu_ms: u64, references: Vec<Reference<'a>>) -> Self {
        let member = |reference: Reference<'a>| Member {
            solution: reference.solution,
            voter: reference.solution.voter(),
            runner: Runner::new(reference.program),
            faster: None,
            has_sought_faster: false,
            crashes: HashSet::new(),
        };
        Self {
            job,
            cpu_ms,
            members: references.into_iter().map(member).collect(),
            outvoted: Vec::new(),
            answered_by_models: HashSet::new(),
        }
    }

    pub fn with_time_limit(self, cpu_ms: u64) -> Self {
        Self { cpu_ms, ..self }
    }

    pub fn first_answer(&mut self, worker: &mut Worker, input: &Input) -> Result<Answer> {
        self.members[0].answer(worker, self.job, input, self.cpu_ms)
    }

    pub fn is_model_written(&self) -> bool {
        self.members
            .iter()
            .all(|member| member.solution.author == Author::Model)
    }

    /// Whether the expected output of any of these tests has only a model behind it. A person's reference on the panel
    /// may have crashed or run out of time there.
    pub fn rests_on_a_model(&self, tests: &[Case]) -> bool {
        tests
            .iter()
            .any(|test| self.answered_by_models.contains(&digest([&test.input])))
    }

    fn has_only_models(&self, group: &Group) -> bool {
        let is_model = |place: &usize| self.members[*place].solution.author == Author::Model;
        group.members.iter().all(is_model)
    }

    fn count_voters(&self, members: &[usize]) -> usize {
        let voters = members.iter().map(|place| &self.members[*place].voter);
        voters.collect::<HashSet<_>>().len()
    }

    /// Members who are outvoted leave the panel.
    pub fn vote(&mut self, worker: &mut Worker, input: &Input) -> Result<Vote> {
        let mut groups = Vec::new();
        let mut answering = Vec::new();
        let mut present = Vec::new();
        for place in 0..self.members.len() {
            match self.members[place].answer(worker, self.job, input, self.cpu_ms)? {
                Answer::Given(answer) => {
                    self.join(worker, &mut groups, input, place, answer)?;
                    answering.push(place);
                }
                // Being slow on a large input says nothing about the input. On a small one it may be an endless loop.
                Answer::OverLimit if input.class >= Class::Large => continue,
                _ => {}
            }
            present.push(place);
        }
        if groups.is_empty() {
            return Ok(Vote::Unanswered);
        }
        groups.sort_by_key(|group| std::cmp::Reverse((group.voters, group.members.len())));
        if self.has_only_models(&groups[0]) {
            self.answered_by_models.insert(digest([&input.text]));
        }

        if !is_clear(self.count_voters(&answering), self.count_voters(&present)) {
            return Ok(match groups.pop() {
                Some(Group { answer, voters, .. }) if groups.is_empty() => {
                    Vote::Thin { answer, voters }
                }
                _ => Vote::Unanswered,
            });
        }
        if !self.first_group_wins(&groups, &present) {
            let named = |group: Group| {
                (
                    group.answer,
                    self.members[group.members[0]].solution.digest(),
                )
            };
            return Ok(Vote::Split(MissingReason::Agreement {
                input: input.text.clone(),
                answers: groups.into_iter().map(named).collect(),
            }));
        }

        let Group { answer, voters, .. } = groups.remove(0);
        let mut wrong: Vec<usize> = groups.into_iter().flat_map(|group| group.members).collect();
        wrong.sort_unstable();
        for place in wrong.into_iter().rev() {
            self.outvoted.push(self.members.remove(place));
        }
        Ok(Vote::Agreed { answer, voters })
    }

    /// Puts a member in the group whose answer the problem's checker takes for the same, or else in a new one.
    fn join(
        &self,
        worker: &mut Worker,
        groups: &mut Vec<Group>,
        input: &Input,
        place: usize,
        answer: String,
    ) -> Result<()> {
        for group in groups.iter_mut() {
            if self
                .job
                .accepts(worker, &input.text, &group.answer, &answer)?
            {
                group.members.push(place);
                group.voters = self.count_voters(&group.members);
                return Ok(());
            }
        }
        groups.push(Group {
            answer,
            members: vec![place],
            voters: 1,
        });
        Ok(())
    }

    fn first_group_wins(&self, groups: &[Group], present: &[usize]) -> bool {
        let [first, second, ..] = groups else {
            return true;
        };
        // Samples of one model share its mistakes, so no number of them outvotes a person.
        if self.has_only_models(first) && !groups.iter().all(|group| self.has_only_models(group)) {
            return false;
        }
        let voters = self.count_voters(present);
        // The operator's own folder may hold the programs of several people, so where it stands alone its files decide.
        if voters == 1 && self.members[present[0]].solution.is_in_own_folder() {
            return is_clear(first.members.len(), present.len());
        }
        first.voters > second.voters && is_clear(first.voters, voters)
    }
}
