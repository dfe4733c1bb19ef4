//! Reads a statement's promises about a graph.
//!
//! A sentence such as "the given graph is connected" seldom names a variable. So [`Cursor::graph_clause`] reads it as a
//! [`GraphClaim`], which only lists the graph's [`Trait`]s. Once all bounds are known, `edge_lists` finds the variables
//! that could be edges, and the caller keeps the first candidate that the examples agree with.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::facts::Fact;
use super::phrases::contains;
use super::remarks::has_promise;
use super::tokens::Class;
use crate::spec::syntax::{Span, VariableId};

/// A property that a sentence promises of a graph.
#[derive(Clone, PartialEq)]
pub enum Trait {
    Tree,
    /// It is in one piece, if directions are ignored.
    Connected,
    /// Every vertex can be reached from every other, which asks more of a directed graph than being in one piece.
    Reachable,
    Acyclic,
    NoLoops,
    /// No edge is given twice.
    NoRepeats,
    /// No two edges join the same two vertices, even in opposite directions.
    OnePerPair,
    /// The last end of the span can be reached from its first.
    Path(Span),
}

#[derive(Clone)]
pub struct GraphClaim {
    pub traits: Vec<Trait>,
    /// The variable that holds the edges, if the sentence names it.
    pub edges: Option<VariableId>,
}

const GRAPH: &str = "[the|these|this] [given|input|resulting] ([directed|undirected] graph|[set of] (edges|roads)) ";
const GRAPH_SUFFIX: &str =
    "[[given|described] (in|by) [the|each] (input|test case|data set|edges)]";
const EDGES: &str = "(edge|edges|road|roads)";
const ONE_PER_PAIR: &str = "there (is|can be) at most one (edge|road) between (any|each|every) (two|pair of) \
    (vertices|nodes|cities)";

