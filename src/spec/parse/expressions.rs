//! Parses the numbers and conditions in a specification, such as `1 <= k <= n / 2 and k % 2 == 0`.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Each level of precedence has a method that calls the next tighter one. From the loosest, the
//! levels are `if` and `or`, `and`, `not`, comparisons, sums, products, signs and powers, and *atoms* (literals, names,
//! calls and parentheses).
//!
//! Types are checked on the way, so that a list is refused where a number is needed. A *place* is a variable with its
//! subscripts, such as `a[i]`, and is a *cell* if it names one number or character. An *aggregate* is a sum or the
//! like, as in `sum(a[i] for i in 1..n)`. A parameter `start` is the position of the token at which an error points.

use super::lex::Token;
use super::{Parsed, Parser, is_keyword};
use crate::spec::syntax::{
    Aggregate, Comparison, Expr, Function, Kind, Member, Operator, Place, Span,
};

/// Deeper nesting and longer lines are refused, so that no text can exhaust the stack.
const MOST_NESTING: usize = 30;
const MOST_TOKENS: usize = 600;

impl Parser {
    pub(super) fn is_list(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Place(place) => !self.spec.is_cell(place),
            Expr::Text(_) => true,
            _ => false,
        }
    }

    fn is_condition(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Compare(..)
            | Expr::In(..)
            | Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::If(..) => true,
            Expr::Call(function, _) => matches!(
                function,
                Function::IsPrime | Function::IsSquare | Function::IsPower
            ),
            Expr::Place(place) => {
                self.spec.is_cell(place)
                    && self.spec.variables[place.variable].kind == Kind::Boolean
            }
            _ => false,
        }
    }

    fn as_condition(&self, expr: Expr, start: usize) -> Parsed<Expr> {
        if self.is_condition(&expr) {
            return Ok(expr);
        }
        if self.spelling() == "=" {
            return Err(self.error("equality is written `==`"));
        }
        if self.spelling() == "not" {
            return Err(self.error("`not` comes first, as in not x in {1, 2}"));
        }
        Err(self.error_at(start, "this is a value, where a condition is needed"))
    }

    fn as_number(&self, expr: Expr, start: usize) -> Parsed<Expr> {
        if matches!(&expr, Expr::Text(text) if text.chars().count() == 1) {
            return Err(self.error_at(
                start,
                "a single character is written in single quotes, as in 'c'",
            ));
        }
        if self.is_list(&expr) {
            let message = format!(
                "{} is a list or a string, where a number is needed; add a subscript, or take its len",
                self.spec.text(&expr)
            );
            return Err(self.error_at(start, message));
        }
        Ok(expr)
    }

    /// Refuses to compare a character with a number literal, or a number with a character literal. A character counts
    /// as its code, so `s[i] == 1` would otherwise be accepted and never be true of the digit 1.
    fn check_literal(&self, value: &Expr, literal: &Expr, start: usize) -> Parsed<()> {
        let Expr::Place(place) = value else {
            return Ok(());
        };
        let is_text = self.spec.variables[place.variable].kind.is_text();
        let cause = match literal {
            Expr::Integer(_) if is_text => {
                "is a character, so what it is compared with needs single quotes"
            }
            Expr::Character(_) if !is_text => {
                "is a number, so what it is compared with takes no quotes"
            }
            _ => return Ok(()),
        };
        Err(self.error_at(start, format!("{} {cause}", self.spec.text(value))))
    }

    pub(super) fn condition(&mut self) -> Parsed<Expr> {
        let start = self.position;
        let expr = self.expression()?;
        self.as_condition(expr, start)
    }

    pub(super) fn number(&mut self) -> Parsed<Expr> {
        let start = self.position;
        let expr = self.sum()?;
        self.as_number(expr, start)
    }

    /// Runs a parsing method that may recurse, within the limits that protect the stack.
    fn nested(&mut self, parse: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        if self.nesting == MOST_NESTING || self.position > MOST_TOKENS {
            return Err(self.error("this is nested too deeply, or is too long"));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        if !self.eat("if") {
            return self.joined("or", Self::conjunction, Expr::Or);
        }
        let condition = self.nested(Self::condition)?;
        self.expect("then")?;
        Ok(condition.implies(self.nested(Self::condition)?))
    }

    fn conjunction(&mut self) -> Parsed<Expr> {
        self.joined("and", Self::negation, Expr::And)
    }

    /// Parses operands that are separated by `word`, which is `and` or `or`. A single operand is returned as it is.
    fn joined(
        &mut self,
        word: &str,
        operand: fn(&mut Self) -> Parsed<Expr>,
        join: fn(Vec<Expr>) -> Expr,
    ) -> Parsed<Expr> {
        let start = self.position;
        let first = operand(self)?;
        if self.spelling() != word {
            return Ok(first);
        }
        let mut parts = vec![self.as_condition(first, start)?];
        while self.eat(word) {
            let start = self.position;
            let part = operand(self)?;
            parts.push(self.as_condition(part, start)?);
        }
        Ok(join(parts))
    }

    fn negation(&mut self) -> Parsed<Expr> {
        if !self.eat("not") {
            return self.comparison();
        }
        let start = self.position;
        let inner = self.nested(Self::negation)?;
        Ok(Expr::Not(Box::new(self.as_condition(inner, start)?)))
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let start = self.position;
        let mut terms = vec![self.sum()?];
        if self.eat("in") {
            return self.membership(terms.remove(0));
        }
        let mut comparisons = Vec::new();
        while let Some(comparison) = Comparison::named(self.spelling()) {
            self.position += 1;
            comparisons.push(comparison);
            terms.push(self.sum()?);
        }
        if comparisons.is_empty() {
            return Ok(terms.remove(0));
        }
        // Lists and strings can only be equal to each other, or unequal.
        let compares_lists = terms.iter().all(|term| self.is_list(term))
            && comparisons
                .iter()
                .all(|comparison| matches!(comparison, Comparison::Equal | Comparison::Unequal));
        if !compares_lists {
            for term in &terms {
                self.as_number(term.clone(), start)?;
            }
            for pair in terms.windows(2) {
                self.check_literal(&pair[0], &pair[1], start)?;
                self.check_literal(&pair[1], &pair[0], start)?;
            }
        }
        Ok(Expr::Compare(terms, comparisons))
    }

    fn membership(&mut self, value: Expr) -> Parsed<Expr> {
        self.expect("{")?;
        let mut members = Vec::new();
        while members.is_empty() || self.eat(",") {
            let start = self.position;
            let first = self.sum()?;
            if self.is_list(&first) != self.is_list(&value) {
                let message =
                    "a string can only be among \"strings\", and a character among 'c' characters";
                return Err(self.error_at(start, message));
            }
            self.check_literal(&value, &first, start)?;
            if !self.is_list(&first) && self.eat("..") {
                members.push(Member::Span(Span {
                    first,
                    last: self.number()?,
                }));
            } else {
                members.push(Member::One(first));
            }
        }
        self.expect("}")?;
        Ok(Expr::In(Box::new(value), members))
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.operations(&[Operator::Add, Operator::Subtract], Self::product)
    }

    fn product(&mut self) -> Parsed<Expr> {
        self.operations(
            &[Operator::Multiply, Operator::Divide, Operator::Remainder],
            Self::signed,
        )
    }

    /// A run of operators of one precedence, which group to the left.
    fn operations(
        &mut self,
        operators: &[Operator],
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let start = self.position;
        let mut left = operand(self)?;
        while let Some(operator) =
            Operator::named(self.spelling()).filter(|found| operators.contains(found))
        {
            self.position += 1;
            let right_start = self.position;
            let right = operand(self)?;
            left = Expr::binary(
                operator,
                self.as_number(left, start)?,
                self.as_number(right, right_start)?,
            );
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed<Expr> {
        let is_negative = self.eat("-");
        let start = self.position;
        let mut value = self.nested(Self::atom)?;
        if self.eat("^") {
            let exponent_start = self.position;
            let exponent = self.nested(Self::signed)?;
            value = Expr::binary(
                Operator::Power,
                self.as_number(value, start)?,
                self.as_number(exponent, exponent_start)?,
            );
        }
        Ok(match value {
            _ if !is_negative => value,
            Expr::Integer(number) => Expr::Integer(-number),
            _ => Expr::Negative(Box::new(self.as_number(value, start)?)),
        })
    }

    fn atom(&mut self) -> Parsed<Expr> {
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let literal = match self.peek().cloned() {
            Some(Token::Number { digits, places: 0 }) => Expr::Integer(digits),
            Some(Token::Number { digits, places }) => Expr::Decimal { digits, places },
            Some(Token::Character(character)) => Expr::Character(character),
            Some(Token::Text(text)) => Expr::Text(text),
            Some(Token::Word(word))
                if self.is_at_call() && (word == "len" || !is_keyword(&word)) =>
            {
                return self.call(&word);
            }
            Some(Token::Word(word)) if !is_keyword(&word) => return self.named_value(&word),
            _ => return Err(self.expected("a number, a name or `(`")),
        };
        self.position += 1;
        Ok(literal)
    }

    fn named_value(&mut self, name: &str) -> Parsed<Expr> {
        if let Some(index) = self.indices.iter().find(|index| index.to_string() == name) {
            self.position += 1;
            return Ok(Expr::Index(*index));
        }
        let Some(variable) = self.spec.variable_named(name) else {
            return Err(self.error(format!(
                "`{name}` is neither a declared variable nor an index that a `for` binds"
            )));
        };
        self.position += 1;
        let mut place = Place::whole(variable);
        while self.spelling() == "[" {
            if self.spec.is_cell(&place) {
                return Err(self.error(format!(
                    "{} is one value, and takes no subscript",
                    self.spec.text(&Expr::Place(place))
                )));
            }
            self.position += 1;
            place.subscripts.push(self.number()?);
            self.expect("]")?;
        }
        Ok(Expr::Place(place))
    }

    fn call(&mut self, name: &str) -> Parsed<Expr> {
        let call = if name == "len" {
            self.skip_call_opening();
            self.length()?
        } else if let Some(aggregate) = Aggregate::named(name) {
            self.skip_call_opening();
            self.aggregate(aggregate)?
        } else if let Some(function) = Function::named(name) {
            self.skip_call_opening();
            self.function(function)?
        } else {
            return Err(self.unknown_function());
        };
        self.expect(")")?;
        Ok(call)
    }

    fn length(&mut self) -> Parsed<Expr> {
        let start = self.position;
        match self.sum()? {
            Expr::Place(place) if !self.spec.is_cell(&place) => Ok(Expr::Length(place)),
            _ => Err(self.error_at(start, "`len` takes a list or a string")),
        }
    }

    fn aggregate(&mut self, aggregate: Aggregate) -> Parsed<Expr> {
        let start = self.position;
        let items = self.items()?;
        if items.tuple.len() > 1 || items.ranges.is_empty() {
            let name = aggregate.name();
            return Err(self.error_at(
                start,
                format!("`{name}` takes one value and its range, as in {name}(a[i] for i in 1..n)"),
            ));
        }
        if aggregate == Aggregate::Count {
            self.as_condition(items.tuple[0].clone(), start)?;
        }
        self.as_number(items.tuple[0].clone(), start)?;
        Ok(Expr::aggregate(aggregate, items))
    }

    fn function(&mut self, function: Function) -> Parsed<Expr> {
        let start = self.position;
        let mut arguments = vec![self.number()?];
        while self.eat(",") {
            arguments.push(self.number()?);
        }
        let (is_right, wanted) = match function {
            Function::Min | Function::Max | Function::Gcd => {
                (arguments.len() >= 2, "two numbers or more")
            }
            Function::Binomial | Function::IsPower => (arguments.len() == 2, "two numbers"),
            _ => (arguments.len() == 1, "one number"),
        };
        if !is_right {
            return Err(self.error_at(start, format!("`{}` takes {wanted}", function.name())));
        }
        Ok(Expr::Call(function, arguments))
    }
}
