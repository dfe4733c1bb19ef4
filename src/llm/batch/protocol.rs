//! What each provider's batch API must be able to say, in terms that are the same for all of them.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde_json::Value;

use super::PackedBatch;
use super::connection::Connection;
use crate::llm::endpoint::Endpoint;

/// The bytes that are kept free in a batch for what surrounds its requests.
const ENVELOPE_BYTES: usize = 1024;

/// The most that one batch may hold.
#[derive(Clone, Copy)]
pub struct SizeLimit {
    pub requests: usize,
    pub bytes: usize,
}

/// A batch as the provider describes it.
#[derive(Default)]
pub struct Status {
    pub id: String,
    pub label: Option<String>,
    pub created: Option<DateTime<Utc>>,
    /// How many requests it has.
    pub size: Option<u64>,
    /// In the provider's own word.
    pub state: String,
    pub has_ended: bool,
    /// Why the batch failed as a whole.
    pub error: Value,
    /// Where its results are, as JSON Lines.
    pub result_urls: Vec<String>,
    pub inline_results: Vec<Value>,
}

/// One page of the account's batches.
pub struct Page<'a> {
    pub batches: &'a [Value],
    /// The name and the value of the parameter that fetches the next page.
    pub next: Option<(&'static str, String)>,
}

/// One result, out of the provider's wrapping.
pub struct RawResult<'a> {
    /// Our name of the request.
    pub name: &'a str,
    /// The body that an ordinary request would have got, or else the error.
    pub outcome: Result<&'a Value, &'a Value>,
}

/// One provider's way of handling batches.
pub trait BatchProtocol: Sync {
    fn size_limit(&self) -> SizeLimit;

    /// Wraps the body of an ordinary request to `path`.
    fn entry(&self, name: &str, path: &str, body: Value) -> Value;

    /// The address and the body of the request that creates the batch. Nothing is paid for before that is sent.
    fn creation(&self, connection: &Connection, batch: &PackedBatch) -> Result<(String, String)>;

    /// What follows the API's version in the address of one batch.
    fn status_path(&self, id: &str) -> String;

    fn status(&self, endpoint: &Endpoint, batch: &Value) -> Status;

    /// What follows the API's version in the address of the list of batches.
    fn list_path(&self) -> &'static str;

    fn page<'a>(&self, list: &'a Value) -> Page<'a>;

    fn result<'a>(&self, line: &'a Value) -> RawResult<'a>;
}

impl SizeLimit {
    /// The first entries, as many as fit. One that is too large alone still gets a batch, for the provider to refuse.
    pub fn fill(self, entries: impl Iterator<Item = String>) -> Vec<String> {
        let mut taken = Vec::new();
        let mut bytes = ENVELOPE_BYTES;
        for entry in entries.take(self.requests) {
            // A comma or a line break follows each.
            bytes += entry.len() + 1;
            if bytes > self.bytes && !taken.is_empty() {
                break;
            }
            taken.push(entry);
        }
        taken
    }
}

/// A time as Anthropic and Google write it.
pub fn time_in(value: &Value) -> Option<DateTime<Utc>> {
    value.as_str()?.parse().ok()
}

/// The cursor for the next page of a list of OpenAI's or Anthropic's.
pub fn last_id_if_more(list: &Value) -> Option<String> {
    if list["has_more"] != true {
        return None;
    }
    let last = list["data"].as_array()?.last()?;
    last["id"].as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llm::batch::{anthropic, gemini, openai};

    #[test]
    fn a_batch_stays_within_each_providers_limits() {
        let cases: [(&dyn BatchProtocol, usize, usize); 3] = [
            (&openai::OpenAi, 50_000, 199),
            (&anthropic::Anthropic, 100_000, 255),
            (&gemini::Gemini, 150_000, 19),
        ];
        for (protocol, small_ones, large_ones) in cases {
            let fill = |bytes: usize| {
                let entries = std::iter::repeat_n("x".repeat(bytes), 150_000);
                protocol.size_limit().fill(entries).len()
            };
            assert_eq!(fill(10), small_ones);
            assert_eq!(fill(1_000_000), large_ones);
        }
        let tiny = SizeLimit {
            requests: 5,
            bytes: 1,
        };
        assert_eq!(
            tiny.fill(["a".to_owned(), "b".to_owned()].into_iter()),
            ["a"]
        );
    }
}
