//! One HTTP request to a model, and what its response amounts to.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use super::ending::{Ending, NO_REASON, PolicyBlock};
use super::endpoint::Endpoint;
use super::{Fault, Received, Reply, Request, Transport, gemini, refusals, response};
use crate::io::http;
use crate::io::retry::Retriable;
use crate::text::{Setting, excerpt, regex};

/// How many characters of a server's error are quoted.
const QUOTED_ERROR: usize = 600;

/// Why one request got no reply. The key has been taken out of every text.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The server was busy or the reply was broken, so another try may work.
    #[error("{cause}")]
    Transient {
        cause: String,
        requested_wait: Option<Duration>,
        /// What had arrived, if the response began well.
        reply: Option<Box<Reply>>,
    },
    /// The reply cannot be graded, and the model may be the cause. Another try would be a second draw.
    #[error("{cause}")]
    Unusable { cause: String, reply: Box<Reply> },
    /// The provider's policy stopped the prompt or the reply.
    #[error("{block}: {cause}")]
    Blocked {
        block: PolicyBlock,
        cause: String,
        /// `None` if the block came as an HTTP error.
        reply: Option<Box<Reply>>,
    },
    /// The account may spend no more, which neither waiting nor another prompt will cure.
    #[error("the account has reached a spending limit or has no credit: {0}")]
    SpendingLimit(String),
    /// No connection could be made.
    #[error("{0}")]
    Unreachable(String),
    /// The server understood the request and will not serve it.
    #[error("HTTP {status}: {message}")]
    Refused { status: StatusCode, message: String },
}

/// A failure, with whether the client wants to try again.
#[derive(Debug, thiserror::Error)]
#[error("{failure}")]
pub struct FailedTry {
    pub failure: Failure,
    pub should_retry: bool,
}

impl Retriable for FailedTry {
    fn is_worth_retrying(&self) -> bool {
        self.should_retry
    }

