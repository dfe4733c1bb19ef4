//! Writes test cases as the text of an input, which is the reverse of decoding.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Its *layout* is made of *blocks*, which are lines of variables (*fields*) and loops. With the
//! layout `line n` and `line a[1..n]`, the values `n = 2` and `a = [5, 7]` become the lines `2` and `5 7`. A *query* is
//! a line with several *forms*, such as `1 x` or `2 l r`, whose first value (the *tag*) says which it has.
//!
//! If the problem asks for a function, there is no layout, and each argument is written as one line of JSON.

use super::print::decimal_text;
use super::syntax::{Block, Dimension, Expr, Kind, Spec, VariableId};
use super::value::{TestCase, Value};
use crate::text::to_json;

impl Spec {
    pub fn encode(&self, cases: &[TestCase]) -> String {
        if self.is_function() {
            let mut arguments = Vec::new();
            for case in cases {
                arguments.extend(
                    (0..self.variables.len()).map(|variable| self.argument_json(case, variable)),
                );
            }
            return arguments.join("\n");
        }
        let mut text = String::new();
        if self.case_count.is_some() {
            text += &format!("{}\n", cases.len());
        }
        for case in cases {
            self.write_blocks(&self.layout, case, &mut Vec::new(), &mut text);
        }
        text
    }

    /// `rows` holds the position in each loop that is open.
    fn write_blocks(
        &self,
        blocks: &[Block],
        case: &TestCase,
        rows: &mut Vec<usize>,
        text: &mut String,
    ) {
        for block in blocks {
            match block {
                Block::Line(fields) => self.write_line(fields, case, rows, text),
                Block::Query { tag, forms } => {
                    let mut fields = vec![*tag];
                    for form in forms {
                        if case
                            .get(*tag, rows)
                            .is_some_and(|value| is_tag(value, &form.tag))
                        {
                            fields.extend(&form.fields);
                        }
                    }
                    self.write_line(&fields, case, rows, text);
                }
                Block::Loop { body, .. } => {
                    let first = variables_in(body)
                        .first()
                        .and_then(|variable| case.get(*variable, rows));
                    for row in 0..first.map_or(0, |list| list.items().len()) {
                        rows.push(row);
                        self.write_blocks(body, case, rows, text);
                        rows.pop();
                    }
                }
            }
        }
    }

    fn write_line(
        &self,
        fields: &[VariableId],
        case: &TestCase,
        rows: &[usize],
        text: &mut String,
    ) {
        let mut separator = "";
        for field in fields {
            let variable = &self.variables[*field];
            let values = match (case.get(*field, rows), variable.dimensions.last()) {
                (None, _) => &[],
                (Some(list), Some(Dimension::Line(_))) => list.items(),
                (Some(value), _) => std::slice::from_ref(value),
            };
            for value in values {
                text.push_str(separator);
                write_word(value, variable.kind, text);
                separator = " ";
            }
        }
        text.push('\n');
    }

    fn argument_json(&self, case: &TestCase, id: VariableId) -> String {
        let variable = &self.variables[id];
        let Some(shape) = case.tree_shapes.get(&id) else {
            let mut text = String::new();
            write_json(
                &case.values[id],
                variable.kind,
                variable.dimensions.len(),
                &mut text,
            );
            return text;
        };
        let mut nodes = case.values[id].items().iter();
        let mut places = Vec::new();
        for has_node in shape {
            let node = if *has_node { nodes.next() } else { None };
            places.push(node.map_or("null".to_owned(), |node| word_of(node, Kind::Integer)));
        }
        format!("[{}]", places.join(","))
    }
}

/// Whether the first value of a query's line equals the tag of a form, which is an integer or a word.
pub fn is_tag(value: &Value, tag: &Expr) -> bool {
    match tag {
        Expr::Text(text) => value.to_text() == *text,
        _ => value
            .integer()
            .is_some_and(|number| *tag == Expr::Integer(number)),
    }
}

/// The variables that the blocks declare, in order.
pub fn variables_in(blocks: &[Block]) -> Vec<VariableId> {
    let mut variables = Vec::new();
    for block in blocks {
        match block {
            Block::Line(fields) => variables.extend(fields),
            Block::Query { tag, forms } => {
                variables.push(*tag);
                variables.extend(forms.iter().flat_map(|form| &form.fields));
            }
            Block::Loop { body, .. } => variables.extend(variables_in(body)),
        }
    }
    variables
}

/// One value as standard input has it.
pub fn word_of(value: &Value, kind: Kind) -> String {
    let mut word = String::new();
    write_word(value, kind, &mut word);
    word
}

fn write_word(value: &Value, kind: Kind, text: &mut String) {
    let number = value.integer().unwrap_or(0);
    match kind {
        Kind::Character | Kind::String => text.push_str(&value.to_text()),
        Kind::Real(places) => text.push_str(&decimal_text(number, places)),
        Kind::Boolean => text.push_str(&(number != 0).to_string()),
        _ => text.push_str(itoa::Buffer::new().format(number)),
    }
}

fn write_json(value: &Value, kind: Kind, levels: usize, text: &mut String) {
    let (item_kind, item_levels) = match kind {
        _ if levels > 0 => (kind, levels - 1),
        Kind::ListNode | Kind::TreeNode => (Kind::Integer, 0),
        Kind::Character | Kind::String => return text.push_str(&to_json(&value.to_text())),
        _ => return write_word(value, kind, text),
    };
    text.push('[');
    for (position, item) in value.items().iter().enumerate() {
        if position > 0 {
            text.push(',');
        }
        write_json(item, item_kind, item_levels, text);
    }
    text.push(']');
}
