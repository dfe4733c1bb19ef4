//! Accounts for the restrictions that a story states as plain facts, in its own nouns.
//!
//! "No two cards have the same number" restricts the input as much as a constraint does, but names no variable, and the
//! same words may also set the task. It is taken in four steps:
//!
//! 1. `clauses` picks out the clauses that state facts.
//! 2. `wording` tells which kind of restriction each makes, if any.
//! 3. `series` finds the lists that it may be about.
//! 4. `candidates` and `distinct` propose rules on those lists, and keep all that the examples meet.
//!
//! `named` reads what stands right beside a list's name, even outside a plain fact.
//!
//! The rules are guesses, so they are *assumed*: generated inputs keep to them, and other inputs need not. A firm fact
//! that gives no rule, and that no constraint repeats, is left unread.

mod candidates;
mod clauses;
mod distinct;
mod implied;
mod named;
mod series;
mod wording;

use super::accounting::Account;
use super::counts::Quota;
use super::cursor::Cursor;
use super::draft::Role;
use super::edge_lists::edge_lists;
use super::graphs::Trait;
use super::phrases::contains;
use super::sentences::Sentence;
use super::tokens::{Backticks, Token};
use crate::spec::syntax::{Comparison, Expr, Rule, Structure};
use clauses::{Clause, facts_after_description, facts_in};
use implied::is_implied;
use series::{Series, Ties};
use wording::{Measure, OVERLAP, Restriction, is_value, restrictions_in};

