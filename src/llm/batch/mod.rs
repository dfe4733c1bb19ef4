//! The providers' batch APIs, which answer many requests within a day or two for about half the price.
//!
//! [`Batches`] packs prompts into a batch, submits it, waits for it and reads its results, each through the provider's
//! [`BatchProtocol`]. It keeps nothing: the caller records every batch before it is submitted.
//!
//! Each batch has a random label of ours, and its requests are named `label-0`, `label-1` and so on. By that label a
//! batch is found again if the answer to its submission was lost.

mod anthropic;
mod connection;
mod gemini;
mod openai;
mod protocol;

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use serde_json::Value;
use tracing::info;

use self::connection::Connection;
use self::protocol::{BatchProtocol, RawResult, Status};
use super::endpoint::Provider;
use super::exchange::{self, Failure};
use super::{Client, Conversation, Delivery, Fault, Received, ReplyOrFault, refusals, response};
use crate::text::to_json;

/// The wait between two looks at a batch starts at the first of these, and doubles up to the second.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A submission whose answer was lost may still be on its way into the provider's list.
const TIME_TO_APPEAR: Duration = Duration::from_secs(3);

pub struct Batches<'a> {
    client: &'a Client,
    connection: Connection<'a>,
    protocol: &'static dyn BatchProtocol,
}

/// A batch that is ready to be submitted.
pub struct PackedBatch {
    pub label: String,
    /// What had to be changed in the requests for the server to answer.
    pub adjustments: Vec<String>,
    /// Where an ordinary request would go, after the API's version.
    path: String,
    /// Each request as JSON, in the provider's wrapping.
    entries: Vec<String>,
}

/// What became of a submission.
pub enum Submission {
    /// With the provider's id of the batch.
    Accepted(String),
    /// No batch was made.
    Refused(anyhow::Error),
    /// The answer was lost, for this cause, so the batch may or may not exist.
    Unknown(String),
}

/// A batch at the provider that may be the one that is sought.
pub struct Candidate {
    pub id: String,
    /// It carries our label. Anthropic's carry none, and are told only by the names of their results.
    pub is_certain: bool,
}

/// A batch that the provider has finished with.
pub struct EndedBatch(Status);

/// What one request of a batch came to.
pub struct BatchResult {
    /// The request's place in its batch.
    pub index: usize,
    pub result: ReplyOrFault,
    /// Set if the reply is only a first part, which [`Client::finish_reply`] can complete.
    pub continuation_token: Option<String>,
    /// It failed because the account may spend no more.
    pub met_spending_limit: bool,
}

impl PackedBatch {
    pub fn size(&self) -> usize {
        self.entries.len()
    }
}

impl EndedBatch {
    /// Whether it failed as a whole because the account may spend no more.
    pub fn met_spending_limit(&self) -> bool {
        refusals::is_spending_limit(&self.0.error.to_string())
    }

    /// How it ended, for a request that got no result.
    pub fn describe(&self) -> String {
        let Status {
            id, state, error, ..
        } = &self.0;
        match error {
            Value::Null => format!("the batch {id} has no result for it, and its state is {state}"),
            error => format!("the batch {id} is {state}: {error}"),
        }
    }
}

impl<'a> Batches<'a> {
    pub fn new(client: &'a Client) -> Result<Self> {
        Ok(Self {
            client,
            connection: Connection::new(client)?,
            protocol: match client.endpoint.provider {
                Provider::OpenAi => &openai::OpenAi,
                Provider::Anthropic => &anthropic::Anthropic,
                Provider::Gemini => &gemini::Gemini,
            },
        })
    }

