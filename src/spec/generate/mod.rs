//! Generates test inputs from a specification.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Given `1 <= n <= 100` and a list of `n` numbers, a [`Generator`] makes inputs from the
//! shortest lists up to `n = 100`. Each input is checked against the rules before it is returned.
//!
//! A [`Plan`] says what kind of input is wanted, and its [`Class`] says roughly how large. The [`Model`] holds the
//! rules as plain conditions. A [`Filler`] meets them one *cell* at a time, where a cell is one number, character or
//! list length. Structures such as trees are written beforehand, and sums are repaired afterwards. When a plan cannot
//! be met, it is made easier and tried again.
//!
//! A *lone number* is a variable that is not a list. A *total* is a rule that bounds a sum over all test cases of an
//! input, such as the sum of `n`. `room` is the number of cells that an input may still have.
//!
//! The same seed must give the same inputs on any machine. So work is limited by counting evaluation *steps*, never by
//! time, and a change to the order of random draws changes the inputs.

mod arrange;
mod choose;
mod fill;
mod graphs;
mod limits;
mod lower;
mod mending;
mod mix;
mod model;
mod odometer;
mod packing;
mod plan;
mod reach;
mod repair;
mod style;
mod uniform;
mod used;

use std::collections::HashSet;

use anyhow::{Result, bail};
use fastrand::Rng;

use super::evaluate::{Effort, Evaluator};
use super::syntax::{Claim, Rule, Spec, VariableId};
use super::value::{TestCase, Value};
use fill::{Failure, Filler};
pub(super) use mending::{allowed_near, mended};
pub(super) use model::Model;
use odometer::Odometer;
use plan::Proportions;
pub use plan::{Class, Plan};
pub(super) use plan::{Values, pick};
pub(super) use reach::bounds_of;
pub use reach::size_reached;

/// An input of this size or more, whose plan is not known, is taken to be large.
const LARGE_BYTES: usize = 2000;
/// The longest text of one input.
const MOST_BYTES: usize = 6 << 20;
/// The most test cases that one exhaustive listing tries.
const MOST_EXHAUSTIVE: usize = 130;
/// The most test cases in one input, where no total sets the limit.
const MOST_CASES: i128 = 100_000;
/// The work that one try at a large input may take, for each cell that it may have.
const STEPS_PER_CELL: u64 = 12;
/// How many inputs of each small class are tried.
const SMALL_CLASSES: [(Class, usize); 5] = [
    (Class::Tiny, 100),
    (Class::Varied, 60),
    (Class::Small, 110),
    (Class::Boundary, 60),
    (Class::Medium, 24),
];

const SAMPLED_CLASSES: [Class; 4] = [Class::Small, Class::Tiny, Class::Boundary, Class::Varied];

/// A whole input may take as many steps as this many tries that each use all of theirs.
const FULL_TRIES_PER_INPUT: u64 = 3;
/// Rules that nothing has met yet are given up after this much work on small inputs, or on large ones.
const MOST_WORK_IN_DOUBT: u64 = 2_500_000;
const MOST_LARGE_WORK_IN_DOUBT: u64 = 18_000_000;
/// A mixed plan that fails this often is given up, since there are many others.
const MOST_FAILURES_OF_A_MIX: usize = 2;
/// An input of a sample has one of these numbers of test cases, as far as the rules allow.
const SMALL_CASE_COUNTS: [i128; 5] = [1, 3, 10, 25, 40];
/// The numbers of options per cell with which exhaustive listing is tried, until there are too many test cases.
const EXHAUSTIVE_WIDTHS: [i128; 9] = [1, 2, 3, 4, 5, 7, 10, 30, MOST_EXHAUSTIVE as i128];

/// The text of one generated input, and the size class that it was planned for.
#[derive(Clone)]
pub struct Input {
    pub class: Class,
    pub text: String,
}

impl Input {
    pub fn of_text(text: String) -> Self {
        let class = if text.len() < LARGE_BYTES {
            Class::Small
        } else {
            Class::Large
        };
        Self { class, text }
    }
}

/// Values that a problem's story or its solutions name, and that are therefore worth trying.
#[derive(Clone, Default)]
pub struct Constants {
    pub numbers: Vec<i128>,
    /// Each is the codes of its characters, and none is empty.
    pub words: Vec<Vec<i128>>,
    /// The story is about divisors or primes.
    pub has_divisors: bool,
}

