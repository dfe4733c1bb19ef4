//! Proposes rules from a specification's variables and some inputs alone, with no statement to read.
//!
//! For `line a[1..n]` and the inputs `3 1 2` and `5 7`, the proposed structure is `distinct(a[i] for i in 1..n)`, and the
//! proposed bounds are `for i in 1..n: 1 <= a[i] <= 7`. Rules are given as text, in the language of specifications.

use std::collections::BTreeSet;

use super::parse::parse;
use super::syntax::{Expr, Kind, Place, Rule, Span, Spec, VariableId};
use super::value::{TestCase, Value};

/// The numbers that stories give a part of their own, as in "exactly one card has the number 1".
const SPECIAL_NUMBERS: [i128; 3] = [-1, 0, 1];
/// In a text with more different characters than this, they are letters of words and not marks with a meaning.
const MOST_MARKS: usize = 8;
/// How many columns of a function's table are looked at.
const MOST_COLUMNS: i128 = 3;
/// A lone number gets at least this many values, so that there are different inputs to make.
const FEWEST_VALUES: i128 = 6;

/// The items of a list, a column, or all the cells of a table.
struct Series {
    variable: VariableId,
    /// Such as `a[i]`.
    item: String,
    /// Such as `i in 1..n`.
    ranges: String,
    /// The span of the index, if there is only one.
    rows: Option<Span>,
    /// Its items are numbers or characters, and not strings or rows.
    is_of_cells: bool,
}

/// Ways to say one thing, the strictest first. Only the first that the inputs meet is proposed.
type Alternatives = Vec<String>;

/// A rule that is proposed, and can be tried on inputs.
pub struct Shape {
    pub text: String,
    rule: Rule,
}

impl Spec {
    /// The structures that contest problems commonly promise, and that all of the test cases have.
    pub fn shapes_of(&self, cases: &[TestCase]) -> Vec<Shape> {
        let all = self.series();
        let mut proposals = Vec::new();
        for (position, series) in all.iter().enumerate() {
            proposals.extend(self.of_one(series, cases));
            for other in &all[position + 1..] {
                if series.is_column() && other.is_column() && series.ranges == other.ranges {
                    proposals.extend(self.of_pairs(&series.item, &other.item, &series.ranges));
                }
            }
        }
        let declarations = Self {
            rules: Vec::new(),
            ..self.clone()
        }
        .to_string();
        let if_met = |text: String| {
            // A proposal that does not suit the variables' types does not parse.
            let rule = parse(&format!("{declarations}\n{text}"))
                .ok()?
                .rules
                .pop()?;
            let shape = Shape { text, rule };
            self.has_shape(&shape, cases).then_some(shape)
        };
        let first_met = |alternatives: Alternatives| alternatives.into_iter().find_map(if_met);
        proposals.into_iter().filter_map(first_met).collect()
    }

    pub fn has_shape(&self, shape: &Shape, cases: &[TestCase]) -> bool {
        self.check_rules(&[&shape.rule], cases).is_ok()
    }

    /// Rules that keep each integer variable near the values that it has in the test cases.
    pub fn bounds_like(&self, cases: &[TestCase]) -> Vec<String> {
        let all = self.series();
        let mut rules = Vec::new();
        for variable in self.integer_variables() {
            let values = values_of(variable, cases);
            let (Some(least), Some(greatest)) = (values.first(), values.last()) else {
                continue;
            };
            if self.variables[variable].depth() == 0 {
                let greatest = least.saturating_add(FEWEST_VALUES - 1).max(*greatest);
                rules.push(format!(
                    "{least} <= {} <= {greatest}",
                    self.variables[variable].name
                ));
            } else if let Some(cells) = all
                .iter()
                .rfind(|series| series.variable == variable && series.is_of_cells)
            {
                rules.push(format!(
                    "for {}: {least} <= {} <= {greatest}",
                    cells.ranges, cells.item
                ));
            }
        }
        rules
    }

    fn integer_variables(&self) -> impl Iterator<Item = VariableId> {
        (0..self.variables.len()).filter(|variable| {
            self.variables[*variable].kind == Kind::Integer && self.case_count != Some(*variable)
        })
    }

    /// For each list its items, and for a table then its columns and last its cells.
    fn series(&self) -> Vec<Series> {
        let mut all = Vec::new();
        for (variable, declared) in self.variables.iter().enumerate() {
            let depth = declared.depth();
            if !(1..=2).contains(&depth) {
                continue;
            }
            let list = Place::whole(variable);
            let rows = self.span_of(&list);
            let row = list.item(Expr::Index('i'));
            let of_rows = |place: Place, is_of_cells| Series {
                variable,
                item: self.text(&Expr::Place(place)),
                ranges: format!("i in {}", self.span_text(&rows)),
                rows: Some(rows.clone()),
                is_of_cells,
            };
            all.push(of_rows(row.clone(), depth == 1));
            if depth == 1 {
                continue;
            }
            if self.layout.is_empty() && declared.kind == Kind::Integer {
                all.extend(
                    (0..MOST_COLUMNS)
                        .map(|column| of_rows(row.clone().item(Expr::Integer(column)), true)),
                );
            }
            let mut cells = of_rows(row.clone().item(Expr::Index('j')), true);
            cells.ranges += &format!(", j in {}", self.span_text(&self.span_of(&row)));
            cells.rows = None;
            all.push(cells);
        }
        all
    }

