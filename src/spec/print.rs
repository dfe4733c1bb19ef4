//! Writes a specification as text, which parses back to the same specification.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. The declarations of the variables come first, such as `line a[1..n]`. The rules follow, such
//! as `for i in 1..n: 1 <= a[i] <= 100`. Comments keep their places. Last come the *unread* sentences, which are those
//! of the problem's statement that no rule expresses, each as a `# unread:` comment.
//!
//! Each kind of expression has a precedence [`Level`], which decides where parentheses go: `(a + b) * c` needs them,
//! and `a + b * c` does not.

use std::fmt;

use super::syntax::{
    Block, Claim, Dimension, Expr, Items, Kind, Member, Operator, Place, Range, Rule, Span, Spec,
    VariableId,
};

/// What a comment starts with when it holds a sentence that no rule stands for.
pub const UNREAD_MARK: &str = "unread:";

/// How tightly each form binds, loosest first. An operand that binds more loosely than its place needs gets parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    If,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negative,
    Power,
    Atom,
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.declaration_lines();
        let declarations = lines.len();
        lines.extend(self.rules.iter().map(|rule| self.rule_text(rule)));
        for number in 0..=lines.len() {
            if number == declarations && declarations > 0 && !self.rules.is_empty() {
                writeln!(formatter)?;
            }
            for comment in &self.comments {
                if comment.after_lines == number {
                    writeln!(formatter, "{}", format!("# {}", comment.text).trim_end())?;
                }
            }
            if let Some(line) = lines.get(number) {
                writeln!(formatter, "{line}")?;
            }
        }
        for sentence in &self.unread {
            writeln!(formatter, "# {UNREAD_MARK} {sentence}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer => formatter.write_str("int"),
            Self::Real(places) => write!(formatter, "real({places})"),
            Self::Boolean => formatter.write_str("bool"),
            Self::Character => formatter.write_str("char"),
            Self::String => formatter.write_str("string"),
            Self::ListNode => formatter.write_str("ListNode"),
            Self::TreeNode => formatter.write_str("TreeNode"),
        }
    }
}

