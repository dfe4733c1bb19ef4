//! One reading of a source: its licence, and the programs whose paths name a problem of the store.
//!
//! Paths are matched first, so that only the files that may matter are read. Their code then settles which problem
//! each is for. The outcome is counted in a [`Reading`].

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::index::Index;
use super::licence::{self, Licence};
use super::paths::{self, Candidate, Match};
use super::tree::{Text, Tree};
use super::{address, claims};
use crate::language::Language;
use crate::problem::{Author, ProblemId, Repository};
use crate::store::{RepositoryFile, Store};

pub struct Reading {
    /// How many programs were matched to a problem, and how many of those are new to the store.
    pub matched: usize,
    pub added: usize,
    pub problems: BTreeSet<ProblemId>,
    /// The paths of the programs that name no problem of the store.
    pub unmatched: Vec<String>,
}

/// A file whose path may name a problem.
struct Program<'a> {
    path: &'a str,
    language: Language,
    candidates: Vec<Candidate<'a>>,
}

/// A tree's programs, sorted by whether they could be matched to one problem.
#[derive(Default)]
struct Matching {
    files: Vec<RepositoryFile>,
    unmatched_paths: Vec<String>,
    ambiguous_paths: Vec<String>,
    /// A message for each file that is ambiguous or cannot be read.
    passed_over: Vec<String>,
}

/// Reads the tree, and brings `repository` and its files up to date in the store.
pub fn read(
    store: &Store,
    index: &Index,
    tree: &Tree,
    repository: &mut Repository,
) -> Result<Reading> {
    describe(tree, repository)?;
    let matching = match_programs(index, tree, repository)?;
    repository.passed_over = matching.passed_over;
    let files = matching.files;

    // A new source that gave nothing is not recorded, unless it is followed and so may give something later.
    let is_known = store
        .repositories()?
        .iter()
        .any(|known| known.address == repository.address);
    let mut added = 0;
    if is_known || repository.follow || !files.is_empty() {
        let without_problem = [
            matching.unmatched_paths.as_slice(),
            &matching.ambiguous_paths,
        ]
        .concat();
        added = store.put_repository_files(repository, &files, &without_problem)?;
    }
    Ok(Reading {
        matched: files.len(),
        added,
        problems: files.iter().map(|file| file.problem.clone()).collect(),
        unmatched: matching.unmatched_paths,
    })
}

fn match_programs(index: &Index, tree: &Tree, repository: &Repository) -> Result<Matching> {
    let mut matching = Matching::default();
    let mut programs = Vec::new();
    for path in &tree.paths {
        let Some(language) = Language::of_file(Path::new(path)) else {
            continue;
        };
        let candidates = candidates_of(index, tree, path, repository);
        if candidates.is_empty() {
            matching.unmatched_paths.push(path.clone());
        } else {
            programs.push(Program {
                path,
                language,
                candidates,
            });
        }
    }

    let paths: Vec<&str> = programs.iter().map(|program| program.path).collect();
    for (program, text) in programs.iter().zip(tree.read(&paths)?) {
        match text {
            // People commit empty files before a contest.
            Ok(text) if text.content.trim().is_empty() => {}
            Ok(text) => matching.add(program, text, repository.author),
            Err(error) => matching
                .passed_over
                .push(format!("{}: {error:#}", program.path)),
        }
    }
    Ok(matching)
}

impl Matching {
    fn add(&mut self, program: &Program, text: Text, author: Author) {
        let path = program.path;
        match paths::choose(&program.candidates, &text.content) {
            Match::One(problem) => self.files.push(RepositoryFile {
                problem: problem.id.clone(),
                path: path.to_owned(),
                commit: text.commit,
                language: program.language,
                code: text.content,
                author,
                claim: claims::of_path(path, problem.id.as_str(), &problem.title),
            }),
            Match::None => self.unmatched_paths.push(path.to_owned()),
            Match::Ambiguous(ids) => {
                self.passed_over.push(ambiguity(path, &ids));
                self.ambiguous_paths.push(path.to_owned());
            }
        }
    }
}

/// The message for a path that may be for any of these problems.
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
