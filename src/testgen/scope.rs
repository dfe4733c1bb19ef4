//! Which problems a build takes. A [`Scope`] turns a selection, a shard or a list of ids into the store's problems.

use anyhow::Result;

use crate::catalog::{Catalog, StoredProblem};
use crate::problem::{ProblemId, Selection, Shard};

/// Which problems are built.
#[derive(Default)]
pub struct Scope {
    pub selection: Selection,
    /// When this is not empty, only these problems are built, whatever the selection and the shard.
    pub ids: Vec<ProblemId>,
    /// When this is set, only this share of the selection is built.
    pub shard: Option<Shard>,
    /// Also build the problems whose last build still stands.
    pub force: bool,
    /// How many times the usual work each search gets, if that is to be more.
    pub effort: Option<u32>,
}

impl Scope {
    /// The problems in the scope, read one at a time.
    pub(super) fn problems<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> Box<dyn Iterator<Item = Result<StoredProblem>> + 'a> {
        if !self.ids.is_empty() {
            return Box::new(self.ids.iter().map(|id| catalog.require(id)));
        }
        let selected = catalog.selected(&self.selection);
        Box::new(selected.filter(|problem| match (problem, self.shard) {
            (Ok(problem), Some(shard)) => shard.has(&problem.id),
            _ => true,
        }))
    }
}
