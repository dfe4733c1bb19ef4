//! Finds contests and their questions in a reply, in GraphQL's spelling or the REST form's.

use chrono::DateTime;
use serde::Deserialize;
use serde_json::Value;

use crate::collect::site::Listing;
use crate::io::input::Id;
use crate::problem::{Contest, ContestEntry};

/// `asked` names the contest that the request was about, for a reply that does not name it.
pub fn read(reply: &Value, asked: Option<&str>) -> Listing {
    let mut facts = Listing::default();
    for object in super::objects(reply) {
        facts.contests.extend(contest(object));
        let owner = contest(object)
            .or_else(|| contest(&object["contest"]))
            .map(|contest| contest.id);
        let lists = [
            (owner.as_deref(), &object["questions"]),
            (asked, &object["contestQuestionList"]),
        ];
        for (contest, questions) in lists
            .into_iter()
            .filter_map(|(contest, list)| contest.zip(list.as_array()))
        {
            facts.entries.extend(
                questions
                    .iter()
                    .zip(1..)
                    .filter_map(|(question, place)| entry(contest, question, place)),
            );
        }
    }
    facts
}

fn field<'a>(object: &'a Value, camel: &str, snake: &str) -> Option<&'a Value> {
    object.get(camel).or(object.get(snake))
}

fn contest(object: &Value) -> Option<Contest> {
    let id = field(object, "titleSlug", "title_slug")?
        .as_str()?
        .to_owned();
    let start = field(object, "startTime", "start_time")?.as_i64()?;
    let end = DateTime::from_timestamp(
        start.checked_add(object["duration"].as_i64().unwrap_or(5400))?,
        0,
    );
    let name = object["title"].as_str().unwrap_or(&id).to_owned();
    Some(Contest {
        id,
        name,
        start: DateTime::from_timestamp(start, 0)?,
        end,
    })
}

fn entry(contest: &str, question: &Value, place: usize) -> Option<ContestEntry> {
    Some(ContestEntry {
        contest: contest.to_owned(),
        problem: question_id(question)?.into(),
        label: format!("Q{place}"),
        path: format!(
            "/problems/{}/",
            field(question, "titleSlug", "title_slug")?.as_str()?
        ),
        rating: None,
        borrowed_from: None,
    })
}

/// The internal id. The displayed number is another one, and changes.
pub fn question_id(question: &Value) -> Option<String> {
    Id::deserialize(field(question, "questionId", "question_id")?)
        .ok()
        .map(|id| id.0)
}

pub fn slug(entry: &ContestEntry) -> &str {
    entry
        .path
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default()
}
