//! Writes a selection of a release in a format that other tools read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use serde_json::{Value, json};
use tracing::{info, warn};

use super::livecodebench::Metadata;
use super::{Release, archive, dataset, questions, runner};
use crate::io::files;
use crate::io::progress::{Observer, Step};
use crate::problem::{ItemInfo, Origin, Problem, Question, Scenario, Selection};
use crate::text::{Setting, UsageError, counted, some_of, to_json};

const NOTICE: &str = include_str!("notice.md");

/// The terms that go with an export, and the credit for each program that its items show.
pub fn notice(questions: &[&Question], for_runner: bool) -> String {
    let credits = credit_lines(questions, for_runner);
    if credits.is_empty() {
        return NOTICE.to_owned();
    }
    format!(
        "{NOTICE}\n## Programs\n\nThese execution items show a program that was rewritten as a plain function. Each stays under \
         its licence.\n\n{credits}"
    )
}

/// Each item is named by the id that it has in the export.
fn credit_lines(questions: &[&Question], for_runner: bool) -> String {
    let mut items_by_credit: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for question in questions {
        if let Some(credit) = question.credit() {
            let mut id = question.info.id.clone();
            if for_runner {
                id = runner::execution_id(&id);
            }
            items_by_credit.entry(credit).or_default().push(id.into());
        }
    }
    items_by_credit
        .iter()
        .map(|(credit, ids)| format!("- {}: {credit}\n", ids.join(", ")))
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// One JSON Lines file with LiveCodeBench's fields
    Livecodebench,
    /// A folder with a dataset card, which Hugging Face's `datasets` loads
    Parquet,
    /// One .tar.zst file, which can be evaluated on as it is
    Archive,
}

/// How and where an export is written.
pub struct Target<'a> {
    pub format: Format,
    /// The rows take the shape that LiveCodeBench's runner needs, which is narrower than its record classes allow.
    pub for_runner: bool,
    pub out: &'a Path,
    /// Items before this day go into a training split, and the rest into the test split. Only for Parquet.
    pub split_at: Option<NaiveDate>,
    /// Writes each row's prompt. Only for Parquet.
    pub prompter: Option<&'a dyn Prompter>,
}

/// Renders an item's prompt as a list of objects with a `role` and a `content`.
pub trait Prompter {
    fn for_problem(&self, problem: &Problem) -> Result<Value>;

    fn for_question(&self, question: &Question) -> Result<Value>;
}

/// The problems and derived items that an export holds.
pub struct Contents<'a> {
    pub problems: Vec<&'a Problem>,
    pub questions: Vec<&'a Question>,
}

impl<'a> Contents<'a> {
    /// With no scenario, it takes all of them.
    fn select(release: &'a Release, selection: &Selection, scenario: Option<Scenario>) -> Self {
        let mut problems = Vec::new();
        if scenario.is_none_or(Scenario::asks_for_programs) {
            let selected = release.select(selection);
            if !selected.examples_only.is_empty() {
                info!(
                    "left out {} with no hidden tests; {} takes them",
                    counted(selected.examples_only.len(), "problem"),
                    Setting("include_examples_only")
                );
            }
            if !selected.weak.is_empty() {
                info!(
                    "left out {} with weak tests; {} takes them",
                    counted(selected.weak.len(), "problem"),
                    Setting("include_weak_tests")
                );
            }
            problems = selected.problems;
        }
        let mut questions = Vec::new();
        for derived in [Scenario::Execution, Scenario::OutputPrediction] {
            if scenario.is_none_or(|wanted| wanted == derived) {
                questions.extend(release.select_questions(derived, selection));
            }
        }
        Self {
            problems,
            questions,
        }
    }

    /// A section of Markdown with each problem's link, for an export whose rows have none.
    pub fn sources(&self) -> String {
        let links: BTreeSet<String> = self
            .items()
            .iter()
            .map(|item| format!("- {}: {}\n", item.problem, item.link))
            .collect();
        format!("\n## Sources\n\n{}", String::from_iter(links))
    }

    /// The facts about each row, problems first.
    pub fn items(&self) -> Vec<ItemInfo> {
        let problems = self.problems.iter().map(|problem| problem.info());
        problems
            .chain(self.questions.iter().map(|question| question.info.clone()))
            .collect()
    }
}

