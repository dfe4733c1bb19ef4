//! Reads the examples out of the text of a function problem's statement, as LeetCode writes them.
//!
//! The text is cut into [`Section`]s at labels such as "Input:", and each input is paired with the output after it.
//! Both are then read as JSON values and checked against the function's types.
//!
//! Expected outputs exist only in the statement. The inputs come from there too, because the `exampleTestcases` field
//! of LeetCode's reply can differ from the statement in value (problem 3389) or in count (problem 3933), and pairing by
//! position would make a wrong test.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::language::{Function, ValueType};
use crate::problem::Case;
use crate::text::{excerpt, regex};

/// How many characters of an unreadable input or output an error message quotes.
const QUOTED_LENGTH: usize = 100;

/// A label, and the text from there to the next label.
struct Section<'a> {
    /// The label's word, such as "Input".
    label: &'a str,
    has_colon: bool,
    body: &'a str,
}

/// An argument as an example's input gives it.
struct Argument<'a> {
    /// Empty if the example gives no name.
    name: &'a str,
    json: String,
}

/// The JSON value at the start of a text.
struct LeadingValue<'a> {
    /// The value, without spaces between its tokens.
    json: String,
    /// The text after the value.
    rest: &'a str,
}

/// Reads every example, or fails if one of them is broken.
///
/// `listed` is LeetCode's `exampleTestcases` field. With no `function`, the values are taken as they come.
pub fn read(text: &str, function: Option<&Function>, listed: &str) -> Result<Vec<Case>> {
    let text = match regex!(r"(?m)^\s*Example\s*1\b").find(text) {
        Some(first_heading) => &text[first_heading.start()..],
        None => text,
    };
    let mut examples = Vec::new();
    let mut pending_input = None;
    let mut in_explanation = false;
    for section in sections(text) {
        let number = examples.len() + 1;
        match section.label {
            "Example" => {
                ensure!(pending_input.is_none(), "example {number} has no output");
                in_explanation = false;
            }
            "Input" if is_an_input(&section, in_explanation) => {
                ensure!(pending_input.is_none(), "example {number} has no output");
                pending_input = Some(section.body);
            }
            // The label may be doubled (problem 2711), or come again in the explanation (problem 3590).
            "Output" if !section.body.is_empty() => {
                if let Some(input) = pending_input.take() {
                    let case = match function {
                        Some(function) => typed_case(input, section.body, function, listed),
                        None => untyped_case(input, section.body),
                    };
                    examples.push(case.with_context(|| format!("example {number}"))?);
                    in_explanation = true;
                }
            }
            _ => {}
        }
    }
    ensure!(pending_input.is_none(), "the last example has no output");
    let heading = regex!(r"(?m)^[ \t]*Example[ \t]*[0-9]+[ \t]*:");
    let headings = heading.find_iter(text).count();
    ensure!(
        examples.len() >= headings,
        "only {} of its {headings} examples have an input and an output",
        examples.len()
    );
    Ok(examples)
}

fn sections(text: &str) -> Vec<Section<'_>> {
    // A label starts its line and may lack its colon, or stands inside a line with one.
    let pattern = regex!(
        r"(?m)^[ \t]*(Input|Output|Explanation|Example|Constraints)(?:[ \t]*[0-9]*[ \t]*[:：]|\b)|\b(Input|Output|Explanation):"
    );
    let labels: Vec<_> = pattern.captures_iter(text).collect();
    let mut sections = Vec::new();
    for (index, label) in labels.iter().enumerate() {
        let whole = label.get_match();
        let word = label.get(1).or(label.get(2));
        let end = match labels.get(index + 1) {
            Some(next) => next.get_match().start(),
            None => text.len(),
        };
        sections.push(Section {
            label: word.map_or("", |word| word.as_str()),
            has_colon: whole.as_str().ends_with(':'),
            body: text[whole.end()..end].trim(),
        });
    }
    sections
}

