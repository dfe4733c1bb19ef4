//! Finds the releases that runs were graded on. A run has only its release's name and digest.

use std::collections::BTreeSet;

use crate::config::Home;
use crate::release::Release;
use crate::score::ModelResults;
use crate::text::regex;

/// Those of the home, oldest first. A run from elsewhere may name a version that the home lacks, or one that holds
/// something else here, and that is no error.
pub fn in_home(home: &Home, all: &[ModelResults]) -> Vec<Release> {
    let mut versions: BTreeSet<(u32, &str)> = BTreeSet::new();
    for name in all.iter().filter_map(|results| results.release.as_deref()) {
        let version = regex!(r"^(?:v[0-9]+\.\.)?v([0-9]+)$").captures(name);
        if let Some(number) = version.and_then(|found| found[1].parse().ok()) {
            versions.insert((number, name));
        }
    }
    versions
        .into_iter()
        .filter_map(|(_, name)| Release::open(home, name).ok())
        .filter(|release| was_graded_on(release, all))
        .collect()
}

/// Whether any of the results was graded on this release.
pub fn was_graded_on(release: &Release, all: &[ModelResults]) -> bool {
    all.iter()
        .any(|results| results.release_digest.as_ref() == Some(&release.digest))
}
