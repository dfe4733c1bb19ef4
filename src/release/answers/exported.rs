//! What `run export` adds to LiveCodeBench's rows, so that a run is scored and graded again as it would be from its folder.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::problem::{ItemInfo, Price, Scenario, Selection, Usage};
use crate::text::changed_fields;

/// Whose a run is and how it was made. Exports of format 1 have only the first four fields.
#[derive(Clone, Serialize, Deserialize)]
pub struct Provenance {
    pub model: String,
    pub scenario: Scenario,
    pub cot: bool,
    pub cutoff: Option<NaiveDate>,
    pub language: Option<Language>,
    pub release: Option<String>,
    pub release_digest: Option<String>,
    pub selection: Option<Selection>,
    /// How many items the run was asked to cover.
    pub asked: Option<usize>,
    /// Set if the run left items out and did not record which, as runs of format 1 did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial_because: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generator: Option<Generator>,
    /// The settings that should be equal for two scores to be compared, by name.
    #[serde(default)]
    pub conditions: BTreeMap<String, String>,
    /// What a reader of its score should know.
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
}

/// The model that wrote the programs which a repair run starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Generator {
    pub model: String,
    /// The last day of its training data, if that was given.
    pub cutoff: Option<NaiveDate>,
}

/// The `contestbench` field of a row.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exported {
    #[serde(flatten)]
    pub run: Provenance,
    pub model_tests: bool,
    #[serde(default)]
    pub weak_tests: bool,
    /// The numbers of the item's samples that are faults. The row's lists have only the other samples.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<usize>,
    /// The numbers of the samples whose replies ended at the cap on tokens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cut_off: Vec<usize>,
    /// In repair, for each sample in the row's lists: whether the program passed already, and so was kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Option<bool>>,
    /// The tokens of the item's replies.
    #[serde(default)]
    pub usage: Usage,
    /// The items that have no row. Only the first row lists them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unscored: Vec<Unscored>,
}

/// An item that a run was asked to cover and has no score for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unscored {
    #[serde(flatten)]
    pub info: ItemInfo,
    /// How many samples it has, all of them faults. It is 0 if the item was not taken.
    pub faults: u16,
    /// The tokens of the replies that are faults.
    #[serde(default)]
    pub usage: Usage,
}

impl Provenance {
    /// Fails unless two rows of one file can be of the same run. The shards of a run can.
    pub fn check_same_run(first: Option<&Self>, other: Option<&Self>) -> Result<()> {
        let (Some(first), Some(other)) = (first, other) else {
            ensure!(
                first.is_none() && other.is_none(),
                "the file mixes rows of an exported run with other rows"
            );
            return Ok(());
        };
        let changes = changed_fields(&first.identity(), &other.identity());
        ensure!(
            changes.is_empty(),
            "it is of another run than the first row ({})",
            changes.join("; ")
        );
        Ok(())
    }

    fn identity(&self) -> serde_json::Value {
        serde_json::json!({
            "model": self.model,
            "scenario": self.scenario,
            "cot": self.cot,
            "conditions": self.conditions,
        })
    }
}
