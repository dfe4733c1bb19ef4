//! Asks one model many prompts at once, and decides what each failure means for the rest.
//!
//! A prompt can end in three ways: with a reply, with a fault that concerns it alone, or with an error that no other
//! prompt would escape, such as a bad key. Only the last stops the work.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use futures_util::{StreamExt, stream};
use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use reqwest::StatusCode;
use tracing::{debug, warn};

use super::endpoint::{Endpoint, Provider};
use super::exchange::{self, FailedTry, Failure};
use super::{
    Reply, Request, RequestOptions, Sampling, Transport, anthropic, merge_json, openai, refusals,
};
use crate::io::http;
use crate::io::retry::{LONGEST_WAIT, Pacing, RetryPolicy};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// With its random part, the first wait is half a second on average.
const FIRST_WAIT: Duration = Duration::from_millis(333);
const LONGEST_BACKOFF: Duration = Duration::from_secs(45);
/// After this many prompts in a row have got no reply, the server is taken to be down.
const MOST_FAULTS_IN_A_ROW: usize = 40;

/// A reply, or why this one prompt got none.
pub type ReplyOrFault = Result<Reply, String>;

pub struct Client {
    endpoint: Endpoint,
    transport: Transport,
    limiter: Option<DefaultDirectRateLimiter>,
    /// The cap on tokens is ours and not the operator's, so it may be lowered to suit the model.
    may_lower_cap: bool,
    /// The options that the server last accepted. Each new request starts from them.
    accepted_options: Mutex<RequestOptions>,
    /// The server has replied under these settings, so a refusal or a lost connection is no longer a mistake in them.
    has_replied: AtomicBool,
}

/// What the requests of one [`Client::ask_all`] share.
struct Session {
    http: reqwest::Client,
    /// Set after an error. No new prompt is started, and no failed request is tried again.
    is_stopping: AtomicBool,
}

impl Client {
    /// Checks the settings, and sends nothing.
    pub fn new(mut sampling: Sampling, transport: Transport) -> Result<Self> {
        let endpoint = Endpoint::new(&sampling, transport.base_url.as_ref())?;
        let may_lower_cap = sampling.max_tokens.is_none();
        if may_lower_cap && endpoint.provider == Provider::Anthropic {
            sampling.max_tokens = Some(anthropic::CAP);
        } else if may_lower_cap && sampling.completions {
            sampling.max_tokens = Some(openai::COMPLETIONS_CAP);
        }
        let options = RequestOptions {
            // A server that lacks the newer name ignores it silently, so only OpenAI's own address starts with it.
            uses_newer_cap_name: transport.base_url.is_none() && !sampling.completions,
            has_tried_both_cap_names: false,
            stream: transport.stream,
            stream_usage: true,
            adjustments: Vec::new(),
            sampling,
        };
        let period = transport
            .rate
            .map(|rate| Duration::from_secs_f64(1.0 / rate));
        Ok(Self {
            endpoint,
            transport,
            limiter: period.map(http::pace).transpose()?,
            may_lower_cap,
            accepted_options: Mutex::new(options),
            has_replied: AtomicBool::new(false),
        })
    }

    /// Records that the model has replied under these settings before, as when a run is resumed.
    pub fn mark_as_working(&self) {
        self.has_replied.store(true, Ordering::Relaxed);
    }

    /// The request that would be sent for a prompt. It does not hold the key.
    pub fn preview(&self, prompt: &str) -> Request {
        self.request(&self.accepted_options.lock(), prompt)
    }

    fn request(&self, options: &RequestOptions, prompt: &str) -> Request {
        let protocol = self.endpoint.provider.protocol();
        let mut body = protocol.body(&self.endpoint.model, options, prompt);
        if let Some(extra) = &options.sampling.extra_body {
            merge_json(&mut body, extra);
        }
        let url = format!(
            "{}{}",
            self.endpoint.address,
            protocol.path(&self.endpoint.model, options)
        );
        Request { url, body }
    }

    /// Asks each prompt once, and hands each result to `done` as it arrives. All of it happens on this thread.
    pub fn ask_all<Tag>(
        &self,
        prompts: impl Iterator<Item = (Tag, String)>,
        mut done: impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let mut prompts = prompts.peekable();
        if prompts.peek().is_none() {
            return Ok(());
        }
        if let Some(variable) = &self.endpoint.missing_variable {
            bail!("{variable} is not set");
        }
        // HTTP/2 would put every request on one connection, where a single reset breaks all the replies that are under way.
        let http = http::client_builder()
            .http1_only()
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(self.transport.timeout)
            .build()?;
        let session = Session {
            http,
            is_stopping: AtomicBool::new(false),
        };

        let mut faults_in_a_row = 0;
        let mut receive = |tag, result: ReplyOrFault| {
            faults_in_a_row = if result.is_ok() {
                0
            } else {
                faults_in_a_row + 1
            };
            if let Err(cause) = &result
                && faults_in_a_row >= MOST_FAULTS_IN_A_ROW
            {
                bail!("{MOST_FAULTS_IN_A_ROW} requests in a row got no reply; the last: {cause}");
            }
            done(tag, result)
        };
        http::runtime()?.block_on(async {
            // The first prompt goes alone, so that a bad key or name costs one request.
            self.ask_concurrently(&session, prompts.by_ref().take(1), &mut receive)
                .await?;
            self.ask_concurrently(&session, prompts, &mut receive).await
        })
    }

