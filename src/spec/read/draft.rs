//! What the reader of one platform hands on: the declarations, and every passage of text that must be accounted for.
//!
//! This is the first stage of reading a statement into a specification. A platform's reader fills a [`Draft`] with
//! the variables and the *layout*, which says what stands on each line of the input. Any other text that may
//! constrain the input becomes a [`Passage`], which `accounting` later turns into rules or reports as *unread*.
//!
//! For example, "The first line contains n (1 <= n <= 9) — the number of cats" declares `n` and leaves two passages:
//! the constraint "1 <= n <= 9" and the description "— the number of cats".
//!
//! A *row* is one round of a group of lines that repeats, and the *row index* is the made-up index that counts the
//! rows. A *span* is the integers from a first to a last, both included.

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

/// Where a passage comes from, which decides how it is read and whether it may give no rule.
pub enum Role {
    /// A stated constraint. It is reported as unread if the grammar cannot read it.
    Constraint,
    /// A sentence of the input section, which may also just announce the layout or explain a value.
    Remark,
    /// The words after these variables' names, which say what they mean.
    Description(Vec<VariableId>),
    /// What the sentence that declares these variables says of them.
    Declaration(Vec<VariableId>, Properties),
    /// Text that should have given the layout and was not understood. It is always reported as unread.
    Layout,
}

impl Draft {
    /// Adds a whole sentence as a passage that may refer to every variable.
    pub fn add(&mut self, sentence: &Sentence, role: Role) {
        self.passages.push(Passage {
            tokens: sentence.tokens.clone(),
            text: sentence.text.clone(),
            visible: usize::MAX,
            role,
        });
    }

    /// Declares a variable of standard input, as an integer until more is known. `row` is the range of rows if its
    /// line repeats, and `hides_row` says that the statement writes it without the row's subscript. `items` is the
    /// span of its subscripts if it is a list on one line.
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

    /// Turns a list on one line into a string whose characters are its items, and keeps its length as a rule. Any
    /// other variable is left as it is.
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
