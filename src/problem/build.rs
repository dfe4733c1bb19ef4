//! The record of one build of a problem's tests: which solutions counted, how far the tests can be trusted, or why there
//! are none. Also the helper programs that a build may be given.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, ReferenceTimes, Solution};
use crate::language::{Language, MissingTool};
use crate::text::{digest, excerpt, to_json};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Build {
    /// The digests of the solutions that pass every test.
    pub verified: Vec<String>,
    pub evidence: Option<Evidence>,
    /// Why no tests were generated, if they were wanted.
    #[serde(rename = "lack")]
    pub missing_reason: Option<MissingReason>,
    /// The solutions that were tried and do not count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<Rejection>,
    /// Set when inputs were dropped because a C++ reference has undefined behaviour on them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tripped: Option<SanitizerTrips>,
    /// A digest of what decides the inputs, which leaves out the solutions and the known tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipe: Option<String>,
    /// A digest of the interpreters, the compiler and the include folders that the solutions were tried with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools: Option<String>,
    /// The text of the input specification. A build from before there was such a text has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
    /// A digest of the generator, validator and specification that an erratum or a model gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helpers: Option<String>,
    /// How its generator program failed, if it did. Inputs from the specification may have given tests all the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generator_failure: Option<String>,
    /// Missing if it has no reference, or is from before references were timed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_times: Option<ReferenceTimes>,
    /// How many times the usual work its search had. Missing if that was once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<u32>,
    /// The added inputs that made no test.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused_inputs: Vec<RefusedInput>,
}

/// An input that came without an answer.
#[derive(Clone)]
pub struct AddedInput {
    pub text: String,
    /// The model whose program it was found against. `None` for an operator's own.
    pub found_in: Option<String>,
}

impl AddedInput {
    pub fn digest(&self) -> String {
        digest([&self.text])
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RefusedInput {
    pub digest: String,
    pub cause: String,
}

impl Build {
    pub fn rejection_of(&self, solution: &Solution) -> Option<&Rejection> {
        let digest = solution.digest();
        self.rejected
            .iter()
            .find(|rejection| rejection.solution == digest)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rejection {
    /// The solution's digest.
    pub solution: String,
    pub cause: String,
    /// What the host would need to run it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<MissingTool>,
}

/// How many of the small inputs tripped a sanitizer or a library assertion.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SanitizerTrips {
    pub inputs: usize,
    pub of: usize,
}

impl SanitizerTrips {
    /// A slip in a right program shows on a few inputs. A tenth of them suggests that the inputs break a guarantee.
    pub fn is_many(self) -> bool {
        self.inputs * 10 >= self.of
    }
}

impl std::fmt::Display for SanitizerTrips {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{} of {} small inputs trip a sanitizer or an assertion in a C++ reference and were dropped",
            self.inputs, self.of
        )?;
        if self.is_many() {
            formatter.write_str(", so the specification may be wrong")?;
        }
        Ok(())
    }
}

/// Why a build gave no tests.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum MissingReason {
    /// It has no solution that can serve as a reference.
    Solution { detail: String },
    /// No valid inputs could be made.
    Specification { causes: Vec<String> },
    /// The references answer this input differently, with no clear majority.
    Agreement {
        input: String,
        /// Each with the digest of a solution that gives it.
        answers: Vec<(String, String)>,
    },
    /// Independent solutions run cleanly and answer the examples otherwise than the page does.
    SeveralAnswers {
        /// The digests of those solutions.
        solutions: Vec<String>,
    },
}

impl MissingReason {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Solution { .. } => "solution",
            Self::Specification { .. } => "specification",
            Self::Agreement { .. } | Self::SeveralAnswers { .. } => "agreement",
        }
    }

    /// Whether the solutions cast doubt on the problem's expected outputs.
    pub fn is_doubt(&self) -> bool {
        matches!(self, Self::Agreement { .. } | Self::SeveralAnswers { .. })
    }
}

impl std::fmt::Display for MissingReason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown = |text: &String| to_json(&excerpt(text, 300));
        match self {
            Self::Solution { detail } => formatter.write_str(detail),
            Self::Specification { causes } => formatter.write_str(&causes.join("; ")),
            Self::SeveralAnswers { solutions } => {
                let short: Vec<_> = solutions
                    .iter()
                    .map(|digest| format!("{digest:.12}"))
                    .collect();
                write!(
                    formatter,
                    "several answers may be valid: the independent solutions {} run cleanly and give other answers to an example",
                    short.join(" and ")
                )
            }
            Self::Agreement { input, answers } => {
                let answers: Vec<_> = answers
                    .iter()
                    .map(|(answer, solution)| {
                        format!("{} (solution {solution:.12})", shown(answer))
                    })
                    .collect();
                write!(
                    formatter,
                    "on the input {} the references answer {}",
                    shown(input),
                    answers.join(" and ")
                )
            }
        }
    }
}

/// What an erratum or a model gives a problem whose statement is not read in full.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Helpers {
    /// Reads a seed and a size, and prints one input.
    pub generator: Option<HelperProgram>,
    /// Reads one input, and exits with 0 only if it is valid.
    pub validator: Option<HelperProgram>,
    /// The text of a specification, which takes the place of the one that is read from the statement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
}

/// It is serialised as a pair, which is the form that the digests in stores were made from.
#[derive(Clone, Debug, Serialize)]
#[serde(into = "(Language, String)")]
pub struct HelperProgram {
    pub language: Language,
    pub source: String,
}

impl From<HelperProgram> for (Language, String) {
    fn from(program: HelperProgram) -> Self {
        (program.language, program.source)
    }
}

impl Helpers {
    /// `None` if there are none.
    pub fn digest(&self) -> Option<String> {
        let has_any = self.generator.is_some() || self.validator.is_some() || self.spec.is_some();
        has_any.then(|| digest([to_json(self)]))
    }
}

/// What a model may be asked to write for a problem.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum HelperRole {
    Solution,
    Generator,
    Validator,
    Checker,
    Spec,
}

crate::text::display_as_serde!(HelperRole);
