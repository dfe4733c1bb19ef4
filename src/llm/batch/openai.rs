//! OpenAI's batches. The requests are uploaded as a file, and the results come as one file of replies and one of errors.

use anyhow::{Context, Result};
use chrono::DateTime;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use super::PackedBatch;
use super::connection::Connection;
use super::protocol::{BatchProtocol, Page, RawResult, SizeLimit, Status, last_id_if_more};
use crate::llm::endpoint::Endpoint;
use crate::llm::{items_of, text_of};

pub struct OpenAi;

impl BatchProtocol for OpenAi {
    fn size_limit(&self) -> SizeLimit {
        SizeLimit {
            requests: 50_000,
            bytes: 200_000_000,
        }
    }

    fn entry(&self, name: &str, path: &str, body: Value) -> Value {
        json!({ "custom_id": name, "method": "POST", "url": format!("/v1{path}"), "body": body })
    }

    fn creation(&self, connection: &Connection, batch: &PackedBatch) -> Result<(String, String)> {
        let endpoint = connection.endpoint();
        let form = || {
            let lines = batch.entries.join("\n") + "\n";
            let file = Part::text(lines).file_name(format!("{}.jsonl", batch.label));
            Form::new().text("purpose", "batch").part("file", file)
        };
        let file = connection.upload(&endpoint.url("/files"), form)?;
        let body = json!({
            "input_file_id": file["id"].as_str().context("the uploaded file was given no id")?,
            "endpoint": format!("/v1{}", batch.path),
            "completion_window": "24h",
            "metadata": { "label": batch.label },
        });
        Ok((endpoint.url(self.list_path()), body.to_string()))
    }

    fn status_path(&self, id: &str) -> String {
        format!("/batches/{id}")
    }

    fn status(&self, endpoint: &Endpoint, batch: &Value) -> Status {
        let state = text_of(&batch["status"]);
        // A batch that has expired or was cancelled still has the results that it got to.
        let mut result_urls = Vec::new();
        for field in ["output_file_id", "error_file_id"] {
            let file = text_of(&batch[field]);
            if !file.is_empty() {
                result_urls.push(endpoint.url(&format!("/files/{file}/content")));
            }
        }
        Status {
            id: text_of(&batch["id"]).to_owned(),
            label: batch["metadata"]["label"].as_str().map(str::to_owned),
            created: batch["created_at"]
                .as_i64()
                .and_then(DateTime::from_timestamp_secs),
            size: batch["request_counts"]["total"].as_u64(),
            state: state.to_owned(),
            has_ended: matches!(state, "completed" | "failed" | "expired" | "cancelled"),
            error: batch["errors"]["data"][0].clone(),
            result_urls,
            inline_results: Vec::new(),
        }
    }

    fn list_path(&self) -> &'static str {
        "/batches"
    }

    fn page<'a>(&self, list: &'a Value) -> Page<'a> {
        Page {
            batches: items_of(&list["data"]),
            next: last_id_if_more(list).map(|id| ("after", id)),
        }
    }

    fn result<'a>(&self, line: &'a Value) -> RawResult<'a> {
        let response = &line["response"];
        let outcome = if !line["error"].is_null() {
            Err(&line["error"])
        } else if response["status_code"] == 200 {
            Ok(&response["body"])
        } else {
            Err(response)
        };
        RawResult {
            name: text_of(&line["custom_id"]),
            outcome,
        }
    }
}
