//! Mutants: copies of a reference with one small mistake each. A test that tells one from the reference is worth keeping.
//!
//! The source is not parsed. One pattern finds the operators, words and numbers that may be changed in any of the
//! languages, and each replacement of one of them gives a mutant.

use fastrand::Rng;
use regex::Regex;

use crate::language::Language;
use crate::text::regex;

/// The sources of at most `most` mutants. The same seed gives the same ones.
pub fn of(language: Language, source: &str, most: usize, seed: u64) -> Vec<String> {
    let mut mutants = Vec::new();
    for captures in token_pattern().captures_iter(source) {
        let Some(token) = captures.name("mutable") else {
            continue;
        };
        let before = &source[..token.start()];
        let after = &source[token.end()..];
        for replacement in replacements(language, token.as_str().trim()) {
            mutants.push(format!("{before}{replacement}{after}"));
        }
    }
    Rng::with_seed(seed).shuffle(&mut mutants);
    mutants.truncate(most);
    mutants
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
        | -> | << | >> | \*\* | \+\+ | --           # operators that contain a mutable one
        | [0-9.]+e[0-9]+ | [0-9]*\.[0-9]+           # real numbers
        | (?<mutable>
              <= | >= | == | !=
            | \s<\s | \s>\s                         # without spaces, these may be the brackets of a type
            | \s[+-]\s1\b                           # a step of one, which may be dropped
            | [+-]=?
            | && | \|\|
            | \b(?:min|max|and|or|break|True|False|true|false|bisect_left|bisect_right|0|1|2)\b
          )"#
    )
}

/// What a token may be changed to.
fn replacements(language: Language, token: &str) -> &'static [&'static str] {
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
        "break" => std::slice::from_ref(&language.descriptor().references.empty_statement),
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
        let mut mutants = of(
            Language::DEFAULT,
            "print('a < b', a < b + 1)  # 1 + 1",
            9,
            0,
        );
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
