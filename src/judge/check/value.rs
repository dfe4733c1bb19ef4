//! A function's answer is compared as JSON. Numbers stay text, so integers of any size are exact.
//!
//! Both sides are read into [`Data`], sorted if the checker allows any order, and compared part by part.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{are_close, is_integer};
use crate::problem::{Checker, Unit};

/// An answer that nests deeper than this is wrong. The limit keeps recursion off the end of the stack.
const DEPTH_LIMIT: usize = 64;
/// No spelling of the right value is longer than this many times the expected text, plus [`LENGTH_MARGIN`].
const LENGTH_FACTOR: usize = 32;
const LENGTH_MARGIN: usize = 1024;

/// A JSON value whose numbers are kept as they were written.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Data {
    /// `null`, `true` or `false`. A boolean is not the number 1 or 0.
    Word(String),
    Number(String),
    Text(String),
    List(Vec<Data>),
    Map(BTreeMap<String, Data>),
}

pub fn passes(checker: &Checker, expected: &[u8], answer: &[u8]) -> bool {
    // An answer that is far too long is not read, because that would cost memory.
    if answer.len() > LENGTH_FACTOR * expected.len() + LENGTH_MARGIN {
        return false;
    }
    let Some(mut wanted) = parse(expected) else {
        return false;
    };
    let Some(mut given) = parse(answer) else {
        return false;
    };
    if let Checker::Unordered { unit } = checker {
        wanted.sort(*unit);
        given.sort(*unit);
    }
    agree(checker, &wanted, &given)
}

fn parse(json: &[u8]) -> Option<Data> {
    let raw = serde_json::from_slice(json).ok()?;
    read(raw, 0)
}

/// Reads a value that lies inside `depth` lists or maps.
fn read(raw: &RawValue, depth: usize) -> Option<Data> {
    if depth >= DEPTH_LIMIT {
        return None;
    }
    let text = raw.get();
    let data = match text.as_bytes().first()? {
        b'[' => {
            let raw_items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            let mut items = Vec::new();
            for item in raw_items {
                items.push(read(item, depth + 1)?);
            }
            Data::List(items)
        }
        b'{' => {
            let raw_fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            let mut fields = BTreeMap::new();
            for (key, item) in raw_fields {
                fields.insert(key, read(item, depth + 1)?);
            }
            Data::Map(fields)
        }
        b'"' => Data::Text(serde_json::from_str(text).ok()?),
        b'n' | b't' | b'f' => Data::Word(text.to_owned()),
        _ => Data::Number(text.to_owned()),
    };
    Some(data)
}

impl Data {
    /// Sorts everything that `unit` allows in any order. An answer that is one string has its letters sorted.
    fn sort(&mut self, unit: Unit) {
        match self {
            Self::List(items) => {
                if unit != Unit::Items {
                    for item in items.iter_mut() {
                        if matches!(item, Self::List(_)) {
                            item.sort(Unit::Items);
                        }
                    }
                }
                if unit != Unit::Inner {
                    items.sort_by_cached_key(Self::sort_key);
                }
            }
            Self::Text(text) => {
                let mut letters: Vec<_> = text.chars().collect();
                letters.sort_unstable();
                *text = letters.into_iter().collect();
            }
            _ => {}
        }
    }

    /// A copy with each number in one standard spelling, so that equal values sort to the same place.
    fn sort_key(&self) -> Self {
        match self {
            Self::Word(word) => Self::Word(word.clone()),
            Self::Number(number) => Self::Number(exact_value(number)),
            Self::Text(text) => Self::Text(text.clone()),
            Self::List(items) => Self::List(items.iter().map(Self::sort_key).collect()),
            Self::Map(fields) => Self::Map(
                fields
                    .iter()
                    .map(|(key, item)| (key.clone(), item.sort_key()))
                    .collect(),
            ),
        }
    }
}

/// The standard spelling of a number. `2.0` becomes `2`. An integer keeps all its digits, so it does not equal a float
/// that has lost some of them.
fn exact_value(number: &str) -> String {
    match number.parse::<f64>() {
        Ok(0.0) => "0".to_owned(),
        Ok(float) if !is_integer(number) && float.fract() == 0.0 => format!("{float:.0}"),
        Ok(float) if !is_integer(number) && float.is_finite() => float.to_string(),
        _ => number.to_owned(),
    }
}

fn agree(checker: &Checker, wanted: &Data, given: &Data) -> bool {
    match (wanted, given, checker) {
        (Data::List(wanted), Data::List(given), _) => {
            wanted.len() == given.len()
                && wanted
                    .iter()
                    .zip(given)
                    .all(|(wanted, given)| agree(checker, wanted, given))
        }
        (Data::Map(wanted), Data::Map(given), _) => {
            wanted.keys().eq(given.keys())
                && wanted
                    .values()
                    .zip(given.values())
                    .all(|(wanted, given)| agree(checker, wanted, given))
        }
        (Data::Number(wanted), Data::Number(given), Checker::Float { absolute, relative }) => {
            are_close(wanted, given, *absolute, *relative)
        }
        (Data::Number(wanted), Data::Number(given), _) => {
            wanted == given || exact_value(wanted) == exact_value(given)
        }
        (Data::Text(wanted), Data::Text(given), Checker::CaseInsensitive) => {
            wanted.eq_ignore_ascii_case(given)
        }
        _ => wanted == given,
    }
}
