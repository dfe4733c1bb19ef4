//! The polite HTTP client. Every request to a site passes its rate limit: retries, redirects and robots.txt too.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use governor::DefaultDirectRateLimiter;
use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, COOKIE, HeaderMap, HeaderValue, LOCATION};
use texting_robots::Robot;
use tracing::info;
use url::Url;

use super::gate::bot_check;
use crate::config::Source;
use crate::io::http;
use crate::problem::Platform;
use crate::text::excerpt;

/// A site that asks for a longer wait than this is left alone until the next run.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const SHORTEST_BACKOFF: Duration = Duration::from_millis(100);
const MOST_REDIRECTS: usize = 5;
/// After this many requests in a row have failed, the site is down or is refusing us.
const MOST_FAILURES_IN_A_ROW: u32 = 5;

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
#[derive(Debug)]
pub struct Stop(String);

/// The site's last word on a request was this status.
#[derive(Debug)]
pub struct Refused(pub StatusCode, String);

impl std::fmt::Display for Stop {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::fmt::Display for Refused {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "HTTP {}{}", self.0, self.1)
    }
}

impl std::error::Error for Stop {}
impl std::error::Error for Refused {}

/// The status with which the site refused, if that is what went wrong.
pub fn refusal(error: &anyhow::Error) -> Option<StatusCode> {
    error.downcast_ref::<Refused>().map(|refused| refused.0)
}

struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

pub struct Client {
    platform: Platform,
    source: Source,
    runtime: tokio::runtime::Runtime,
    http: reqwest::Client,
    period: Duration,
    limiter: DefaultDirectRateLimiter,
    robots: Option<Robot>,
    /// Sent only after `log_in`, and never to another origin.
    cookie: Option<HeaderValue>,
    failures_in_a_row: u32,
    pub requests: usize,
}

