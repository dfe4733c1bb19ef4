//! Rewrites the rules of a specification as plain conditions on single values.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! It chooses one value at a time, so it cannot use a rule about a whole list directly. Such a rule names a
//! *structure*, and *lowering* replaces it with what it implies. That `p` is a permutation of `1..n` becomes: each
//! `p[i]` is between 1 and `n`, there are `n` items, and they are [`Distinct`].
//!
//! A *range* is an index with its values, such as `i in 1..n`, and a *span* is the `1..n` alone. A *total* bounds a sum
//! over all test cases.
//!
//! The conditions only guide the generator, and may say less than the rule: none says that a tree has no cycle. That is
//! safe, because each finished test case is checked against the rules themselves.

use crate::spec::evaluate::{Effort, Evaluator};
use crate::spec::syntax::{
    Claim, Comparison, Dimension, Expr, Function, Items, Member, Operator, Place, Range, Rule,
    Span, Spec, Structure,
};
use crate::spec::value::TestCase;

/// An expression that must hold for every value of the ranges' indices.
#[derive(Clone)]
pub struct Condition {
    pub ranges: Vec<Range>,
    pub holds: Expr,
}

/// No tuple occurs twice in the lists, for each value of the ranges' indices.
pub struct Distinct {
    pub ranges: Vec<Range>,
    pub lists: Vec<Items>,
}

#[derive(Default)]
pub struct Lowered {
    pub conditions: Vec<Condition>,
    pub distinct: Vec<Distinct>,
}

/// The rules for one of `case_count` test cases, with their constants worked out. Each case gets an equal share of a total.
pub fn rules_of_one_case(spec: &Spec, case_count: i128) -> Vec<Rule> {
    let blank = TestCase::blank(spec);
    let effort = Effort::new(0);
    let constant = |part: &Expr| match part {
        Expr::Binary(..) | Expr::Negative(_) | Expr::Character(_) if !part.has_place() => {
            Evaluator::new(spec, &blank, &effort)
                .integer(part)
                .ok()
                .map(Expr::Integer)
        }
        _ => None,
    };
    let mut rules = Vec::new();
    for rule in &spec.rules {
        let mut rule = rule.clone();
        if let Claim::Total { quantity, most } = rule.claim {
            let share = Expr::binary(Operator::Divide, most, Expr::Integer(case_count));
            rule.claim = Claim::Condition(Expr::compare(quantity, Comparison::AtMost, share));
        }
        rules.push(rule.map(&constant));
    }
    rules
}

pub fn lower(spec: &Spec, rules: &[Rule]) -> Lowered {
    let mut lowered = Lowered::default();
    lowered.add_layout(spec);
    for rule in rules {
        match &rule.claim {
            Claim::Condition(condition) => lowered.add(&rule.ranges, condition),
            Claim::Total { .. } => {}
            Claim::Structure {
                structure,
                span,
                lists,
            } => {
                lowered.add_structure(&rule.ranges, *structure, lists);
                if let Some(span) = span {
                    lowered.add_span(&rule.ranges, *structure, span, lists);
                }
            }
        }
    }
    lowered
}

impl Lowered {
    /// Adds each operand of an `and` as a condition of its own, along with what it implies for values without an index.
    fn add(&mut self, ranges: &[Range], condition: &Expr) {
        for part in condition.conjuncts() {
            let holds = part.map(&without_abs).map(&as_one_set);
            if !ranges.is_empty()
                && let Some(outer) = without_indexed_terms(&holds)
            {
                self.conditions.push(Condition {
                    ranges: Vec::new(),
                    holds: outer,
                });
            }
            self.conditions.push(Condition {
                ranges: ranges.to_vec(),
                holds,
            });
        }
    }

    /// Adds a condition on each item of a list.
    fn add_for_items(&mut self, outer: &[Range], items: &Items, condition: Expr) {
        let condition = match &items.filter {
            Some(filter) => filter.clone().implies(condition),
            None => condition,
        };
        self.add(&[outer, &items.ranges].concat(), &condition);
    }

