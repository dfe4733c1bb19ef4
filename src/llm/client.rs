//! One policy for every provider: pace, retries, and what ends a whole run.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use reqwest::StatusCode;
use serde_json::{Value, json};
use tracing::{info, warn};

use super::{Protocol, Reply, Sampling, Wording, anthropic, openai, refusals};
use crate::io::http;
use crate::text::{UsageError, excerpt, regex};

const REPLY_LIMIT: usize = 256 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// After this many samples in a row have got no reply, the server is down.
const MOST_FAULTS_IN_A_ROW: usize = 40;

/// How a model is reached. None of it changes a reply, so a run may be resumed with other values.
#[derive(Clone)]
pub struct Transport {
    pub base_url: Option<url::Url>,
    pub concurrency: usize,
    /// Requests a second.
    pub rate: Option<f64>,
    pub retries: u32,
    /// The longest silence.
    pub timeout: Duration,
    pub stream: bool,
}

pub struct Client {
    protocol: &'static dyn Protocol,
    name: String,
    address: String,
    key: Option<String>,
    /// The variable that should hold a key, where the provider's own address is used and there is none.
    missing_key: Option<String>,
    transport: Transport,
    limiter: Option<DefaultDirectRateLimiter>,
    may_lower_cap: bool,
    /// The last that was answered.
    wording: Mutex<Wording>,
    has_replied: AtomicBool,
}

enum Failure {
    /// Worth another try, perhaps after a wait that the server asks for.
    Passing(String, Option<Duration>),
    Refused(StatusCode, String),
    Unreachable(String),
}

/// A reply, or why this one request got none.
pub type Asked = Result<Reply, String>;

impl Client {
    pub fn new(mut sampling: Sampling, transport: Transport) -> Result<Self> {
        let protocol = sampling.protocol(transport.base_url.is_some())?;
        let (provider, name) = sampling
            .provider()
            .map(|(provider, name)| (provider.to_owned(), name.to_owned()))?;
        let variables = match &*provider {
            "gemini" | "google" => vec!["GEMINI_API_KEY".to_owned(), "GOOGLE_API_KEY".to_owned()],
            other => vec![format!(
                "{}_API_KEY",
                other.to_uppercase().replace(['-', '.'], "_")
            )],
        };
        let key = variables
            .iter()
            .filter_map(|name| std::env::var(name).ok())
            .map(|key| key.trim().to_owned())
            .find(|key| !key.is_empty());
        let (own, version) = protocol.address();
        let address = match &transport.base_url {
            Some(url)
                if !matches!(url.scheme(), "http" | "https")
                    || url.query().is_some()
                    || url.password().is_some() =>
            {
                bail!(UsageError(
                    "--base-url must be a plain http or https address; a key goes in the environment".to_owned()
                ))
            }
            Some(url)
                if url.path() != "/"
                    && (provider != "anthropic"
                        || url.path().trim_end_matches('/').ends_with(version)) =>
            {
                url.as_str().trim_end_matches('/').to_owned()
            }
            url => format!(
                "{}{version}",
                url.as_ref()
                    .map_or(own, |url| url.as_str().trim_end_matches('/'))
            ),
        };
        let may_lower_cap = sampling.max_tokens.is_none();
        sampling.max_tokens = sampling
            .max_tokens
            .or((provider == "anthropic").then_some(anthropic::CAP))
            .or(sampling.completions.then_some(openai::COMPLETIONS_CAP));
        // Servers that lack the newer name ignore it without a word, so only OpenAI itself starts with it.
        let max_completion_tokens = transport.base_url.is_none() && !sampling.completions;
        let wording = Wording {
            sampling,
            stream: transport.stream,
            stream_usage: true,
            max_completion_tokens,
            cap_renamed: false,
            changes: Vec::new(),
        };
        Ok(Self {
            missing_key: variables
                .into_iter()
                .next()
                .filter(|_| key.is_none() && transport.base_url.is_none()),
            limiter: transport
                .rate
                .map(|rate| http::pace(Duration::from_secs_f64(1.0 / rate)))
                .transpose()?,
            wording: Mutex::new(wording),
            has_replied: AtomicBool::new(false),
            protocol,
            name,
            address,
            key,
            transport,
            may_lower_cap,
        })
    }

    /// Says that this model has answered these settings before, so a refusal is about one prompt.
    pub fn trust(&self) {
        self.has_replied.store(true, Relaxed);
    }

    /// The address and body that would be sent. The key is in neither.
    pub fn preview(&self, prompt: &str) -> Value {
        let (url, body) = self.request(&self.wording.lock(), prompt);
        json!({ "url": url, "body": body })
    }

    fn request(&self, wording: &Wording, prompt: &str) -> (String, Value) {
        let (path, mut body) = self.protocol.request(&self.name, wording, prompt);
        wording
            .sampling
            .extra_body
            .iter()
            .for_each(|extra| merge(&mut body, extra));
        (format!("{}{path}", self.address), body)
    }

