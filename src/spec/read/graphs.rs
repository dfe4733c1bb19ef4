//! Reads a statement's promises about a graph into rules, and finds the variables that hold its edges.
//!
//! A sentence such as "the given graph is connected" seldom names a variable, so the work has two steps. First
//! [`Cursor::graph_clause`] reads it as a [`GraphClaim`], which lists the graph's [`Trait`]s. Once all bounds are
//! known, [`edge_lists`] finds the variables that could be edges, and [`EdgeList::rules`] states the traits of one
//! candidate. With the lines `u_i v_i` and the bound `1 <= u_i, v_i <= n`, the sentence becomes the rule that the
//! edges `(u[i], v[i])` connect the vertices 1 to `n`. The caller keeps the first candidate that the examples agree
//! with.
//!
//! A *span* is the integers from a first to a last, both included. A *row* is one of the repeated lines of the input
//! or one item of an array, the *row index* is the made-up index that counts the rows, and a *column* is the same
//! value of every row.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::facts::Fact;
use super::indices::{row_index, with_plain_indices};
use super::names::Names;
use super::remarks::has_promise;
use super::tokens::Class;
use crate::spec::syntax::{
    Block, Claim, Comparison, Dimension, Expr, Items, Kind, Place, Range, Rule, Span, Structure,
    VariableId,
};

/// A property that a sentence promises of a graph.
#[derive(Clone, Copy, PartialEq)]
pub enum Trait {
    Tree,
    Connected,
    Acyclic,
    NoLoops,
    /// No edge is given twice.
    NoRepeats,
    /// The last vertex can be reached from the first.
    Path,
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

impl Cursor<'_> {
    pub fn graph_clause(&mut self) -> Parsed<Vec<Fact>> {
        let mut named = Vec::new();
        let traits = if self.eat("there (is|are) no") {
            let traits = self.absent_features()?;
            self.eat("in the [given] graph");
            traits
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
            require(matches!(start, Expr::Integer(0 | 1)) && end.has_place())
        });
        if path.is_some() {
            return Ok(vec![Trait::Path]);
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
            require(!has_promise(&self.rest()[..length]))?;
            self.move_to(self.position + length);
        }
        Ok(vec![Trait::Connected])
    }
}

/// A list of edges that the input may hold.
pub struct EdgeList {
    pub variable: VariableId,
    vertices: Span,
    edges: Items,
    /// Each vertex but the root names its parent.
    is_of_parents: bool,
}

impl EdgeList {
    /// Whether it has one edge fewer than there are vertices, by its declaration.
    pub fn has_size_of_tree(&self) -> bool {
        self.edges.ranges[0].span.count().plus(1) == self.vertices.count()
    }

    /// One rule for each trait. In an undirected graph a reversed edge is a repeat too, so a ban on repeats is stated
    /// as the graph being simple, which also bans loops.
    pub fn rules(&self, names: &Names, traits: &[Trait], is_directed: bool) -> Vec<Rule> {
        let ends = &self.edges.tuple;
        let structure = |structure| {
            Rule::new(
                Vec::new(),
                Claim::structure(
                    structure,
                    Some(self.vertices.clone()),
                    vec![self.edges.clone()],
                ),
            )
        };
        let is_simple = !is_directed && traits.contains(&Trait::NoRepeats);
        let mut rules = Vec::new();
        for wanted in traits {
            rules.push(match wanted {
                Trait::Tree if self.is_of_parents => structure(Structure::RootedTree),
                Trait::Tree => structure(Structure::Tree),
                Trait::Connected => structure(Structure::Connected),
                Trait::Acyclic => structure(Structure::Dag),
                Trait::Path => structure(Structure::Path),
                Trait::NoLoops | Trait::NoRepeats if is_simple => structure(Structure::Simple),
                Trait::NoRepeats => Rule::new(
                    Vec::new(),
                    Claim::structure(Structure::Distinct, None, vec![self.edges.clone()]),
                ),
                Trait::NoLoops => {
                    let differ =
                        Expr::compare(ends[0].clone(), Comparison::Unequal, ends[1].clone());
                    Rule::new(self.edges.ranges.clone(), Claim::Condition(differ))
                }
            });
        }
        rules
            .iter()
            .map(|rule| with_plain_indices(&names.spec, rule))
            .collect()
    }
}