    /// Makes a batch of as many of the first prompts as the provider allows, under the options that it has accepted.
    pub fn pack<'p>(&self, prompts: impl Iterator<Item = &'p Conversation>) -> PackedBatch {
        let mut options = self.client.accepted_options();
        options.stream = false;
        let endpoint = &self.client.endpoint;
        let path = endpoint.protocol.path(&endpoint.model, &options);
        let label = format!("contestbench-{:016x}", fastrand::u64(..));
        let entries = prompts.enumerate().map(|(index, prompt)| {
            let body = self.client.request(&options, prompt).body;
            to_json(
                &self
                    .protocol
                    .entry(&format!("{label}-{index}"), &path, body),
            )
        });
        PackedBatch {
            entries: self.protocol.size_limit().fill(entries),
            label,
            adjustments: options.adjustments,
            path,
        }
    }

    /// Unlike any other request, this one is not sent again after a failure that leaves its fate open.
    pub fn submit(&self, batch: &PackedBatch) -> Submission {
        let (url, body) = match self.protocol.creation(&self.connection, batch) {
            Ok(creation) => creation,
            Err(error) => return Submission::Refused(error),
        };
        match self.connection.post_once(&url, body) {
            Ok(created) => {
                let id = self.protocol.status(&self.client.endpoint, &created).id;
                if id.is_empty() {
                    return Submission::Unknown("the answer has no id".to_owned());
                }
                Submission::Accepted(id)
            }
            Err(Failure::Transient { cause, .. }) => Submission::Unknown(cause),
            Err(failure) => Submission::Refused(self.connection.error(&url, &failure)),
        }
    }

    /// Looks through the account's batches for one whose id was never learnt. The likeliest comes first.
    pub fn find(&self, label: &str, sent_at: DateTime<Utc>, size: usize) -> Result<Vec<Candidate>> {
        sleep(TIME_TO_APPEAR);
        let endpoint = &self.client.endpoint;
        let url = endpoint.url(self.protocol.list_path());
        let mut unlabelled = Vec::new();
        let mut cursor = None;
        loop {
            let list = self.connection.get_json(&url, cursor.as_slice())?;
            let page = self.protocol.page(&list);
            for batch in page.batches {
                let status = self.protocol.status(endpoint, batch);
                if status.label.as_deref() == Some(label) {
                    return Ok(vec![Candidate {
                        id: status.id,
                        is_certain: true,
                    }]);
                }
                if status.label.is_none() && status.size == Some(size as u64) {
                    unlabelled.push(status);
                }
            }
            if page.next.is_none() || page.next == cursor {
                break;
            }
            cursor = page.next;
        }
        unlabelled.sort_by_key(|status| status.created.map(|created| (created - sent_at).abs()));
        let candidates = unlabelled.into_iter().map(|status| Candidate {
            id: status.id,
            is_certain: false,
        });
        Ok(candidates.collect())
    }

    pub fn wait(&self, id: &str) -> Result<EndedBatch> {
        let endpoint = &self.client.endpoint;
        let url = endpoint.url(&self.protocol.status_path(id));
        let mut wait = FIRST_WAIT;
        let mut last_state = String::new();
        loop {
            let status = self
                .protocol
                .status(endpoint, &self.connection.get_json(&url, &[])?);
            if status.has_ended {
                return Ok(EndedBatch(status));
            }
            if status.state.is_empty() {
                bail!("the server's answer about the batch {id} does not give its state");
            }
            if status.state != last_state {
                info!("batch {id}: {}", status.state);
                last_state = status.state;
            }
            sleep(wait);
            wait = LONGEST_WAIT.min(2 * wait);
        }
    }

    /// Hands over the results in the provider's order. Gives `false` as soon as one shows that the batch is another's.
    pub fn read(
        &self,
        batch: &EndedBatch,
        label: &str,
        mut each: impl FnMut(BatchResult) -> Result<()>,
    ) -> Result<bool> {
        let status = &batch.0;
        let mut take = |line: &Value| -> Result<bool> {
            match self.interpret(self.protocol.result(line), label) {
                Some(result) => each(result).map(|()| true),
                None => Ok(false),
            }
        };
        for result in &status.inline_results {
            if !take(result)? {
                return Ok(false);
            }
        }
        for url in &status.result_urls {
            let context = || format!("cannot read the results of the batch {}", status.id);
            for line in self.connection.get_lines(url)? {
                let line = line.with_context(context)?;
                if !line.trim().is_empty()
                    && !take(&serde_json::from_str(&line).with_context(context)?)?
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Judges a result by the same rules as the response to an ordinary request. `None` if it is not of this batch.
    fn interpret(&self, raw: RawResult, label: &str) -> Option<BatchResult> {
        let index = raw
            .name
            .strip_prefix(label)?
            .strip_prefix('-')?
            .parse()
            .ok()?;
        let Client {
            endpoint,
            transport,
            ..
        } = self.client;
        let mut received = Received {
            has_clean_end: true,
            ..Received::default()
        };
        match raw.outcome {
            Ok(body) => response::read_event(body, endpoint.protocol, &mut received),
            Err(error) => received.error = Some(error.clone()),
        }
        let concluded = exchange::conclude(endpoint, transport, received, Ok(()));
        let met_spending_limit = matches!(concluded, Err(Failure::SpendingLimit(_)));
        let (result, continuation_token) = match concluded {
            Ok(received) => (Ok(received.reply), received.continuation_token),
            Err(failure) => (Err(Fault::from(failure)), None),
        };
        Some(BatchResult {
            index,
            result,
            continuation_token,
            met_spending_limit,
        })
    }

    /// How many requests the budget allows to be in batches at once.
    pub fn room(&self) -> usize {
        self.client.room(Delivery::Batch)
    }
}
