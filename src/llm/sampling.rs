//! The settings that decide a model's replies, and their defaults.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    /// Which of OpenAI's APIs a chat model is asked through.
    #[serde(default, skip_serializing_if = "Api::is_chat")]
    pub api: Api,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Chat Completions, or the provider's own protocol
    #[default]
    Chat,
    /// OpenAI's Responses API
    Responses,
}

/// Older Claude and Gemini models take a number of tokens to think with, and newer ones a level.
pub enum Thinking<'a> {
    Tokens(u64),
    Level(&'a str),
}

impl Api {
    fn is_chat(&self) -> bool {
        *self == Self::Chat
    }
}

impl Sampling {
    /// The settings of LiveCodeBench's paper.
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
            temperature: Some(0.2),
            top_p: Some(0.95),
            max_tokens: None,
            reasoning_effort: None,
            stop: Vec::new(),
            completions: false,
            extra_body: None,
            api: Api::Chat,
        }
    }

    pub(super) fn thinking(&self) -> Option<Thinking<'_>> {
        let effort = self.reasoning_effort.as_deref()?;
        match effort.parse() {
            Ok(tokens) => Some(Thinking::Tokens(tokens)),
            Err(_) => Some(Thinking::Level(effort)),
        }
    }
}
