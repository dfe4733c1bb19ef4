//! The rows and files of a run.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::judge::{Outcome, Verdict};
use crate::problem::{Difficulty, Language, Platform, Problem, Selection};
use crate::sandbox::{Isolation, Limits};

pub const FORMAT: u32 = 1;

/// `run.json`: everything that decides what the answers are. A run's folder takes no other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub format: u32,
    pub model: String,
    pub language: Language,
}

/// A line of `items.jsonl`: what scoring needs to know of an item, so that it needs no release.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct About {
    pub id: String,
    pub title: String,
    pub platform: Platform,
    pub contest: String,
    pub date: DateTime<Utc>,
    pub difficulty: Difficulty,
    pub link: String,
}

impl About {
    pub fn of(problem: &Problem) -> Self {
        Self {
            id: problem.id.clone(),
            title: problem.content.title.clone(),
            platform: problem.platform,
            contest: problem.contest.clone(),
            date: problem.date,
            difficulty: problem.difficulty,
            link: problem.link.clone(),
        }
    }
}

/// A line of `results.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Graded {
    pub id: String,
    /// From 0.
    pub sample: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// What was graded.
    pub answer: String,
}

/// A line of `differences.jsonl`: a sample that the answers file itself grades otherwise.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Difference {
    pub id: String,
    pub sample: usize,
    pub verdict: Verdict,
    pub passed_in_file: bool,
}

/// `summary.json`. It is written last, so a run that has it is complete.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    #[serde(flatten)]
    pub identity: Identity,
    pub release: String,
    pub release_digest: String,
    pub selection: Selection,
    pub interpreter: String,
    pub limits: Limits,
    pub sandbox: Isolation,
    /// From 0 to 100: the mean over problems of the share of samples that pass. Faults count neither way.
    pub pass_at_1: Option<f64>,
    /// Those with a sample that is not a fault.
    pub problems: usize,
    pub samples: usize,
    pub verdicts: BTreeMap<Verdict, usize>,
    /// The first fault of each item that has one, with its cause.
    pub faults: Vec<String>,
    pub not_graded: NotGraded,
    /// How many samples the answers file grades otherwise, if it has verdicts.
    pub verdicts_differing: Option<usize>,
    /// For each package that the interpreter lacks, how many programs failed for it.
    pub missing_packages: BTreeMap<String, usize>,
}

/// What had no partner, or was passed over, by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NotGraded {
    /// Answers to problems that the release does not hold.
    pub answers_without_problem: Vec<String>,
    /// Answers to problems that the release holds and the run does not take.
    pub answers_outside_selection: Vec<String>,
    pub problems_without_answer: Vec<String>,
    /// Problems in the window that have no hidden tests.
    pub examples_only: Vec<String>,
    /// Function problems, which only Python can answer.
    pub other_language: Vec<String>,
}

/// The score, and how many items it is over. `results` has each item's samples together.
pub fn pass_at_1(results: &[Graded]) -> (Option<f64>, usize) {
    let share = |samples: &[Graded]| {
        let count = |verdict| samples.iter().filter(|sample| sample.outcome.verdict == verdict).count();
        let scored = samples.len() - count(Verdict::Fault);
        (scored > 0).then(|| count(Verdict::Accepted) as f64 / scored as f64)
    };
    let shares: Vec<_> = results.chunk_by(|a, b| a.id == b.id).filter_map(share).collect();
    ((!shares.is_empty()).then(|| 100.0 * shares.iter().sum::<f64>() / shares.len() as f64), shares.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn problems_weigh_the_same_and_faults_not_at_all() {
        use Verdict::*;
        let graded = |(id, verdict): (&str, _)| Graded {
            id: id.into(),
            sample: 0,
            outcome: Outcome::of(verdict, None),
            answer: String::new(),
        };
        let results = [("a", Accepted), ("a", Fault), ("b", Accepted), ("b", NoAnswer), ("c", Fault)].map(graded);
        assert_eq!(pass_at_1(&results), (Some(75.0), 2));
        assert_eq!(pass_at_1(&results[4..]), (None, 0));
    }
}
