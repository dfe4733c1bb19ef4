//! A position in a sentence. The grammar of constraints is written as methods of this type, in the files beside it.
//!
//! The grammar reads a statement's constraint sentences into a specification. Each of its methods is a *reading*: it
//! either moves past the words that it understands and returns their meaning, or fails with [`Mismatch`].
//! [`Cursor::attempt`] undoes a failed reading so that the next can be tried.
//!
//! A *phrase* is a pattern of words, in which `(a|b)` is a choice and `[a]` is optional. For example, `eat("[is] at
//! (most|least)")` moves past the first three words of "is at most 9". An *index* is a letter that stands for a
//! position in a list, like the `i` of `a_i`.

use super::indices::own_index;
use super::names::Names;
use super::phrases::match_at;
use super::tokens::{Class, Token};
use crate::spec::syntax::Expr;

/// The words here are not what was looked for. It carries no detail, because [`Cursor::furthest`] records where
/// reading stopped.
#[derive(Debug)]
pub struct Mismatch;

pub type Parsed<T> = Result<T, Mismatch>;

/// No sentence may take more tries than this, however it nests.
const MOST_ATTEMPTS: usize = 60_000;
/// Attempts nest no deeper than this, so that a sentence cannot overflow the stack.
const MOST_NESTING: usize = 60;

pub struct Cursor<'a> {
    pub names: &'a Names,
    /// How many variables had been declared where the sentence stands.
    pub visible: usize,
    pub tokens: &'a [Token],
    pub position: usize,
    /// The first token that no reading got past.
    pub furthest: usize,
    /// What the sentence says of its indices, such as `1 <= i < n`, and which rows it is about.
    pub scope: Vec<Expr>,
    /// How many indices [`Cursor::new_index`] has made up.
    implicit_indices: u32,
    attempts: usize,
    nesting: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(names: &'a Names, tokens: &'a [Token]) -> Self {
        Self {
            names,
            visible: usize::MAX,
            tokens,
            position: 0,
            furthest: 0,
            scope: Vec::new(),
            implicit_indices: 0,
            attempts: 0,
            nesting: 0,
        }
    }

    pub fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.position)
    }

    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.position..]
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.tokens.len()
    }

    pub fn move_to(&mut self, position: usize) {
        self.position = position;
        self.furthest = self.furthest.max(position);
    }

    /// Takes the next token if it is of this class.
    pub fn take(&mut self, class: Class) -> Parsed<&'a Token> {
        let token = self
            .peek()
            .filter(|token| token.class == class)
            .ok_or(Mismatch)?;
        self.move_to(self.position + 1);
        Ok(token)
    }

    /// Whether the phrase comes next. The cursor does not move.
    pub fn sees(&self, phrase: &'static str) -> bool {
        match_at(phrase, self.tokens, self.position).is_some()
    }

    /// Moves past the phrase if it comes next, and says whether any word was passed.
    pub fn eat(&mut self, phrase: &'static str) -> bool {
        let start = self.position;
        if let Some(end) = match_at(phrase, self.tokens, start) {
            self.move_to(end);
        }
        self.position > start
    }

    /// Moves past the phrase, or fails if it does not come next.
    pub fn expect(&mut self, phrase: &'static str) -> Parsed<()> {
        let end = match_at(phrase, self.tokens, self.position).ok_or(Mismatch)?;
        self.move_to(end);
        Ok(())
    }

    /// Like [`Cursor::eat`], for the brackets and the bar, which a phrase cannot hold, and for symbols of several
    /// characters.
    pub fn eat_symbol(&mut self, symbol: &str) -> bool {
        let is_next = self.sees_symbol(symbol);
        if is_next {
            self.move_to(self.position + 1);
        }
        is_next
    }

    pub fn sees_symbol(&self, symbol: &str) -> bool {
        self.peek().is_some_and(|token| token.is(symbol))
    }

    pub fn expect_symbol(&mut self, symbol: &str) -> Parsed<()> {
        require(self.eat_symbol(symbol))
    }

    /// Tries a reading, and restores the position and the scope if it fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        self.attempts += 1;
        if self.attempts > MOST_ATTEMPTS || self.nesting == MOST_NESTING {
            return None;
        }
        let position = self.position;
        let scope = self.scope.clone();
        self.nesting += 1;
        let outcome = read(self);
        self.nesting -= 1;
        if outcome.is_err() {
            self.position = position;
            self.scope = scope;
        }
        outcome.ok()
    }

    /// The first of the readings that succeeds.
    pub fn first_of<T>(&mut self, readings: &[fn(&mut Self) -> Parsed<T>]) -> Parsed<T> {
        readings
            .iter()
            .find_map(|reading| self.attempt(reading))
            .ok_or(Mismatch)
    }

    /// One item, and as many more as follow with the separator before them.
    pub fn separated<T>(
        &mut self,
        separator: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while let Some(next) =
            self.attempt(|cursor| cursor.expect(separator).and_then(|()| item(cursor)))
        {
            items.push(next);
        }
        Ok(items)
    }

    pub fn bracketed<T>(
        &mut self,
        open: &str,
        close: &str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect_symbol(open)?;
        let inner = self.attempt(read).ok_or(Mismatch)?;
        self.expect_symbol(close)?;
        Ok(inner)
    }

    /// An index that the statement does not write, such as the one that runs through `a_1, ..., a_n`.
    pub fn new_index(&mut self) -> char {
        self.implicit_indices += 1;
        own_index(self.implicit_indices)
    }
}

/// Fails the current reading unless the condition holds.
pub fn require(condition: bool) -> Parsed<()> {
    if condition { Ok(()) } else { Err(Mismatch) }
}