impl Client {
    pub fn new(platform: Platform, source: Source) -> Result<Self> {
        let period = Duration::from_secs_f64(1.0 / source.rate);
        let http = reqwest::Client::builder()
            .user_agent(http::USER_AGENT)
            .timeout(Duration::from_secs(source.timeout_seconds.into()))
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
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
        let cookie = std::env::var(&variable)
            .ok()
            .filter(|cookie| !cookie.trim().is_empty());
        let cookie =
            cookie.with_context(|| format!("`use_cookie` is set, and {variable} is not"))?;
        self.cookie
            .insert(
                HeaderValue::from_str(cookie.trim())
                    .with_context(|| format!("{variable} is not a cookie"))?,
            )
            .set_sensitive(true);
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

    pub fn fetch(&mut self, request: &Request) -> Result<String> {
        if self.robots.is_none() && !self.source.ignore_robots {
            self.read_robots()?;
        }
        let url = self.url(request);
        let outcome = self
            .follow(Url::parse(&url)?, request.body.as_ref())
            .context(url);
        match outcome {
            Err(error) if !error.is::<Stop>() && refusal(&error) != Some(StatusCode::NOT_FOUND) => {
                self.failures_in_a_row += 1;
                if self.failures_in_a_row >= MOST_FAILURES_IN_A_ROW {
                    bail!(Stop(format!(
                        "{MOST_FAILURES_IN_A_ROW} requests in a row failed; the last was {error:#}"
                    )));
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
        let text = match self.follow(url.clone(), None) {
            Ok(text) => text,
            Err(error) if refusal(&error).is_some_and(|status| status.is_client_error()) => {
                String::new()
            }
            Err(error) => bail!(Stop(format!("{url}: {error:#}"))),
        };
        let robots = Robot::new("contestbench", text.as_bytes())
            .map_err(|error| Stop(format!("{url}: {error}")))?;
        let delay = robots
            .delay
            .and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
        if let Some(delay) = delay.filter(|delay| *delay > self.period) {
            if delay > LONGEST_WAIT {
                bail!(Stop(format!(
                    "{url} asks for {} s between requests",
                    delay.as_secs()
                )));
            }
            info!(
                "{}: robots.txt asks for {delay:?} between requests",
                self.platform
            );
            (self.period, self.limiter) = (delay, http::pace(delay)?);
            // The request for robots.txt has used the first turn.
            self.runtime.block_on(self.limiter.until_ready());
        }
        self.robots = Some(robots);
        Ok(())
    }

    fn follow(&mut self, mut url: Url, body: Option<&Body>) -> Result<String> {
        for _ in 0..=MOST_REDIRECTS {
            self.ask_robots(&url)?;
            let reply = self.send_with_retries(&url, body)?;
            if reply.status.is_success() {
                return Ok(reply.body);
            }
            let location = reply
                .headers
                .get(LOCATION)
                .and_then(|location| url.join(location.to_str().ok()?).ok());
            match location.filter(|_| reply.status.is_redirection()) {
                Some(next) if next.origin() != url.origin() => {
                    bail!("it redirects to another site, {next}")
                }
                Some(next)
                    if self
                        .robots
                        .as_ref()
                        .is_some_and(|robots| !robots.allowed(next.as_str())) =>
                {
                    bail!("it redirects to {next}, which robots.txt bars")
                }
                Some(next) => url = next,
                None => bail!(refused(&reply)),
            }
        }
        bail!("it redirects more than {MOST_REDIRECTS} times")
    }

    fn ask_robots(&self, url: &Url) -> Result<()> {
        if self
            .robots
            .as_ref()
            .is_some_and(|robots| !robots.allowed(url.as_str()))
        {
            bail!(Stop(format!(
                "the site's robots.txt bars {path}, which the collector needs. If you have read the site's terms and \
                 choose to go on, pass `--ignore-robots {platform}` or set `ignore_robots = true` in the home's \
                 sources/{platform}.toml",
                path = url.path(),
                platform = self.platform,
            )));
        }
        Ok(())
    }

    fn send_with_retries(&mut self, url: &Url, body: Option<&Body>) -> Result<Reply> {
        let mut backoff = self.period.max(SHORTEST_BACKOFF);
        let mut retries = self.source.retries;
        loop {
            let (error, asked) = match self.send(url, body) {
                Ok(reply) if !is_passing_trouble(&reply) => return Ok(reply),
                Ok(reply) => (refused(&reply).into(), http::retry_after(&reply.headers)),
                Err(error) => (anyhow::anyhow!(http::describe(error.downcast()?)), None),
            };
            let throttled =
                refusal(&error) == Some(StatusCode::TOO_MANY_REQUESTS) || asked.is_some();
            if throttled && (retries == 0 || asked > Some(LONGEST_WAIT)) {
                let wait = asked
                    .map(|wait| format!(" for {} s", wait.as_secs()))
                    .unwrap_or_default();
                bail!(Stop(format!(
                    "the site asks to be left alone{wait} ({error})"
                )));
            }
            if retries == 0 {
                return Err(error);
            }
            let wait = backoff.min(LONGEST_WAIT).max(asked.unwrap_or_default());
            info!(
                "{}: {}: {error}; trying again in {wait:.1?}",
                self.platform,
                url.path()
            );
            std::thread::sleep(wait);
            (retries, backoff) = (retries - 1, backoff.saturating_mul(2));
        }
    }

    /// One request. Of its errors, only a `reqwest::Error` is worth another try.
    fn send(&mut self, url: &Url, body: Option<&Body>) -> Result<Reply> {
        self.requests += 1;
        let request = match body {
            Some(Body::Json(json)) => self.http.post(url.clone()).json(json),
            Some(Body::Form(form)) => self
                .http
                .post(url.clone())
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
                .body(form.clone()),
            None => self.http.get(url.clone()),
        };
        let request = self
            .cookie
            .iter()
            .fold(request, |request, cookie| request.header(COOKIE, cookie));
        let stop = |check: &str| {
            Stop(format!(
                "{} answered with a bot check ({check}), which contestbench never works around. Try later, or save \
                 the pages in a browser and pass them to `collect --from`",
                self.platform
            ))
        };
        self.runtime.block_on(async {
            self.limiter.until_ready().await;
            let reply = request.send().await?;
            let (status, headers) = (reply.status(), reply.headers().clone());
            if headers.contains_key("cf-mitigated") {
                bail!(stop("a Cloudflare challenge"));
            }
            if headers.contains_key("x-amzn-waf-action") {
                bail!(stop("an AWS WAF challenge"));
            }
            let limit = self.source.max_reply_mb;
            let body = http::body(reply, (limit as usize) << 20).await?;
            let body = body.with_context(|| {
                format!("the reply is over the limit of {limit} MiB (max_reply_mb)")
            })?;
            match bot_check(&body) {
                Some(check) => bail!(stop(check)),
                None => Ok(Reply {
                    status,
                    headers,
                    body,
                }),
            }
        })
    }
}

fn is_passing_trouble(reply: &Reply) -> bool {
    reply.status.is_server_error()
        || matches!(reply.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT)
        // Codeforces says so in the body, under a status that it does not document.
        || reply.body.len() < 200 && reply.body.contains("Call limit exceeded")
}

fn refused(reply: &Reply) -> Refused {
    let body = reply.body.trim();
    Refused(
        reply.status,
        if body.starts_with('{') {
            format!(": {}", excerpt(body, 200))
        } else {
            String::new()
        },
    )
}
