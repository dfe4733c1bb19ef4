//! Asks one model many prompts at once, and decides what each failure means for the rest.
//!
//! A prompt can end in three ways: with a reply, with a fault that concerns it alone, or with an error that no other
//! prompt would escape, such as a bad key. Only the last stops the work. Where a failure may be either, other prompts
//! are tried to find out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use tracing::{debug, warn};

use super::endpoint::Endpoint;
use super::exchange::{self, FailedTry, Failure};
use super::queue::{MOST_FAULTS_IN_A_ROW, PendingRequest, Queue};
use super::{
    Api, Conversation, Fault, Received, Reply, ReplyOrFault, Request, RequestOptions, Sampling,
    Transport, extra_body, gemini, refusals,
};
use crate::io::http;
use crate::io::retry::{LONGEST_WAIT, Pacing, RetryPolicy};
use crate::text::{Setting, UsageError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// With its random part, the first wait is half a second on average.
const FIRST_WAIT: Duration = Duration::from_millis(333);
const LONGEST_BACKOFF: Duration = Duration::from_secs(45);
/// How many other prompts are tried, one at a time, to learn whether a failure is the server's or one prompt's.
const MOST_PROBES: usize = 4;
/// A reply that Gemini still wants to continue after this many requests counts as cut off.
const MOST_PARTS: usize = 32;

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

    fn has_replied(&self) -> bool {
        self.has_replied.load(Ordering::Relaxed)
    }

    /// Where requests go, without any credentials.
    pub fn address(&self) -> String {
        self.endpoint.public_address()
    }

    /// The request that would be sent for a prompt. It does not hold the key.
    pub fn preview(&self, prompt: &Conversation) -> Request {
        self.request(&self.accepted_options.lock(), prompt)
    }

    fn request(&self, options: &RequestOptions, prompt: &Conversation) -> Request {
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

    /// Asks each prompt once, and hands each result to `done` as it arrives. All of it happens on this thread.
    pub fn ask_all<Tag>(
        &self,
        prompts: impl Iterator<Item = (Tag, impl Into<Conversation>)>,
        mut done: impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let mut queue = Queue::new(prompts.map(|(tag, prompt)| PendingRequest {
            tag,
            prompt: prompt.into(),
        }));
        let Some(first) = queue.take_next() else {
            return Ok(());
        };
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

        http::runtime()?.block_on(async {
            self.start(&session, first, &mut queue, &mut done).await?;
            while !queue.is_empty() {
                self.ask_concurrently(&session, &mut queue, &mut done)
                    .await?;
                if queue.server_seems_down() && !self.probe(&session, &mut queue, &mut done).await?
                {
                    return self.abandon(queue, &mut done);
                }
            }
            Ok(())
        })
    }

    /// The first prompt goes alone, so that a bad key or name costs one request. If the server rejects it, and every
    /// other prompt that is tried, the settings are at fault.
    async fn start<Tag>(
        &self,
        session: &Session,
        first: PendingRequest<Tag>,
        queue: &mut Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let result = self.ask(session, &first.prompt).await?;
        let unexplained = match &result {
            Err(fault) if fault.is_rejection && fault.block.is_none() => Some(fault.cause.clone()),
            _ => None,
        };
        queue.record(&first.prompt, &result, self.has_replied());
        done(first.tag, result)?;

        if let Some(cause) = unexplained
            && !self.has_replied()
        {
            self.probe(session, queue, done).await?;
            ensure!(self.has_replied(), cause);
        }
        Ok(())
    }

    /// Tries a few prompts that have not failed yet, one at a time, and says whether one of them got a reply.
    async fn probe<Tag>(
        &self,
        session: &Session,
        queue: &mut Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<bool> {
        for _ in 0..MOST_PROBES {
            let Some(pending) = queue.take_most_promising() else {
                break;
            };
            let result = self.ask(session, &pending.prompt).await?;
            let got_reply = result.is_ok();
            queue.record(&pending.prompt, &result, self.has_replied());
            done(pending.tag, result)?;
            if got_reply {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives up on a server that answers nothing. If it once did, the rest become faults, so that the run can be
    /// finished with the replies that it has.
    fn abandon<Tag>(
        &self,
        mut queue: Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let cause = format!(
            "{MOST_FAULTS_IN_A_ROW} requests in a row got no reply; the last: {}",
            queue.last_cause()
        );
        ensure!(self.has_replied(), cause);
        warn!("no more is asked, because {cause}");
        while let Some(pending) = queue.take_next() {
            let fault = Fault::of(format!("not asked, because {cause}"));
            done(pending.tag, Err(fault))?;
        }
        Ok(())
    }

    /// Works through the queue until it is empty or the server seems to be down. After an error, the requests that are
    /// under way are still awaited and handed over, since they are paid for.
    async fn ask_concurrently<Tag>(
        &self,
        session: &Session,
        queue: &mut Queue<Tag>,
        done: &mut impl FnMut(Tag, ReplyOrFault) -> Result<()>,
    ) -> Result<()> {
        let mut under_way = FuturesUnordered::new();
        let mut first_error = None;
        loop {
            while under_way.len() < self.transport.concurrency.max(1)
                && first_error.is_none()
                && !queue.server_seems_down()
                && let Some(pending) = queue.take_next()
            {
                let known_fault = queue.known_fault(&pending.prompt);
                under_way.push(async move {
                    let was_sent = known_fault.is_none();
                    let result = match known_fault {
                        Some(fault) => Ok(Err(fault)),
                        None => self.ask(session, &pending.prompt).await,
                    };
                    (pending, was_sent, result)
                });
            }
            let Some((pending, was_sent, result)) = under_way.next().await else {
                return first_error.map_or(Ok(()), Err);
            };
            if was_sent && let Ok(result) = &result {
                queue.record(&pending.prompt, result, self.has_replied());
            }
            if let Err(error) = result.and_then(|result| done(pending.tag, result)) {
                session.is_stopping.store(true, Ordering::Relaxed);
                first_error.get_or_insert(error);
            }
        }
    }

    /// Sends the prompt again with other options for as long as the server's refusal says what to change.
    async fn ask(&self, session: &Session, prompt: &Conversation) -> Result<ReplyOrFault> {
        let mut options = self.accepted_options.lock().clone();
        // A long prompt leaves less room for the reply. That says nothing of other prompts, so it is kept apart.
        let mut cap_for_this_prompt = None;
        loop {
            let mut sent = options.clone();
            sent.sampling.max_tokens = cap_for_this_prompt.or(options.sampling.max_tokens);
            let request = self.request(&sent, prompt);
            let (status, message) = match self.get_whole_reply(session, &request).await {
                Ok(reply) => return Ok(Ok(self.accept(reply, options))),
                Err(Failure::Refused { status, message }) => (status, message),
                Err(failure) => return self.give_up(&request, failure).map(Err),
            };

            let cause = self
                .endpoint
                .redacted(&format!("{}: HTTP {status}: {message}", request.url));
            if sent.sampling.api == Api::Chat && refusals::calls_for_responses_api(&message) {
                bail!("{cause}; {} responses asks that way", Setting("api"));
            }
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
                return Ok(Err(Fault {
                    is_rejection: true,
                    ..Fault::of(cause)
                }));
            }
        }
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

    async fn send(&self, session: &Session, request: &Request) -> Result<Received, FailedTry> {
        if let Some(limiter) = &self.limiter {
            limiter.until_ready().await;
        }
        debug!("POST {}", self.endpoint.redacted(&request.url));
        exchange::send(&session.http, &self.endpoint, &self.transport, request)
            .await
            .map_err(|failure| {
                let may_pass = match failure {
                    Failure::Transient { .. } => true,
                    // A server that has never replied is more likely to be mistyped than to be down for a moment.
                    Failure::Unreachable(_) => self.has_replied(),
                    Failure::Blocked { .. }
                    | Failure::Refused { .. }
                    | Failure::SpendingLimit(_) => false,
                };
                FailedTry {
                    failure,
                    should_retry: may_pass && !session.is_stopping.load(Ordering::Relaxed),
                }
            })
    }

    /// This prompt's fault, or an error if the failure would meet every other prompt too.
    fn give_up(&self, request: &Request, failure: Failure) -> Result<Fault> {
        let fault = Fault::of(failure.to_string());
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
            Failure::SpendingLimit(_) => Err(anyhow!(fault.cause)),
            Failure::Transient { reply, .. } => Ok(Fault { reply, ..fault }),
            Failure::Blocked { block, reply, .. } => {
                // A provider that applies its policy to a request has accepted the key and the settings.
                self.mark_as_working();
                Ok(Fault {
                    block: Some(block),
                    is_rejection: reply.is_none(),
                    reply,
                    ..fault
                })
            }
            Failure::Unreachable(_) | Failure::Refused { .. } => Ok(fault),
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
