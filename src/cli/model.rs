//! The flags that name a model and say how it is asked.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::llm::{Api, Client, Defaulted, Sampling, Transport};
use crate::text::UsageError;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct Modelling {
    /// provider/name, as in openai/gpt-6.1-sol. The key is read from PROVIDER_API_KEY
    #[arg(long, value_name = "M")]
    pub model: Option<String>,
    /// The server's address, such as http://127.0.0.1:8000/v1. It then needs no key
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<url::Url>,
    /// Which of OpenAI's APIs to ask through
    #[arg(long, default_value = "chat", ignore_case = true, requires = "model")]
    api: Api,
    /// A number, or `none` to send no value [default: 0.2, and none for Gemini 3 and later]
    #[arg(long, value_name = "T", value_parser = optional_number, requires = "model")]
    temperature: Option<OptionalNumber>,
    /// A number, or `none` to send no value [default: 0.95, and none for Gemini 3 and later]
    #[arg(long, value_name = "P", value_parser = optional_number, requires = "model")]
    top_p: Option<OptionalNumber>,
    /// A cap on each reply's tokens [default: as high as the server allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), requires = "model")]
    max_tokens: Option<u64>,
    /// How hard a reasoning model thinks, in its provider's words; for Claude and Gemini, also a number of tokens
    #[arg(long, value_name = "LEVEL", requires = "model")]
    reasoning_effort: Option<String>,
    /// End a reply at this text; may be repeated
    #[arg(long, value_name = "TEXT", requires = "model")]
    stop: Vec<String>,
    /// A JSON object that is merged into each request's body
    #[arg(long, value_name = "JSON", value_parser = object, requires = "model")]
    extra_body: Option<Value>,
    /// A header for every request, as 'Name: value'; ${NAME} in the value is read from the environment; may be repeated
    #[arg(long, value_name = "HEADER", requires = "model")]
    header: Vec<String>,
    /// Requests in flight at once
    #[arg(long, default_value_t = 8, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), requires = "model")]
    concurrency: u16,
    /// The most requests to the model in a minute
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), requires = "model")]
    requests_per_minute: Option<u32>,
    /// Further tries after a 429, a 5xx or a broken reply
    #[arg(long, default_value_t = 5, value_name = "N", requires = "model")]
    retries: u32,
    /// The longest wait for a reply to begin or grow; keep-alives do not count, and a private thought may take 8 times as long
    #[arg(long, default_value_t = 1800, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..), requires = "model")]
    timeout: u32,
    /// Ask for whole replies
    #[arg(long, requires = "model")]
    no_stream: bool,
    /// An unknown finish reason with which this server ends complete replies, or `none` if it gives none; may be repeated
    #[arg(long, value_name = "WORD", requires = "model")]
    accept_finish_reason: Vec<String>,
}

/// A number from 0 to 2, or the word `none`. clap would take a bare `Option` for a flag that may be left out.
#[derive(Clone, Copy)]
struct OptionalNumber(Option<f64>);

fn optional_number(text: &str) -> Result<OptionalNumber> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(OptionalNumber(None));
    }
    let number: f64 = text.parse()?;
    anyhow::ensure!((0.0..=2.0).contains(&number), "it must be from 0 to 2");
    Ok(OptionalNumber(Some(number)))
}

fn object(text: &str) -> Result<Value> {
    Ok(Value::Object(serde_json::from_str(text)?))
}

impl Modelling {
    /// `None` if no model is named.
    pub fn sampling(&self, completions: bool) -> Option<Sampling> {
        let mut sampling = Sampling {
            reasoning_effort: self.reasoning_effort.clone(),
            stop: self.stop.clone(),
            completions,
            extra_body: self.extra_body.clone(),
            api: self.api,
            ..Sampling::new(self.model.as_ref()?)
        };
        if let Some(temperature) = self.temperature {
            sampling.temperature = temperature.0;
        }
        if let Some(top_p) = self.top_p {
            sampling.top_p = top_p.0;
        }
        if let Some(max_tokens) = self.max_tokens {
            sampling.set_max_tokens(max_tokens);
        }
        Some(sampling)
    }

    pub fn defaulted(&self) -> Defaulted {
        Defaulted {
            temperature: self.temperature.is_none(),
            top_p: self.top_p.is_none(),
        }
    }

    pub fn transport(&self) -> Result<Transport> {
        // clap would quote a header that cannot be read, and it may hold a secret.
        let headers = self
            .header
            .iter()
            .map(|header| header.parse())
            .collect::<Result<_>>();
        Ok(Transport {
            headers: headers.map_err(|cause| UsageError(format!("--header: {cause}")))?,
            base_url: self.base_url.clone(),
            concurrency: self.concurrency.into(),
            rate: self
                .requests_per_minute
                .map(|count| f64::from(count) / 60.0),
            retries: self.retries,
            timeout: Duration::from_secs(self.timeout.into()),
            stream: !self.no_stream,
            complete_reasons: self.accept_finish_reason.clone(),
        })
    }

    /// `None` if no model is named.
    pub fn client(&self, completions: bool) -> Result<Option<(Client, Sampling)>> {
        let Some(sampling) = self.sampling(completions) else {
            return Ok(None);
        };
        Ok(Some((
            Client::new(sampling.clone(), self.transport()?)?,
            sampling,
        )))
    }
}
