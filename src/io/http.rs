//! What every HTTP client here shares: its name, its pace, and how it reads a reply.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use reqwest::header::{HeaderMap, RETRY_AFTER};

const USER_AGENT: &str = concat!(
    "contestbench/",
    env!("CARGO_PKG_VERSION"),
    " (automated client of a coding benchmark)"
);

/// A client that names itself honestly and follows no redirect, so that no key or cookie can reach another host.
pub fn client_builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .redirect(reqwest::redirect::Policy::none())
}

/// Runs requests on the calling thread.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}

/// Lets one request through each `period`, with no burst.
pub fn pace(period: Duration) -> Result<DefaultDirectRateLimiter> {
    Ok(RateLimiter::direct(
        Quota::with_period(period).context("the rate is too high")?,
    ))
}

/// The wait that a server asks for, given in seconds or as a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        ),
    }
}

/// The body after decompression, or `None` as soon as it exceeds `limit` bytes.
pub async fn body(mut reply: reqwest::Response, limit: usize) -> reqwest::Result<Option<String>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = reply.chunk().await? {
        if bytes.len() + chunk.len() > limit {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// A transport error with its causes, and without the address, which may hold a secret.
pub fn describe(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::from(error.without_url()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_both_forms() {
        let read = |value: &str| {
            retry_after(&HeaderMap::from_iter([(
                RETRY_AFTER,
                value.parse().unwrap(),
            )]))
        };
        assert_eq!(read("7"), Some(Duration::from_secs(7)));
        let later = read(&httpdate::fmt_http_date(
            SystemTime::now() + Duration::from_secs(3600),
        ))
        .unwrap();
        assert!((3000..=3600).contains(&later.as_secs()));
        assert_eq!(read("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!((read("soon"), read("-1")), (None, None));
    }
}
