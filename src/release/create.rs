//! Freezes the store into the next release. It is built aside and renamed into place, so none is ever half there.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;
use tracing::warn;

use super::Folder;
use super::folder::versions;
use super::manifest::{Counts, content_digest, tests_file};
use super::writer::Writer;
use crate::catalog::{Catalog, LeftOut, WithdrawnTest, has_stale_items};
use crate::config::Home;
use crate::io::files;
use crate::io::progress::{Observer, Step};
use crate::problem::{Problem, Question, Scenario, Selection};
use crate::store::Store;
use crate::text::{Setting, some_of};

const DRAFT: &str = ".draft";

#[derive(Serialize)]
pub struct Created {
    pub name: String,
    /// False when the latest release had this content already.
    pub is_new: bool,
    pub digest: String,
    pub counts: Counts,
}

impl Created {
    fn of(folder: Folder, is_new: bool) -> Self {
        Self {
            name: folder.name(),
            is_new,
            digest: folder.manifest.digest,
            counts: folder.manifest.counts,
        }
    }
}

/// What a release will hold, apart from the data of its tests.
#[derive(Default)]
struct Contents {
    problems: Vec<Problem>,
    questions: Vec<Question>,
    left_out: Vec<LeftOut>,
    withdrawn_tests: Vec<WithdrawnTest>,
}

/// Makes a release of the selected problems, unless the latest has the same content. `None` if there is nothing to release.
pub fn create(home: &Home, selection: &Selection, observer: Observer) -> Result<Option<Created>> {
    let store = Store::open_snapshot(home)?;
    let _lock = files::wait_for_lock(&home.releases().join(".lock"))?;
    let catalog = Catalog::of_store(store, home)?;
    check_store(home, &catalog)?;
    let contents = gather(&catalog, selection)?;
    if contents.problems.is_empty() && contents.questions.is_empty() {
        return Ok(None);
    }

    let latest_version = versions(home)?.last().copied();
    let mut latest = None;
    if let Some(version) = latest_version {
        // A damaged release is no reason to make no new one.
        latest = Folder::of_version(home, version)
            .inspect_err(|error| warn!("{error:#}"))
            .ok();
    }
    let digest = content_digest(&contents.problems, &contents.questions);
    if let Some(same) =
        latest.take_if(|folder| folder.manifest.digest == digest && is_whole(folder, observer))
    {
        return Ok(Some(Created::of(same, false)));
    }

    let version = latest_version.unwrap_or(0) + 1;
    let draft = home.releases().join(DRAFT);
    let written =
        write_draft(&draft, &catalog, &contents, latest.as_ref(), observer).and_then(|()| {
            Ok(fs::rename(
                &draft,
                home.releases().join(format!("v{version}")),
            )?)
        });
    if let Err(error) = written {
        drop(fs::remove_dir_all(&draft));
        return Err(error.context(format!(
            "cannot make a release in {}",
            home.releases().display()
        )));
    }
    Ok(Some(Created::of(Folder::of_version(home, version)?, true)))
}

/// A release cannot be changed afterwards, so a correction that missed its mark stops it.
fn check_store(home: &Home, catalog: &Catalog) -> Result<()> {
    let unused = catalog.unused_errata()?;
    ensure!(
        unused.is_empty(),
        "{}: {}. No release is made until that is mended or removed",
        home.errata().display(),
        unused.join("; ")
    );
    if catalog.store.needs_reparse()? {
        warn!(
            "an older version parsed these statements, and may have missed several right answers or hidden instructions to models: run `collect {}` first",
            Setting("reparse")
        );
    }
    Ok(())
}

fn gather(catalog: &Catalog, selection: &Selection) -> Result<Contents> {
    let mut contents = Contents::default();
    let mut with_several_answers = HashSet::new();
    for problem in catalog.selected(selection) {
        let problem = problem?;
        if problem.may_have_several_answers() {
            with_several_answers.insert(problem.id.clone());
        }
        match problem.left_out {
            Some(left_out) => contents.left_out.push(left_out),
            None => {
                contents.problems.extend(problem.as_released());
                contents.withdrawn_tests.extend(problem.withdrawn);
            }
        }
    }
    contents.questions = questions(&catalog.store, selection, &contents.problems)?;
    // An item may have been derived or imported before the solutions cast doubt on its example.
    contents.questions.retain(|question| {
        question.scenario() != Scenario::OutputPrediction
            || !with_several_answers.contains(&question.info.problem)
    });
    Ok(contents)
}

/// The derived and imported items that go with these problems. An item is dated like its problem and left out with it.
fn questions(store: &Store, selection: &Selection, problems: &[Problem]) -> Result<Vec<Question>> {
    let released: HashMap<_, _> = problems
        .iter()
        .map(|problem| (&problem.id, problem))
        .collect();
    let in_store: HashSet<_> = store.ids()?.into_iter().collect();
    let mut stale = Vec::new();
    for problem in problems {
        if has_stale_items(store, problem)? {
            stale.push(&problem.id);
        }
    }
    if !stale.is_empty() {
        warn!(
            "the derived items of {} are out of date and left out: run `derive`",
            some_of(&stale)
        );
    }

    let mut questions = Vec::new();
    for stored in store.questions()? {
        let mut question = stored.question;
        super::questions::remove_bait(&mut question);
        let info = &question.info;
        match released.get(&info.problem) {
            Some(problem) if stored.is_derived && stale.contains(&&problem.id) => {}
            Some(problem) => {
                question.info = problem.info_for_item(question.info.id);
                question.set_checker(&problem.content.checker);
                questions.push(question);
            }
            // An imported item's problem need not be in the store, and the item then goes by its own date.
            None if !in_store.contains(&info.problem)
                && selection.has(info.platform, &info.contest, info.date, info.difficulty) =>
            {
                questions.push(question)
            }
            None => {}
        }
    }
    Ok(questions)
}

fn is_whole(folder: &Folder, observer: Observer) -> bool {
    folder
        .verify(observer)
        .inspect_err(|damage| warn!("{damage:#}"))
        .is_ok()
}

/// Tests that have not changed are shared with the `latest` release.
fn write_draft(
    draft: &Path,
    catalog: &Catalog,
    contents: &Contents,
    latest: Option<&Folder>,
    observer: Observer,
) -> Result<()> {
    // A run that was killed may have left its draft.
    if draft.exists() {
        fs::remove_dir_all(draft)?;
    }
    let mut writer = Writer::new(draft)?;
    let mut progress = Step::start(observer, "releasing", Some(contents.problems.len()));
    for problem in &contents.problems {
        let name = tests_file(problem);
        let is_there =
            writer.has(&name) || latest.is_some_and(|latest| writer.link_from(latest, &name));
        if !is_there {
            let stored = catalog.problem(&problem.id)?;
            writer.file(&name, |out| {
                stored
                    .read_tests(&catalog.store)
                    .try_for_each(|test| files::json_line(out, &test?))
            })?;
        }
        progress.advance();
    }
    writer.withdrawn_tests(&contents.withdrawn_tests)?;
    writer.finish(&contents.problems, &contents.questions, &contents.left_out)?;
    // One flush of the file system costs less than one for each of thousands of files.
    rustix::fs::syncfs(File::open(draft)?)?;
    Ok(())
}
