//! Says whether an answer is right: by a built-in comparison, or by running the problem's checker program.

use anyhow::{Context, Result, bail, ensure};

use super::input::normalised;
use super::run::{Call, run_once};
use super::{Program, Worker, check};
use crate::problem::Checker;
use crate::sandbox::RunRequest;

/// As in testlib, a checker's exit statuses for an answer that is wrong, malformed, followed by more, or cut short.
const REJECTING_STATUSES: [i32; 4] = [1, 2, 4, 8];
/// With this status a testlib checker says that the test is at fault, as when an answer beats the expected one.
const BAD_TEST_STATUS: i32 = 3;

pub(super) enum Ruling {
    Right,
    Wrong,
    /// The checker program crashed or passed a limit. This holds how.
    Crashed(String),
}

/// The error for a checker program that exits with [`BAD_TEST_STATUS`].
#[derive(Debug, thiserror::Error)]
#[error("the checker program failed, and blames the test: {0}")]
struct BadTest(String);

impl Worker {
    /// Whether the answer passes. An error means that a checker program is broken.
    pub fn passes(
        &mut self,
        checker: &Checker,
        is_function: bool,
        input: &[u8],
        expected: &[u8],
        answer: &[u8],
    ) -> Result<bool> {
        let ruling = self.rule(checker, is_function, input, expected, answer)?;
        Ok(matches!(ruling, Ruling::Right))
    }

    /// A checker program is asked even about an answer that equals the expected output. If it rejects that, either it
    /// or the test is wrong, which is an error.
    ///
    /// Many checkers crash on an answer that they cannot parse. To tell that from a broken checker, the checker is then
    /// given the expected output as the answer. If it accepts that, the crash is the answer's doing.
    pub(super) fn rule(
        &mut self,
        checker: &Checker,
        is_function: bool,
        input: &[u8],
        expected: &[u8],
        answer: &[u8],
    ) -> Result<Ruling> {
        let is_as_expected = check::passes(checker, is_function, expected, answer);
        if is_as_expected && !matches!(checker, Checker::Program { .. }) {
            return Ok(Ruling::Right);
        }
        let ruling = self.run_checker(checker, input, expected, answer)?;
        let complaint = match &ruling {
            Ruling::Crashed(cause) => {
                format!("failed, and does not accept the expected output either: {cause}")
            }
            Ruling::Wrong if is_as_expected => {
                "rejects the expected output, so it or the test is wrong".to_owned()
            }
            Ruling::Right | Ruling::Wrong => return Ok(ruling),
        };
        let control = self.run_checker(checker, input, expected, expected)?;
        ensure!(
            matches!(control, Ruling::Right),
            "the checker program {complaint}"
        );
        Ok(ruling)
    }

    /// Whether a checker program accepts the answer. Here any crash is an error.
    pub fn ask_checker(
        &mut self,
        checker: &Checker,
        input: &[u8],
        expected: &[u8],
        answer: &[u8],
    ) -> Result<bool> {
        match self.run_checker(checker, input, expected, answer)? {
            Ruling::Right => Ok(true),
            Ruling::Wrong => Ok(false),
            Ruling::Crashed(cause) => bail!("the checker program failed: {cause}"),
        }
    }

    /// What a checker program does with an output that is to be the expected one, unless it accepts it. The words
    /// fit between "the checker" and "the output".
    pub fn objection(
        &mut self,
        checker: &Checker,
        input: &[u8],
        output: &[u8],
    ) -> Result<Option<String>> {
        if !matches!(checker, Checker::Program { .. }) {
            return Ok(None);
        }
        match self.run_checker(checker, input, output, output) {
            Ok(Ruling::Right) => Ok(None),
            Ok(Ruling::Wrong) => Ok(Some("rejects".to_owned())),
            Ok(Ruling::Crashed(cause)) => Ok(Some(format!("crashes ({cause}) on"))),
            Err(error) if error.is::<BadTest>() => Ok(Some("rejects".to_owned())),
            Err(error) => Err(error),
        }
    }

    /// A checker that is not a program accepts nothing here.
    fn run_checker(
        &mut self,
        checker: &Checker,
        input: &[u8],
        expected: &[u8],
        answer: &[u8],
    ) -> Result<Ruling> {
        let Checker::Program { language, source } = checker else {
            return Ok(Ruling::Wrong);
        };
        self.last_checker.take_if(|last| last.source != *source);
        let program = self
            .last_checker
            .get_or_insert_with(|| Program::new(*language, source));
        let request = RunRequest {
            attached: &[&normalised(input), answer, &normalised(expected)],
            ..RunRequest::default()
        };
        let run = run_once(&self.host, &mut self.jails, program, Call::Checker, request)
            .context("the checker program could not run")?;

        let Err(failure) = run.result else {
            return Ok(Ruling::Right);
        };
        match failure.exit_status {
            Some(status) if REJECTING_STATUSES.contains(&status) => Ok(Ruling::Wrong),
            Some(BAD_TEST_STATUS) => Err(BadTest(failure.error).into()),
            _ => Ok(Ruling::Crashed(format!(
                "{}: {}",
                failure.verdict, failure.error
            ))),
        }
    }
}
