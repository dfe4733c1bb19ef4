//! What only the prose says about grading: tolerance, order, letter case, several answers and interaction.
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

/// Sets the content's checker and adds the flags that its statement calls for.
pub fn read_prose(content: &mut Content) {
    let proper = without_examples(&content.statement);
    let text = simplified(&proper);
    let sentences = sentences_of(&text);
    let any_order = sentences
        .iter()
        .find(|sentence| allows_any_order(sentence, content.function.is_some()));
    let unit = any_order.map(|sentence| unordered_unit(sentence, &text, content));
    let doubles = content
        .function
        .as_ref()
        .is_some_and(|function| *function.answer_type().innermost() == ValueType::Double);

    content.checker = if let Some(checker) = tolerance(&sentences, content) {
        checker
    } else if doubles {
        Checker::Float {
            absolute: FUNCTION_TOLERANCE,
            relative: FUNCTION_TOLERANCE,
        }
    } else if let Some(Some(unit)) = unit {
        Checker::Unordered { unit }
    } else if content.function.is_none()
        && sentences.iter().any(|sentence| allows_any_case(sentence))
    {
        Checker::CaseInsensitive
    } else {
        Checker::Exact
    };

    // A checker does one thing, so an order that is free beside a tolerance is beyond it too.
    let order_unchecked =
        any_order.is_some() && !matches!(content.checker, Checker::Unordered { .. });
    let found = [
        (Flag::NoEnglish, !is_english(&text)),
        (Flag::Interactive, is_interactive(&text)),
        (
            Flag::OutputOnly,
            regex!(r"\bis an output[- ]only\b").is_match(&text),
        ),
        (
            Flag::SeveralAnswers,
            order_unchecked || has_several_answers(content, &text),
        ),
        (Flag::Image, has_needed_picture(&proper)),
        (Flag::NoExamples, content.examples.is_empty()),
    ];
    content.flags.extend(
        found
            .into_iter()
            .filter_map(|(flag, present)| present.then_some(flag)),
    );
}

pub(super) fn sentences_of(text: &str) -> Vec<&str> {
    text.split('\n').flat_map(|line| line.split(". ")).collect()
}

/// Lower case, without marks, addresses or struck-out words.
pub(super) fn simplified(markdown: &str) -> String {
    let text = regex!(r"~~[^~\n]*~~|\(https?://[^)\s]*\)").replace_all(markdown, "");
    let text = text
        .to_lowercase()
        .replace(['*', '`', '$'], "")
        .replace(['−', '–'], "-");
    text.lines().map(squeeze).collect::<Vec<_>>().join("\n")
}

fn is_english(text: &str) -> bool {
    // Everything from Cyrillic on; Greek letters are maths.
    let foreign = text
        .chars()
        .filter(|c| c.is_alphabetic() && *c >= '\u{400}')
        .count();
    foreign * 4 <= text.chars().filter(char::is_ascii_alphabetic).count()
        && !text.contains("english description is not available")
}

