//! Corrects results with what the operator's file of models says.

use std::collections::HashSet;

use tracing::warn;

use super::{CutoffBasis, ModelResults};
use crate::config::ModelsFile;
use crate::text::{counted, some_of};

/// A value in the file overrides the one that came with the results. What the file leaves out stays as it was.
pub fn apply(file: &ModelsFile, results: &mut ModelResults) {
    let has_cutoff = |model: &str| file.entries(model).any(|entry| entry.cutoff.is_some());
    let keeps_own = results.cutoff.is_some() && !has_cutoff(&results.model);
    let generator = results.generator.as_ref();
    let keeps_generators = generator
        .is_some_and(|generator| generator.cutoff.is_some() && !has_cutoff(&generator.model));
    if !keeps_own && !keeps_generators {
        results.cutoff_basis = CutoffBasis::Operator;
    }

    for entry in file.entries(&results.model) {
        results.cutoff = entry.cutoff.map(|day| day.0).or(results.cutoff);
        results.released = entry.released.map(|day| day.0).or(results.released);
    }
    if let Some(generator) = &mut results.generator {
        for entry in file.entries(&generator.model) {
            generator.cutoff = entry.cutoff.map(|day| day.0).or(generator.cutoff);
        }
    }
    let names = match &results.summary {
        Some(summary) => summary.identity.model_names(),
        None => vec![results.model.as_str()],
    };
    results.price = file.price(&names).or(results.price);
    // The run's own name is the first, and so has the last word.
    for entry in names.iter().rev().flat_map(|name| file.entries(name)) {
        let profile = &mut results.profile;
        profile.maker = entry.maker.clone().or(profile.maker.take());
        profile.open_weights = entry.open_weights.or(profile.open_weights);
        profile.link = entry.link.clone().or(profile.link.take());
    }
}

/// A misspelt name leaves its model without a cutoff, and so ranked on problems that it may have seen. An entry with
/// a price and no cutoff is not warned of, since it is written before the model has a run.
pub fn warn_of_unknown_names(file: &ModelsFile, known: &[String]) {
    let known: HashSet<String> = known.iter().map(|name| name.to_lowercase()).collect();
    let has_only_price = |name: &str| {
        file.entries(name)
            .all(|entry| entry.price.is_some() && entry.cutoff.is_none())
    };
    let unknown: Vec<&String> = file
        .names()
        .filter(|name| !known.contains(&name.to_lowercase()) && !has_only_price(name))
        .collect();
    if !unknown.is_empty() {
        warn!(
            "{}: no results match {}: {}",
            file.path.display(),
            counted(unknown.len(), "name"),
            some_of(&unknown)
        );
    }
}
