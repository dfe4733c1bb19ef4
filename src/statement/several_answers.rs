//! Whether a statement admits several right answers, which no built-in checker could grade.
//!
//! Most statements say so (`permissions`). The others ask for an object of the solver's choice (`constructions`), or for
//! a way to reach the story's goal (`goals`). A story may speak of constructing although only a count or a yes is
//! printed, and a tie-break may leave a single right answer.

use super::constructions::asks_for_a_construction;
use super::goals::prints_a_way_to_a_goal;
use super::permissions::{allows_several, leaves_the_choice, notes_accept_another_answer};
use super::prose::{sentences_of, simplified};
use super::sections::{output_section, without_examples};
use crate::language::ValueType;
use crate::problem::Content;
use crate::text::regex;

/// Whether the problem has several right answers. `text` is the statement without its examples, after [`simplified`].
/// The content's checker must be set.
pub fn has_several_answers(content: &Content, text: &str) -> bool {
    let sentences = sentences_of(text);
    if sentences.iter().any(|sentence| allows_several(sentence)) {
        return true;
    }
    let output = output_section(text);
    let is_function = content.function.is_some();
    let mut on_the_output = sentences_of(output);
    if is_function {
        let from_return = sentences
            .iter()
            .skip_while(|sentence| !sentence.contains("return"));
        on_the_output.extend(from_return);
    }
    if on_the_output
        .iter()
        .any(|sentence| leaves_the_choice(sentence) && !breaks_ties(sentence))
    {
        return true;
    }
    if asks_only_for_a_value(content, text, output) {
        return false;
    }
    if notes_accept_another_answer(content) {
        return true;
    }
    let is_open = asks_for_a_construction(&sentences, output, is_function)
        || !is_function && prints_a_way_to_a_goal(text, output, &content.examples);
    is_open && !sentences.iter().any(|sentence| breaks_ties(sentence))
}

/// Whether the statement asks how many there are of something, and each example's whole output is one integer.
pub fn asks_for_one_count(content: &Content) -> bool {
    let text = simplified(&without_examples(&content.statement));
    // "Find the number of a vertex" asks for an index.
    let asks_for_a_count = regex!(r"(?-u)\bhow many\b|\bcount the number of\b").is_match(&text);
    let mut outputs = content.examples.iter().map(|example| example.output.trim());
    asks_for_a_count && outputs.all(|output| output.parse::<i128>().is_ok())
}

/// Whether a sentence singles out one answer. That the input's values or a tree's paths are unique does not.
fn breaks_ties(sentence: &str) -> bool {
    let picks_one = regex!(
        r"(?x-u) \blexicographical(?:ly)? \s (?:smallest|largest|greatest|least|first|last|min|max|order)
        | \b(?:smallest|largest|greatest|least|minimum|maximum)\b (?u:.*) \blexicographical
        | \b(?:first|smallest|earliest) \s in \s (?:the\s)? (?:dictionary|alphabetical)
        | \b(?:if|when) \s (?:[a-z]+\s){1,2} are \s equal\b | \bamong \s (?:such|those|equal)\b
        | \bamong \s them [,\s] | \bthe \s (?:[a-z]+\s){1,2} among \s them\b
        | \b(?:exactly|only|at\smost) \s one \s (?:such|valid|possible|solution|answer)\b
        | \b(?:exactly|only|just) \s one \s (?:[a-z]+\s){1,3} (?:satisf[a-z]+|meets|fits|exists)\b
        | \bthere \s (?:is|exists) \s (?:always\s)? (?:exactly|only|just) \s one
            (?: \.?$ | \s(?:string|array|sequence|permutation|grid)\b )
        | \b(?:if \s (?:there\s(?:are|is)\s)? (?:multiple|several|many|more\sthan\sone)
            | ties\s(?:are\s)?broken | break(?:ing)?\sties)\b (?u:.*)
            \b(?:smallest|smaller|largest|minimum|maximum|least|first|earliest|latest
                |leftmost|rightmost|closest|lowest|highest)\b"
    );
    let says_unique = regex!(r"(?-u)\bunique(?:ly)?\b|\b(?:exactly|only) one way\b");
    let is_about_the_answer = regex!(
        r"(?x-u) \b(?:answers?|solutions?|output|such\san?|unique\ssuch|shown?|proved?|proven)\b
        | \buniquely \s determine | \bdetermine[sd] \s (?:it\s)? uniquely
        | (?:^|\b(?:that|and)\s) (?:it|(?:the|this)\s(?:string|array|sequence|permutation|grid)) \s is \s (?:always\s)? unique"
    );
    let is_about_a_path = regex!(r"(?-u)\bunique (?:simple )?path\b").is_match(sentence);
    let is_denied = regex!(r"(?-u)(?:not|n't) (?:[a-z]+ ){0,2}unique").is_match(sentence);
    picks_one.is_match(sentence)
        || (says_unique.is_match(sentence)
            && is_about_the_answer.is_match(sentence)
            && !is_about_a_path
            && !is_denied)
}

/// Whether the answer is a count, an optimum or a yes, which is the same for every construction.
fn asks_only_for_a_value(content: &Content, text: &str, output: &str) -> bool {
    if let Some(function) = &content.function {
        return matches!(
            function.answer_type(),
            ValueType::Integer | ValueType::Long | ValueType::Double | ValueType::Boolean
        );
    }
    let lines: Vec<String> = content
        .examples
        .iter()
        .flat_map(|example| example.output.lines())
        .map(|line| line.trim().to_lowercase())
        .filter(|line| !line.is_empty())
        .collect();
    if lines.is_empty() {
        return false;
    }
    let is_verdict = |line: &String| line == "yes" || line == "no";
    if lines.iter().all(is_verdict) {
        return true;
    }
    let names_a_value = regex!(
        r"(?-u)\b(?:number of|count|minimum|maximum|smallest|largest|minimal|maximal|sum|modulo|expected|probability)\b"
    );
    let asks_for_a_value = regex!(
        r"(?-u)\bhow many\b|\b(?:find|count|compute|calculate|determine) the (?:number|min|max|sum|smallest|largest|expected)"
    );
    let asks_for_more = regex!(
        r"(?-u)\bthen,? (?:print|output)\b|\b(?:subsequent|following) (?:[a-z]+ )?lines\b|\b(?:next|second) (?:[a-z]+ )?lines?\b"
    );
    let prints_single_values = lines
        .iter()
        .all(|line| is_verdict(line) || line.parse::<f64>().is_ok());
    prints_single_values
        && (names_a_value.is_match(output) || asks_for_a_value.is_match(text))
        && !asks_for_more.is_match(output)
}
