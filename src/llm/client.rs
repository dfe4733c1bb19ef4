//! Gets a model's reply to one prompt: retries what may pass, and adapts the request to what the server refuses.
//!
//! A prompt can end in three ways: with a reply, with a fault that concerns it alone, or with an error that no other
//! prompt would escape, such as a bad key. Only the last stops the work.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use tracing::{debug, warn};

use super::budget::BrokenTry;
use super::endpoint::{Endpoint, WORKSPACE_VARIABLE};
use super::exchange::{self, FailedTry, Failure};
use super::{
    Api, Budget, Conversation, Delivery, Fault, Received, Reply, ReplyOrFault, Request,
    RequestOptions, Sampling, Tokens, Transport, context, extra_body, gemini, refusals,
};
use crate::io::http;
use crate::io::retry::{LONGEST_WAIT, Pacing, RetryPolicy};
use crate::text::{Setting, UsageError, to_json};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// With its random part, the first wait is half a second on average.
const FIRST_WAIT: Duration = Duration::from_millis(333);
const LONGEST_BACKOFF: Duration = Duration::from_secs(45);
/// A reply that Gemini still wants to continue after this many requests counts as cut off.
const MOST_PARTS: usize = 32;

pub struct Client {
    pub(super) endpoint: Endpoint,
    pub(super) transport: Transport,
    limiter: Option<DefaultDirectRateLimiter>,
    /// The cap on tokens is ours and not the operator's, so it may be lowered to suit the model.
    may_lower_cap: bool,
    /// The options that the server last accepted. Each new request starts from them.
    accepted_options: Mutex<RequestOptions>,
    /// The server has replied under these settings, so a refusal or a lost connection is no longer a mistake in them.
    has_replied: AtomicBool,
    /// The provider's name or a reply has said so.
    is_ollama: AtomicBool,
    budget: Mutex<Option<Budget>>,
}

/// What the requests of one [`Client::ask_all`] share.
pub(super) struct Session {
    http: reqwest::Client,
    /// Set after an error. No new prompt is started, and no failed request is tried again.
    is_stopping: AtomicBool,
}

impl Session {
    pub(super) fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }
}

