//! Tells apart results that have the same model, the same category and a file of the same name.
//!
//! A result's source is the name of its file or folder. Where that is not enough, the folders above it are put in front,
//! as few as will do, because the source may be published and the rest of the path is nobody's business.

use std::path::{Path, PathBuf};

use super::ModelResults;

/// Results, with the full path that they were read from.
pub struct Found {
    pub path: PathBuf,
    pub results: ModelResults,
}

pub fn with_distinct_sources(found: Vec<Found>) -> Vec<ModelResults> {
    let sources: Vec<String> = found
        .iter()
        .map(|own| distinct_source(own, &found))
        .collect();
    found
        .into_iter()
        .zip(sources)
        .map(|(Found { results, .. }, source)| ModelResults { source, ..results })
        .collect()
}

fn distinct_source(own: &Found, all: &[Found]) -> String {
    let namesakes: Vec<&Path> = all
        .iter()
        .filter(|other| other.path != own.path && look_alike(&other.results, &own.results))
        .map(|other| other.path.as_path())
        .collect();
    if namesakes.is_empty() {
        return own.results.source.clone();
    }
    let ending = own
        .path
        .ancestors()
        .skip(1)
        .filter_map(|folder| own.path.strip_prefix(folder).ok())
        .find(|ending| !namesakes.iter().any(|other| other.ends_with(ending)));
    ending.unwrap_or(&own.path).display().to_string()
}

fn look_alike(a: &ModelResults, b: &ModelResults) -> bool {
    a.model == b.model && a.category == b.category && a.source == b.source
}
