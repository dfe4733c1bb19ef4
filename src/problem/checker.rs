//! The rules by which a program's answer is compared with the expected one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::language::Language;

/// How a program's answer is compared with the expected one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Checker {
    #[default]
    Exact,
    /// A number passes if it is within either bound.
    Float {
        absolute: f64,
        relative: f64,
    },
    Unordered {
        unit: Unit,
    },
    CaseInsensitive,
    /// An operator's program decides.
    Program {
        language: Language,
        source: String,
    },
}

/// What may come in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// The lines of the output; or the items of a returned list, or the characters of a returned string.
    #[default]
    Items,
    /// The words within each line; or the items within each inner list.
    Inner,
    /// Both.
    Both,
}

impl Checker {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Float { .. } => "float",
            Self::Unordered { .. } => "unordered",
            Self::CaseInsensitive => "case_insensitive",
            Self::Program { .. } => "program",
        }
    }
}