pub struct Generator<'a> {
    spec: &'a Spec,
    /// The test cases of the statement's examples.
    examples: Vec<TestCase>,
    pub constants: Constants,
    /// The evaluation steps of all inputs so far.
    pub steps: u64,
    /// A small input may have several test cases.
    is_sampling: bool,
    rng: Rng,
    /// The inputs so far, and the examples.
    seen: HashSet<String>,
    /// The last variable that was found to have no bound.
    unbounded: Option<VariableId>,
    patience: Patience,
    /// The work so far, for as long as no example and no input has shown that the rules can be met at all.
    work_in_doubt: Option<u64>,
    /// The size that each large try fell back to when it ran out of steps. It is `None` once a try at the largest size has
    /// succeeded, which shows that the rules are not too costly.
    affordable_sizes: Option<Vec<i128>>,
}

/// How hard a test case is tried for.
#[derive(Clone, Copy)]
struct Patience {
    tries: usize,
    /// The work that one try at a small input may take.
    small_steps: u64,
}

impl Patience {
    const USUAL: Self = Self {
        tries: 100,
        small_steps: 400_000,
    };
    /// For a caller that would rather have fewer inputs than wait for rules that are hard to meet.
    const SHORT: Self = Self {
        tries: 4,
        small_steps: 20_000,
    };
}

impl<'a> Generator<'a> {
    pub fn new(spec: &'a Spec, examples: &[String], seed: u64) -> Self {
        let examples: Vec<_> = examples
            .iter()
            .filter_map(|input| spec.decode(input).ok())
            .collect();
        let rules: Vec<&Rule> = spec.rules.iter().collect();
        let is_met = examples
            .iter()
            .any(|cases| spec.check_rules(&rules, cases).is_ok());
        Self {
            spec,
            work_in_doubt: (!is_met).then_some(0),
            seen: examples.iter().map(|cases| spec.encode(cases)).collect(),
            examples: examples.concat(),
            constants: Constants::default(),
            steps: 0,
            is_sampling: true,
            rng: Rng::with_seed(seed),
            unbounded: None,
            affordable_sizes: Some(Vec::new()),
            patience: Patience::USUAL,
        }
    }

    /// The inputs of the classes below [`Class::Large`], each with as few test cases as it may have. The error says why
    /// there are none.
    pub fn small(&mut self) -> Result<Vec<Input>> {
        self.is_sampling = false;
        let mut inputs = self.exhaustive();
        for (class, count) in SMALL_CLASSES {
            inputs.extend(self.several(&[class], count, count));
        }
        self.unless_empty(inputs)
    }

    /// Up to `count` small inputs of mixed classes. The error says why there are none.
    pub fn sample(&mut self, count: usize) -> Result<Vec<Input>> {
        let inputs = self.several(
            &SAMPLED_CLASSES,
            count,
            count.saturating_mul(4).saturating_add(200),
        );
        self.unless_empty(inputs)
    }

    /// Like [`Self::sample`], but it soon gives up on rules that are hard or impossible to meet.
    pub fn quick_sample(mut self, count: usize) -> Vec<Input> {
        self.patience = Patience::SHORT;
        self.several(&SAMPLED_CLASSES, count, 2 * count)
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

    /// Makes up to `count` new inputs in at most `tries` tries, taking the classes in turn.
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

    /// The worst cases that suit the specification and the story.
    pub fn usual_plans(&self) -> Vec<Plan<'static>> {
        let model = Model::new(self.spec, 1);
        let variables = self.spec.variables.iter();
        let lists = variables.filter(|variable| variable.depth() > 0);
        let mut plans = Plan::usual(model.edge_ends.is_some()).to_vec();
        plans.extend(model.vertex_count().map(Plan::deep_and_dense));
        if lists.clone().any(|list| list.kind.is_text()) {
            plans.push(Plan::nearly_one_letter());
        }
        if self.constants.has_divisors {
            plans.push(Plan::extreme_factors());
        }
        if lists.clone().any(|list| !list.kind.is_text()) && model.has_free_number() {
            plans.push(Plan::slowly_spent_budget());
        }
        plans
    }