    /// Adds what the declarations imply: no list has a negative length, and the first value of a query (its tag) is one
    /// of those that are declared.
    fn add_layout(&mut self, spec: &Spec) {
        for (id, variable) in spec.variables.iter().enumerate() {
            let mut ranges = Vec::new();
            let mut place = Place::whole(id);
            for dimension in &variable.dimensions {
                if let Some(span) = dimension.span() {
                    self.add(
                        &ranges,
                        &Expr::compare(Expr::Integer(0), Comparison::AtMost, span.count()),
                    );
                }
                if let Dimension::Loop(range) = dimension {
                    ranges.push(range.clone());
                    place = place.item(Expr::Index(range.index));
                }
            }
            for (_, forms) in spec.queries().into_iter().filter(|(tag, _)| *tag == id) {
                let tags = forms
                    .iter()
                    .map(|form| Member::One(form.tag.clone()))
                    .collect();
                self.add(
                    &ranges,
                    &Expr::In(Box::new(Expr::Place(place.clone())), tags),
                );
            }
        }
    }

    fn add_structure(&mut self, outer: &[Range], structure: Structure, lists: &[Items]) {
        if let Some(order) = structure.order() {
            return self.add_order(outer, order, lists);
        }
        match structure {
            Structure::Distinct | Structure::Permutation | Structure::NoThreeCollinear => {
                self.distinct.push(Distinct {
                    ranges: outer.to_vec(),
                    lists: lists.to_vec(),
                });
            }
            Structure::Simple => self.add_simple(outer, lists),
            Structure::Grid => {
                for rows in lists {
                    self.add_grid(outer, rows);
                }
            }
            Structure::Brackets => {
                let brackets = ['(', ')'].map(|bracket| Member::One(Expr::Character(bracket)));
                for items in lists {
                    self.add_for_items(
                        outer,
                        items,
                        Expr::In(Box::new(items.tuple[0].clone()), brackets.to_vec()),
                    );
                }
                if let Some(count) = count_of(lists) {
                    self.add(outer, &count.has_remainder(Expr::Integer(2), 0));
                }
            }
            Structure::Rearrangement | Structure::Subsequence => {
                let sign = if structure == Structure::Subsequence {
                    Comparison::AtLeast
                } else {
                    Comparison::Equal
                };
                if let (Some(source), Some(target)) = (count_of(&lists[..1]), count_of(&lists[1..]))
                {
                    self.add(outer, &Expr::compare(source, sign, target));
                }
            }
            _ => {}
        }
    }

    /// Compares each item with the next, as in `a[i] < a[i + 1] for i in 1..n - 1`.
    fn add_order(&mut self, outer: &[Range], order: Comparison, lists: &[Items]) {
        for items in lists {
            let ([range], None) = (&items.ranges[..], &items.filter) else {
                continue;
            };
            let mut all_but_last = range.clone();
            all_but_last.span.last = range.span.last.clone().plus(-1);
            let next = items.tuple[0].with_index(range.index, &Expr::Index(range.index).plus(1));
            self.add(
                &[outer, &[all_but_last]].concat(),
                &Expr::compare(items.tuple[0].clone(), order, next),
            );
        }
    }

    /// In a simple graph, the ends of an edge differ, and no two edges have the same lesser and greater end.
    fn add_simple(&mut self, outer: &[Range], lists: &[Items]) {
        let mut unordered = Vec::new();
        for edges in lists {
            let ends = &edges.tuple;
            self.add_for_items(
                outer,
                edges,
                Expr::compare(ends[0].clone(), Comparison::Unequal, ends[1].clone()),
            );
            let tuple = vec![
                Expr::Call(Function::Min, ends.clone()),
                Expr::Call(Function::Max, ends.clone()),
            ];
            unordered.push(Items {
                tuple,
                ..edges.clone()
            });
        }
        self.distinct.push(Distinct {
            ranges: outer.to_vec(),
            lists: unordered,
        });
    }

    /// Every row of a grid is as long as the first.
    fn add_grid(&mut self, outer: &[Range], rows: &Items) {
        let Expr::Place(row) = &rows.tuple[0] else {
            return;
        };
        let length = Expr::Length(row.clone());
        let mut first_length = length.clone();
        for range in rows.ranges.iter().rev() {
            first_length = first_length.with_index(range.index, &range.span.first);
        }
        self.add_for_items(
            outer,
            rows,
            Expr::compare(length, Comparison::Equal, first_length),
        );
    }

