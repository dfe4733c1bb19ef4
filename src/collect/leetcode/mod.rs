//! LeetCode: everything comes from its GraphQL endpoint. A question has no date, so its contest gives it one.

mod listing;
mod posts;
mod question;

use anyhow::{Context, Result};
use chrono::NaiveDate;
use serde_json::{Value, json};
use tracing::info;

use super::client::{Body, Client, Request, Stop};
use super::site::{Document, Extras, Listing, Site};
use crate::language::Language;
use crate::problem::{Content, ContestEntry, Platform};
use crate::store::Page;
use crate::text::{regex, to_json};

const ALL_CONTESTS: &str = "query { allContests { title titleSlug startTime duration } }";
const HISTORY: &str = "query ($skip: Int!, $limit: Int!) { contestV2HistoryContests(skip: $skip, limit: $limit) \
                       { totalNum contests { title titleSlug startTime duration } } }";
const CONTEST_QUESTIONS: &str = "query ($contestSlug: String!) { contestQuestionList(contestSlug: $contestSlug) { titleSlug questionId } }";
const QUESTION: &str = "query ($titleSlug: String!) { question(titleSlug: $titleSlug) { questionId questionFrontendId \
                        title titleSlug content difficulty isPaidOnly categoryTitle codeSnippets { langSlug code } \
                        metaData exampleTestcases } }";

const POSTS: &str = "query ($questionSlug: String!, $skip: Int, $first: Int) { ugcArticleSolutionArticles(questionSlug: \
                     $questionSlug, orderBy: MOST_VOTES, tagSlugs: [\"python3\"], skip: $skip, first: $first) \
                     { edges { node { topicId } } } }";
const POST: &str =
    "query ($topicId: ID) { ugcArticleSolutionArticle(topicId: $topicId) { content } }";
/// Of each problem's posts, the most voted.
const POSTS_READ: usize = 3;

pub struct Leetcode;

fn graphql(query: &str, variables: Value) -> Request {
    Request {
        path: "/graphql".to_owned(),
        body: Some(Body::Json(
            json!({ "query": query, "variables": variables }),
        )),
    }
}

/// The JSON of a reply, or the data that a page of the site embeds.
fn json_of(body: &str) -> Result<Value> {
    let embedded = regex!(r#"(?s)<script id="__NEXT_DATA__"[^>]*>(.*?)</script>"#).captures(body);
    let text = embedded
        .as_ref()
        .filter(|_| body.trim_start().starts_with('<'))
        .map_or(body, |found| &found[1]);
    let reply: Value = serde_json::from_str(text).context("it is not a JSON reply")?;
    match reply
        .pointer("/errors/0/message")
        .or(reply.get("detail"))
        .and_then(Value::as_str)
    {
        Some(message)
            if reply["data"]
                .as_object()
                .is_none_or(|data| data.values().all(Value::is_null)) =>
        {
            anyhow::bail!("the site refused: {message}")
        }
        _ => Ok(reply),
    }
}

/// The number that the site shows for the question in a kept reply. It is not the question's id.
pub fn displayed_number(body: &str) -> Option<u32> {
    let question = question::find(&json_of(body).ok()?)?;
    question["questionFrontendId"].as_str()?.parse().ok()
}

/// Every object in a reply, outermost first. The same records come in many envelopes.
fn objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(fields) => std::iter::once(value)
            .chain(fields.values().flat_map(objects))
            .collect(),
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        _ => Vec::new(),
    }
}

impl Site for Leetcode {
    fn could_own(&self, contest: &str) -> bool {
        contest.contains("weekly-contest")
    }

