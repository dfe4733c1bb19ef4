//! What an editor of inputs needs of the generator: a value that the rules allow in one cell, and a valid test case that
//! is close to an invalid one.

use fastrand::Rng;

use super::Constants;
use super::attempt::any_within;
use super::fill::Filler;
use super::generator::longest_list;
use super::limits::Limits;
use super::model::Model;
use super::plan::{Class, Plan, Values};
use crate::spec::evaluate::{Effort, Evaluator};
use crate::spec::syntax::VariableId;
use crate::spec::value::{TestCase, Value};

/// The work that one call may take.
const MOST_STEPS: u64 = 20_000;

/// The value within the cell's bounds that is nearest to `wanted`, or else a random one of the kind `values`. Other rules
/// may still forbid it.
pub fn allowed_near(
    model: &Model,
    case: &mut TestCase,
    (variable, path): (VariableId, &[usize]),
    wanted: Option<i128>,
    values: Values,
    rng: &mut Rng,
) -> Option<i128> {
    let old = case.get(variable, path)?.clone();
    case.set(variable, path, Value::Unset);
    let effort = Effort::new(MOST_STEPS);
    let evaluator = Evaluator::new(model.spec, case, &effort);
    let limits = Limits::of(model, evaluator, variable, path, false, rng);
    let value = (limits.is_bounded() && limits.low <= limits.high).then(|| match wanted {
        Some(wanted) => wanted.clamp(limits.low, limits.high),
        None if limits.choices.is_some() => any_within(&limits, rng),
        None => values.draw(limits.low, limits.high, rng),
    });
    case.set(variable, path, old);
    value
}

/// Fills a new case, which takes each value from the broken one wherever the rules allow that. It may still be invalid.
pub fn mended(model: &Model, broken: &TestCase, rng: &mut Rng) -> Option<TestCase> {
    let size = longest_list(broken);
    let plan = Plan {
        example: Some(broken),
        ..Plan::of_size(Class::Small, size, Values::Low(size))
    };
    let effort = Effort::new(MOST_STEPS);
    let constants = Constants::default();
    let mut filler = Filler::new(model, &plan, &constants, rng, &effort, MOST_STEPS as usize);
    filler.learn_from(broken);
    filler.change_rate = 0.0;
    if let Some(count) = model.spec.case_count {
        filler.case.values[count] = broken.values[count].clone();
    }
    filler.fill().ok()?;
    Some(filler.case)
}
