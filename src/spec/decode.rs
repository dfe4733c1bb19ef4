//! Reads the text of an input into test cases.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Its *layout* says which variables stand on which line. With the layout `line n` and `line
//! a[1..n]`, the lines `2` and `5 7` give `n = 2` and `a = [5, 7]`. Only the form of the input is checked here, and not
//! the rules on its values.
//!
//! A [`LineReader`] walks the layout's *blocks*, which are lines and loops. A *field* is one variable of a line, and a
//! *word* is a piece of text between spaces. A *query* is a line with several *forms*, such as `1 x` or `2 l r`, whose
//! first word (the *tag*) says which it has. *Bindings* are the present values of the loops' indices.
//!
//! If the problem asks for a function, there is no layout, and each line holds one argument as JSON.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::evaluate::{Bindings, Effort, Evaluator};
use super::syntax::{Block, Dimension, Form, Kind, Range, Span, Spec, VariableId};
use super::value::{TestCase, Value};
use super::write::{is_tag, variables_in};
use crate::text::excerpt;

/// The limit on the work of evaluating the lengths in a layout. Only a length that holds a sum or the like uses any.
const MOST_STEPS: u64 = 20_000_000;
/// A word in a message is cut to this length, so that the message stays readable.
const SHOWN_LENGTH: usize = 40;

/// The error for a word that is not of its variable's type. Statements seldom give types, so the code that derives a
/// specification from one decodes the examples and corrects its guesses from this error.
#[derive(Debug)]
pub struct WrongType {
    pub variable: VariableId,
    pub word: String,
    /// A list was expected, and the line has one word with a character for each item, so it is probably a string.
    pub is_whole_list: bool,
    message: String,
}

impl fmt::Display for WrongType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for WrongType {}

impl Spec {
    pub fn decode(&self, input: &str) -> Result<Vec<TestCase>> {
        let lines: Vec<&str> = input.trim_end().lines().collect();
        if self.is_function() {
            return Ok(vec![self.decode_arguments(&lines)?]);
        }
        let mut reader = LineReader {
            spec: self,
            lines,
            next: 0,
            case: TestCase::default(),
            rows: Vec::new(),
            effort: Effort::new(MOST_STEPS),
        };
        let mut count = 1;
        if self.case_count.is_some() {
            let first = scalar_of(reader.next_line()?.trim(), Kind::Integer, 0)
                .and_then(|value| value.integer());
            count = first
                .filter(|count| *count > 0)
                .context("line 1 is not a positive number of test cases")?;
        }
        let mut cases = Vec::new();
        for _ in 0..count {
            reader.case = TestCase::blank(self);
            reader.effort.forget_aggregates();
            if let Some(variable) = self.case_count {
                reader.case.values[variable] = Value::Integer(count);
            }
            reader.blocks(&self.layout, Bindings::default())?;
            cases.push(std::mem::take(&mut reader.case));
        }
        ensure!(
            reader.next >= reader.lines.len(),
            "line {} is beyond the end of the layout",
            reader.next + 1
        );
        Ok(cases)
    }

    fn decode_arguments(&self, lines: &[&str]) -> Result<TestCase> {
        ensure!(
            lines.len() == self.variables.len(),
            "it needs one line for each of the {} arguments, and has {}",
            self.variables.len(),
            lines.len()
        );
        let mut case = TestCase::blank(self);
        for (id, (variable, line)) in self.variables.iter().zip(lines).enumerate() {
            serde_json::from_str::<IgnoredAny>(line)
                .with_context(|| format!("line {} is not one JSON value", id + 1))?;
            let brackets = "[]".repeat(variable.dimensions.len());
            let wrong = || {
                format!(
                    "line {}: {} is not of the type {}{brackets}",
                    id + 1,
                    variable.name,
                    variable.kind
                )
            };
            if variable.kind == Kind::TreeNode {
                let places: Vec<Option<i64>> =
                    serde_json::from_str(line).ok().with_context(wrong)?;
                let shape: Vec<bool> = places.iter().map(Option::is_some).collect();
                ensure!(is_level_order(&shape), wrong());
                let nodes = places
                    .into_iter()
                    .flatten()
                    .map(|node| Value::Integer(node.into()));
                case.values[id] = Value::list(0, nodes.collect());
                case.tree_shapes.insert(id, shape);
            } else {
                case.values[id] = from_json(line.trim(), variable.kind, variable.dimensions.len())
                    .with_context(wrong)?;
            }
        }
        Ok(case)
    }
}

