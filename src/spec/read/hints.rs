//! Guesses rules for a specification from words that a statement uses in passing.
//!
//! Such words are hints. They cannot be parsed as a constraint, and may not be about the input at all, so each only
//! gives candidate rules. For example, "you are given a permutation p" gives the rule that `p` holds each of 1 to n
//! once, or, if an example contradicts that, each of 0 to n - 1.
//!
//! The methods belong to [`Account`], which collects the rules. A rule fits if every example input meets it. It is
//! marked as assumed if the words may be about another list. Text that is left unread is listed in the specification as
//! not understood.
//!
//! Hints come from the story, which is the text before the input and constraint sections, or from a description, which
//! is the words after a variable's name. The layout is the arrangement of the variables on the input's lines. A span is
//! the first and last value of an index. The scope is the list of conditions that the sentence puts on its indices,
//! such as `1 <= i < n`.

use super::accounting::Account;
use super::cursor::Cursor;
use super::descriptions::{Property, among};
use super::edge_lists::edge_lists;
use super::facts::Fact;
use super::graphs::Trait;
use super::indices::{own_index, subject_hole};
use super::phrases::{contains, find};
use super::tokens::Token;
use crate::spec::syntax::{
    Claim, Comparison, Dimension, Expr, Function, Kind, Member, Place, Rule, Span, Structure,
    VariableId,
};

/// The words with which a story introduces the input.
const INTRODUCES: &str = "(given|there (is|are|exists) (a|an)|you have \
    |(has|have|got|found|received) (a|an)|(consider|consists of|obtaining|(described|represented) by) (a|an))";
const NOT_OF_THE_INPUT: &str = "(not [necessarily]|no|if|whether|find|determine|return|called \
    |number of (distinct|different|unique|permutations))";

/// What a hint is about, with the ranges of its indices where they are not plain from it.
struct Subject {
    value: Expr,
    scope: Vec<Expr>,
}

impl Subject {
    fn whole(variable: VariableId) -> Self {
        Self::of(Place::whole(variable))
    }

    fn of(place: Place) -> Self {
        Self {
            value: Expr::Place(place),
            scope: Vec::new(),
        }
    }
}

