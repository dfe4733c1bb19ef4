//! The operator's file of models: a table for each, with the day that it came out and the cutoff that is claimed for it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use chrono::NaiveDate;
use serde::Deserialize;

use crate::io::input::{self, toml_day};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub cutoff: Option<Day>,
    #[serde(alias = "release_date")]
    pub released: Option<Day>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Day(#[serde(deserialize_with = "toml_day")] pub NaiveDate);

/// By name in lower case.
pub fn read(path: &Path) -> Result<BTreeMap<String, Model>> {
    let models: BTreeMap<String, Model> = toml::from_str(&input::read_text(path)?)
        .map_err(|error| anyhow!("{}", error.to_string().trim()))
        .context(path.display().to_string())?;
    Ok(models
        .into_iter()
        .map(|(name, model)| (name.to_lowercase(), model))
        .collect())
}
