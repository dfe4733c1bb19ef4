//! Writes a selection of a release in a format that other tools read.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::Release;
use super::livecodebench::Metadata;
use crate::files;
use crate::problem::{Origin, Problem};
use crate::progress::Progress;
use crate::util::to_json;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// One JSON Lines file with LiveCodeBench's fields
    Livecodebench,
}

pub fn export(release: &Release, problems: &[&Problem], format: Format, out: &Path) -> Result<()> {
    release.check_tests(problems.iter().copied())?;
    let progress = Progress::new("exporting", Some(problems.len()));
    let mut rows = problems.iter().map(|problem| generation_row(release, problem)).inspect(|_| progress.advance(1));
    match format {
        Format::Livecodebench => files::replace(out, |out| rows.try_for_each(|row| files::json_line(out, &row?))),
    }
}

/// LiveCodeBench's record class takes exactly these fields, so ours go inside `metadata`.
fn generation_row(release: &Release, problem: &Problem) -> Result<Value> {
    let content = &problem.content;
    let testtype = if content.function.is_some() { "functional" } else { "stdin" };
    let (mut public, mut private) = (String::from("["), String::from("["));
    release.read_tests(problem, &mut |test| {
        let list = if test.origin == Origin::Example { &mut public } else { &mut private };
        list.push_str(if list.len() > 1 { ", " } else { "" });
        list.push_str(&to_json(&json!({ "input": test.case.input, "output": test.case.output, "testtype": testtype })));
        Ok(())
    })?;
    let metadata = Metadata {
        func_name: content.function.as_ref().map(|function| function.name.clone()),
        link: Some(problem.link.clone()),
        checker: Some(content.checker.clone()),
        function: content.function.clone(),
        time_limit_ms: content.time_limit_ms,
        memory_limit_mb: content.memory_limit_mb,
        rating: content.rating.clone(),
    };
    let mut row = json!({
        "question_title": content.title,
        "question_content": content.statement,
        "platform": problem.platform,
        "question_id": problem.id,
        "contest_id": problem.contest,
        "contest_date": problem.date.naive_utc(),
        "starter_code": content.starter_code,
        "difficulty": problem.difficulty,
        "metadata": to_json(&metadata),
    });
    row["public_test_cases"] = (public + "]").into();
    row["private_test_cases"] = (private + "]").into();
    Ok(row)
}
