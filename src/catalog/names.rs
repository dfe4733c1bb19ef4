//! Which of the store's problems an id or a path in the operator's files names.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};

use crate::problem::ProblemId;
use crate::store::Store;
use crate::text::regex;

pub struct Names<'a> {
    store: &'a Store,
    ids: HashSet<ProblemId>,
}

impl<'a> Names<'a> {
    pub fn new(store: &'a Store) -> Result<Self> {
        Ok(Self {
            store,
            ids: store.ids()?.into_iter().collect(),
        })
    }

    /// The id as the store spells it.
    pub fn id(&self, id: &str) -> Result<ProblemId> {
        self.find(id)
            .with_context(|| format!("the store has no problem {id}"))
    }

    fn find(&self, id: &str) -> Option<ProblemId> {
        self.ids.get(&id.into()).cloned()
    }

    /// A path names a problem if it ends with an id, or with a contest and a position in it, such as `ABC170/A`.
    /// Folders with general names, such as `tests`, may follow.
    pub fn of_path(&self, path: &Path) -> Result<Option<ProblemId>> {
        let general =
            regex!(r"(?i)^(tests?|test[-_]?cases|cases|data|secret|samples?|hidden|solutions?)$");
        let mut from_the_end = path
            .iter()
            .rev()
            .filter_map(|part| part.to_str())
            .skip_while(|part| general.is_match(part));
        let Some(last) = from_the_end.next() else {
            return Ok(None);
        };
        let contest = from_the_end.next().unwrap_or_default();

        // A position need not be the id's suffix: arc065_c is problem E of its contest. So the listing decides.
        let entries = self.store.entries(contest)?;
        let by_position = if entries.is_empty() {
            self.find(&format!("{contest}_{last}"))
        } else {
            let entry = entries
                .iter()
                .find(|entry| entry.label.eq_ignore_ascii_case(last));
            entry.and_then(|entry| self.find(entry.problem.as_str()))
        };
        Ok(by_position.or_else(|| self.find(last)))
    }
}