    fn requested_wait(&self) -> Option<Duration> {
        match self.failure {
            Failure::Transient { requested_wait, .. } => requested_wait,
            _ => None,
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() || error.is_builder() {
            Self::Unreachable(http::describe(error))
        } else {
            Self::Transient {
                // A model that was given up on has been at work, and that is paid for.
                reply: error.is_timeout().then(Box::default),
                cause: http::describe(error),
                requested_wait: None,
            }
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        let fault = Self::of(failure.to_string());
        match failure {
            Failure::Transient { reply, .. } => Self { reply, ..fault },
            Failure::Unusable { reply, .. } => Self {
                reply: Some(reply),
                ..fault
            },
            Failure::Blocked { block, reply, .. } => Self {
                block: Some(block),
                is_rejection: reply.is_none(),
                reply,
                ..fault
            },
            Failure::Unreachable(_) | Failure::Refused { .. } | Failure::SpendingLimit(_) => fault,
        }
    }
}

pub async fn send(
    client: &reqwest::Client,
    endpoint: &Endpoint,
    transport: &Transport,
    request: &Request,
) -> Result<Received, Failure> {
    let builder = endpoint.with_headers(client.post(&request.url));
    let response = builder.json(&request.body).send().await?;
    if !response.status().is_success() {
        return Err(read_error(endpoint, response, transport.timeout).await);
    }

    let mut received = Received::default();
    let lines = response::lines(response);
    let reading = response::read(lines, endpoint.protocol, transport.timeout, &mut received).await;
    conclude(endpoint, transport, received, reading)
}

/// Decides what a response that began well amounts to. `reading` says whether its body could be read to the end.
pub fn conclude(
    endpoint: &Endpoint,
    transport: &Transport,
    mut received: Received,
    reading: anyhow::Result<()>,
) -> Result<Received, Failure> {
    received.reply.text = endpoint.redacted(&received.reply.text);
    received.reply.reasoning = endpoint.redacted(&received.reply.reasoning);
    if let Some(error) = received.error.take() {
        return Err(error_in_reply(endpoint, &error, received.reply));
    }
    // Once the finish reason has come, only the count of tokens can be lost.
    if let Err(error) = reading
        && (received.reply.finish_reason.is_none() || error.is::<serde_json::Error>())
    {
        let cause = format!("{error:#}");
        if error.is::<response::EndlessThought>() {
            let reply = Box::new(received.reply);
            return Err(Failure::Unusable { cause, reply });
        }
        return Err(broken(cause, received.reply));
    }
    check_ending(received, &transport.complete_reasons)
}

fn broken(cause: String, reply: Reply) -> Failure {
    Failure::Transient {
        cause,
        requested_wait: None,
        reply: Some(Box::new(reply)),
    }
}

/// Lets a reply through only if it is complete or cut off. `complete_reasons` are those that the operator vouches for.
fn check_ending(mut received: Received, complete_reasons: &[String]) -> Result<Received, Failure> {
    let reason = received.reply.finish_reason.clone();
    let word = reason.as_deref().unwrap_or(NO_REASON);
    let is_vouched_for = complete_reasons
        .iter()
        .any(|own| own.eq_ignore_ascii_case(word));
    let ending = match (received.block, Ending::of(word)) {
        (Some(block), _) => Ending::Blocked(block),
        (None, Ending::Broken | Ending::Unknown) if is_vouched_for => Ending::Complete,
        (None, ending) => ending,
    };
    let cause = match &reason {
        Some(reason) => format!("the finish reason is {reason}"),
        None => "the reply has no finish reason".to_owned(),
    };
    let has_whole_text = received.has_clean_end && !received.reply.text.is_empty();

    match ending {
        Ending::Blocked(block) => Err(Failure::Blocked {
            block,
            cause,
            reply: Some(Box::new(received.reply)),
        }),
        _ if reason.is_none() && !has_whole_text => Err(broken(
            "the reply ends before the model has finished".to_owned(),
            received.reply,
        )),
        Ending::Broken | Ending::Unknown => {
            let cause = format!(
                "{cause}; if this server ends complete replies so, {} {word} says so",
                Setting("accept_finish_reason")
            );
            if ending == Ending::Broken {
                return Err(broken(cause, received.reply));
            }
            let reply = Box::new(received.reply);
            Err(Failure::Unusable { cause, reply })
        }
        Ending::Complete | Ending::CutOff => {
            received.reply.cut_off = ending == Ending::CutOff;
            Ok(received)
        }
    }
}

/// A server that has begun to answer can no longer change its status, so it reports an error as an event.
fn error_in_reply(endpoint: &Endpoint, error: &Value, reply: Reply) -> Failure {
    let message = quoted(endpoint, &error.to_string());
    let cause = format!("the reply holds an error: {message}");
    if refusals::is_spending_limit(&error.to_string()) {
        return Failure::SpendingLimit(cause);
    }
    match refusals::block_in(&message) {
        Some(block) => Failure::Blocked {
            block,
            cause,
            reply: Some(Box::new(reply)),
        },
        None => broken(cause, reply),
    }
}

pub async fn read_error(
    endpoint: &Endpoint,
    response: reqwest::Response,
    patience: Duration,
) -> Failure {
    let status = response.status();
    let wait_in_header = http::retry_after(response.headers());
    let reading = tokio::time::timeout(patience, http::body(response, response::REPLY_LIMIT));
    let body = match reading.await {
        Ok(Ok(Some(body))) => body,
        _ => "its message cannot be read".to_owned(),
    };
    let message = quoted(endpoint, &body);
    let cause = format!("HTTP {status}: {message}");

    // Providers report this with the same status as a rate limit.
    if refusals::is_spending_limit(&body) {
        return Failure::SpendingLimit(cause);
    }
    if matches!(status.as_u16(), 400 | 403 | 422 | 451 | 500)
        && let Some(block) = refusals::block_in(&body)
    {
        return Failure::Blocked {
            block,
            cause,
            reply: None,
        };
    }
    if matches!(status.as_u16(), 408 | 409 | 429 | 500..) {
        return Failure::Transient {
            cause,
            requested_wait: wait_in_header.or_else(|| gemini::retry_delay(&body)),
            reply: None,
        };
    }
    Failure::Refused { status, message }
}

/// The start of a server's message, on one line and without the key.
fn quoted(endpoint: &Endpoint, message: &str) -> String {
    let on_one_line = regex!(r"\s+").replace_all(message.trim(), " ");
    excerpt(&endpoint.without_secrets(&on_one_line), QUOTED_ERROR)
}
