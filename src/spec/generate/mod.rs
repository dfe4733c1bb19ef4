//! Inputs from a specification. All are checked against it, and the same seed gives the same inputs.
//!
//! A [`Plan`] says what kind of input is wanted. The [`Model`] holds the rules as plain conditions, and a [`Filler`]
//! meets them one cell at a time. Structures such as trees are arranged beforehand, and sums are repaired afterwards.
//! All work is counted in steps and never in time, so the load on the machine has no say.

mod arrange;
mod choose;
mod fill;
mod graphs;
mod limits;
mod lower;
mod model;
mod odometer;
mod plan;
mod reach;
mod repair;
mod style;
mod used;

use std::collections::HashSet;

use anyhow::{Result, bail};
use fastrand::Rng;

use super::evaluate::{Effort, Evaluator};
use super::syntax::{Claim, Rule, Spec, VariableId};
use super::value::{TestCase, Value};
use fill::{Failure, Filler};
use model::Model;
use odometer::Odometer;
pub use plan::Class;
use plan::{Plan, Proportions, Values, pick};
pub use reach::size_reached;

/// The most numbers and characters in one input.
const MOST_CELLS: usize = 1_300_000;
const MOST_BYTES: usize = 6 << 20;
const MOST_EXHAUSTIVE: usize = 130;
const MOST_CASES: i128 = 100_000;
/// The work that one try at a small input may take. A large one gets more for each cell that it may have.
const SMALL_STEPS: u64 = 400_000;
const STEPS_PER_CELL: u64 = 12;
/// How many inputs of each small class are tried.
const SMALL_CLASSES: [(Class, usize); 5] = [
    (Class::Tiny, 100),
    (Class::Varied, 60),
    (Class::Small, 110),
    (Class::Boundary, 60),
    (Class::Medium, 24),
];

pub struct Input {
    pub class: Class,
    pub text: String,
}

pub struct Generator<'a> {
    spec: &'a Spec,
    /// The test cases of the statement's examples.
    examples: Vec<TestCase>,
    rng: Rng,
    /// The inputs so far, and the examples.
    seen: HashSet<String>,
    /// The last variable that was found to have no bound.
    unbounded: Option<VariableId>,
}

impl<'a> Generator<'a> {
    pub fn new(spec: &'a Spec, examples: &[String], seed: u64) -> Self {
        let examples: Vec<_> = examples
            .iter()
            .filter_map(|input| spec.decode(input).ok())
            .collect();
        Self {
            spec,
            seen: examples.iter().map(|cases| spec.encode(cases)).collect(),
            examples: examples.concat(),
            rng: Rng::with_seed(seed),
            unbounded: None,
        }
    }

    /// The inputs of the classes below [`Class::Large`]. The error says why there are none.
    pub fn small(&mut self) -> Result<Vec<Input>> {
        let mut inputs = self.exhaustive();
        for (class, count) in SMALL_CLASSES {
            inputs.extend(self.several(&[class], count, count));
        }
        self.unless_empty(inputs)
    }

    /// Up to `count` small inputs of mixed classes. The error says why there are none.
    pub fn sample(&mut self, count: usize) -> Result<Vec<Input>> {
        let classes = [Class::Small, Class::Tiny, Class::Boundary, Class::Varied];
        let inputs = self.several(&classes, count, count.saturating_mul(4).saturating_add(200));
        self.unless_empty(inputs)
    }

    fn unless_empty(&self, inputs: Vec<Input>) -> Result<Vec<Input>> {
        match self.unbounded {
            Some(variable) if inputs.is_empty() => {
                bail!(
                    "no rule bounds {} from both sides",
                    self.spec.variables[variable].name
                )
            }
            None if inputs.is_empty() => bail!("no new input that meets every rule was found"),
            _ => Ok(inputs),
        }
    }

    fn several(&mut self, classes: &[Class], count: usize, tries: usize) -> Vec<Input> {
        /// After this many failures with no success, more tries only waste time.
        const HOPELESS: usize = 30;
        let examples = self.examples.clone();
        let mut inputs = Vec::new();
        for (tried, class) in classes.iter().cycle().take(tries).enumerate() {
            if inputs.len() == count || inputs.is_empty() && tried == HOPELESS {
                break;
            }
            let plan = Plan::small(*class, &examples, &mut self.rng);
            inputs.extend(self.input(plan, &examples));
        }
        inputs
    }

