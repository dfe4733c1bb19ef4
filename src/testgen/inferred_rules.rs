//! Infers a promise that the reader of the statement has missed, from how the references behave.
//!
//! Right programs owe nothing to an invalid input, so there they crash or differ. This is called *trouble*. If every
//! input with trouble lacks a structure that all known tests have, and new inputs with that structure give none, the
//! problem probably promises it. The tests then keep to it, because a wrong test is worse than a missing one.
//!
//! Trouble is sought among inputs whose values are like the examples'. A reference that fails only on negative or large
//! numbers is simply wrong, although those inputs are no permutations either. It is left to the vote.

use std::cmp::Reverse;

use anyhow::Result;

use super::build_input::BuildInput;
use super::panel::Panel;
use super::problem_spec::ProblemSpec;
use crate::judge::Worker;
use crate::spec::{Input, Shape};

/// How many inputs make one sample.
const SAMPLE_SIZE: usize = 60;
/// Most problems have no trouble, and the search ends after this many inputs without any.
const QUIET_INPUTS: usize = 30;
/// Fewer inputs with trouble could lack a structure by chance. More are not sought, since each may be a time-out.
const FEWEST_TROUBLED: usize = 3;
const MOST_TROUBLED: usize = 10;
/// How many explanations of one structure, and then of two, are put to the references.
const MOST_TRIED: usize = 6;

/// The rules that explain the references' trouble. There are none if it has no such explanation, or if there is none.
pub fn infer(worker: &mut Worker, problem: &BuildInput, panel: &mut Panel) -> Result<Vec<String>> {
    let specification = &problem.specification;
    if !problem.may_lack_a_rule
        || problem.has_whole_official_set
        || !specification.gaps().is_empty()
    {
        return Ok(Vec::new());
    }
    let spec = &specification.spec;
    let decode = |input: &str| spec.decode(input).unwrap_or_default();
    let examples = problem.content.examples.iter();
    let examples: Vec<_> = examples
        .flat_map(|example| decode(&example.input))
        .collect();
    let mut shapes = spec.shapes_of(&examples);
    if shapes.is_empty() {
        return Ok(Vec::new());
    }
    let like_examples = specification.assuming(&spec.bounds_like(&examples))?;
    let inputs = like_examples.generator().quick_sample(SAMPLE_SIZE);
    let troubled = panel.troubled_among(worker, &inputs)?;
    if troubled.len() < FEWEST_TROUBLED {
        return Ok(Vec::new());
    }

    for known in &problem.known_tests {
        let cases = decode(&known.input);
        shapes.retain(|shape| spec.has_shape(shape, &cases));
    }
    let decoded: Vec<_> = inputs.iter().map(|input| decode(&input.text)).collect();
    let is_met = |shape: &Shape, input: usize| spec.has_shape(shape, &decoded[input]);
    for explanation in explanations(&shapes, inputs.len(), &troubled, is_met) {
        let rules: Vec<String> = explanation.iter().map(|shape| shape.text.clone()).collect();
        if panel.is_untroubled_under(worker, &specification.assuming(&rules)?)?
            && panel.is_untroubled_under(worker, &like_examples.assuming(&rules)?)?
        {
            return Ok(rules);
        }
    }
    Ok(Vec::new())
}

/// The single structures that no troubled input has, and then the pairs of others. Those that rule out the fewest inputs
/// are first. An input is named by its index.
fn explanations<'s>(
    shapes: &'s [Shape],
    input_count: usize,
    troubled: &[usize],
    is_met: impl Fn(&Shape, usize) -> bool,
) -> Vec<Vec<&'s Shape>> {
    let has_all = |shapes: &[&Shape], input: usize| shapes.iter().all(|shape| is_met(shape, input));
    let explains = |shapes: &Vec<&Shape>| !troubled.iter().any(|input| has_all(shapes, *input));
    let (singles, others): (Vec<_>, Vec<_>) =
        shapes.iter().map(|shape| vec![shape]).partition(explains);
    let mut pairs = Vec::new();
    for (position, one) in others.iter().enumerate() {
        let with_later = others[position + 1..]
            .iter()
            .map(|other| vec![one[0], other[0]]);
        pairs.extend(with_later.filter(explains));
    }
    let mut found = Vec::new();
    for mut group in [singles, pairs] {
        group.sort_by_cached_key(|shapes| {
            Reverse(
                (0..input_count)
                    .filter(|input| has_all(shapes, *input))
                    .count(),
            )
        });
        found.extend(group.into_iter().take(MOST_TRIED));
    }
    found
}

impl Panel<'_> {
    /// The indices of the first few inputs with trouble.
    fn troubled_among(&mut self, worker: &mut Worker, inputs: &[Input]) -> Result<Vec<usize>> {
        let mut troubled = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            if troubled.len() == MOST_TROUBLED || (troubled.is_empty() && index == QUIET_INPUTS) {
                break;
            }
            if self.is_troubled_by(worker, input)? {
                troubled.push(index);
            }
        }
        Ok(troubled)
    }

    /// Whether the specification gives inputs, and none with trouble.
    fn is_untroubled_under(
        &mut self,
        worker: &mut Worker,
        specification: &ProblemSpec,
    ) -> Result<bool> {
        let inputs = specification.generator().quick_sample(SAMPLE_SIZE);
        for input in &inputs {
            if self.is_troubled_by(worker, input)? {
                return Ok(false);
            }
        }
        Ok(!inputs.is_empty())
    }
}
