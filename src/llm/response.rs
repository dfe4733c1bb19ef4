//! Reads the body of a successful response, which is a stream of events or one JSON value.

use std::io;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use eventsource_stream::{EventStreamError, Eventsource};
use futures_util::{AsyncBufReadExt, AsyncReadExt, Stream, StreamExt, TryStreamExt, stream};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{Protocol, Received};
use crate::io::http;

pub const REPLY_LIMIT: usize = 256 << 20;
/// The last event of an OpenAI stream, which is not JSON.
const END_OF_STREAM: &str = "[DONE]";

/// A model that thinks in private sends only pings meanwhile. It is given this many times the usual wait.
const PATIENCE_WITH_THOUGHT: u32 = 8;

#[derive(Debug, thiserror::Error)]
#[error("timed out: the model thought for {0:?} and wrote nothing")]
pub struct EndlessThought(Duration);

/// Reads events into `received`, which keeps what came before any error.
///
/// `patience` is the longest wait for the reply to grow. Comments, pings, blank lines and empty events only keep a
/// connection open, so they do not start the wait again. The wait is longer while the model is thinking.
pub async fn read(
    lines: impl Stream<Item = Result<String>>,
    protocol: &dyn Protocol,
    patience: Duration,
    received: &mut Received,
) -> Result<()> {
    let timed_out = |_| anyhow!("timed out: the reply did not grow for {patience:?}");
    let mut last_growth = Instant::now();
    let deadline = last_growth + patience;
    let mut lines = pin!(lines);
    let first = timeout_at(deadline, first_text(&mut lines)).await;
    let first = first.map_err(timed_out)??;

    if first.starts_with(['{', '[']) {
        let rest = timeout_at(deadline, lines.try_collect::<String>()).await;
        read_events(&(first + &rest.map_err(timed_out)??), protocol, received)?;
        received.has_clean_end = true;
        return Ok(());
    }

    // The blank line ends the last event, which some servers leave open.
    let all_lines = stream::iter([Ok(first)])
        .chain(lines)
        .chain(stream::iter([Ok("\n\n".to_owned())]));
    let mut events = all_lines.eventsource();
    loop {
        let patience_with_thought = patience * PATIENCE_WITH_THOUGHT;
        let next = if received.is_thinking {
            let next = timeout_at(last_growth + patience_with_thought, events.next()).await;
            next.map_err(|_| EndlessThought(patience_with_thought))?
        } else {
            let next = timeout_at(last_growth + patience, events.next()).await;
            next.map_err(timed_out)?
        };
        let Some(event) = next else {
            break;
        };
        let data = event.map_err(describe)?.data;
        let (size_before, was_thinking) = (received.size(), received.is_thinking);
        let json = data.trim_end().trim_end_matches(END_OF_STREAM);
        read_events(json, protocol, received)?;
        received.has_clean_end |= data.trim_end().ends_with(END_OF_STREAM);
        if received.has_clean_end || received.error.is_some() {
            break;
        }
        if received.size() > size_before || (was_thinking && !received.is_thinking) {
            last_growth = Instant::now();
        }
    }
    Ok(())
}

/// The first line that is not blank.
async fn first_text(lines: &mut (impl Stream<Item = Result<String>> + Unpin)) -> Result<String> {
    loop {
        let line = lines.try_next().await?.context("the reply is empty")?;
        let line = line.trim_start_matches('\u{feff}').trim_start();
        if !line.is_empty() {
            return Ok(line.to_owned());
        }
    }
}

fn describe(error: EventStreamError<anyhow::Error>) -> anyhow::Error {
    match error {
        EventStreamError::Transport(cause) => cause,
        _ => anyhow!("the reply is not a stream of events"),
    }
}

/// Gemini may send its events as one JSON array.
fn read_events(json: &str, protocol: &dyn Protocol, received: &mut Received) -> Result<()> {
    for value in serde_json::Deserializer::from_str(json).into_iter() {
        let events = match value.context("the reply is not JSON")? {
            Value::Array(events) => events,
            event => vec![event],
        };
        for event in events {
            read_event(&event, protocol, received);
        }
    }
    Ok(())
}

/// Takes in one event of a stream, or a whole body.
pub fn read_event(event: &Value, protocol: &dyn Protocol, received: &mut Received) {
    protocol.read(event, received);
    for error in [&event["choices"][0]["error"], &event["error"]] {
        if !error.is_null() {
            received.error = Some(error.clone());
        }
    }
}

/// The lines of a body as they arrive, each with its line break.
pub fn lines(response: reqwest::Response) -> impl Stream<Item = Result<String>> {
    // One byte more than the limit is let through, which shows that a body is over it.
    let body = response
        .bytes_stream()
        .map_err(|error| io::Error::other(http::describe(error)))
        .into_async_read()
        .take(REPLY_LIMIT as u64 + 1);
    stream::try_unfold(body, |mut body| async {
        let mut line = Vec::new();
        if body.read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        ensure!(
            body.limit() > 0,
            "the reply is over the limit of {} MiB",
            REPLY_LIMIT >> 20
        );
        Ok(Some((String::from_utf8_lossy(&line).into_owned(), body)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llm::openai::OpenAi;

    #[tokio::test]
    async fn a_stream_is_read_however_it_is_framed() {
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
            "\n\n{\"choices\":\n[{\"message\": {\"content\": \"ab\"}}]}".to_owned(),
        ] {
            let lines = stream::iter(body.split_inclusive('\n').map(|line| Ok(line.to_owned())));
            let mut received = Received::default();
            read(lines, &OpenAi, Duration::from_secs(60), &mut received)
                .await
                .unwrap();
            assert_eq!(received.reply.text, "ab", "{body}");
            assert!(received.has_clean_end, "{body}");
        }
    }
}
