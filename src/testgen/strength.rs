//! Grades a problem's generated tests by what is known of their power to tell right programs from wrong ones.
//!
//! A [`Weakness`] is a fault that the tests are known to have. Tests with none are strong if the search also left nothing
//! undone: it left few mutants alive, and found each kind of answer at a large size.

use std::collections::{HashMap, HashSet};

use super::build_input::FEWEST_IN_OFFICIAL_SET;
use crate::problem::{Case, Evidence, Grade, Weakness};
use crate::spec::{Spec, size_reached};

/// A quadratic program needs about this share of the largest size to run out of time.
const LEAST_SIZE: f64 = 0.1;
/// Strong tests reach this share of the largest size, and have this many independent references behind each output.
const STRONG_SIZE: f64 = 0.5;
const STRONG_REFERENCES: usize = 2;
/// They also kill this share of the mutants, and leave no more than so many alive.
const STRONG_KILLED: f64 = 0.5;
const STRONG_SURVIVORS: f64 = 3.0;
/// Some mutants change nothing, so tests are called weak only if they kill a low share of a fair number of them.
const LEAST_KILLED: f64 = 0.25;
const FEWEST_MUTANTS: usize = 5;
/// If a larger share of the tests has one answer, a program that always prints it comes close to passing.
const MOST_ALIKE: f64 = 0.95;

/// Adds the measures of size and variety to the evidence, and the grade that all of it earns. `others` are the
/// problem's official and imported tests, which count too.
pub fn graded(evidence: Evidence, spec: &Spec, generated: &[Case], others: &[Case]) -> Evidence {
    let tests = Vec::from_iter(generated.iter().chain(others));
    let largest_size = size_reached(spec, tests.iter().map(|test| test.input.as_str()));
    let answers = Vec::from_iter(tests.iter().map(|test| answers_of(spec, test)));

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
    if share_with_commonest_answer(&answers) > MOST_ALIKE {
        weaknesses.push(Weakness::OneAnswer);
    }
    if !evidence.uncaught_solutions.is_empty() {
        weaknesses.push(Weakness::WrongProgramPasses);
    }
    if others.len() >= FEWEST_IN_OFFICIAL_SET {
        weaknesses.retain(|weakness| *weakness == Weakness::WrongProgramPasses);
    } else if !evidence.was_searched() {
        weaknesses = vec![Weakness::OnlyAddedInputs];
    }

    let is_large_enough = largest_size.is_none_or(|share| share >= STRONG_SIZE);
    let leaves_few_alive = |killed: f64| {
        let survivors = (evidence.mutants as f64 * (1.0 - killed)).round();
        killed >= STRONG_KILLED && survivors <= STRONG_SURVIVORS
    };
    let grade = if !weaknesses.is_empty() {
        Grade::Weak
    } else if evidence.references >= STRONG_REFERENCES
        && is_large_enough
        && evidence.mutants_killed.is_some_and(leaves_few_alive)
        && !evidence.lacks_large_answer
        && !evidence.has_dropped_splits
        && evidence.inferred_rules.is_empty()
    {
        Grade::Strong
    } else {
        Grade::Fair
    };
    Evidence {
        largest_size,
        distinct_answers: Some(answers.iter().flatten().collect::<HashSet<_>>().len()),
        grade: Some(grade),
        weaknesses,
        ..evidence
    }
}

/// The different answers in a test's output, each as its lines. If the lines cannot be shared out evenly among its cases,
/// the whole output counts as one.
fn answers_of<'a>(spec: &Spec, test: &'a Case) -> HashSet<Vec<&'a str>> {
    let lines = Vec::from_iter(test.output.trim().lines().map(str::trim));
    let first_word = test.input.split_whitespace().next();
    let cases = spec
        .case_count
        .and(first_word)
        .and_then(|word| word.parse().ok());
    let cases = cases.filter(|cases| lines.len().is_multiple_of(*cases));
    let lines_each = lines.len().checked_div(cases.unwrap_or(1)).unwrap_or(1);
    lines.chunks(lines_each.max(1)).map(<[_]>::to_vec).collect()
}

/// The share of the tests that have only the commonest answer. Tests are counted and not answers, so that one test of
/// very many cases does not outweigh the others.
fn share_with_commonest_answer(answers: &[HashSet<Vec<&str>>]) -> f64 {
    let mut counts: HashMap<&Vec<&str>, usize> = HashMap::new();
    for answer in answers
        .iter()
        .filter(|of_test| of_test.len() == 1)
        .flatten()
    {
        *counts.entry(answer).or_default() += 1;
    }
    let alike = counts.into_values().max().unwrap_or(0);
    alike as f64 / answers.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Purpose;
    use crate::spec::parse;

    #[test]
    fn tests_that_leave_more_than_a_few_mutants_alive_are_not_strong() {
        let spec = parse("line n\n1 <= n <= 9").unwrap();
        let tests = ["1\n", "9\n"].map(|text| Case {
            input: text.to_owned(),
            output: text.to_owned(),
        });
        let grade = |killed: u32| {
            let evidence = Evidence {
                references: 2,
                purposes: [(Purpose::Variety, Vec::new())].into(),
                mutants: 30,
                mutants_killed: Some(f64::from(killed) / 30.0),
                ..Evidence::default()
            };
            graded(evidence, &spec, &tests, &[]).grade.unwrap()
        };
        assert_eq!(
            [27, 26, 7].map(grade),
            [Grade::Strong, Grade::Fair, Grade::Weak]
        );
    }
}
