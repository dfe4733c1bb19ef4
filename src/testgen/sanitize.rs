//! Finds the inputs on which a reference has undefined behaviour.
//!
//! Given an invalid input, a program in the default language usually crashes. In a language that does not check bounds,
//! it may read past an array and print a number, and that number must not become an expected output. So such
//! references run under the checked toolchain, where they crash instead. That is called *tripping*.

use anyhow::Result;

use super::panel::Panel;
use super::runner::Answer;
use crate::judge::Worker;
use crate::spec::{Class, Input};

/// How many references are listened to. Each may trip on valid inputs, by a fault of its own.
const MOST_WATCHED: usize = 2;

impl Panel<'_> {
    /// A small input is unfit if any reference trips on it. A large one is still fit if another answers it without
    /// tripping: right programs often overflow in values that they never use, and that other will have its say in the vote.
    pub fn trips_on(&mut self, worker: &mut Worker, input: &Input) -> Result<bool> {
        let question = self.question(input);
        let mut has_tripped = false;
        let mut checked =
            Vec::from_iter(self.members.iter_mut().filter(|member| member.is_checked()));
        checked.sort_by_key(|member| member.slowness());
        for member in checked.into_iter().take(MOST_WATCHED) {
            match member.checked_answer(worker, self.problem, question)? {
                Some(Answer::Crashed) => has_tripped = true,
                Some(Answer::Given(_)) if input.class >= Class::Large => return Ok(false),
                _ => {}
            }
        }
        Ok(has_tripped)
    }
}
