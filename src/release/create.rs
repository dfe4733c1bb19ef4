//! Freezes the store into the next release. It is built aside and renamed into place, so none is ever half there.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tracing::warn;

use super::manifest::{Counts, content_digest, tests_file};
use super::writer::Writer;
use super::{Folder, versions};
use crate::catalog::Catalog;
use crate::config::{Home, Sources};
use crate::io::files;
use crate::io::progress::{Observer, Step};
use crate::problem::{ItemInfo, Problem, Question, Scenario, Selection, id_key};
use crate::store::Store;
use crate::text::some_of;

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

/// `None` if the store has nothing to release.
pub fn create(
    home: &Home,
    store: &Store,
    sources: &Sources,
    selection: &Selection,
    observer: Observer,
) -> Result<Option<Created>> {
    let _lock = files::wait_for_lock(&home.releases().join(".lock"))?;
    let _snapshot = store.snapshot()?;
    let catalog = Catalog::new(store, sources)?;
    let idle = catalog.idle_errata()?;
    ensure!(
        idle.is_empty(),
        "{}: {}. No release is made until that is mended or removed",
        home.sources().join("errata.toml").display(),
        idle.join("; ")
    );
    if store.needs_reparse()? {
        warn!(
            "an older version parsed these statements, and may have kept hidden instructions to models: run `collect --reparse` first",
        );
    }
    let (mut problems, mut left_out) = (Vec::new(), Vec::new());
    let mut withdrawn = Vec::new();
    let mut unpredictable = HashSet::new();
    for item in catalog.selected(selection) {
        let item = item?;
        if item.may_have_several_answers() {
            unpredictable.insert(id_key(&item.id));
        }
        match item.left_out {
            Some(reason) => left_out.push(reason),
            None => {
                problems.extend(item.problem());
                withdrawn.extend(item.withdrawn);
            }
        }
    }
    let mut questions = questions(store, selection, &problems)?;
    // An item may have been derived or imported before the solutions cast doubt on its example.
    questions.retain(|question| {
        question.scenario() != Scenario::OutputPrediction
            || !unpredictable.contains(&id_key(&question.info.problem))
    });
    if problems.is_empty() && questions.is_empty() {
        return Ok(None);
    }
    let digest = content_digest(&problems, &questions);

    let latest = versions(home)?.last().copied();
    let mut previous = latest.and_then(|version| {
        Folder::of_version(home, version)
            .inspect_err(|e| warn!("{e:#}"))
            .ok()
    });
    if let Some(folder) =
        previous.take_if(|folder| folder.manifest.digest == digest && is_whole(folder, observer))
    {
        return Ok(Some(Created::of(folder, false)));
    }

    let draft = home.releases().join(DRAFT);
    let build = || {
        // What a killed run left.
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        let (mut writer, mut progress) = (
            Writer::new(&draft)?,
            Step::start(observer, "releasing", Some(problems.len())),
        );
        for (problem, name) in problems
            .iter()
            .map(|problem| (problem, tests_file(problem)))
        {
            if !writer.files.contains_key(&name)
                && previous
                    .as_ref()
                    .and_then(|previous| link(previous, &name, &mut writer))
                    .is_none()
            {
                writer.file(&name, |out| {
                    catalog
                        .item(&problem.id)?
                        .read_tests(store)
                        .try_for_each(|test| files::json_line(out, &test?))
                })?;
            }
            progress.advance();
        }
        writer.withdrawn_tests(&withdrawn)?;
        writer.finish(&problems, &questions, &left_out)?;
        // One flush of the file system costs less than one for each of thousands of files.
        rustix::fs::syncfs(File::open(&draft)?)?;
        let version = latest.unwrap_or(0) + 1;
        fs::rename(&draft, home.releases().join(format!("v{version}")))?;
        Folder::of_version(home, version)
    };
    let folder = build().inspect_err(|_| drop(fs::remove_dir_all(&draft)));
    let folder = folder
        .with_context(|| format!("cannot make a release in {}", home.releases().display()))?;
    Ok(Some(Created::of(folder, true)))
}

/// An item is dated like its problem and left out with it. An imported item's problem may not be in the store.
fn questions(store: &Store, selection: &Selection, problems: &[Problem]) -> Result<Vec<Question>> {
    let released: HashMap<_, _> = problems
        .iter()
        .map(|problem| (id_key(&problem.id), problem))
        .collect();
    let known: HashSet<_> = store.ids()?.iter().map(|id| id_key(id)).collect();
    let mut stale = Vec::new();
    for problem in problems {
        stale.extend(crate::catalog::has_stale_items(store, problem)?.then_some(&problem.id));
    }
    if !stale.is_empty() {
        warn!(
            "the derived items of {} are out of date and left out: run `derive`",
            some_of(&stale)
        );
    }
    let placed = |(Question { info, body }, is_derived)| match released.get(&id_key(&info.problem))
    {
        Some(problem) if is_derived && stale.contains(&&problem.id) => None,
        Some(problem) => {
            let mut question = Question {
                info: ItemInfo {
                    id: info.id,
                    model_tests: false,
                    weak_tests: false,
                    ..problem.info()
                },
                body,
            };
            question.set_checker(&problem.content.checker);
            Some(question)
        }
        None if known.contains(&id_key(&info.problem)) => None,
        None => selection
            .has(info.platform, info.date, info.difficulty)
            .then_some(Question { info, body }),
    };
    Ok(store.questions()?.into_iter().filter_map(placed).collect())
}

fn is_whole(folder: &Folder, observer: Observer) -> bool {
    let damage = folder.verify(observer);
    for message in &damage {
        warn!("{message}");
    }
    damage.is_empty()
}

/// Shares the previous release's file, if it is whole.
fn link(previous: &Folder, name: &str, writer: &mut Writer) -> Option<()> {
    previous.check(name).ok()?;
    fs::hard_link(previous.path.join(name), writer.folder.join(name)).ok()?;
    writer
        .files
        .insert(name.to_owned(), previous.manifest.files.get(name)?.clone());
    Some(())
}
