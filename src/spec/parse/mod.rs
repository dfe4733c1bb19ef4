//! Parses the text of a specification into a [`Spec`]. The grammar is in `docs/specifications.md`.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Each line is one *declaration*, such as `line a[1..n]`, or one *rule*, such as `for i in
//! 1..n: a[i] <= 100`. The `i` there is an *index*, which the `for` *binds*. A `# unread:` comment holds a sentence of
//! the problem's statement that no rule expresses.
//!
//! `lex` splits each line into tokens, and a [`Parser`] reads them by recursive descent. This file has its methods for
//! moving over tokens and reporting errors, and the submodules have those for the grammar. Names are resolved on the
//! way, so a specification that parses names only what it has declared.

mod declarations;
mod expressions;
mod lex;
mod rules;

use std::fmt;

use super::print::UNREAD_MARK;
use super::syntax::{Aggregate, Comment, Function, Spec, Structure};
use crate::text::excerpt;
use lex::{Line, Token};

/// Words that cannot name a variable. The name of a function can, since a parenthesis tells the two apart.
const KEYWORDS: [&str; 21] = [
    "cases", "line", "repeat", "end", "argument", "assume", "for", "in", "if", "then", "and", "or",
    "not", "int", "real", "bool", "char", "string", "ListNode", "TreeNode", "len",
];
/// How many indices may be bound at once.
pub const MOST_INDICES: usize = 6;
/// How many characters of a line are shown on each side of an error.
const SHOWN_AROUND_ERROR: usize = 120;
/// A message may quote a name of any length.
const LONGEST_MESSAGE: usize = 600;

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    /// From 1.
    pub line: usize,
    /// From 1.
    pub column: usize,
    pub message: String,
    /// The whole line.
    pub text: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "line {}, column {}: {}",
            self.line,
            self.column,
            excerpt(&self.message, LONGEST_MESSAGE)
        )?;
        if !self.text.trim().is_empty() {
            let skipped = self.column.saturating_sub(SHOWN_AROUND_ERROR);
            let shown = self.text.chars().skip(skipped).take(2 * SHOWN_AROUND_ERROR);
            write!(
                formatter,
                "\n  {}\n  {:>width$}",
                shown.collect::<String>().replace('\t', " "),
                "^",
                width = self.column - skipped
            )?;
        }
        Ok(())
    }
}

impl std::error::Error for SyntaxError {}

type Parsed<T> = Result<T, SyntaxError>;

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

pub fn parse(text: &str) -> Parsed<Spec> {
    let mut spec = Spec::default();
    let mut lines = Vec::new();
    for (text, number) in text.lines().zip(1..) {
        let mut line = lex::lex(number, text)?;
        if let Some(comment) = line.comment.take() {
            match comment.strip_prefix(UNREAD_MARK) {
                Some(sentence) => spec.unread.push(sentence.trim().to_owned()),
                None => spec.comments.push(Comment {
                    after_lines: lines.len(),
                    text: comment,
                }),
            }
        }
        if !line.tokens.is_empty() {
            lines.push(line);
        }
    }
    // An empty line at the end gives the parser something to point at when the text stops too soon.
    lines.push(lex::lex(text.lines().count() + 1, "")?);

    let mut parser = Parser {
        spec,
        lines,
        line: 0,
        position: 0,
        indices: Vec::new(),
        nesting: 0,
    };
    parser.declarations()?;
    while !parser.is_at_end_of_text() {
        let rule = parser.rule()?;
        parser.spec.rules.push(rule);
        parser.end_line()?;
    }
    Ok(parser.spec)
}

struct Parser {
    /// What has been read so far.
    spec: Spec,
    lines: Vec<Line>,
    line: usize,
    /// The next token of the line.
    position: usize,
    /// The indices that are bound here, outermost first.
    indices: Vec<char>,
    /// How many expressions are open.
    nesting: usize,
}

impl Parser {
    fn is_at_end_of_text(&self) -> bool {
        self.line + 1 == self.lines.len()
    }

    fn token_at(&self, position: usize) -> Option<&Token> {
        self.lines[self.line]
            .tokens
            .get(position)
            .map(|(token, _)| token)
    }

    fn peek(&self) -> Option<&Token> {
        self.token_at(self.position)
    }

    /// The text of the word or symbol at a position, and otherwise the empty string.
    fn spelling_at(&self, position: usize) -> &str {
        match self.token_at(position) {
            Some(Token::Word(word)) => word,
            Some(Token::Symbol(symbol)) => symbol,
            _ => "",
        }
    }

    /// The text of the next token if it is a word or symbol, and otherwise the empty string.
    fn spelling(&self) -> &str {
        self.spelling_at(self.position)
    }

    /// Whether a name and an opening parenthesis come next.
    fn is_at_call(&self) -> bool {
        matches!(self.peek(), Some(Token::Word(_))) && self.spelling_at(self.position + 1) == "("
    }

    /// Moves past the next token if it is this word or symbol, and returns whether it was.
    fn eat(&mut self, spelling: &str) -> bool {
        let is_next = self.spelling() == spelling;
        if is_next {
            self.position += 1;
        }
        is_next
    }

    /// Moves past the two tokens that start a call, which are its name and the opening parenthesis.
    fn skip_call_opening(&mut self) {
        self.position += 2;
    }

    fn expect(&mut self, spelling: &str) -> Parsed<()> {
        if self.eat(spelling) {
            return Ok(());
        }
        Err(self.expected(&format!("`{spelling}`")))
    }

    fn end_line(&mut self) -> Parsed<()> {
        if self.spelling() == "=" {
            return Err(self.error("equality is written `==`"));
        }
        if self.peek().is_some() {
            return Err(self.expected("the end of the line"));
        }
        self.line += 1;
        self.position = 0;
        Ok(())
    }

    fn error_at(&self, position: usize, message: impl Into<String>) -> SyntaxError {
        let line = &self.lines[self.line];
        let column = line
            .tokens
            .get(position)
            .map_or(line.end, |(_, column)| *column);
        line.error(column, message)
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        self.error_at(self.position, message)
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let found = match self.peek() {
            None if self.is_at_end_of_text() => "the end of the text".to_owned(),
            None => "the end of the line".to_owned(),
            Some(Token::Number { .. }) => "a number".to_owned(),
            Some(Token::Character(_) | Token::Text(_)) => "a quoted text".to_owned(),
            Some(_) => format!("`{}`", self.spelling()),
        };
        self.error(format!("expected {what}, and found {found}"))
    }

    fn unknown_function(&self) -> SyntaxError {
        let name = self.spelling();
        if name == "total" || Structure::named(name).is_some() {
            return self.error(format!(
                "`{name}` is a rule of its own, and cannot be part of a condition"
            ));
        }
        let mut known = vec!["len", "total"];
        known.extend(Function::ALL.iter().map(|function| function.name()));
        known.extend(Aggregate::ALL.iter().map(|aggregate| aggregate.name()));
        known.extend(Structure::ALL.iter().map(|structure| structure.name()));
        self.error(format!("`{name}` is none of {}", known.join(", ")))
    }
}
