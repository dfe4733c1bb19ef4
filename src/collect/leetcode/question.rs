//! Parses a question reply into [`Content`].
//!
//! The statement is HTML. The function that the question asks for comes from its `metaData`, which is JSON inside a
//! string. A question that is not a plain call of one function gets a flag that says why.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use crate::language::{Function, InPlace, Param, ValueType};
use crate::problem::{Checker, Content, Flag, Platform, Rating, Unit};
use crate::statement::{Markup, examples, html, read_prose};
use crate::text::regex;

const MARKUP: Markup = Markup {
    base: Platform::Leetcode.site(),
    tex_delimiter: None,
};

/// The site's categories of questions that are not answered by an algorithm in a language of our choice.
const OTHER_CATEGORIES: [&str; 5] = ["Database", "Shell", "Concurrency", "JavaScript", "pandas"];

/// The question whose statement a reply holds. A page spreads its fields over several objects, which are joined.
pub fn find(reply: &Value) -> Option<Value> {
    let objects = super::objects(reply);
    let parts: Vec<_> = objects
        .iter()
        .filter_map(|object| object["question"].as_object())
        .collect();
    let with_statement = *parts.iter().find(|part| part.contains_key("content"))?;
    let mut whole = with_statement.clone();
    for part in parts {
        if may_be_same_question(part, &whole) {
            for (key, value) in part {
                whole.entry(key).or_insert_with(|| value.clone());
            }
        }
    }
    Some(whole.into())
}

/// Whether the two agree on every identifying field that both have.
fn may_be_same_question(first: &Map<String, Value>, second: &Map<String, Value>) -> bool {
    for key in ["titleSlug", "questionId"] {
        if let Some(in_first) = first.get(key)
            && let Some(in_second) = second.get(key)
            && in_first != in_second
        {
            return false;
        }
    }
    true
}

pub fn parse(question: &Value) -> Result<Content> {
    let mut content = Content {
        title: html::squeeze(text_field(question, "title")?),
        rating: Some(Rating::Label(
            text_field(question, "difficulty")?.to_owned(),
        )),
        ..Content::default()
    };
    if question["isPaidOnly"] == true {
        content.flags.insert(Flag::Paid);
        if question["content"].is_null() {
            return Ok(content);
        }
    }
    let page = html::parse(text_field(question, "content")?)?;
    content.statement = MARKUP.markdown(page.root_element());
    ensure!(!content.statement.is_empty(), "the statement is empty");
    read_interface(question, &mut content)?;

    // Examples that cannot be read are an error only if the question could otherwise be graded.
    let plain_text = html::raw_text(page.root_element());
    let example_inputs = question["exampleTestcases"].as_str().unwrap_or_default();
    let examples = examples::read(&plain_text, content.function.as_ref(), example_inputs);
    if let Ok(examples) = &examples {
        content.examples = examples.clone();
    }
    let is_gradable = content.flags.is_empty();
    read_prose(&mut content);
    if is_gradable && !content.flags.contains(&Flag::NoEnglish) && examples?.is_empty() {
        bail!("found no examples in the statement");
    }

    // A statement may print its own judge. One that sorts the answer takes any order.
    let judge_sorts = regex!(r"(?s)Custom Judge.*\bsort\(").is_match(&plain_text);
    if judge_sorts && content.checker == Checker::Exact {
        content.checker = Checker::Unordered { unit: Unit::Items };
    }
    Ok(content)
}

fn text_field<'a>(question: &'a Value, field: &str) -> Result<&'a str> {
    question[field]
        .as_str()
        .with_context(|| format!("the question has no {field}"))
}

/// Reads the starter code and the function, and flags a question that asks for something else.
fn read_interface(question: &Value, content: &mut Content) -> Result<()> {
    let snippets = question["codeSnippets"]
        .as_array()
        .context("the question has no codeSnippets")?;
    let starter = snippet_in(snippets, "python3");
    content.starter_code = starter.clone().unwrap_or_default();
    content.cpp_starter_code = snippet_in(snippets, "cpp");
    let meta: Value = serde_json::from_str(text_field(question, "metaData")?)
        .context("its metaData is not JSON")?;

    let category = question["categoryTitle"].as_str().unwrap_or_default();
    let asks_for_class = meta["systemdesign"] == true
        || meta["classname"].is_string()
        || !content.starter_code.contains("class Solution");
    if OTHER_CATEGORIES.contains(&category) || starter.is_none() {
        content.flags.insert(Flag::NotAlgorithmic);
    } else if asks_for_class {
        content.flags.insert(Flag::ClassDesign);
    } else {
        let function = signature(&meta).context("its metaData does not describe a function")?;
        if !is_called_plainly(&function, &meta, &content.starter_code) {
            content.flags.insert(Flag::CustomDriver);
        }
        content.function = Some(function);
    }
    Ok(())
}

/// The starter code in the language that the site calls `language_slug`.
fn snippet_in(snippets: &[Value], language_slug: &str) -> Option<String> {
    let snippet = snippets
        .iter()
        .find(|snippet| snippet["langSlug"] == language_slug)?;
    Some(snippet["code"].as_str()?.replace("\r\n", "\n"))
}

fn signature(meta: &Value) -> Option<Function> {
    let mut params = Vec::new();
    for param in meta["params"].as_array()? {
        params.push(Param {
            name: param["name"].as_str()?.trim().to_owned(),
            value_type: value_type(param)?,
        });
    }
    let output = &meta["output"];
    let in_place = output["paramindex"].as_u64().map(|param| InPlace {
        param: param as usize,
        returns_length: output["size"] == "ret",
    });
    Some(Function {
        name: meta["name"].as_str()?.trim().to_owned(),
        params,
        returns: value_type(&meta["return"])?,
        in_place,
    })
}

/// A type in our one spelling: `list<list<Integer>>` is `integer[][]`.
fn value_type(described: &Value) -> Option<ValueType> {
    let written = described["type"].as_str()?.replace(' ', "");
    let base = written
        .replace("list<", "")
        .replace("List<", "")
        .replace(['>', '[', ']'], "");
    let base = if base.ends_with("Node") {
        base
    } else {
        base.to_lowercase()
    };
    let depth = written.matches(['<', '[']).count();
    Some(ValueType::from(base + &"[]".repeat(depth)))
}

/// Whether passing the example's values to the starter code's method is what the site does.
fn is_called_plainly(function: &Function, meta: &Value, starter: &str) -> bool {
    let Some(written) = Function::from_starter(&function.name, starter) else {
        return false;
    };
    let is_unknown =
        |value_type: &ValueType| matches!(value_type.innermost(), ValueType::Unknown(_));
    // A problem that is marked as manual has a driver of its own, which may convert the types.
    let written_types = written.types().map(without_width);
    let described_types = function.types().map(without_width);
    let is_converted = meta["manual"] == true && !written_types.eq(described_types);
    written.params.len() == function.params.len()
        && !function.types().any(is_unknown)
        && *function.answer_type() != ValueType::Void
        && !is_converted
}

/// Starter code does not tell a long from an integer, or a character from a string.
fn without_width(value_type: &ValueType) -> ValueType {
    match value_type {
        ValueType::Long => ValueType::Integer,
        ValueType::Character => ValueType::String,
        ValueType::List(element) => ValueType::List(Box::new(without_width(element))),
        other => other.clone(),
    }
}
