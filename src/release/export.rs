//! Writes a selection of a release in a format that other tools read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tracing::{info, warn};

use super::livecodebench::Metadata;
use super::{Release, archive, parquet, questions};
use crate::io::files;
use crate::io::progress::{Observer, Step};
use crate::problem::{ItemInfo, Origin, Problem, Question, Scenario, Selection};
use crate::text::{counted, some_of, to_json};

const NOTICE: &str = include_str!("notice.md");

/// The terms that go with an export, and the credit for each program that its items show.
pub fn notice(questions: &[&Question]) -> String {
    let credits = credit_lines(questions);
    if credits.is_empty() {
        return NOTICE.to_owned();
    }
    format!(
        "{NOTICE}\n## Programs\n\nThese execution items show a program that was rewritten as a plain function. Each stays under \
         its licence.\n\n{credits}"
    )
}

fn credit_lines(questions: &[&Question]) -> String {
    let mut items_by_credit: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for question in questions {
        if let Some(credit) = question.credit() {
            items_by_credit
                .entry(credit)
                .or_default()
                .push(&question.info.id);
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
    /// One .tar.zst file, which `eval --release` takes
    Archive,
}

/// With no scenario, an archive takes all of them and the other formats take generation. Counts the rows.
pub fn export(
    release: &Release,
    selection: &Selection,
    scenario: Option<Scenario>,
    format: Format,
    out: &Path,
    observer: Observer,
) -> Result<usize> {
    let scenario = scenario.or((format != Format::Archive).then_some(Scenario::Generation));
    let mut problems = Vec::new();
    if scenario.is_none_or(Scenario::asks_for_programs) {
        let selected = release.select(selection);
        if !selected.examples_only.is_empty() {
            info!(
                "left out {} with no hidden tests; --include-examples-only takes them",
                counted(selected.examples_only.len(), "problem")
            );
        }
        problems = selected.problems;
    }
    let derived = [Scenario::Execution, Scenario::OutputPrediction]
        .into_iter()
        .filter(|kind| scenario.is_none_or(|wanted| wanted == *kind));
    let questions: Vec<&Question> = derived
        .flat_map(|kind| release.select_questions(kind, selection))
        .collect();
    let items: Vec<ItemInfo> = problems
        .iter()
        .map(|problem| problem.info())
        .chain(questions.iter().map(|question| question.info.clone()))
        .collect();
    ensure!(
        !items.is_empty(),
        "there is nothing to export: {}",
        release.describe()
    );
    release.check_tests(problems.iter().copied())?;
    let lossy = questions
        .iter()
        .filter(|question| format != Format::Archive && questions::loses_checker(question));
    let lossy: Vec<_> = lossy.map(|question| &question.info.id).collect();
    if !lossy.is_empty() {
        warn!(
            "this format has no room for the checker of {}; an archive keeps it",
            some_of(&lossy)
        );
    }

    let mut progress = Step::start(observer, "exporting", Some(items.len()));
    let rows = problems
        .iter()
        .map(|problem| generation_row(release, problem))
        .chain(
            questions
                .iter()
                .map(|question| Ok(questions::row(question))),
        );
    let mut rows = rows.inspect(|_| progress.advance());
    match format {
        Format::Archive => archive::write(release, &problems, &questions, out)?,
        Format::Parquet => parquet::write(
            rows,
            &items,
            &questions,
            &release.digest,
            scenario.unwrap_or_default(),
            out,
        )?,
        Format::Livecodebench => {
            files::replace_compressed(out, |out| {
                rows.try_for_each(|row| files::json_line(out, &row?))
            })?;
            // Its rows have no room for these.
            if out.is_file() && !out.starts_with("/dev") {
                let links: BTreeSet<_> = items
                    .iter()
                    .map(|item| format!("- {}: {}\n", item.problem, item.link))
                    .collect();
                let notice = format!(
                    "{}\n## Sources\n\n{}",
                    notice(&questions),
                    links.into_iter().collect::<String>()
                );
                files::write(&out.with_added_extension("NOTICE.md"), notice.as_bytes())?;
            } else if questions.iter().any(|question| question.credit().is_some()) {
                warn!(
                    "these credits must go with the exported rows:\n{}",
                    credit_lines(&questions).trim_end()
                );
            }
        }
    }
    Ok(items.len())
}

/// LiveCodeBench's record class takes exactly these fields, so ours go inside `metadata`.
fn generation_row(release: &Release, problem: &Problem) -> Result<Value> {
    let content = &problem.content;
    let testtype = if content.function.is_some() {
        "functional"
    } else {
        "stdin"
    };
    let (mut public, mut private) = (String::from("["), String::from("["));
    release.read_tests(problem, &mut |test| {
        let list = if test.origin == Origin::Example {
            &mut public
        } else {
            &mut private
        };
        list.push_str(if list.len() > 1 { ", " } else { "" });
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