impl Account<'_> {
    /// `sentences` are those of the `story`.
    pub fn take_story_facts(&mut self, story: &str, sentences: &[Sentence], backticks: Backticks) {
        let ties = Ties::new(self.draft, sentences);
        self.assume(self.single_marks(ties.all()));
        for sentence in sentences {
            self.assume(self.rules_beside_names(&sentence.tokens));
        }
        let mut clauses = facts_in(story, backticks);
        for passage in &self.draft.passages {
            if matches!(passage.role, Role::Description(_)) {
                clauses.extend(facts_after_description(&passage.tokens, &passage.text));
            }
        }
        for clause in clauses {
            if let Some(rules) = self.read_as_constraint(&clause) {
                self.assume(rules);
                continue;
            }
            let restrictions = restrictions_in(&self.draft.names, &clause.tokens);
            if restrictions.is_empty() && clause.is_firm {
                self.take_cell_kind(&clause.tokens, sentences);
            }
            for restriction in restrictions {
                // A rule of a game, such as "only one player can win", counts nothing in the input.
                if !clause.is_firm && matches!(restriction, Restriction::Count(_, None)) {
                    continue;
                }
                let rules = self.rules_for(&restriction, &clause.tokens, &ties);
                if rules.is_empty()
                    && clause.is_firm
                    && self.is_missed(&restriction, &clause, &ties)
                {
                    self.leave_unread(clause.text.clone());
                }
                self.assume(rules);
            }
        }
    }

    /// Keeps as assumed those of the rules that say something new.
    pub fn assume(&mut self, rules: Vec<Rule>) {
        for rule in rules {
            if !is_implied(&rule, &self.rules) {
                self.keep(Rule {
                    is_assumed: true,
                    ..rule
                });
            }
        }
    }

    /// The rules of a clause that names its variables, as "N is even" does, if they all fit.
    fn read_as_constraint(&self, clause: &Clause) -> Option<Vec<Rule>> {
        let findings = Cursor::new(&self.draft.names, &clause.tokens)
            .constraint()
            .ok()?;
        let is_whole = findings.graphs.is_empty()
            && findings.coverings.is_empty()
            && !findings.rules.is_empty();
        (is_whole && findings.rules.iter().all(|rule| self.fits(rule))).then_some(findings.rules)
    }

    fn rules_for(&self, restriction: &Restriction, tokens: &[Token], ties: &Ties) -> Vec<Rule> {
        let names = &self.draft.names;
        let is_list = |series: &Series| series.depth(names) > 0;
        let is_flat = |series: &Series| series.depth(names) == 1;
        // The rules for each series of the surest group that gives any.
        let for_each = |is_wanted: &dyn Fn(&Series) -> bool,
                        rules_of: &dyn Fn(&Series) -> Vec<Rule>| {
            let groups = ties.meant_by(tokens, is_wanted);
            first_found(
                groups
                    .iter()
                    .map(|group| group.iter().flat_map(rules_of).collect()),
            )
        };
        match restriction {
            Restriction::Graph(wanted) => match self.graph_rules(wanted) {
                rules if rules.is_empty() && *wanted == Trait::NoLoops => {
                    for_each(&is_flat, &|series| self.not_own_position(series))
                }
                rules => rules,
            },
            Restriction::Distinct { in_passing } => {
                self.rules_for_distinct(*in_passing, tokens, ties)
            }
            Restriction::UnlikeNeighbours => {
                for_each(&is_flat, &|series| self.unlike_neighbours(series))
            }
            Restriction::BalancedBrackets => for_each(&is_flat, &|series| {
                let item = Expr::Place(series.item(names));
                self.fitting_structure(Structure::Brackets, vec![vec![item]])
            }),
            Restriction::Ordered(orders) => {
                for_each(&is_flat, &|series| self.order_rules(series, orders))
            }
            Restriction::EachValue { times, in_passing } => {
                let rules = for_each(&is_list, &|series| self.each_value_rules(series, times));
                // "Each number occurs once" may be said of only those numbers that occur at all.
                if rules.is_empty()
                    && !in_passing
                    && !contains("permutation", tokens)
                    && *times == Quota::of(Comparison::Equal, 1)
                {
                    return self.rules_for_distinct(false, tokens, ties);
                }
                rules
            }
            Restriction::Count(quota, Some(condition)) => for_each(&is_list, &|series| {
                self.count_rules(series, quota, condition)
            }),
            Restriction::Count(quota, None) => {
                let values = ties.values_called(tokens);
                for_each(&is_list, &|series| {
                    values
                        .iter()
                        .flat_map(|value| self.count_rules(series, quota, &is_value(value.clone())))
                        .collect()
                })
            }
            Restriction::Holds(Measure::Size, _) if ties.counts_only_some(tokens) => Vec::new(),
            Restriction::Holds(measure, condition) => {
                let is_of_each =
                    contains("(each|every|all|are)", tokens) && *measure == Measure::Values;
                let has_lists = ties.all().iter().any(is_list);
                let is_wanted = |series: &Series| match measure {
                    Measure::Values => is_list(series) || !is_of_each || !has_lists,
                    Measure::Size => true,
                    Measure::Sum => is_list(series) && series.is_integer(names),
                    Measure::First | Measure::Last => is_flat(series),
                };
                for_each(&is_wanted, &|series| {
                    self.measure_rules(series, *measure, condition)
                })
            }
            Restriction::Other(_) => Vec::new(),
        }
    }

    /// Whether a restriction that gave no rule may be about the input, and no constraint answers for it.
    fn is_missed(&self, restriction: &Restriction, clause: &Clause, ties: &Ties) -> bool {
        let tokens = &clause.tokens[..];
        let names = &self.draft.names;
        let has_lists = ties.all().iter().any(|series| series.depth(names) > 0);
        let is_about_input = match restriction {
            Restriction::Distinct { in_passing } | Restriction::EachValue { in_passing, .. } => {
                !in_passing
            }
            Restriction::Count(_, None) => {
                !contains("there (is|are|was|exists)", tokens) || ties.has_tie_in(tokens)
            }
            Restriction::Holds(Measure::First | Measure::Last, _)
            | Restriction::BalancedBrackets => false,
            Restriction::Ordered(_) => {
                !contains("(chronological|chronologically|in [the] order of)", tokens)
            }
            // Without a list of edges, the graph is one that the story builds, unless it is all of a grid's cells.
            Restriction::Graph(_) => {
                !edge_lists(names, &self.rules).is_empty()
                    || contains("(any|every|each|all|no|form|forms)", tokens)
            }
            Restriction::Other(OVERLAP) => ties
                .all()
                .iter()
                .all(|series| self.known_across_rows(series).is_empty()),
            _ => true,
        };
        let words = restriction.words_of_a_constraint();
        let passages = || self.draft.passages.iter();
        let is_in_story = passages().all(|passage| passage.text != clause.text);
        let is_repeated = is_in_story
            && (passages().any(|passage| contains(words, &passage.tokens))
                || self.repeats_a_constraint(tokens));
        // An input of a few numbers has no lists to restrict, so the fact is about what the story builds from them.
        let has_subject = has_lists
            || matches!(restriction, Restriction::Holds(Measure::Sum, _))
            || matches!(restriction, Restriction::Other(_))
                && (!ties.named_in(tokens).is_empty()
                    || contains("(numbers|values|integers)", tokens));
        is_about_input && has_subject && !is_repeated
    }
}

/// The first of the tries that gives any rules.
fn first_found(mut tries: impl Iterator<Item = Vec<Rule>>) -> Vec<Rule> {
    tries.find(|rules| !rules.is_empty()).unwrap_or_default()
}