/// Whether a binary tree, listed level by level with `false` for `null`, gives every node a parent. There is one open
/// place for the root. Each entry uses one up, and each node opens two more for its children.
fn is_level_order(shape: &[bool]) -> bool {
    let mut open = 1;
    for has_node in shape {
        if *has_node && open <= 0 {
            return false;
        }
        open += if *has_node { 1 } else { -1 };
    }
    true
}

fn from_json(text: &str, kind: Kind, levels: usize) -> Option<Value> {
    let (item_kind, item_levels) = match kind {
        _ if levels > 0 => (kind, levels - 1),
        Kind::ListNode => (Kind::Integer, 0),
        Kind::Character | Kind::String => {
            return scalar_of(&serde_json::from_str::<String>(text).ok()?, kind, 0);
        }
        _ => return scalar_of(text, kind, 0),
    };
    let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
    let items: Option<Vec<Value>> = items
        .iter()
        .map(|item| from_json(item.get(), item_kind, item_levels))
        .collect();
    Some(Value::list(0, items?))
}

/// Parses one word as a value of the given kind. An integer may have no plus sign and no leading zeros. A real is held
/// as an integer, so `1.5` with two places is 150. `origin` is the subscript of a string's first character.
fn scalar_of(word: &str, kind: Kind, origin: i128) -> Option<Value> {
    match kind {
        Kind::String => Some(Value::string(origin, word)),
        Kind::Character => word.parse().ok().map(Value::character),
        Kind::Boolean => word
            .parse::<bool>()
            .ok()
            .map(|flag| Value::Integer(flag.into())),
        Kind::Real(places) => {
            let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
            let fraction = fraction.trim_end_matches('0');
            let width = places as usize;
            if fraction.len() > width || !whole.ends_with(|last: char| last.is_ascii_digit()) {
                return None;
            }
            format!("{whole}{fraction:0<width$}")
                .parse()
                .ok()
                .map(Value::Integer)
        }
        _ => {
            let digits = word.strip_prefix('-').unwrap_or(word);
            let is_plain = word == "0" || !digits.starts_with(['0', '+']);
            if !is_plain {
                return None;
            }
            word.parse().ok().map(Value::Integer)
        }
    }
}

struct LineReader<'a> {
    spec: &'a Spec,
    lines: Vec<&'a str>,
    /// How many lines have been read.
    next: usize,
    case: TestCase,
    /// The position in each loop that is open.
    rows: Vec<usize>,
    effort: Effort,
}

