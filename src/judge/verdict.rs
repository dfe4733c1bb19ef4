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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Over the tests up to the first that failed.
    pub cpu_ms: f64,
    pub failing_test: Option<FailedTest>,
    /// The end of what the program or the compiler said, or the cause of a fault.
    pub error: Option<String>,
}

/// Texts are cut to about 300 characters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedTest {
    /// Its place among the problem's tests, from 0.
    pub index: usize,
    pub origin: Origin,
    pub input: String,
    pub expected: String,
    pub output: String,
}

impl Outcome {
    pub fn of(verdict: Verdict, error: Option<String>) -> Self {
        Self {
            verdict,
            cpu_ms: 0.0,
            failing_test: None,
            error,
        }
    }
}

/// The Python package for want of which a program failed with this error.
pub fn missing_package(error: &str) -> Option<&str> {
    let found =
        regex!(r"ModuleNotFoundError: No module named '([A-Za-z0-9_]+)'\s*$").captures(error)?;
    found.get(1).map(|name| name.as_str())
}

/// The C++ header for want of which a program failed with this error.
pub fn missing_header(error: &str) -> Option<&str> {
    let found =
        regex!(r"fatal error: '?([^\s:']+)(?:: No such file or directory|' file not found)")
            .captures(error)?;
    found.get(1).map(|name| name.as_str())
}
