//! Programs that are said to solve a problem, and who they count as when references vote.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Claim, Credit, Provenance};
use crate::language::Language;
use crate::text::{digest, display_as_serde};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Person,
    Model,
    Unknown,
}

display_as_serde!(Author);

impl Solution {
    /// It ends the origin of a row whose file lay in such a folder. The row has a vote of its own, and so no provenance.
    pub const IN_UNLICENSED_FOLDER: &str = ", in a folder with no licence";

    pub fn digest(&self) -> String {
        Self::digest_of(self.language, &self.code)
    }

    /// Solutions with the same voter share one vote: the files of one owner's repositories, or the programs of one post.
    /// Nothing says who wrote a row of JSON Lines, so each is its own voter.
    pub fn voter(&self) -> String {
        match (&self.provenance, &self.link) {
            (Some(provenance), _) => provenance.repository.owner.clone(),
            (None, Some(link)) => link.clone(),
            (None, None) => self.digest(),
        }
    }

    pub fn is_in_own_folder(&self) -> bool {
        self.provenance
            .as_ref()
            .is_some_and(|provenance| provenance.repository.is_own_folder)
    }

    /// Whether its path says that the site accepted it.
    pub fn is_said_accepted(&self) -> bool {
        self.provenance
            .as_ref()
            .is_some_and(|provenance| provenance.claim == Claim::Accepted)
    }

    pub fn credit(&self) -> Option<Credit> {
        self.provenance.as_ref()?.credit()
    }

    /// Whether an execution item may show it.
    pub fn may_be_republished(&self) -> bool {
        match &self.provenance {
            Some(provenance) => provenance.repository.may_be_republished(),
            None => !self.origin.ends_with(Self::IN_UNLICENSED_FOLDER),
        }
    }

    pub fn digest_of(language: Language, code: &str) -> String {
        digest([&language.to_string(), code])
    }
}
