//! A whole build for a caller that has only a home and settings. It starts the judge, opens the catalog, builds, and
//! writes a shard's part.

use std::path::PathBuf;

use anyhow::Result;

use super::{Assistant, BuildSummary, Scope, build, part, slurm};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::io::progress::Observer;
use crate::judge::{self, Judge};
use crate::language::Language;

pub struct HomeBuild {
    pub summary: BuildSummary,
    /// Where the part was written, if the scope is a shard.
    pub part_folder: Option<PathBuf>,
}

/// Builds tests in the home's store. If the scope is a shard, its part is then written to `part_folder`, or else to the
/// home's folder for that shard.
pub fn build_in_home(
    home: &Home,
    settings: judge::Settings,
    scope: &Scope,
    assistant: Option<Assistant>,
    part_folder: Option<PathBuf>,
    observer: Observer,
) -> Result<HomeBuild> {
    let judge = Judge::ready_for(settings, Language::DEFAULT)?;
    let catalog = Catalog::open(home)?;
    let Some(shard) = scope.shard else {
        return Ok(HomeBuild {
            summary: build(&catalog, &judge, scope, assistant, observer)?,
            part_folder: None,
        });
    };
    let folder = part_folder.unwrap_or_else(|| home.part(shard.part, shard.of));
    let _lock = slurm::lock_part(&folder)?;
    let summary = build(&catalog, &judge, scope, assistant, observer)?;
    part::write(&catalog, &judge, scope, shard, &summary.failures, &folder)?;
    Ok(HomeBuild {
        summary,
        part_folder: Some(folder),
    })
}