    /// One plan for each size, if there are several.
    pub fn lopsided_plans(&self) -> Vec<Plan<'static>> {
        let sizes = Model::new(self.spec, 1).outer_sizes();
        if sizes.len() < 2 {
            return Vec::new();
        }
        sizes.into_iter().rev().map(Plan::lopsided).collect()
    }

    /// `None` if no valid input was found, or only one that is known already.
    pub fn make(&mut self, plan: Plan<'static>) -> Option<Input> {
        self.input(plan, &[])
    }

    /// Up to `count` inputs of the largest class.
    pub fn largest(&mut self, count: usize) -> Result<Vec<Input>> {
        let plans = self
            .usual_plans()
            .into_iter()
            .chain(Plan::further())
            .chain(self.lopsided_plans());
        let inputs = plans
            .filter_map(|plan| self.make(plan))
            .take(count)
            .collect();
        self.unless_empty(inputs)
    }

    /// Makes one input to the plan, with fewer test cases or smaller sizes if its text is too long. Returns `None` if
    /// no valid input was found, or only one that is known already.
    fn input<'b>(&mut self, mut plan: Plan<'b>, examples: &'b [TestCase]) -> Option<Input> {
        // One plan may be at odds with the rules. When two are too costly, it is the rules that are.
        if plan.class == Class::Largest
            && let Some([_, .., affordable]) = self.affordable_sizes.as_deref()
        {
            plan.size = plan.size.min(*affordable);
        }
        let count = self.case_count(&plan)?;
        let model = Model::new(self.spec, count);
        let steps = if plan.is_full() {
            STEPS_PER_CELL * plan.room() as u64
        } else {
            self.patience.small_steps
        };
        let mut steps_left = FULL_TRIES_PER_INPUT * steps;
        let mut room = plan.room();
        let mut cases = Vec::new();
        while (cases.len() as i128) < count {
            let Some((case, cells)) =
                self.case(&model, &mut plan, count, room, steps, &mut steps_left)
            else {
                break;
            };
            cases.push(case);
            // `cells` counts only the items of lists, so one more is charged for each variable. The input ends when
            // another case of this size would not fit.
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
            let cells = (plan.room() - room) as i128;
            return self.input(
                Plan {
                    size: plan.size.min(cells) / 2,
                    ..plan
                },
                examples,
            );
        }
        let input = self.new_input(plan.class, text, &cases);
        if cases.is_empty() { None } else { input }
    }

    /// Returns the text as an input if it is valid and has not been seen before, and remembers it. Each of the `checked`
    /// cases is known to meet the rules.
    fn new_input(&mut self, class: Class, text: String, checked: &[TestCase]) -> Option<Input> {
        if self.seen.contains(&text) {
            return None;
        }
        // Programs receive the text and not the values behind it, so the text is decoded again.
        let decoded = self.spec.decode(&text).ok()?;
        let mut rules: Vec<&Rule> = self.spec.rules.iter().collect();
        if decoded == checked {
            rules.retain(|rule| matches!(rule.claim, Claim::Total { .. }));
        }
        self.spec.check_rules(&rules, &decoded).ok()?;
        self.seen.insert(text.clone());
        self.work_in_doubt = None;
        Some(Input { class, text })
    }

    /// The fewest and the most test cases that an input may have. A total bounds their number too.
    fn case_count_bounds(&mut self) -> Option<(i128, i128)> {
        let Some(variable) = self.spec.case_count else {
            return Some((1, 1));
        };
        let stated = reach::bounds_of(&Model::new(self.spec, 1), variable);
        let Some((fewest, most)) = stated.or(self.least_total().map(|most| (1, most))) else {
            self.unbounded = Some(variable);
            return None;
        };
        Some((fewest.max(1), most.min(MOST_CASES).max(fewest).max(1)))
    }

    /// The lowest bound of any total.
    fn least_total(&self) -> Option<i128> {
        let blank = TestCase::blank(self.spec);
        let effort = Effort::new(0);
        let evaluator = Evaluator::new(self.spec, &blank, &effort);
        let bounds = self.spec.rules.iter().filter_map(|rule| match &rule.claim {
            Claim::Total { most, .. } => Some(evaluator.value(most).ok()?.floor()),
            _ => None,
        });
        bounds.min()
    }

    /// Chooses how many test cases the input has. Under a total, the largest input spends all of it on one case.
    fn case_count(&mut self, plan: &Plan) -> Option<i128> {
        /// A sample has few enough cases for each to get this much of every total.
        const LEAST_SHARE: i128 = 20;
        let (fewest, most) = self.case_count_bounds()?;
        let wanted = match (plan.class, self.least_total()) {
            (Class::Largest, None) => most,
            _ if plan.is_full() || !self.is_sampling => 1,
            (_, total) => {
                let count = pick(&SMALL_CASE_COUNTS, &mut self.rng);
                total.map_or(count, |total| count.min(total / LEAST_SHARE))
            }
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
        /// A failure with more cells than this is taken to be due to the size.
        const FEW_CELLS: usize = 300;
        let rules: Vec<&Rule> = model.rules.iter().collect();
        let mut failures = 0;
        for attempt in 1..=self.patience.tries {
            let most_work = if plan.is_full() {
                MOST_LARGE_WORK_IN_DOUBT
            } else {
                MOST_WORK_IN_DOUBT
            };
            if self.work_in_doubt.is_some_and(|work| work >= most_work) {
                return None;
            }
            let allowed = steps.min(*steps_left);
            let effort = Effort::new(allowed);
            // Patterns may reuse the values of an example. That is the plan's example if it has one, and otherwise a
            // random example in one attempt out of three.
            let random_example = match self.rng.choice(&self.examples) {
                Some(example) if self.rng.u8(..3) == 0 => Some(example),
                _ => None,
            };
            let echoed = plan.example.or(random_example);
            let mut filler =
                Filler::new(model, plan, &self.constants, &mut self.rng, &effort, room);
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
            let spent = allowed - effort.steps_left();
            *steps_left -= spent;
            self.steps += spent;
            if outcome.is_ok() {
                self.work_in_doubt = None;
            } else if let Some(work) = &mut self.work_in_doubt {
                *work += spent + cells as u64;
            }

            // Running out of steps suggests a rule of quadratic cost, so the size drops to near its square root.
            let is_too_costly = outcome == Err(Failure::Stuck) && effort.steps_left() == 0;
            if is_too_costly {
                plan.size = plan.size.min(longest_list(&case)).isqrt() * 4;
                if let Some(sizes) = self
                    .affordable_sizes
                    .as_mut()
                    .filter(|_| plan.class == Class::Largest)
                {
                    sizes.push(plan.size);
                }
            }

            failures += usize::from(outcome == Err(Failure::Stuck));
            match outcome {
                Ok(()) => {
                    if plan.size == Plan::UNLIMITED && count == 1 {
                        self.affordable_sizes = None;
                    }
                    return Some((case, cells));
                }
                Err(Failure::Unbounded(variable)) => {
                    self.unbounded = Some(variable);
                    return None;
                }
                Err(_) if *steps_left == 0 => return None,
                Err(_) if plan.mix.is_some() && failures == MOST_FAILURES_OF_A_MIX => return None,
                Err(Failure::TooLarge) => plan.size = (plan.size.min(room as i128) * 3 / 4).max(1),
                Err(Failure::Stuck) if is_too_costly => {}
                Err(Failure::Stuck) if cells > FEW_CELLS && attempt > 2 => {
                    plan.size = plan.size.min(longest_list(&case)) / 2 + 1
                }
                Err(Failure::Stuck) => {}
            }
            if outcome == Err(Failure::Stuck) && plan.is_full() {
                self.relax_large_plan(plan, attempt);
            }
        }
        None
    }

    /// Makes a large plan easier after a failed attempt. A lone number at its bound may leave no valid values for the
    /// rest, so those are varied first. From the second failure on, the pattern of the lists is given up too.
    fn relax_large_plan(&mut self, plan: &mut Plan, attempt: usize) {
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

    /// Lists every test case with the smallest sizes and values. The range of values is
    /// widened for as long as all of its cases can be listed.
    fn exhaustive(&mut self) -> Vec<Input> {
        /// A listing that is cut short is still better than a whole one of fewer cases than this.
        const FEW_CASES: usize = 10;
        let Some((cases_each, _)) = self.case_count_bounds() else {
            return Vec::new();
        };
        let model = Model::new(self.spec, cases_each);
        let mut listed = Vec::new();
        for width in EXHAUSTIVE_WIDTHS {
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
            .filter_map(|text| self.new_input(Class::Exhaustive, text, &[]))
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
            let effort = Effort::new(self.patience.small_steps);
            let mut filler =
                Filler::new(model, &plan, &self.constants, &mut self.rng, &effort, ROOM);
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

/// The length of the longest list in the test case. It counts as at least 2, so that a size taken from it allows a list.
fn longest_list(case: &TestCase) -> i128 {
    let lengths = case.values.iter().map(|value| value.items().len());
    lengths.max().unwrap_or(0).max(2) as i128
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::parse;

    #[test]
    fn rules_that_nothing_meets_are_given_up_after_bounded_work() {
        let spec = parse(
            "line n\nline a[1..n]\nn == 1000\nfor i in 1..n: 1 <= a[i] <= 10\ndistinct(a[i] for i in 1..n)",
        )
        .unwrap();
        let mut generator = Generator::new(&spec, &[], 0);
        assert!(generator.sample(1).is_err());
        assert!(generator.work_in_doubt.unwrap() < 2 * MOST_WORK_IN_DOUBT);
    }
}
