//! Which problems a refresh should report, found by comparing the home before and after it.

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
    /// The problems that the latest release holds or leaves out.
    released: HashSet<ProblemId>,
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
            before.released = ids;
        }
        Ok(before)
    }

    /// The problems whose row has changed. One that another command collected since the last release has not changed in
    /// this refresh, but it is new to the new release, so it is reported too.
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
                && !self.released.contains(&row.id);
            has_changed || is_newly_released
        });
        Ok(rows)
    }
}
