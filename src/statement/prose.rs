//! What only the prose says about grading: tolerance, order, letter case, several answers and interaction.
//!
//! [`read_prose`] drops a statement's examples, simplifies the rest and cuts it into sentences. Patterns over those
//! sentences then decide the problem's [`Checker`] and its [`Flag`]s.
//!
//! The patterns turn Unicode off, because a Unicode `\b` takes the search off the fast engine.

use super::html::squeeze;
use super::pictures::has_needed_picture;
use super::several_answers::has_several_answers;
use super::without_examples;
use crate::language::ValueType;
use crate::problem::{Checker, Content, Flag, Unit};
use crate::text::regex;

/// LeetCode's tolerance for doubles, which its statements do not always repeat.
const FUNCTION_TOLERANCE: f64 = 1e-5;
/// For a statement that allows an error without saying how much in a form that can be read.
const USUAL_TOLERANCE: f64 = 1e-6;
/// An English statement has at least this many Latin letters for each letter of another script.
const LATIN_LETTERS_PER_FOREIGN: usize = 4;
/// The start of the Cyrillic block. Greek comes before it, and is used in the formulas of English statements.
const FIRST_FOREIGN_LETTER: char = '\u{400}';

/// Sets the content's checker and adds the flags that its statement calls for.
pub fn read_prose(content: &mut Content) {
    let proper = without_examples(&content.statement);
    let text = simplified(&proper);
    let sentences = sentences_of(&text);
    let order_sentence = sentences
        .iter()
        .find(|sentence| allows_any_order(sentence, content.function.is_some()));
    let unit = order_sentence.and_then(|sentence| unordered_unit(sentence, &text, content));
    content.checker = choose_checker(content, &sentences, unit);

    // A checker applies one rule only. If it is not the rule for a free order, it would reject right answers.
    let is_order_unchecked =
        order_sentence.is_some() && !matches!(content.checker, Checker::Unordered { .. });
    let mut flags = Vec::new();
    if !is_english(&text) {
        flags.push(Flag::NoEnglish);
    }
    if is_interactive(&text) {
        flags.push(Flag::Interactive);
    }
    if regex!(r"\bis an output[- ]only\b").is_match(&text) {
        flags.push(Flag::OutputOnly);
    }
    if is_order_unchecked || has_several_answers(content, &text) {
        flags.push(Flag::SeveralAnswers);
    }
    if has_needed_picture(&proper) {
        flags.push(Flag::Image);
    }
    if content.examples.is_empty() {
        flags.push(Flag::NoExamples);
    }
    content.flags.extend(flags);
}

/// The checker of the first rule that applies. `unordered` is what the statement allows in any order.
fn choose_checker(content: &Content, sentences: &[&str], unordered: Option<Unit>) -> Checker {
    if let Some(checker) = stated_tolerance(sentences) {
        return checker;
    }
    if let Some(bound) = implied_tolerance(sentences, content) {
        return float_checker(bound);
    }
    if let Some(function) = &content.function
        && *function.answer_type().innermost() == ValueType::Double
    {
        return float_checker(FUNCTION_TOLERANCE);
    }
    if let Some(unit) = unordered {
        return Checker::Unordered { unit };
    }
    if content.function.is_none() && sentences.iter().any(|sentence| allows_any_case(sentence)) {
        return Checker::CaseInsensitive;
    }
    Checker::Exact
}

/// A checker that allows an absolute or a relative error of `bound`.
fn float_checker(bound: f64) -> Checker {
    Checker::Float {
        absolute: bound,
        relative: bound,
    }
}

/// Cuts the text at line breaks and full stops.
pub(super) fn sentences_of(text: &str) -> Vec<&str> {
    text.split('\n').flat_map(|line| line.split(". ")).collect()
}

/// The text in lower case, without Markdown's marks, link addresses or struck-out words.
pub(super) fn simplified(markdown: &str) -> String {
    let text = regex!(r"~~[^~\n]*~~|\(https?://[^)\s]*\)").replace_all(markdown, "");
    let text = text
        .to_lowercase()
        .replace(['*', '`', '$'], "")
        .replace(['−', '–'], "-");
    text.lines().map(squeeze).collect::<Vec<_>>().join("\n")
}

