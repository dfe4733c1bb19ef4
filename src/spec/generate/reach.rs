//! Measures how near a set of inputs comes to the largest size that a problem allows.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. If it says `1 <= n <= 1000` and the longest list in any input has 250 items, [`size_reached`]
//! is 0.25, so a slow program might pass those inputs. A *lone number* is a variable that is not a list. A *size* is a
//! list's length, or a number that decides one.

use std::cmp::Reverse;

use fastrand::Rng;

use super::limits::Limits;
use super::model::Model;
use crate::spec::evaluate::{Effort, Evaluator};
use crate::spec::syntax::{Spec, VariableId};
use crate::spec::value::{TestCase, Value};

/// The bounds of a lone number, or of a list's length, that hold whatever the other values are.
pub fn bounds_of(model: &Model, variable: VariableId) -> Option<(i128, i128)> {
    let blank = TestCase::blank(model.spec);
    let effort = Effort::new(0);
    let evaluator = Evaluator::new(model.spec, &blank, &effort);
    let mut rng = Rng::with_seed(0);
    let [alone, shared] = [false, true]
        .map(|shares_room| Limits::of(model, evaluator, variable, &[], shares_room, &mut rng));
    let limits = if alone.is_bounded() { alone } else { shared };
    limits.is_bounded().then_some((limits.low, limits.high))
}

/// From 0 to 1: the largest share of its bound that a size reaches in any input. Only the sizes with the highest bound
/// count, or the lone numbers with the highest bound where no size can vary. `None` if nothing has a bound of its own.
pub fn size_reached<'a>(spec: &Spec, inputs: impl IntoIterator<Item = &'a str>) -> Option<f64> {
    let model = Model::new(spec, 1);
    let mut measures = Vec::new();
    for variable in (0..spec.variables.len()).filter(|variable| Some(*variable) != spec.case_count)
    {
        if let Some((_, high)) =
            bounds_of(&model, variable).filter(|(low, high)| low < high && *high > 0)
        {
            measures.push((variable, (model.is_size(variable, 0), high)));
        }
    }
    let highest = measures.iter().map(|(_, rank)| *rank).max()?;
    measures.retain(|(_, rank)| *rank == highest);

    // Long inputs take long to decode, and one of the longest usually reaches the bound.
    let mut inputs = Vec::from_iter(inputs);
    inputs.sort_by_key(|input| Reverse(input.len()));
    let mut largest = 0;
    for input in inputs {
        if largest >= highest.1 {
            break;
        }
        for case in spec.decode(input).unwrap_or_default() {
            for (variable, _) in &measures {
                largest = largest.max(match &case.values[*variable] {
                    Value::Integer(number) => *number,
                    list => list.items().len() as i128,
                });
            }
        }
    }
    Some((largest as f64 / highest.1 as f64).min(1.0))
}
