//! What the judge says of a program.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::Origin;
use crate::text::{display_as_serde, regex};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    CompileError,
    NoAnswer,
    /// The judge or the provider failed, even after retries. Never scored.
    Fault,
}

display_as_serde!(Verdict);

impl Verdict {
    pub fn is_over_limit(self) -> bool {
        matches!(
            self,
            Self::TimeLimit | Self::MemoryLimit | Self::OutputLimit
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Over the tests up to the first that failed, or over all of them if all were run.
    pub cpu_ms: f64,
    /// The CPU time that each test could take, besides its language's allowance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_limit_ms: Option<u64>,
    /// How many tests it passes. It is recorded only if all were run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<usize>,
    /// How many tests there are. It is recorded with `passed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    pub failing_test: Option<FailedTest>,
    /// The end of what the program or the compiler said, or the cause of a fault.
    pub error: Option<String>,
    /// The answer is wrong because it made a checker program crash that accepts the expected output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub checker_crashed: bool,
    /// Grading again might give another outcome, so this one is not cached.
    #[serde(skip)]
    pub depends_on_timing: bool,
}

/// Texts are cut to about 300 characters. They are absent where a hidden test is withheld.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedTest {
    /// Its place among the problem's tests, from 0.
    pub index: usize,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

impl Outcome {
    pub fn of(verdict: Verdict, error: Option<String>) -> Self {
        Self {
            verdict,
            cpu_ms: 0.0,
            time_limit_ms: None,
            passed: None,
            total: None,
            failing_test: None,
            error,
            checker_crashed: false,
            depends_on_timing: false,
        }
    }

    /// Leaves of a hidden test only its place and its origin. An example is public, and stays.
    pub fn withhold_hidden_test(&mut self) {
        self.error = self.public_error().map(str::to_owned);
        if let Some(test) = &mut self.failing_test
            && test.origin != Origin::Example
        {
            (test.input, test.expected, test.output) = (None, None, None);
        }
    }

    /// As much of the error as cannot quote a hidden test. A program or a checker may print whatever it has read.
    pub fn public_error(&self) -> Option<&str> {
        let error = self.error.as_deref()?;
        if self.verdict == Verdict::Fault {
            let own_words = regex!(r"^(?:the checker program [^:\n]*|.*)").find(error)?;
            return Some(own_words.as_str());
        }
        if self
            .failing_test
            .as_ref()
            .is_none_or(|test| test.origin == Origin::Example)
        {
            return Some(error);
        }
        let kind = regex!(
            r"^(?:[A-Za-z]{0,30}(?:Error|Exception)\b|(?:exit status|ended by signal) [0-9]{1,3}$|over the limit on [A-Za-z ]{1,20}$)"
        );
        Some(kind.find(error.lines().last()?)?.as_str())
    }
}
