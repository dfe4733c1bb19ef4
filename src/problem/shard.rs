use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::id_key;
use crate::util::number_of;

/// One of several parts of some work. Its id alone decides which part a problem is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub part: u32,
    pub of: u32,
}

impl Shard {
    pub fn has(self, problem: &str) -> bool {
        number_of(&id_key(problem)) % u64::from(self.of) + 1 == u64::from(self.part)
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            text.split_once('/').and_then(|(part, of)| Some(Self { part: part.parse().ok()?, of: of.parse().ok()? }))
        };
        read().filter(|shard| (1..=shard.of).contains(&shard.part)).ok_or("write K/N, with K from 1 to N")
    }
}
