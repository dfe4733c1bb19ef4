//! What contest sites give their programs, and a host may lack.
//!
//! A program that fails for want of such a thing has not been shown to be wrong. Its language names the [`Facility`]s
//! that the failure may be due to, and the judge tries each with a program of our own. So a program cannot claim that
//! the host lacks what it has.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Language;

pub struct Facility {
    pub tool: MissingTool,
    /// A program that succeeds on a host that has it. What it prints goes into `doctor`'s report.
    pub probe: String,
    /// What the operator can do about its absence.
    pub advice: String,
}

/// A program that did not pass a test.
pub struct FailedProgram<'a> {
    pub source: &'a str,
    /// What the compiler or the program wrote to standard error, of which the middle may be left out.
    pub error: &'a str,
    pub compiles: bool,
}

/// What a host lacks to run a program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MissingTool {
    Compiler,
    Header(String),
    Package(String),
    /// Something of the language or its standard library.
    Feature(String),
}

impl MissingTool {
    /// The header or package that a program's error says is missing, whether or not a site has it.
    pub fn named_in(error: &str) -> Option<Self> {
        Language::all().find_map(|language| (language.descriptor().errors.missing_tool)(error))
    }
}

impl fmt::Display for MissingTool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiler => formatter.write_str("a compiler"),
            Self::Header(name) => write!(formatter, "the header {name}"),
            Self::Package(name) => write!(formatter, "the package {name}"),
            Self::Feature(name) => formatter.write_str(name),
        }
    }
}

impl Facility {
    /// A package that no program is compiled or run with here.
    pub(super) fn outside_standard_library(package: &str, probe: String) -> Self {
        Self {
            tool: MissingTool::Package(package.to_owned()),
            probe,
            advice: "no setting provides it, so ask for programs that do without".to_owned(),
        }
    }
}