    /// One input for each of the worst shapes. Where `accepts` refuses one, other values and then smaller sizes are tried.
    pub fn large(&mut self, mut accepts: impl FnMut(&str) -> Result<bool>) -> Result<Vec<Input>> {
        /// Each is a limit on the size, and the kind of lone numbers to try with it.
        const RETREATS: [(i128, Values); 6] = [
            (i128::MAX, Values::Low(2)),
            (i128::MAX, Values::Scaled),
            (20_000, Values::Low(4)),
            (2000, Values::Scaled),
            (2000, Values::Low(2)),
            (300, Values::Low(4)),
        ];
        let mut inputs = Vec::new();
        for first_choice in Plan::large() {
            let retreats = RETREATS.map(|(size, scalars)| Plan {
                size: size.min(first_choice.size),
                scalars,
                ..first_choice
            });
            for plan in [first_choice].into_iter().chain(retreats) {
                let Some(input) = self.input(plan, &[]) else {
                    break;
                };
                if accepts(&input.text)? {
                    inputs.push(input);
                    break;
                }
            }
        }
        Ok(inputs)
    }

    /// Up to `count` inputs of the largest class, with no validator to please.
    pub fn largest(&mut self, count: usize) -> Result<Vec<Input>> {
        let plans = Plan::large()
            .into_iter()
            .filter(|plan| plan.class == Class::Largest);
        let inputs = plans
            .filter_map(|plan| self.input(plan, &[]))
            .take(count)
            .collect();
        self.unless_empty(inputs)
    }

