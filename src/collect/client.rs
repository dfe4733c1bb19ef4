//! The polite HTTP client. Every request to a site passes its rate limit: retries, redirects and robots.txt too.
//!
//! A [`Client`] serves one site. It checks a [`Request`] against robots.txt, sends it under the shared retry policy,
//! follows redirects within the site, and gives the body. Callers tell two errors from the rest: [`Refused`] carries
//! the status of one request, and [`Stop`] means that the site must be left alone for the rest of the run.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use governor::DefaultDirectRateLimiter;
use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, COOKIE, HeaderMap, HeaderValue, LOCATION};
use texting_robots::Robot;
use tracing::{debug, info};
use url::{Position, Url};

use super::gate::bot_check;
use crate::config::Source;
use crate::io::http;
use crate::io::retry::{LONGEST_WAIT, Pacing, Retriable, RetryPolicy};
use crate::problem::Platform;
use crate::text::{Setting, excerpt};

/// A retry waits at least this long, however high the rate limit is.
const SHORTEST_BACKOFF: Duration = Duration::from_millis(100);
const MOST_REDIRECTS: usize = 5;
/// After this many requests in a row have failed, the site is down or is refusing us.
const MOST_FAILURES_IN_A_ROW: u32 = 5;
/// An API's notice of an error is shorter than this. A longer body is content, which may say anything.
const NOTICE_LENGTH: usize = 200;

pub struct Request {
    /// From the first slash, with any query.
    pub path: String,
    /// A request with a body is a POST.
    pub body: Option<Body>,
}

pub enum Body {
    Json(serde_json::Value),
    Form(String),
}

impl Request {
    pub fn get(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            body: None,
        }
    }
}

/// No further request may go to this site in this run.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub struct Stop {
    reason: String,
}

/// The site's final answer to a request was a status other than success.
#[derive(Debug, thiserror::Error)]
#[error("HTTP {status}{explanation}")]
pub struct Refused {
    status: StatusCode,
    /// A colon and the start of the body if that is JSON, and otherwise empty.
    explanation: String,
}

/// The status with which the site refused, if that is what went wrong.
pub fn refusal(error: &anyhow::Error) -> Option<StatusCode> {
    let refused = error.downcast_ref::<Refused>()?;
    Some(refused.status)
}

/// Whether the site answered that there is no such page.
pub fn is_not_found(error: &anyhow::Error) -> bool {
    refusal(error) == Some(StatusCode::NOT_FOUND)
}

/// Why one try of a request failed.
#[derive(Debug, thiserror::Error)]
enum FailedTry {
    /// The site is overloaded, or is limiting our rate.
    #[error("{refused}")]
    Busy {
        refused: Refused,
        retry_after: Option<Duration>,
    },
    /// The connection failed or timed out.
    #[error("{description}")]
    Transport { description: String },
    /// Another try would end in the same way.
    #[error(transparent)]
    Permanent(anyhow::Error),
}

impl From<reqwest::Error> for FailedTry {
    fn from(error: reqwest::Error) -> Self {
        Self::Transport {
            description: http::describe(error),
        }
    }
}

impl Retriable for FailedTry {
    fn is_worth_retrying(&self) -> bool {
        !matches!(self, Self::Permanent(_))
    }

    fn requested_wait(&self) -> Option<Duration> {
        match self {
            Self::Busy { retry_after, .. } => *retry_after,
            Self::Transport { .. } | Self::Permanent(_) => None,
        }
    }
}

impl FailedTry {
    /// The error of a request whose last try this was. A site that is still throttling us is left alone for this run.
    fn into_final_error(self) -> anyhow::Error {
        match self {
            Self::Busy {
                refused,
                retry_after,
            } => {
                if refused.status != StatusCode::TOO_MANY_REQUESTS && retry_after.is_none() {
                    return refused.into();
                }
                let how_long = match retry_after {
                    Some(wait) => format!(" for {} s", wait.as_secs()),
                    None => String::new(),
                };
                let reason = format!("the site asks to be left alone{how_long} ({refused})");
                Stop { reason }.into()
            }
            Self::Transport { description } => anyhow!(description),
            Self::Permanent(error) => error,
        }
    }
}

struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Reply {
    /// Whether the same request may succeed after a wait.
    fn says_site_is_busy(&self) -> bool {
        // Codeforces says so in the body, under a status that it does not document.
        let is_over_call_limit =
            self.body.len() < NOTICE_LENGTH && self.body.contains("Call limit exceeded");
        self.status.is_server_error()
            || self.status == StatusCode::TOO_MANY_REQUESTS
            || self.status == StatusCode::REQUEST_TIMEOUT
            || is_over_call_limit
    }

    /// Where the reply to a request for `url` redirects to, if it does.
    fn redirect_target(&self, url: &Url) -> Option<Url> {
        if !self.status.is_redirection() {
            return None;
        }
        let location = self.headers.get(LOCATION)?.to_str().ok()?;
        url.join(location).ok()
    }

    fn as_refusal(&self) -> Refused {
        let body = self.body.trim();
        let explanation = if body.starts_with('{') {
            format!(": {}", excerpt(body, NOTICE_LENGTH))
        } else {
            String::new()
        };
        Refused {
            status: self.status,
            explanation,
        }
    }
}

