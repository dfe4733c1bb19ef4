//! Proposes rules for a fact that says that values differ, and keeps those that every example meets.
//!
//! "No two are the same" may be about one list, several together, the rows of a table, or a few lone numbers.

use super::first_found;
use super::series::{Series, Ties};
use crate::spec::read::accounting::Account;
use crate::spec::read::cursor::Cursor;
use crate::spec::read::edge_lists::bounds_of;
use crate::spec::read::graphs::Trait;
use crate::spec::read::phrases::contains;
use crate::spec::read::tokens::Token;
use crate::spec::syntax::{Comparison, Dimension, Expr, Rule, Structure};

impl Account<'_> {
    pub(super) fn rules_for_distinct(
        &self,
        in_passing: bool,
        tokens: &[Token],
        ties: &Ties,
    ) -> Vec<Rule> {
        const VALUES: &str = "(distinct|different|unique) [positive|non - negative|integer] (integers|numbers|values \
            |elements|strings|words|names|points|positions|coordinates|pairs|cells)";
        const PROPERTY: &str = "(of|with|have|has|at) [a] [pairwise] (distinct|different|unique)";
        let is_list = |series: &Series| series.depth(self.names()) > 0;
        let is_lone = |series: &Series| !is_list(series) && !self.is_size(series);

        let mut numbers = ties.named_in(tokens);
        let names_a_list = numbers.iter().any(is_list);
        numbers.retain(is_lone);
        if numbers.len() > 1 && !names_a_list {
            return self.unequal_numbers(&numbers);
        }
        if in_passing && !contains(VALUES, tokens) {
            // "Coins of different weights" says something of the weights, and "n different coins" does not.
            let mut group = ties.of_property(tokens);
            group.retain(|_| contains(PROPERTY, tokens));
            return self.distinct_rules(&group, tokens);
        }
        let is_known = |series: &Series| !self.known_distinct(series, usize::MAX).is_empty();
        if in_passing && !names_a_list && ties.all().iter().any(is_known) {
            return Vec::new();
        }

        // A length that is no list of its own is the distance between two columns.
        let is_flat = |series: &&Series| series.depth(self.names()) == 1;
        let has_columns = ties.all().iter().filter(is_flat).count() > 1;
        if has_columns
            && contains("(length|lengths|duration|durations)", tokens)
            && ties.of_property(tokens).is_empty()
        {
            return Vec::new();
        }

        let groups = ties.meant_by(tokens, is_list);
        let mut rules = first_found(
            groups
                .iter()
                .map(|group| self.distinct_rules(group, tokens)),
        );
        // A pair of friends is the same pair in either order.
        if !in_passing && contains("(pair|pairs)", tokens) {
            rules.extend(self.graph_rules(&Trait::OnePerPair));
        }
        // "The start and the finish are different" is about two lone numbers.
        if !in_passing && contains("and", tokens) || !ties.all().iter().any(is_list) {
            let groups = ties.meant_by(tokens, is_lone);
            rules.extend(first_found(
                groups.iter().map(|group| self.unequal_numbers(group)),
            ));
        }
        rules
    }

    /// Whether the layout takes the length of some list from this number.
    fn is_size(&self, number: &Series) -> bool {
        let variables = self.draft.names.spec.variables.iter();
        let mut spans = variables
            .flat_map(|variable| &variable.dimensions)
            .filter_map(Dimension::span);
        spans.any(|span| number.is_in(&span.last))
    }

    fn known_distinct(&self, series: &Series, most_width: usize) -> Vec<Rule> {
        use Structure::{Decreasing, Distinct, Increasing, Permutation};
        self.known(
            series,
            |structure| matches!(structure, Distinct | Permutation | Increasing | Decreasing),
            most_width,
        )
    }

    /// Each list of the group that is distinct in the examples, and the rows of those that are not.
    fn distinct_rules(&self, group: &[Series], tokens: &[Token]) -> Vec<Rule> {
        let is_of_places = compares_places(tokens);
        if is_of_places
            && let Ok(point) = Cursor::new(self.names(), &[]).coordinates()
            && group.iter().any(|series| series.is_in(&point[0]))
        {
            return self.fitting_structure(Structure::Distinct, vec![point]);
        }

        let mut rules = Vec::new();
        let mut distinct = Vec::new();
        let mut repeating = Vec::new();
        for series in group {
            let known = self.known_distinct(series, if is_of_places { usize::MAX } else { 1 });
            if !known.is_empty() && !contains("(length|lengths)", tokens) {
                rules.extend(known);
                continue;
            }
            let own = self.distinct_items(series, tokens);
            if own.is_empty() {
                repeating.push(series);
            } else {
                distinct.push(series);
            }
            rules.extend(own);
        }
        if !contains("(row|column)", tokens) {
            rules.extend(self.distinct_together(&distinct));
        }
        for columns in repeating.chunk_by(|one, other| one.is_beside(other, self.names())) {
            rules.extend(self.distinct_rows(columns));
        }
        rules
    }

    /// Lists of the same kind of value may be meant together, as both ends of all segments are.
    fn distinct_together(&self, lists: &[&Series]) -> Vec<Rule> {
        let bounds = |series: &Series| bounds_of(&series.item(self.names()), &self.rules);
        let are_alike =
            |pair: &[&Series]| bounds(pair[0]).is_some() && bounds(pair[0]) == bounds(pair[1]);
        if lists.len() < 2 || !lists.windows(2).all(are_alike) {
            return Vec::new();
        }
        let cells = lists.iter().map(|series| vec![series.cell(self.names())]);
        self.fitting_structure(Structure::Distinct, cells.collect())
    }

    /// Every two neighbouring columns whose pairs are distinct, or else the whole rows, unless a constraint says which.
    fn distinct_rows(&self, columns: &[&Series]) -> Vec<Rule> {
        let distinct = |columns: &[&Series]| {
            let items = columns
                .iter()
                .map(|series| Expr::Place(series.item(self.names())));
            self.fitting_structure(Structure::Distinct, vec![items.collect()])
        };
        let known = first_found(
            columns
                .iter()
                .map(|series| self.known_distinct(series, usize::MAX)),
        );
        if !known.is_empty() {
            return known;
        }
        let pairs: Vec<Rule> = columns.windows(2).flat_map(distinct).collect();
        if pairs.is_empty() && columns.len() > 2 {
            return distinct(columns);
        }
        pairs
    }

    /// The strongest sense in which the examples have the items of one list distinct.
    fn distinct_items(&self, series: &Series, tokens: &[Token]) -> Vec<Rule> {
        let names = self.names();
        let item = series.item(names);
        let distinct = |part: Expr| self.fitting_structure(Structure::Distinct, vec![vec![part]]);
        if series.depth(names) == 1 {
            return distinct(Expr::Place(item));
        }
        if contains("(length|lengths)", tokens) {
            return distinct(Expr::Length(item));
        }
        if series.is_text(names)
            && !contains("(letter|letters|character|characters|cell|cells)", tokens)
        {
            return distinct(Expr::Place(item));
        }
        let everywhere = distinct(series.cell(names));
        if !everywhere.is_empty() && !contains("(no|each|every) (row|word|string|list)", tokens) {
            return everywhere;
        }
        let in_row = Cursor::new(names, &[]).cells_of(Expr::Place(item.clone()));
        let in_row = distinct(in_row);
        if series.is_text(names) {
            return in_row;
        }
        [in_row, distinct(Expr::Place(item))].concat()
    }

    /// Every two of the lone numbers that differ in all examples.
    fn unequal_numbers(&self, numbers: &[Series]) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (position, one) in numbers.iter().enumerate() {
            for other in &numbers[position + 1..] {
                let [one, other] = [one, other].map(|number| Expr::variable(number.variable));
                rules.extend(self.fitting_condition(Expr::compare(
                    one,
                    Comparison::Unequal,
                    other,
                )));
            }
        }
        rules
    }
}

/// Whether whole places differ, which may take two numbers each. In "no two points have the same x", one number does.
fn compares_places(tokens: &[Token]) -> bool {
    const PLACES: &str = "((same|distinct|different|unique|each|every|any|single) [lattice|integer] \
        (point|points|position|positions|place|places|cell|cells|square|squares|location|locations|coordinates|spot \
        |pair|pairs) \
        |(points|positions|places|cells|locations|coordinates|pairs) are [all|pairwise] (distinct|different|unique) \
        |coincide)";
    let names = |axis: &str| {
        tokens
            .iter()
            .any(|token| token.text.eq_ignore_ascii_case(axis))
    };
    contains(PLACES, tokens) && names("x") == names("y")
}
