//! Lists and removes the solutions that the store holds for one problem.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::config::Home;
use crate::language::Language;
use crate::problem::{Author, ProblemId, Solution};
use crate::store::Store;

/// How many characters of a solution's digest are listed.
const LISTED_DIGEST_LENGTH: usize = 12;
/// A shorter start of a digest could match a solution by accident.
const SHORTEST_DIGEST_PREFIX: usize = 8;

/// A solution, with where it came from and what the last build of its problem's tests made of it.
#[derive(Serialize)]
pub struct ListedSolution {
    /// The start of its digest, by which [`remove`] knows it.
    pub digest: String,
    pub language: Language,
    pub author: Author,
    /// It passed its problem's known tests.
    pub verified: bool,
    /// Its source says that it fails.
    pub wrong: bool,
    pub origin: String,
    pub link: Option<String>,
    pub repository: Option<String>,
    pub commit: Option<String>,
    pub path: Option<String>,
    pub licence: Option<String>,
    /// Why the build did not use it.
    pub rejected: Option<String>,
    pub code: String,
}

/// It is an error if the problem has no solution.
pub fn list(home: &Home, id: &ProblemId) -> Result<Vec<ListedSolution>> {
    let store = Store::open(home)?;
    let solutions = store.solutions(id)?;
    ensure!(!solutions.is_empty(), "the store has no solution for {id}");
    let build = store
        .build(id)?
        .map(|stored| stored.build)
        .unwrap_or_default();

    let mut listed = Vec::new();
    for solution in solutions {
        let digest = solution.digest();
        let rejection = build.rejection_of(&solution);
        let provenance = solution.provenance.as_ref();
        listed.push(ListedSolution {
            digest: digest[..LISTED_DIGEST_LENGTH].to_owned(),
            language: solution.language,
            author: solution.author,
            verified: build.verified.contains(&digest),
            wrong: solution.wrong,
            origin: solution.origin,
            link: solution.link,
            repository: provenance.map(|file| file.repository.address.clone()),
            commit: provenance.and_then(|file| file.commit.clone()),
            path: provenance.map(|file| file.path.clone()),
            licence: provenance.and_then(|file| file.repository.licence.clone()),
            rejected: rejection.map(|rejection| rejection.cause.clone()),
            code: solution.code,
        });
    }
    Ok(listed)
}

/// Removes the one solution whose digest starts with `digest_prefix`, and returns it.
pub fn remove(home: &Home, id: &ProblemId, digest_prefix: &str) -> Result<Solution> {
    let store = Store::open(home)?;
    let mut matching = store.solutions(id)?;
    matching.retain(|solution| solution.digest().starts_with(digest_prefix));
    if digest_prefix.len() < SHORTEST_DIGEST_PREFIX || matching.len() != 1 {
        bail!("{id} has no solution {digest_prefix}: see `solutions list {id}`");
    }
    let solution = matching.remove(0);
    store.remove_solution(id, &solution)?;
    Ok(solution)
}
