//! Matches a pattern of words against tokens. The grammar that reads constraints is written with these patterns.
//!
//! A pattern is called a phrase. In it, `(a|b c)` is a choice, and `[a|b c]` is a choice that may be left out. So `"[a]
//! single (integer|number)"` matches both "a single integer" and "single number". Where several matches start at one
//! token, the longest is taken. Each phrase is compiled once into a tree of [`Part`]s, and cached.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::tokens::Token;
use crate::text::regex;

enum Part {
    Word(&'static str),
    Choice(Vec<Vec<Part>>),
}

thread_local! {
    static COMPILED: RefCell<HashMap<&'static str, Rc<Part>>> = RefCell::default();
}

/// The position after the longest match that starts at `start`.
pub fn match_at(phrase: &'static str, tokens: &[Token], start: usize) -> Option<usize> {
    let compiled = COMPILED.with_borrow_mut(|compiled| {
        compiled
            .entry(phrase)
            .or_insert_with(|| Rc::new(compile(phrase)))
            .clone()
    });
    ends_of(&compiled, tokens, start).into_iter().max()
}

/// Where the first match starts.
pub fn find(phrase: &'static str, tokens: &[Token]) -> Option<usize> {
    (0..tokens.len()).find(|start| match_at(phrase, tokens, *start).is_some())
}

/// The tokens after the first match.
pub fn tokens_after<'a>(phrase: &'static str, tokens: &'a [Token]) -> Option<&'a [Token]> {
    Some(&tokens[match_at(phrase, tokens, find(phrase, tokens)?)?..])
}

/// Whether a match of a short phrase ends just before `position`.
pub fn ends_at(phrase: &'static str, tokens: &[Token], position: usize) -> bool {
    const MOST_TOKENS: usize = 4;
    (position.saturating_sub(MOST_TOKENS)..position)
        .any(|start| match_at(phrase, &tokens[..position], start) == Some(position))
}

pub fn contains(phrase: &'static str, tokens: &[Token]) -> bool {
    find(phrase, tokens).is_some()
}

fn compile(phrase: &'static str) -> Part {
    let mut pieces = regex!(r"[A-Za-z0-9']+|\.\.\.|\S")
        .find_iter(phrase)
        .map(|piece| piece.as_str());
    Part::Choice(alternatives(&mut pieces))
}

/// Reads up to the bracket that closes the present choice.
fn alternatives(pieces: &mut impl Iterator<Item = &'static str>) -> Vec<Vec<Part>> {
    let mut finished = Vec::new();
    let mut sequence = Vec::new();
    while let Some(piece) = pieces.next() {
        match piece {
            ")" | "]" => break,
            "|" => finished.push(std::mem::take(&mut sequence)),
            "(" => sequence.push(Part::Choice(alternatives(pieces))),
            "[" => {
                let mut options = alternatives(pieces);
                options.push(Vec::new());
                sequence.push(Part::Choice(options));
            }
            word => sequence.push(Part::Word(word)),
        }
    }
    finished.push(sequence);
    finished
}

/// In plain text, the `A` of "consisting of A, B and C" is a character.
fn can_be_article(tokens: &[Token], position: usize) -> bool {
    let next = tokens.get(position + 1);
    next.is_some_and(|next| !next.is_any(&[",", "and", "or"]))
}

fn ends_of(part: &Part, tokens: &[Token], start: usize) -> Vec<usize> {
    let options = match part {
        Part::Word("a") if !can_be_article(tokens, start) => return Vec::new(),
        Part::Word(word) if tokens.get(start).is_some_and(|token| token.is(word)) => {
            return vec![start + 1];
        }
        Part::Word(_) => return Vec::new(),
        Part::Choice(options) => options,
    };
    let mut ends = Vec::new();
    for sequence in options {
        let mut reached = vec![start];
        for part in sequence {
            reached = reached
                .into_iter()
                .flat_map(|position| ends_of(part, tokens, position))
                .collect();
            if reached.is_empty() {
                break;
            }
        }
        ends.extend(reached);
    }
    ends.sort_unstable();
    ends.dedup();
    ends
}
