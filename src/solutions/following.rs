//! Reads the followed sources again, as every `refresh` does, and says in a [`Followed`] what each gave.

use anyhow::Result;
use serde::Serialize;
use tracing::warn;

use super::index::Index;
use super::reading;
use super::tree::Tree;
use crate::catalog::Catalog;
use crate::config::Home;
use crate::problem::Repository;
use crate::store::StoreError;

/// What one followed source gave in a `refresh`.
#[derive(Serialize)]
pub struct Followed {
    pub address: String,
    /// The newest commit that has been read.
    pub commit: Option<String>,
    /// Solutions that are new to the store.
    pub added: usize,
    /// Why it could not be read this time.
    pub failure: Option<String>,
}

/// Reads every followed source again. A source that has not changed may still hold solutions to new problems.
/// One that cannot be read is named in the result, and the others go on.
pub fn follow(home: &Home, catalog: &Catalog) -> Result<Vec<Followed>> {
    let store = &catalog.store;
    let mut repositories = store.repositories()?;
    repositories.retain(|repository| repository.follow);
    if repositories.is_empty() {
        return Ok(Vec::new());
    }

    let index = Index::of(catalog)?;
    let mut followed = Vec::new();
    for earlier in repositories {
        let mut repository = earlier.clone();
        let outcome = Tree::open(&earlier.address, &home.cache())
            .and_then(|tree| reading::read(store, &index, &tree, &mut repository));
        let added = match outcome {
            Ok(reading) => reading.added,
            Err(error) if error.is::<StoreError>() => return Err(error),
            Err(error) => {
                warn!("cannot read {}: {error:#}", earlier.address);
                repository = Repository {
                    failure: Some(format!("{error:#}")),
                    ..earlier.clone()
                };
                store.put_repository(&repository)?;
                0
            }
        };
        // Only new reasons are logged, so that a daily job does not repeat them.
        for reason in &repository.passed_over {
            if !earlier.passed_over.contains(reason) {
                warn!("{}: {reason}", repository.address);
            }
        }
        followed.push(Followed {
            address: repository.address,
            commit: repository.commit,
            added,
            failure: repository.failure,
        });
    }
    Ok(followed)
}
