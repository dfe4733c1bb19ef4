//! Finds contests and their questions in a reply, in GraphQL's spelling or the REST form's.

use chrono::DateTime;
use serde::Deserialize;
use serde_json::Value;

use crate::collect::site::Listing;
use crate::io::input::Id;
use crate::problem::{Contest, ContestEntry};

/// A contest lasts an hour and a half unless the reply says otherwise.
const USUAL_DURATION_SECONDS: i64 = 90 * 60;

/// `asked_contest` names the contest that the request was about, for a reply that does not name it.
pub fn read(reply: &Value, asked_contest: Option<&str>) -> Listing {
    let mut listing = Listing::default();
    for object in super::objects(reply) {
        listing.contests.extend(contest(object));
        // A list of questions lies either inside its contest or beside it.
        if let Some(owner) = contest(object).or_else(|| contest(&object["contest"])) {
            listing
                .entries
                .extend(entries(&owner.id, &object["questions"]));
        }
        if let Some(id) = asked_contest {
            listing
                .entries
                .extend(entries(id, &object["contestQuestionList"]));
        }
    }
    listing
}

/// A question without an id or a slug is left out.
fn entries(contest: &str, questions: &Value) -> Vec<ContestEntry> {
    let Some(questions) = questions.as_array() else {
        return Vec::new();
    };
    let mut entries = Vec::new();
    for (index, question) in questions.iter().enumerate() {
        if let Some(entry) = entry(contest, question, index + 1) {
            entries.push(entry);
        }
    }
    entries
}

fn field<'a>(object: &'a Value, camel: &str, snake: &str) -> Option<&'a Value> {
    object.get(camel).or(object.get(snake))
}

fn contest(object: &Value) -> Option<Contest> {
    let id = field(object, "titleSlug", "title_slug")?
        .as_str()?
        .to_owned();
    let start = field(object, "startTime", "start_time")?.as_i64()?;
    let duration = object["duration"]
        .as_i64()
        .unwrap_or(USUAL_DURATION_SECONDS);
    let end = DateTime::from_timestamp(start.checked_add(duration)?, 0);
    let name = object["title"].as_str().unwrap_or(&id).to_owned();
    Some(Contest {
        id,
        name,
        start: DateTime::from_timestamp(start, 0)?,
        end,
    })
}

fn entry(contest: &str, question: &Value, position: usize) -> Option<ContestEntry> {
    let slug = field(question, "titleSlug", "title_slug")?.as_str()?;
    Some(ContestEntry {
        contest: contest.to_owned(),
        problem: question_id(question)?.into(),
        label: format!("Q{position}"),
        path: format!("/problems/{slug}/"),
        rating: None,
        borrowed_from: None,
    })
}

/// The internal id. The displayed number is another one, and changes.
pub fn question_id(question: &Value) -> Option<String> {
    let id = Id::deserialize(field(question, "questionId", "question_id")?).ok()?;
    Some(id.0)
}

/// The last part of the question's path, by which the API knows it.
pub fn slug(entry: &ContestEntry) -> &str {
    entry
        .path
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default()
}