    /// After an error, the requests that are under way are still awaited and handed over, since they are paid for.
    async fn ask_concurrently<Tag>(
        &self,
        session: &Session,
        prompts: impl Iterator<Item = (Tag, String)>,
        receive: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let prompts = prompts.take_while(|_| !session.is_stopping.load(Ordering::Relaxed));
        let mut results = stream::iter(prompts)
            .map(|(tag, prompt)| async move { (tag, self.ask(session, &prompt).await) })
            .buffer_unordered(self.transport.concurrency.max(1));

        let mut first_error = None;
        while let Some((tag, result)) = results.next().await {
            if let Err(error) = result.and_then(|result| receive(tag, result)) {
                session.is_stopping.store(true, Ordering::Relaxed);
                first_error.get_or_insert(error);
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    /// Sends the prompt again with other options for as long as the server's refusal says what to change.
    async fn ask(&self, session: &Session, prompt: &str) -> Result<ReplyOrFault> {
        let mut options = self.accepted_options.lock().clone();
        // A long prompt leaves less room for the reply. That says nothing of other prompts, so it is kept apart.
        let mut cap_for_this_prompt = None;
        loop {
            let mut sent = options.clone();
            sent.sampling.max_tokens = cap_for_this_prompt.or(options.sampling.max_tokens);
            let request = self.request(&sent, prompt);
            let (status, message) = match self.send_with_retries(session, &request).await {
                Ok(reply) => return Ok(Ok(self.accept(reply, options))),
                Err(Failure::Refused { status, message }) => (status, message),
                Err(failure) => return self.give_up(&request, failure).map(Err),
            };

            let cause = self
                .endpoint
                .redacted(&format!("{}: HTTP {status}: {message}", request.url));
            if !is_bad_request(status) || refusals::is_about_the_key(&message) {
                bail!(cause);
            }
            if refusals::is_about_the_prompt(&message) {
                cap_for_this_prompt = refusals::lower_cap(&sent, &message);
                if !self.may_lower_cap || cap_for_this_prompt.is_none() {
                    return Ok(Err(cause));
                }
            } else if !refusals::adapt(&mut options, &message, self.may_lower_cap) {
                anyhow::ensure!(self.has_replied.load(Ordering::Relaxed), cause);
                return Ok(Err(cause));
            }
        }
    }

    async fn send_with_retries(
        &self,
        session: &Session,
        request: &Request,
    ) -> Result<Reply, Failure> {
        let policy = RetryPolicy {
            retries: self.transport.retries,
            first_wait: FIRST_WAIT,
            longest_backoff: LONGEST_BACKOFF,
            pacing: Pacing::Concurrent,
        };
        let result = policy
            .run(&self.endpoint.model, || self.send(session, request))
            .await;
        result.map_err(|last| last.failure)
    }

    async fn send(&self, session: &Session, request: &Request) -> Result<Reply, FailedTry> {
        if let Some(limiter) = &self.limiter {
            limiter.until_ready().await;
        }
        debug!("POST {}", self.endpoint.redacted(&request.url));
        exchange::send(&session.http, &self.endpoint, request)
            .await
            .map_err(|failure| {
                let may_pass = match failure {
                    Failure::Transient { .. } => true,
                    // A server that has never replied is more likely to be mistyped than to be down for a moment.
                    Failure::Unreachable(_) => self.has_replied.load(Ordering::Relaxed),
                    Failure::Refused { .. } => false,
                };
                FailedTry {
                    failure,
                    should_retry: may_pass && !session.is_stopping.load(Ordering::Relaxed),
                }
            })
    }

    /// The cause of this prompt's fault, or an error if the failure would meet every other prompt too.
    fn give_up(&self, request: &Request, failure: Failure) -> Result<String> {
        match failure {
            Failure::Unreachable(cause) if !self.has_replied.load(Ordering::Relaxed) => {
                Err(anyhow!("cannot reach {}: {cause}", request.url))
            }
            Failure::Transient {
                cause,
                requested_wait: Some(wait),
            } if wait > LONGEST_WAIT => Err(anyhow!(
                "the server asks for a wait of {} s ({cause}); run the same command again later",
                wait.as_secs()
            )),
            other => Ok(other.to_string()),
        }
    }

    /// Finishes a reply, and lets later requests start from the options that got it.
    fn accept(&self, reply: Reply, options: RequestOptions) -> Reply {
        self.mark_as_working();
        let mut accepted = self.accepted_options.lock();
        if options.adjustments.len() > accepted.adjustments.len() {
            for adjustment in &options.adjustments[accepted.adjustments.len()..] {
                warn!("{}: {adjustment}", self.endpoint.model);
            }
            *accepted = options.clone();
        }
        Reply {
            text: self.endpoint.redacted(&reply.text),
            reasoning: self.endpoint.redacted(&reply.reasoning),
            adjustments: options.adjustments,
            ..reply
        }
    }
}

/// Whether the status blames the content of the request, and not the key, the account or the address.
fn is_bad_request(status: StatusCode) -> bool {
    [
        StatusCode::BAD_REQUEST,
        StatusCode::PAYLOAD_TOO_LARGE,
        StatusCode::UNPROCESSABLE_ENTITY,
    ]
    .contains(&status)
}
