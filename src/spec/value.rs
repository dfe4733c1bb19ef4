//! The values of one test case, whether it was read from an input or is being generated.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. A [`TestCase`] holds one [`Value`] for each declared variable. Every value is an integer or
//! nested lists of integers. A character is its code and a string is a list, so `"ab"` is `[97, 98]`. A real is scaled,
//! so 1.5 with two decimal places is 150.
//!
//! A *subscript* is what a rule writes, and often counts from 1. A *path* holds positions that always count from 0, so
//! `a[1]` of the list `a[1..n]` has the path `[0]`.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::syntax::{Spec, VariableId};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Not generated yet.
    #[default]
    Unset,
    /// The variable does not occur in this row. With queries of the forms `1 x` and `2 l r`, `x` is absent from the
    /// rows of the second form.
    Absent,
    Integer(i128),
    List(Box<List>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct List {
    /// The subscript of the first item.
    pub first: i128,
    pub items: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestCase {
    /// One for each variable.
    pub values: Vec<Value>,
    /// For each binary tree, which places of its level order hold a node and which hold `null`.
    pub tree_shapes: BTreeMap<VariableId, Vec<bool>>,
}

impl TestCase {
    pub fn blank(spec: &Spec) -> Self {
        Self {
            values: vec![Value::Unset; spec.variables.len()],
            tree_shapes: BTreeMap::new(),
        }
    }

    /// The value at a path, which holds positions from 0.
    pub fn get(&self, variable: VariableId, path: &[usize]) -> Option<&Value> {
        let mut value = &self.values[variable];
        for position in path {
            value = value.items().get(*position)?;
        }
        Some(value)
    }

    /// Does nothing if there is no such place.
    pub fn set(&mut self, variable: VariableId, path: &[usize], new: Value) {
        let mut value = &mut self.values[variable];
        for position in path {
            match value {
                Value::List(list) if *position < list.items.len() => {
                    value = &mut list.items[*position]
                }
                _ => return,
            }
        }
        *value = new;
    }
}

impl Value {
    pub fn list(first: i128, items: Vec<Self>) -> Self {
        Self::List(Box::new(List { first, items }))
    }

    pub fn character(character: char) -> Self {
        Self::Integer(code_of(character))
    }

    pub fn string(first: i128, text: &str) -> Self {
        Self::list(first, text.chars().map(Self::character).collect())
    }

    /// Its items, of which anything but a list has none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(list) => &list.items,
            _ => &[],
        }
    }

    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Integer(number) => Some(*number),
            _ => None,
        }
    }

    /// The text of a character or a string.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        self.for_each_number(&mut |code| {
            text.extend(u32::try_from(code).ok().and_then(char::from_u32))
        });
        text
    }

    pub fn for_each_number(&self, call: &mut impl FnMut(i128)) {
        match self {
            Self::Integer(number) => call(*number),
            _ => {
                for item in self.items() {
                    item.for_each_number(call);
                }
            }
        }
    }

    /// A hash of a list's content, by which lists are told apart. `None` while part of it is unset.
    pub fn fingerprint(&self) -> Option<i128> {
        let mut hasher = DefaultHasher::new();
        // Lists are filled from the front, so going backwards finds an unfinished list at the first step.
        for item in self.items().iter().rev() {
            match item {
                Self::Unset => return None,
                Self::Absent => {}
                Self::Integer(number) => number.hash(&mut hasher),
                Self::List(_) => item.fingerprint()?.hash(&mut hasher),
            }
        }
        Some(hasher.finish().into())
    }
}

pub fn code_of(character: char) -> i128 {
    u32::from(character).into()
}
