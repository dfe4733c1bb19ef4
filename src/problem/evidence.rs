//! What is known of a problem's generated tests: what each is for, and how far they can be trusted together.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Case;

/// A test is named by so many digits of its digest.
const NAME_DIGITS: usize = 12;

/// How far generated tests can be trusted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// How many independent references agreed, on the test where the fewest did.
    pub references: usize,
    /// Copies of a reference with one small change each, which some input reaches. Some change nothing, so the share killed is a lower bound.
    pub mutants: usize,
    /// From 0 to 1. Null with no mutants.
    pub mutants_killed: Option<f64>,
    /// Every reference was written by a model, which favours that model and easy problems.
    pub model_written: bool,
    /// From 0 to 1: how near the largest test comes to the largest size that the specification allows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub largest_size: Option<f64>,
    /// How many different answers the tests have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub distinct_answers: Option<usize>,
    /// Missing where the tests were built before suites were graded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// Why the grade is `weak`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weaknesses: Vec<Weakness>,
    /// Rules that the inputs keep to although no sentence was read to state them. Every known test meets them, and the
    /// references crash or differ only on inputs that do not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inferred_rules: Vec<String>,
    /// How many inputs the search had a reference answer. A slow reference affords few.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs_tried: Option<usize>,
    /// The digests of the solutions that are known to be wrong, and pass every test.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncaught_solutions: Vec<String>,
    /// The references split on some rare inputs, which were dropped. A program may be wrong on those unnoticed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_dropped_splits: bool,
    /// A kind of answer that many small inputs have, such as `Yes`, was found for no large one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_large_answer: bool,
    /// The tests that serve each purpose, by the first 12 digits of their digests.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub purposes: BTreeMap<Purpose, Vec<String>>,
    /// For each model, the tests that were found by searching against its programs. It has had a harder exam than others.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub found_in: BTreeMap<String, Vec<String>>,
}

/// Why a generated test was kept.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// It is the smallest input, or a large one, with a kind of answer such as `Yes` or -1.
    KindOfAnswer,
    /// Its answer is the least or the greatest that was found.
    ExtremeAnswer,
    /// One edit changes its answer.
    NearMiss,
    /// It takes a reference through rare branches, loop counts or close comparisons.
    Branches,
    /// A reference takes the most steps on it.
    LongestRun,
    /// It is large, and of a shape that slow programs do badly on.
    WorstCase,
    /// It holds many small test cases.
    ManyCases,
    /// It is a small input whose values were taken to their bounds. Stored tests may have this purpose, and new ones do not.
    LargeValues,
    /// Each of its variables follows a pattern.
    Pattern,
    /// It is random, or one of the smallest inputs.
    Variety,
    /// The problem's generator program made it.
    Generator,
    /// It catches a mutant that the other tests let through.
    Mutant,
    /// It catches a known-wrong solution that the other tests let through.
    WrongProgram,
    /// It catches a program that passed in an evaluation.
    Hardening,
    /// An operator added its input.
    Added,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// It has a weakness.
    Weak,
    /// It has no weakness, but rests on one reference or on inferred rules, or its search left something undone.
    Fair,
    Strong,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Weakness {
    /// No test reaches a tenth of the largest size, so slow programs may pass.
    SmallInputs,
    /// Most mutants of a reference pass.
    MutantsSurvive,
    /// Nearly all tests have the same answer.
    OneAnswer,
    /// A solution that is known to be wrong passes.
    WrongProgramPasses,
    /// No inputs could be generated, so there are only those that were added.
    OnlyAddedInputs,
}

impl Evidence {
    /// How [`Self::purposes`] and [`Self::found_in`] name a test.
    pub fn name_of(test: &Case) -> String {
        test.digest()[..NAME_DIGITS].to_owned()
    }

    pub fn purpose_of(&self, test: &Case) -> Option<Purpose> {
        key_of(&self.purposes, test).copied()
    }

    /// The model whose program the test was found against.
    pub fn model_behind(&self, test: &Case) -> Option<&str> {
        key_of(&self.found_in, test).map(String::as_str)
    }

    /// Whether any test has an input that was not added.
    pub fn was_searched(&self) -> bool {
        let mut purposes = self.purposes.keys();
        purposes.any(|purpose| !matches!(purpose, Purpose::Added | Purpose::Hardening))
    }

    pub fn is_weak(&self) -> bool {
        self.grade == Some(Grade::Weak)
    }

    /// "strong", or "weak (small inputs, one answer)".
    pub fn grade_in_words(&self) -> Option<String> {
        let grade = self.grade?;
        let reasons: Vec<String> = self
            .weaknesses
            .iter()
            .map(|weakness| weakness.to_string().replace('_', " "))
            .collect();
        Some(if reasons.is_empty() {
            grade.to_string()
        } else {
            format!("{grade} ({})", reasons.join(", "))
        })
    }
}

fn key_of<'a, K>(lists: &'a BTreeMap<K, Vec<String>>, test: &Case) -> Option<&'a K> {
    let name = (!lists.is_empty()).then(|| Evidence::name_of(test))?;
    let (key, _) = lists.iter().find(|(_, names)| names.contains(&name))?;
    Some(key)
}

crate::text::display_as_serde!(Grade, Purpose, Weakness);