    /// `None` if no input was found, or only one that is known already.
    fn input<'b>(&mut self, mut plan: Plan<'b>, examples: &'b [TestCase]) -> Option<Input> {
        let count = self.case_count(&plan)?;
        let model = Model::new(self.spec, count);
        let steps = if plan.is_full() {
            STEPS_PER_CELL * MOST_CELLS as u64
        } else {
            SMALL_STEPS
        };
        let mut steps_left = 3 * steps;
        let mut room = MOST_CELLS;
        let mut cases = Vec::new();
        while (cases.len() as i128) < count {
            let Some((case, cells)) =
                self.case(&model, &mut plan, count, room, steps, &mut steps_left)
            else {
                break;
            };
            cases.push(case);
            // The lone numbers of a case count too, and a case that is like this one must still fit.
            room = room.saturating_sub(cells + self.spec.variables.len());
            if room <= cells {
                break;
            }
            if !plan.is_full() {
                plan = Plan::small(plan.class, examples, &mut self.rng);
            }
        }
        let mut text = self.spec.encode(&cases);
        while text.len() > MOST_BYTES && cases.len() > 1 {
            cases.truncate(cases.len() * MOST_BYTES / text.len());
            text = self.spec.encode(&cases);
        }
        if text.len() > MOST_BYTES && plan.size > 2 {
            let cells = (MOST_CELLS - room) as i128;
            return self.input(
                Plan {
                    size: plan.size.min(cells) / 2,
                    ..plan
                },
                examples,
            );
        }
        let input = self.new_input(plan.class, text);
        if cases.is_empty() { None } else { input }
    }

    fn new_input(&mut self, class: Class, text: String) -> Option<Input> {
        // What programs get is the text, so that is what is checked.
        let all_rules: Vec<&Rule> = self.spec.rules.iter().collect();
        if self.seen.contains(&text)
            || self
                .spec
                .check_rules(&all_rules, &self.spec.decode(&text).ok()?)
                .is_err()
        {
            return None;
        }
        self.seen.insert(text.clone());
        Some(Input { class, text })
    }

    /// The fewest and the most test cases that an input may have.
    fn case_count_bounds(&mut self) -> Option<(i128, i128)> {
        /// Each case needs at least this much of each total.
        const LEAST_SHARE: i128 = 20;
        let Some(variable) = self.spec.case_count else {
            return Some((1, 1));
        };
        let blank = TestCase::blank(self.spec);
        let effort = Effort::new(0);
        let mut most_by_totals = None;
        for rule in &self.spec.rules {
            if let Claim::Total { most, .. } = &rule.claim {
                let cases = Evaluator::new(self.spec, &blank, &effort)
                    .value(most)
                    .ok()?
                    .floor()
                    / LEAST_SHARE;
                most_by_totals = Some(cases.min(most_by_totals.unwrap_or(MOST_CASES)));
            }
        }
        let stated = reach::bounds_of(&Model::new(self.spec, 1), variable);
        let Some((fewest, most)) = stated.or(most_by_totals.map(|most| (1, most))) else {
            self.unbounded = Some(variable);
            return None;
        };
        let fewest = fewest.max(1);
        Some((
            fewest,
            most.min(most_by_totals.unwrap_or(MOST_CASES)).max(fewest),
        ))
    }

    fn case_count(&mut self, plan: &Plan) -> Option<i128> {
        let (fewest, most) = self.case_count_bounds()?;
        let has_totals = self
            .spec
            .rules
            .iter()
            .any(|rule| matches!(rule.claim, Claim::Total { .. }));
        let wanted = match plan.class {
            Class::Largest if plan.has_many_cases || !has_totals => most,
            Class::Large | Class::Largest => 1,
            Class::Medium => self.rng.i128(1..=8),
            _ => pick(&[1, 3, 10, 25, 40], &mut self.rng),
        };
        Some(wanted.clamp(fewest, most))
    }

    /// One valid test case, and how many cells it has. A plan that cannot be met is made easier.
    fn case(
        &mut self,
        model: &Model,
        plan: &mut Plan,
        count: i128,
        room: usize,
        steps: u64,
        steps_left: &mut u64,
    ) -> Option<(TestCase, usize)> {
        const TRIES: usize = 100;
        /// A failure with more cells than this is taken to be due to the size.
        const FEW_CELLS: usize = 300;
        let rules: Vec<&Rule> = model.rules.iter().collect();
        for attempt in 1..=TRIES {
            let allowed = steps.min(*steps_left);
            let effort = Effort::new(allowed);
            // One attempt in three echoes a random example, unless the plan names one.
            let random_example = match self.rng.choice(&self.examples) {
                Some(example) if self.rng.u8(..3) == 0 => Some(example),
                _ => None,
            };
            let echoed = plan.example.or(random_example);
            let mut filler = Filler::new(model, plan, &mut self.rng, &effort, room);
            if let Some(example) = echoed {
                filler.learn_from(example);
            }
            if let Some(variable) = self.spec.case_count {
                filler.case.values[variable] = Value::Integer(count);
            }
            let mut outcome = filler.fill();
            let Filler { case, cells, .. } = filler;
            if outcome.is_ok() && self.spec.check_case(&rules, &case, &effort).is_err() {
                outcome = Err(Failure::Stuck);
            }
            *steps_left -= allowed - effort.steps_left();

            let longest = case
                .values
                .iter()
                .map(|value| value.items().len())
                .max()
                .unwrap_or(0)
                .max(2) as i128;
            match outcome {
                Ok(()) => return Some((case, cells)),
                Err(Failure::Unbounded(variable)) => {
                    self.unbounded = Some(variable);
                    return None;
                }
                Err(_) if *steps_left == 0 => return None,
                Err(Failure::TooLarge) => plan.size = (plan.size.min(room as i128) * 3 / 4).max(1),
                Err(Failure::Stuck) if effort.steps_left() == 0 => {
                    plan.size = plan.size.min(longest).isqrt() * 4
                }
                Err(Failure::Stuck) if cells > FEW_CELLS && attempt > 2 => {
                    plan.size = plan.size.min(longest) / 2 + 1
                }
                Err(Failure::Stuck) => {}
            }
            // The pattern, or a lone number at its bound, may be what leaves no room for the rest.
            if outcome == Err(Failure::Stuck) && plan.is_full() {
                plan.proportions = Proportions::Square;
                plan.scalars = pick(
                    &[Values::Any, Values::Scaled, Values::Low(3)],
                    &mut self.rng,
                );
                if attempt > 1 {
                    plan.pattern = None;
                    plan.values = Values::Any;
                }
            }
        }
        None
    }

    /// Takes the widest range of values whose test cases can all be listed.
    fn exhaustive(&mut self) -> Vec<Input> {
        /// A listing that is cut short is still better than a whole one of fewer cases than this.
        const FEW_CASES: usize = 10;
        let Some((_, most_cases)) = self.case_count_bounds() else {
            return Vec::new();
        };
        let cases_each = most_cases.min(MOST_EXHAUSTIVE as i128);
        let model = Model::new(self.spec, cases_each);
        let mut listed = Vec::new();
        for width in [1, 2, 3, 4, 5, 7, 10, 30, MOST_EXHAUSTIVE as i128] {
            let (found, is_complete) = self.list_cases(&model, width);
            if is_complete || listed.len() < FEW_CASES {
                listed = found;
            }
            if !is_complete {
                break;
            }
        }
        let texts: Vec<String> = listed
            .chunks(cases_each as usize)
            .map(|cases| self.spec.encode(cases))
            .collect();
        texts
            .into_iter()
            .filter_map(|text| self.new_input(Class::Exhaustive, text))
            .collect()
    }

    /// The test cases in which each choice has `width` options at most, and whether those are all of them.
    fn list_cases(&mut self, model: &Model, width: i128) -> (Vec<TestCase>, bool) {
        const ROOM: usize = 2000;
        let plan = Plan::of_size(Class::Exhaustive, width.min(3), Values::Low(width));
        let rules: Vec<&Rule> = model.rules.iter().collect();
        let mut odometer = Odometer::new(width);
        let mut found = Vec::new();
        for _ in 0..MOST_EXHAUSTIVE {
            let effort = Effort::new(SMALL_STEPS);
            let mut filler = Filler::new(model, &plan, &mut self.rng, &effort, ROOM);
            filler.odometer = Some(&mut odometer);
            filler.salt = 0;
            if let Some(variable) = self.spec.case_count {
                filler.case.values[variable] = Value::Integer(1);
            }
            if filler.fill().is_ok() && self.spec.check_case(&rules, &filler.case, &effort).is_ok()
            {
                found.push(filler.case);
            }
            if !odometer.advance() {
                return (found, true);
            }
        }
        (found, false)
    }
}
