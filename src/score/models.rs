//! Reads the operator's file of models. It is TOML, with one table for each [`Model`] under the model's name.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use chrono::NaiveDate;
use serde::Deserialize;

use crate::io::input::{self, toml_day};

/// What the operator knows about a model.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The last day of its training data, as claimed.
    pub cutoff: Option<Day>,
    /// The day that it came out.
    #[serde(alias = "release_date")]
    pub released: Option<Day>,
}

/// A day as TOML writes it.
#[derive(Clone, Copy, Deserialize)]
pub struct Day(#[serde(deserialize_with = "toml_day")] pub NaiveDate);

/// The models in the file, by their names in lower case.
pub fn read(path: &Path) -> Result<BTreeMap<String, Model>> {
    let models: BTreeMap<String, Model> = toml::from_str(&input::read_text(path)?)
        .map_err(|error| anyhow!("{}", error.to_string().trim()))
        .context(path.display().to_string())?;
    Ok(models
        .into_iter()
        .map(|(name, model)| (name.to_lowercase(), model))
        .collect())
}