impl Client {
    /// Checks the settings, and sends nothing.
    pub fn new(mut sampling: Sampling, transport: Transport) -> Result<Self> {
        let endpoint = Endpoint::new(&sampling, &transport)?;
        let is_ollama = AtomicBool::new(sampling.model.starts_with("ollama/"));
        if let Some(extra) = &sampling.extra_body {
            extra_body::check(extra, &endpoint.model)?;
        }
        let may_lower_cap = sampling.max_tokens.is_none();
        sampling.max_tokens = sampling.cap();
        if let Some(cap) = sampling.max_tokens
            && let Some(budget) = sampling.budget_beyond(cap)
        {
            bail!(UsageError(format!(
                "{} {cap} must be above the thinking budget of {budget} tokens, which is a part of it",
                Setting("max_tokens")
            )));
        }
        let options = RequestOptions {
            // A server that lacks the newer name ignores it silently, so only OpenAI's own address starts with it.
            uses_newer_cap_name: transport.base_url.is_none() && !sampling.completions,
            has_tried_both_cap_names: false,
            stream: transport.stream,
            stream_usage: true,
            show_thinking: true,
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
            is_ollama,
            budget: Mutex::new(None),
        })
    }

    /// Records that the model has replied under these settings before, as when a run is resumed.
    pub fn mark_as_working(&self) {
        self.has_replied.store(true, Ordering::Relaxed);
    }

    pub(super) fn has_replied(&self) -> bool {
        self.has_replied.load(Ordering::Relaxed)
    }

    /// From now on, no request is started that the budget has no room for.
    pub fn keep_to(&self, budget: Budget) {
        *self.budget.lock() = Some(budget);
    }

    /// How many requests the budget allows to be under way.
    pub(super) fn room(&self, delivery: Delivery) -> usize {
        let budget = self.budget.lock();
        budget
            .as_ref()
            .map_or(usize::MAX, |budget| budget.room(delivery))
    }

    /// Set if the budget has no room for another request.
    pub fn why_out_of_budget(&self, delivery: Delivery) -> Option<String> {
        if self.room(delivery) > 0 {
            return None;
        }
        self.budget.lock().as_ref().map(Budget::why_used_up)
    }

    /// Counts a reply against the budget. An ordinary request does that itself, for each of its tries.
    pub fn charge(&self, tokens: Tokens, delivery: Delivery, is_whole: bool) {
        if let Some(budget) = &mut *self.budget.lock() {
            budget.charge(tokens, delivery, is_whole);
        }
    }

    /// Where requests go, without any credentials.
    pub fn address(&self) -> String {
        self.endpoint.public_address()
    }

    /// The request that would be sent for a prompt. It does not hold the key.
    pub fn preview(&self, prompt: &Conversation) -> Request {
        self.request(&self.accepted_options(), prompt)
    }

    pub(super) fn accepted_options(&self) -> RequestOptions {
        self.accepted_options.lock().clone()
    }

    pub(super) fn request(&self, options: &RequestOptions, prompt: &Conversation) -> Request {
        let protocol = self.endpoint.protocol;
        let mut body = protocol.body(&self.endpoint.model, options, prompt);
        if let Some(extra) = &options.sampling.extra_body {
            extra_body::merge(&mut body, extra);
        }
        let url = self
            .endpoint
            .model_url(&protocol.path(&self.endpoint.model, options));
        Request { url, body }
    }

    /// Fails if the key is missing.
    pub(super) fn http_builder(&self) -> Result<reqwest::ClientBuilder> {
        if let Some(variable) = &self.endpoint.missing_variable {
            bail!("{variable} is not set");
        }
        // HTTP/2 would put every request on one connection, where a single reset breaks all the replies that are under way.
        Ok(http::client_builder()
            .http1_only()
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(self.transport.timeout))
    }

    pub(super) fn session(&self) -> Result<Session> {
        Ok(Session {
            http: self.http_builder()?.build()?,
            is_stopping: AtomicBool::new(false),
        })
    }

    pub(super) fn retry_policy(&self) -> RetryPolicy {
        RetryPolicy {
            retries: self.transport.retries,
            first_wait: FIRST_WAIT,
            longest_backoff: LONGEST_BACKOFF,
            pacing: Pacing::Concurrent,
        }
    }

    /// Gets the rest of a reply whose first part came from a batch, by ordinary requests.
    pub fn finish_reply(
        &self,
        prompt: &Conversation,
        mut reply: Reply,
        token: String,
    ) -> Result<ReplyOrFault> {
        let mut request = self.preview(prompt);
        gemini::continue_with(&mut request.body, token);
        let session = self.session()?;
        match http::runtime()?.block_on(self.get_whole_reply(&session, &request)) {
            Ok(rest) => {
                reply.append(rest);
                Ok(Ok(reply))
            }
            Err(failure) => Ok(Err(Fault {
                reply: Some(Box::new(reply)),
                ..failure.into()
            })),
        }
    }

    /// Sends the prompt again with other options for as long as the server's refusal says what to change.
    pub(super) async fn ask(
        &self,
        session: &Session,
        prompt: &Conversation,
    ) -> Result<ReplyOrFault> {
        let mut options = self.accepted_options();
        // A long prompt leaves less room for the reply. That says nothing of other prompts, so it is kept apart.
        let mut cap_for_this_prompt = None;
        loop {
            let mut sent = options.clone();
            sent.sampling.max_tokens = cap_for_this_prompt.or(options.sampling.max_tokens);
            let request = self.request(&sent, prompt);
            let (status, message) = match self.get_whole_reply(session, &request).await {
                Ok(reply) => {
                    let reply = self.accept(reply, options);
                    let size = self.context_size(session).await;
                    return Ok(context::check(prompt, reply, size));
                }
                Err(Failure::Refused { status, message }) => (status, message),
                Err(failure) => return self.give_up(&request, failure).map(Err),
            };

            let mut cause = self
                .endpoint
                .redacted(&format!("{}: HTTP {status}: {message}", request.url));
            let needs_other_api =
                sent.sampling.api == Api::Chat && refusals::calls_for_responses_api(&message);
            if needs_other_api {
                cause += &format!("; {} responses asks that way", Setting("api"));
            }
            ensure!(
                !refusals::calls_for_workspace(&message),
                "{cause}; put the workspace's id in {WORKSPACE_VARIABLE}"
            );
            if !refusals::may_concern_one_prompt(status, &message, self.has_replied()) {
                bail!(cause);
            }
            let can_try_again = if refusals::is_about_length(&message) {
                cap_for_this_prompt = refusals::lower_cap(&sent, &message)
                    .filter(|cap| sent.sampling.budget_beyond(*cap).is_none());
                self.may_lower_cap && cap_for_this_prompt.is_some()
            } else {
                refusals::adapt(&mut options, &message, self.may_lower_cap)
            };
            if let Some(cap) = options.sampling.max_tokens
                && let Some(budget) = options.sampling.budget_beyond(cap)
            {
                bail!(
                    "a thinking budget of {budget} tokens leaves no room for an answer, so lower {}: {cause}",
                    Setting("reasoning_effort")
                );
            }
            if !can_try_again {
                ensure!(!needs_other_api, cause);
                return Ok(Err(Fault {
                    is_rejection: true,
                    ..Fault::of(cause)
                }));
            }
        }
    }

    /// The size of the server's context, if it can be known.
    async fn context_size(&self, session: &Session) -> Option<u64> {
        if !self.is_ollama.load(Ordering::Relaxed) {
            return None;
        }
        context::size_at_ollama(&session.http, &self.endpoint).await
    }

    /// Gemini hands over a long reply in parts, each with a token that fetches the next.
    async fn get_whole_reply(
        &self,
        session: &Session,
        request: &Request,
    ) -> Result<Reply, Failure> {
        let mut request = request.clone();
        let mut reply = Reply::default();
        for _ in 0..MOST_PARTS {
            let part = self.send_with_retries(session, &request).await?;
            reply.append(part.reply);
            match part.continuation_token {
                Some(token) => gemini::continue_with(&mut request.body, token),
                None => break,
            }
        }
        Ok(reply)
    }

    async fn send_with_retries(
        &self,
        session: &Session,
        request: &Request,
    ) -> Result<Received, Failure> {
        // What each try has cost, counted and assumed. The provider bills it whether or not the reply can be used.
        let tries: Mutex<Vec<(Tokens, Tokens)>> = Mutex::default();
        let attempt = || async {
            let mut result = self.send(session, request).await;
            let is_whole = result.is_ok();
            let mut cost = Default::default();
            if let Some(reply) = reply_in(&mut result) {
                cost = (reply.tokens, reply.assumed_tokens);
                self.charge(reply.tokens, Delivery::Ordinary, is_whole);
                self.charge(reply.assumed_tokens, Delivery::Ordinary, false);
            }
            tries.lock().push(cost);
            result.map_err(|failure| FailedTry {
                should_retry: self.should_retry(session, &failure),
                failure,
            })
        };
        let tried = self.retry_policy().run(&self.endpoint.model, attempt).await;
        let mut result = tried.map_err(|last| last.failure);

        let mut earlier_tries = tries.into_inner();
        earlier_tries.pop();
        earlier_tries.retain(|(counted, assumed)| !counted.is_zero() || !assumed.is_zero());
        // The last try may have got nothing, and the cost of the others must still be recorded.
        if !earlier_tries.is_empty()
            && let Err(Failure::Transient { reply, .. }) = &mut result
        {
            reply.get_or_insert_default();
        }
        if let Some(reply) = reply_in(&mut result) {
            for (counted, assumed) in earlier_tries {
                reply.tokens_of_failed_tries.add(counted);
                reply.assumed_tokens.add(assumed);
            }
        }
        result
    }

    async fn send(&self, session: &Session, request: &Request) -> Result<Received, Failure> {
        if let Some(limiter) = &self.limiter {
            limiter.until_ready().await;
        }
        debug!("POST {}", self.endpoint.redacted(&request.url));
        let started = Instant::now();
        let mut result =
            exchange::send(&session.http, &self.endpoint, &self.transport, request).await;
        if let Ok(received) = &result {
            self.is_ollama
                .fetch_or(received.is_from_ollama, Ordering::Relaxed);
        } else if let Some(reply) = reply_in(&mut result)
            && reply.finish_reason.is_none()
        {
            let broken = BrokenTry {
                request_bytes: to_json(&request.body).len(),
                arrived: reply,
                took: started.elapsed(),
                was_given_up: started.elapsed() >= self.transport.timeout,
                cap: self.accepted_options().sampling.max_tokens,
            };
            reply.assumed_tokens = broken.assumed_tokens();
        }
        result
    }

    fn should_retry(&self, session: &Session, failure: &Failure) -> bool {
        let may_pass = match failure {
            Failure::Transient { .. } => true,
            // A server that has never replied is more likely to be mistyped than to be down for a moment.
            Failure::Unreachable(_) => self.has_replied(),
            Failure::Unusable { .. }
            | Failure::Blocked { .. }
            | Failure::Refused { .. }
            | Failure::SpendingLimit(_) => false,
        };
        may_pass
            && !session.is_stopping.load(Ordering::Relaxed)
            && self.room(Delivery::Ordinary) > 0
    }

    /// This prompt's fault, or an error if the failure would meet every other prompt too.
    fn give_up(&self, request: &Request, failure: Failure) -> Result<Fault> {
        match failure {
            Failure::Unreachable(cause) if !self.has_replied() => {
                Err(anyhow!("cannot reach {}: {cause}", request.url))
            }
            Failure::Transient {
                cause,
                requested_wait: Some(wait),
                ..
            } if wait > LONGEST_WAIT => Err(anyhow!(
                "the server asks for a wait of {} s ({cause}); run the same command again later",
                wait.as_secs()
            )),
            Failure::SpendingLimit(_) => Err(failure.into()),
            Failure::Blocked { .. } => {
                // A provider that applies its policy to a request has accepted the key and the settings.
                self.mark_as_working();
                Ok(failure.into())
            }
            _ => Ok(failure.into()),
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
            adjustments: options.adjustments,
            ..reply
        }
    }
}

/// What arrived of a reply, whether or not it can be used.
fn reply_in(result: &mut Result<Received, Failure>) -> Option<&mut Reply> {
    match result {
        Ok(received) => Some(&mut received.reply),
        Err(Failure::Transient { reply, .. } | Failure::Blocked { reply, .. }) => {
            reply.as_deref_mut()
        }
        Err(Failure::Unusable { reply, .. }) => Some(reply),
        Err(_) => None,
    }
}
