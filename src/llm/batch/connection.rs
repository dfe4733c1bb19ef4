//! The HTTP requests about batches. Each call blocks until it has its answer.

use std::io;

use anyhow::{Context, Result, anyhow};
use futures_util::{AsyncBufReadExt, StreamExt, TryStreamExt};
use reqwest::multipart::Form;
use reqwest::{RequestBuilder, Response, StatusCode, redirect};
use serde_json::Value;
use tokio::runtime::Runtime;
use tracing::debug;

use crate::io::http;
use crate::llm::Client;
use crate::llm::endpoint::Endpoint;
use crate::llm::exchange::{self, FailedTry, Failure};

/// The largest answer that is read whole. Gemini's description of a finished batch holds all its replies.
const ANSWER_LIMIT: usize = 2 << 30;
const MOST_REDIRECTS: usize = 3;

pub struct Connection<'a> {
    client: &'a Client,
    http: reqwest::Client,
    runtime: Runtime,
}

/// Whether a request may be sent again when it is not known what the server made of it.
#[derive(Clone, Copy, PartialEq)]
enum Repeating {
    IsHarmless,
    MayCostTwice,
}

impl<'a> Connection<'a> {
    pub fn new(client: &'a Client) -> Result<Self> {
        // A download may be redirected to another path. The key must not follow to another host.
        let on_the_same_host = redirect::Policy::custom(|attempt| {
            let earlier = attempt.previous();
            let origin = attempt.url().origin();
            if earlier.len() <= MOST_REDIRECTS && earlier.iter().all(|url| url.origin() == origin) {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        Ok(Self {
            client,
            http: client.http_builder()?.redirect(on_the_same_host).build()?,
            runtime: http::runtime()?,
        })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.client.endpoint
    }

    pub fn error(&self, url: &str, failure: &Failure) -> anyhow::Error {
        anyhow!(self.endpoint().redacted(&format!("{url}: {failure}")))
    }

    pub fn get_json(&self, url: &str, query: &[(&str, String)]) -> Result<Value> {
        let request = || self.http.get(url).query(query);
        self.send(url, Repeating::IsHarmless, request, read_json)
            .map_err(|failure| self.error(url, &failure))
    }

    /// The lines of a file, as they arrive.
    pub fn get_lines(&self, url: &str) -> Result<impl Iterator<Item = io::Result<String>>> {
        let request = || self.http.get(url);
        let response = self
            .send(url, Repeating::IsHarmless, request, async |response| {
                Ok(response)
            })
            .map_err(|failure| self.error(url, &failure))?;
        let mut lines = response
            .bytes_stream()
            .map_err(|error| io::Error::other(http::describe(error)))
            .into_async_read()
            .lines();
        Ok(std::iter::from_fn(move || {
            self.runtime.block_on(lines.next())
        }))
    }

    /// `form` is called for each try.
    pub fn upload(&self, url: &str, form: impl Fn() -> Form) -> Result<Value> {
        let request = || self.http.post(url).multipart(form());
        self.send(url, Repeating::IsHarmless, request, read_json)
            .map_err(|failure| self.error(url, &failure))
            .context("cannot upload the requests")
    }

    /// Posts JSON, and tries again only if the server is known not to have acted on it.
    pub fn post_once(&self, url: &str, json: String) -> Result<Value, Failure> {
        let request = || {
            let post = self
                .http
                .post(url)
                .header("content-type", "application/json");
            post.body(json.clone())
        };
        self.send(url, Repeating::MayCostTwice, request, read_json)
    }

    fn send<T>(
        &self,
        url: &str,
        repeating: Repeating,
        request: impl Fn() -> RequestBuilder,
        read: impl AsyncFn(Response) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let endpoint = self.endpoint();
        let attempt = || async {
            debug!("calling {}", endpoint.redacted(url));
            let mut was_turned_away = false;
            let result = match endpoint.with_headers(request()).send().await {
                Ok(response) if response.status().is_success() => read(response).await,
                Ok(response) => {
                    was_turned_away = response.status() == StatusCode::TOO_MANY_REQUESTS;
                    Err(
                        exchange::read_error(endpoint, response, self.client.transport.timeout)
                            .await,
                    )
                }
                Err(error) => Err(Failure::from(error)),
            };
            result.map_err(|failure| FailedTry {
                should_retry: match failure {
                    Failure::Unreachable(_) => true,
                    Failure::Transient { .. } => {
                        was_turned_away || repeating == Repeating::IsHarmless
                    }
                    _ => false,
                },
                failure,
            })
        };
        let tries = self.client.retry_policy().run(&endpoint.model, attempt);
        self.runtime.block_on(tries).map_err(|last| last.failure)
    }
}

async fn read_json(response: Response) -> Result<Value, Failure> {
    let unreadable = |cause: String| Failure::Transient {
        cause,
        requested_wait: None,
        reply: None,
    };
    let Some(body) = http::body(response, ANSWER_LIMIT).await? else {
        return Err(unreadable(format!(
            "the answer is over {} GiB",
            ANSWER_LIMIT >> 30
        )));
    };
    serde_json::from_str(&body)
        .map_err(|error| unreadable(format!("the answer is not JSON: {error}")))
}