    fn of_one(&self, series: &Series, cases: &[TestCase]) -> Vec<Alternatives> {
        let Series { item, ranges, .. } = series;
        let items = format!("{item} for {ranges}");
        let mut proposals = vec![vec![format!("distinct({items})")]];
        if !series.is_of_cells {
            return proposals;
        }
        let is_text = self.variables[series.variable].kind.is_text();
        for value in special_values(is_text, &values_of(series.variable, cases)) {
            let count = format!("count({item} == {} for {ranges})", self.text(&value));
            proposals.push(vec![format!("{count} == 1"), format!("{count} >= 1")]);
        }
        let Some(rows) = &series.rows else {
            return proposals;
        };
        for structure in [
            "non_decreasing",
            "non_increasing",
            "increasing",
            "decreasing",
        ] {
            proposals.push(vec![format!("{structure}({items})")]);
        }
        if is_text {
            proposals.push(vec![format!("brackets({items})")]);
            return proposals;
        }
        let values = self.spans_as_long_as(&rows.count());
        proposals.push(
            values
                .map(|span| format!("permutation({span}; {items})"))
                .into(),
        );
        // The list may give each vertex its parent.
        let vertices = self.spans_of_vertices().into_iter();
        let as_parents =
            vertices.map(|span| format!("rooted_tree({span}; ({item}, i) for {ranges})"));
        proposals.push(as_parents.collect());
        proposals.push(vec![format!("for {ranges}: {item} != i")]);
        proposals
    }

    /// Two columns may be the edges of a graph, the ends of segments, or points.
    fn of_pairs(&self, first: &str, second: &str, ranges: &str) -> Vec<Alternatives> {
        let pairs = format!("({first}, {second}) for {ranges}");
        let on_vertices = |structures: &[&str]| {
            let mut alternatives = Vec::new();
            for structure in structures {
                let spans = self.spans_of_vertices().into_iter();
                alternatives.extend(spans.map(|span| format!("{structure}({span}; {pairs})")));
            }
            alternatives
        };
        vec![
            vec![format!("distinct({pairs})")],
            vec![format!("for {ranges}: {first} != {second}")],
            vec![format!("for {ranges}: {first} <= {second}")],
            on_vertices(&["simple"]),
            on_vertices(&["tree", "connected"]),
            on_vertices(&["forest", "dag"]),
        ]
    }

    /// Each lone number, and the length of each list, may be how many vertices there are.
    fn spans_of_vertices(&self) -> Vec<String> {
        let mut spans = Vec::new();
        for variable in self.integer_variables() {
            let count = match self.variables[variable].depth() {
                0 => Expr::variable(variable),
                1 => self.span_of(&Place::whole(variable)).count(),
                // A tree has one vertex more than it has edges.
                _ => self.span_of(&Place::whole(variable)).count().plus(1),
            };
            spans.extend(self.spans_as_long_as(&count));
        }
        spans
    }

    /// Counted from 1, and from 0.
    fn spans_as_long_as(&self, count: &Expr) -> [String; 2] {
        [1, 0].map(|first| {
            self.span_text(&Span {
                first: Expr::Integer(first),
                last: count.clone().plus(first - 1),
            })
        })
    }
}

impl Series {
    fn is_column(&self) -> bool {
        self.is_of_cells && self.rows.is_some()
    }
}

/// The numbers or the characters' codes that the variable has anywhere in the test cases.
fn values_of(variable: VariableId, cases: &[TestCase]) -> BTreeSet<i128> {
    let mut values = BTreeSet::new();
    let mut waiting: Vec<&Value> = cases.iter().map(|case| &case.values[variable]).collect();
    while let Some(value) = waiting.pop() {
        if let Value::Integer(number) = value {
            values.insert(*number);
        }
        waiting.extend(value.items());
    }
    values
}

/// The values whose number of occurrences may be promised.
fn special_values(is_text: bool, values: &BTreeSet<i128>) -> Vec<Expr> {
    if !is_text {
        return SPECIAL_NUMBERS.map(Expr::Integer).into();
    }
    if values.len() > MOST_MARKS {
        return Vec::new();
    }
    let characters = values
        .iter()
        .filter_map(|code| char::from_u32(*code as u32));
    characters.map(Expr::Character).collect()
}
