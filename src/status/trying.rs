//! Grades one source file on one problem, of the store or of a release.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::details;
use crate::config::Home;
use crate::io::input;
use crate::judge::{Judge, Outcome, Settings, Submission, Task};
use crate::language::Language;
use crate::problem::{Content, Exclusion, Origin, ProblemId, Test, TimeLimit};
use crate::text::{Setting, UsageError};

/// The sites take a few hundred kilobytes at most.
const LONGEST_SOURCE: u64 = 4 << 20;

pub struct Request<'a> {
    pub id: &'a ProblemId,
    pub file: &'a Path,
    /// By default it goes by the file's extension, or else by its code.
    pub language: Option<Language>,
    /// By default it is the store, or the latest release in a home that has no store.
    pub release: Option<&'a str>,
    pub all_tests: bool,
    pub include_examples_only: bool,
    pub judging: Settings,
}

struct Found {
    content: Content,
    tests: Vec<Test>,
    time_limit: Option<TimeLimit>,
}

pub fn judge_file(home: &Home, request: Request) -> Result<Outcome> {
    let Request { id, file, .. } = request;
    let source = if input::is_standard_input(file) {
        input::read_text_or_standard_input(file, LONGEST_SOURCE)?
    } else {
        // Contestants' comments are often in another encoding.
        let bytes = input::read_capped(input::open(file)?, LONGEST_SOURCE);
        let text = bytes.and_then(|bytes| input::lossy_text_of(bytes, LONGEST_SOURCE));
        text.with_context(|| format!("cannot read {}", file.display()))?
    };
    let by_extension = || Language::called(file.extension()?.to_str()?).ok();
    let language = request.language.or_else(by_extension);
    let language = language.unwrap_or_else(|| Language::of_source(&source));

    let Found {
        content,
        tests,
        time_limit,
    } = find(home, &request)?;
    ensure!(
        request.include_examples_only || tests.iter().any(|test| test.origin != Origin::Example),
        UsageError(format!(
            "{id} has no hidden tests; {} grades it on its examples",
            Setting("include_examples_only")
        ))
    );
    ensure!(
        content.starter_in(language).is_some(),
        UsageError(format!(
            "{id} asks for a function, and {}",
            language.why_no_function()
        ))
    );

    let judge = Judge::ready_for(request.judging, language)?;
    let task = Task::new(
        content.function,
        content.checker,
        String::new(),
        move |each| tests.iter().cloned().try_for_each(each),
    );
    let mut batch = judge.batch();
    batch.submit(Submission {
        task: task.into(),
        language,
        limits: judge.limits_for(time_limit, language),
        all_tests: request.all_tests,
        programs: vec![((), source)],
    });
    let ((), outcome) = batch.wait().context("the judge has stopped")?;
    outcome
}

fn find(home: &Home, request: &Request) -> Result<Found> {
    let latest = (!home.store().exists() && home.releases().exists()).then_some("latest");
    if let Some(name) = request.release.or(latest) {
        let found = details::in_release(home, name, request.id, true)?;
        return Ok(Found {
            content: found.problem.content,
            tests: found.tests,
            time_limit: found.time_limit,
        });
    }
    let details::InStore { problem, tests, .. } = details::in_store(home, request.id, true)?;
    if let Some(left_out) = &problem.left_out
        && !matches!(left_out.reason, Exclusion::Undated | Exclusion::Unfinished)
    {
        bail!(
            "{} is left out of releases, and cannot be graded: {}",
            problem.id,
            left_out.detail
        );
    }
    Ok(Found {
        time_limit: Some(problem.time_limit()),
        content: problem.content,
        tests,
    })
}
