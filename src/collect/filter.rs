//! [`ContestFilter`] says which contests to take, whether from a site or from pages that are here already.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::site;
use crate::problem::{Platform, ProblemId, Selection};
use crate::store::Store;
use crate::text::{Setting, UsageError};

/// The ids of the contests that the operator named, by platform and in the order given.
pub type NamedContests = BTreeMap<Platform, Vec<String>>;

/// Which contests to take.
#[derive(Clone, Default)]
pub struct ContestFilter {
    pub selection: Selection,
    /// When not empty, only these, whatever the sources' filters say.
    pub contests: Vec<String>,
}

impl ContestFilter {
    /// The platforms that the selection admits.
    pub(super) fn platforms(&self) -> impl Iterator<Item = Platform> {
        Platform::all().filter(|platform| self.selection.has_platform(*platform))
    }

    /// Fails if the named contests and the selected platforms contradict each other.
    pub(super) fn validate(&self) -> Result<()> {
        self.by_platform()?;
        Ok(())
    }

    /// The named contests, each under the platform that its id points to.
    pub(super) fn by_platform(&self) -> Result<NamedContests> {
        let mut named = NamedContests::new();
        for contest in &self.contests {
            let owner = self
                .platforms()
                .find(|platform| site::of(*platform).could_own(contest));
            let Some(owner) = owner else {
                bail!(UsageError(format!(
                    "{} {contest} is not the id of a contest on the chosen platforms",
                    Setting("contest")
                )));
            };
            let ids = named.entry(owner).or_default();
            if !ids.contains(contest) {
                ids.push(contest.clone());
            }
        }
        for platform in &self.selection.platforms {
            if !named.is_empty() && !named.contains_key(platform) {
                bail!(UsageError(format!(
                    "{} {platform} cannot apply: no {} names one of its contests",
                    Setting("platform"),
                    Setting("contest")
                )));
            }
        }
        Ok(named)
    }

    /// Whether to take a problem whose page is here already. Any contest that held it may be the one that is named,
    /// but only the earliest gives its date.
    pub(super) fn covers_problem(&self, store: &Store, id: &ProblemId) -> Result<bool> {
        let appearances = store.appearances(id)?;
        let is_named = appearances
            .iter()
            .any(|(contest, _)| self.names(&contest.id));
        if !self.contests.is_empty() && !is_named {
            return Ok(false);
        }
        match appearances.first() {
            Some((earliest, _)) => Ok(self.selection.has_date(earliest.start)),
            None => Ok(true),
        }
    }

    fn names(&self, contest_id: &str) -> bool {
        self.contests
            .iter()
            .any(|named| named.eq_ignore_ascii_case(contest_id))
    }
}
