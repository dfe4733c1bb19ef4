//! What a model can be asked: a scenario, and the items that are derived from a problem.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Author, Checker, Credit, Difficulty, ItemId, Platform, Problem, ProblemId};
use crate::text::display_as_serde;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Scenario {
    /// Write a program from the statement
    #[default]
    Generation,
    /// Mend a program that fails, given the failure
    Repair,
    /// Say what a function returns, given its code
    Execution,
    /// Say what the answer to an input is, given the statement
    OutputPrediction,
}

display_as_serde!(Scenario);

impl Scenario {
    pub fn asks_for_programs(self) -> bool {
        matches!(self, Self::Generation | Self::Repair)
    }
}

/// What scoring needs to know of a problem or a derived item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ItemInfo {
    pub id: ItemId,
    /// The id of its problem.
    pub problem: ProblemId,
    pub title: String,
    pub platform: Platform,
    pub contest: String,
    pub date: DateTime<Utc>,
    pub difficulty: Difficulty,
    pub link: String,
    /// Its generated tests got their outputs from model-written references alone.
    pub model_tests: bool,
    /// Its generated tests are graded as weak.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub weak_tests: bool,
    /// It has no hidden tests.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub examples_only: bool,
}

impl ItemInfo {
    /// Whether this is the item's own id, or that of its problem.
    pub fn goes_by(&self, id: &ItemId) -> bool {
        self.id == *id || self.problem == *id
    }
}

impl Problem {
    pub fn has_model_tests(&self) -> bool {
        self.evidence
            .as_ref()
            .is_some_and(|evidence| evidence.model_written)
    }

    pub fn has_weak_tests(&self) -> bool {
        let evidence = self.evidence.as_ref();
        evidence.is_some_and(|evidence| evidence.is_weak())
    }

    /// The same facts for an item that is derived from the problem. No hidden test grades such an item.
    pub fn info_for_item(&self, id: ItemId) -> ItemInfo {
        ItemInfo {
            id,
            model_tests: false,
            weak_tests: false,
            examples_only: false,
            ..self.info()
        }
    }

    pub fn info(&self) -> ItemInfo {
        ItemInfo {
            id: self.id.clone(),
            problem: self.id.clone(),
            title: self.content.title.clone(),
            platform: self.platform,
            contest: self.contest.clone(),
            date: self.date,
            difficulty: self.difficulty,
            link: self.link.clone(),
            model_tests: self.has_model_tests(),
            weak_tests: self.has_weak_tests(),
            examples_only: self.examples_only,
        }
    }
}

/// An item that asks for a value, and not for a program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    #[serde(flatten)]
    pub info: ItemInfo,
    #[serde(flatten)]
    pub body: QuestionBody,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "scenario", rename_all = "kebab-case")]
pub enum QuestionBody {
    Execution(Execution),
    OutputPrediction(Prediction),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Execution {
    pub function_name: String,
    pub code: String,
    /// The call, with keyword arguments.
    pub input: String,
    /// A Python literal.
    pub output: String,
    /// Bytecode steps, in the interpreter that derived it.
    pub numsteps: u64,
    pub author: Author,
    /// Set when the program comes from a repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Prediction {
    /// Without its examples.
    pub statement: String,
    pub starter_code: String,
    /// Null for a problem that reads standard input.
    pub function_name: Option<String>,
    /// Which example it is, from 0.
    pub test_id: usize,
    pub input: String,
    pub output: String,
    pub checker: Checker,
}

impl Prediction {
    /// The id of the item for one of a problem's examples.
    pub fn id(problem: &ProblemId, test_id: impl std::fmt::Display) -> ItemId {
        format!("{problem}-{test_id}").into()
    }
}

impl Question {
    /// Gives an output-prediction item its problem's checker. A checker program is not taken, because it needs the
    /// input in a form that such an item does not give it.
    pub fn set_checker(&mut self, checker: &Checker) {
        if let QuestionBody::OutputPrediction(item) = &mut self.body
            && !matches!(checker, Checker::Program { .. })
        {
            item.checker = checker.clone();
        }
    }

    /// Identifies an item within a release. Ids are unique only within a scenario.
    pub fn key(&self) -> (Scenario, ItemId) {
        (self.scenario(), self.info.id.clone())
    }

    pub fn credit(&self) -> Option<&Credit> {
        match &self.body {
            QuestionBody::Execution(item) => item.credit.as_ref(),
            QuestionBody::OutputPrediction(_) => None,
        }
    }

    pub fn scenario(&self) -> Scenario {
        match self.body {
            QuestionBody::Execution(_) => Scenario::Execution,
            QuestionBody::OutputPrediction(_) => Scenario::OutputPrediction,
        }
    }
}