impl Account<'_> {
    /// `variables` are those that the words describe. With none, the words are a sentence of the story.
    pub fn take_hints(&mut self, tokens: &[Token], variables: &[VariableId], text: &str) {
        let is_story = variables.is_empty();
        if is_story && !contains(INTRODUCES, tokens) {
            return;
        }
        let tokens = if is_story {
            &tokens[..find(NOT_OF_THE_INPUT, tokens).unwrap_or(tokens.len())]
        } else {
            tokens
        };
        self.take_graph_hints(tokens, text);
        let lists = self.lists_meant(tokens, variables);
        // Of several lists that a story names, the words may be about any one.
        let is_sure = !is_story || lists.len() == 1 && contains("given", tokens);
        for alternatives in properties_hinted_at(tokens, is_story) {
            let is_order = matches!(alternatives[0], Property::Structure(structure, _) if structure.order().is_some());
            for list in &lists {
                let subjects = if is_order {
                    self.lines_in_order(*list, tokens)
                } else {
                    vec![Subject::whole(*list)]
                };
                for subject in subjects {
                    self.keep_first_that_fits(&subject, &alternatives, is_sure);
                }
            }
        }
        if is_story {
            self.take_stated_lengths(tokens);
            self.take_adjectives_in_story(tokens, text);
        } else {
            self.take_adjectives_in_description(tokens, variables);
        }
        self.take_stated_alphabet(tokens, &lists);
    }

    /// The story may be the only place that says what a string is made of.
    fn take_stated_alphabet(&mut self, tokens: &[Token], lists: &[VariableId]) {
        const MADE_OF: &str = "(consisting|consists|composed) [only] of";
        let Some(start) = find(MADE_OF, tokens) else {
            return;
        };
        let mut cursor = Cursor::new(&self.draft.names, &tokens[start..]);
        let Ok(properties) = cursor.expect(MADE_OF).and_then(|()| cursor.made_of()) else {
            return;
        };
        for list in lists {
            let is_string = self.draft.names.spec.variables[*list].kind == Kind::String;
            if is_string && !self.has_lower_bound(*list) {
                let alphabet = properties
                    .iter()
                    .find(|property| matches!(property, Property::Content(_)));
                self.keep_first_that_fits(
                    &Subject::whole(*list),
                    alphabet.cloned().as_slice(),
                    false,
                );
            }
        }
    }

    /// The lists that are described or named, or else the only list that there is.
    fn lists_meant(&self, tokens: &[Token], described: &[VariableId]) -> Vec<VariableId> {
        let names = &self.draft.names;
        let is_list = |variable: &VariableId| names.spec.variables[*variable].depth() > 0;
        if !described.is_empty() {
            // A description of several variables does not say which one a hint is about, so it gives no list.
            return described
                .iter()
                .copied()
                .filter(|variable| is_list(variable) && described.len() == 1)
                .collect();
        }
        let is_name = |token: &&Token| token.is_math || token.text.len() > 1 || token.text != "a";
        let mut named: Vec<VariableId> = tokens
            .iter()
            .filter(is_name)
            .filter_map(|token| names.variable(&token.text, 0))
            .filter(is_list)
            .collect();
        named.sort_unstable();
        named.dedup();
        let all = names.lists();
        if named.is_empty() && all.len() == 1 {
            all
        } else {
            named
        }
    }

    /// What is sorted in a list that is said to be. In a table that is a column, and in a matrix each row or each column.
    fn lines_in_order(&self, list: VariableId, tokens: &[Token]) -> Vec<Subject> {
        let names = &self.draft.names;
        let declared = &names.spec.variables[list];
        if declared.depth() != 2 || declared.kind == Kind::String {
            return vec![Subject::whole(list)];
        }
        let whole = Place::whole(list);
        let first = Expr::Integer(names.spec.origin());
        let along_column = whole.item(Expr::Index(own_index(0)));
        let mut lines = Vec::new();
        if contains("(row|rows)", tokens) {
            lines.push(Subject::of(whole.item(Expr::Index('i'))));
        }
        if contains("(column|columns)", tokens) {
            let columns = names.spec.span_of(&whole.item(first.clone()));
            lines.push(Subject {
                scope: vec![Expr::between(columns.first, Expr::Index('j'), columns.last)],
                ..Subject::of(along_column.item(Expr::Index('j')))
            });
        }
        if lines.is_empty() {
            let named = find("(by|order of)", tokens).and_then(|start| {
                let mut cursor = Cursor::new(names, &tokens[start..]);
                cursor.eat("(by|order of) [the|their]");
                let key = cursor.named().ok()?;
                key.place().filter(|place| place.variable == list).cloned()
            });
            lines.push(Subject::of(named.unwrap_or(along_column.item(first))));
        }
        lines
    }

    fn keep_first_that_fits(
        &mut self,
        subject: &Subject,
        alternatives: &[Property],
        is_sure: bool,
    ) {
        for property in alternatives {
            let mut cursor = Cursor::new(&self.draft.names, &[]);
            cursor.scope.clone_from(&subject.scope);
            let Ok(findings) = cursor
                .apply(
                    &[vec![subject.value.clone()]],
                    std::slice::from_ref(property),
                )
                .and_then(|facts| cursor.finish(facts))
            else {
                continue;
            };
            let mut candidates = findings.rules;
            if !candidates.iter().all(|rule| self.fits(rule)) {
                candidates = candidates.iter().filter_map(loosened).collect();
            }
            if !candidates.is_empty() && candidates.iter().all(|rule| self.fits(rule)) {
                for rule in candidates {
                    self.keep(Rule {
                        is_assumed: !is_sure,
                        ..rule
                    });
                }
                return;
            }
        }
    }

    fn take_graph_hints(&mut self, tokens: &[Token], text: &str) {
        const TRAITS: [(&str, &[Trait]); 6] = [
            ("(tree|trees|parent|parents)", &[Trait::Tree]),
            (
                "(connected [,] [and] [simple|undirected|weighted|directed] [,] [and] \
                    [simple|undirected|weighted] graph|graph is connected)",
                &[Trait::Connected],
            ),
            ("(acyclic|DAG)", &[Trait::Acyclic]),
            (
                "simple [,] [and] [connected|undirected|directed|weighted] \
                    [connected|undirected|directed|weighted|acyclic] graph",
                &[Trait::NoLoops, Trait::NoRepeats],
            ),
            (
                "(without|no) [(multiple edges|multi - edges) (or|and)] self - loops",
                &[Trait::NoLoops],
            ),
            (
                "(without|no) [self - loops (or|and)] (multiple|multi -|parallel|duplicate) edges",
                &[Trait::NoRepeats],
            ),
        ];
        for (words, traits) in TRAITS {
            if !contains(words, tokens) {
                continue;
            }
            let is_tree = traits == [Trait::Tree];
            let mut is_placed = false;
            for edges in edge_lists(&self.draft.names, &self.rules) {
                let is_declared_so =
                    !is_tree || edges.has_size_of_tree() || self.draft.names.spec.is_function();
                // One column of a tree's edges may look like a list of parents by chance, so a variable that already
                // holds a tree is not given a second one.
                let is_taken = is_tree && self.has_tree_in(edges.variable);
                is_placed |= is_taken;
                if is_declared_so
                    && !is_taken
                    && (is_tree || !is_placed)
                    && let Some(rules) = self.rules_of_graph(&edges, traits)
                {
                    for rule in rules {
                        self.keep(rule);
                    }
                    is_placed = true;
                }
            }
            // The input seems to hold a tree in a form that no rule describes, so the text is reported as not
            // understood.
            if is_tree && !is_placed && self.input_may_hold_a_tree(tokens) {
                self.leave_unread(text.to_owned());
            }
        }
    }

    pub fn has_tree_in(&self, variable: VariableId) -> bool {
        self.rules.iter().any(|rule| match &rule.claim {
            Claim::Structure {
                structure: Structure::Tree | Structure::RootedTree,
                lists,
                ..
            } => lists[0].tuple.iter().any(|end| end.mentions(variable)),
            _ => false,
        })
    }

    fn input_may_hold_a_tree(&self, tokens: &[Token]) -> bool {
        let spec = &self.draft.names.spec;
        let has_tree = (0..spec.variables.len()).any(|variable| self.has_tree_in(variable));
        let is_one_short = |dimension: &Dimension| {
            dimension
                .span()
                .is_some_and(|span| span.count().without_offset().1 == -1)
        };
        let has_short_list = spec.variables.iter().any(|variable| {
            variable.dimensions.iter().any(is_one_short) || variable.name.starts_with("edge")
        });
        let has_nodes = spec
            .variables
            .iter()
            .any(|variable| variable.kind == Kind::TreeNode);
        let has_list = spec.variables.iter().any(|variable| variable.depth() > 0);
        let is_search_tree = has_nodes
            && contains(
                "(search tree|BST|(perfect|complete|full|balanced) binary)",
                tokens,
            );
        is_search_tree
            || !has_tree
                && !has_nodes
                && (has_short_list || has_list && contains("(parent|parents)", tokens))
    }

    fn take_stated_lengths(&mut self, tokens: &[Token]) {
        for start in 0..tokens.len() {
            let mut cursor = Cursor::new(&self.draft.names, &tokens[start..]);
            let facts = cursor
                .stated_lengths()
                .map(|lengths| lengths.into_iter().map(Fact::condition).collect());
            for rule in facts
                .and_then(|facts| cursor.finish(facts))
                .map(|findings| findings.rules)
                .unwrap_or_default()
            {
                let is_laid_out = match &rule.claim {
                    Claim::Condition(Expr::Compare(terms, _)) => terms[0]
                        .place()
                        .is_some_and(|list| self.is_length_known(list)),
                    _ => false,
                };
                if !is_laid_out && self.fits(&rule) {
                    self.keep(rule);
                }
            }
        }
    }

    /// Whether the layout or an equality gives the list its length.
    pub fn is_length_known(&self, list: &Place) -> bool {
        let declared = &self.draft.names.spec.variables[list.variable];
        let is_length = |term: &Expr| term.is_length_of(list.variable, list.subscripts.len());
        let equates = |part: &&Expr| match part {
            Expr::Compare(terms, signs) => terms
                .windows(2)
                .zip(signs)
                .any(|(pair, sign)| *sign == Comparison::Equal && pair.iter().any(is_length)),
            _ => false,
        };
        declared
            .dimensions
            .get(list.subscripts.len())
            .is_some_and(|dimension| dimension.span().is_some())
            || self
                .rules
                .iter()
                .flat_map(|rule| rule.claim.expressions())
                .flat_map(Expr::parts)
                .any(|part| equates(&part))
    }
}

