//! Which problems a refresh should report, found by comparing the home (the folder with the store and the releases)
//! before and after it.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::catalog::Catalog;
use crate::config::Home;
use crate::problem::{ProblemId, Selection};
use crate::release::Folder;
use crate::status::{ProblemRow, State, problem_rows};

/// The home as a refresh finds it.
#[derive(Default)]
pub struct Before {
    rows: HashMap<ProblemId, ProblemRow>,
    /// The problems that were in the store when the latest release was made, whether it took them or left them out.
    known_to_latest_release: HashSet<ProblemId>,
}

impl Before {
    pub fn read(home: &Home) -> Result<Self> {
        let mut before = Self::default();
        if !home.store().exists() {
            return Ok(before);
        }
        for row in problem_rows(&Catalog::open(home)?, &Selection::default())? {
            before.rows.insert(row.id.clone(), row);
        }
        // There may be no release yet. A damaged one is reported when the next is made.
        if let Ok(ids) = Folder::find(home, "latest").and_then(|latest| latest.known_ids()) {
            before.known_to_latest_release = ids;
        }
        Ok(before)
    }

    /// The problems whose status row has changed, and those that a new release is the first to know of. The second kind may
    /// have been collected by a separate `collect` command, so that this refresh did not change their rows.
    pub fn changed_problems(
        &self,
        catalog: &Catalog,
        has_new_release: bool,
    ) -> Result<Vec<ProblemRow>> {
        let mut rows = problem_rows(catalog, &Selection::default())?;
        rows.retain(|row| {
            let has_changed = self.rows.get(&row.id) != Some(row);
            let is_newly_released = has_new_release
                && row.state != State::NotCollected
                && !self.known_to_latest_release.contains(&row.id);
            has_changed || is_newly_released
        });
        Ok(rows)
    }
}
