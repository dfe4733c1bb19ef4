//! Parses a question reply.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::language::{Function, InPlace, Param, ValueType};
use crate::problem::{Checker, Content, Flag, Platform, Rating, Unit};
use crate::statement::{Markup, examples, html, read_prose};
use crate::text::regex;

const MARKUP: Markup = Markup {
    base: Platform::Leetcode.site(),
    tex_delimiter: None,
};

/// The question whose statement a reply holds. A page spreads its fields over several objects, which are joined.
pub fn find(reply: &Value) -> Option<Value> {
    let objects = super::objects(reply);
    let parts: Vec<_> = objects
        .iter()
        .filter_map(|object| object["question"].as_object())
        .collect();
    let mut whole = (*parts.iter().find(|part| part.contains_key("content"))?).clone();
    for part in parts {
        if ["titleSlug", "questionId"].iter().all(|key| {
            part.get(*key)
                .zip(whole.get(*key))
                .is_none_or(|(a, b)| a == b)
        }) {
            for (key, value) in part {
                whole.entry(key).or_insert_with(|| value.clone());
            }
        }
    }
    Some(whole.into())
}

pub fn parse(question: &Value) -> Result<Content> {
    let text = |field: &str| {
        question[field]
            .as_str()
            .with_context(|| format!("the question has no {field}"))
    };
    let mut content = Content {
        title: html::squeeze(text("title")?),
        rating: Some(Rating::Label(text("difficulty")?.to_owned())),
        ..Content::default()
    };
    if question["content"].is_null() && question["isPaidOnly"] == true {
        content.flags.insert(Flag::Paid);
        return Ok(content);
    }
    let page = html::parse(text("content")?)?;
    content.statement = MARKUP.markdown(page.root_element());
    ensure!(!content.statement.is_empty(), "the statement is empty");
    let snippets = question["codeSnippets"]
        .as_array()
        .context("the question has no codeSnippets")?;
    let snippet_in = |language: &str| {
        let snippet = snippets
            .iter()
            .find(|snippet| snippet["langSlug"] == language)?;
        Some(snippet["code"].as_str()?.replace("\r\n", "\n"))
    };
    let starter = snippet_in("python3");
    content.starter_code = starter.clone().unwrap_or_default();
    content.cpp_starter_code = snippet_in("cpp");
    let meta: Value =
        serde_json::from_str(text("metaData")?).context("its metaData is not JSON")?;

    let other_kind = matches!(
        text("categoryTitle"),
        Ok("Database" | "Shell" | "Concurrency" | "JavaScript" | "pandas")
    );
    if other_kind || starter.is_none() {
        content.flags.insert(Flag::NotAlgorithmic);
    } else if meta["systemdesign"] == true
        || meta["classname"].is_string()
        || !content.starter_code.contains("class Solution")
    {
        content.flags.insert(Flag::ClassDesign);
    } else {
        let function = signature(&meta)?;
        if !is_called_plainly(&function, &meta, &content.starter_code) {
            content.flags.insert(Flag::CustomDriver);
        }
        content.function = Some(function);
    }
    if question["isPaidOnly"] == true {
        content.flags.insert(Flag::Paid);
    }

    let shown = html::raw_text(page.root_element());
    let found = examples::read(
        &shown,
        content.function.as_ref(),
        text("exampleTestcases").unwrap_or_default(),
    );
    let gradable = content.flags.is_empty();
    content.examples = found.as_ref().cloned().unwrap_or_default();
    read_prose(&mut content);
    if gradable && !content.flags.contains(&Flag::NoEnglish) && found?.is_empty() {
        bail!("found no examples in the statement");
    }
    // A statement may print its own judge. One that sorts the answer takes any order.
    if regex!(r"(?s)Custom Judge.*\bsort\(").is_match(&shown) && content.checker == Checker::Exact {
        content.checker = Checker::Unordered { unit: Unit::Items };
    }
    Ok(content)
}

fn signature(meta: &Value) -> Result<Function> {
    let param = |param: &Value| {
        Some(Param {
            name: param["name"].as_str()?.trim().to_owned(),
            value_type: value_type(param)?,
        })
    };
    let read = || {
        let output = &meta["output"];
        let in_place = output["paramindex"].as_u64().map(|param| InPlace {
            param: param as usize,
            returns_length: output["size"] == "ret",
        });
        Some(Function {
            name: meta["name"].as_str()?.trim().to_owned(),
            params: meta["params"]
                .as_array()?
                .iter()
                .map(param)
                .collect::<Option<_>>()?,
            returns: value_type(&meta["return"])?,
            in_place,
        })
    };
    read().context("its metaData does not describe a function")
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
    let is_converted = meta["manual"] == true
        && !written
            .types()
            .map(without_width)
            .eq(function.types().map(without_width));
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
        ValueType::List(item) => ValueType::List(Box::new(without_width(item))),
        other => other.clone(),
    }
}
