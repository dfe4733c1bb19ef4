//! `GET /v1/problems`: the problems that the service can grade, each with the prompt that `eval` would send.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Refusal, Service, off_the_main_thread};
use crate::language::Language;
use crate::llm::{Conversation, Prompt, Style, problem_values};
use crate::problem::{Difficulty, Platform, ProblemId};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    language: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ProblemList {
    release: String,
    /// It depends on the release's content alone.
    release_digest: String,
    problems: Vec<ListedProblem>,
}

#[derive(Serialize, JsonSchema)]
struct ListedProblem {
    id: ProblemId,
    title: String,
    platform: Platform,
    difficulty: Difficulty,
    /// The day of its contest, in UTC.
    date: NaiveDate,
    statement: String,
    /// It is empty for a problem that reads standard input.
    starter_code: String,
    /// A list of chat messages.
    prompt: Conversation,
}

pub async fn list(
    State(service): State<Arc<Service>>,
    parameters: Result<Query<Parameters>, QueryRejection>,
) -> Result<Json<ProblemList>, Refusal> {
    let language = match &parameters.map_err(Refusal::invalid)?.language {
        Some(name) => Language::called(name).map_err(Refusal::invalid)?,
        None => Language::DEFAULT,
    };
    off_the_main_thread(move || problems_in(&service, language))
        .await
        .map(Json)
}

fn problems_in(service: &Service, language: Language) -> Result<ProblemList, Refusal> {
    let template = Prompt::for_programs(Style::DEFAULT.with_language(Some(language)));
    let edition = language.edition(&service.judge.settings().tools);
    let mut problems = Vec::new();
    for problem in service.problems()? {
        let content = &problem.content;
        let Some(starter_code) = content.starter_in(language) else {
            continue;
        };
        let mut values = problem_values(content, language);
        values["edition"] = edition.into();
        let prompt = template.render(values).map_err(|error| {
            Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
        })?;
        let info = problem.info();
        problems.push(ListedProblem {
            id: problem.id.clone(),
            title: content.title.clone(),
            platform: info.platform,
            difficulty: info.difficulty,
            date: info.date.date_naive(),
            statement: content.statement.clone(),
            starter_code,
            prompt,
        });
    }
    let release = service.release()?;
    Ok(ProblemList {
        release: release.name.clone(),
        release_digest: release.digest.clone(),
        problems,
    })
}
