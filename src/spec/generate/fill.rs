//! Fills in one test case, a cell at a time.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! A *cell* is one number, character or list length in a test case. Its *path* holds its position from 0 in each
//! enclosing list, so the third number in the first row of a grid has the path `[0, 2]`. A *lone number* is a variable
//! that is not a list, and a *size* is a length or a number that decides one. A *group* is a set of lists that are
//! filled together, and a *row* is their items at one position.
//!
//! For an input of `n`, `k` and then `n` lines `l[i] r[i]`, [`Filler::fill`] chooses the size `n`, then the lone number
//! `k`, and then the group of `l` and `r` row by row. A cell with no bound yet waits until others give it one. A row
//! that cannot be completed is undone and tried again. Last, broken rules on sums are repaired.
//!
//! The result may still break a rule, so the caller checks it. The methods that choose one value, write structures and
//! repair sums are in the modules `choose`, `arrange` and `repair`.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::Constants;
use super::limits::{apply, bind};
use super::model::{Column, Model};
use super::odometer::Odometer;
use super::plan::{Plan, Values};
use super::style::Style;
use super::uniform::KnownLimits;
use super::used::Used;
use crate::spec::evaluate::{Effort, Evaluator};
use crate::spec::syntax::{Dimension, Expr, Items, Kind, Member, Span, VariableId};
use crate::spec::value::{TestCase, Value};
use crate::spec::write::is_tag;

/// How often a row is tried before the test case is given up.
const ROW_TRIES: usize = 36;

/// Each time a row has failed this often, its variables drop their patterns and draw from a wider range.
const FAILURES_PER_LOOSENING: usize = 4;
/// How many different offsets into a set of allowed values a test case can have. See [`Filler::salt`].
const SALTS: usize = 1000;

/// Why a test case could not be filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// The cells before this one leave it no value. Another try may do better.
    Stuck,
    /// The sizes that were chosen need more cells than an input may have.
    TooLarge,
    /// No rule bounds the variable, or none does yet.
    Unbounded(VariableId),
}

pub type Filled<T> = Result<T, Failure>;

/// A variable, and the position from 0 at each level of it.
pub type Address = (VariableId, Vec<usize>);

/// The numbers and characters so far, which a pattern may repeat.
#[derive(Default)]
pub struct EarlierValues {
    numbers: Vec<i128>,
    characters: Vec<i128>,
}

impl EarlierValues {
    pub fn of_kind(&mut self, kind: Kind) -> &mut Vec<i128> {
        if kind.is_text() {
            &mut self.characters
        } else {
            &mut self.numbers
        }
    }
}

/// The state of one try at one test case.
pub struct Filler<'a> {
    pub model: &'a Model<'a>,
    pub plan: &'a Plan<'a>,
    pub constants: &'a Constants,
    pub rng: &'a mut Rng,
    /// The limit on evaluation steps, which ends a try that takes too much work.
    pub effort: &'a Effort,
    /// Present when all the smallest test cases are being listed. It then makes the choices instead of `rng`.
    pub odometer: Option<&'a mut Odometer>,
    pub case: TestCase,
    /// The pattern and kind of values that each variable, or each column of a table, follows.
    pub styles: BTreeMap<Column, Style>,
    /// The values taken so far, for each of the model's rules of distinctness.
    pub used: Vec<Used>,
    /// What the present row has taken from `used`, to be given back if the row fails.
    pub taken_by_row: Vec<(usize, i128)>,
    /// For each of the model's bounds on a sum: the sum so far, and how many cells have added to it.
    pub spent: Vec<(i128, i128)>,
    pub earlier: EarlierValues,
    pub known_limits: KnownLimits,
    /// An offset into sets of allowed values, so that a case with few letters does not always use `a` and `b`.
    pub salt: usize,
    /// How often a value of the plan's example is changed.
    pub change_rate: f32,
    /// How many times the present row has failed.
    pub row_failures: usize,
    pub has_chosen_a_size: bool,
    /// How many list items have been made so far.
    pub cells: usize,
    /// How many cells there may be.
    pub room: usize,
}

impl<'a> Filler<'a> {
    pub fn new(
        model: &'a Model,
        plan: &'a Plan,
        constants: &'a Constants,
        rng: &'a mut Rng,
        effort: &'a Effort,
        room: usize,
    ) -> Self {
        effort.forget_aggregates();
        let salt = match plan.mix {
            Some(mix) => mix.salt(),
            None if rng.bool() => 0,
            None => rng.usize(..SALTS),
        };
        Self {
            model,
            plan,
            constants,
            rng,
            effort,
            odometer: None,
            case: TestCase::blank(model.spec),
            styles: BTreeMap::new(),
            used: model.distinct.iter().map(|_| Used::default()).collect(),
            taken_by_row: Vec::new(),
            spent: vec![(0, 0); model.budgets.len()],
            earlier: Default::default(),
            known_limits: KnownLimits::default(),
            salt,
            change_rate: 0.0,
            row_failures: 0,
            has_chosen_a_size: false,
            cells: 0,
            room,
        }
    }