    /// Asks each prompt once, and hands each reply to `done` as it arrives. The first goes alone, so that a bad key or
    /// name costs one request.
    pub fn ask_all<T: Send>(
        &self,
        prompts: impl Iterator<Item = (T, String)> + Send,
        mut done: impl FnMut(T, Asked) -> Result<()>,
    ) -> Result<()> {
        let mut prompts = prompts.peekable();
        if let Some(variable) = self
            .missing_key
            .as_ref()
            .filter(|_| prompts.peek().is_some())
        {
            bail!("{variable} is not set");
        }
        let (prompts, stopped, faults) = (
            &Mutex::new(prompts),
            &AtomicBool::new(false),
            &AtomicUsize::new(0),
        );
        let serve = |most: usize, answer: mpsc::Sender<_>| {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let http = reqwest::Client::builder()
                .user_agent(http::USER_AGENT)
                .redirect(reqwest::redirect::Policy::none());
            let http = http
                .connect_timeout(Duration::from_secs(30))
                .read_timeout(self.transport.timeout)
                .build()?;
            for (tag, prompt) in
                std::iter::from_fn(|| prompts.lock().next().filter(|_| !stopped.load(Relaxed)))
                    .take(most)
            {
                let asked = runtime.block_on(self.ask(&http, &prompt, stopped))?;
                match &asked {
                    Ok(_) => faults.store(0, Relaxed),
                    Err(cause) if faults.fetch_add(1, Relaxed) + 1 >= MOST_FAULTS_IN_A_ROW => {
                        bail!(
                            "{MOST_FAULTS_IN_A_ROW} requests in a row got no reply; the last: {cause}"
                        )
                    }
                    Err(_) => {}
                }
                drop(answer.send((tag, asked)));
            }
            Ok(())
        };
        [(1, 1), (self.transport.concurrency, usize::MAX)]
            .into_iter()
            .try_for_each(|(threads, most)| {
                std::thread::scope(|scope| {
                    let (answer, answers) = mpsc::channel();
                    let start = |answer| {
                        scope.spawn(move || {
                            serve(most, answer).inspect_err(|_| stopped.store(true, Relaxed))
                        })
                    };
                    let threads: Vec<_> = std::iter::repeat_n(answer, threads).map(start).collect();
                    let kept = answers
                        .iter()
                        .try_for_each(|(tag, asked)| done(tag, asked))
                        .inspect_err(|_| stopped.store(true, Relaxed));
                    threads
                        .into_iter()
                        .try_for_each(|thread| {
                            thread.join().map_err(|_| anyhow!("a client crashed"))?
                        })
                        .and(kept)
                })
            })
    }

    /// An error means that no other request would do better.
    async fn ask(
        &self,
        http: &reqwest::Client,
        prompt: &str,
        stopped: &AtomicBool,
    ) -> Result<Asked> {
        let (mut retries, mut backoff) = (self.transport.retries, Duration::from_millis(500));
        let (mut wording, mut fitted_cap) = (self.wording.lock().clone(), None);
        loop {
            let is_first = !self.has_replied.load(Relaxed);
            let mut sent = wording.clone();
            sent.sampling.max_tokens = fitted_cap.or(sent.sampling.max_tokens);
            let (url, body) = self.request(&sent, prompt);
            let (cause, asked) = match self.send(http, &url, &body).await {
                Ok(reply) => {
                    self.adopt(&wording);
                    let (text, reasoning) =
                        (self.redacted(&reply.text), self.redacted(&reply.reasoning));
                    return Ok(Ok(Reply {
                        text,
                        reasoning,
                        adjustments: wording.changes,
                        ..reply
                    }));
                }
                Err(Failure::Refused(status, said)) => {
                    let cause = self.redacted(&format!("{url}: HTTP {status}: {said}"));
                    if !matches!(status.as_u16(), 400 | 413 | 422)
                        || refusals::is_about_the_key(&said)
                    {
                        bail!(cause);
                    } else if !refusals::is_about_the_prompt(&said) {
                        if refusals::adapt(&mut wording, &said, self.may_lower_cap) {
                            continue;
                        }
                        anyhow::ensure!(!is_first, cause);
                    } else if let Some(cap) =
                        refusals::lower_cap(&sent, &said).filter(|_| self.may_lower_cap)
                    {
                        // A long prompt leaves less room, which says nothing of the other prompts.
                        fitted_cap = Some(cap);
                        continue;
                    }
                    return Ok(Err(cause));
                }
                Err(Failure::Unreachable(cause)) if is_first => {
                    bail!("cannot reach {url}: {cause}")
                }
                Err(Failure::Unreachable(cause)) => (cause, None),
                Err(Failure::Passing(cause, asked)) => (self.redacted(&cause), asked),
            };
            if asked > Some(LONGEST_WAIT) {
                bail!(
                    "the server asks for a wait of {} s ({cause}); run the same command again later",
                    asked.unwrap_or_default().as_secs()
                );
            }
            if retries == 0 || stopped.load(Relaxed) {
                return Ok(Err(cause));
            }
            let wait = asked.unwrap_or_else(|| backoff.mul_f64(0.5 + fastrand::f64()));
            info!("{}: {cause}; trying again in {wait:.1?}", self.name);
            tokio::time::sleep(wait).await;
            (retries, backoff) = (retries - 1, (2 * backoff).min(Duration::from_secs(60)));
        }
    }