/// Whether a section labelled "Input" holds one. An explanation may use the word too, so there it counts only with a
/// colon and a named argument.
fn is_an_input(section: &Section, in_explanation: bool) -> bool {
    if in_explanation {
        section.has_colon && section.body.contains('=')
    } else {
        !section.body.is_empty()
    }
}

fn unreadable(side: &str, text: &str) -> String {
    format!("cannot read the {side} {:?}", excerpt(text, QUOTED_LENGTH))
}

fn untyped_case(input: &str, output: &str) -> Result<Case> {
    let values: Vec<String> = written_arguments(input)
        .into_iter()
        .map(|argument| argument.json)
        .collect();
    ensure!(!values.is_empty(), unreadable("input", input));
    let answer = leading_value(output).with_context(|| unreadable("output", output))?;
    Ok(Case {
        input: values.join("\n"),
        output: answer.json,
    })
}

fn typed_case(input: &str, output: &str, function: &Function, listed: &str) -> Result<Case> {
    let arguments = arguments(input, function)
        .or_else(|| arguments_of_listed_case(input, function, listed))
        .with_context(|| unreadable("input", input))?;
    match answer(output, function) {
        Some(answer) if fits(function.answer_type(), &answer) => Ok(Case {
            input: arguments.join("\n"),
            output: answer,
        }),
        _ => bail!(unreadable("output", output)),
    }
}

/// One value for each parameter: by name where all the names agree, else by position.
fn arguments(text: &str, function: &Function) -> Option<Vec<String>> {
    let written = written_arguments(text);
    if written.len() != function.params.len() {
        return None;
    }
    let by_name: Option<Vec<&Argument>> = function
        .params
        .iter()
        .map(|param| written.iter().find(|argument| argument.name == param.name))
        .collect();
    let ordered = by_name.unwrap_or_else(|| written.iter().collect());

    let mut values = Vec::new();
    for (argument, param) in ordered.into_iter().zip(&function.params) {
        if !fits(&param.value_type, &argument.json) {
            return None;
        }
        values.push(argument.json.clone());
    }
    Some(values)
}

/// Mends an input with a mistake of punctuation, by taking the listed case that has the same words and numbers.
fn arguments_of_listed_case(text: &str, function: &Function, listed: &str) -> Option<Vec<String>> {
    let without_names = regex!(r"[A-Za-z_][A-Za-z0-9_]*\s*=").replace_all(text, " ");
    let wanted = words_and_numbers(&without_names);
    let lines: Vec<&str> = listed.lines().collect();
    for case_lines in lines.chunks(function.params.len().max(1)) {
        let case = case_lines.join("\n");
        if words_and_numbers(&case) == wanted {
            return arguments(&case, function);
        }
    }
    None
}

fn words_and_numbers(text: &str) -> Vec<&str> {
    regex!(r"-?[A-Za-z0-9]+")
        .find_iter(text)
        .map(|word| word.as_str())
        .collect()
}

/// The arguments in a text such as `s = "ab", k = 2`, up to the first that is not JSON.
fn written_arguments(mut text: &str) -> Vec<Argument<'_>> {
    // Before each value come separators, and perhaps a name with `=` or `:`.
    let prefix_pattern = regex!(r"^[\s,;]*(?:([A-Za-z_][A-Za-z0-9_]*)\s*[=:]\s*)?");
    let mut arguments = Vec::new();
    while let Some(prefix) = prefix_pattern.captures(text)
        && let Some(value) = leading_value(&text[prefix[0].len()..])
    {
        arguments.push(Argument {
            name: prefix.get(1).map_or("", |name| name.as_str()),
            json: value.json,
        });
        text = value.rest;
    }
    arguments
}