    /// Lets patterns echo an example's values, such as the word that a problem is about.
    pub fn learn_from(&mut self, example: &TestCase) {
        for (variable, value) in self.model.spec.variables.iter().zip(&example.values) {
            let earlier = self.earlier.of_kind(variable.kind);
            value.for_each_number(&mut |number| earlier.push(number));
        }
        let cells = self.earlier.numbers.len() + self.earlier.characters.len();
        self.change_rate = f32::from(self.rng.u8(1..=3)) / (2 + cells) as f32;
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self.model.spec, &self.case, self.effort)
    }

    pub fn fill(&mut self) -> Filled<()> {
        let model = self.model;
        let postponed = self.fill_in_any_order(self.outer_cells())?;
        if let Some((variable, _)) = postponed
            .iter()
            .find(|(variable, path)| model.is_size(*variable, path.len()))
        {
            return Err(Failure::Unbounded(*variable));
        }
        for group in &model.groups {
            self.known_limits.start_keeping();
            self.arrange(group)?;
            let rows = group
                .iter()
                .map(|variable| self.case.values[*variable].items().len())
                .max();
            let mut blank = Vec::new();
            let mut path = Vec::new();
            for row in 0..rows.unwrap_or(0) {
                blank.clear();
                blank.extend(
                    group
                        .iter()
                        .map(|variable| self.case.get(*variable, &[row]).cloned()),
                );
                self.fill_row(group, row, &blank, &mut path)?;
            }
        }
        self.known_limits.stop_keeping();
        // The postponed cells are bounded by items of lists, as `k` is in `k <= a[1]`, so they can be filled now.
        if let Some((variable, _)) = self.fill_in_any_order(postponed)?.first() {
            return Err(Failure::Unbounded(*variable));
        }
        self.repair();
        self.shape_binary_trees();
        Ok(())
    }

    /// The lone numbers and the outer lengths, with the sizes first.
    fn outer_cells(&self) -> Vec<Address> {
        let model = self.model;
        let mut outer_cells = Vec::new();
        for variable in 0..model.spec.variables.len() {
            outer_cells.push((variable, Vec::new()));
            if model.names_first_row(variable) {
                outer_cells.push((variable, vec![0]));
            }
        }
        let is_list = |variable: VariableId| model.spec.variables[variable].depth() > 0;
        outer_cells.sort_by_key(|(variable, path)| {
            (!model.is_size(*variable, path.len()), is_list(*variable))
        });
        outer_cells
    }

    /// Fills the cells in whatever order gives each a bound, starting again from the first after every success. When
    /// none has a bound, one more pass forces them (see [`Self::fill_cell`]). Returns the cells that are still
    /// unfilled.
    fn fill_in_any_order(&mut self, mut waiting: Vec<Address>) -> Filled<Vec<Address>> {
        let mut next = 0;
        let mut is_forced = false;
        while !waiting.is_empty() {
            if next == waiting.len() {
                if is_forced {
                    break;
                }
                (next, is_forced) = (0, true);
            }
            let (variable, path) = &waiting[next];
            let is_in_unset_list = !path.is_empty() && self.case.values[*variable] == Value::Unset;
            match self.fill_cell(*variable, path, is_forced) {
                _ if is_in_unset_list => next += 1,
                Err(Failure::Unbounded(_)) => next += 1,
                Err(failure) => return Err(failure),
                Ok(()) => {
                    waiting.remove(next);
                    (next, is_forced) = (0, false);
                }
            }
        }
        Ok(waiting)
    }

    /// Fills one row of the group. After a failed try, the row is made `blank` again and the distinct values that it took
    /// are restored. `path` is only room to work in.
    fn fill_row(
        &mut self,
        group: &[VariableId],
        row: usize,
        blank: &[Option<Value>],
        path: &mut Vec<usize>,
    ) -> Filled<()> {
        let cells_before = self.cells;
        let tries = if self.odometer.is_some() {
            1
        } else {
            ROW_TRIES
        };
        for attempt in 0..tries {
            self.row_failures = attempt;
            self.taken_by_row.clear();
            match self.try_row(group, row, path) {
                Ok(()) if self.is_new_row(group, row) => return Ok(()),
                Ok(()) | Err(Failure::Stuck) if self.effort.steps_left() > 0 => {}
                Ok(()) => break,
                Err(failure) => return Err(failure),
            }
            self.cells = cells_before;
            for (variable, value) in group.iter().zip(blank) {
                self.case
                    .set(*variable, &[row], value.clone().unwrap_or_default());
            }
            for (rule, value) in self.taken_by_row.drain(..) {
                self.used[rule].give_back(value);
            }
            for (column, style) in &mut self.styles {
                if (attempt + 1).is_multiple_of(FAILURES_PER_LOOSENING) && group.contains(&column.0)
                {
                    style.loosen();
                }
            }
        }
        Err(Failure::Stuck)
    }

    fn try_row(&mut self, group: &[VariableId], row: usize, path: &mut Vec<usize>) -> Filled<()> {
        let mut waiting = Vec::new();
        for variable in group {
            path.clear();
            path.push(row);
            self.fill_nested(*variable, path, &mut waiting)?;
        }
        if waiting.is_empty() {
            return Ok(());
        }
        let unfilled = self.fill_in_any_order(waiting.clone())?;
        if let Some((variable, _)) = unfilled.first() {
            return Err(Failure::Unbounded(*variable));
        }
        // A list that had to wait for its length has no items yet.
        for (variable, mut path) in waiting {
            let mut still_waiting = Vec::new();
            self.fill_nested(variable, &mut path, &mut still_waiting)?;
            if !still_waiting.is_empty() {
                return Err(Failure::Unbounded(variable));
            }
        }
        Ok(())
    }

    /// Fills a cell and all that is in it. Cells with no bound yet are added to `waiting`.
    fn fill_nested(
        &mut self,
        variable: VariableId,
        path: &mut Vec<usize>,
        waiting: &mut Vec<Address>,
    ) -> Filled<()> {
        const MOST_WAITING: usize = 50;
        match self.fill_cell(variable, path, false) {
            Err(Failure::Unbounded(_)) if waiting.len() < MOST_WAITING => {
                waiting.push((variable, path.clone()))
            }
            outcome => outcome?,
        }
        for position in 0..self
            .case
            .get(variable, path)
            .map_or(0, |value| value.items().len())
        {
            path.push(position);
            self.fill_nested(variable, path, waiting)?;
            path.pop();
        }
        Ok(())
    }

    /// Records the row's tuples and strings that must be distinct, and says whether they are.
    fn is_new_row(&mut self, group: &[VariableId], row: usize) -> bool {
        let evaluator = Evaluator::new(self.model.spec, &self.case, self.effort);
        for (distinct, used) in self.model.distinct.iter().zip(&mut self.used) {
            if !distinct.ranges.is_empty() {
                continue;
            }
            for items in &distinct.lists {
                if let Some(tuple) = tuple_of_row(evaluator, items, group, row)
                    && !used.tuples.insert(tuple)
                {
                    return false;
                }
            }
        }
        true
    }

    /// Sets one number, one length, or one string that must be from a list of words. It does nothing if there is no
    /// unset cell at `path`. With `is_forced`, a value is chosen even though its bound depends on cells that are unset.
    pub fn fill_cell(
        &mut self,
        variable: VariableId,
        path: &[usize],
        is_forced: bool,
    ) -> Filled<()> {
        if !matches!(self.case.get(variable, path), Some(Value::Unset)) {
            return Ok(());
        }
        self.effort.spend(1).map_err(|_| Failure::Stuck)?;
        let spec = self.model.spec;
        let declared = &spec.variables[variable];
        let value = if self.is_absent(variable, path) {
            Value::Absent
        } else if path.len() == declared.depth() {
            Value::Integer(self.choose(variable, path, is_forced)?)
        } else if let Some(word) = self.choose_word(variable, path) {
            Value::string(spec.origin(), word)
        } else if let Some(span) = declared
            .dimensions
            .get(path.len())
            .and_then(Dimension::span)
        {
            let (first, last) = self.ends_in_layout(variable, path, span)?;
            self.blank_list(
                variable,
                path,
                first,
                last.saturating_sub(first).saturating_add(1),
            )?
        } else {
            let length = self.choose(variable, path, is_forced)?;
            self.blank_list(variable, path, spec.origin(), length)?
        };
        self.case.set(variable, path, value);
        Ok(())
    }

    /// Whether the row is a query whose form lacks the variable, as `y` is lacking in the second of `1 x y` and `2 x`.
    fn is_absent(&self, variable: VariableId, path: &[usize]) -> bool {
        let Some((tag, having)) = &self.model.level(variable, path.len()).forms else {
            return false;
        };
        self.case
            .get(*tag, path)
            .is_some_and(|value| !having.iter().any(|form| is_tag(value, form)))
    }

    /// The first and last subscript of the list at `path`. They may depend on the indices of the enclosing loops, as in
    /// a triangle whose row `i` has `i` items.
    fn ends_in_layout(
        &self,
        variable: VariableId,
        path: &[usize],
        span: &Span,
    ) -> Filled<(i128, i128)> {
        let mut evaluator = self.evaluator();
        for (depth, dimension) in self.model.spec.variables[variable].dimensions[..path.len()]
            .iter()
            .enumerate()
        {
            if let (Dimension::Loop(range), Some(Value::List(list))) =
                (dimension, self.case.get(variable, &path[..depth]))
            {
                evaluator = evaluator.bound(range.index, list.first + path[depth] as i128);
            }
        }
        evaluator
            .ends(span)
            .map_err(|_| Failure::Unbounded(variable))
    }

    /// Makes a list of unset items whose subscripts start at `first`, if the input has room for them.
    fn blank_list(
        &mut self,
        variable: VariableId,
        path: &[usize],
        first: i128,
        length: i128,
    ) -> Filled<Value> {
        let length = usize::try_from(length).map_err(|_| {
            if length < 0 {
                Failure::Stuck
            } else {
                Failure::TooLarge
            }
        })?;
        // In a large input all rows are expected to be as long as the first. The first is therefore charged for all of
        // them, so that a grid that will not fit is given up before it is filled.
        let is_first_of_equal_rows = path.iter().all(|position| *position == 0)
            && self.model.level(variable, path.len()).budgets.is_empty()
            && self.plan.is_full();
        let lists = if is_first_of_equal_rows {
            self.count_at(variable, path)
        } else {
            1
        };
        if self.cells.saturating_add(length.saturating_mul(lists)) > self.room {
            return Err(Failure::TooLarge);
        }
        self.cells += length;
        Ok(Value::list(first, vec![Value::Unset; length]))
    }

    /// About how many cells the variable has at the depth of `path`.
    pub fn count_at(&self, variable: VariableId, path: &[usize]) -> usize {
        let lists = (0..path.len()).filter_map(|depth| self.case.get(variable, &path[..depth]));
        lists.map(|list| list.items().len()).product()
    }

    /// A word for a string that a rule takes from a list of words.
    fn choose_word(&mut self, variable: VariableId, path: &[usize]) -> Option<&'a str> {
        let model = self.model;
        let evaluator = Evaluator::new(model.spec, &self.case, self.effort);
        let mut mentions = model.level(variable, path.len()).whole_mentions.iter();
        let words = mentions.find_map(|mention| {
            let bound = apply(model, mention, evaluator, path)?;
            words_in(&model.conditions[mention.condition].holds, bound)
        })?;
        let last = words.len() as i128 - 1;
        let position = match (&mut self.odometer, self.plan.values) {
            (Some(odometer), _) => odometer.pick(0, last),
            (None, Values::Low(width)) => Values::Low(width.max(3)).draw(0, last, self.rng),
            (None, _) => self.rng.i128(0..=last),
        };
        Some(words[(position as usize + self.salt) % words.len()])
    }

    fn shape_binary_trees(&mut self) {
        for (id, variable) in self.model.spec.variables.iter().enumerate() {
            if variable.kind == Kind::TreeNode {
                let nodes = self.case.values[id].items().len();
                let shape = super::graphs::binary_tree(nodes, self.pattern_of(id), self.rng);
                self.case.tree_shapes.insert(id, shape);
            }
        }
    }
}

