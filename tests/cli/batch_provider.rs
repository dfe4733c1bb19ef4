//! The three providers on loopback, with their batch APIs. A test can make one hang or fail at any stage.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use crate::common::*;
use crate::model::*;
use crate::provider_replies::*;
use crate::server::{Server, reply};

const TIME: &str = "2026-01-01T00:00:00Z";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    OrdinaryRequest,
    Upload,
    /// The submission is lost on its way.
    BeforeCreation,
    /// The batch is made, and the answer is lost.
    AfterCreation,
    Listing,
    Waiting,
    Download,
}

/// What becomes of one request in a batch.
pub enum Outcome {
    Reply(Value),
    Expired,
    Error(&'static str),
    /// The results do not mention it.
    Missing,
}

pub struct Batch {
    pub label: String,
    /// Where the requests would go if they were ordinary ones.
    pub path: String,
    /// The name and the body of each.
    pub requests: Vec<(String, Value)>,
    pub looks: usize,
}

/// Gets the number of the batch, the path and the body of a request.
type Decide = Box<dyn Fn(usize, &str, &Value) -> Outcome + Send>;
/// Gets the name of a kind of request and its body, and says what is wrong with it.
pub type Check = Box<dyn FnMut(&str, &Value) -> Result<(), String> + Send>;

pub struct State {
    pub batches: Vec<Batch>,
    /// The bodies of the ordinary requests that were answered.
    pub ordinary: Vec<Value>,
    /// The next request at this stage gets this response in the place of its own.
    pub mishap: Option<(Stage, ResponseTemplate)>,
    pub decide: Decide,
    pub check: Check,
    /// Gemini gives its results as a file.
    pub uses_file: bool,
    uploads: HashMap<String, Vec<Value>>,
}

pub struct Provider {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

pub fn no_answer() -> ResponseTemplate {
    reply(200, "").set_delay(Duration::from_secs(3600))
}

/// The answer to p01 is wrong, so that a reply which is given to another item changes the results.
pub fn usual_reply(path: &str, body: &Value) -> Value {
    let is_wrong = body.to_string().contains("p01");
    reply_at(
        path,
        if is_wrong {
            "```python\nprint(0)\n```"
        } else {
            ECHO
        },
    )
}

impl Provider {
    pub fn start(bench: &mut Bench) -> Self {
        let state = Arc::new(Mutex::new(State {
            batches: Vec::new(),
            ordinary: Vec::new(),
            mishap: None,
            decide: Box::new(|_, path, body| Outcome::Reply(usual_reply(path, body))),
            check: Box::new(|_, _| Ok(())),
            uses_file: false,
            uploads: HashMap::new(),
        }));
        let shared = state.clone();
        let server = bench.model(move |request, _| {
            let has_key = request
                .headers
                .values()
                .any(|value| value.as_bytes().ends_with(KEY.as_bytes()));
            if !has_key {
                return reply(401, "There is no key.");
            }
            shared
                .lock()
                .unwrap()
                .serve(request)
                .unwrap_or_else(|response| *response)
        });
        Self { server, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// How many requests each batch has.
    pub fn sizes(&self) -> Vec<usize> {
        self.state()
            .batches
            .iter()
            .map(|batch| batch.requests.len())
            .collect()
    }
}

/// An error is a response too, which ends the handling early.
type Served<T = ResponseTemplate> = Result<T, Box<ResponseTemplate>>;

fn json_reply(value: Value) -> Served {
    Ok(ResponseTemplate::new(200).set_body_json(value))
}

fn lines(values: &[Value]) -> Served {
    Ok(reply(
        200,
        values
            .iter()
            .map(|value| format!("{value}\n"))
            .collect::<String>(),
    ))
}

/// The number at the end of a name such as `batch_3`.
fn number_in(name: &str) -> usize {
    name.rsplit('_').next().unwrap().parse().unwrap()
}

impl State {
    fn serve(&mut self, request: &Request) -> Served {
        let segments: Vec<&str> = request.url.path_segments().unwrap().collect();
        let path = request.url.path();
        match (request.method.as_str(), &segments[1..]) {
            ("POST", ["files"]) => self.upload(request),
            ("POST", ["batches"] | ["messages", "batches"]) => self.create(request),
            ("POST", _) if path.ends_with(":batchGenerateContent") => self.create(request),
            ("POST", _) => self.answer(request),
            ("GET", ["batches"] | ["messages", "batches"]) => self.list(request),
            ("GET", ["batches", id] | ["messages", "batches", id]) => {
                self.reach(Stage::Waiting)?;
                let Some(batch) = self.batches.get_mut(number_in(id)) else {
                    return Ok(reply(404, "There is no such batch."));
                };
                batch.looks += 1;
                json_reply(self.status(request, number_in(id)))
            }
            ("GET", ["files", id, "content"]) => {
                self.reach(Stage::Download)?;
                let mut results = self.results(number_in(id));
                results.retain(|line| {
                    (line["response"]["status_code"] == 200) == id.starts_with("output")
                });
                lines(&results)
            }
            ("GET", ["messages", "batches", id, "results"] | ["v1beta", "files", id]) => {
                self.reach(Stage::Download)?;
                lines(&self.results(number_in(id.trim_end_matches(":download"))))
            }
            ("GET", ["files", _]) => {
                Ok(reply(302, "").insert_header("location", format!("/download{path}")))
            }
            _ => Ok(reply(404, "There is no such route.")),
        }
    }

    fn reach(&mut self, stage: Stage) -> Served<()> {
        match self.mishap.take_if(|(at, _)| *at == stage) {
            Some((_, response)) => Err(Box::new(response)),
            None => Ok(()),
        }
    }

    fn validate(&mut self, kind: &str, body: &Value) -> Served<()> {
        (self.check)(kind, body).map_err(|message| Box::new(reply(400, message)))
    }

    fn answer(&mut self, request: &Request) -> Served {
        self.reach(Stage::OrdinaryRequest)?;
        let path = request.url.path();
        let body = body(request);
        self.validate(path, &body)?;
        let answer = usual_reply(path, &body);
        self.ordinary.push(body);
        json_reply(answer)
    }

    fn upload(&mut self, request: &Request) -> Served {
        self.reach(Stage::Upload)?;
        let form = String::from_utf8_lossy(&request.body);
        if !form.contains("name=\"purpose\"\r\n\r\nbatch\r\n") || !form.contains(".jsonl\"") {
            return Ok(reply(400, "The file is not one for a batch."));
        }
        let rows = form
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok());
        let id = format!("input_{}", self.uploads.len());
        self.uploads.insert(id.clone(), rows.collect());
        json_reply(json!({
            "id": id, "object": "file", "bytes": 1, "created_at": 1, "filename": "a.jsonl", "purpose": "batch", "status": "processed",
        }))
    }

    fn create(&mut self, request: &Request) -> Served {
        self.reach(Stage::BeforeCreation)?;
        let body = body(request);
        self.validate(request.url.path(), &body)?;
        let (label, path, entries, name_at, body_at) =
            if let Some(file) = body["input_file_id"].as_str() {
                let rows = &self.uploads[file];
                if rows
                    .iter()
                    .any(|row| row["url"] != body["endpoint"] || row["method"] != "POST")
                {
                    return Ok(reply(400, "A line is for another endpoint."));
                }
                (
                    &body["metadata"]["label"],
                    text(&body["endpoint"]),
                    json!(rows),
                    "/custom_id",
                    "body",
                )
            } else if body["requests"].is_array() {
                (
                    &Value::Null,
                    "/v1/messages",
                    body["requests"].clone(),
                    "/custom_id",
                    "params",
                )
            } else {
                let entries = body["batch"]["inputConfig"]["requests"]["requests"].clone();
                (
                    &body["batch"]["displayName"],
                    ":generateContent",
                    entries,
                    "/metadata/key",
                    "request",
                )
            };
        let mut requests = Vec::new();
        for entry in entries.as_array().unwrap() {
            let name = text(entry.pointer(name_at).unwrap());
            let is_plain = name
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
            if name.len() > 64 || !is_plain || entry[body_at]["stream"] == true {
                return Ok(reply(
                    400,
                    "A request has a bad name, or asks for a stream.",
                ));
            }
            self.validate(path, &entry[body_at])?;
            requests.push((name.to_owned(), entry[body_at].clone()));
        }
        self.batches.push(Batch {
            label: label.as_str().unwrap_or_default().to_owned(),
            path: path.to_owned(),
            requests,
            looks: 0,
        });
        self.reach(Stage::AfterCreation)?;
        json_reply(self.status(request, self.batches.len() - 1))
    }

    /// Each page has one batch.
    fn list(&mut self, request: &Request) -> Served {
        self.reach(Stage::Listing)?;
        let path = request.url.path();
        let cursor_name = match path {
            "/v1beta/batches" => "pageToken",
            "/v1/messages/batches" => "after_id",
            _ => "after",
        };
        let cursor = request
            .url
            .query_pairs()
            .find(|(name, _)| name == cursor_name);
        let number = cursor.map_or(0, |(_, id)| number_in(&id) + 1);
        let mut page = Vec::new();
        if number < self.batches.len() {
            page.push(self.status(request, number));
        }
        let has_more = number + 1 < self.batches.len();
        let id = format!("batch_{number}");
        json_reply(match cursor_name {
            "pageToken" if has_more => json!({ "operations": page, "nextPageToken": id }),
            "pageToken" => json!({ "operations": page }),
            _ => json!({ "data": page, "has_more": has_more, "first_id": id, "last_id": id }),
        })
    }

    /// A batch ends at the second look.
    fn status(&self, request: &Request, number: usize) -> Value {
        let batch = &self.batches[number];
        let id = format!("batch_{number}");
        let size = batch.requests.len();
        let has_ended = batch.looks >= 2;
        let mut status;
        if batch.path == "/v1/messages" {
            status = json!({
                "id": id, "type": "message_batch", "created_at": TIME, "expires_at": TIME, "processing_status": "in_progress",
                "request_counts": { "processing": size, "succeeded": 0, "errored": 0, "canceled": 0, "expired": 0 },
            });
            if has_ended {
                let host = request.headers["host"].to_str().unwrap();
                status["processing_status"] = json!("ended");
                status["results_url"] =
                    json!(format!("http://{host}/v1/messages/batches/{id}/results"));
            }
        } else if batch.path == ":generateContent" {
            let metadata = json!({ "displayName": batch.label, "createTime": TIME, "state": "BATCH_STATE_RUNNING" });
            status = json!({ "name": format!("batches/{id}"), "metadata": metadata });
            if has_ended {
                status["metadata"]["state"] = json!("BATCH_STATE_SUCCEEDED");
                status["metadata"]["output"] = if self.uses_file {
                    json!({ "responsesFile": format!("files/{id}") })
                } else {
                    json!({ "inlinedResponses": { "inlinedResponses": self.results(number) } })
                };
            }
        } else {
            status = json!({
                "id": id, "object": "batch", "completion_window": "24h", "created_at": 1, "endpoint": batch.path,
                "input_file_id": "input_0", "status": "in_progress", "metadata": { "label": batch.label },
                "request_counts": { "total": size, "completed": 0, "failed": 0 },
            });
            if has_ended {
                let results = self.results(number);
                let has_expired = results
                    .iter()
                    .any(|line| line["error"]["code"] == "batch_expired");
                status["status"] = json!(if has_expired { "expired" } else { "completed" });
                status["output_file_id"] = json!(format!("output_{number}"));
                status["error_file_id"] = json!(format!("errors_{number}"));
            }
        }
        status
    }

    /// They come in the opposite order to the requests.
    pub fn results(&self, number: usize) -> Vec<Value> {
        let batch = &self.batches[number];
        let mut results = Vec::new();
        for (name, body) in batch.requests.iter().rev() {
            let outcome = (self.decide)(number, &batch.path, body);
            results.extend(match batch.path.as_str() {
                "/v1/messages" => anthropic_result(name, outcome),
                ":generateContent" => gemini_result(name, outcome, self.uses_file),
                _ => openai_result(name, outcome),
            });
        }
        results
    }
}

fn openai_result(name: &str, outcome: Outcome) -> Option<Value> {
    let (response, error) = match outcome {
        Outcome::Reply(body) => (json!({ "status_code": 200, "body": body }), Value::Null),
        Outcome::Error(message) => (
            json!({ "status_code": 500, "body": { "error": { "message": message } } }),
            Value::Null,
        ),
        Outcome::Expired => (
            Value::Null,
            json!({ "code": "batch_expired", "message": "It expired." }),
        ),
        Outcome::Missing => return None,
    };
    Some(json!({ "custom_id": name, "response": response, "error": error }))
}

fn anthropic_result(name: &str, outcome: Outcome) -> Option<Value> {
    let result = match outcome {
        Outcome::Reply(message) => json!({ "type": "succeeded", "message": message }),
        Outcome::Error(message) => {
            json!({ "type": "errored", "error": { "type": "error", "error": { "type": "api_error", "message": message } } })
        }
        Outcome::Expired => json!({ "type": "expired" }),
        Outcome::Missing => return None,
    };
    Some(json!({ "custom_id": name, "result": result }))
}

fn gemini_result(name: &str, outcome: Outcome, is_in_file: bool) -> Option<Value> {
    let mut result = match outcome {
        Outcome::Reply(response) => json!({ "response": response }),
        Outcome::Error(message) => json!({ "error": { "code": 13, "message": message } }),
        Outcome::Expired => json!({ "error": { "code": 4, "message": "It expired." } }),
        Outcome::Missing => return None,
    };
    if is_in_file {
        result["key"] = json!(name);
    } else {
        result["metadata"] = json!({ "key": name });
    }
    Some(result)
}
