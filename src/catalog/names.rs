//! Which of the store's problems an id or a path names.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

use crate::problem::id_key;
use crate::store::Store;
use crate::text::regex;

pub struct Names<'a> {
    store: &'a Store,
    ids: HashMap<String, String>,
}

impl<'a> Names<'a> {
    pub fn new(store: &'a Store) -> Result<Self> {
        Ok(Self {
            store,
            ids: store
                .ids()?
                .into_iter()
                .map(|id| (id_key(&id), id))
                .collect(),
        })
    }

    pub fn id(&self, id: &str) -> Result<String> {
        self.ids
            .get(&id_key(id))
            .cloned()
            .with_context(|| format!("the store has no problem {id}"))
    }

    /// A path ends with an id, or with a contest and a position in it, such as `ABC170/A`.
    pub fn of_path(&self, path: &Path) -> Result<Option<String>> {
        let plain =
            regex!(r"(?i)^(tests?|test[-_]?cases|cases|data|secret|samples?|hidden|solutions?)$");
        let mut parts = path
            .iter()
            .rev()
            .filter_map(|part| part.to_str())
            .skip_while(|part| plain.is_match(part));
        let (Some(last), contest) = (parts.next(), parts.next().unwrap_or_default()) else {
            return Ok(None);
        };
        // A position need not be the id's suffix: arc065_c is problem E of its contest.
        let listed = self.store.entries(contest)?;
        let placed = match listed
            .iter()
            .find(|entry| entry.label.eq_ignore_ascii_case(last))
        {
            Some(entry) => Some(entry.problem.clone()),
            None => listed.is_empty().then(|| format!("{contest}_{last}")),
        };
        Ok(placed
            .and_then(|id| self.id(&id).ok())
            .or_else(|| self.id(last).ok()))
    }
}