/// For each structure that the words mention, the properties that it may mean, the likeliest first.
fn properties_hinted_at(tokens: &[Token], is_story: bool) -> Vec<Vec<Property>> {
    const DISTINCT_VALUES: &str = "(distinct|unique|different) [positive|non - negative|integer] \
        (integers|elements|numbers|values|strings|words|points|positions|indices)";
    let order = |structure| Property::Structure(structure, None);
    let mut hinted = Vec::new();
    if contains("(permutation|permutations)", tokens) {
        hinted.push(vec![order(Structure::Permutation)]);
    }
    // A story uses "distinct" for many things, so there the word must come with a noun that values have.
    let distinct = if is_story {
        DISTINCT_VALUES
    } else {
        "(distinct|unique|all different|pairwise different)"
    };
    if contains(distinct, tokens) && !contains("number of (distinct|unique)", tokens) {
        hinted.push(vec![Property::Distinct]);
    }
    if let Some(orders) = orders_hinted_at(tokens) {
        hinted.push(orders.map(order).to_vec());
    }
    if contains(
        "binary (string|strings|array|arrays|matrix|grid|sequence)",
        tokens,
    ) {
        hinted.push(vec![Property::Content(among(vec![
            Member::One(Expr::Integer(0)),
            Member::One(Expr::Integer(1)),
        ]))]);
    }
    if contains(
        "(regular|correct|balanced|valid) (bracket|parentheses|parenthesis)",
        tokens,
    ) {
        hinted.push(vec![order(Structure::Brackets)]);
    }
    if contains("(primes|prime (numbers|integers))", tokens) {
        hinted.push(vec![Property::Value(Expr::Call(
            Function::IsPrime,
            vec![subject_hole()],
        ))]);
    }
    hinted
}