/// An example's output as JSON.
fn answer(text: &str, function: &Function) -> Option<String> {
    if function.in_place.is_some_and(|place| place.returns_length) {
        // In "2, nums = [1,2,_,_]", the answer is the list without its unused places.
        let list = regex!(r"(?s)\[.*\]").find(text)?.as_str();
        let used_part = regex!(r",?\s*_\s*").replace_all(list, "");
        return Some(leading_value(&used_part)?.json);
    }
    let line = text.lines().next()?.trim();
    let answer_type = function.answer_type();
    let is_text = matches!(answer_type, ValueType::String | ValueType::Character);
    if is_text && !line.starts_with('"') {
        let unquoted = line.trim_matches(['\'', '“', '”']);
        return Some(Value::from(unquoted).to_string());
    }
    let value = leading_value(text);
    if value.is_none() && *answer_type == ValueType::Boolean {
        // Some statements write "True" or "False".
        return Some(line.to_lowercase());
    }
    let value = value?;
    // Text after a number may change it, as in "1,000" or "10 + 5".
    if regex!(r"^[ ,]*[0-9+*/^-]").is_match(value.rest) {
        return None;
    }
    Some(value.json)
}

fn leading_value(text: &str) -> Option<LeadingValue<'_>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let raw = stream.next()?.ok()?.get();
    // A string is replaced by itself, and space outside a string by nothing.
    let compact = regex!(r#"("(?:[^"\\]|\\.)*")|\s+"#).replace_all(raw, "$1");
    Some(LeadingValue {
        json: compact.into_owned(),
        rest: &text[stream.byte_offset()..],
    })
}

/// Whether the JSON text is a value of that type.
fn fits(value_type: &ValueType, text: &str) -> bool {
    serde_json::from_str(text).is_ok_and(|value| has_type(&value, value_type))
}

fn has_type(value: &Value, value_type: &ValueType) -> bool {
    match value_type {
        ValueType::List(item_type) => value
            .as_array()
            .is_some_and(|items| items.iter().all(|item| has_type(item, item_type))),
        ValueType::Integer | ValueType::Long | ValueType::Double => value.is_number(),
        ValueType::String | ValueType::Character => value.is_string(),
        ValueType::Boolean => value.is_boolean(),
        ValueType::TreeNode | ValueType::ListNode => value.is_array() || value.is_null(),
        ValueType::Void | ValueType::Unknown(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_with(starter: &str, text: &str, listed: &str) -> Result<Vec<(String, String)>> {
        let function = Function::from_starter("f", starter).unwrap();
        Ok(read(text, Some(&function), listed)?
            .into_iter()
            .map(|case| (case.input, case.output))
            .collect())
    }

    const STARTER: &str = "def f(self, s: str, a: List[int]) -> int:";

    #[test]
    fn every_layout_gives_the_same_example() {
        for text in [
            "Example 1:\nInput: s = \"x, a = y\", a = [1, -2]\nOutput: 3\nExplanation: Output: 4",
            "Example 1:\nInput\n a = [1,\n -2], s = \"x, a = y\"\nOutput:\nOutput: 3 \n\nIt follows.\nInput is sorted.",
            "Input: text = \"x, a = y\" list = [1,-2] Output: 3",
        ] {
            assert_eq!(
                read_with(STARTER, text, "").unwrap(),
                [("\"x, a = y\"\n[1,-2]".into(), "3".into())],
                "{text}"
            );
        }
    }

    #[test]
    fn the_listed_cases_mend_punctuation_but_never_values() {
        let text = "Example 1:\nInput: s = 'x', a = [1,2]]\nOutput: 3";
        assert_eq!(
            read_with(STARTER, text, "\"q\"\n[9]\n\"x\"\n[1,2]").unwrap()[0].0,
            "\"x\"\n[1,2]"
        );
        assert!(read_with(STARTER, text, "\"x\"\n[1,3]").is_err());
    }

    #[test]
    fn a_broken_example_is_an_error_and_not_a_shorter_list() {
        let good = "Example 1:\nInput: s = \"x\", a = []\nOutput: 3\nExample 2:\n";
        for rest in [
            "Input: s = \"x\", a = []",
            "Input: s = \"x\", a = []\nOutput: 1,000",
            "Input: s = 1, a = []\nOutput: 3",
            "A picture.",
        ] {
            assert!(
                read_with(STARTER, &format!("{good}{rest}"), "").is_err(),
                "{rest}"
            );
        }
    }
}
