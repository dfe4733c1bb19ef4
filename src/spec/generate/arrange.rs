//! Writes whole lists that must form a structure, such as a tree, a permutation or balanced brackets.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! It usually chooses one number or character (a *cell*) at a time, which would seldom end in such a structure. So
//! [`Filler::arrange`] writes these lists first, and the remaining cells of their *group* (the lists that are filled
//! together) are chosen afterwards.
//!
//! The cells of a structure are laid out as a flat list of *slots*. A tree with the edges `(u[i], v[i])` has the slots
//! `u[1], v[1], u[2], v[2]` and so on. Values are proposed for all slots, and kept only if the other rules allow every
//! one.
//!
//! A *span* is the range of a structure's values or vertices, such as `1..n`. *Bindings* are the present values of
//! indices such as `i`. A *copy* is a list that is a rearrangement or subsequence of another.

use super::fill::{Address, Failure, Filled, Filler};
use super::graphs::{self, Edge, Wanted};
use super::plan::{Class, Pattern};
use crate::spec::evaluate::{Bindings, Evaluator};
use crate::spec::syntax::{Claim, Expr, Items, Place, Range, Span, Structure, VariableId};
use crate::spec::value::{Value, code_of};

/// How often the limits of a cell are worked out before a value counts as not allowed.
const WRITE_TRIES: usize = 4;
/// A nearly sorted list is shuffled within short runs, whose length is drawn from this range.
const SHUFFLED_RUN_LENGTHS: std::ops::Range<usize> = 2..6;

/// One part of an item of a list.
enum Slot {
    Unset(Address),
    /// It is an index, or a cell that has its value already.
    Known(i128),
}