    /// Later requests start from a wording that was answered.
    fn adopt(&self, answered: &Wording) {
        self.trust();
        let mut shared = self.wording.lock();
        if let Some(new) = answered
            .changes
            .get(shared.changes.len()..)
            .filter(|new| !new.is_empty())
        {
            new.iter()
                .for_each(|change| warn!("{}: {change}", self.name));
            *shared = answered.clone();
        }
    }

    /// Servers quote a key that they reject. A short one is a placeholder, and may be any word.
    fn redacted(&self, text: &str) -> String {
        self.key
            .as_ref()
            .filter(|key| key.len() >= 8)
            .map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }

    async fn send(
        &self,
        http: &reqwest::Client,
        url: &str,
        body: &Value,
    ) -> Result<Reply, Failure> {
        if let Some(limiter) = &self.limiter {
            limiter.until_ready().await;
        }
        let broken = |error: reqwest::Error| {
            if error.is_connect() || error.is_builder() {
                Failure::Unreachable(http::describe(error))
            } else {
                Failure::Passing(http::describe(error), None)
            }
        };
        let request = self
            .protocol
            .headers(self.key.as_deref())
            .into_iter()
            .fold(http.post(url), |request, (name, value)| {
                request.header(name, value)
            });
        let response = request.json(body).send().await.map_err(broken)?;
        let (status, asked) = (response.status(), http::retry_after(response.headers()));
        let text = http::body(response, REPLY_LIMIT).await.map_err(broken)?;
        let text = text.ok_or_else(|| {
            Failure::Passing(
                format!("the reply is over the limit of {} MiB", REPLY_LIMIT >> 20),
                None,
            )
        })?;
        let said = || {
            excerpt(
                &self.redacted(&regex!(r"\s+").replace_all(text.trim(), " ")),
                600,
            )
        };
        match status.as_u16() {
            200..300 => self
                .read(&text)
                .map_err(|error| Failure::Passing(format!("{error:#}"), None)),
            408 | 409 | 429 | 500.. if !text.contains("insufficient_quota") => Err(
                Failure::Passing(format!("HTTP {status}: {}", said()), asked),
            ),
            _ => Err(Failure::Refused(status, said())),
        }
    }

    /// A stream of events, or one body from a server that does not stream.
    fn read(&self, text: &str) -> Result<Reply> {
        let is_whole = text.trim_start().starts_with(['{', '[']);
        let events: Vec<_> = if is_whole {
            vec![text]
        } else {
            text.lines()
                .filter_map(|line| Some(line.strip_prefix("data:")?.trim()))
                .collect()
        };
        let (mut reply, mut finished) = (Reply::default(), false);
        for event in events.into_iter().filter(|event| !event.is_empty()) {
            if event == "[DONE]" {
                finished |= !reply.text.is_empty();
                continue;
            }
            let event: Value = serde_json::from_str(event).context("the reply is not JSON")?;
            for event in event
                .as_array()
                .map_or(std::slice::from_ref(&event), Vec::as_slice)
            {
                let reason = event["choices"][0]["finish_reason"]
                    .as_str()
                    .or(event["candidates"][0]["finishReason"].as_str());
                // The server gave up, and the model did not.
                let is_broken_off =
                    regex!(r"(?i)^(?:error|abort|cancel|insufficient_system_resource|other$)")
                        .is_match(reason.unwrap_or_default());
                if !event["error"].is_null() || is_broken_off {
                    bail!(
                        "the reply holds an error: {}",
                        excerpt(&self.redacted(&event.to_string()), 300)
                    );
                }
                finished |= self.protocol.read(event, &mut reply);
            }
        }
        // Half a program would be scored as wrong.
        anyhow::ensure!(finished, "the reply ends before the model has finished");
        Ok(reply)
    }
}

fn merge(body: &mut Value, extra: &Value) {
    match (body, extra) {
        (Value::Object(fields), Value::Object(more)) => more
            .iter()
            .for_each(|(name, value)| merge(fields.entry(name).or_insert(Value::Null), value)),
        (body, extra) => *body = extra.clone(),
    }
}
