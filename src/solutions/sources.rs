//! Lists, unfollows and drops the repositories and folders that were added. The store calls each a [`Repository`].

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::address;
use super::git::Git;
use crate::config::Home;
use crate::problem::{Platform, Repository};
use crate::store::Store;

/// One source, with how much it has given.
#[derive(Serialize)]
pub struct ListedSource {
    pub address: String,
    pub follow: bool,
    pub platform: Option<Platform>,
    pub licence: Option<String>,
    /// Whether its programs may appear in a release.
    pub republished: bool,
    pub solutions: usize,
    pub problems: usize,
    pub commit: Option<String>,
    pub failure: Option<String>,
    pub passed_over: Vec<String>,
}

pub struct DroppedSource {
    pub address: String,
    /// How many solutions went with it.
    pub solutions: usize,
}

pub fn list_sources(home: &Home) -> Result<Vec<ListedSource>> {
    let store = Store::open(home)?;
    let mut sources = Vec::new();
    for repository in store.repositories()? {
        let (solutions, problems) = store.count_repository_files(&repository.address)?;
        let republished = repository.may_be_republished();
        sources.push(ListedSource {
            address: repository.address,
            follow: repository.follow,
            platform: repository.platform,
            licence: repository.licence,
            republished,
            solutions,
            problems,
            commit: repository.commit,
            failure: repository.failure,
            passed_over: repository.passed_over,
        });
    }
    Ok(sources)
}

/// Stops following a source, and keeps its solutions. Returns its address as the store has it.
pub fn unfollow(home: &Home, path_or_url: &str) -> Result<String> {
    let store = Store::open(home)?;
    let mut repository = named_source(&store, path_or_url)?;
    repository.follow = false;
    repository.failure = None;
    store.put_repository(&repository)?;
    Ok(repository.address)
}

/// Removes a source, its solutions and our copy of it.
pub fn drop_source(home: &Home, path_or_url: &str) -> Result<DroppedSource> {
    let store = Store::open(home)?;
    let address = named_source(&store, path_or_url)?.address;
    let solutions = store.drop_repository(&address)?;
    let copy = Git::folder_of_copy(&home.cache(), &address);
    if copy.exists() {
        std::fs::remove_dir_all(&copy)
            .with_context(|| format!("cannot remove {}", copy.display()))?;
    }
    Ok(DroppedSource { address, solutions })
}

/// The source with this address, however the address is written. A URL and a folder are never the same source.
pub fn find(store: &Store, address: &str) -> Result<Option<Repository>> {
    let is_same = |held: &Repository| {
        if address::is_url(address) {
            address::is_url(&held.address)
                && address::identity(&held.address) == address::identity(address)
        } else {
            held.address == address
        }
    };
    Ok(store.repositories()?.into_iter().find(is_same))
}

/// The source that the operator means by a URL or a path. Its folder need not exist any more.
fn named_source(store: &Store, given: &str) -> Result<Repository> {
    let mut address = given.to_owned();
    if !address::is_url(given) {
        let path = Path::new(given)
            .canonicalize()
            .or_else(|_| std::path::absolute(given))?;
        address = path.to_string_lossy().trim_end_matches('/').to_owned();
    }
    find(store, &address)?
        .with_context(|| format!("{given} is not a source of solutions: see `solutions sources`"))
}
