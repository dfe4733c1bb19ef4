//! LeetCode: everything comes from its GraphQL endpoint. A question has no date, so its contest gives it one.
//!
//! This file makes the requests and unwraps their JSON. `listing.rs`, `question.rs` and `posts.rs` read that.

mod listing;
mod posts;
mod question;

use anyhow::{Context, Result, bail, ensure};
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
/// Each post costs a request, so only a problem's most voted are read.
const POSTS_READ: usize = 3;
const CONTESTS_PER_HISTORY_PAGE: usize = 30;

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
    let mut text = body;
    if body.trim_start().starts_with('<')
        && let Some(found) =
            regex!(r#"(?s)<script id="__NEXT_DATA__"[^>]*>(.*?)</script>"#).captures(body)
        && let Some(embedded) = found.get(1)
    {
        text = embedded.as_str();
    }
    let reply: Value = serde_json::from_str(text).context("it is not a JSON reply")?;

    // GraphQL may report an error in one field and still answer the others.
    let has_data = reply["data"]
        .as_object()
        .is_some_and(|data| !data.values().all(Value::is_null));
    let error = reply.pointer("/errors/0/message").or(reply.get("detail"));
    if !has_data && let Some(message) = error.and_then(Value::as_str) {
        bail!("the site refused: {message}");
    }
    Ok(reply)
}

/// The number that the site shows for the question in a kept reply. It is not the question's id.
pub fn displayed_number(body: &str) -> Option<u32> {
    let question = question::find(&json_of(body).ok()?)?;
    question["questionFrontendId"].as_str()?.parse().ok()
}

/// Every object in a reply, outermost first. The same records come in many envelopes.
fn objects(value: &Value) -> Vec<&Value> {
    let mut found = Vec::new();
    match value {
        Value::Object(fields) => {
            found.push(value);
            found.extend(fields.values().flat_map(objects));
        }
        Value::Array(elements) => found.extend(elements.iter().flat_map(objects)),
        _ => {}
    }
    found
}

/// A reply that lists some or all of the contests.
struct ContestsReply {
    listing: Listing,
    /// How many contests there are in all. Only the paged history says.
    total: Option<u64>,
}

fn read_contests(body: &str) -> Result<ContestsReply> {
    let reply = json_of(body)?;
    let listing = listing::read(&reply, None);
    ensure!(!listing.contests.is_empty(), "the reply lists no contests");
    let total = reply
        .pointer("/data/contestV2HistoryContests/totalNum")
        .and_then(Value::as_u64);
    Ok(ContestsReply { listing, total })
}

fn list_from_history(client: &mut Client) -> Result<Listing> {
    let mut listing = Listing::default();
    loop {
        let variables =
            json!({ "skip": listing.contests.len(), "limit": CONTESTS_PER_HISTORY_PAGE });
        let page = client.read(&graphql(HISTORY, variables), read_contests)?;
        listing.contests.extend(page.listing.contests);
        if page
            .total
            .is_none_or(|total| listing.contests.len() as u64 >= total)
        {
            return Ok(listing);
        }
    }
}

impl Site for Leetcode {
    fn could_own(&self, contest: &str) -> bool {
        contest.contains("weekly-contest")
    }

    /// One request lists every contest. Should the site drop that field, the paged history does.
    fn list(&self, client: &mut Client, _: Option<NaiveDate>) -> Result<Listing> {
        match client.read(&graphql(ALL_CONTESTS, json!({})), read_contests) {
            Ok(reply) => Ok(reply.listing),
            Err(error) if error.is::<Stop>() => Err(error),
            Err(error) => {
                info!("leetcode: {error:#}; trying the paged history");
                list_from_history(client)
            }
        }
    }

    fn contest(&self, client: &mut Client, id: &str) -> Result<Listing> {
        let request = graphql(CONTEST_QUESTIONS, json!({ "contestSlug": id }));
        client.read(&request, |body| {
            let reply = json_of(body)?;
            let questions = reply["data"]["contestQuestionList"]
                .as_array()
                .context("the reply has no list of questions")?;
            let listing = listing::read(&reply, Some(id));
            ensure!(
                listing.entries.len() == questions.len(),
                "a listed question has no id or no slug"
            );
            Ok(listing)
        })
    }

    fn request(&self, entry: &ContestEntry) -> Request {
        graphql(QUESTION, json!({ "titleSlug": listing::slug(entry) }))
    }

    fn parse(&self, body: &str, id: Option<&str>) -> Result<Content> {
        let found =
            question::find(&json_of(body)?).context("the reply holds no question statement")?;
        // The site gives old slugs to new problems.
        if let Some(id) = id
            && let Some(shown) = listing::question_id(&found)
        {
            ensure!(
                shown == id,
                "its slug now belongs to question {shown}, not {id}"
            );
        }
        question::parse(&found)
    }

    fn extras(&self, client: &mut Client, entry: &ContestEntry) -> Result<Extras> {
        let request = graphql(
            POSTS,
            json!({ "questionSlug": listing::slug(entry), "skip": 0, "first": POSTS_READ }),
        );
        let topics = client.read(&request, |body| posts::topics(&json_of(body)?))?;
        let mut extras = Extras::default();
        for topic in topics.into_iter().take(POSTS_READ) {
            let post = client.read(&graphql(POST, json!({ "topicId": topic })), json_of)?;
            // A post for paying users has no content.
            let markdown = post["data"]["ugcArticleSolutionArticle"]["content"]
                .as_str()
                .unwrap_or_default();
            let path = format!("{}solutions/{topic}/", entry.path);
            for code in posts::solutions(markdown) {
                extras.add_solution(
                    Language::DEFAULT,
                    &code,
                    "solution post",
                    Platform::Leetcode,
                    &path,
                );
            }
        }
        Ok(extras)
    }

    fn read_saved(&self, document: &Document) -> Result<Option<Listing>> {
        let Ok(reply) = json_of(document.body) else {
            return Ok(None);
        };
        let request: Value = serde_json::from_str(document.request).unwrap_or_default();
        let contest_in_request = request["variables"]["contestSlug"].as_str();
        let contest_in_url = regex!(r"(?:bi)?weekly-contest-[0-9]+")
            .find(document.url)
            .map(|slug| slug.as_str());
        let mut listing = listing::read(&reply, contest_in_request.or(contest_in_url));
        if let Some(found) = question::find(&reply) {
            let id = listing::question_id(&found).context("the question has no questionId")?;
            // Only the question is kept: the rest of a page describes its user.
            listing.pages.push(Page {
                id: id.into(),
                url: document.url.to_owned(),
                body: to_json(&json!({"data": {"question": found}})),
            });
        }
        if listing.is_empty() {
            return Ok(None);
        }
        Ok(Some(listing))
    }
}