pub struct Client {
    platform: Platform,
    source: Source,
    runtime: tokio::runtime::Runtime,
    http: reqwest::Client,
    /// The least time between two requests.
    period: Duration,
    limiter: DefaultDirectRateLimiter,
    /// `None` until robots.txt has been read, and always if it is disregarded.
    robots: Option<Robot>,
    /// Sent only after `log_in`, and never to another origin.
    cookie: Option<HeaderValue>,
    failures_in_a_row: u32,
    /// How many requests have been sent, with every retry and redirect.
    pub requests: usize,
}

impl Client {
    pub fn new(platform: Platform, source: Source) -> Result<Self> {
        let period = Duration::from_secs_f64(1.0 / source.rate);
        let http = http::client_builder()
            .timeout(Duration::from_secs(source.timeout_seconds.into()))
            .build()?;
        let runtime = http::runtime()?;
        let limiter = http::pace(period)?;
        Ok(Self {
            platform,
            source,
            runtime,
            http,
            period,
            limiter,
            robots: None,
            cookie: None,
            failures_in_a_row: 0,
            requests: 0,
        })
    }

    /// Sends the operator's own cookie, from the environment, with every later request.
    pub fn log_in(&mut self) -> Result<()> {
        let variable = format!(
            "CONTESTBENCH_{}_COOKIE",
            self.platform.to_string().to_uppercase()
        );
        let cookie = std::env::var(&variable).unwrap_or_default();
        let cookie = cookie.trim();
        ensure!(
            !cookie.is_empty(),
            "`use_cookie` is set, and {variable} is not"
        );
        let mut header =
            HeaderValue::from_str(cookie).with_context(|| format!("{variable} is not a cookie"))?;
        header.set_sensitive(true);
        self.cookie = Some(header);
        Ok(())
    }

    pub fn url(&self, request: &Request) -> String {
        format!("{}{}", self.source.url.trim_end_matches('/'), request.path)
    }

