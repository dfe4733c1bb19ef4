//! Grades a problem's generated tests by what is known of their power to tell right programs from wrong ones.

use std::collections::HashMap;

use crate::problem::{Case, Evidence, Grade, Weakness};
use crate::spec::{Spec, size_reached};

/// A quadratic program needs about this share of the largest size to run out of time.
const LEAST_SIZE: f64 = 0.1;
const STRONG_SIZE: f64 = 0.5;
/// Some mutants change nothing, so only a low share of enough of them says something.
const LEAST_KILLED: f64 = 0.4;
const FEWEST_MUTANTS: usize = 10;
/// Above this share, a program that always prints one answer comes close to passing.
const MOST_ALIKE: f64 = 0.95;

/// Adds the measures of size and variety to the evidence, and the grade that all of it earns.
pub fn graded(evidence: Evidence, spec: &Spec, tests: &[Case]) -> Evidence {
    let largest_size = size_reached(spec, tests.iter().map(|test| test.input.as_str()));
    // An input with several test cases has an answer on each line of its output.
    let mut answers: HashMap<&str, usize> = HashMap::new();
    for test in tests {
        let output = test.output.trim();
        let own = if spec.case_count.is_some() {
            output.lines().collect()
        } else {
            vec![output]
        };
        for answer in own {
            *answers.entry(answer.trim()).or_default() += 1;
        }
    }
    // One test of very many cases must not outweigh the others, so the commonest answer is counted by tests.
    let commonest = answers
        .iter()
        .max_by_key(|(answer, count)| (**count, **answer))
        .map_or("", |(answer, _)| *answer);
    let has_only = |test: &&Case| {
        test.output.trim() == commonest
            || test
                .output
                .trim()
                .lines()
                .all(|line| line.trim() == commonest)
    };
    let alike = tests.iter().filter(has_only).count() as f64 / tests.len().max(1) as f64;

    let mut weaknesses = Vec::new();
    if largest_size.is_some_and(|share| share < LEAST_SIZE) {
        weaknesses.push(Weakness::SmallInputs);
    }
    if evidence.mutants >= FEWEST_MUTANTS
        && evidence
            .mutants_killed
            .is_some_and(|share| share < LEAST_KILLED)
    {
        weaknesses.push(Weakness::MutantsSurvive);
    }
    if alike > MOST_ALIKE {
        weaknesses.push(Weakness::OneAnswer);
    }
    let grade = if !weaknesses.is_empty() {
        Grade::Weak
    } else if evidence.references >= 2 && largest_size.is_none_or(|share| share >= STRONG_SIZE) {
        Grade::Strong
    } else {
        Grade::Fair
    };
    Evidence {
        largest_size,
        distinct_answers: Some(answers.len()),
        grade: Some(grade),
        weaknesses,
        ..evidence
    }
}
