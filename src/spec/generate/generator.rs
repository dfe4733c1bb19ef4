//! Makes whole inputs to plans. A plan that cannot be met is made easier, for as long as its work lasts.

use std::collections::HashSet;

use anyhow::{Result, bail};
use fastrand::Rng;

use super::fill::{Failure, Filler};
use super::model::Model;
use super::plan::{Class, Plan, Proportions, Shortness, Values, pick};
use super::reach::bounds_of;
use super::{Constants, Input};
use crate::spec::evaluate::{Effort, Evaluator};
use crate::spec::syntax::{Claim, Rule, Spec, VariableId};
use crate::spec::value::{TestCase, Value};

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

pub struct Generator<'a> {
    pub(super) spec: &'a Spec,
    /// The test cases of the statement's examples.
    examples: Vec<TestCase>,
    pub constants: Constants,
    /// The evaluation steps of all inputs so far.
    pub steps: u64,
    /// A small input may have several test cases.
    is_sampling: bool,
    pub(super) rng: Rng,
    /// The inputs so far, and the examples.
    seen: HashSet<String>,
    /// The last variable that was found to have no bound.
    unbounded: Option<VariableId>,
    pub(super) patience: Patience,
    /// The work so far, for as long as no example and no input has shown that the rules can be met at all.
    work_in_doubt: Option<u64>,
    /// The size that each large try fell back to when it ran out of steps. It is `None` once a try at the largest size has
    /// succeeded, which shows that the rules are not too costly.
    affordable_sizes: Option<Vec<i128>>,
}

/// How hard a test case is tried for.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    tries: usize,
    /// The work that one try at a small input may take.
    pub(super) small_steps: u64,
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

    /// `None` if no valid input was found, or only one that is known already.
    pub fn make(&mut self, plan: Plan<'static>) -> Option<Input> {
        self.input(plan, &[])
    }

    /// Like [`Self::make`], but the input is not remembered, so it can be made again.
    pub fn try_out(&mut self, plan: Plan<'static>) -> Option<Input> {
        let input = self.make(plan)?;
        self.seen.remove(&input.text);
        Some(input)
    }

    /// Up to `count` inputs of the largest class.
    pub fn largest(&mut self, count: usize) -> Result<Vec<Input>> {
        let worst_cases = self.worst_cases();
        let plans = [worst_cases.first, worst_cases.further];
        let inputs = plans
            .into_iter()
            .flatten()
            .filter_map(|plan| self.make(plan))
            .take(count)
            .collect();
        self.unless_empty(inputs)
    }

    /// Makes one input to the plan, with fewer test cases or smaller sizes if its text is too long. Returns `None` if
    /// no valid input was found, or only one that is known already.
    fn input<'b>(&mut self, mut plan: Plan<'b>, examples: &'b [TestCase]) -> Option<Input> {
        // One plan may be at odds with the rules. When two are too costly, it is the rules that are. A rule on
        // the pairs of two lists costs little while one of them is short.
        if plan.class == Class::Largest
            && !matches!(plan.short, Some((_, Shortness::Least)))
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
        while text.len() > Input::MOST_BYTES && cases.len() > 1 {
            cases.truncate(cases.len() * Input::MOST_BYTES / text.len());
            text = self.spec.encode(&cases);
        }
        if text.len() > Input::MOST_BYTES && plan.size > 2 {
            let values = cases.iter().flat_map(|case| &case.values);
            let longest = values.map(longest_at_any_depth).max().unwrap_or(0) as i128;
            // A twentieth is spared, since not all of the text shrinks with the lists.
            let fitting = plan.size.min(longest) * Input::MOST_BYTES as i128 / text.len() as i128;
            let size = fitting * 19 / 20;
            return self.input(Plan { size, ..plan }, examples);
        }
        let input = self.new_input(plan.class, text, &cases);
        if cases.is_empty() { None } else { input }
    }

    /// Returns the text as an input if it is valid and has not been seen before, and remembers it. Each of the `checked`
    /// cases is known to meet the rules.
    pub(super) fn new_input(
        &mut self,
        class: Class,
        text: String,
        checked: &[TestCase],
    ) -> Option<Input> {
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
    pub(super) fn case_count_bounds(&mut self) -> Option<(i128, i128)> {
        let Some(variable) = self.spec.case_count else {
            return Some((1, 1));
        };
        let stated = bounds_of(&Model::new(self.spec, 1), variable);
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
                    if plan.size == Plan::UNLIMITED && plan.short.is_none() && count == 1 {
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
}

/// The length of the longest list in the test case. It counts as at least 2, so that a size taken from it allows a list.
pub fn longest_list(case: &TestCase) -> i128 {
    let lengths = case.values.iter().map(|value| value.items().len());
    lengths.max().unwrap_or(0).max(2) as i128
}

fn longest_at_any_depth(value: &Value) -> usize {
    let inner = value.items().iter().map(longest_at_any_depth);
    inner.fold(value.items().len(), usize::max)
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
