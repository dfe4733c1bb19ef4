//! Tells a statement's examples from the statement proper, in our Markdown and in LiveCodeBench's plain text.

use crate::text::regex;

/// The statement without its examples and their explanations.
pub fn without_examples(statement: &str) -> String {
    // LiveCodeBench's Codeforces statements run into their first sample with no line break.
    let statement = regex!(r"(\S)(Sample Input 1:\n)").replace(statement, "$1\n$2");
    let has_numbered_examples = statement
        .lines()
        .any(|line| line.contains('1') && is_example_heading(line.trim()));

    let mut kept = String::new();
    let mut in_examples = false;
    for line in statement.lines() {
        let trimmed = line.trim();
        // Beside numbered examples, an "Example:" with no number illustrates a definition.
        let is_illustration =
            has_numbered_examples && !trimmed.contains(|c: char| c.is_ascii_digit());
        if is_example_heading(trimmed) && !is_illustration {
            in_examples = true;
        } else if ends_the_examples(trimmed) {
            in_examples = false;
        }
        if !in_examples {
            kept.push_str(line);
            kept.push('\n');
        }
    }
    kept.trim().to_owned()
}

/// Whether the line is a heading such as "Sample Input 1" or "Example 2:", in English, Japanese or Russian. A picture
/// or the input may follow it on the same line.
fn is_example_heading(line: &str) -> bool {
    let heading = regex!(
        r"(?ix) ^ (?:\#+\s*)? \** \s* (?:
            (?:sample|example) \s (?:input|output) | (?:input|output) \s (?:sample|example) | examples? | samples?
          | 入力例 | 出力例 | примеры?
        ) \s* \#? [0-9]* [\s:*]* (?: $ | !\[ | Input\b )"
    );
    heading.is_match(line)
}

/// Whether the line opens the constraints or a follow-up question. No other part of a statement comes after the
/// examples: a Codeforces "Note" explains them, so it belongs to them.
fn ends_the_examples(line: &str) -> bool {
    regex!(r"(?i)^(?:#+\s*)?\**\s*(?:constraints?\s*(?::|\*|$)|follow[- ]?up\b)").is_match(line)
}

/// The text before the section on the input, the constraints or the output, whichever is first.
pub fn story(statement: &str) -> &str {
    let heading =
        regex!(r"(?im)^(?:#+ *)?(?:(?:in|out)put(?: format)?|constraints):? *$").find(statement);
    &statement[..heading.map_or(statement.len(), |heading| heading.start())]
}

/// The text under the heading "Output", up to the next heading. It is empty if there is none.
pub fn output_section(statement: &str) -> &str {
    let Some(heading) = regex!(r"(?im)^(?:#+ *)?output(?: format)? *$").find(statement) else {
        return "";
    };
    let rest = &statement[heading.end()..];
    match regex!(r"(?im)^(?:#+ |constraints *$)").find(rest) {
        Some(next_heading) => rest[..next_heading.start()].trim(),
        None => rest.trim(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_after_the_examples_stay() {
        let text =
            "Do it.\n\n**Example 1:**\n\nInput: a = 1\nNote: easy\n\n**Constraints:**\n\n- a < 2";
        assert_eq!(
            without_examples(text),
            "Do it.\n\n**Constraints:**\n\n- a < 2"
        );
    }

    #[test]
    fn a_heading_may_share_its_line() {
        assert_eq!(
            without_examples(
                "Do it.\n\n**Example 1:**![](https://a.example/1.png)\n\nInput: a = 1"
            ),
            "Do it."
        );
        assert_eq!(
            without_examples("Do it.\n\n**Example 1:** **Input:** a = 1"),
            "Do it."
        );
    }

    #[test]
    fn notes_go_with_the_examples() {
        assert_eq!(
            without_examples("Do it.\n### Examples\n1\n### Note\nIt is 1."),
            "Do it."
        );
        assert_eq!(
            without_examples("Do it.Sample Input 1:\n1\n\nNote\nIt is 1."),
            "Do it."
        );
    }

    #[test]
    fn an_illustration_in_the_statement_stays() {
        let text = "Example:\nab is nice.\nCount them.\nSample Input 1\n1";
        assert_eq!(without_examples(text), "Example:\nab is nice.\nCount them.");
    }
}
