//! Tells text that only explains the input from text that may restrict it.
//!
//! Text that gives no rule must be reported in the specification as not understood, unless it is harmless. Free prose
//! cannot be parsed, so these functions decide by its words. "The number of cards" is harmless. "The number of cards,
//! which is even" is not, because "is even" makes a promise: a claim about the input.
//!
//! The layout is the arrangement of the values on the input's lines. A structure is a named shape, such as a tree. In
//! the word patterns, `(a|b)` is a choice and `[a]` is optional.

use super::phrases::{contains, match_at};
use super::tokens::{Class, Token};

/// Words that promise something about the input. Those that name a structure are in [`STRUCTURES`].
const PROMISES: &str = "(\
    guaranteed|guarantee|guarantees|assume|always|never|no two|none of|such that|satisfying|satisfies|satisfy \
    |(is|are) (even|odd|prime|positive|negative|non|not|different|at least|at most|less|greater|smaller|larger) \
    |(does|do) not|doesn't|don't|exactly (once|twice)|at (least|most) (once|twice) \
    |perfect square|power of (two|2)|multiple of|divisible|coprime|relatively prime|convex|collinear|non - degenerate \
    |palindrome|palindromic|valid|consistent|(non -|without) (overlapping|intersecting|leading)|disjoint \
    |clockwise|counterclockwise|chronological|symmetric|bipartite|forest|cactus|only of|consisting|consists of only\
    )";
/// Words for a structure that the reader knows. Whether the input has it is tried on the examples.
pub const STRUCTURES: &str = "(tree|parent|permutation|distinct|unique|different|sorted|increasing \
    |decreasing|ascending|descending|connected|acyclic|DAG|binary|bracket|prime)";
/// The words of which sentences that only announce the layout are made.
const LAYOUT_WORDS: &[&str] = &[
    "a",
    "all",
    "an",
    "and",
    "are",
    "as",
    "be",
    "below",
    "by",
    "case",
    "cases",
    "comes",
    "consist",
    "consists",
    "contain",
    "contains",
    "data",
    "dataset",
    "datasets",
    "denote",
    "denotes",
    "describe",
    "described",
    "describes",
    "describing",
    "description",
    "descriptions",
    "each",
    "either",
    "event",
    "events",
    "every",
    "file",
    "first",
    "follow",
    "followed",
    "following",
    "follows",
    "for",
    "form",
    "format",
    "formats",
    "forms",
    "four",
    "five",
    "from",
    "given",
    "has",
    "have",
    "here",
    "in",
    "independent",
    "input",
    "is",
    "it",
    "its",
    "kind",
    "kinds",
    "line",
    "lines",
    "meaning",
    "means",
    "more",
    "multiple",
    "next",
    "numbers",
    "of",
    "one",
    "operation",
    "operations",
    "or",
    "order",
    "per",
    "problem",
    "processed",
    "queries",
    "query",
    "refers",
    "represent",
    "representing",
    "represents",
    "second",
    "separated",
    "set",
    "sets",
    "several",
    "single",
    "space",
    "spaces",
    "standard",
    "statement",
    "test",
    "testcase",
    "testcases",
    "tests",
    "th",
    "that",
    "the",
    "their",
    "them",
    "then",
    "there",
    "these",
    "they",
    "third",
    "this",
    "three",
    "to",
    "two",
    "type",
    "types",
    "where",
    "which",
    "whose",
    "with",
];

pub fn has_promise(tokens: &[Token]) -> bool {
    // In "where a_i is equal to the height", the words only say what a value means.
    contains(PROMISES, tokens)
        || contains("(is|are) equal", tokens) && !contains("is equal to the", tokens)
}

/// Whether the sentence only says how the input is arranged, as "The description of the test cases follows" does.
pub fn announces_layout(tokens: &[Token]) -> bool {
    let tokens = without_index_ranges(tokens);
    let is_known = |token: &Token| match token.class {
        Class::Word => token.is_math || token.text.len() == 1 || token.is_any(LAYOUT_WORDS),
        _ => !token.is_comparison(),
    };
    tokens.iter().all(is_known) && !contains("(there (is|are)|in order|or more)", &tokens)
}

/// Whether a remark says what a sign means, as "(|S| is the length of S)" and "(without the quotes)" do.
pub fn is_about_notation(tokens: &[Token]) -> bool {
    let is_about_quotes = match_at(
        "(without|excluding) [the] (quotes|quotation marks)",
        tokens,
        0,
    ) == Some(tokens.len());
    is_about_quotes
        || contains("(denotes|denote|is the length of|means)", tokens)
            && is_plain_description(tokens)
}

/// Whether the words after a variable's name only say what it means.
pub fn is_plain_description(tokens: &[Token]) -> bool {
    let tokens = without_index_ranges(tokens);
    // An equality names a value, as in "at t = 0". Any other comparison is a bound.
    !has_promise(&tokens)
        && !tokens
            .iter()
            .any(|token| token.is_comparison() && !token.is("="))
}

/// Whether a sentence says what a value means, as "If b_i = -1, then this element is missing" does.
pub fn is_explanation(tokens: &[Token]) -> bool {
    const DEFINES: &str = "(denotes|denote|represents|represent|means|indicates|indicate|describes \
        |describe|corresponds to|stands for|if and only if|is the number of)";
    let is_free_of_structure = !contains(STRUCTURES, tokens);
    if tokens.first().is_some_and(|first| first.is("if")) {
        let Some(comma) = tokens
            .iter()
            .position(|token| token.is(",") && !token.is_math)
        else {
            return false;
        };
        let consequence = &tokens[comma..];
        let restricts = consequence.iter().any(Token::is_comparison)
            || contains("(must|there|will|all|every|each)", consequence);
        return is_free_of_structure && !restricts && !has_promise(consequence);
    }
    is_free_of_structure
        && contains(DEFINES, tokens)
        && is_plain_description(tokens)
        && !contains("(at (least|most)|exactly|must)", tokens)
}

/// The tokens without ranges such as `1 <= i <= Q`, which bound no variable.
fn without_index_ranges(tokens: &[Token]) -> Vec<Token> {
    let mut kept: Vec<Token> = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        let is_index = |at: Option<usize>| {
            let is_subscript = at
                .and_then(|at| tokens.get(at.checked_sub(1)?))
                .is_some_and(|before| before.is_any(&["_", "{", ","]));
            !is_subscript
                && at
                    .and_then(|at| tokens.get(at))
                    .is_some_and(|token| matches!(token.text.as_str(), "i" | "j"))
        };
        if !(token.is_comparison()
            && (is_index(position.checked_sub(1)) || is_index(Some(position + 1))))
        {
            kept.push(token.clone());
        }
    }
    kept
}
