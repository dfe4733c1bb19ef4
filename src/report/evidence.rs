//! What is known of each problem's tests, in words for the page.
//!
//! A run does not hold that, so it comes from the releases that the runs were graded on.

use std::collections::HashMap;

use serde::Serialize;

use crate::problem::{Evidence, Grade, Origin, Problem, ProblemId, Weakness};
use crate::release::Release;
use crate::score::ItemResult;
use crate::text::counted;

/// How far a problem's tests can be trusted.
#[derive(Clone, Serialize)]
pub struct TestEvidence {
    grade: Option<Grade>,
    /// A sentence that starts with the name of the release, where that is known.
    text: String,
}

/// The evidence for each problem that one of the releases holds.
pub struct KnownTests(HashMap<ProblemId, TestEvidence>);

impl KnownTests {
    /// A later release in the list has the last word.
    pub fn of_releases(releases: &[&Release]) -> Self {
        let mut known = HashMap::new();
        for release in releases {
            for problem in &release.problems {
                let evidence = TestEvidence {
                    grade: problem.evidence.as_ref().and_then(|found| found.grade),
                    text: format!("In {}: {}.", release.name, facts_of(problem).join(", ")),
                };
                known.insert(problem.id.clone(), evidence);
            }
        }
        Self(known)
    }

    /// Without the release, there is still what a run notes of doubtful tests.
    pub fn of(&self, item: &ItemResult) -> Option<TestEvidence> {
        if let Some(evidence) = self.0.get(&item.problem) {
            return Some(evidence.clone());
        }
        let text = if item.model_tests {
            "Generated, from model-written references alone."
        } else if item.weak_tests {
            "Generated."
        } else {
            return None;
        };
        Some(TestEvidence {
            grade: item.weak_tests.then_some(Grade::Weak),
            text: text.to_owned(),
        })
    }
}

fn facts_of(problem: &Problem) -> Vec<String> {
    let mut facts = Vec::new();
    for (origin, count) in &problem.tests.origins {
        let noun = match origin {
            Origin::Example => "example",
            Origin::Official => "official test",
            Origin::Imported => "imported test",
            Origin::Generated => "generated test",
        };
        facts.push(counted(*count, noun));
    }
    if problem.examples_only {
        facts.push("no hidden tests".to_owned());
    } else if problem.tests.origins.keys().eq([&Origin::Example]) {
        // The hidden tests of a LiveCodeBench file are not counted.
        facts.push("imported tests".to_owned());
    }
    if let Some(evidence) = &problem.evidence {
        facts.extend(facts_of_generated_tests(evidence));
    }
    facts
}

fn facts_of_generated_tests(evidence: &Evidence) -> Vec<String> {
    let noun = if evidence.model_written {
        "model-written reference"
    } else {
        "reference"
    };
    let mut facts = vec![counted(evidence.references, noun)];
    if let Some(share) = evidence.mutants_killed {
        facts.push(format!("{:.0}% of mutants caught", 100.0 * share));
    }
    for (model, tests) in &evidence.found_in {
        facts.push(format!(
            "{} found against {model}",
            counted(tests.len(), "test")
        ));
    }
    for weakness in &evidence.weaknesses {
        let words = match weakness {
            Weakness::SmallInputs => "only small inputs",
            Weakness::MutantsSurvive => "most mutants pass",
            Weakness::WrongProgramPasses => "a wrong program passes",
            Weakness::OnlyAddedInputs => "only added inputs",
            Weakness::OneAnswer => "nearly all answers alike",
        };
        facts.push(words.to_owned());
    }
    facts
}
