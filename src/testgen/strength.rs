//! Grades a problem's generated tests by what is known of their power to tell right programs from wrong ones.
//!
//! Three measures may each show a [`Weakness`]: the size of the largest input, the share of mutants that were killed, and
//! the variety of the answers. The weaknesses and the number of references then give the [`Grade`].

use std::collections::HashMap;

use crate::problem::{Case, Evidence, Grade, Weakness};
use crate::spec::{Spec, size_reached};

/// A quadratic program needs about this share of the largest size to run out of time.
const LEAST_SIZE: f64 = 0.1;
/// Strong tests reach this share of the largest size, and have this many independent references behind each output.
const STRONG_SIZE: f64 = 0.5;
const STRONG_REFERENCES: usize = 2;
/// Some mutants change nothing, so tests are called weak only if they kill a low share of a fair number of them.
const LEAST_KILLED: f64 = 0.4;
const FEWEST_MUTANTS: usize = 10;
/// If a larger share of the tests has one answer, a program that always prints it comes close to passing.
const MOST_ALIKE: f64 = 0.95;

/// Adds the measures of size and variety to the evidence, and the grade that all of it earns.
pub fn graded(evidence: Evidence, spec: &Spec, tests: &[Case]) -> Evidence {
    let largest_size = size_reached(spec, tests.iter().map(|test| test.input.as_str()));
    let answer_counts = count_answers(spec, tests);

    let mut weaknesses = Vec::new();
    if largest_size.is_some_and(|share| share < LEAST_SIZE) {
        weaknesses.push(Weakness::SmallInputs);
    }
    let kills_few = evidence
        .mutants_killed
        .is_some_and(|share| share < LEAST_KILLED);
    if evidence.mutants >= FEWEST_MUTANTS && kills_few {
        weaknesses.push(Weakness::MutantsSurvive);
    }
    if share_with_commonest_answer(tests, &answer_counts) > MOST_ALIKE {
        weaknesses.push(Weakness::OneAnswer);
    }

    let is_large_enough = largest_size.is_none_or(|share| share >= STRONG_SIZE);
    let grade = if !weaknesses.is_empty() {
        Grade::Weak
    } else if evidence.references >= STRONG_REFERENCES
        && is_large_enough
        && evidence.inferred_rules.is_empty()
    {
        Grade::Strong
    } else {
        Grade::Fair
    };
    Evidence {
        largest_size,
        distinct_answers: Some(answer_counts.len()),
        grade: Some(grade),
        weaknesses,
        ..evidence
    }
}

/// How often each answer occurs. An input with several test cases has an answer on each line of its output.
fn count_answers<'a>(spec: &Spec, tests: &'a [Case]) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    for test in tests {
        let output = test.output.trim();
        let answers = if spec.case_count.is_some() {
            output.lines().collect()
        } else {
            vec![output]
        };
        for answer in answers {
            *counts.entry(answer.trim()).or_default() += 1;
        }
    }
    counts
}

/// The share of the tests that have only the commonest answer. Tests are counted and not answers, so that one test of
/// very many cases does not outweigh the others.
fn share_with_commonest_answer(tests: &[Case], answer_counts: &HashMap<&str, usize>) -> f64 {
    // The answer itself breaks a tie, since the order of the map is not fixed.
    let commonest = answer_counts
        .iter()
        .max_by_key(|(answer, count)| (**count, **answer))
        .map_or("", |(answer, _)| *answer);
    let mut alike: usize = 0;
    for test in tests {
        let output = test.output.trim();
        if output == commonest || output.lines().all(|line| line.trim() == commonest) {
            alike += 1;
        }
    }
    alike as f64 / tests.len().max(1) as f64
}