    /// Fetches and reads a reply. An error from either step names the address.
    pub fn read<T>(
        &mut self,
        request: &Request,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<T> {
        let body = self.fetch(request)?;
        parse(&body).with_context(|| self.url(request))
    }

    /// The body of a successful reply. Too many failures in a row become a [`Stop`]; a missing page is not one of them.
    pub fn fetch(&mut self, request: &Request) -> Result<String> {
        if self.robots.is_none() && !self.source.ignore_robots {
            self.read_robots()?;
        }
        let url = self.url(request);
        let outcome = self
            .follow_redirects(Url::parse(&url)?, request.body.as_ref())
            .context(url);
        match outcome {
            Err(error) if !error.is::<Stop>() && !is_not_found(&error) => {
                self.failures_in_a_row += 1;
                if self.failures_in_a_row >= MOST_FAILURES_IN_A_ROW {
                    let reason = format!(
                        "{MOST_FAILURES_IN_A_ROW} requests in a row failed; the last was {error:#}"
                    );
                    bail!(Stop { reason });
                }
                Err(error)
            }
            outcome => {
                self.failures_in_a_row = 0;
                outcome
            }
        }
    }

    /// As RFC 9309 has it: with no robots.txt everything is allowed, and with one that cannot be reached nothing is.
    fn read_robots(&mut self) -> Result<()> {
        let url = Url::parse(&self.source.url)?.join("/robots.txt")?;
        let text = match self.follow_redirects(url.clone(), None) {
            Ok(text) => text,
            Err(error) if refusal(&error).is_some_and(|status| status.is_client_error()) => {
                String::new()
            }
            Err(error) => bail!(Stop {
                reason: format!("{url}: {error:#}")
            }),
        };
        let robots = Robot::new("contestbench", text.as_bytes()).map_err(|error| Stop {
            reason: format!("{url}: {error}"),
        })?;
        if let Some(seconds) = robots.delay
            && let Ok(delay) = Duration::try_from_secs_f32(seconds)
            && delay > self.period
        {
            self.slow_down(delay, &url)?;
        }
        self.robots = Some(robots);
        Ok(())
    }

    /// Takes on the delay between requests that robots.txt asks for.
    fn slow_down(&mut self, delay: Duration, robots_url: &Url) -> Result<()> {
        if delay > LONGEST_WAIT {
            let reason = format!(
                "{robots_url} asks for {} s between requests",
                delay.as_secs()
            );
            bail!(Stop { reason });
        }
        info!(
            "{}: robots.txt asks for {delay:?} between requests",
            self.platform
        );
        self.limiter = http::pace(delay)?;
        self.period = delay;
        // The request for robots.txt has used the first turn.
        self.runtime.block_on(self.limiter.until_ready());
        Ok(())
    }

    fn follow_redirects(&mut self, mut url: Url, body: Option<&Body>) -> Result<String> {
        for _ in 0..=MOST_REDIRECTS {
            self.check_robots(&url)?;
            let reply = self.send_with_retries(&url, body)?;
            if reply.status.is_success() {
                return Ok(reply.body);
            }
            let Some(next) = reply.redirect_target(&url) else {
                bail!(reply.as_refusal());
            };
            ensure!(
                next.origin() == url.origin(),
                "it redirects to another site, {next}"
            );
            ensure!(
                self.robots_allow(&next),
                "it redirects to {next}, which robots.txt bars"
            );
            url = next;
        }
        bail!("it redirects more than {MOST_REDIRECTS} times")
    }

    fn robots_allow(&self, url: &Url) -> bool {
        match &self.robots {
            Some(robots) => robots.allowed(url.as_str()),
            None => true,
        }
    }

    fn check_robots(&self, url: &Url) -> Result<()> {
        if !self.robots_allow(url) {
            let reason = format!(
                "the site's robots.txt bars {path}, which the collector needs. If you have read the site's terms and \
                 choose to go on, pass `{setting} {platform}` or set `ignore_robots = true` in the home's \
                 sources/{platform}.toml",
                path = url.path(),
                setting = Setting("ignore_robots"),
                platform = self.platform,
            );
            bail!(Stop { reason });
        }
        Ok(())
    }

    fn send_with_retries(&mut self, url: &Url, body: Option<&Body>) -> Result<Reply> {
        let policy = RetryPolicy {
            retries: self.source.retries,
            first_wait: self.period.max(SHORTEST_BACKOFF),
            longest_backoff: LONGEST_WAIT,
            pacing: Pacing::Polite,
        };
        let label = format!("{}: {}", self.platform, url.path());
        let mut tries = 0;
        let outcome = self.runtime.block_on(policy.run(&label, || {
            tries += 1;
            self.try_once(url, body)
        }));
        self.requests += tries;
        outcome.map_err(FailedTry::into_final_error)
    }

    /// Waits for the rate limit, sends one request and reads its reply.
    async fn try_once(&self, url: &Url, body: Option<&Body>) -> Result<Reply, FailedTry> {
        let request = self.build_request(url, body);
        self.limiter.until_ready().await;
        log_request(url, body);
        let response = request.send().await?;

        let status = response.status();
        let headers = response.headers().clone();
        if headers.contains_key("cf-mitigated") {
            return Err(self.stop_at_bot_check("a Cloudflare challenge"));
        }
        if headers.contains_key("x-amzn-waf-action") {
            return Err(self.stop_at_bot_check("an AWS WAF challenge"));
        }
        let limit_mb = self.source.max_reply_mb;
        let Some(body) = http::body(response, (limit_mb as usize) << 20).await? else {
            let error = anyhow!("the reply is over the limit of {limit_mb} MiB (max_reply_mb)");
            return Err(FailedTry::Permanent(error));
        };
        if let Some(check) = bot_check(&body) {
            return Err(self.stop_at_bot_check(check));
        }

        let reply = Reply {
            status,
            headers,
            body,
        };
        if reply.says_site_is_busy() {
            return Err(FailedTry::Busy {
                refused: reply.as_refusal(),
                retry_after: http::retry_after(&reply.headers),
            });
        }
        Ok(reply)
    }

    fn build_request(&self, url: &Url, body: Option<&Body>) -> reqwest::RequestBuilder {
        let request = match body {
            Some(Body::Json(json)) => self.http.post(url.clone()).json(json),
            Some(Body::Form(form)) => self
                .http
                .post(url.clone())
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
                .body(form.clone()),
            None => self.http.get(url.clone()),
        };
        match &self.cookie {
            Some(cookie) => request.header(COOKIE, cookie),
            None => request,
        }
    }

    fn stop_at_bot_check(&self, check: &str) -> FailedTry {
        let reason = format!(
            "{} answered with a bot check ({check}), which contestbench never works around. Try later, or save \
             the pages in a browser and pass them to `collect {}`",
            self.platform,
            Setting("from")
        );
        FailedTry::Permanent(Stop { reason }.into())
    }
}

/// Logs only the method and the address. A cookie, a body or the user part of an address may hold a secret.
fn log_request(url: &Url, body: Option<&Body>) {
    let method = if body.is_some() { "POST" } else { "GET" };
    let origin = url.origin().ascii_serialization();
    debug!("{method} {origin}{}", &url[Position::BeforePath..]);
}
