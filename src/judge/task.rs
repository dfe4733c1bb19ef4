//! A problem as the judge sees it. Its tests are read once, when the first of its programs needs them.

use std::borrow::Cow;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};

use super::check;
use crate::io::spool::{Span, Spool};
use crate::language::{Function, decoded_arguments};
use crate::problem::{Case, Checker, Origin, Test};

/// A shorter input takes no time worth saving to decode.
const SHORTEST_DECODED_INPUT: usize = 1024;

/// Hands each test in turn to its argument.
type TestReader = dyn Fn(&mut dyn FnMut(Test) -> Result<()>) -> Result<()> + Send + Sync;

pub struct Task {
    /// `None` if programs read standard input.
    pub function: Option<Function>,
    pub checker: Checker,
    /// Stands for the tests' content in the cache of verdicts.
    pub tests_digest: String,
    /// By a test's index: another answer that passes, where the expected one is written so that it can be read in two ways.
    pub other_answers: Vec<Option<String>>,
    reader: Box<TestReader>,
    tests: OnceLock<Result<Tests, String>>,
}

/// A task's tests once they are read. Large ones are kept on disk, so that memory stays bounded.
#[derive(Default)]
pub struct Tests {
    spool: Spool,
    stored: Vec<StoredTest>,
}

struct StoredTest {
    origin: Origin,
    input: Span,
    decoded: Span,
    expected: Span,
}

pub struct TestData<'a> {
    pub index: usize,
    /// How many tests the task has.
    pub of: usize,
    pub origin: Origin,
    pub input: Cow<'a, [u8]>,
    /// A function's arguments in the form that the interpreter loads fastest. It may be empty.
    pub decoded: Cow<'a, [u8]>,
    pub expected: Cow<'a, [u8]>,
}

impl Task {
    /// `reader` is called once at most, on one of the judge's threads.
    pub fn new(
        function: Option<Function>,
        checker: Checker,
        tests_digest: String,
        reader: impl Fn(&mut dyn FnMut(Test) -> Result<()>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            function,
            checker,
            tests_digest,
            other_answers: Vec::new(),
            reader: Box::new(reader),
            tests: OnceLock::new(),
        }
    }

    /// A task with a single test.
    pub fn of_one(function: Option<Function>, checker: Checker, case: Case) -> Self {
        let test = Test {
            origin: Origin::Example,
            case,
        };
        Self::new(function, checker, test.case.digest(), move |each| {
            each(test.clone())
        })
    }

    /// Reads the tests if that has not been done, and gives their size in bytes.
    pub fn size(&self) -> Result<usize> {
        Ok(self.tests()?.spool.size())
    }

    /// A checker program always has the last word, so with one there is no other answer.
    pub(super) fn is_other_answer(&self, index: usize, answer: &[u8]) -> bool {
        let Some(Some(other)) = self.other_answers.get(index) else {
            return false;
        };
        !matches!(self.checker, Checker::Program { .. })
            && check::passes(
                &self.checker,
                self.function.is_some(),
                other.as_bytes(),
                answer,
            )
    }

    pub(super) fn tests(&self) -> Result<&Tests> {
        let tests = self
            .tests
            .get_or_init(|| self.read_tests().map_err(|error| format!("{error:#}")));
        tests.as_ref().map_err(|cause| anyhow!("{cause}"))
    }

    fn read_tests(&self) -> Result<Tests> {
        let mut tests = Tests::default();
        (self.reader)(&mut |test| {
            let input = tests.spool.push(test.case.input.as_bytes())?;
            let mut decoded = None;
            if self.function.is_some() && test.case.input.len() >= SHORTEST_DECODED_INPUT {
                decoded = decoded_arguments(&test.case.input);
            }
            let decoded = tests.spool.push(&decoded.unwrap_or_default())?;
            let expected = tests.spool.push(test.case.output.as_bytes())?;
            tests.stored.push(StoredTest {
                origin: test.origin,
                input,
                decoded,
                expected,
            });
            Ok(())
        })?;
        ensure!(
            tests.count() > 0,
            "a problem has no tests, and so would accept every program"
        );
        Ok(tests)
    }
}

impl Tests {
    pub fn count(&self) -> usize {
        self.stored.len()
    }

    pub fn get(&self, index: usize) -> Result<TestData<'_>> {
        let test = &self.stored[index];
        Ok(TestData {
            index,
            of: self.count(),
            origin: test.origin,
            input: self.spool.get(test.input)?,
            decoded: self.spool.get(test.decoded)?,
            expected: self.spool.get(test.expected)?,
        })
    }
}
