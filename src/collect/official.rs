//! Attaches tests that a contest's organisers published, from a folder, a zip file or JSON Lines.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use tracing::warn;

use super::codeforces::submission::{Submission, is_cut};
use super::mirror::listed_tests;
use crate::catalog::{Catalog, Names};
use crate::io::files;
use crate::io::input::{self, Id, Records};
use crate::language::Function;
use crate::problem::{Case, Origin, ProblemId};
use crate::store::Added;
use crate::text::{counted, regex};

/// The largest input or output, after decompression.
const FILE_LIMIT: u64 = 256 << 20;

/// `problem` names the problem for all of the tests. Without it, their paths do.
pub fn add(catalog: &Catalog, path: &Path, problem: Option<&str>) -> Result<Added> {
    let names = Names::new(&catalog.store)?;
    let problem = problem.map(|id| names.id(id)).transpose()?;
    let mut adder = Adder {
        catalog,
        names,
        problem,
        added: Added::default(),
    };
    if path.is_dir() {
        adder.pairs(&mut Files::Folder, path, files::under(path)?)?;
    } else if path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("zip"))
    {
        let zip = File::open(path)
            .map_err(anyhow::Error::from)
            .and_then(|file| Ok(zip::ZipArchive::new(file)?));
        let zip = zip.with_context(|| format!("cannot read {}", path.display()))?;
        let root = path.with_extension("");
        let inside = zip
            .file_names()
            .filter_map(Result::ok)
            .filter(|name| !regex!(r"/$|(^|/)(\.[^/.]|__MACOSX)").is_match(name));
        let names: BTreeMap<_, _> = inside
            .map(|name| {
                (
                    root.join(name.replace('\\', "/").trim_start_matches('/')),
                    name.into_owned(),
                )
            })
            .collect();
        let paths = names.keys().cloned().collect();
        adder.pairs(&mut Files::Zip(zip, names), path, paths)?;
    } else {
        adder.rows(path)?;
    }
    let added = adder.added;
    ensure!(
        added.added + added.known > 0,
        "{}: no test could be added",
        path.display()
    );
    Ok(added)
}

enum Files {
    Folder,
    /// With each entry's name, by the path that it would have when unpacked. Nothing is unpacked.
    Zip(zip::ZipArchive<File>, BTreeMap<PathBuf, String>),
}

impl Files {
    /// The file's text, and its size.
    fn read(&mut self, path: &Path) -> Result<(String, usize)> {
        let mut read = || {
            let bytes = match self {
                Self::Folder => input::read_capped(File::open(path)?, FILE_LIMIT)?,
                Self::Zip(zip, names) => input::read_capped(
                    zip.by_name(names.get(path).context("it is missing")?)?,
                    FILE_LIMIT,
                )?,
            };
            ensure!(
                !is_cut(&String::from_utf8_lossy(&bytes)),
                "it is a test that Codeforces has cut short"
            );
            let size = bytes.len();
            Ok((input::text_of(bytes, FILE_LIMIT)?, size))
        };
        read().with_context(|| path.display().to_string())
    }
}

/// A test's folder and name, and whether this file is its input.
fn side_of(path: &Path) -> Option<(&Path, String, bool)> {
    let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
    let side = folder
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default();
    if regex!(r"(?i)^(in|inputs?|out|outputs?|ans|answers?)$").is_match(side) {
        let name = regex!(r"(?i)^(?:in|out)put[-_.]?|\.(?:in|out|ans|txt)$")
            .replace_all(name, "")
            .into_owned();
        return Some((folder.parent()?, name, side.starts_with(['i', 'I'])));
    }
    let found = regex!(
        r"(?i)^(?<name>.*)\.(?<side>in|out|ans)(?:\.txt)?$|^(?<word>in|out)put[-_.]?(?<number>[0-9]+)(?:\.txt)?$"
    )
    .captures(name)?;
    let (name, side) = (
        found.name("name").or(found.name("number"))?,
        found.name("side").or(found.name("word"))?,
    );
    Some((
        folder,
        name.as_str().to_owned(),
        side.as_str().eq_ignore_ascii_case("in"),
    ))
}

struct Adder<'a> {
    catalog: &'a Catalog,
    names: Names<'a>,
    problem: Option<ProblemId>,
    added: Added,
}

/// By name, the input and output files.
type Pairs = BTreeMap<String, [Option<PathBuf>; 2]>;

