//! Measures a store's tests against programs whose verdicts are known. It changes nothing.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::io::progress::{Observer, Step};
use crate::judge::{Judge, Outcome, Submission, Task, Verdict};
use crate::language::Language;
use crate::problem::{ProblemId, Scenario};
use crate::release::answers::Answers;

/// Every program in the file is counted, whether or not its problem has hidden tests.
#[derive(Default, Serialize)]
pub struct Audit {
    pub wrong: usize,
    pub wrong_caught: usize,
    pub right: usize,
    pub right_rejected: usize,
    /// Wrong programs that pass.
    pub missed: Vec<Finding>,
    /// Right programs that fail.
    pub rejected: Vec<Finding>,
    /// Programs that could not be judged, and so are neither caught nor rejected.
    pub ungraded: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Finding {
    pub id: ProblemId,
    pub sample: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn audit(
    home: &crate::config::Home,
    judge: &Judge,
    path: &Path,
    observer: Observer,
) -> Result<Audit> {
    let (answers, catalog) = (
        Answers::read(path, Scenario::Generation, false)?,
        Catalog::open(home)?,
    );
    let (mut posed, mut outcomes) = (Vec::new(), Vec::new());
    for answer in answers.rows.values() {
        let passed = answer.passed.as_ref().with_context(|| {
            format!(
                "{}: {} needs a graded_list as long as its code_list",
                path.display(),
                answer.id
            )
        })?;
        let tags = passed
            .iter()
            .enumerate()
            .map(|(sample, passed)| (&answer.id, sample, *passed));
        match catalog
            .find(&answer.id)?
            .filter(|item| !item.tests.is_empty())
        {
            Some(item) => posed.push((
                item.test_summary().digest,
                item,
                tags.zip(answer.samples.iter().cloned()).collect::<Vec<_>>(),
            )),
            None => outcomes.extend(tags.map(|tag| {
                (
                    tag,
                    Outcome::of(
                        Verdict::Fault,
                        Some("the store has no tests for it".to_owned()),
                    ),
                )
            })),
        }
    }
    ensure!(
        !posed.is_empty(),
        "the store has tests for none of the problems in {}",
        path.display()
    );
    let store = Arc::new(Mutex::new(catalog.store));
    let total = posed.iter().map(|posed| posed.2.len()).sum();
    let mut progress = Step::start(observer, "auditing", Some(total));
    let mut batch = judge.batch();
    for (digest, item, programs) in posed {
        let (store, content) = (store.clone(), item.content.clone());
        let task = Task::new(content.function, content.checker, digest, move |each| {
            item.read_tests(&store.lock())
                .try_for_each(|test| each(test?))
        });
        let task = Arc::new(task);
        for language in Language::all() {
            let mut programs = programs.clone();
            programs.retain(|(_, code)| Language::of_source(code) == language);
            batch.submit(Submission {
                task: task.clone(),
                language,
                limits: judge.settings().limits,
                programs,
            });
        }
    }
    while let Some((tag, outcome)) = batch.wait() {
        outcomes.push((tag, outcome?));
        progress.advance();
    }

    let mut audit = Audit::default();
    outcomes.sort_by_key(|(tag, _)| *tag);
    for ((id, sample, is_right), outcome) in outcomes {
        *(if is_right {
            &mut audit.right
        } else {
            &mut audit.wrong
        }) += 1;
        let (verdict, finding) = (
            outcome.verdict,
            Finding {
                id: id.clone(),
                sample,
                outcome,
            },
        );
        match (verdict, is_right) {
            (Verdict::Fault, _) => audit.ungraded.push(finding),
            (Verdict::Accepted, true) => {}
            (Verdict::Accepted, false) => audit.missed.push(finding),
            (_, true) => audit.rejected.push(finding),
            (_, false) => audit.wrong_caught += 1,
        }
    }
    Ok(Audit {
        right_rejected: audit.rejected.len(),
        ..audit
    })
}
