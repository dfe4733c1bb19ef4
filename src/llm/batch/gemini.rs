//! Gemini's batches. The requests are sent inline, and the results come inline or as a file.

use anyhow::Result;
use serde_json::{Value, json};

use super::PackedBatch;
use super::connection::Connection;
use super::protocol::{BatchProtocol, Page, RawResult, SizeLimit, Status, time_in};
use crate::llm::endpoint::Endpoint;
use crate::llm::{items_of, text_of};

const LAST_STATES: [&str; 4] = ["_SUCCEEDED", "_FAILED", "_CANCELLED", "_EXPIRED"];

pub struct Gemini;

impl BatchProtocol for Gemini {
    fn size_limit(&self) -> SizeLimit {
        SizeLimit {
            requests: usize::MAX,
            bytes: 20_000_000,
        }
    }

    fn entry(&self, name: &str, _: &str, body: Value) -> Value {
        json!({ "request": body, "metadata": { "key": name } })
    }

    fn creation(&self, connection: &Connection, batch: &PackedBatch) -> Result<(String, String)> {
        let path = batch
            .path
            .replace(":generateContent", ":batchGenerateContent");
        let body = format!(
            r#"{{"batch":{{"displayName":"{}","inputConfig":{{"requests":{{"requests":[{}]}}}}}}}}"#,
            batch.label,
            batch.entries.join(",")
        );
        Ok((connection.endpoint().url(&path), body))
    }

    /// An id is the batch's whole name, such as `batches/123`.
    fn status_path(&self, id: &str) -> String {
        format!("/{id}")
    }

    fn status(&self, endpoint: &Endpoint, batch: &Value) -> Status {
        let metadata = &batch["metadata"];
        let state = text_of(&metadata["state"]);
        // Google's SDK reads the output from the metadata. A finished operation also has it as its response.
        let output = match &metadata["output"] {
            Value::Null => &batch["response"],
            output => output,
        };
        let mut result_urls = Vec::new();
        if let Some(file) = output["responsesFile"].as_str() {
            result_urls.push(endpoint.url(&format!("/{file}:download?alt=media")));
        }
        Status {
            id: text_of(&batch["name"]).to_owned(),
            label: metadata["displayName"].as_str().map(str::to_owned),
            created: time_in(&metadata["createTime"]),
            size: None,
            state: state.to_owned(),
            has_ended: batch["done"] == true
                || LAST_STATES.iter().any(|last| state.ends_with(last)),
            error: batch["error"].clone(),
            result_urls,
            inline_results: items_of(&output["inlinedResponses"]["inlinedResponses"]).to_vec(),
        }
    }

    fn list_path(&self) -> &'static str {
        "/batches"
    }

    fn page<'a>(&self, list: &'a Value) -> Page<'a> {
        let token = list["nextPageToken"]
            .as_str()
            .filter(|token| !token.is_empty());
        Page {
            batches: items_of(&list["operations"]),
            next: token.map(|token| ("pageToken", token.to_owned())),
        }
    }

    fn result<'a>(&self, line: &'a Value) -> RawResult<'a> {
        // A line of a file has its key at the top.
        let name = line["key"]
            .as_str()
            .unwrap_or(text_of(&line["metadata"]["key"]));
        RawResult {
            name,
            outcome: match &line["response"] {
                Value::Null => Err(line),
                response => Ok(response),
            },
        }
    }
}
