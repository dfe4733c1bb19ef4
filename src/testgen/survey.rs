//! Which statements yield a full specification. No program is run.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::generate;
use super::spec::{self, Spec};
use crate::catalog::Catalog;
use crate::problem::{Content, Platform, Selection};
use crate::progress::Progress;
use crate::util::number_of;

#[derive(Default, Serialize)]
pub struct Survey {
    pub platforms: BTreeMap<Platform, Share>,
    /// For each problem with no full specification, the sentences that were not understood, or another cause.
    pub lacking: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Serialize)]
pub struct Share {
    pub statements: usize,
    pub full: usize,
}

pub fn seed(id: &str) -> u64 {
    number_of(&id.to_lowercase())
}

/// A specification is full when every constraint is understood, it accepts every example, and it gives new inputs.
pub fn full(id: &str, content: &Content) -> Result<(Spec, Vec<generate::Input>), Vec<String>> {
    let cause = |error: anyhow::Error| vec![format!("{error:#}")];
    let spec = spec::read(content).map_err(cause)?;
    if !spec.unread.is_empty() {
        return Err(spec
            .unread
            .iter()
            .map(|sentence| format!("not understood: {sentence}"))
            .collect());
    }
    let inputs = generate::small(&spec, seed(id)).map_err(cause)?;
    Ok((spec, inputs))
}

pub fn survey(catalog: &Catalog, selection: &Selection) -> Result<Survey> {
    let (mut survey, progress) = (Survey::default(), Progress::new("reading", None));
    for item in catalog.selected(selection) {
        let item = item?;
        let share = survey.platforms.entry(item.platform).or_default();
        share.statements += 1;
        match full(&item.id, &item.content) {
            Ok(_) => share.full += 1,
            Err(causes) => drop(survey.lacking.insert(item.id, causes)),
        }
        progress.advance(1);
    }
    Ok(survey)
}