    /// One request lists every contest. Should the site drop that field, the paged history does.
    fn list(&self, client: &mut Client, _: Option<NaiveDate>) -> Result<Listing> {
        let read = |body: &str| {
            let reply = json_of(body)?;
            let facts = listing::read(&reply, None);
            anyhow::ensure!(!facts.contests.is_empty(), "the reply lists no contests");
            Ok((
                facts,
                reply
                    .pointer("/data/contestV2HistoryContests/totalNum")
                    .and_then(Value::as_u64),
            ))
        };
        match client.read(&graphql(ALL_CONTESTS, json!({})), read) {
            Err(error) if !error.is::<Stop>() => {
                info!("leetcode: {error:#}; trying the paged history")
            }
            outcome => return Ok(outcome?.0),
        }
        let mut facts = Listing::default();
        loop {
            let (page, total) = client.read(
                &graphql(
                    HISTORY,
                    json!({ "skip": facts.contests.len(), "limit": 30 }),
                ),
                read,
            )?;
            facts.contests.extend(page.contests);
            if total.is_none_or(|total| facts.contests.len() as u64 >= total) {
                return Ok(facts);
            }
        }
    }

    fn contest(&self, client: &mut Client, id: &str) -> Result<Listing> {
        client.read(
            &graphql(CONTEST_QUESTIONS, json!({ "contestSlug": id })),
            |body| {
                let reply = json_of(body)?;
                let listed = reply["data"]["contestQuestionList"]
                    .as_array()
                    .context("the reply has no list of questions")?;
                let facts = listing::read(&reply, Some(id));
                anyhow::ensure!(
                    facts.entries.len() == listed.len(),
                    "a listed question has no id or no slug"
                );
                Ok(facts)
            },
        )
    }

    fn request(&self, entry: &ContestEntry) -> Request {
        graphql(QUESTION, json!({ "titleSlug": listing::slug(entry) }))
    }

    fn parse(&self, body: &str, id: Option<&str>) -> Result<Content> {
        let found =
            question::find(&json_of(body)?).context("the reply holds no question statement")?;
        // The site gives old slugs to new problems.
        if let (Some(id), Some(shown)) = (id, listing::question_id(&found)) {
            anyhow::ensure!(
                shown == id,
                "its slug now belongs to question {shown}, not {id}"
            );
        }
        question::parse(&found)
    }

    fn extras(&self, client: &mut Client, entry: &ContestEntry) -> Result<Extras> {
        let listing = graphql(
            POSTS,
            json!({ "questionSlug": listing::slug(entry), "skip": 0, "first": POSTS_READ }),
        );
        let mut extras = Extras::default();
        for topic in client
            .read(&listing, |body| posts::topics(&json_of(body)?))?
            .into_iter()
            .take(POSTS_READ)
        {
            let post = client.read(&graphql(POST, json!({ "topicId": topic })), json_of)?;
            // A post for paying users has no content.
            for code in posts::python(
                post["data"]["ugcArticleSolutionArticle"]["content"]
                    .as_str()
                    .unwrap_or_default(),
            ) {
                extras.publish(
                    Language::DEFAULT,
                    &code,
                    "solution post",
                    Platform::Leetcode,
                    &format!("{}solutions/{topic}/", entry.path),
                );
            }
        }
        Ok(extras)
    }

    fn read_saved(&self, document: &Document) -> Result<Option<Listing>> {
        let Ok(reply) = json_of(document.body) else {
            return Ok(None);
        };
        let asked: Value = serde_json::from_str(document.request).unwrap_or_default();
        let named = regex!(r"(?:bi)?weekly-contest-[0-9]+")
            .find(document.url)
            .map(|slug| slug.as_str());
        let mut facts = listing::read(&reply, asked["variables"]["contestSlug"].as_str().or(named));
        if let Some(found) = question::find(&reply) {
            let id = listing::question_id(&found).context("the question has no questionId")?;
            // Only the question is kept: the rest of a page describes its user.
            facts.pages.push(Page {
                id: id.into(),
                url: document.url.to_owned(),
                body: to_json(&json!({"data": {"question": found}})),
            });
        }
        Ok(Some(facts)
            .filter(|facts| facts.contests.len() + facts.entries.len() + facts.pages.len() > 0))
    }
}
