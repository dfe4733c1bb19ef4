//! Reads rules from guarantees that stand outside a statement's constraint and input sections.
//!
//! They are found in the story, which is the text before those sections, and in the output section. In "It is
//! guaranteed that a_i <= n", the words after "guaranteed that" are the promise. They are read like any constraint, and
//! give `for i in 1..n: a[i] <= n`.
//!
//! The methods belong to [`Account`], which collects the rules. A promise that cannot be read is left unread, unless it
//! repeats a passage: a piece of text from the constraint or input section. Text that is left unread is listed in the
//! specification as not understood. In the word patterns, `(a|b)` is a choice and `[a]` is optional.

use super::accounting::Account;
use super::cursor::Cursor;
use super::phrases::{contains, match_at, tokens_after};
use super::sentences::Sentence;
use super::tokens::{Class, Token};

/// The words that make a promise. What is promised follows them.
const PROMISE_FOLLOWS: &str = "(guaranteed (that|:)|guarantees that \
    |generated (such [that]|so that|in [such] a way that)|you (may|can) assume [that])";
/// The words that make a promise in the middle of it.
const PROMISE_WITHIN: &str = "(guaranteed to (be|have|exist|contain|form|fit)|there was exactly one \
    |(input|inputs) (satisfies|satisfy|is such|are such))";
/// The words that say that it follows from the constraints, and so restricts nothing more.
const FOLLOWS_ANYWAY: &str = "((by|from|under|within|given) (the|these|this) [given|problem's] \
    (constraints|constraint)|(shown|proved|proven|prove|show)|regardless|mod|modulo|pmod|equiv|optimally)";
/// A guarantee repeats a constraint if they start with this many words alike, or share as many that make up most of it.
const SHARED_WORDS: usize = 3;

impl Account<'_> {
    pub fn take_guarantee(&mut self, sentence: &Sentence, story: &[Sentence]) {
        let tokens = &sentence.tokens[..];
        let promised = match promised_in(tokens) {
            Some(promised) => promised,
            None if contains(PROMISE_WITHIN, tokens)
                && !contains("(if|when|whether|such that|where|path)", tokens) =>
            {
                tokens
            }
            None => return self.take_count_in_story(sentence),
        };
        if contains(FOLLOWS_ANYWAY, tokens) || promised.is_empty() {
            return;
        }
        let mut cursor = Cursor::new(&self.draft.names, promised);
        match cursor.constraint() {
            Ok(findings) => self.keep_findings(findings, &sentence.text),
            Err(_) if self.repeats_a_constraint(promised) => {}
            Err(_) if self.take_cell_kind(promised, story) => {}
            Err(_) => self.leave_unread(sentence.text.clone()),
        }
    }

    /// "There is exactly one `S` in the grid" is a promise without the word. With no character in it, such a sentence
    /// nearly always describes the story's world, and not the input.
    fn take_count_in_story(&mut self, sentence: &Sentence) {
        let tokens = &sentence.tokens[..];
        let names_a_character = tokens.iter().any(|token| token.class == Class::Literal);
        if sentence.is_item
            || !names_a_character
            || match_at("there (is|are) exactly", tokens, 0).is_none()
        {
            return;
        }
        match Cursor::new(&self.draft.names, tokens).constraint() {
            Ok(findings) => self.keep_findings(findings, &sentence.text),
            Err(_) => self.leave_unread(sentence.text.clone()),
        }
    }

    /// Whether the promise shares enough words with a passage to be a repetition of it. It can then be skipped, because
    /// that passage is itself either read or reported.
    pub fn repeats_a_constraint(&self, promised: &[Token]) -> bool {
        let own = distinctive_words(promised);
        self.draft.passages.iter().any(|passage| {
            let other = distinctive_words(promised_in(&passage.tokens).unwrap_or(&passage.tokens));
            let shared = own.iter().filter(|word| other.contains(word)).count();
            let starts_alike = own.len() >= SHARED_WORDS && other.starts_with(&own[..SHARED_WORDS]);
            starts_alike || shared >= SHARED_WORDS && 4 * shared >= 3 * own.len()
        })
    }
}

/// The words of a sentence, without those that any sentence has.
fn distinctive_words(tokens: &[Token]) -> Vec<String> {
    const COMMON: &[&str] = &[
        "the", "an", "is", "are", "has", "have", "there", "exists", "at", "least", "one", "of",
        "in", "for", "each", "every", "all", "that", "to", "and", "be", "will", "it", "this",
    ];
    let words = tokens.iter().filter(|token| {
        token.class == Class::Word && token.text.len() > 1 && !token.is_any(COMMON)
    });
    words.map(|token| token.text.to_lowercase()).collect()
}

fn promised_in(tokens: &[Token]) -> Option<&[Token]> {
    tokens_after(PROMISE_FOLLOWS, tokens)
}
