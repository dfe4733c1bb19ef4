//! Takes reference solutions from the operator. None is trusted until it has passed a problem's known tests.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Added;
use super::naming::Names;
use crate::files;
use crate::input::{self, Id, Record, Records};
use crate::problem::{Author, Language, Solution};
use crate::store::Store;
use crate::util::regex;

#[derive(Deserialize)]
struct Row {
    question_id: Id,
    code_list: Vec<Option<String>>,
    graded_list: Option<Vec<bool>>,
    language: Option<Language>,
    author: Option<Author>,
    link: Option<String>,
}

/// `author` is for solutions that do not name theirs.
pub fn add(store: &Store, path: &Path, author: Author) -> Result<Added> {
    let (names, mut added) = (Names::new(store)?, Added::default());
    let mut keep = |found: Result<(String, Vec<Solution>)>| {
        let Some((id, solutions)) = added.note(found)? else {
            return Ok(());
        };
        added.count(&id, store.add_solutions(&id, &solutions)?, solutions.len());
        anyhow::Ok(())
    };
    for file in files::under(path)? {
        if let Some(language) = Language::of_file(&file) {
            keep(of_file(&names, &file, language, author))?;
        } else if file == path
            || regex!(r"(?i)\.jsonl?(\.gz|\.zst)?$").is_match(&file.to_string_lossy())
        {
            Records::open(&file)?.try_for_each(|record| {
                keep(record.and_then(|record| of_row(&names, &file, &record, author)))
            })?;
        }
    }
    ensure!(
        added.added + added.known > 0,
        "{}: no solution could be added; expected .py or .cpp files, or JSON Lines",
        path.display()
    );
    Ok(added)
}

fn origin(file: &Path) -> String {
    format!(
        "file {}",
        file.file_name().unwrap_or_default().to_string_lossy()
    )
}

/// `ID/any.py`, `ID.py`, `CONTEST/POSITION.py` or `ID-any.py`.
fn of_file(
    names: &Names,
    file: &Path,
    language: Language,
    author: Author,
) -> Result<(String, Vec<Solution>)> {
    let whole = std::path::absolute(file)?.with_extension("");
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    let shortened = name
        .rmatch_indices(['-', '_', '.'])
        .map(|(at, _)| whole.with_file_name(&name[..at]));
    let mut places = [whole.parent().unwrap_or(&whole).to_owned(), whole.clone()]
        .into_iter()
        .chain(shortened);
    let id = places.find_map(|place| names.of_path(&place).transpose());
    let id = id.with_context(|| {
        format!(
            "{} is not named after a problem of the store",
            file.display()
        )
    })??;
    Ok((
        id,
        vec![Solution {
            language,
            code: input::read_text(file)?,
            origin: origin(file),
            link: None,
            author,
            wrong: false,
        }],
    ))
}

fn of_row(
    names: &Names,
    file: &Path,
    record: &Record,
    author: Author,
) -> Result<(String, Vec<Solution>)> {
    let row: Row = record.parse()?;
    let id = names.id(&row.question_id.0).context(record.place.clone())?;
    let solution = |(place, code): (usize, &Option<String>)| {
        let code = code.clone().filter(|code| !code.trim().is_empty())?;
        Some(Solution {
            language: row.language.unwrap_or_else(|| Language::of_source(&code)),
            code,
            origin: origin(file),
            link: row.link.clone(),
            author: row.author.unwrap_or(author),
            wrong: row
                .graded_list
                .as_ref()
                .and_then(|graded| graded.get(place))
                == Some(&false),
        })
    };
    Ok((
        id,
        row.code_list
            .iter()
            .enumerate()
            .filter_map(solution)
            .collect(),
    ))
}