/// The variables that could hold edges, the likeliest first. Pairs of neighbouring integer columns come first, and
/// among them those whose name starts with "edge". Lists of parents come last. The two columns of a pair must have
/// the same bounds, which are the vertices, or both have none.
pub fn edge_lists(names: &Names, rules: &[Rule]) -> Vec<EdgeList> {
    let spec = &names.spec;
    let mut found = Vec::new();
    for [from, to] in pairs_of_columns(names) {
        let bounds = [&from, &to].map(|end| bounds_of(end, rules));
        let vertices = match bounds {
            [Some(one), Some(other)] if one == other => one,
            [None, None] => match default_vertices(names) {
                Some(vertices) => vertices,
                None => continue,
            },
            _ => continue,
        };
        let variable = from.variable;
        let ranges = vec![Range {
            index: row_index(),
            span: spec.span_of(&Place::whole(variable)),
        }];
        let edges = Items {
            tuple: vec![Expr::Place(from), Expr::Place(to)],
            ranges,
            filter: None,
        };
        found.push(EdgeList {
            variable,
            vertices,
            edges,
            is_of_parents: false,
        });
    }
    found.sort_by_key(|list| !spec.variables[list.variable].name.starts_with("edge"));
    for (id, variable) in spec.variables.iter().enumerate() {
        if variable.kind == Kind::Integer && variable.dimensions.len() == 1 {
            found.extend(list_of_parents(names, id));
        }
    }
    found
}

/// Each two neighbouring integers on a repeated line, and then the first two columns of each integer matrix that is a
/// function's argument.
fn pairs_of_columns(names: &Names) -> Vec<[Place; 2]> {
    let spec = &names.spec;
    let is_number = |field: &VariableId| {
        spec.variables[*field].kind == Kind::Integer && spec.variables[*field].depth() == 1
    };
    let mut pairs = Vec::new();
    for block in &spec.layout {
        if let Block::Loop { body, .. } = block
            && let [Block::Line(fields)] = &body[..]
        {
            for pair in fields.windows(2) {
                if pair.iter().all(is_number) {
                    pairs.push([names.in_row(pair[0]), names.in_row(pair[1])]);
                }
            }
        }
    }
    for (id, variable) in spec.variables.iter().enumerate() {
        let is_matrix = matches!(
            variable.dimensions[..],
            [Dimension::Array, Dimension::Array]
        );
        if variable.kind == Kind::Integer && is_matrix {
            let row = Place::whole(id).item(Expr::Index(row_index()));
            pairs.push([0, 1].map(|column| row.item(Expr::Integer(column))));
        }
    }
    pairs
}

/// A list `p_2, ..., p_n`, or an argument `parent` whose first item belongs to the root.
fn list_of_parents(names: &Names, variable: VariableId) -> Option<EdgeList> {
    let spec = &names.spec;
    let whole = Place::whole(variable);
    let span = spec.span_of(&whole);
    let row = Expr::Index(row_index());
    let (rows, child, vertices) = match (&span.first, span.last.without_offset()) {
        _ if spec.is_function() && !spec.variables[variable].name.starts_with("par") => {
            return None;
        }
        _ if spec.is_function() => (
            Span {
                first: Expr::Integer(1),
                ..span.clone()
            },
            row.clone(),
            span,
        ),
        (Expr::Integer(2), _) => (
            span.clone(),
            row.clone(),
            Span {
                first: Expr::Integer(1),
                ..span
            },
        ),
        // The list starts at 1, and its first item is the parent of vertex 2.
        (Expr::Integer(1), (_, -1)) => (
            span.clone(),
            row.clone().plus(1),
            Span {
                last: span.last.plus(1),
                ..span
            },
        ),
        _ => return None,
    };
    let ranges = vec![Range {
        index: row_index(),
        span: rows,
    }];
    let edges = Items {
        tuple: vec![Expr::Place(whole.item(row)), child],
        ranges,
        filter: None,
    };
    Some(EdgeList {
        variable,
        vertices,
        edges,
        is_of_parents: true,
    })
}

/// The span from 1 to `n` for a column with a rule such as `1 <= u[i] <= n`. The lower bound must be a number, and
/// the upper bound must be the same in every row.
fn bounds_of(column: &Place, rules: &[Rule]) -> Option<Span> {
    let is_column = |term: &Expr| {
        term.place().is_some_and(|place| {
            place.variable == column.variable && place.subscripts.get(1) == column.subscripts.get(1)
        })
    };
    for rule in rules {
        if let Claim::Condition(Expr::Compare(terms, signs)) = &rule.claim
            && let [first @ Expr::Integer(_), between @ .., last] = &terms[..]
            && between.iter().any(is_column)
            && last.free_indices().is_empty()
        {
            let is_strict = |sign: Option<&Comparison>| i128::from(sign == Some(&Comparison::Less));
            return Some(Span {
                first: first.clone().plus(is_strict(signs.first())),
                last: last.clone().plus(-is_strict(signs.last())),
            });
        }
    }
    None
}

/// Where no constraint bounds the ends of an edge, the vertices are as many as `n` says.
fn default_vertices(names: &Names) -> Option<Span> {
    let variable = names
        .variable("n", usize::MAX)
        .or(names.variable("N", usize::MAX))
        .map(Expr::variable);
    let count = variable.or_else(|| Some(names.alias("n")?.meaning.clone()))?;
    let first = names.spec.origin();
    Some(Span {
        first: Expr::Integer(first),
        last: count.plus(first - 1),
    })
}