/// With no scenario, an archive takes all of them and the other formats take generation. Counts the rows.
pub fn export(
    release: &Release,
    selection: &Selection,
    scenario: Option<Scenario>,
    target: &Target,
    observer: Observer,
) -> Result<usize> {
    let Target {
        format,
        for_runner,
        out,
        ..
    } = *target;
    ensure!(
        !for_runner || format != Format::Archive,
        UsageError(format!(
            "{} cannot apply to an archive",
            Setting("for_runner")
        ))
    );
    let scenario = match format {
        Format::Archive => scenario,
        Format::Livecodebench | Format::Parquet => Some(scenario.unwrap_or_default()),
    };
    release.check_contests(selection)?;
    let mut contents = Contents::select(release, selection, scenario);
    if for_runner {
        runner::fit(&mut contents);
    }
    let count = contents.problems.len() + contents.questions.len();
    ensure!(
        count > 0,
        "there is nothing to export: {}",
        release.describe()
    );
    release.check_tests(contents.problems.iter().copied())?;
    if format != Format::Archive {
        warn_of_lost_checkers(&contents.questions);
    }
    let replaces_another = out.is_file() || dataset::is_at(out);

    // A row holds all of a problem's tests, so each is made only when it is about to be written. Only an archive
    // has both problems and derived items, and it needs no rows.
    let mut progress = Step::start(observer, "exporting", Some(count));
    let mut row_at = |index: usize| {
        progress.advance();
        match contents.problems.get(index) {
            Some(problem) => generation_row(release, problem),
            None if for_runner => Ok(runner::question_row(contents.questions[index])),
            None => Ok(questions::row(contents.questions[index])),
        }
    };
    match format {
        Format::Archive => {
            let digest = archive::write(release, &contents.problems, &contents.questions, out)?;
            if digest != release.digest {
                warn!(
                    "the archive's digest is {digest}, and that of {} is {}, so runs on the two count as runs on different releases",
                    release.name, release.digest
                );
            }
        }
        Format::Parquet => dataset::write(
            &mut row_at,
            &contents,
            &release.digest,
            scenario.unwrap_or_default(),
            target,
        )?,
        Format::Livecodebench => {
            files::replace_compressed(out, |out| {
                (0..count).try_for_each(|index| files::json_line(out, &row_at(index)?))
            })?;
            write_notice_beside(out, &contents, for_runner)?;
        }
    }
    if replaces_another {
        warn!("the export replaced an earlier one at {}", out.display());
    }
    let is_unfit_for_runner = format == Format::Parquet || !contents.questions.is_empty();
    if format != Format::Archive && is_unfit_for_runner && !for_runner && target.prompter.is_none()
    {
        info!(
            "for LiveCodeBench's own runner, add {}",
            Setting("for_runner")
        );
    }
    Ok(count)
}

fn warn_of_lost_checkers(questions: &[&Question]) {
    let affected = questions
        .iter()
        .filter(|question| questions::loses_checker(question));
    let ids: Vec<_> = affected.map(|question| &question.info.id).collect();
    if !ids.is_empty() {
        warn!(
            "this format has no room for the checker of {}; an archive keeps it",
            some_of(&ids)
        );
    }
}

/// LiveCodeBench's rows have no room for terms, links or credits, so those go in a second file. If the rows went to a
/// pipe or a device, the credits are logged instead.
fn write_notice_beside(out: &Path, contents: &Contents, for_runner: bool) -> Result<()> {
    if !out.is_file() || out.starts_with("/dev") {
        let credits = credit_lines(&contents.questions, for_runner);
        if !credits.is_empty() {
            warn!(
                "these credits must go with the exported rows:\n{}",
                credits.trim_end()
            );
        }
        return Ok(());
    }
    let text = format!(
        "{}{}",
        notice(&contents.questions, for_runner),
        contents.sources()
    );
    files::write(&out.with_added_extension("NOTICE.md"), text)
}

/// LiveCodeBench's record class takes exactly these fields, so ours go inside `metadata`.
fn generation_row(release: &Release, problem: &Problem) -> Result<Value> {
    let content = &problem.content;
    let testtype = if content.function.is_some() {
        "functional"
    } else {
        "stdin"
    };
    // The two lists are built as text, so that large tests are not held twice.
    let mut public = String::from("[");
    let mut private = String::from("[");
    release.read_tests(problem, &mut |test| {
        let list = if test.origin == Origin::Example {
            &mut public
        } else {
            &mut private
        };
        if list != "[" {
            list.push_str(", ");
        }
        list.push_str(&to_json(
            &json!({ "input": test.case.input, "output": test.case.output, "testtype": testtype }),
        ));
        Ok(())
    })?;
    let metadata = Metadata {
        func_name: content
            .function
            .as_ref()
            .map(|function| function.name.clone()),
        link: Some(problem.link.clone()),
        checker: Some(content.checker.clone()),
        function: content.function.clone(),
        cpp_starter_code: content.cpp_starter_code.clone(),
        time_limit_ms: content.time_limit_ms,
        memory_limit_mb: content.memory_limit_mb,
        rating: content.rating.clone(),
        provisional: problem.provisional,
        evidence: problem.evidence.clone(),
    };
    let mut row = problem_row(problem);
    row["metadata"] = to_json(&metadata).into();
    row["public_test_cases"] = (public + "]").into();
    row["private_test_cases"] = (private + "]").into();
    Ok(row)
}

/// The fields that LiveCodeBench's datasets and results share.
pub fn problem_row(problem: &Problem) -> Value {
    let content = &problem.content;
    json!({
        "question_title": content.title,
        "question_content": content.statement,
        "platform": problem.platform,
        "question_id": problem.id,
        "contest_id": problem.contest,
        "contest_date": problem.date.naive_utc(),
        "starter_code": content.starter_code,
        "difficulty": problem.difficulty,
    })
}