impl Cursor<'_> {
    pub fn graph_clause(&mut self) -> Parsed<Vec<Fact>> {
        let mut named = Vec::new();
        let traits = if self.eat("[there (is|are)] no") {
            let traits = self.absent_features()?;
            self.eat("in the [given] graph");
            traits
        } else if self.eat(ONE_PER_PAIR) {
            vec![Trait::OnePerPair]
        } else if let Some(traits) = self.attempt(Self::reachability) {
            traits
        } else {
            named = self.graph_subject()?;
            self.separated("[,] and", Self::graph_predicate)?.concat()
        };
        let claim = |edges| {
            Fact::Graph(GraphClaim {
                traits: traits.clone(),
                edges,
            })
        };
        if named.is_empty() {
            return Ok(vec![claim(None)]);
        }
        Ok(named.into_iter().map(Some).map(claim).collect())
    }

    /// Reads the words that stand for the graph, such as "the given graph" or "edges", and returns the variables that
    /// they name, if any.
    fn graph_subject(&mut self) -> Parsed<Vec<VariableId>> {
        let named = self.attempt(|cursor| {
            cursor.eat("[the] [[parent] array]");
            cursor.separated("(, [and]|and)", |cursor| {
                Ok(cursor
                    .names
                    .list_in(&cursor.named()?)
                    .ok_or(Mismatch)?
                    .variable)
            })
        });
        if let Some(named) = named {
            return Ok(named);
        }
        let has_noun = self.eat(GRAPH);
        // The graph may have a name of its own, such as G.
        let name = self.attempt(|cursor| {
            let name = &cursor.take(Class::Word)?.text;
            require(name.len() == 1 && (has_noun || !cursor.names.is_known(name)))
        });
        require(has_noun || name.is_some())?;
        self.attempt(|cursor| cursor.bracketed("(", ")", |cursor| cursor.listed(",")));
        self.eat(GRAPH_SUFFIX);
        Ok(Vec::new())
    }

    /// Reads what is said of the graph, such as "is a tree" or "has no self-loops".
    fn graph_predicate(&mut self) -> Parsed<Vec<Trait>> {
        if self
            .eat("((has|have|contains|contain) no|(does not|do not|doesn't) (have|contain) [any])")
        {
            return self.absent_features();
        }
        self.expect(
            "(is|are|form|forms|represent|represents|describe|describes|make up) \
            [guaranteed to (be|form)] [a|an]",
        )?;
        let start = self.position;
        let mut traits = self
            .separated("[,] [and] [a|an]", Self::graph_word)?
            .concat();
        // A list that is said to be "valid" need not be a graph.
        require(
            !self.tokens[start..self.position]
                .iter()
                .all(|token| token.is_any(&["valid", "weighted"])),
        )?;
        self.attempt(|cursor| {
            cursor.expect("(with|of|on)")?;
            cursor.separated("and", |cursor| {
                cursor
                    .amount()
                    .and_then(|_| cursor.expect("(vertices|nodes|edges)"))
            })
        });
        self.attempt(|cursor| {
            cursor
                .expect("rooted at [vertex|node]")
                .and_then(|()| cursor.amount())
        });
        let absent = self.attempt(|cursor| {
            let is_bracketed = cursor.eat_symbol("(");
            cursor.expect("[,] [i . e . [,]] [it] (without|[with|has|contains] no)")?;
            let traits = cursor.absent_features()?;
            require(!is_bracketed || cursor.eat_symbol(")"))?;
            Ok(traits)
        });
        traits.extend(absent.unwrap_or_default());
        Ok(traits)
    }

    fn graph_word(&mut self) -> Parsed<Vec<Trait>> {
        Ok(if self.eat("(tree|trees)") {
            vec![Trait::Tree]
        } else if self.eat("[weakly] connected") {
            vec![Trait::Connected]
        } else if self.eat("simple") {
            vec![Trait::NoLoops, Trait::NoRepeats]
        } else if self.eat("(acyclic|DAG)") {
            self.attempt(|cursor| {
                cursor
                    .expect("graph")
                    .and_then(|()| cursor.bracketed("(", ")", |cursor| cursor.expect("DAG")))
            });
            vec![Trait::Acyclic]
        } else {
            self.expect("(valid|undirected|directed|weighted|unweighted|rooted|graph)")?;
            Vec::new()
        })
    }

    /// Reads the list after "no", such as "self-loops or multiple edges".
    pub fn absent_features(&mut self) -> Parsed<Vec<Trait>> {
        self.separated("(, [and|or]|and|or|nor) [no]", |cursor| {
            if cursor.eat("(self - (loop|loops|edges)|self loops|loops)") {
                return Ok(Trait::NoLoops);
            }
            if cursor.eat("cycles") {
                return Ok(Trait::Acyclic);
            }
            cursor.expect("((multiple|duplicate|repeated|parallel) |multi [-]|multiedges)")?;
            require(cursor.eat(EDGES) || cursor.tokens[cursor.position - 1].is("multiedges"))?;
            Ok(Trait::NoRepeats)
        })
    }

    /// The many ways to say that a graph is connected, or that its last vertex can be reached from its first.
    fn reachability(&mut self) -> Parsed<Vec<Trait>> {
        let noun = |cursor: &mut Self| cursor.take(Class::Word).map(|_| ());
        let path = self.attempt(|cursor| {
            let is_start_first = cursor.eat("there (is|exists) a path from");
            noun(cursor)?;
            let one = cursor.amount()?;
            cursor.expect(if is_start_first {
                "to"
            } else {
                "(is reachable|can be reached) from"
            })?;
            noun(cursor)?;
            let other = cursor.amount()?;
            let (start, end) = if is_start_first {
                (one, other)
            } else {
                (other, one)
            };
            Ok(Span {
                first: start,
                last: end,
            })
        });
        if let Some(ends) = path {
            return Ok(vec![Trait::Path(ends)]);
        }
        self.expect(
            "(for any two|any (two|pair of)|(it is possible to|one can|you can) \
            (travel|get|move|go) (between any two|from any)|it is possible to reach (any|every))",
        )?;
        noun(self)?;
        let is_complete = self.tokens[..self.position]
            .iter()
            .any(|token| token.is("between"));
        let says_reach = self.eat(
            "([,] one can reach the other|can be reached from each other \
            |are (connected|mutually reachable|reachable from each other)|(to|from) any other)",
        );
        require(is_complete || says_reach)?;
        if self.eat("by at most one (edge|road)") {
            return Ok(vec![Trait::OnePerPair]);
        }
        // The rest may name the means of travel.
        self.attempt(|cursor| {
            require(
                cursor
                    .peek()
                    .is_some_and(|next| !next.is_any(&["by", "using", "via", "through", "and"])),
            )
            .and_then(|()| noun(cursor))
        });
        if self.eat("(by|using|via|through)") {
            let length = self
                .rest()
                .iter()
                .take_while(|token| token.is_prose())
                .count();
            let means = &self.rest()[..length];
            // "By exactly one path" and "by a direct road" say more than that there is a way.
            let says_more = contains(
                "(exactly|most|only|unique|single|direct|directly|an edge|a road)",
                &self.rest()[..self.rest().len().min(length + 2)],
            );
            require(!has_promise(means) && !says_more)?;
            self.move_to(self.position + length);
        }
        Ok(vec![Trait::Reachable])
    }
}
