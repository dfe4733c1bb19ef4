//! One HTTP request to a model, and what its response amounts to.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use eventsource_stream::Eventsource;
use futures_util::{StreamExt, stream};
use reqwest::StatusCode;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::{Reply, Request};
use crate::io::http;
use crate::io::retry::Retriable;
use crate::text::{excerpt, regex};

const REPLY_LIMIT: usize = 256 << 20;
/// How many characters of an error response, and of an error inside a stream, are quoted.
const QUOTED_RESPONSE: usize = 600;
const QUOTED_EVENT: usize = 300;
/// The last event of an OpenAI stream, which is not JSON.
const END_OF_STREAM: &str = "[DONE]";

/// Why one request got no reply. The key has been taken out of every text.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The server was busy or the reply was broken, so another try may work.
    #[error("{cause}")]
    Transient {
        cause: String,
        requested_wait: Option<Duration>,
    },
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

impl Failure {
    fn transient(cause: String) -> Self {
        Self::Transient {
            cause,
            requested_wait: None,
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() || error.is_builder() {
            Self::Unreachable(http::describe(error))
        } else {
            Self::transient(http::describe(error))
        }
    }
}

pub async fn send(
    client: &reqwest::Client,
    endpoint: &Endpoint,
    request: &Request,
) -> Result<Reply, Failure> {
    let mut builder = client.post(&request.url);
    for (name, value) in endpoint
        .provider
        .protocol()
        .headers(endpoint.key.as_deref())
    {
        builder = builder.header(name, value);
    }
    let response = builder.json(&request.body).send().await?;
    let status = response.status();
    let requested_wait = http::retry_after(response.headers());
    let Some(body) = http::body(response, REPLY_LIMIT).await? else {
        return Err(Failure::transient(format!(
            "the reply is over the limit of {} MiB",
            REPLY_LIMIT >> 20
        )));
    };
    if status.is_success() {
        return read_reply(endpoint, &body)
            .await
            .map_err(|error| Failure::transient(format!("{error:#}")));
    }

    let on_one_line = regex!(r"\s+").replace_all(body.trim(), " ");
    let message = excerpt(&endpoint.redacted(&on_one_line), QUOTED_RESPONSE);
    // OpenAI reports an empty account with the same status as a rate limit, and waiting does not cure that.
    let may_pass =
        matches!(status.as_u16(), 408 | 409 | 429 | 500..) && !body.contains("insufficient_quota");
    Err(if may_pass {
        Failure::Transient {
            cause: format!("HTTP {status}: {message}"),
            requested_wait,
        }
    } else {
        Failure::Refused { status, message }
    })
}

async fn read_reply(endpoint: &Endpoint, body: &str) -> Result<Reply> {
    let mut reply = Reply::default();
    let mut is_finished = false;
    for data in event_data(body.trim_start_matches('\u{feff}')).await? {
        let json = data.trim_end().trim_end_matches(END_OF_STREAM);
        for event in parse_events(json)? {
            if is_broken_off(&event) {
                bail!(
                    "the reply holds an error: {}",
                    excerpt(&endpoint.redacted(&event.to_string()), QUOTED_EVENT)
                );
            }
            is_finished |= endpoint.provider.protocol().read(&event, &mut reply);
        }
        // Some servers give no finish reason, and only end the stream.
        if data.trim_end().ends_with(END_OF_STREAM) && !reply.text.is_empty() {
            is_finished = true;
        }
    }
    // Half a program would be scored as wrong.
    ensure!(is_finished, "the reply ends before the model has finished");
    Ok(reply)
}

/// The data of each server-sent event. A server that does not stream sends one JSON value, which counts as one event.
async fn event_data(body: &str) -> Result<Vec<String>> {
    if body.trim_start().starts_with(['{', '[']) {
        return Ok(vec![body.to_owned()]);
    }
    // The parser copies what it has not read yet, so it is fed a line at a time. The blank line ends the last event.
    let lines = body
        .split_inclusive('\n')
        .chain(["\n\n"])
        .map(Ok::<_, Infallible>);
    let mut events = stream::iter(lines).eventsource();
    let mut data = Vec::new();
    while let Some(event) = events.next().await {
        data.push(
            event
                .ok()
                .context("the reply is not a stream of events")?
                .data,
        );
    }
    Ok(data)
}

/// Gemini may send its events as one JSON array.
fn parse_events(json: &str) -> Result<Vec<Value>> {
    let mut events = Vec::new();
    for value in serde_json::Deserializer::from_str(json).into_iter() {
        match value.context("the reply is not JSON")? {
            Value::Array(items) => events.extend(items),
            event => events.push(event),
        }
    }
    Ok(events)
}

/// Whether the server gave up in the middle of a reply, which says nothing about the model.
fn is_broken_off(event: &Value) -> bool {
    let openai_reason = event["choices"][0]["finish_reason"].as_str();
    let gemini_reason = event["candidates"][0]["finishReason"].as_str();
    let reason = openai_reason.or(gemini_reason).unwrap_or_default();
    !event["error"].is_null()
        || regex!(r"(?i)^(?:error|abort|cancel|insufficient_system_resource|other$)")
            .is_match(reason)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llm::Sampling;

    #[tokio::test]
    async fn a_stream_is_read_however_it_is_framed() {
        let endpoint = Endpoint::new(&Sampling::new("openai/m"), None).unwrap();
        let event =
            |text: &str| format!(r#"data: {{"choices": [{{"delta": {{"content": "{text}"}}}}]}}"#);
        let (first, second) = (event("a"), event("b"));
        for body in [
            format!("{first}\n\n: keep-alive\n\n{second}\n\ndata: [DONE]\n\n"),
            format!("\u{feff}{first}\r\n\r\n{second}\r\n\r\ndata: [DONE]"),
            format!("{first}\n{second}\ndata: [DONE]\n"),
            format!(
                "{}\n\n{second}\n\ndata: [DONE]\n\n",
                first.replace("[{", "[\ndata: {")
            ),
        ] {
            assert_eq!(
                read_reply(&endpoint, &body).await.unwrap().text,
                "ab",
                "{body}"
            );
        }
        assert!(
            read_reply(&endpoint, &format!("{first}\n\n"))
                .await
                .is_err()
        );
    }
}
