//! Finds the variables that may hold a graph's edges, and states the graph's [`Trait`]s as rules on them.
//!
//! With the lines `u_i v_i` and the bound `1 <= u_i, v_i <= n`, being connected becomes the rule that the edges
//! `(u[i], v[i])` connect the vertices 1 to `n`. A *row* is one of the repeated lines of the input or one item of an
//! array, and a *column* is the same value of every row.

use super::graphs::Trait;
use super::indices::{links_in, row_index, with_plain_indices};
use super::names::Names;
use super::pairs::in_either_direction;
use crate::spec::syntax::{
    Block, Claim, Comparison, Dimension, Expr, Items, Kind, Place, Range, Rule, Span, Structure,
    VariableId,
};
use crate::text::regex;

/// A list of edges that the input may hold.
pub struct EdgeList {
    pub variable: VariableId,
    vertices: Span,
    edges: Items,
    /// How many edges there are, as the layout or a rule says.
    count: Expr,
    /// Each vertex but the root names its parent.
    pub is_of_parents: bool,
}

impl EdgeList {
    /// Whether it has one edge fewer than there are vertices, by its declaration.
    pub fn has_size_of_tree(&self) -> bool {
        self.count.clone().plus(1) == self.vertices.count()
    }

    /// One rule for each trait, or `None` if the language cannot state one of them. `known` are the rules so far.
    pub fn rules(
        &self,
        names: &Names,
        traits: &[Trait],
        is_directed: bool,
        known: &[Rule],
    ) -> Option<Vec<Rule>> {
        let structure = |structure: Structure| {
            let vertices = structure.takes_span().then(|| self.vertices.clone());
            let claim = Claim::structure(structure, vertices, vec![self.edges.clone()]);
            Rule::new(Vec::new(), claim)
        };
        let ends = &self.edges.tuple;
        let differ = Expr::compare(ends[0].clone(), Comparison::Unequal, ends[1].clone());
        let no_loops = Rule::new(self.edges.ranges.clone(), Claim::Condition(differ));

        // In an undirected graph a reversed edge is a repeat too.
        let is_once_per_pair = |wanted: &Trait| {
            *wanted == Trait::OnePerPair || *wanted == Trait::NoRepeats && !is_directed
        };
        let has_no_loops = traits.contains(&Trait::NoLoops) || self.has_no_loops_by(names, known);
        let is_simple = has_no_loops && traits.iter().any(is_once_per_pair);
        let mut rules = Vec::new();
        for wanted in traits {
            rules.push(match wanted {
                Trait::Tree if self.is_of_parents => structure(Structure::RootedTree),
                Trait::Tree => structure(Structure::Tree),
                Trait::Connected => structure(Structure::Connected),
                Trait::Reachable if is_directed => return None,
                Trait::Reachable => structure(Structure::Connected),
                Trait::Acyclic if is_directed || self.is_of_parents => structure(Structure::Dag),
                Trait::Acyclic => structure(Structure::Forest),
                Trait::Path(ends) if is_directed && *ends == self.vertices => {
                    structure(Structure::Path)
                }
                Trait::Path(_) => return None,
                Trait::NoLoops | Trait::NoRepeats | Trait::OnePerPair if is_simple => {
                    structure(Structure::Simple)
                }
                Trait::NoLoops => no_loops.clone(),
                _ if is_once_per_pair(wanted) => {
                    in_either_direction(&structure(Structure::Distinct))
                }
                Trait::NoRepeats | Trait::OnePerPair => structure(Structure::Distinct),
            });
        }
        let plain = |rule| with_plain_indices(&names.spec, rule);
        Some(rules.iter().map(plain).collect())
    }

    /// Whether a known rule keeps the ends of every edge apart, as `u[i] != v[i]` and `1 <= u[i] < v[i] <= n` do.
    fn has_no_loops_by(&self, names: &Names, known: &[Rule]) -> bool {
        [Comparison::Unequal, Comparison::Less].iter().any(|sign| {
            let apart = Claim::Condition(Expr::Compare(self.edges.tuple.clone(), vec![*sign]));
            let apart =
                with_plain_indices(&names.spec, &Rule::new(self.edges.ranges.clone(), apart));
            known.iter().any(|rule| match &rule.claim {
                Claim::Condition(condition) if rule.ranges == apart.ranges => {
                    let links = links_in(std::slice::from_ref(condition));
                    links
                        .into_iter()
                        .any(|link| Claim::Condition(link) == apart.claim)
                }
                _ => false,
            })
        })
    }
}

/// Whether the statement's graph has one-way edges. A task may be to direct the edges, or to ignore their directions,
/// so the words that introduce the input count first, and then the earliest that name a direction.
pub fn is_directed(statement: &str) -> bool {
    let direction = regex!(
        r"(?ix-u) (?<one_way> \bdirected\b | one-way | uni-?directional )
        | \bundirected\b | two-way | bi-?directional | (?:both|either) \s (?:directions?|ways?)"
    );
    let introductions = regex!(r"(?i)(?:are given|there (?:is|are)) [^.\n]*").find_iter(statement);
    let mut texts = introductions.map(|found| found.as_str()).chain([statement]);
    match texts.find_map(|text| direction.captures(text)) {
        Some(found) => found.name("one_way").is_some(),
        // As in "the i-th road leads from city u_i to city v_i".
        None => regex!(
            r"(?x) prerequisite | depends?\ on | dependenc | comes?\ before | \bDAG\b
            | \b(?:edge|arc|road|flight)\b [^.\n]{0,30} \ from\ (?:[a-z]+\ )? [$`]?[A-Za-z](?:_\S+|i?[$`])? \ to\ "
        )
        .is_match(statement),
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
            count: stated_value(edges.ranges[0].span.count(), rules),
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

/// `n - 1` for a length with the rule `len(edges) == n - 1`. Any other count stays as it is.
fn stated_value(count: Expr, rules: &[Rule]) -> Expr {
    let stated = rules.iter().find_map(|rule| match &rule.claim {
        Claim::Condition(Expr::Compare(terms, signs)) if signs[..] == [Comparison::Equal] => {
            (matches!(count, Expr::Length(_)) && terms[0] == count).then(|| terms[1].clone())
        }
        _ => None,
    });
    stated.unwrap_or(count)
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
        count: edges.ranges[0].span.count(),
        edges,
        is_of_parents: true,
    })
}

/// The span from 1 to `n` for a column with a rule such as `1 <= u[i] <= n`. The lower bound must be a number, and
/// the upper bound must be the same in every row.
pub fn bounds_of(column: &Place, rules: &[Rule]) -> Option<Span> {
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
