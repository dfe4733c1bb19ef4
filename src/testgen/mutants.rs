//! Copies of a reference with one small slip each. A test that tells them from the reference is worth keeping.

use fastrand::Rng;

use crate::language::Language;
use crate::text::regex;

pub fn of(language: Language, source: &str, most: usize, seed: u64) -> Vec<String> {
    // What must not change comes first, so that nothing inside it matches.
    let tokens = regex!(
        r#"(?x) (?s:""".*?"""|'''.*?'''|/\*.*?\*/) | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \#.* | (?m:^\s*//.*|^\s*(?:def|import|from)\s.*|^.*(?:__name__|setrecursionlimit|stack_size).*)
          | -> | << | >> | \*\* | \+\+ | -- | [0-9.]+e[0-9]+ | [0-9]*\.[0-9]+
          | (?<slip> <= | >= | == | != | \s<\s | \s>\s | \s[+-]\s1\b | [+-]=? | && | \|\| | \b(?:min|max|and|or|break|True|False|true|false|bisect_left|bisect_right|0|1|2)\b )"#
    );
    let mut mutants = Vec::new();
    for found in tokens
        .captures_iter(source)
        .filter_map(|found| found.name("slip"))
    {
        let slips: &[&str] = match found.as_str().trim() {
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
            "break" => &[language.descriptor().syntax.empty_statement],
            "True" | "true" => &["0"],
            "False" | "false" | "0" => &["1"],
            "1" => &["2", "0"],
            "2" => &["3"],
            "bisect_left" => &["bisect_right"],
            "bisect_right" => &["bisect_left"],
            _ => &[],
        };
        mutants.extend(slips.iter().map(|slip| {
            format!(
                "{}{slip}{}",
                &source[..found.start()],
                &source[found.end()..]
            )
        }));
    }
    Rng::with_seed(seed).shuffle(&mut mutants);
    mutants.truncate(most);
    mutants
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