fn is_english(text: &str) -> bool {
    let foreign_letters = text
        .chars()
        .filter(|c| c.is_alphabetic() && *c >= FIRST_FOREIGN_LETTER)
        .count();
    let latin_letters = text.chars().filter(char::is_ascii_alphabetic).count();
    foreign_letters * LATIN_LETTERS_PER_FOREIGN <= latin_letters
        && !text.contains("english description is not available")
}

/// Whether the program talks to the judge, or is run twice with its first output as its second input.
fn is_interactive(text: &str) -> bool {
    regex!(
        r"(?mx-u) \b(?:is|it's) \s (?:an?\s|also\san?\s)? (?:interactive|reactive|run-twice) \s (?:\([a-z]+\)\s)? (?:problem|task)
        | \b(?:problem|task) \s is \s (?:interactive|reactive) | ^(?:\#+\s)? interaction (?:\sprotocol)? $
        | \bprogram \s will \s be \s (?:run|executed) \s (?:exactly\s)? (?:twice|two\stimes)
        | \bflush(?:ing)? \s (?:the\s|your\s)? (?:standard\s)? output"
    )
    .is_match(text)
}

/// The checker for the first sentence that allows an error and gives its size.
fn stated_tolerance(sentences: &[&str]) -> Option<Checker> {
    let allows_error = regex!(
        r"(?x-u) \b(?:absolute|relative) \s (?:or\s[a-z]+\s|and\s[a-z]+\s)? (?:errors?|precision|accuracy|tolerance)
        | \b(?:errors?|difference|differs?|precision|accuracy|within|tolerance)\b (?u:.*) \b(?:accepted|correct)\b
        | \b(?:accepted|correct)\b (?u:.*) \b(?:errors?|difference|differs?|precision|within)\b
        | \b(?:with|to) \s (?:an?\s|the\s)? (?:precision|accuracy|error)\b"
    );
    for sentence in sentences {
        if allows_error.is_match(sentence)
            && let Some(bound) = error_bound(sentence)
        {
            let names_absolute = sentence.contains("absolute");
            let names_relative = sentence.contains("relative");
            return Some(match (names_absolute, names_relative) {
                (true, false) => Checker::Float {
                    absolute: bound,
                    relative: 0.0,
                },
                (false, true) => Checker::Float {
                    absolute: 0.0,
                    relative: bound,
                },
                // LeetCode's "within" names neither kind, and its judge takes both.
                _ => float_checker(bound),
            });
        }
    }
    None
}

/// The first small number in the sentence, written like `10^{-6}`, `5 \times 10^{-7}`, `1e-9` or `0.001`.
fn error_bound(sentence: &str) -> Option<f64> {
    // The groups are the factor and the exponent of a power of ten, or else a decimal fraction.
    let small_number = regex!(
        r"(?-u)(?:\b([1-9])\s*(?:\\times|\\cdot)\s*)?\b(?:10\s*\^|1e)[\s{(]*-\s*([0-9]{1,2})|\b(0\.0+[1-9])\b"
    );
    let found = small_number.captures(sentence)?;
    if let Some(decimal) = found.get(3) {
        return decimal.as_str().parse().ok();
    }
    let factor = found.get(1).map_or("1", |factor| factor.as_str());
    let exponent = &found[2];
    format!("{factor}e-{exponent}").parse().ok()
}

/// The tolerance of a statement that asks for a number of digits, or allows an error without giving its size. It
/// applies only if an example's output has a decimal point.
fn implied_tolerance(sentences: &[&str], content: &Content) -> Option<f64> {
    let prints_fractions = content
        .examples
        .iter()
        .any(|example| example.output.contains('.'));
    if !prints_fractions {
        return None;
    }
    let digits = regex!(
        r"(?-u)\bat least ([0-9]{1,2}) (?:correct )?(?:digits after|decimal (?:places|digits))"
    );
    for sentence in sentences {
        if let Some(found) = digits.captures(sentence) {
            return format!("1e-{}", &found[1]).parse().ok();
        }
    }
    let mentions_error = sentences
        .iter()
        .any(|sentence| sentence.contains("relative error") || sentence.contains("absolute error"));
    mentions_error.then_some(USUAL_TOLERANCE)
}

/// Whether the sentence lets the output be in upper or lower case.
fn allows_any_case(sentence: &str) -> bool {
    regex!(
        r"(?x-u) \b(?:output|print)(?:ed)?\b (?u:.*) \bin \s (?:any|either|arbitrary) \s (?:letter\s)? (?:case|register)\b
        | \b(?:judge|checker|answer|output|comparison)s? \s (?:is|are) \s (?:case[-\s]insensitive|not\scase[-\s]sensitive)
        | \b(?:output|print)(?:ed)?\b (?u:.*) (?:\bcase[-\s]?insensitive|\bnot\scase[-\s]sensitive|\(any\scase\)|\bregardless\sof\s(?:the\s)?(?:letter\s)?case\b)
        | \b(?:case \s of \s (?:the\s)? letters|letter\scase|capitali[sz]ation) \s (?:does \s?n(?:ot|'t) \s matter|is\s(?:ignored|not\simportant))
        | \b(?:can|may) \s (?:output|print)\b (?u:.*) \b(?:upper|lower)[-\s]?(?:case)? \s or \s (?:in\s)? (?:upper|lower)"
    )
    .is_match(sentence)
}

/// Whether the sentence says "in any order" of the answer, and not of the moves that the problem allows.
fn allows_any_order(sentence: &str, is_function: bool) -> bool {
    let free_order = regex!(
        r"(?-u)\b(?:any|arbitrary) order\b|\border\b(?u:.*)\b(?:does ?n(?:ot|'t) matter|is not important|irrelevant)"
    );
    let Some(phrase) = free_order.find(sentence) else {
        return false;
    };
    let answer = if is_function {
        regex!(r"(?-u)\b(?:return(?:ed)?|output|answer)\b")
    } else {
        regex!(r"(?-u)\b(?:print(?:ed)?|output|listed)\b")
    };
    let moves = regex!(
        r"(?-u)\b(?:operations?|moves?|perform(?:ed|ing)?|visit(?:ed|ing)?|(?:re)?arrang(?:ed?|ing)|times|number of|minimum|maximum|whether)\b"
    );
    let permits = regex!(
        r"(?-u)\b(?:(?:can|may) (?:be )?(?:return|print|output|list)|returned [a-z]+ (?:can|may))"
    );
    let before = &sentence[..phrase.end()];
    if permits.is_match(before) {
        return true;
    }
    let returns_a_list =
        is_function && regex!(r"(?-u)\breturn (?:an? |the )?(?:array|list|all)\b").is_match(before);
    answer.is_match(before) && (returns_a_list || !moves.is_match(before))
}

/// What may be reordered, or `None` where no simple rule would be fair. `sentence` is the one that allows any order.
fn unordered_unit(sentence: &str, text: &str, content: &Content) -> Option<Unit> {
    if let Some(function) = &content.function {
        let is_nested = function.answer_type().depth() >= 2;
        if is_nested && asks_for_sets(text) {
            return Some(Unit::Both);
        }
        return Some(Unit::Items);
    }
    // Sorting the whole output would mix the answers to different cases.
    if text.contains("each test case") || text.contains("each query") {
        return None;
    }
    let most_lists = content
        .examples
        .iter()
        .map(|example| lines_with_several_words(&example.output))
        .max();
    let is_about_lines = regex!(r"(?-u)\b(?:lines|pairs|edges|rows)\b").is_match(sentence);
    if most_lists == Some(1) && !is_about_lines {
        Some(Unit::Inner)
    } else {
        Some(Unit::Items)
    }
}

/// Whether the lists inside a function's answer are sets.
fn asks_for_sets(text: &str) -> bool {
    // The members of a group or a set have no order. Those of a pair, a path or a permutation do.
    let sets = regex!(
        r"(?x-u) \b(?:return|find) \s all \s (?:the\s|possible\s|unique\s)* (?:subsets|triplets|combinations)
        | \bgroup \s (?:[a-z]+\s){1,4} together\b
        | \breturn \s (?:an?\s(?:2d\s)?(?:list|array)\sof\s|all\s|the\s)+ groups\b"
    );
    let has_ordered_members =
        regex!(r"(?-u)\b(?:return|answer)\b(?u:[^.\n]*)\bpairs?\b").is_match(text);
    sets.is_match(text) && !has_ordered_members
}

fn lines_with_several_words(output: &str) -> usize {
    output
        .lines()
        .filter(|line| line.trim().contains(' '))
        .count()
}

#[cfg(test)]
#[path = "prose_tests.rs"]
mod tests;