impl<'a> LineReader<'a> {
    /// The next line. Empty lines at the end of the input were trimmed away, but may stand for empty lists, so a
    /// limited number of empty lines is supplied past the end.
    fn next_line(&mut self) -> Result<&'a str> {
        const MOST_EMPTY_LINES: usize = 1000;
        self.next += 1;
        ensure!(
            self.next <= self.lines.len() + MOST_EMPTY_LINES,
            "it ends too soon"
        );
        Ok(self.lines.get(self.next - 1).copied().unwrap_or_default())
    }

    /// The first subscript of a span, and how many there are.
    fn measure(&self, span: &Span, bindings: Bindings) -> Result<(i128, usize)> {
        let evaluator = Evaluator {
            bindings,
            ..Evaluator::new(self.spec, &self.case, &self.effort)
        };
        let no_length = || {
            anyhow!(
                "line {}: {} is not a length here",
                self.next,
                self.spec.text(&span.count())
            )
        };
        let (first, last) = evaluator.ends(span).map_err(|_| no_length())?;
        let count = usize::try_from(last.saturating_sub(first).saturating_add(1))
            .map_err(|_| no_length())?;
        Ok((first, count))
    }

    fn blocks(&mut self, blocks: &[Block], bindings: Bindings) -> Result<()> {
        for block in blocks {
            match block {
                Block::Line(fields) => self.line(fields, bindings)?,
                Block::Query { tag, forms } => self.query(*tag, forms, bindings)?,
                Block::Loop { range, body } => self.repeat(range, body, bindings)?,
            }
        }
        Ok(())
    }

    fn repeat(&mut self, range: &Range, body: &[Block], bindings: Bindings) -> Result<()> {
        let (first, count) = self.measure(&range.span, bindings)?;
        let lines_left = self.lines.len().saturating_sub(self.next);
        ensure!(
            count <= lines_left + 1,
            "it ends too soon: line {} should be followed by {count} more",
            self.next
        );
        for variable in variables_in(body) {
            self.case.set(
                variable,
                &self.rows,
                Value::list(first, vec![Value::Absent; count]),
            );
        }
        for row in 0..count {
            self.rows.push(row);
            self.blocks(body, bindings.with(range.index, first + row as i128))?;
            self.rows.pop();
        }
        Ok(())
    }

    fn query(&mut self, tag: VariableId, forms: &[Form], bindings: Bindings) -> Result<()> {
        let line = self.lines.get(self.next).copied().unwrap_or_default();
        let word = line.split_whitespace().next().unwrap_or_default();
        let value = scalar_of(word, self.spec.variables[tag].kind, 0).unwrap_or_default();
        let Some(form) = forms.iter().find(|form| is_tag(&value, &form.tag)) else {
            bail!(
                "line {}: no form of query starts with {:?}",
                self.next + 1,
                excerpt(word, SHOWN_LENGTH)
            );
        };
        for field in forms.iter().flat_map(|form| &form.fields) {
            self.case.set(*field, &self.rows, Value::Absent);
        }
        self.line(&[&[tag], &form.fields[..]].concat(), bindings)
    }

    fn line(&mut self, fields: &[VariableId], bindings: Bindings) -> Result<()> {
        let mut words = self.next_line()?.split_whitespace();
        for &field in fields {
            let variable = &self.spec.variables[field];
            let value = match variable.dimensions.last() {
                Some(Dimension::Line(span)) => {
                    let (first, count) = self.measure(span, bindings)?;
                    let found: Vec<&str> = words.by_ref().take(count).collect();
                    Value::list(first, self.items(field, &found, count)?)
                }
                _ => match words.next() {
                    Some(word) => self.scalar(field, word)?,
                    None if variable.kind == Kind::String && self.next <= self.lines.len() => {
                        self.scalar(field, "")?
                    }
                    None if self.next > self.lines.len() => {
                        bail!(
                            "it ends too soon: line {} should hold {}",
                            self.next,
                            variable.name
                        )
                    }
                    None => bail!("line {} ends before {}", self.next, variable.name),
                },
            };
            self.case.set(field, &self.rows, value);
        }
        ensure!(
            words.next().is_none(),
            "line {} has more values than the layout",
            self.next
        );
        Ok(())
    }

    fn items(&self, field: VariableId, words: &[&str], count: usize) -> Result<Vec<Value>> {
        if words.len() == count {
            return words.iter().map(|word| self.scalar(field, word)).collect();
        }
        let name = &self.spec.variables[field].name;
        let message = format!(
            "line {}: {name} should have {count} values, and has {}",
            self.next,
            words.len()
        );
        match words {
            [word] if word.chars().count() == count => {
                bail!(WrongType {
                    variable: field,
                    word: (*word).to_owned(),
                    is_whole_list: true,
                    message
                })
            }
            _ => bail!(message),
        }
    }

    fn scalar(&self, field: VariableId, word: &str) -> Result<Value> {
        let variable = &self.spec.variables[field];
        scalar_of(word, variable.kind, self.spec.origin()).ok_or_else(|| {
            let shown = excerpt(word, SHOWN_LENGTH);
            let message = format!(
                "line {}: {} is of the type {}, and {shown:?} is not",
                self.next, variable.name, variable.kind
            );
            anyhow!(WrongType {
                variable: field,
                word: word.to_owned(),
                is_whole_list: false,
                message
            })
        })
    }
}