impl Adder<'_> {
    fn pairs(&mut self, files: &mut Files, root: &Path, paths: Vec<PathBuf>) -> Result<()> {
        let mut folders: BTreeMap<&Path, Pairs> = BTreeMap::new();
        for path in &paths {
            if let Some((folder, name, is_input)) = side_of(path) {
                // `N.ans` sorts before `N.out`, which may be some program's output when both are there.
                folders.entry(folder).or_default().entry(name).or_default()[usize::from(!is_input)]
                    .get_or_insert(path.clone());
            }
        }
        ensure!(
            !folders.is_empty(),
            "{} holds no tests: expected in/ and out/, or N.in with N.out or N.ans",
            root.display()
        );
        for (folder, pairs) in folders {
            let list = Some(folder.join("list.txt")).filter(|list| paths.contains(list));
            let outcome = self.folder(files, folder, &pairs, list.as_deref());
            self.added.note(outcome)?;
        }
        Ok(())
    }

    fn folder(
        &mut self,
        files: &mut Files,
        folder: &Path,
        pairs: &Pairs,
        list: Option<&Path>,
    ) -> Result<()> {
        let named = self.problem.clone().map_or_else(
            || self.names.of_path(&std::path::absolute(folder)?),
            |id| Ok(Some(id)),
        )?;
        let id = named.with_context(|| {
            format!(
                "{} is not named after a problem of the store: pass --problem",
                folder.display()
            )
        })?;
        let function = self.catalog.problem(&id)?.content.function;
        let listed = list
            .map(|list| listed_tests(&files.read(list)?.0).context(list.display().to_string()))
            .transpose()?;
        let listed = listed.unwrap_or_default();
        if listed.len() > pairs.len() {
            warn!(
                "{}: list.txt names {}, and {} are there",
                folder.display(),
                counted(listed.len(), "test"),
                pairs.len()
            );
        }
        let mut read = |name: &str, pair: &[Option<PathBuf>; 2]| match pair {
            [Some(input), Some(output)] => {
                let (place, (input, input_size), (output, output_size)) =
                    (input.display(), files.read(input)?, files.read(output)?);
                let sizes = listed
                    .iter()
                    .find(|(listed, _)| listed == name)
                    .map(|(_, sizes)| *sizes);
                ensure!(
                    sizes.is_none_or(|sizes| sizes == [input_size, output_size]),
                    "{place}: its size or its output's is not the one in list.txt"
                );
                checked(Case { input, output }, function.as_ref()).context(place.to_string())
            }
            [Some(input), None] => bail!("{} has no output file", input.display()),
            [None, output] => bail!(
                "{} has no input file",
                output.as_deref().unwrap_or(folder).display()
            ),
        };
        let mut order: Vec<_> = pairs.iter().collect();
        order.sort_by_key(|(name, _)| {
            (
                name.trim_end_matches(|c: char| c.is_ascii_digit()),
                name.len(),
            )
        });
        let mut given = 0;
        let cases = order
            .into_iter()
            .filter_map(|(name, pair)| self.added.note(read(name, pair)).ok()?)
            .inspect(|_| given += 1);
        let added = self.catalog.store.add_tests(&id, Origin::Official, cases)?;
        self.added.count(&id, added, given);
        Ok(())
    }

    fn rows(&mut self, path: &Path) -> Result<()> {
        #[derive(Deserialize)]
        struct Row {
            question_id: Option<Id>,
            #[serde(flatten)]
            case: Case,
        }
        for record in Records::open(path)? {
            let add = |record: input::Record| {
                let (id, cases) = match Submission::read(&record.parse()?) {
                    Some(submission) => (Some(submission.problem), submission.tests),
                    None => record
                        .parse()
                        .map(|row: Row| (row.question_id.map(|id| id.0), vec![row.case]))?,
                };
                let id = self
                    .problem
                    .clone()
                    .map(String::from)
                    .or(id)
                    .ok_or_else(|| anyhow!("it has no question_id: pass --problem"));
                let id = id
                    .and_then(|id| self.names.id(&id))
                    .context(record.place.clone())?;
                let function = self.catalog.problem(&id)?.content.function;
                let cases = cases
                    .into_iter()
                    .map(|case| checked(case, function.as_ref()))
                    .collect::<Result<Vec<_>>>()
                    .context(record.place)?;
                Ok((
                    cases.len(),
                    self.catalog.store.add_tests(&id, Origin::Official, cases)?,
                    id,
                ))
            };
            if let Some((given, added, id)) = self.added.note(record.and_then(add))? {
                self.added.count(&id, added, given);
            }
        }
        Ok(())
    }
}

/// A function's test in another form would fail every program.
fn checked(case: Case, function: Option<&Function>) -> Result<Case> {
    let Some(function) = function else {
        return Ok(case);
    };
    let (input, output) = (case.input.trim().to_owned(), case.output.trim().to_owned());
    let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let count = function.params.len();
    ensure!(
        (count == 0 || input.lines().count() == count)
            && input.lines().all(is_json)
            && is_json(&output),
        "a test of {} needs {} of JSON as input, and one JSON value as output",
        function.name,
        counted(count, "line")
    );
    Ok(Case { input, output })
}
