//! Proposes rules for a restriction, and keeps those that every example meets.
//!
//! Each method returns the rules to keep to. An empty result means that nothing fits. A rule that is known already is
//! returned like any other, so that a story which repeats a constraint is accounted for.

use std::iter::once;

use super::first_found;
use super::series::Series;
use super::wording::{Measure, is_value};
use crate::spec::read::accounting::Account;
use crate::spec::read::counts::Quota;
use crate::spec::read::cursor::{Cursor, Mismatch, Parsed, require};
use crate::spec::read::edge_lists::{bounds_of, edge_lists};
use crate::spec::read::facts::{Fact, condition_of};
use crate::spec::read::graphs::Trait;
use crate::spec::read::indices::row_index;
use crate::spec::read::names::Names;
use crate::spec::read::properties::negation_of;
use crate::spec::syntax::{Aggregate, Claim, Comparison, Expr, Place, Rule, Span, Structure};

impl Account<'_> {
    pub(super) fn names(&self) -> &Names {
        &self.draft.names
    }

    /// The rules of some facts if they all fit, and otherwise none.
    fn fitting(&self, facts_of: impl FnOnce(&mut Cursor) -> Parsed<Vec<Fact>>) -> Vec<Rule> {
        let mut cursor = Cursor::new(self.names(), &[]);
        let findings = facts_of(&mut cursor).and_then(|facts| cursor.finish(facts));
        let rules = findings.unwrap_or_default().rules;
        if rules.iter().all(|rule| self.fits(rule)) {
            rules
        } else {
            Vec::new()
        }
    }

    pub(super) fn fitting_condition(&self, condition: Expr) -> Vec<Rule> {
        self.fitting(|_| Ok(vec![Fact::condition(condition)]))
    }

    /// The rule that lists of tuples together have a structure, if it fits.
    pub(super) fn fitting_structure(
        &self,
        structure: Structure,
        tuples: Vec<Vec<Expr>>,
    ) -> Vec<Rule> {
        self.fitting(|cursor| {
            let lists = tuples.into_iter().map(|tuple| cursor.items(tuple));
            Ok(vec![Fact::structure(
                structure,
                None,
                lists.collect::<Parsed<_>>()?,
            )])
        })
    }

    /// The known rules that give a list with the series in it one of the structures. `most_width` bounds its tuples.
    pub(super) fn known(
        &self,
        series: &Series,
        is_wanted: impl Fn(Structure) -> bool,
        most_width: usize,
    ) -> Vec<Rule> {
        let says_it = |rule: &&Rule| match &rule.claim {
            Claim::Structure {
                structure, lists, ..
            } => {
                is_wanted(*structure)
                    && lists.iter().any(|items| {
                        items.tuple.len() <= most_width
                            && items.tuple.iter().any(|part| series.is_in(part))
                    })
            }
            _ => false,
        };
        self.rules.iter().filter(says_it).cloned().collect()
    }

    /// The known rules that compare the series' item in one row with an item of another, as `r[i] < l[i + 1]` does.
    pub(super) fn known_across_rows(&self, series: &Series) -> Vec<Rule> {
        let says_it = |rule: &&Rule| match &rule.claim {
            Claim::Condition(condition) if series.is_in(condition) => {
                let places = condition.parts().into_iter().filter_map(Expr::place);
                let mut rows: Vec<_> = places
                    .filter_map(|place| place.subscripts.first())
                    .collect();
                rows.dedup();
                !rule.ranges.is_empty() && rows.len() > 1
            }
            _ => false,
        };
        self.rules.iter().filter(says_it).cloned().collect()
    }

    /// The trait, for the first list of edges that has it and for any other of a tree's size.
    pub(super) fn graph_rules(&self, wanted: &Trait) -> Vec<Rule> {
        let mut rules = Vec::new();
        let mut lists = edge_lists(self.names(), &self.rules);
        // One column of the edges may look like a list of parents by chance.
        if lists
            .iter()
            .any(|edges| edges.has_size_of_tree() && !edges.is_of_parents)
        {
            lists.retain(|edges| !edges.is_of_parents);
        }
        for edges in lists {
            let column = Series::of(&Place::whole(edges.variable));
            let is_about_repeats = matches!(
                wanted,
                Trait::NoLoops | Trait::NoRepeats | Trait::OnePerPair
            );
            let says_as_much = |structure| {
                matches!(structure, Structure::Tree | Structure::RootedTree)
                    || structure == Structure::Simple && is_about_repeats
            };
            let known = self.known(&column, says_as_much, 2);
            let may_be_tree = edges.has_size_of_tree()
                && matches!(
                    wanted,
                    Trait::Tree | Trait::Connected | Trait::Reachable | Trait::Acyclic
                );
            let of = |wanted: Trait| self.rules_of_graph(&edges, &[wanted]);
            if !known.is_empty() {
                rules.extend(known);
            } else if may_be_tree
                && let Some(tree) = of(Trait::Tree).filter(|_| of(wanted.clone()).is_some())
            {
                rules.extend(tree);
            } else if rules.is_empty() {
                let or_one_way = || (*wanted == Trait::OnePerPair).then(|| of(Trait::NoRepeats))?;
                rules.extend(of(wanted.clone()).or_else(or_one_way).unwrap_or_default());
            }
        }
        rules
    }

    /// "Nobody is their own boss", of a list that holds positions in itself.
    pub(super) fn not_own_position(&self, series: &Series) -> Vec<Rule> {
        let item = series.item(self.names());
        if bounds_of(&item, &self.rules).is_none_or(|values| !values.last.has_place()) {
            return Vec::new();
        }
        self.fitting_condition(Expr::compare(
            Expr::Place(item),
            Comparison::Unequal,
            Expr::Index(row_index()),
        ))
    }

    pub(super) fn unlike_neighbours(&self, series: &Series) -> Vec<Rule> {
        let item = Expr::Place(series.item(self.names()));
        let next = item.with_index(row_index(), &Expr::Index(row_index()).plus(1));
        self.fitting_condition(Expr::compare(item, Comparison::Unequal, next))
    }

    /// The first of the orders that fits.
    pub(super) fn order_rules(&self, series: &Series, orders: &[Structure]) -> Vec<Rule> {
        let item = Expr::Place(series.item(self.names()));
        let known = self.known(series, |structure| structure.order().is_some(), 1);
        let guesses = orders
            .iter()
            .map(|order| self.fitting_structure(*order, vec![vec![item.clone()]]));
        first_found(
            [known, self.known_across_rows(series)]
                .into_iter()
                .chain(guesses),
        )
    }

    /// Every value that the list's bounds allow occurs so many times. A list that holds each value once may have wider
    /// bounds, and its values then run up to its length.
    pub(super) fn each_value_rules(&self, series: &Series, times: &Quota) -> Vec<Rule> {
        let names = self.names();
        let known = self.known(
            series,
            |structure| {
                matches!(
                    structure,
                    Structure::Permutation | Structure::Evenly | Structure::Covers
                )
            },
            1,
        );
        let by_length = Span {
            first: Expr::Integer(1),
            last: names.spec.span_of(&Place::whole(series.variable)).count(),
        };
        let from_zero = Span {
            first: Expr::Integer(0),
            last: by_length.last.clone().plus(-1),
        };
        let spans = bounds_of(&series.item(names), &self.rules)
            .into_iter()
            .chain([by_length, from_zero]);
        let subjects = [vec![series.cell(names)]];
        let guesses =
            spans.map(|span| self.fitting(|cursor| cursor.span_occurs(span, times, &subjects)));
        first_found(once(known).chain(guesses))
    }

    pub(super) fn count_rules(
        &self,
        series: &Series,
        quota: &Quota,
        condition: &Expr,
    ) -> Vec<Rule> {
        let cell = series.cell(self.names());
        self.fitting(|cursor| {
            if (quota.comparison, &quota.amount) == (Comparison::Equal, &Expr::Integer(0)) {
                let met = condition_of(&cursor.filled_in(condition, &cell)?)?;
                return Ok(vec![Fact::condition(negation_of(met))]);
            }
            Ok(vec![quota.on(cursor.count_in(&vec![cell], condition)?)])
        })
    }

    /// A capital letter on a map of dots and hashes marks something. If each example has one, the story speaks of "the
    /// start" or "the robot", in words too various to list. Constraints that count some of the characters are taken to
    /// count all that matter.
    pub(super) fn single_marks(&self, all: &[Series]) -> Vec<Rule> {
        const GROUND: [char; 2] = ['.', '#'];
        let mut rules = Vec::new();
        for series in all {
            if !series.is_text(self.names()) || self.has_count_in(series) {
                continue;
            }
            let occurs = |comparison, character| {
                let is_it = is_value(Expr::Character(character));
                self.count_rules(series, &Quota::of(comparison, 1), &is_it)
            };
            // The smallest example may have no room for anything but its marks.
            let is_in_some_example = |ground: &char| occurs(Comparison::Less, *ground).is_empty();
            if GROUND.iter().any(is_in_some_example) {
                let marks = ('A'..='Z').chain(['@']);
                rules.extend(marks.flat_map(|mark| occurs(Comparison::Equal, mark)));
            }
        }
        rules
    }

    fn has_count_in(&self, series: &Series) -> bool {
        let expressions = self.rules.iter().flat_map(|rule| rule.claim.expressions());
        expressions
            .flat_map(Expr::parts)
            .any(|part| matches!(part, Expr::Aggregate(Aggregate::Count, _)) && series.is_in(part))
    }

    pub(super) fn measure_rules(
        &self,
        series: &Series,
        measure: Measure,
        condition: &Expr,
    ) -> Vec<Rule> {
        let names = self.names();
        let rows = || names.spec.span_of(&Place::whole(series.variable));
        let item_at = |row: Expr| Expr::Place(series.item(names)).with_index(row_index(), &row);
        self.fitting(|cursor| {
            let value = match (measure, series.depth(names)) {
                (Measure::Values, _) | (Measure::Size | Measure::Sum, 0) => series.cell(names),
                (Measure::Size, _) => rows().count(),
                (Measure::Sum, _) => cursor.aggregate_of_all(Aggregate::Sum, series.cell(names))?,
                (Measure::First, 1) => item_at(rows().first),
                (Measure::Last, 1) => item_at(rows().last),
                _ => return Err(Mismatch),
            };
            // "The total is S" says nothing of S alone.
            require(!series.is_in(condition) && !condition.parts().contains(&&value))?;
            Ok(vec![Fact::condition(condition_of(
                &cursor.filled_in(condition, &value)?,
            )?)])
        })
    }
}
