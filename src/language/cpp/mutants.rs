//! Writes all the mutants of a program into one source, each behind a switch, so that they are compiled once.
//!
//! The source is not parsed, so each change must keep the precedence of what it replaces. `mutants.h` has the operators
//! that allow this. For example, `a < b` becomes `a < Switch{3} < b`, which means `a <= b` while mutant 3 is chosen.

use crate::language::{Mutation, Switching};
use crate::text::regex;

pub const SWITCHING: Switching = Switching {
    header: include_str!("mutants.h"),
    marker: b"contestbench mutant @",
    write,
};

/// These changes are never written out, so each only names what [`write`] is to do.
pub fn replacements(token: &str) -> &'static [&'static str] {
    match token {
        "break" | "if" | "while" => &["dropped"],
        "*" | "+" | "/" => &[NARROWED],
        "&&" | "and" | "||" | "or" => &[FIRST_DROPPED],
        _ if token.starts_with('%') => &["dropped"],
        _ => &[],
    }
}

/// A sum or a product is cut to 32 bits, and a quotient is worked out in floating point.
const NARROWED: &str = "narrowed";
/// Of two joined conditions, the first is dropped. Their other mutant drops the second.
const FIRST_DROPPED: &str = "first dropped";

/// The text that stands for the token in mutant `number`. `None` where the token is not what it seems.
fn write(mutation: &Mutation, number: usize) -> Option<String> {
    let token = mutation.token.trim();
    let before = mutation.before.trim_end();
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    // A comment needs no change, and a macro's further lines can hold no directive.
    let is_continued = regex!(r"\\\s*\n.*$").is_match(mutation.before);
    if is_continued || regex!(r"//.*$").is_match(mutation.before) {
        return None;
    }
    let follows_value = regex!(r"[\w)\]'\x22]$").is_match(last_line)
        && !regex!(r"(?:\b(?:return|case|operator|template|auto|else|T|[0-9.]+[eE])|\((?:int|ll|long long|double)\))$")
            .is_match(last_line);
    let is_second = mutation.replacement == "<=";
    let switch = format!("contestbench_mutants::Switch({number}, {is_second})");
    let is_on = format!("contestbench_mutants::is_on({number})");
    let pick = |original: &str, changed: &str| {
        format!("contestbench_mutants::pick({number}, {original}, {changed})")
    };

    Some(match token {
        "break" => format!("if ({is_on}) {{}} else break"),
        "if" | "while" => {
            let is_plain =
                regex!(r"^\s*\((?:[^;=(){}]|[<>=!]=|\([^;={}()]*\))+\)").is_match(mutation.after);
            let condition = match token {
                "if" => format!("!{is_on}"),
                _ => format!("contestbench_mutants::goes_on({number})"),
            };
            let macro_name = format!("CONTESTBENCH_{}_{number}", token.to_uppercase());
            is_plain.then(|| format!("\n#define {macro_name}(...) {token} ((__VA_ARGS__) && {condition})\n{macro_name}"))?
        }
        "min" | "max" => {
            let is_call = regex!(r"^\s*\(\s*[^\s)]").is_match(mutation.after);
            let is_own = follows_value || regex!(r"(?:\.|->|ranges::)$").is_match(last_line);
            (is_call && !is_own)
                .then(|| format!("contestbench_extreme<{number}, {}>", token == "min"))?
        }
        "0" | "1" | "2" | "true" | "false" => {
            let is_pointer = regex!(r"\b(?:tie|time)\s*\($|\*\s*\w+\s*=$").is_match(last_line);
            let goes_on = mutation.after.starts_with(['\'', '.']);
            (!is_pointer && !goes_on).then(|| pick(token, mutation.replacement))?
        }
        _ if !follows_value => return None,
        _ if mutation.replacement == NARROWED => {
            // With a space on one side only, a star declares a pointer.
            let is_even = mutation.before.ends_with(' ') == mutation.after.starts_with(' ');
            let has_operand = regex!(r"^\s*[\w(]").is_match(mutation.after);
            let narrow = format!(" {token} contestbench_mutants::Narrow({number}) {token} ");
            (is_even && has_operand).then_some(narrow)?
        }
        _ if token.starts_with('%') => {
            let (operator, modulus) = token.split_at(token.find(char::is_alphabetic)?);
            let is_whole = !regex!(r"^\s*[(\[.]").is_match(mutation.after);
            is_whole.then(|| {
                format!(
                    "{operator}{}",
                    pick(&format!("{modulus} + 0LL"), "1LL << 62")
                )
            })?
        }
        "+ 1" | "- 1" => format!(" {} {}", &token[..1], pick("1", "0")),
        "+" | "-" => format!(" {token} {switch} * "),
        "&&" | "and" if mutation.replacement == FIRST_DROPPED => format!(" | {switch} && "),
        "||" | "or" if mutation.replacement == FIRST_DROPPED => format!(" && !{is_on} || "),
        "&&" | "and" => format!(" && {switch} | "),
        "||" | "or" => format!(" || !{is_on} && "),
        _ if regex!(r"^\s*(?:NULL\b|>)").is_match(mutation.after) => return None,
        "<" | ">" if token == mutation.token && !is_in_condition(last_line, mutation.after) => {
            return None;
        }
        "<" | "<=" | ">" | ">=" | "==" | "!=" | "+=" | "-=" => {
            format!(" {token} {switch} {token} ")
        }
        _ => return None,
    })
}

/// Whether an angle bracket with no spaces around it is plainly a comparison, and no part of a type.
fn is_in_condition(line_before: &str, after: &str) -> bool {
    regex!(r"(?:\b(?:if|while)\s*\(|&&|\|\|)[^<>;{}]*$").is_match(line_before)
        && !regex!(r"^[\w\s,:]*[<>]").is_match(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_angle_bracket_is_changed_only_as_a_comparison_in_a_condition() {
        let is_changed = |before, token, after| {
            let replacement = "";
            write(
                &Mutation {
                    before,
                    token,
                    after,
                    replacement,
                },
                0,
            )
            .is_some()
        };
        assert!(is_changed("if(a[i]", "<", "b) x=1;"));
        assert!(is_changed("while(a<b && c", ">", "d+1) {"));
        assert!(!is_changed("vector", "<", "int> v;"));
        assert!(!is_changed("if(a==pair", "<", "int,int>(1,2))"));
        assert!(!is_changed("if(a==pair<int,int", ">", "(1,2))"));
        assert!(!is_changed("if(a) set", "<", "vector<int>> s;"));
    }
}
