//! A function's answer is compared as JSON. Numbers stay text, so integers of any size are exact.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{are_close, is_integer};
use crate::problem::{Checker, Unit};

const DEPTH_LIMIT: usize = 64;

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
    // No spelling of the right value is this much longer, and reading a flood would cost memory.
    if answer.len() > 32 * expected.len() + 1024 {
        return false;
    }
    let parse = |text| read(serde_json::from_slice(text).ok()?, 0);
    let (Some(mut wanted), Some(mut given)) = (parse(expected), parse(answer)) else {
        return false;
    };
    if let Checker::Unordered { unit } = checker {
        wanted.sort(*unit);
        given.sort(*unit);
    }
    agree(checker, &wanted, &given)
}

fn read(raw: &RawValue, depth: usize) -> Option<Data> {
    let (text, deeper) = (
        raw.get(),
        Some(depth + 1).filter(|depth| *depth <= DEPTH_LIMIT)?,
    );
    Some(match text.as_bytes().first()? {
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            Data::List(
                items
                    .into_iter()
                    .map(|item| read(item, deeper))
                    .collect::<Option<_>>()?,
            )
        }
        b'{' => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            Data::Map(
                fields
                    .into_iter()
                    .map(|(key, item)| Some((key, read(item, deeper)?)))
                    .collect::<Option<_>>()?,
            )
        }
        b'"' => Data::Text(serde_json::from_str(text).ok()?),
        b'n' | b't' | b'f' => Data::Word(text.to_owned()),
        _ => Data::Number(text.to_owned()),
    })
}

impl Data {
    fn sort(&mut self, unit: Unit) {
        match self {
            Self::List(items) => {
                if unit != Unit::Items {
                    items
                        .iter_mut()
                        .filter(|item| matches!(item, Self::List(_)))
                        .for_each(|item| item.sort(Unit::Items));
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

    /// The same for values that agree exactly.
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

/// `2.0` is `2`, but a float that has lost digits is not the integer that it came from.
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
