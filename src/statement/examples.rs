//! Reads the examples out of the text of a function problem's statement, as LeetCode writes them.
//!
//! Expected outputs exist only there. The inputs come from there too, because the reply's own `exampleTestcases`
//! can differ from the statement in value (3389) or in count (3933), and pairing by position would make a wrong test.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::language::{Function, ValueType};
use crate::problem::Case;
use crate::text::{excerpt, regex};

/// `listed` is `exampleTestcases`. With no `function`, each example's values are taken as they come.
pub fn read(text: &str, function: Option<&Function>, listed: &str) -> Result<Vec<Case>> {
    let text = regex!(r"(?m)^\s*Example\s*1\b")
        .find(text)
        .map_or(text, |first| &text[first.start()..]);
    // A label starts its line and may lack its colon, or stands inside a line with one.
    let labels = regex!(
        r"(?m)^[ \t]*(Input|Output|Explanation|Example|Constraints)(?:[ \t]*[0-9]*[ \t]*[:：]|\b)|\b(Input|Output|Explanation):"
    );
    let found: Vec<_> = labels.captures_iter(text).collect();
    let (mut examples, mut input) = (Vec::new(), None);
    let mut in_explanation = false;
    for (at, label) in found.iter().enumerate() {
        let end = found
            .get(at + 1)
            .map_or(text.len(), |next| next.get_match().start());
        let body = text[label.get_match().end()..end].trim();
        match label.get(1).or(label.get(2)).map(|name| name.as_str()) {
            Some("Example") => {
                ensure!(
                    input.is_none(),
                    "example {} has no output",
                    examples.len() + 1
                );
                in_explanation = false;
            }
            // An explanation may use the word too. An input that follows one with no heading starts with a name.
            Some("Input")
                if !body.is_empty()
                    && (!in_explanation || label[0].ends_with(':') && body.contains('=')) =>
            {
                ensure!(
                    input.replace(body).is_none(),
                    "example {} has no output",
                    examples.len() + 1
                );
            }
            // The label may be doubled (2711), or come again in the explanation (3590).
            Some("Output") if !body.is_empty() => {
                if let Some(input) = input.take() {
                    let case = case(input, body, function, listed);
                    examples.push(case.with_context(|| format!("example {}", examples.len() + 1))?);
                    in_explanation = true;
                }
            }
            _ => {}
        }
    }
    ensure!(input.is_none(), "the last example has no output");
    let headings = regex!(r"(?m)^[ \t]*Example[ \t]*[0-9]+[ \t]*:")
        .find_iter(text)
        .count();
    ensure!(
        examples.len() >= headings,
        "only {} of its {headings} examples have an input and an output",
        examples.len()
    );
    Ok(examples)
}

fn case(input: &str, output: &str, function: Option<&Function>, listed: &str) -> Result<Case> {
    let unreadable =
        |side: &str, text: &str| format!("cannot read the {side} {:?}", excerpt(text, 100));
    let Some(function) = function else {
        let values: Vec<_> = named_values(input)
            .into_iter()
            .map(|(_, value)| value)
            .collect();
        ensure!(!values.is_empty(), unreadable("input", input));
        return Ok(Case {
            input: values.join("\n"),
            output: value(output)
                .with_context(|| unreadable("output", output))?
                .0,
        });
    };
    let arguments = arguments(input, function).or_else(|| listed_twin(input, function, listed));
    let arguments = arguments.with_context(|| unreadable("input", input))?;
    let Some(answer) =
        answer(output, function).filter(|answer| fits(function.answer_type(), answer))
    else {
        bail!(unreadable("output", output));
    };
    Ok(Case {
        input: arguments.join("\n"),
        output: answer,
    })
}

/// One value for each parameter: by name where the names agree, else by position.
fn arguments(text: &str, function: &Function) -> Option<Vec<String>> {
    let values = named_values(text);
    let by_name = function
        .params
        .iter()
        .map(|param| values.iter().find(|(name, _)| *name == param.name));
    let ordered = by_name
        .collect::<Option<Vec<_>>>()
        .unwrap_or_else(|| values.iter().collect());
    let usable = values.len() == function.params.len()
        && ordered
            .iter()
            .zip(&function.params)
            .all(|((_, value), param)| fits(&param.value_type, value));
    usable.then(|| {
        ordered
            .into_iter()
            .map(|(_, value)| value.clone())
            .collect()
    })
}

/// For an input with a slip of punctuation: the listed case with the same words and numbers.
fn listed_twin(text: &str, function: &Function, listed: &str) -> Option<Vec<String>> {
    let words = |text: &str| {
        regex!(r"-?[A-Za-z0-9]+")
            .find_iter(text)
            .map(|word| word.as_str().to_owned())
            .collect::<Vec<_>>()
    };
    let shown = words(&regex!(r"[A-Za-z_][A-Za-z0-9_]*\s*=").replace_all(text, " "));
    let lines: Vec<_> = listed.lines().collect();
    let twin = lines
        .chunks(function.params.len().max(1))
        .map(|case| case.join("\n"))
        .find(|case| words(case) == shown)?;
    arguments(&twin, function)
}

fn named_values(mut text: &str) -> Vec<(&str, String)> {
    let mut values = Vec::new();
    while let Some(lead) = regex!(r"^[\s,;]*(?:([A-Za-z_][A-Za-z0-9_]*)\s*[=:]\s*)?").captures(text)
        && let Some((found, rest)) = value(&text[lead[0].len()..])
    {
        values.push((lead.get(1).map_or("", |name| name.as_str()), found));
        text = rest;
    }
    values
}

fn answer(text: &str, function: &Function) -> Option<String> {
    if function.in_place.is_some_and(|place| place.returns_length) {
        // "2, nums = [1,2,_,_]": the list without its unused places.
        let list = regex!(r"(?s)\[.*\]").find(text)?.as_str();
        return Some(value(&regex!(r",?\s*_\s*").replace_all(list, ""))?.0);
    }
    let line = text.lines().next()?.trim();
    match (function.answer_type(), value(text)) {
        (ValueType::String | ValueType::Character, _) if !line.starts_with('"') => {
            Some(Value::from(line.trim_matches(['\'', '“', '”'])).to_string())
        }
        (ValueType::Boolean, None) => Some(line.to_lowercase()),
        // Text after a number may change it, as in "1,000" or "10 + 5".
        (_, Some((_, rest))) if regex!(r"^[ ,]*[0-9+*/^-]").is_match(rest) => None,
        (_, found) => Some(found?.0),
    }
}

/// The JSON value that `text` starts with, without spaces between its tokens, and what follows it.
fn value(text: &str) -> Option<(String, &str)> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let raw = stream.next()?.ok()?.get();
    let compact = regex!(r#"("(?:[^"\\]|\\.)*")|\s+"#).replace_all(raw, "$1");
    Some((compact.into_owned(), &text[stream.byte_offset()..]))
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
