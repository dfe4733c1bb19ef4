//! Tells a statement's examples from the statement proper, in our Markdown and in LiveCodeBench's plain text.

use crate::text::regex;

/// The statement without its examples and their explanations.
pub fn without_examples(statement: &str) -> String {
    let starts = regex!(
        r"(?ix) ^ (?:\#+\s*)? \** \s* (?:
            (?:sample|example) \s (?:input|output) | (?:input|output) \s (?:sample|example) | examples? | samples?
          | 入力例 | 出力例 | примеры?
        ) \s* \#? [0-9]* [\s:*]* (?: $ | !\[ | Input\b )"
    );
    // Only these follow the examples. A Codeforces "Note" explains them.
    let ends = regex!(r"(?i)^(?:#+\s*)?\**\s*(?:constraints?\s*(?::|\*|$)|follow[- ]?up\b)");
    // LiveCodeBench's Codeforces statements run into their first sample with no line break.
    let statement = regex!(r"(\S)(Sample Input 1:\n)").replace(statement, "$1\n$2");
    let has_numbered = statement
        .lines()
        .any(|line| line.contains('1') && starts.is_match(line.trim()));
    let (mut kept, mut in_examples) = (String::new(), false);
    for line in statement.lines() {
        let heading = line.trim();
        // Beside numbered examples, a bare "Example:" illustrates a definition.
        if starts.is_match(heading)
            && (!has_numbered || heading.contains(|c: char| c.is_ascii_digit()))
        {
            in_examples = true;
        } else if ends.is_match(heading) {
            in_examples = false;
        }
        if !in_examples {
            kept.extend([line, "\n"]);
        }
    }
    kept.trim().to_owned()
}

/// The text under the heading "Output", up to the next heading. It is empty if there is none.
pub fn output_section(statement: &str) -> &str {
    let Some(heading) = regex!(r"(?im)^(?:#+ *)?output(?: format)? *$").find(statement) else {
        return "";
    };
    let rest = &statement[heading.end()..];
    let end = regex!(r"(?im)^(?:#+ |constraints *$)").find(rest);
    rest[..end.map_or(rest.len(), |next| next.start())].trim()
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
