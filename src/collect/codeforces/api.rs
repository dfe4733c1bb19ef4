//! Parses the replies of `contest.list`, `problemset.problems` and `contest.status`.

use anyhow::{Context, Result, ensure};
use chrono::DateTime;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::language::Language;
use crate::problem::{Contest, ContestEntry, Rating};

/// The ids of gym contests start at 100001.
const GYM_ID_DIGITS: usize = 6;

pub struct AcceptedSubmission {
    pub id: u64,
    pub language: Language,
}

/// Every reply has either a result, or a comment that says why not.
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

/// Parses `contest.list`. A contest that has no start yet is left out.
pub fn contests(body: &str) -> Result<Vec<Contest>> {
    let rows: Vec<ContestRow> = result(body)?;
    let contests: Vec<Contest> = rows.into_iter().filter_map(dated_contest).collect();
    ensure!(!contests.is_empty(), "it lists no dated contest");
    Ok(contests)
}

fn dated_contest(row: ContestRow) -> Option<Contest> {
    let start = i64::from(row.start_time_seconds?);
    let end = if row.phase == "FINISHED" {
        DateTime::from_timestamp(start + i64::from(row.duration_seconds), 0)
    } else {
        None
    };
    Some(Contest {
        id: row.id.to_string(),
        name: row.name,
        start: DateTime::from_timestamp(start, 0)?,
        end,
    })
}

/// Parses `problemset.problems`, and sorts the problems by id.
pub fn entries(body: &str) -> Result<Vec<ContestEntry>> {
    let problemset: Problemset = result(body)?;
    let mut entries = Vec::new();
    for row in problemset.problems {
        // The index becomes part of an id and of an address.
        let is_plain_index = row.index.chars().all(|c| c.is_ascii_alphanumeric());
        if is_plain_index && let Some(contest_id) = row.contest_id {
            entries.push(entry(&contest_id.to_string(), &row.index, row.rating));
        }
    }
    entries.sort_by(|a, b| a.problem.cmp(&b.problem));
    Ok(entries)
}

/// The accepted submissions to one problem that are in a language of ours, the default language first.
pub fn accepted(body: &str, index: &str) -> Result<Vec<AcceptedSubmission>> {
    let rows: Vec<SubmissionRow> = result(body)?;
    let mut accepted = Vec::new();
    for row in rows {
        if row.verdict.as_deref() == Some("OK")
            && row.problem.index == index
            && let Some(language) = Language::of_site_name(&row.programming_language)
        {
            accepted.push(AcceptedSubmission {
                id: row.id,
                language,
            });
        }
    }
    accepted.sort_by_key(|submission| submission.language != Language::DEFAULT);
    Ok(accepted)
}

pub fn entry(contest: &str, index: &str, rating: Option<u32>) -> ContestEntry {
    let is_gym = contest.len() >= GYM_ID_DIGITS;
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
