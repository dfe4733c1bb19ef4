//! A header that the operator adds to every request.

use std::str::FromStr;

use anyhow::{Context, Result};
use reqwest::header::{HeaderName, HeaderValue};

use crate::text::regex;

/// Its value may be a secret, so no message quotes it.
#[derive(Clone)]
pub struct Header {
    pub(super) name: HeaderName,
    pub(super) value: HeaderValue,
}

/// Reads `Name: value`. In the value, `${NAME}` stands for that environment variable, so a secret needs no place on a
/// command line.
impl FromStr for Header {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, written) = text
            .split_once(':')
            .context("a header is written as `Name: value`")?;
        let name: HeaderName = name.trim().parse().context("a header's name is one word")?;
        let mut value = written.trim().to_owned();
        for found in regex!(r"\$\{(\w+)\}").captures_iter(written) {
            let content = std::env::var(&found[1]).ok();
            let content = content.with_context(|| format!("{} is not set", &found[1]))?;
            value = value.replace(&found[0], content.trim());
        }
        let value = value.parse().ok();
        Ok(Self {
            value: value.with_context(|| format!("the header {name} must be one line of text"))?,
            name,
        })
    }
}
