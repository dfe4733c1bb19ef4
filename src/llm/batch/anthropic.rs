//! Anthropic's Message Batches.

use anyhow::Result;
use serde_json::{Value, json};

use super::PackedBatch;
use super::connection::Connection;
use super::protocol::{
    BatchProtocol, Page, RawResult, SizeLimit, Status, last_id_if_more, time_in,
};
use crate::llm::endpoint::Endpoint;
use crate::llm::{count_of, items_of, text_of};

pub struct Anthropic;

impl BatchProtocol for Anthropic {
    fn size_limit(&self) -> SizeLimit {
        SizeLimit {
            requests: 100_000,
            bytes: 256_000_000,
        }
    }

    fn entry(&self, name: &str, _: &str, body: Value) -> Value {
        json!({ "custom_id": name, "params": body })
    }

    fn creation(&self, connection: &Connection, batch: &PackedBatch) -> Result<(String, String)> {
        let body = format!(r#"{{"requests":[{}]}}"#, batch.entries.join(","));
        Ok((connection.endpoint().url(self.list_path()), body))
    }

    fn status_path(&self, id: &str) -> String {
        format!("/messages/batches/{id}")
    }

    fn status(&self, endpoint: &Endpoint, batch: &Value) -> Status {
        let id = text_of(&batch["id"]);
        let state = text_of(&batch["processing_status"]);
        let mut result_urls = Vec::new();
        if let Some(url) = batch["results_url"].as_str() {
            // Behind a gateway, the address names the provider's own host, which must not get the gateway's key.
            result_urls.push(if endpoint.serves(url) {
                url.to_owned()
            } else {
                endpoint.url(&format!("{}/results", self.status_path(id)))
            });
        }
        let counts = batch["request_counts"].as_object();
        Status {
            id: id.to_owned(),
            created: time_in(&batch["created_at"]),
            size: counts.map(|counts| counts.values().map(count_of).fold(0, u64::saturating_add)),
            state: state.to_owned(),
            has_ended: state == "ended",
            result_urls,
            ..Status::default()
        }
    }

    fn list_path(&self) -> &'static str {
        "/messages/batches"
    }

    fn page<'a>(&self, list: &'a Value) -> Page<'a> {
        Page {
            batches: items_of(&list["data"]),
            next: last_id_if_more(list).map(|id| ("after_id", id)),
        }
    }

    fn result<'a>(&self, line: &'a Value) -> RawResult<'a> {
        let result = &line["result"];
        RawResult {
            name: text_of(&line["custom_id"]),
            outcome: match text_of(&result["type"]) {
                "succeeded" => Ok(&result["message"]),
                _ => Err(result),
            },
        }
    }
}