/// The words that a condition such as `s in {"yes", "no"}` allows, or `None` for any other condition.
fn words_in<'a>(condition: &'a Expr, evaluator: Evaluator) -> Option<Vec<&'a str>> {
    let word_of = |expr: &'a Expr| match expr {
        Expr::Text(word) => Some(word.as_str()),
        _ => None,
    };
    match condition {
        Expr::If(guard, consequence) if evaluator.holds(guard) == Ok(true) => {
            words_in(consequence, evaluator)
        }
        Expr::In(_, members) => members
            .iter()
            .map(|member| match member {
                Member::One(one) => word_of(one),
                Member::Span(_) => None,
            })
            .collect(),
        _ => None,
    }
}

/// The item that a row adds to a list of tuples or strings. Single numbers are kept apart as they are chosen.
fn tuple_of_row(
    evaluator: Evaluator,
    items: &Items,
    group: &[VariableId],
    row: usize,
) -> Option<Vec<i128>> {
    if items.ranges.len() != 1
        || matches!(&items.tuple[..], [Expr::Place(place)] if evaluator.spec.is_cell(place))
    {
        return None;
    }
    let mut places = items
        .tuple
        .iter()
        .flat_map(Expr::outer_parts)
        .filter_map(Expr::place);
    let place =
        places.find(|place| group.contains(&place.variable) && !place.subscripts.is_empty())?;
    let bound = bind(evaluator, &place.prefix(1), &[row])?;
    let mut tuple = None;
    let listed = bound.for_each_item(items, &mut |evaluator| {
        tuple = items
            .tuple
            .iter()
            .map(|part| evaluator.integer(part).ok())
            .collect();
        Ok(())
    });
    listed.ok().and(tuple)
}
