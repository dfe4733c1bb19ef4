//! The reference solutions of one problem, and the answers that they agree on.

use std::collections::HashMap;

use anyhow::Result;

use super::generate::{Class, Input};
use crate::judge::{Program, Verdict, Worker};
use crate::problem::{Content, Lack, Solution};

/// After this many time-outs in one class of input, a reference is taken to be too slow for the class.
const STRIKES: usize = 2;
const MOST_OUTPUT_BYTES: usize = 8 << 20;

/// A solution that passes the known tests, ready to run.
pub type Reference<'a> = (&'a Solution, Program);

pub struct Member<'a> {
    pub solution: &'a Solution,
    pub program: Program,
    strikes: HashMap<Class, usize>,
}

pub struct Panel<'a> {
    content: &'a Content,
    /// A reference must answer within this, so that a slower right program still passes.
    cpu_ms: u64,
    pub members: Vec<Member<'a>>,
    /// Those that a clear majority has shown to be wrong.
    pub outvoted: Vec<Member<'a>>,
}

pub enum Vote {
    /// The answer, and how many gave it.
    Agreed(String, usize),
    /// Too many references failed to answer. The input may be invalid, or too large.
    Unanswered,
    Split(Lack),
}

impl<'a> Panel<'a> {
    pub fn new(content: &'a Content, cpu_ms: u64, references: Vec<Reference<'a>>) -> Self {
        let members = references
            .into_iter()
            .map(|(solution, program)| Member {
                solution,
                program,
                strikes: HashMap::new(),
            })
            .collect();
        Self {
            content,
            cpu_ms,
            members,
            outvoted: Vec::new(),
        }
    }

    /// What one reference answers, if that could be a test's expected output.
    pub fn answer(
        &mut self,
        worker: &mut Worker,
        member: usize,
        input: &Input,
    ) -> Result<Option<String>> {
        let Member {
            program, strikes, ..
        } = &mut self.members[member];
        let strikes = strikes.entry(input.class).or_default();
        if *strikes >= STRIKES {
            return Ok(None);
        }
        let result = worker
            .run(
                program,
                self.content.function.as_ref(),
                input.text.as_bytes(),
                Some(self.cpu_ms),
            )?
            .result;
        *strikes += usize::from(matches!(
            result,
            Err((
                Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit,
                _
            ))
        ));
        Ok(result
            .ok()
            .and_then(|answer| String::from_utf8(answer).ok())
            .filter(|answer| self.is_plausible(answer)))
    }

    /// A reference that falls off its end, or leaks its infinity, has not answered.
    fn is_plausible(&self, answer: &str) -> bool {
        let examples = || {
            self.content
                .examples
                .iter()
                .map(|example| example.output.trim())
        };
        let is_odd = |text: &str| {
            matches!(text, "" | "null" | "None")
                || crate::util::regex!(r"\b(?:inf|nan|None)\b").is_match(text)
                    && self.content.function.is_none()
        };
        answer.len() <= MOST_OUTPUT_BYTES
            && (self.content.function.is_none()
                || serde_json::from_str::<serde::de::IgnoredAny>(answer).is_ok())
            && (!is_odd(answer.trim()) || examples().any(is_odd))
    }

    /// A majority is clear when it is all of the panel, or at least two and two thirds of it.
    pub fn vote(&mut self, worker: &mut Worker, input: &Input) -> Result<Vote> {
        let (size, mut camps, mut silent) =
            (self.members.len(), Vec::<(String, Vec<usize>)>::new(), 0);
        let is_clear = |count: usize| count == size || count >= 2 && 3 * count >= 2 * size;
        for member in 0..size {
            let Some(answer) = self.answer(worker, member, input)? else {
                silent += 1;
                if is_clear(size - silent) {
                    continue;
                }
                return Ok(Vote::Unanswered);
            };
            let mut joined = false;
            for (theirs, camp) in &mut camps {
                let is_function = self.content.function.is_some();
                if !joined
                    && worker.passes(
                        &self.content.checker,
                        is_function,
                        input.text.as_bytes(),
                        theirs.as_bytes(),
                        answer.as_bytes(),
                    )?
                {
                    camp.push(member);
                    joined = true;
                }
            }
            camps.extend((!joined).then(|| (answer, vec![member])));
        }
        camps.sort_by_key(|camp| std::cmp::Reverse(camp.1.len()));
        if !is_clear(camps[0].1.len()) {
            return Ok(Vote::Split(Lack::Agreement {
                input: input.text.clone(),
                answers: camps
                    .into_iter()
                    .map(|(answer, camp)| (answer, self.members[camp[0]].solution.digest()))
                    .collect(),
            }));
        }
        let mut wrong: Vec<_> = camps[1..].iter().flat_map(|camp| camp.1.clone()).collect();
        wrong.sort_unstable();
        self.outvoted.extend(
            wrong
                .into_iter()
                .rev()
                .map(|member| self.members.remove(member)),
        );
        let (answer, camp) = camps.swap_remove(0);
        Ok(Vote::Agreed(answer, camp.len()))
    }
}