/// The other thing that the same words can mean: an order that allows ties, or a permutation that starts at 0.
pub fn loosened(rule: &Rule) -> Option<Rule> {
    let Claim::Structure {
        structure,
        span,
        lists,
    } = &rule.claim
    else {
        return None;
    };
    let (structure, span) = match (structure, span) {
        (Structure::Increasing, _) => (Structure::NonDecreasing, None),
        (Structure::Decreasing, _) => (Structure::NonIncreasing, None),
        (
            Structure::Permutation,
            Some(Span {
                first: Expr::Integer(1),
                last,
            }),
        ) => (
            Structure::Permutation,
            Some(Span {
                first: Expr::Integer(0),
                last: last.clone().plus(-1),
            }),
        ),
        _ => return None,
    };
    Some(Rule {
        claim: Claim::structure(structure, span, lists.clone()),
        ..rule.clone()
    })
}

/// The rising and the falling order that the words may mean.
fn orders_hinted_at(tokens: &[Token]) -> Option<[Structure; 2]> {
    const STRICT: &str = "strictly (increasing|decreasing|ascending|descending)";
    const NOT_STRICT: &str = "(sorted|non - (decreasing|increasing))";
    const UNQUALIFIED: &str = "(increasing|decreasing|ascending|descending) (order|array|sequence)";
    let strict_orders = [Structure::Increasing, Structure::Decreasing];
    if contains(STRICT, tokens) {
        Some(strict_orders)
    } else if contains(NOT_STRICT, tokens) {
        Some([Structure::NonDecreasing, Structure::NonIncreasing])
    } else if contains(UNQUALIFIED, tokens) {
        Some(strict_orders)
    } else {
        None
    }
}
