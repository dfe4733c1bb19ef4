//! Mutants: copies of a reference with one small mistake each. A test that tells one from the reference is worth keeping.
//!
//! The source is not parsed. One pattern finds the operators, words and numbers that may be changed in any of the
//! languages, and each replacement of one of them gives a mutant.

use std::collections::BTreeMap;

use fastrand::Rng;
use regex::Regex;

use crate::language::{Language, Mutation, Switching};
use crate::text::regex;

/// How many times as likely a change of `<` to `<=`, or the like, is to come early. Of all mistakes, the fewest inputs show these.
const FAVOUR_OF_BORDERS: u32 = 4;

/// Every change that can be made to the source, in a random order. The same seed gives the same order.
pub fn mutations(language: Language, source: &str, seed: u64) -> Vec<Mutation<'_>> {
    let mut mutations = Vec::new();
    for captures in token_pattern().captures_iter(source) {
        let Some(token) = captures.name("mutable").or(captures.name("infinity")) else {
            continue;
        };
        let text = token.as_str().trim();
        let of_language = (language.descriptor().references.replacements)(text);
        for replacement in replacements(text).iter().chain(of_language) {
            mutations.push(Mutation {
                before: &source[..token.start()],
                token: token.as_str(),
                after: &source[token.end()..],
                replacement,
            });
        }
    }
    let mut rng = Rng::with_seed(seed);
    mutations.sort_by_cached_key(|mutation| {
        let moves_border = matches!(mutation.token.trim(), "<" | "<=" | ">" | ">=");
        rng.u32(..) / if moves_border { FAVOUR_OF_BORDERS } else { 1 }
    });
    mutations
}

pub fn source_with(mutation: &Mutation) -> String {
    [mutation.before, mutation.replacement, mutation.after].concat()
}

/// One source that holds the first `most` of the mutations that can go behind a switch, and how many it holds.
pub fn switched_source(
    switching: &Switching,
    source: &str,
    mutations: &[Mutation],
    most: usize,
) -> (String, usize) {
    // By where its token starts: where that ends, and the text in its place.
    let mut changes = BTreeMap::new();
    for mutation in mutations {
        let start = mutation.before.len();
        if changes.len() < most
            && !changes.contains_key(&start)
            && let Some(text) = (switching.write)(mutation, changes.len())
        {
            changes.insert(start, (start + mutation.token.len(), text));
        }
    }
    let mut switched = source.to_owned();
    for (start, (end, text)) in changes.iter().rev() {
        switched.replace_range(start..end, text);
    }
    (format!("{}{switched}", switching.header), changes.len())
}

/// Matches a token that may be changed as the group `mutable`. The text that must not change is matched too, by the
/// earlier alternatives, so that nothing inside it is taken for such a token.
fn token_pattern() -> &'static Regex {
    regex!(
        r#"(?x)
          (?s: """.*?""" | '''.*?''' | /\*.*?\*/ )  # strings and comments of several lines
        | "(?:\\.|[^"\\\n])*"                       # strings in double quotes
        | '(?:\\.|[^'\\\n])*'                       # strings and characters in single quotes
        | \#.*                                      # comments and preprocessor lines
        | (?m:
              ^\s*//.*                              # comments on a line of their own
            | ^\s*(?:def|import|from)\s.*           # signatures and imports
            | ^.*(?:__name__|setrecursionlimit|stack_size).*  # lines that only start the program
          )
        | (?<infinity> \b10\*\*18\b )
        | -> | << | >> | \*\* | \+\+ | -- | // | [*/]=  # operators that contain a mutable one
        | \.inf\b
        | [0-9.]+e[0-9]+ | [0-9]*\.[0-9]+           # real numbers
        | (?<mutable>
              <= | >= | == | !=
            | \s<\s | \s>\s | [<>]
            | \s[+-]\s1\b                           # a step of one, which may be dropped
            | [+-]=? | [*/]
            | %=?\s*(?i:mod?)\b                     # a modulus, which may be dropped
            | && | \|\|
            | \b(?:min|max|and|or|if|while|inf|break|True|False|true|false|bisect_left|bisect_right|0|1|2)\b
          )"#
    )
}

/// What a token may be changed to in any language.
fn replacements(token: &str) -> &'static [&'static str] {
    match token {
        "<=" => &["<"],
        ">=" => &[">"],
        "<" => &[" <= "],
        ">" => &[" >= "],
        "==" => &[">=", "<="],
        "!=" => &["<"],
        "+ 1" | "- 1" => &[""],
        "+" => &["-"],
        "-" => &["+"],
        "+=" | "-=" => &["="],
        "min" => &["max"],
        "max" => &["min"],
        "and" => &["or"],
        "or" => &["and"],
        "&&" => &["||"],
        "||" => &["&&"],
        "True" | "true" => &["0"],
        "False" | "false" | "0" => &["1"],
        "1" => &["2", "0"],
        "2" => &["3"],
        "bisect_left" => &["bisect_right"],
        "bisect_right" => &["bisect_left"],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_changes_and_strings_and_comments_do_not() {
        let source = "print('a < b', a < b + 1)  # 1 + 1";
        let mutations = mutations(Language::DEFAULT, source, 0);
        let mut mutants = Vec::from_iter(mutations.iter().map(source_with));
        mutants.sort();
        assert_eq!(
            mutants,
            [
                "print('a < b', a < b)  # 1 + 1",
                "print('a < b', a <= b + 1)  # 1 + 1"
            ]
        );
    }
}
