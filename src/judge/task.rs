//! A problem as the judge sees it. Its tests are read once, when the first of its programs needs them.

use std::borrow::Cow;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};

use crate::io::spool::{Span, Spool};
use crate::problem::{Case, Checker, Function, Origin, Test};

/// Hands each test in turn to its argument.
type Source<'a> = Box<dyn Fn(&mut dyn FnMut(Test) -> Result<()>) -> Result<()> + Send + Sync + 'a>;

pub struct Task<'a> {
    pub function: Option<&'a Function>,
    pub checker: &'a Checker,
    /// Stands for the tests' content in the cache.
    pub tests_digest: String,
    source: Source<'a>,
    tests: OnceLock<Result<Tests, String>>,
}

#[derive(Default)]
pub struct Tests {
    spool: Spool,
    index: Vec<(Origin, Span, Span)>,
}

pub struct TestData<'a> {
    pub index: usize,
    pub origin: Origin,
    pub input: Cow<'a, [u8]>,
    pub expected: Cow<'a, [u8]>,
}

impl<'a> Task<'a> {
    pub fn new(
        content: &'a crate::problem::Content,
        tests_digest: &'a str,
        source: impl Fn(&mut dyn FnMut(Test) -> Result<()>) -> Result<()> + Send + Sync + 'a,
    ) -> Self {
        let (function, checker) = (content.function.as_ref(), &content.checker);
        Self {
            function,
            checker,
            tests_digest: tests_digest.to_owned(),
            source: Box::new(source),
            tests: OnceLock::new(),
        }
    }

    pub fn of_one(function: Option<&'a Function>, checker: &'a Checker, case: Case) -> Self {
        let tests_digest = case.digest();
        let source: Source = Box::new(move |each| {
            each(Test {
                origin: Origin::Example,
                case: case.clone(),
            })
        });
        Self {
            function,
            checker,
            tests_digest,
            source,
            tests: OnceLock::new(),
        }
    }

    pub(super) fn tests(&self) -> Result<&Tests> {
        let read = || {
            let mut tests = Tests::default();
            (self.source)(&mut |Test { origin, case }| {
                let spans = (
                    tests.spool.push(case.input.as_bytes())?,
                    tests.spool.push(case.output.as_bytes())?,
                );
                tests.index.push((origin, spans.0, spans.1));
                Ok(())
            })?;
            ensure!(
                !tests.index.is_empty(),
                "a problem has no tests, and so would accept every program"
            );
            Ok(tests)
        };
        self.tests
            .get_or_init(|| read().map_err(|error| format!("{error:#}")))
            .as_ref()
            .map_err(|cause| anyhow!("{cause}"))
    }
}

impl Tests {
    pub fn count(&self) -> usize {
        self.index.len()
    }

    pub fn get(&self, index: usize) -> Result<TestData<'_>> {
        let (origin, input, expected) = self.index[index];
        Ok(TestData {
            index,
            origin,
            input: self.spool.get(input)?,
            expected: self.spool.get(expected)?,
        })
    }
}
