//! The signature of the function that a problem asks for, in a form that belongs to no one language.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The method of `class Solution` that a function problem asks for.
///
/// Types are spelled `integer`, `long`, `double`, `boolean`, `string`, `character`, `void`, `TreeNode` or
/// `ListNode`, with `[]` for each level of list. An empty type is unknown, and is passed as plain JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Function {
    pub name: String,
    pub params: Vec<Param>,
    #[schemars(with = "String")]
    pub returns: ValueType,
    /// Set when the answer is left in an argument.
    pub in_place: Option<InPlace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Param {
    pub name: String,
    #[serde(rename = "type")]
    #[schemars(with = "String")]
    pub value_type: ValueType,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InPlace {
    /// The argument's position, from 0.
    pub param: usize,
    /// Only as many of its items count as the function returns.
    pub returns_length: bool,
}

/// The type of an argument or of a returned value. It is stored in the spelling that [`Function`] describes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum ValueType {
    Integer,
    Long,
    Double,
    Boolean,
    String,
    Character,
    Void,
    TreeNode,
    ListNode,
    List(Box<ValueType>),
    /// A type that we cannot build, as its source spelt it. It is empty if the source gave none.
    Unknown(String),
}

/// No real signature nests lists deeper. The bound keeps a damaged file from exhausting the stack.
const DEEPEST_LIST: usize = 32;

impl Function {
    /// In Python, the function of this name takes the source of some assertions, runs it after the program, and returns
    /// whether they hold.
    pub const ASSERTIONS: &str = "<assertions>";

    /// The type of the value that is compared with the expected output.
    pub fn answer_type(&self) -> &ValueType {
        match self.in_place.and_then(|place| self.params.get(place.param)) {
            Some(changed) => &changed.value_type,
            None => &self.returns,
        }
    }

    /// The types of the parameters, and then the returned type.
    pub fn types(&self) -> impl Iterator<Item = &ValueType> {
        self.params
            .iter()
            .map(|param| &param.value_type)
            .chain([&self.returns])
    }

    /// Whether a call can be checked by comparing literals: it changes no argument, and has no tree or linked list.
    pub fn has_literal_calls(&self) -> bool {
        self.in_place.is_none() && !self.types().any(ValueType::has_nodes)
    }
}

impl ValueType {
    /// The type under all levels of list.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::List(item) => item.innermost(),
            other => other,
        }
    }

    /// How many levels of list it has.
    pub fn depth(&self) -> usize {
        match self {
            Self::List(item) => 1 + item.depth(),
            _ => 0,
        }
    }

    /// Whether a value holds linked nodes, which have no literal.
    pub fn has_nodes(&self) -> bool {
        match self.innermost() {
            Self::TreeNode | Self::ListNode => true,
            Self::Unknown(spelling) => spelling.contains("Node"),
            _ => false,
        }
    }
}

impl Default for ValueType {
    fn default() -> Self {
        Self::Unknown(String::new())
    }
}

impl From<String> for ValueType {
    fn from(spelling: String) -> Self {
        let innermost = spelling.trim_end_matches("[]");
        let depth = (spelling.len() - innermost.len()) / "[]".len();
        if depth > DEEPEST_LIST {
            return Self::Unknown(spelling);
        }
        let mut value_type = match innermost {
            "integer" => Self::Integer,
            "long" => Self::Long,
            "double" => Self::Double,
            "boolean" => Self::Boolean,
            "string" => Self::String,
            "character" => Self::Character,
            "void" => Self::Void,
            "TreeNode" => Self::TreeNode,
            "ListNode" => Self::ListNode,
            other => Self::Unknown(other.to_owned()),
        };
        for _ in 0..depth {
            value_type = Self::List(Box::new(value_type));
        }
        value_type
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Integer => "integer",
            Self::Long => "long",
            Self::Double => "double",
            Self::Boolean => "boolean",
            Self::String => "string",
            Self::Character => "character",
            Self::Void => "void",
            Self::TreeNode => "TreeNode",
            Self::ListNode => "ListNode",
            Self::List(item) => return write!(formatter, "{item}[]"),
            Self::Unknown(spelling) => spelling,
        })
    }
}

impl From<ValueType> for String {
    fn from(value_type: ValueType) -> Self {
        value_type.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A release's digest covers its signatures, so no spelling may change on its way through.
    #[test]
    fn every_spelling_comes_back_unchanged() {
        let very_deep = format!("long{}", "[]".repeat(100_000));
        for spelling in [
            "long[][]",
            "TreeNode",
            "",
            "[]",
            "Dict[str, int][]",
            &very_deep,
        ] {
            assert_eq!(ValueType::from(spelling.to_owned()).to_string(), spelling);
        }
        assert_eq!(
            ValueType::from("long[][]".to_owned()).innermost(),
            &ValueType::Long
        );
    }
}