impl Spec {
    fn declaration_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(count) = self.case_count {
            lines.push(format!("cases {}", self.variables[count].name));
        }
        if self.is_function() && self.case_count.is_none() {
            for variable in &self.variables {
                let brackets = "[]".repeat(variable.dimensions.len());
                lines.push(format!(
                    "argument {}{brackets} {}",
                    variable.kind, variable.name
                ));
            }
        }
        self.add_block_lines(&self.layout, "", &mut lines);
        lines
    }

    fn add_block_lines(&self, blocks: &[Block], indent: &str, lines: &mut Vec<String>) {
        for block in blocks {
            match block {
                Block::Line(fields) => {
                    let fields = joined(fields, ", ", |field| self.field_text(*field));
                    lines.push(format!("{indent}line {fields}"));
                }
                Block::Query { tag, forms } => {
                    for (number, form) in forms.iter().enumerate() {
                        let keyword = if number == 0 { "line" } else { "or  " };
                        let name = self.declared_name(*tag);
                        let mut line =
                            format!("{indent}{keyword} {name} = {}", self.text(&form.tag));
                        for field in &form.fields {
                            line += &format!(", {}", self.field_text(*field));
                        }
                        lines.push(line);
                    }
                }
                Block::Loop { range, body } => {
                    lines.push(format!("{indent}repeat {}", self.range_text(range)));
                    self.add_block_lines(body, &format!("{indent}  "), lines);
                    lines.push(format!("{indent}end"));
                }
            }
        }
    }

    fn field_text(&self, field: VariableId) -> String {
        match self.variables[field].kind {
            Kind::Integer => self.declared_name(field),
            kind => format!("{kind} {}", self.declared_name(field)),
        }
    }

    fn declared_name(&self, field: VariableId) -> String {
        let variable = &self.variables[field];
        let mut text = variable.name.clone();
        for dimension in &variable.dimensions {
            match dimension {
                Dimension::Loop(range) => text += &format!("[{}]", range.index),
                Dimension::Line(span) => text += &format!("[{}]", self.span_text(span)),
                Dimension::Array => {}
            }
        }
        text
    }

    pub fn rule_text(&self, rule: &Rule) -> String {
        let mut text = String::new();
        if rule.is_assumed {
            text += "assume ";
        }
        if !rule.ranges.is_empty() {
            text += &format!("for {}: ", self.ranges_text(&rule.ranges));
        }
        match &rule.claim {
            Claim::Condition(condition) => text += &self.text(condition),
            Claim::Total { quantity, most } => {
                text += &format!(
                    "total({}) <= {}",
                    self.text(quantity),
                    self.operand(most, Level::Sum)
                );
            }
            Claim::Structure {
                structure,
                span,
                lists,
            } => {
                let mut arguments: Vec<String> =
                    span.iter().map(|span| self.span_text(span)).collect();
                arguments.extend(lists.iter().map(|items| self.items_text(items)));
                text += &format!("{}({})", structure.name(), arguments.join("; "));
            }
        }
        text
    }

    pub fn span_text(&self, span: &Span) -> String {
        format!(
            "{}..{}",
            self.operand(&span.first, Level::Sum),
            self.operand(&span.last, Level::Sum)
        )
    }

    fn range_text(&self, range: &Range) -> String {
        format!("{} in {}", range.index, self.span_text(&range.span))
    }

    fn ranges_text(&self, ranges: &[Range]) -> String {
        joined(ranges, ", ", |range| self.range_text(range))
    }

    fn items_text(&self, items: &Items) -> String {
        let mut text = joined(&items.tuple, ", ", |part| self.operand(part, Level::Or));
        if items.tuple.len() > 1 {
            text = format!("({text})");
        }
        if !items.ranges.is_empty() {
            text += &format!(" for {}", self.ranges_text(&items.ranges));
        }
        if let Some(filter) = &items.filter {
            text += &format!(" if {}", self.operand(filter, Level::Or));
        }
        text
    }

    fn place_text(&self, place: &Place) -> String {
        let subscripts = joined(&place.subscripts, "", |subscript| {
            format!("[{}]", self.text(subscript))
        });
        format!("{}{subscripts}", self.variables[place.variable].name)
    }

    fn operand(&self, expr: &Expr, least: Level) -> String {
        if level_of(expr) < least {
            format!("({})", self.text(expr))
        } else {
            self.text(expr)
        }
    }

    pub fn text(&self, expr: &Expr) -> String {
        match expr {
            Expr::Integer(number) => number.to_string(),
            Expr::Decimal { digits, places } => decimal_text(*digits, *places),
            Expr::Character(character) => quoted(&character.to_string(), '\''),
            Expr::Text(text) => quoted(text, '"'),
            Expr::Index(index) => index.to_string(),
            Expr::Place(place) => self.place_text(place),
            Expr::Length(place) => format!("len({})", self.place_text(place)),
            Expr::Negative(inner) => format!("-{}", self.operand(inner, Level::Power)),
            Expr::Binary(operator, left, right) => self.binary_text(*operator, left, right),
            Expr::Call(function, arguments) => {
                format!(
                    "{}({})",
                    function.name(),
                    joined(arguments, ", ", |argument| self.text(argument))
                )
            }
            Expr::Aggregate(aggregate, items) => {
                format!("{}({})", aggregate.name(), self.items_text(items))
            }
            Expr::Compare(terms, comparisons) => {
                let mut text = self.operand(&terms[0], Level::Sum);
                for (comparison, term) in comparisons.iter().zip(&terms[1..]) {
                    text += &format!(" {} {}", comparison.name(), self.operand(term, Level::Sum));
                }
                text
            }
            Expr::In(value, members) => {
                let members = joined(members, ", ", |member| match member {
                    Member::One(one) => self.operand(one, Level::Sum),
                    Member::Span(span) => self.span_text(span),
                });
                format!("{} in {{{members}}}", self.operand(value, Level::Sum))
            }
            Expr::Not(inner) => format!("not {}", self.operand(inner, Level::Sum)),
            Expr::And(parts) => joined(parts, " and ", |part| self.operand(part, Level::Not)),
            Expr::Or(parts) => joined(parts, " or ", |part| self.operand(part, Level::Not)),
            Expr::If(condition, consequence) => {
                format!(
                    "if {} then {}",
                    self.operand(condition, Level::Or),
                    self.text(consequence)
                )
            }
        }
    }

    fn binary_text(&self, operator: Operator, left: &Expr, right: &Expr) -> String {
        let (left_level, right_level, space) = match operator {
            Operator::Add | Operator::Subtract => (Level::Sum, Level::Product, " "),
            Operator::Multiply | Operator::Divide | Operator::Remainder => {
                (Level::Product, Level::Negative, " ")
            }
            Operator::Power => (Level::Atom, Level::Atom, ""),
        };
        let left = self.operand(left, left_level);
        let right = self.operand(right, right_level);
        format!("{left}{space}{}{space}{right}", operator.name())
    }
}

fn level_of(expr: &Expr) -> Level {
    match expr {
        Expr::If(..) => Level::If,
        Expr::Or(_) => Level::Or,
        Expr::And(_) => Level::And,
        Expr::Not(_) => Level::Not,
        Expr::Compare(..) | Expr::In(..) => Level::Comparison,
        Expr::Binary(Operator::Add | Operator::Subtract, ..) => Level::Sum,
        Expr::Binary(Operator::Power, ..) => Level::Power,
        Expr::Binary(..) => Level::Product,
        Expr::Negative(_) | Expr::Integer(..0) => Level::Negative,
        _ => Level::Atom,
    }
}

fn joined<T>(items: &[T], separator: &str, text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(separator)
}

fn quoted(text: &str, quote: char) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace(quote, &format!("\\{quote}"));
    format!("{quote}{escaped}{quote}")
}

/// Writes `digits` divided by ten to the power `places`, with all of those places.
pub fn decimal_text(digits: i128, places: u32) -> String {
    let places = places as usize;
    let padded = format!("{:0>width$}", digits.unsigned_abs(), width = places + 1);
    let (whole, fraction) = padded.split_at(padded.len() - places);
    let sign = if digits < 0 { "-" } else { "" };
    let point = if places > 0 { "." } else { "" };
    format!("{sign}{whole}{point}{fraction}")
}