    /// The items lie in the span, and there are as many of them as the structure needs.
    fn add_span(&mut self, outer: &[Range], structure: Structure, span: &Span, lists: &[Items]) {
        for items in lists {
            for part in &items.tuple {
                self.add_for_items(
                    outer,
                    items,
                    Expr::between(span.first.clone(), part.clone(), span.last.clone()),
                );
            }
        }
        let Some(count) = count_of(lists) else {
            return;
        };
        let size = span.count();
        let condition = match structure {
            Structure::Permutation => Expr::compare(count, Comparison::Equal, size),
            Structure::Covers => Expr::compare(size, Comparison::AtMost, count),
            Structure::Evenly => count.has_remainder(size, 0),
            Structure::Tree | Structure::RootedTree => {
                Expr::compare(count, Comparison::Equal, size.plus(-1))
            }
            Structure::Connected => Expr::compare(size.plus(-1), Comparison::AtMost, count),
            Structure::Forest => Expr::compare(count, Comparison::Less, size),
            Structure::Simple => {
                let pairs = Expr::Call(Function::Binomial, vec![size, Expr::Integer(2)]);
                Expr::compare(count, Comparison::AtMost, pairs)
            }
            _ => return,
        };
        if !is_plainly_true(&condition) {
            self.add(outer, &condition);
        }
    }
}

/// Whether both sides are the same expression, as in `n == n`. Such a condition would give no bound.
fn is_plainly_true(condition: &Expr) -> bool {
    matches!(condition, Expr::Compare(terms, _) if terms[0] == terms[1])
}

/// How many items the lists have, if their ranges say so.
fn count_of(lists: &[Items]) -> Option<Expr> {
    match lists {
        [
            Items {
                ranges,
                filter: None,
                ..
            },
        ] if ranges.len() == 1 => Some(ranges[0].span.count()),
        _ => None,
    }
}

/// `abs(x) <= c` becomes `-c <= x <= c`, which bounds `x` from both sides.
fn without_abs(part: &Expr) -> Option<Expr> {
    let Expr::Compare(terms, comparisons) = part else {
        return None;
    };
    let [.., Expr::Call(Function::Abs, inner), most] = &terms[..] else {
        return None;
    };
    let sign = *comparisons
        .last()
        .filter(|sign| matches!(sign, Comparison::Less | Comparison::AtMost))?;
    let least = Expr::Negative(Box::new(most.clone()));
    let both_sides = Expr::Compare(vec![least, inner[0].clone(), most.clone()], vec![sign; 2]);
    Some(Expr::And(vec![both_sides, part.clone()]))
}

/// The chain `1 <= a[i] < k <= 100` says that `1 < k <= 100`, which is needed before there is any `a[i]`.
fn without_indexed_terms(condition: &Expr) -> Option<Expr> {
    let Expr::Compare(terms, comparisons) = condition else {
        return None;
    };
    let mut kept = Vec::new();
    let mut signs = Vec::new();
    let mut pending = Comparison::Equal;
    for (position, term) in terms.iter().enumerate() {
        if position > 0 {
            pending = match (pending, comparisons[position - 1]) {
                (_, Comparison::Unequal | Comparison::AtLeast | Comparison::Greater) => {
                    return None;
                }
                (Comparison::Less, _) | (_, Comparison::Less) => Comparison::Less,
                (Comparison::Equal, sign) => sign,
                (sign, _) => sign,
            };
        }
        if term.free_indices().is_empty() {
            if !kept.is_empty() {
                signs.push(pending);
            }
            kept.push(term.clone());
            pending = Comparison::Equal;
        }
    }
    (kept.len() > 1).then_some(Expr::Compare(kept, signs))
}

/// `c in {'.'} or c in {'#'}` becomes `c in {'.', '#'}`. The generator takes one branch of an `or` at random, and could
/// then follow no pattern.
fn as_one_set(expr: &Expr) -> Option<Expr> {
    let Expr::Or(parts) = expr else {
        return None;
    };
    let Expr::In(value, _) = parts.first()? else {
        return None;
    };
    let mut all = Vec::new();
    for part in parts {
        match part {
            Expr::In(same, members) if same == value => all.extend_from_slice(members),
            _ => return None,
        }
    }
    Some(Expr::In(value.clone(), all))
}
