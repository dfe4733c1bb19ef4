//! What the reader of one platform hands on: the declarations, and every passage of text that must be accounted for.

use super::descriptions::Properties;
use super::indices::{row_index, with_plain_indices};
use super::names::Names;
use super::sentences::Sentence;
use super::tokens::Token;
use crate::spec::syntax::{
    Claim, Comparison, Dimension, Expr, Kind, Range, Rule, Span, VariableId,
};

#[derive(Default)]
pub struct Draft {
    pub names: Names,
    /// The rules that the layout itself implies.
    pub rules: Vec<Rule>,
    pub passages: Vec<Passage>,
}

pub struct Passage {
    pub tokens: Vec<Token>,
    /// As it is shown to people.
    pub text: String,
    /// How many variables had been declared where it stands.
    pub visible: usize,
    pub role: Role,
}

pub enum Role {
    /// It is unread unless it gives rules.
    Constraint,
    /// A sentence of the input section, which may also just announce the layout or explain a value.
    Remark,
    /// The words after these variables' names, which say what they mean.
    Description(Vec<VariableId>),
    /// What the sentence that declares these variables says of them.
    Declaration(Vec<VariableId>, Properties),
    /// It should have given the layout, and was not understood.
    Layout,
}

impl Draft {
    pub fn add(&mut self, sentence: &Sentence, role: Role) {
        self.passages.push(Passage {
            tokens: sentence.tokens.clone(),
            text: sentence.text.clone(),
            visible: usize::MAX,
            role,
        });
    }

    /// Declares a variable of standard input. `items` is the span of a list on one line.
    pub fn declare(
        &mut self,
        name: &str,
        row: Option<&Range>,
        hides_row: bool,
        items: Option<Span>,
    ) -> VariableId {
        let dimensions = row
            .cloned()
            .map(Dimension::Loop)
            .into_iter()
            .chain(items.map(Dimension::Line))
            .collect();
        self.names
            .declare(name, Kind::Integer, dimensions, hides_row && row.is_some())
    }

    /// Turns a list on one line into a string whose characters are its items.
    pub fn join(&mut self, variable: VariableId) {
        let declared = &mut self.names.spec.variables[variable];
        let Some(Dimension::Line(span)) = declared
            .dimensions
            .pop_if(|last| matches!(last, Dimension::Line(_)))
        else {
            return;
        };
        declared.kind = Kind::String;
        let ranges = match declared.dimensions.first() {
            Some(Dimension::Loop(range)) => vec![range.clone()],
            _ => Vec::new(),
        };
        let length = Expr::compare(
            Expr::Length(self.names.in_row(variable)),
            Comparison::Equal,
            span.count(),
        );
        self.rules.push(Rule::new(ranges, Claim::Condition(length)));
    }

    /// The rules of the layout, with letters for their indices.
    pub fn layout_rules(&self) -> Vec<Rule> {
        self.rules
            .iter()
            .map(|rule| with_plain_indices(&self.names.spec, rule))
            .collect()
    }
}

/// The rows from `first` to `last`.
pub fn rows(first: Expr, last: Expr) -> Range {
    Range {
        index: row_index(),
        span: Span { first, last },
    }
}
