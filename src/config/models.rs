//! The operator's file of models. It is TOML, with one table for each [`Model`] under the model's name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use chrono::NaiveDate;
use serde::Deserialize;

use super::Home;
use crate::io::input::{self, toml_day};
use crate::problem::Price;
use crate::text::WebLink;

/// What the operator knows about a model.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The last day of its training data, as claimed.
    pub cutoff: Option<Day>,
    /// The day that it came out.
    #[serde(alias = "release_date")]
    pub released: Option<Day>,
    pub price: Option<Price>,
    /// Who trained it.
    pub maker: Option<String>,
    /// Whether anyone can download it.
    pub open_weights: Option<bool>,
    /// A page about it.
    pub link: Option<WebLink>,
}

/// A day as TOML writes it.
#[derive(Clone, Copy, Deserialize)]
pub struct Day(#[serde(deserialize_with = "toml_day")] pub NaiveDate);

/// The file's models, by their names as it spells them.
pub struct ModelsFile {
    pub path: PathBuf,
    models: BTreeMap<String, Model>,
}

impl ModelsFile {
    /// Reads the named file, or else the home's own if there is one.
    pub fn find(home: &Home, named: Option<&Path>) -> Result<Option<Self>> {
        let path = match named {
            Some(path) => path.to_owned(),
            None if home.models().exists() => home.models(),
            None => return Ok(None),
        };
        let models: BTreeMap<String, Model> = toml::from_str(&input::read_text(&path)?)
            .map_err(|error| anyhow!("{}", error.to_string().trim()))
            .context(path.display().to_string())?;
        for (name, model) in &models {
            if let Some(price) = &model.price {
                price
                    .check()
                    .with_context(|| format!("{}: {name}", path.display()))?;
            }
        }
        Ok(Some(Self { path, models }))
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.models.keys()
    }

    /// Letter case does not count, so a model may have several entries.
    pub fn entries(&self, model: &str) -> impl Iterator<Item = &Model> {
        let model = model.to_lowercase();
        self.models
            .iter()
            .filter(move |(name, _)| name.to_lowercase() == model)
            .map(|(_, entry)| entry)
    }

    /// The price under the first of these names that has one.
    pub fn price(&self, names: &[&str]) -> Option<Price> {
        let mut entries = names.iter().flat_map(|name| self.entries(name));
        entries.find_map(|entry| entry.price)
    }
}
