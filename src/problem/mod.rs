//! The vocabulary that every other module shares. Nothing here reads or writes anything.
//!
//! A page of a site becomes a [`Content`]. With a date and a summary of its tests that becomes a [`Problem`], which is
//! what a release holds. A [`Question`] is an item derived from a problem, and a [`Selection`] says which problems a
//! command works on. Most of these types are stored as JSON, so their field names are part of the formats.

mod build;
mod checker;
mod contest;
mod cut;
mod evidence;
mod exclusion;
mod id;
mod question;
mod repository;
mod selection;
mod shard;
mod solution;
mod time_limit;
mod usage;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use build::{
    AddedInput, Build, HelperProgram, HelperRole, Helpers, MissingReason, RefusedInput, Rejection,
    SanitizerTrips,
};
pub use checker::{Checker, Unit};
pub use contest::{Contest, ContestEntry};
pub use cut::is_cut;
pub use evidence::{Evidence, Grade, Purpose, Weakness};
pub use exclusion::{Exclusion, Flag};
pub use id::{ItemId, ProblemId};
pub use question::{Execution, ItemInfo, Prediction, Question, QuestionBody, Scenario};
pub use repository::{Claim, Credit, Provenance, Repository, licence_to_republish};
pub use selection::Selection;
pub use shard::Shard;
pub use solution::{Author, Solution};
pub use time_limit::{ReferenceTimes, TimeLimit};
pub use usage::{Delivery, Price, Tokens, Usage};

use crate::language::{Function, Language, SiteStarters};
use crate::text::{digest, display_as_serde};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Leetcode,
    Atcoder,
    Codeforces,
}

impl Platform {
    pub const ALL: [Self; 3] = [Self::Leetcode, Self::Atcoder, Self::Codeforces];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter()
    }

    /// Guesses the platform from the shape of an id, for rows that name none.
    pub fn of_id(id: &ProblemId) -> Self {
        match id.as_str().split_once('_') {
            None => Self::Leetcode,
            Some((contest, _)) if contest.parse::<u32>().is_ok() => Self::Codeforces,
            Some(_) => Self::Atcoder,
        }
    }

    /// The site's own address, which links use whatever address a page was fetched from.
    pub const fn site(self) -> &'static str {
        match self {
            Self::Leetcode => "https://leetcode.com",
            Self::Atcoder => "https://atcoder.jp",
            Self::Codeforces => "https://codeforces.com",
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Difficulty {
    Easy,
    Medium,
    Hard,
}

/// A site's own measure of difficulty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Rating {
    /// AtCoder's points, or Codeforces' rating.
    Number(u32),
    /// LeetCode's label.
    Label(String),
}

/// Where a test came from. Tests run in this order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Example,
    Official,
    Imported,
    Generated,
}

display_as_serde!(Platform, Difficulty, Origin);

/// An input and the expected output. For a function: one JSON value per line, and one JSON value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Case {
    pub input: String,
    pub output: String,
}

impl Case {
    pub fn digest(&self) -> String {
        digest([&self.input, &self.output])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Test {
    pub origin: Origin,
    #[serde(flatten)]
    pub case: Case,
}

/// What a problem's page says, normalised.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Content {
    pub title: String,
    /// Markdown with TeX, examples included.
    pub statement: String,
    pub examples: Vec<Case>,
    pub time_limit_ms: Option<u32>,
    pub memory_limit_mb: Option<u32>,
    /// In Python. Empty for a problem that reads standard input.
    pub starter_code: String,
    /// The site's own starter code in C++, where it gave any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpp_starter_code: Option<String>,
    /// Null for a problem that reads standard input.
    pub function: Option<Function>,
    pub checker: Checker,
    pub flags: BTreeSet<Flag>,
    pub rating: Option<Rating>,
}

impl Content {
    /// The code that an answer in this language completes, which is empty for a problem that reads standard input.
    /// `None` if the problem cannot be answered in the language.
    pub fn starter_in(&self, language: Language) -> Option<String> {
        let Some(function) = &self.function else {
            return Some(self.starter_code.clone());
        };
        let from_site = SiteStarters {
            python: &self.starter_code,
            cpp: self.cpp_starter_code.as_deref(),
        };
        (language.descriptor().functions.as_ref()?.starter_code)(function, from_site)
    }

    /// A checker that someone has named is taken to accept every valid answer, so the flag for several answers goes.
    pub fn set_checker(&mut self, checker: Checker) {
        self.checker = checker;
        self.flags.remove(&Flag::SeveralAnswers);
    }
}

/// The tests of a problem, without their data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestSummary {
    /// Depends on the tests' origins, order and content alone.
    pub digest: String,
    pub origins: BTreeMap<Origin, usize>,
}

impl TestSummary {
    /// From each test's origin and [`Case::digest`].
    pub fn of<'a>(tests: impl IntoIterator<Item = (Origin, &'a str)>) -> Self {
        let mut origins = BTreeMap::new();
        let mut lines = Vec::new();
        for (origin, test_digest) in tests {
            *origins.entry(origin).or_default() += 1;
            lines.push(format!("{origin} {test_digest}"));
        }
        Self {
            digest: digest(lines),
            origins,
        }
    }

    pub fn count(&self) -> usize {
        self.origins.values().sum()
    }
}

/// A dated problem, as a release holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// LiveCodeBench's `question_id`.
    pub id: ProblemId,
    pub platform: Platform,
    /// The earliest contest that held it.
    pub contest: String,
    /// That contest's start.
    pub date: DateTime<Utc>,
    /// The problem on its own site.
    pub link: String,
    pub difficulty: Difficulty,
    /// The difficulty is a guess from the problem's place in its contest, until the site rates it.
    pub provisional: bool,
    #[serde(flatten)]
    pub content: Content,
    /// It has no hidden tests.
    pub examples_only: bool,
    pub tests: TestSummary,
    /// Set when it has generated tests.
    pub evidence: Option<Evidence>,
    /// Its time limit is never under this, on the standard host. It is 0 if the site's limit leaves its fastest
    /// reference enough room, and missing if no reference was timed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub least_time_limit_ms: Option<u64>,
    /// The languages in which a reference passed every test within the time limit. Others may pass too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passable_in: Vec<Language>,
    /// Its input specification, as of its last build of tests. Sentences that were not understood are comments in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
    /// Which of its specification, generator, validator and checker a model wrote.
    pub model_written: Vec<HelperRole>,
    /// The reason of the erratum that corrects it.
    pub erratum: Option<String>,
}
