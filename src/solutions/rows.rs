//! Solutions in JSON Lines, whose rows name their problems.
//!
//! A [`Row`] holds a problem's id, its programs, and perhaps their verdicts.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::catalog::Names;
use crate::io::input::{Id, Record, Records};
use crate::language::Language;
use crate::problem::{Author, Claim, ProblemId, Repository, Solution};
use crate::store::{Added, RepositoryFile, Store};
use crate::text::regex;

#[derive(Deserialize)]
struct Row {
    question_id: Id,
    code_list: Vec<Option<String>>,
    graded_list: Option<Vec<Option<bool>>>,
    language: Option<Language>,
    author: Option<Author>,
    link: Option<String>,
}

/// The programs of one row, and the problem that they are for.
struct RowSolutions {
    problem: ProblemId,
    solutions: Vec<Solution>,
}

pub fn has_json_name(path: &str) -> bool {
    regex!(r"(?i)\.jsonl?(\.gz|\.zst)?$").is_match(path)
}

/// Whether the file's first row has programs. A repository holds JSON of many other kinds.
pub fn starts_with_programs(file: &Path) -> bool {
    match Records::open(file).map(|mut records| records.next()) {
        Ok(Some(Ok(first))) => first.parse::<Row>().is_ok(),
        _ => false,
    }
}

/// `author` is for the rows that do not name theirs.
pub fn add(
    store: &Store,
    file: &Path,
    origin: &str,
    author: Author,
    added: &mut Added,
) -> Result<()> {
    let names = Names::new(store)?;
    for record in Records::open(file)? {
        let found = record.and_then(|record| read_row(&names, origin, &record, author));
        if let Some(RowSolutions { problem, solutions }) = added.note(found)? {
            let new = store.add_solutions(&problem, &solutions)?;
            added.count(&problem, new, solutions.len());
        }
    }
    Ok(())
}

/// Adds the rows of the file at `path` in someone's repository. They come under its licence, and share its vote.
pub fn add_from_repository(
    store: &Store,
    repository: &Repository,
    path: &str,
    file: &Path,
    added: &mut Added,
) -> Result<()> {
    let names = Names::new(store)?;
    let mut programs = Vec::new();
    for record in Records::open(file)? {
        let found = record.and_then(|record| read_row(&names, path, &record, repository.author));
        let Some(RowSolutions { problem, solutions }) = added.note(found)? else {
            continue;
        };
        for solution in solutions {
            programs.push(RepositoryFile {
                problem: problem.clone(),
                // A path holds one program, so each gets its number within the file.
                path: format!("{path}#{}", programs.len() + 1),
                commit: None,
                language: solution.language,
                code: solution.code,
                author: solution.author,
                claim: if solution.wrong {
                    Claim::Wrong
                } else {
                    Claim::None
                },
            });
        }
        added.problems.insert(problem);
    }
    let new = store.put_repository_files(repository, &programs, &[])?;
    added.added += new;
    added.known += programs.len() - new;
    Ok(())
}

fn read_row(names: &Names, origin: &str, record: &Record, author: Author) -> Result<RowSolutions> {
    let row: Row = record.parse()?;
    let problem = names.id(&row.question_id.0).context(record.place.clone())?;
    if let Some(language) = row.language {
        anyhow::ensure!(
            language.is_for_references(),
            "{}: a reference solution cannot be in {language}",
            record.place
        );
    }
    let verdicts = row.graded_list.unwrap_or_default();

    let mut solutions = Vec::new();
    for (position, code) in row.code_list.into_iter().enumerate() {
        let Some(code) = code.filter(|code| !code.trim().is_empty()) else {
            continue;
        };
        solutions.push(Solution {
            language: row
                .language
                .unwrap_or_else(|| Language::of_reference(&code)),
            code,
            origin: origin.to_owned(),
            link: row.link.clone(),
            author: row.author.unwrap_or(author),
            wrong: verdicts.get(position) == Some(&Some(false)),
            provenance: None,
        });
    }
    Ok(RowSolutions { problem, solutions })
}

/// The origin that is recorded for a solution from a file that belongs to no repository.
pub fn origin_of_file(file: &Path) -> String {
    format!(
        "file {}",
        file.file_name().unwrap_or_default().to_string_lossy()
    )
}
