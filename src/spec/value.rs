//! The values of one test case. Every value is a number or nested lists of numbers: a character is its code.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::syntax::{Spec, VariableId};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Not generated yet.
    #[default]
    Unset,
    /// This row is a query of a form that lacks the variable.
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
        // Lists are filled from the front, so an unfinished one is noticed at once from the back.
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
