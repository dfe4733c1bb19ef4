//! Parses the replies of `contest.list`, `problemset.problems` and `contest.status`.

use anyhow::{Context, Result, ensure};
use chrono::DateTime;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::language::Language;
use crate::problem::{Contest, ContestEntry, Rating};

#[derive(Deserialize)]
struct Envelope<T> {
    comment: Option<String>,
    result: Option<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContestRow {
    id: u32,
    name: String,
    phase: String,
    duration_seconds: u32,
    start_time_seconds: Option<u32>,
}

#[derive(Deserialize)]
struct Problemset {
    problems: Vec<ProblemRow>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProblemRow {
    contest_id: Option<u32>,
    index: String,
    rating: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SubmissionRow {
    id: u64,
    problem: ProblemRow,
    programming_language: String,
    verdict: Option<String>,
}

fn result<T: DeserializeOwned>(body: &str) -> Result<T> {
    let envelope: Envelope<T> =
        serde_json::from_str(body).context("it is not the reply that the API documents")?;
    envelope
        .result
        .with_context(|| format!("the API refused: {}", envelope.comment.unwrap_or_default()))
}

pub fn contests(body: &str) -> Result<Vec<Contest>> {
    let contest = |row: ContestRow| {
        let start = i64::from(row.start_time_seconds?);
        let end = DateTime::from_timestamp(start + i64::from(row.duration_seconds), 0)
            .filter(|_| row.phase == "FINISHED");
        Some(Contest {
            id: row.id.to_string(),
            name: row.name,
            start: DateTime::from_timestamp(start, 0)?,
            end,
        })
    };
    let contests: Vec<_> = result::<Vec<ContestRow>>(body)?
        .into_iter()
        .filter_map(contest)
        .collect();
    ensure!(!contests.is_empty(), "it lists no dated contest");
    Ok(contests)
}

pub fn entries(body: &str) -> Result<Vec<ContestEntry>> {
    let rows = result::<Problemset>(body)?.problems.into_iter();
    let usable = rows.filter(|row| row.index.chars().all(|c| c.is_ascii_alphanumeric()));
    let mut entries: Vec<_> = usable
        .filter_map(|row| Some(entry(&row.contest_id?.to_string(), &row.index, row.rating)))
        .collect();
    entries.sort_by(|a, b| a.problem.cmp(&b.problem));
    Ok(entries)
}

/// The accepted submissions to one problem that are in a language of ours, the default language first.
pub fn accepted(body: &str, index: &str) -> Result<Vec<(u64, Language)>> {
    let usable = |row: SubmissionRow| {
        let language = Language::of_site_name(&row.programming_language)?;
        (row.verdict.as_deref() == Some("OK") && row.problem.index == index)
            .then_some((row.id, language))
    };
    let mut found: Vec<_> = result::<Vec<SubmissionRow>>(body)?
        .into_iter()
        .filter_map(usable)
        .collect();
    found.sort_by_key(|(_, language)| *language != Language::DEFAULT);
    Ok(found)
}

pub fn entry(contest: &str, index: &str, rating: Option<u32>) -> ContestEntry {
    let is_gym = contest.len() >= 6;
    ContestEntry {
        contest: contest.to_owned(),
        problem: format!("{contest}_{index}").into(),
        label: index.to_owned(),
        // The other address, under /contest, is barred by robots.txt.
        path: if is_gym {
            format!("/gym/{contest}/problem/{index}")
        } else {
            format!("/problemset/problem/{contest}/{index}")
        },
        rating: rating.map(Rating::Number),
        borrowed_from: None,
    }
}
