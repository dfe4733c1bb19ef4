//! Asks language models. No model is listed here: what one refuses is learnt from its refusal.

mod anthropic;
mod client;
pub mod extract;
mod gemini;
mod openai;
mod prompt;
mod refusals;

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use client::{Client, Transport};
pub use prompt::{Prompt, Style, problem_values};

use crate::text::UsageError;

/// What decides a model's replies, apart from the prompt. A `None` is not sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sampling {
    /// `provider/name`.
    pub model: String,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub max_tokens: Option<u64>,
    pub reasoning_effort: Option<String>,
    pub stop: Vec<String>,
    /// A base model, which continues a text.
    pub completions: bool,
    /// Merged into each request's body.
    pub extra_body: Option<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    pub text: String,
    /// What the provider gave apart from the text. It is never graded.
    pub reasoning: String,
    /// It ended at the cap on tokens.
    pub cut_off: bool,
    pub tokens: Tokens,
    /// What had to be changed in the request for the server to answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<String>,
}

/// As the provider counts them. Reasoning is part of the output.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// How one request is worded, after what the server has refused so far.
#[derive(Clone)]
struct Wording {
    sampling: Sampling,
    stream: bool,
    /// Ask an OpenAI-compatible stream for its token counts.
    stream_usage: bool,
    /// OpenAI's newer name for the cap.
    max_completion_tokens: bool,
    cap_renamed: bool,
    /// How it differs from what the operator asked for, in words.
    changes: Vec<String>,
}

/// One provider's way of asking and answering.
trait Protocol: Sync {
    /// The provider's own address, and the path that a bare host lacks.
    fn address(&self) -> (&'static str, &'static str);

    /// The path after the address, and the body.
    fn request(&self, name: &str, wording: &Wording, prompt: &str) -> (String, Value);

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;

    /// Adds one event of a stream, or a whole body, to the reply. Says whether the model has finished.
    fn read(&self, event: &Value, reply: &mut Reply) -> bool;
}

impl Sampling {
    fn provider(&self) -> Result<(&str, &str)> {
        let parts = self
            .model
            .split_once('/')
            .filter(|(provider, name)| !provider.is_empty() && !name.is_empty());
        parts.with_context(|| {
            UsageError(format!(
                "--model {} must be provider/name, as in openai/gpt-4o",
                self.model
            ))
        })
    }

    /// Older Claude and Gemini models take a number of tokens to think with, and newer ones a level.
    fn thinking(&self) -> Option<Result<u64, &str>> {
        self.reasoning_effort
            .as_deref()
            .map(|effort| effort.parse().map_err(|_| effort))
    }

    /// Any other provider is taken to speak OpenAI's protocol.
    fn protocol(&self, has_address: bool) -> Result<&'static dyn Protocol> {
        Ok(match self.provider()?.0 {
            provider @ ("anthropic" | "gemini" | "google") if self.completions => {
                bail!(UsageError(format!(
                    "--completions cannot apply to {provider}"
                )))
            }
            "anthropic" => &anthropic::Anthropic,
            "gemini" | "google" => &gemini::Gemini,
            provider if provider == "openai" || has_address => &openai::OpenAi,
            provider => bail!(UsageError(format!(
                "the provider {provider} needs --base-url; only openai, anthropic and gemini have an address of their own"
            ))),
        })
    }
}

/// The object without its null fields and empty lists.
fn sparse(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| {
            !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
        });
    }
    object
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
