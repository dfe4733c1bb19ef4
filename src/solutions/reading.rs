//! One reading of a source: its licence, and the programs whose paths name a problem of the store.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::index::Index;
use super::licence::{self, Licence};
use super::paths::{self, Candidate, Match};
use super::tree::Tree;
use super::{address, claims};
use crate::language::Language;
use crate::problem::{ProblemId, Repository};
use crate::store::{RepositoryFile, Store};

#[derive(Default)]
pub struct Reading {
    /// How many programs were matched to a problem, and how many of those are new to the store.
    pub matched: usize,
    pub added: usize,
    pub problems: BTreeSet<ProblemId>,
    /// The paths of the programs that name no problem of the store.
    pub unmatched: Vec<String>,
}

/// Reads the tree, and brings `repository` and its files up to date in the store.
pub fn read(
    store: &Store,
    index: &Index,
    tree: &Tree,
    repository: &mut Repository,
) -> Result<Reading> {
    describe(tree, repository)?;
    let mut reading = Reading::default();

    let mut programs = Vec::new();
    for path in &tree.paths {
        let Some(language) = Language::of_file(Path::new(path)) else {
            continue;
        };
        let candidates = candidates_of(index, tree, path, repository);
        if candidates.is_empty() {
            reading.unmatched.push(path.clone());
        } else {
            programs.push((path.as_str(), language, candidates));
        }
    }

    let paths: Vec<&str> = programs.iter().map(|(path, ..)| *path).collect();
    let mut files = Vec::new();
    let mut ambiguous = Vec::new();
    repository.passed_over.clear();
    for ((path, language, candidates), text) in programs.iter().zip(tree.read(&paths)?) {
        let text = match text {
            // People commit empty files before a contest.
            Ok(text) if text.content.trim().is_empty() => continue,
            Ok(text) => text,
            Err(error) => {
                repository.passed_over.push(format!("{path}: {error:#}"));
                continue;
            }
        };
        match paths::choose(candidates, &text.content) {
            Match::One(problem) => files.push(RepositoryFile {
                problem: problem.id.clone(),
                path: (*path).to_owned(),
                commit: text.commit,
                language: *language,
                code: text.content,
                author: repository.author,
                claim: claims::of_path(path, problem.id.as_str(), &problem.title),
            }),
            Match::None => reading.unmatched.push((*path).to_owned()),
            Match::Ambiguous(ids) => {
                repository.passed_over.push(ambiguity(path, &ids));
                ambiguous.push((*path).to_owned());
            }
        }
    }

    reading.matched = files.len();
    reading.problems = files.iter().map(|file| file.problem.clone()).collect();
    let is_known = store
        .repositories()?
        .iter()
        .any(|held| held.address == repository.address);
    if is_known || repository.follow || !files.is_empty() {
        let unmatched = [reading.unmatched.as_slice(), &ambiguous].concat();
        reading.added = store.put_repository_files(repository, &files, &unmatched)?;
    }
    Ok(reading)
}

pub fn ambiguity(path: &str, ids: &[&str]) -> String {
    format!("{path} is ambiguous: it may be for {}", ids.join(" or "))
}

/// A plain folder's own name may be part of the layout, as when `abc400/` is added and holds `a.py`.
fn candidates_of<'a>(
    index: &'a Index,
    tree: &Tree,
    path: &str,
    repository: &Repository,
) -> Vec<Candidate<'a>> {
    let candidates = paths::candidates(index, path, repository.platform);
    match tree.leading_folders() {
        Some(folders) if candidates.is_empty() => paths::candidates(
            index,
            &folders.join(path).to_string_lossy(),
            repository.platform,
        ),
        _ => candidates,
    }
}

/// Records what the tree says of the repository as a whole.
fn describe(tree: &Tree, repository: &mut Repository) -> Result<()> {
    let licence_paths: Vec<&str> = tree
        .paths
        .iter()
        .map(String::as_str)
        .filter(|path| licence::is_licence_file(path))
        .collect();
    // A file that cannot be read, such as a link out of the folder, gives no licence.
    let texts = tree.read(&licence_paths)?.into_iter().flatten();
    let licences: Vec<Licence> = texts
        .map(|text| licence::recognise(&text.content))
        .collect();

    if !repository.licence_is_named {
        repository.licence = licences
            .iter()
            .find_map(|licence| licence.identifier.clone());
    }
    repository.copyright = licences
        .iter()
        .find_map(|licence| licence.copyright.clone());
    repository.is_own_folder =
        !tree.is_under_git && licence_paths.is_empty() && !repository.licence_is_named;
    repository.public_name = address::public_name(&tree.upstream);
    repository.owner = address::owner(&tree.upstream);
    repository.commit = tree.commit().map(str::to_owned);
    repository.failure = None;
    Ok(())
}
