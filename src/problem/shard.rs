//! Splitting work between machines, problem by problem.

use std::collections::HashMap;
use std::fmt::Display;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ProblemId;
use crate::text::stable_hash;

/// One of several parts of some work. Its id alone decides which part a problem is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub part: u32,
    pub of: u32,
}

impl Shard {
    pub fn has(self, problem: &ProblemId) -> bool {
        let part = stable_hash(&problem.to_lowercase()) % u64::from(self.of) + 1;
        part == u64::from(self.part)
    }

    /// Fails unless the parts, each given with its name, are all the parts of one split with none repeated.
    pub fn check_whole(parts: &[(impl Display, Self)]) -> Result<()> {
        let Some((first, Self { of, .. })) = parts.first() else {
            bail!("there are no parts")
        };
        let mut seen = HashMap::new();
        for (name, shard) in parts {
            ensure!(
                shard.of == *of,
                "{first} is one of {of} parts, and {name} is one of {}",
                shard.of
            );
            if let Some(twin) = seen.insert(shard.part, name) {
                bail!(
                    "{twin} and {name} overlap: both are part {} of {of}",
                    shard.part
                );
            }
        }
        match (1..=*of).find(|part| !seen.contains_key(part)) {
            Some(part) => bail!(
                "part {part} of {of} is missing; there are only {}",
                parts.len()
            ),
            None => Ok(()),
        }
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (part, of) = text.split_once('/').unwrap_or_default();
        match (part.parse(), of.parse()) {
            (Ok(part), Ok(of)) if (1..=of).contains(&part) => Ok(Self { part, of }),
            _ => Err("write K/N, with K from 1 to N"),
        }
    }
}
