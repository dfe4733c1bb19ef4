//! Adds to a specification the rules that a statement leaves out because they go without saying.
//!
//! This runs after all sentences have been read, and guesses four things: `n - 1` pairs of vertices form a tree, a list
//! with no stated length is as long as another value says, the rows of a matrix are equally long, and an integer with
//! no lower bound is at least 1 or 0. For example, an input with a number `n` and then a string `s` gets the rule that
//! `s` has length `n`.
//!
//! The methods belong to [`Account`], which collects the rules. A rule fits if every example input meets it. Only
//! guesses that fit are kept. A fact is a claim whose indices have no ranges yet, and `finish` makes a rule of it. A
//! variable's depth is the number of subscripts that it takes. A dimension is laid out if the input format gives its
//! span, that is, its first and last index. A tag is the number that tells a query's type.

use super::accounting::Account;
use super::cursor::Cursor;
use super::edge_lists::edge_lists;
use super::facts::Fact;
use super::graphs::Trait;
use crate::spec::syntax::{
    Claim, Comparison, Expr, Function, Kind, Place, Rule, Structure, VariableId,
};

impl Account<'_> {
    pub fn fill_omissions(&mut self, speaks_of_a_grid: bool) {
        self.assume_trees();
        for variable in 0..self.draft.names.symbols.len() {
            let declared = &self.draft.names.spec.variables[variable];
            let kind = declared.kind;
            let depth = declared.depth();
            if depth > 0 {
                self.assume_length(variable);
            }
            if depth == 2
                && self.draft.names.spec.is_function()
                && (kind != Kind::String || speaks_of_a_grid)
            {
                self.assume_equal_rows(variable);
            }
            let is_tag = self
                .draft
                .names
                .spec
                .queries()
                .iter()
                .any(|(tag, _)| *tag == variable);
            if kind == Kind::Integer && !is_tag && !self.has_lower_bound(variable) {
                self.assume_not_negative(variable);
            }
        }
    }

    /// Stories have many ways to say that `n - 1` roads connect `n` cities.
    fn assume_trees(&mut self) {
        for edges in edge_lists(&self.draft.names, &self.rules) {
            if edges.has_size_of_tree() && !edges.is_of_parents && !self.has_tree_in(edges.variable)
            {
                let rules = self.rules_of_graph(&edges, &[Trait::Tree]);
                self.assume(rules.unwrap_or_default());
            }
        }
    }

    /// Keeps the first of the facts that all examples meet.
    fn assume_first_that_fits(
        &mut self,
        facts_of: impl Fn(&mut Cursor) -> Vec<Fact>,
        is_assumed: bool,
    ) {
        let mut cursor = Cursor::new(&self.draft.names, &[]);
        let facts = facts_of(&mut cursor);
        let candidates: Vec<Rule> = facts
            .into_iter()
            .filter_map(|fact| cursor.finish(vec![fact]).ok()?.rules.pop())
            .collect();
        if let Some(rule) = candidates.into_iter().find(|rule| self.fits(rule)) {
            self.keep(Rule { is_assumed, ..rule });
        }
    }

    fn parts_of_rules(&self) -> impl Iterator<Item = &Expr> {
        self.rules
            .iter()
            .flat_map(|rule| rule.claim.expressions())
            .flat_map(Expr::parts)
    }

    /// A string or an array whose length has no rule is as long as a number or another list before it says, as in
    /// "n — the length of the string".
    fn assume_length(&mut self, variable: VariableId) {
        let spec = &self.draft.names.spec;
        let laid_out = spec.variables[variable]
            .dimensions
            .iter()
            .filter(|dimension| dimension.span().is_some())
            .count();
        if laid_out == spec.variables[variable].depth()
            || self.has_rule_on_length(variable, laid_out)
        {
            return;
        }
        let lengths = self.possible_lengths(variable);
        self.assume_first_that_fits(
            |cursor| {
                let mut list = Place::whole(variable);
                for _ in 0..laid_out {
                    list = list.item(Expr::Index(cursor.new_index()));
                }
                let is_as_long = |length: &Expr| {
                    Fact::condition(Expr::compare(
                        Expr::Length(list.clone()),
                        Comparison::Equal,
                        length.clone(),
                    ))
                };
                lengths.iter().map(is_as_long).collect()
            },
            false,
        );
    }

    /// Whether a rule limits the length of the variable's lists at this depth, by a comparison, a total or a set of values.
    fn has_rule_on_length(&self, variable: VariableId, depth: usize) -> bool {
        let is_own_length = |part: &Expr| part.is_length_of(variable, depth);
        let has_own_length = |term: &Expr| term.parts().into_iter().any(is_own_length);
        let is_in_total = self.rules.iter().any(|rule| match &rule.claim {
            Claim::Total { quantity, .. } => has_own_length(quantity),
            _ => false,
        });
        if is_in_total {
            return true;
        }
        self.parts_of_rules().any(|part| match part {
            Expr::Compare(..) => has_own_length(part),
            Expr::In(value, _) => {
                let list = self.draft.names.list_in(value);
                list.is_some_and(|list| list.variable == variable)
            }
            _ => false,
        })
    }

    /// The numbers, and the lengths of other lists, that might be the variable's length. The numbers before the variable
    /// are the likeliest, so they come first, starting with the nearest.
    fn possible_lengths(&self, variable: VariableId) -> Vec<Expr> {
        let spec = &self.draft.names.spec;
        let mut numbers_before = Vec::new();
        let mut others = Vec::new();
        for (other, declared) in spec.variables.iter().enumerate().rev() {
            if other == variable || Some(other) == spec.case_count {
                continue;
            }
            let is_number = declared.depth() == 0 && declared.kind == Kind::Integer;
            let has_own_length =
                declared.depth() == 1 && (spec.is_function() || declared.kind == Kind::String);
            if is_number && other < variable {
                numbers_before.push(Expr::variable(other));
            } else if is_number {
                others.push(Expr::variable(other));
            } else if has_own_length {
                others.push(Expr::Length(Place::whole(other)));
            }
        }
        [numbers_before, others].concat()
    }

    /// Constraints often bound each row's length, and leave it unsaid that the rows are equal.
    fn assume_equal_rows(&mut self, variable: VariableId) {
        let is_row_length = |term: &Expr| match term {
            Expr::Length(row) => {
                row.variable == variable && matches!(row.subscripts[..], [Expr::Index(_)])
            }
            _ => false,
        };
        let is_equated = |part: &Expr| match part {
            Expr::Compare(terms, signs) => {
                signs.contains(&Comparison::Equal) && terms.iter().any(is_row_length)
            }
            _ => false,
        };
        if self.parts_of_rules().any(is_equated) {
            return;
        }
        let has_bound = self
            .parts_of_rules()
            .any(|part| part.is_length_of(variable, 1));
        let width = self
            .examples
            .iter()
            .flatten()
            .find_map(|case| case.get(variable, &[0]))
            .map(|row| row.items().len() as i128);
        self.assume_first_that_fits(
            |cursor| {
                let row = Place::whole(variable).item(Expr::Index(cursor.new_index()));
                match (width, cursor.items(vec![Expr::Place(row.clone())])) {
                    (Some(width), _) if !has_bound => vec![Fact::condition(Expr::compare(
                        Expr::Length(row),
                        Comparison::Equal,
                        Expr::Integer(width),
                    ))],
                    (_, Ok(rows)) => vec![Fact::structure(Structure::Grid, None, vec![rows])],
                    _ => Vec::new(),
                }
            },
            true,
        );
    }

    /// Whether some rule puts the variable's own value above something, or in a set or a structure.
    pub fn has_lower_bound(&self, variable: VariableId) -> bool {
        let is_the_variable =
            |term: &Expr| matches!(term, Expr::Place(place) if place.variable == variable);
        let bounds = |part: &Expr| match part {
            Expr::Compare(terms, signs) => {
                terms.windows(2).zip(signs).any(|(pair, sign)| match sign {
                    Comparison::Less | Comparison::AtMost => is_the_variable(&pair[1]),
                    Comparison::Greater | Comparison::AtLeast => is_the_variable(&pair[0]),
                    Comparison::Equal => pair.iter().any(is_the_variable),
                    Comparison::Unequal => false,
                })
            }
            Expr::In(value, _) => is_the_variable(value),
            Expr::Call(Function::Abs, inner) => is_the_variable(&inner[0]),
            _ => false,
        };
        let is_in_span = |rule: &Rule| match &rule.claim {
            Claim::Structure {
                span: Some(_),
                lists,
                ..
            } => lists
                .iter()
                .flat_map(|items| &items.tuple)
                .any(is_the_variable),
            _ => false,
        };
        self.parts_of_rules().any(bounds) || self.rules.iter().any(is_in_span)
    }

    /// In `0 <= y + r <= 2n`, nothing but common sense keeps a number of cards from being negative.
    fn assume_not_negative(&mut self, variable: VariableId) {
        self.assume_first_that_fits(
            |cursor| {
                let cell = cursor.cells_of(Expr::variable(variable));
                [1, 0]
                    .map(|least| {
                        Fact::condition(Expr::compare(
                            cell.clone(),
                            Comparison::AtLeast,
                            Expr::Integer(least),
                        ))
                    })
                    .to_vec()
            },
            true,
        );
    }
}