impl Filler<'_> {
    /// Arranges the structures whose items are variables of the group.
    pub fn arrange(&mut self, group: &[VariableId]) -> Filled<()> {
        // A varied example copies its values, and an exhaustive listing enumerates them, so neither is arranged.
        if self.plan.example.is_some() || self.odometer.is_some() {
            return Ok(());
        }
        for rule in &self.model.rules {
            let Claim::Structure {
                structure,
                span,
                lists,
            } = &rule.claim
            else {
                continue;
            };
            let is_copy = matches!(structure, Structure::Rearrangement | Structure::Subsequence);
            let targets = if is_copy { &lists[1..] } else { &lists[..] };
            let is_in_group = group
                .iter()
                .any(|variable| targets[0].tuple.iter().any(|part| part.mentions(*variable)));
            let is_arranged = is_copy || span.is_some() || *structure == Structure::Brackets;
            if !is_in_group || !is_arranged || targets.iter().any(|items| items.filter.is_some()) {
                continue;
            }
            for outer in self
                .all_bindings(Bindings::default(), &rule.ranges)
                .unwrap_or_default()
            {
                let Some(slots) = self.slots(outer, targets)? else {
                    continue;
                };
                match span {
                    Some(span) => {
                        self.arrange_over_span(*structure, self.ends(outer, span)?, lists, &slots)?
                    }
                    None if is_copy => self.arrange_copy(*structure, outer, &lists[0], &slots)?,
                    None => self.arrange_brackets(&slots)?,
                }
            }
        }
        Ok(())
    }

    pub fn evaluator_with(&self, bindings: Bindings) -> Evaluator<'_> {
        Evaluator {
            bindings,
            ..self.evaluator()
        }
    }

    /// The pattern of the first variable that has a cell among the slots.
    fn pattern_for(&mut self, slots: &[Slot]) -> Pattern {
        let first = slots.iter().find_map(|slot| match slot {
            Slot::Unset((variable, _)) => Some(*variable),
            Slot::Known(_) => None,
        });
        self.pattern_of(first.unwrap_or_default())
    }

    /// The first value of a span, and how many values it has.
    fn ends(&self, bindings: Bindings, span: &Span) -> Filled<(i128, usize)> {
        let (first, last) = self
            .evaluator_with(bindings)
            .ends(span)
            .map_err(|_| Failure::Stuck)?;
        let size = usize::try_from(last.saturating_sub(first).saturating_add(1))
            .map_err(|_| Failure::Stuck)?;
        if size > Class::Largest.most_cells() {
            return Err(Failure::TooLarge);
        }
        Ok((first, size))
    }

    /// Every combination of values of the ranges' indices, added to `outer`. `None` if the ranges depend on unset
    /// cells.
    pub fn all_bindings(&self, outer: Bindings, ranges: &[Range]) -> Option<Vec<Bindings>> {
        let mut all = Vec::new();
        let listed = self
            .evaluator_with(outer)
            .for_each(ranges, &mut |evaluator| {
                all.push(evaluator.bindings);
                Ok(())
            });
        listed.ok().map(|()| all)
    }

    /// The parts of all items, side by side. `None` if they cannot be told yet, or if none is left to set.
    fn slots(&mut self, outer: Bindings, lists: &[Items]) -> Filled<Option<Vec<Slot>>> {
        let mut slots = Vec::new();
        for items in lists {
            for bindings in self.all_bindings(outer, &items.ranges).unwrap_or_default() {
                for part in &items.tuple {
                    let slot = match (
                        self.evaluator_with(bindings).integer(part),
                        part.without_offset(),
                    ) {
                        (Ok(known), _) => Some(Slot::Known(known)),
                        (_, (Expr::Place(place), 0)) => {
                            self.address_of(bindings, place)?.map(Slot::Unset)
                        }
                        _ => None,
                    };
                    let Some(slot) = slot else {
                        return Ok(None);
                    };
                    slots.push(slot);
                }
            }
        }
        let has_unset = slots.iter().any(|slot| matches!(slot, Slot::Unset(_)));
        Ok(has_unset.then_some(slots))
    }

    /// Finds the cell that a place such as `a[i][j]` names, and gives the lists on the way their lengths if they have
    /// none. Returns `None` if the cell cannot be located yet, or lies outside its list.
    pub fn address_of(&mut self, bindings: Bindings, place: &Place) -> Filled<Option<Address>> {
        let mut path = Vec::new();
        for subscript in &place.subscripts {
            match self.fill_cell(place.variable, &path, true) {
                Err(Failure::Unbounded(_)) => return Ok(None),
                outcome => outcome?,
            }
            let subscript = self.evaluator_with(bindings).integer(subscript);
            let (Some(Value::List(list)), Ok(subscript)) =
                (self.case.get(place.variable, &path), subscript)
            else {
                return Ok(None);
            };
            match usize::try_from(subscript.saturating_sub(list.first)) {
                Ok(position) if position < list.items.len() => path.push(position),
                _ => return Ok(None),
            }
        }
        Ok(Some((place.variable, path)))
    }

    /// Writes the values if the conditions allow them, and otherwise leaves the slots unset.
    fn write(&mut self, slots: &[Slot], values: &[i128]) -> bool {
        for (position, (slot, value)) in slots.iter().zip(values).enumerate() {
            let fits = match slot {
                Slot::Known(known) => known == value,
                Slot::Unset((variable, path)) => self.write_cell(*variable, path, *value),
            };
            if !fits {
                self.unset(&slots[..position]);
                return false;
            }
        }
        true
    }

    fn write_cell(&mut self, variable: VariableId, path: &[usize], value: i128) -> bool {
        let evaluator = Evaluator::new(self.model.spec, &self.case, self.effort);
        // The limits take one branch of each `or` at random, so a value gets a few chances.
        let is_allowed = (0..WRITE_TRIES).any(|_| {
            self.known_limits
                .of(self.model, evaluator, (variable, path), false, self.rng)
                .allow(value)
        });
        if is_allowed {
            self.case.set(variable, path, Value::Integer(value));
        }
        is_allowed
    }

    fn unset(&mut self, slots: &[Slot]) {
        for slot in slots {
            if let Slot::Unset((variable, path)) = slot {
                self.case.set(*variable, path, Value::Unset);
            }
        }
    }

    /// Writes a graph on the span's vertices, or a list in which every value of the span occurs.
    fn arrange_over_span(
        &mut self,
        structure: Structure,
        (first, size): (i128, usize),
        lists: &[Items],
        slots: &[Slot],
    ) -> Filled<()> {
        if structure.is_graph() {
            return self.arrange_graph(&self.wanted_of(lists), first, size, slots);
        }
        if size == 0 || size > slots.len() {
            return Err(Failure::Stuck);
        }
        let mut values = Vec::new();
        for position in 0..slots.len() {
            let is_free = structure == Structure::Covers && position >= size;
            let offset = if is_free {
                self.rng.usize(..size)
            } else {
                position % size
            };
            values.push(first + offset as i128);
        }
        self.put_in_some_order(slots, &mut values);
        // If other rules forbid this order, a permutation is left unset, since it can still be found one cell at a
        // time. The other structures get a second try in sorted order.
        if self.write(slots, &values) || structure == Structure::Permutation {
            return Ok(());
        }
        values.sort_unstable();
        if self.write(slots, &values) {
            Ok(())
        } else {
            Err(Failure::Stuck)
        }
    }

    fn put_in_some_order(&mut self, slots: &[Slot], values: &mut [i128]) {
        match self.pattern_for(slots) {
            Pattern::Ascending | Pattern::CountingUp => values.sort_unstable(),
            Pattern::Descending | Pattern::CountingDown => {
                values.sort_unstable_by(|left, right| right.cmp(left))
            }
            // As a permutation, this is one long cycle.
            Pattern::Equal | Pattern::Periodic => values.rotate_left(values.len().min(1)),
            // Nearly in order.
            Pattern::Runs | Pattern::Beside => {
                let run_length = self.rng.usize(SHUFFLED_RUN_LENGTHS);
                for run in values.chunks_mut(run_length) {
                    self.rng.shuffle(run);
                }
            }
            _ => self.rng.shuffle(values),
        }
    }

    /// What all rules on these edges ask for.
    fn wanted_of(&self, edges: &[Items]) -> Wanted {
        let mut wanted = Wanted::default();
        let variables_of = |lists: &[Items]| -> Vec<VariableId> {
            lists[0]
                .tuple
                .iter()
                .flat_map(Expr::outer_parts)
                .filter_map(Expr::place)
                .map(|place| place.variable)
                .collect()
        };
        let own = variables_of(edges);
        for rule in &self.model.rules {
            let Claim::Structure {
                structure, lists, ..
            } = &rule.claim
            else {
                continue;
            };
            if variables_of(lists)
                .iter()
                .any(|variable| own.contains(variable))
            {
                wanted.is_connected |= matches!(
                    structure,
                    Structure::Tree | Structure::RootedTree | Structure::Connected
                );
                wanted.is_directed |= matches!(
                    structure,
                    Structure::RootedTree | Structure::Dag | Structure::Path
                );
                wanted.has_no_repeats |=
                    matches!(structure, Structure::Simple | Structure::Distinct);
                wanted.is_acyclic |= *structure == Structure::Dag;
                wanted.is_forest |= *structure == Structure::Forest;
                wanted.has_path |= *structure == Structure::Path;
            }
        }
        wanted
    }

    fn arrange_graph(
        &mut self,
        wanted: &Wanted,
        first: i128,
        vertices: usize,
        slots: &[Slot],
    ) -> Filled<()> {
        let pattern = self.pattern_for(slots);
        let edges = graphs::propose(wanted, vertices, slots.len() / 2, pattern, self.rng)
            .ok_or(Failure::Stuck)?;
        // Rules such as `parent[i] < i` hold only while the vertices keep their numbers.
        let is_renumbered = self.rng.bool();
        if is_renumbered && self.write_edges(wanted, first, vertices, &edges, slots, true) {
            return Ok(());
        }
        if self.write_edges(wanted, first, vertices, &edges, slots, false) {
            Ok(())
        } else {
            Err(Failure::Stuck)
        }
    }

    /// Writes the edges to the slots, two slots for each, and returns whether all were allowed. With `is_renumbered`,
    /// the vertex numbers and the order of the edges are shuffled first.
    fn write_edges(
        &mut self,
        wanted: &Wanted,
        first: i128,
        vertices: usize,
        edges: &[Edge],
        slots: &[Slot],
        is_renumbered: bool,
    ) -> bool {
        let mut names: Vec<i128> = (first..).take(vertices).collect();
        let mut edges = edges.to_vec();
        if is_renumbered && vertices > 2 {
            // A root stays the first vertex, and the end of a path stays the last.
            let has_root = wanted.is_directed && !wanted.is_acyclic;
            let start = if has_root { 1 } else { 0 };
            let end = if wanted.has_path {
                vertices - 1
            } else {
                vertices
            };
            self.rng.shuffle(&mut names[start..end]);
            self.rng.shuffle(&mut edges);
        }
        let mut named: Vec<[i128; 2]> = edges
            .iter()
            .map(|edge| edge.map(|vertex| names[vertex]))
            .collect();
        // In a list of parents, each edge stands in the row of its child.
        if matches!(slots.get(1), Some(Slot::Known(_))) {
            named.sort_unstable_by_key(|edge| edge[1]);
        }
        for (row, (pair, [from, to])) in slots.chunks(2).zip(named).enumerate() {
            let is_reversed = !wanted.is_directed && is_renumbered && self.rng.bool();
            let [from, to] = if is_reversed { [to, from] } else { [from, to] };
            if !(self.write(pair, &[from, to])
                || !wanted.is_directed && self.write(pair, &[to, from]))
            {
                self.unset(&slots[..2 * row]);
                return false;
            }
        }
        true
    }

    fn arrange_copy(
        &mut self,
        structure: Structure,
        outer: Bindings,
        source: &Items,
        slots: &[Slot],
    ) -> Filled<()> {
        let mut values = Vec::new();
        let listed = self
            .evaluator_with(outer)
            .for_each_item(source, &mut |evaluator| {
                values.push(evaluator.integer(&source.tuple[0])?);
                Ok(())
            });
        if listed.is_err() || values.len() < slots.len() {
            return Err(Failure::Stuck);
        }
        if structure == Structure::Subsequence {
            let mut positions = self.rng.choose_multiple(0..values.len(), slots.len());
            positions.sort_unstable();
            values = positions
                .into_iter()
                .map(|position| values[position])
                .collect();
        } else {
            self.put_in_some_order(slots, &mut values);
        }
        if self.write(slots, &values) {
            Ok(())
        } else {
            Err(Failure::Stuck)
        }
    }

    /// Writes balanced brackets. The pattern decides between `((()))`, `()()()` and a random nesting.
    fn arrange_brackets(&mut self, slots: &[Slot]) -> Filled<()> {
        let chance_to_open = match self.pattern_for(slots) {
            Pattern::Ascending | Pattern::Equal | Pattern::Blocks => 1.0,
            Pattern::Alternating | Pattern::Periodic => 0.0,
            _ => 0.5,
        };
        let mut values = Vec::new();
        let mut open = 0;
        for left in (1..=slots.len()).rev() {
            if open == 0 || open < left && self.rng.f32() < chance_to_open {
                open += 1;
                values.push(code_of('('));
            } else {
                open -= 1;
                values.push(code_of(')'));
            }
        }
        if self.write(slots, &values) {
            Ok(())
        } else {
            Err(Failure::Stuck)
        }
    }
}
