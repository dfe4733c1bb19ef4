//! Checks an input against the rules of a specification.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. The input is decoded into test cases, and each rule is evaluated on each case. The error
//! names the first broken rule and the values that break it, as in ``it breaks `1 <= n <= 100`, where n = 0``.
//!
//! A rule *claims* one of three things: a condition, a *structure* of whole lists (such as a tree), or a *total*, which
//! bounds a sum over all test cases. An *assumed* rule is one that the problem's statement only hints at, so only
//! generated inputs must meet it. Work is limited by counting *steps*, about one for each item that a rule visits.

use anyhow::{Result, anyhow, bail};

use super::evaluate::{Effort, Evaluated, Evaluator, Gap};
use super::number::Number;
use super::structures::{self, Tuples};
use super::syntax::{Claim, Expr, Items, Kind, Operator, Rule, Spec, Structure};
use super::value::TestCase;
use super::write::word_of;
use crate::text::excerpt;

/// Enough for several passes over the largest input, and for a rule on every pair of a few thousand items.
const MOST_STEPS: u64 = 60_000_000;

/// A string in a message is cut to this length, so that the message stays readable.
const SHOWN_LENGTH: usize = 40;

impl Spec {
    /// The error names what is wrong with the input's form, or the first rule that it breaks.
    pub fn check_text(&self, input: &str) -> Result<()> {
        self.check(&self.decode(input)?)
    }

    /// Checks decoded test cases against every rule that is not merely assumed.
    pub fn check(&self, cases: &[TestCase]) -> Result<()> {
        let stated: Vec<&Rule> = self.rules.iter().filter(|rule| !rule.is_assumed).collect();
        self.check_rules(&stated, cases)
    }

    /// Checks the given rules on each test case, and then the totals over all of them.
    pub fn check_rules(&self, rules: &[&Rule], cases: &[TestCase]) -> Result<()> {
        let effort = Effort::new(MOST_STEPS);
        for (case, number) in cases.iter().zip(1..) {
            if let Err(error) = self.check_case(rules, case, &effort) {
                match self.case_count {
                    Some(_) => bail!("test case {number}: {error}"),
                    None => return Err(error),
                }
            }
        }
        for rule in rules {
            if let Claim::Total { quantity, most } = &rule.claim {
                self.check_total(rule, quantity, most, cases, &effort)?;
            }
        }
        Ok(())
    }

    /// Checks all but the totals, which are about a whole input.
    pub(super) fn check_case(
        &self,
        rules: &[&Rule],
        case: &TestCase,
        effort: &Effort,
    ) -> Result<()> {
        effort.forget_aggregates();
        let evaluator = Evaluator::new(self, case, effort);
        for rule in rules {
            let mut offending_values = String::new();
            let outcome = evaluator.for_each(&rule.ranges, &mut |evaluator| match claim_holds(
                evaluator,
                &rule.claim,
            ) {
                Ok(true) => Ok(()),
                Ok(false) | Err(Gap::Undefined) => {
                    offending_values = values_in(evaluator, &rule.claim);
                    Err(Gap::Undefined)
                }
                Err(gap) => Err(gap),
            });
            match outcome {
                Ok(()) => {}
                Err(Gap::OutOfSteps) => bail!(
                    "it is too large to check against `{}`",
                    self.rule_text(rule)
                ),
                Err(_) => bail!("it breaks `{}`{offending_values}", self.rule_text(rule)),
            }
        }
        Ok(())
    }

    fn check_total(
        &self,
        rule: &Rule,
        quantity: &Expr,
        most: &Expr,
        cases: &[TestCase],
        effort: &Effort,
    ) -> Result<()> {
        let no_value = || anyhow!("`{}` cannot be worked out", self.rule_text(rule));
        let mut total = Number::from(0);
        for (case, number) in cases.iter().zip(1..) {
            effort.forget_aggregates();
            let evaluator = Evaluator::new(self, case, effort);
            let share = evaluator.value(quantity).map_err(|_| no_value())?;
            total = total.apply(Operator::Add, share).ok_or_else(no_value)?;
            if total > evaluator.value(most).map_err(|_| no_value())? {
                bail!("it breaks `{}` at test case {number}", self.rule_text(rule));
            }
        }
        Ok(())
    }
}

fn claim_holds(evaluator: &Evaluator, claim: &Claim) -> Evaluated<bool> {
    match claim {
        Claim::Condition(condition) => evaluator.holds(condition),
        Claim::Total { .. } => Ok(true),
        Claim::Structure {
            structure,
            span,
            lists,
        } => {
            let ends = match span {
                Some(span) => evaluator.ends(span)?,
                None => (0, 0),
            };
            let lists: Evaluated<Vec<_>> = lists
                .iter()
                .map(|items| tuples_of(evaluator, *structure, items))
                .collect();
            structures::holds(*structure, ends, &lists?, evaluator.effort)
        }
    }
}

/// Evaluates the items of a list to integers. For a grid, each item is the length of a row.
fn tuples_of(evaluator: &Evaluator, structure: Structure, items: &Items) -> Evaluated<Tuples> {
    // Structures compare integers, so every value is multiplied by the power of ten that makes the most precise real
    // variable whole. Values of a span and brackets are integers already, and must stay as they are.
    let scales = evaluator
        .spec
        .variables
        .iter()
        .map(|variable| variable.kind.scale());
    let scale = if structure.takes_span() || structure == Structure::Brackets {
        1
    } else {
        scales.max().unwrap_or(1)
    };
    let mut values = Vec::new();
    let mut tuple = Vec::new();
    evaluator.for_each_item(items, &mut |evaluator| {
        tuple.clear();
        for part in &items.tuple {
            tuple.push(match part {
                Expr::Place(row) if structure == Structure::Grid => {
                    evaluator.find(row)?.items().len() as i128
                }
                _ => evaluator
                    .value(part)?
                    .times(scale)
                    .integer()
                    .ok_or(Gap::Undefined)?,
            });
        }
        values.extend(&tuple);
        Ok(())
    })?;
    Ok(Tuples {
        width: items.tuple.len(),
        values,
    })
}

/// The indices and the values that a broken condition has, for the message.
fn values_in(evaluator: &Evaluator, claim: &Claim) -> String {
    let spec = evaluator.spec;
    let mut shown: Vec<String> = evaluator
        .bindings
        .entries()
        .map(|(index, value)| format!("{index} = {value}"))
        .collect();
    let parts = match claim {
        Claim::Condition(condition) => condition.outer_parts(),
        _ => Vec::new(),
    };
    for part in parts {
        let value = match part {
            Expr::Place(place) => {
                match (evaluator.find(place), spec.variables[place.variable].kind) {
                    (Ok(value), Kind::String | Kind::Character) => {
                        format!("{:?}", excerpt(&value.to_text(), SHOWN_LENGTH))
                    }
                    (Ok(value), kind) if spec.is_cell(place) && value.integer().is_some() => {
                        word_of(value, kind)
                    }
                    (Err(Gap::Undefined), _) => "missing".to_owned(),
                    _ => continue,
                }
            }
            Expr::Length(_) | Expr::Aggregate(..) => match evaluator.integer(part) {
                Ok(value) => value.to_string(),
                Err(_) => continue,
            },
            _ => continue,
        };
        let entry = format!("{} = {value}", spec.text(part));
        if !shown.contains(&entry) {
            shown.push(entry);
        }
    }
    if shown.is_empty() {
        return String::new();
    }
    format!(", where {}", shown.join(", "))
}
