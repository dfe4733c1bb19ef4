use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Language, Provenance};
use crate::util::{digest, display_as_serde};

/// A program that is said to solve a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    pub language: Language,
    pub code: String,
    /// How it reached the store.
    pub origin: String,
    pub link: Option<String>,
    pub author: Author,
    /// Its source says that it fails, so it serves only to choose tests that it fails.
    pub wrong: bool,
    /// Set for a file of a folder or a repository.
    pub provenance: Option<Provenance>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Person,
    Model,
    Unknown,
}

display_as_serde!(Author);

impl Solution {
    pub fn digest(&self) -> String {
        Self::digest_of(self.language, &self.code)
    }

    pub fn digest_of(language: Language, code: &str) -> String {
        digest([&language.to_string(), code])
    }
}