fn is_interactive(text: &str) -> bool {
    regex!(
        r"(?mx-u) \b(?:is|it's) \s (?:an?\s|also\san?\s)? (?:interactive|reactive|run-twice) \s (?:\([a-z]+\)\s)? (?:problem|task)
        | \b(?:problem|task) \s is \s (?:interactive|reactive) | ^(?:\#+\s)? interaction (?:\sprotocol)? $
        | \bprogram \s will \s be \s (?:run|executed) \s (?:exactly\s)? (?:twice|two\stimes)
        | \bflush(?:ing)? \s (?:the\s|your\s)? (?:standard\s)? output"
    )
    .is_match(text)
}

fn tolerance(sentences: &[&str], content: &Content) -> Option<Checker> {
    let allows_error = regex!(
        r"(?x-u) \b(?:absolute|relative) \s (?:or\s[a-z]+\s|and\s[a-z]+\s)? (?:errors?|precision|accuracy|tolerance)
        | \b(?:errors?|difference|differs?|precision|accuracy|within|tolerance)\b (?u:.*) \b(?:accepted|correct)\b
        | \b(?:accepted|correct)\b (?u:.*) \b(?:errors?|difference|differs?|precision|within)\b
        | \b(?:with|to) \s (?:an?\s|the\s)? (?:precision|accuracy|error)\b"
    );
    let power = regex!(
        r"(?-u)(?:\b([1-9])\s*(?:\\times|\\cdot)\s*)?\b(?:10\s*\^|1e)[\s{(]*-\s*([0-9]{1,2})|\b(0\.0+[1-9])\b"
    );
    let digits = regex!(
        r"(?-u)\bat least ([0-9]{1,2}) (?:correct )?(?:digits after|decimal (?:places|digits))"
    );
    let bound_in = |sentence: &str| -> Option<f64> {
        let found = power.captures(sentence)?;
        match found.get(3) {
            Some(decimal) => decimal.as_str().parse().ok(),
            None => format!(
                "{}e-{}",
                found.get(1).map_or("1", |m| m.as_str()),
                &found[2]
            )
            .parse()
            .ok(),
        }
    };
    let stated = sentences
        .iter()
        .filter(|s| allows_error.is_match(s))
        .find_map(|s| Some((*s, bound_in(s)?)));
    if let Some((sentence, bound)) = stated {
        let only = |this, other| sentence.contains(this) && !sentence.contains(other);
        // LeetCode's "within" names neither kind, and its judge takes both.
        let absolute = if only("relative", "absolute") {
            0.0
        } else {
            bound
        };
        let relative = if only("absolute", "relative") {
            0.0
        } else {
            bound
        };
        return Some(Checker::Float { absolute, relative });
    }
    if !content
        .examples
        .iter()
        .any(|example| example.output.contains('.'))
    {
        return None;
    }
    let by_digits = sentences
        .iter()
        .find_map(|s| format!("1e-{}", &digits.captures(s)?[1]).parse().ok());
    let vague = sentences
        .iter()
        .any(|s| s.contains("relative error") || s.contains("absolute error"));
    by_digits
        .or(vague.then_some(USUAL_TOLERANCE))
        .map(|bound| Checker::Float {
            absolute: bound,
            relative: bound,
        })
}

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

/// "In any order" said of the answer, and not of the moves that the problem allows.
fn allows_any_order(sentence: &str, function: bool) -> bool {
    let free = regex!(
        r"(?-u)\b(?:any|arbitrary) order\b|\border\b(?u:.*)\b(?:does ?n(?:ot|'t) matter|is not important|irrelevant)"
    );
    let Some(phrase) = free.find(sentence) else {
        return false;
    };
    let answer = if function {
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
    let is_list =
        function && regex!(r"(?-u)\breturn (?:an? |the )?(?:array|list|all)\b").is_match(before);
    permits.is_match(before) || answer.is_match(before) && (is_list || !moves.is_match(before))
}

/// What may be reordered, or `None` where no simple rule would be fair.
fn unordered_unit(sentence: &str, text: &str, content: &Content) -> Option<Unit> {
    if let Some(function) = &content.function {
        let nested = function.answer_type().depth() >= 2;
        // The members of a group or a set have no order. Those of a pair, a path or a permutation do.
        let sets = regex!(
            r"(?x-u) \b(?:return|find) \s all \s (?:the\s|possible\s|unique\s)* (?:subsets|triplets|combinations)
            | \bgroup \s (?:[a-z]+\s){1,4} together\b
            | \breturn \s (?:an?\s(?:2d\s)?(?:list|array)\sof\s|all\s|the\s)+ groups\b"
        );
        let has_ordered_members =
            regex!(r"(?-u)\b(?:return|answer)\b(?u:[^.\n]*)\bpairs?\b").is_match(text);
        return Some(if nested && sets.is_match(text) && !has_ordered_members {
            Unit::Both
        } else {
            Unit::Items
        });
    }
    if text.contains("each test case") || text.contains("each query") {
        return None;
    }
    let wide_lines = |output: &str| {
        output
            .lines()
            .filter(|line| line.trim().contains(' '))
            .count()
    };
    let widest = content
        .examples
        .iter()
        .map(|example| wide_lines(&example.output))
        .max()
        .unwrap_or(0);
    let of_lines = regex!(r"(?-u)\b(?:lines|pairs|edges|rows)\b").is_match(sentence);
    Some(if widest == 1 && !of_lines {
        Unit::Inner
    } else {
        Unit::Items
    })
}

#[cfg(test)]
#[path = "prose_tests.rs"]
mod tests;
