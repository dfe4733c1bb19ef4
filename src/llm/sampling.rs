//! The settings that decide a model's replies, and their defaults.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::endpoint::Provider;
use crate::text::regex;

/// The settings of LiveCodeBench's paper.
const PAPER_TEMPERATURE: f64 = 0.2;
const PAPER_TOP_P: f64 = 0.95;
/// Anthropic's API needs a cap on tokens. A model that allows less says how much, and the cap then comes down to that.
const CLAUDE_CAP: u64 = 128_000;
/// What a run that records no default cap has sent to Anthropic.
const FORMER_CLAUDE_CAP: u64 = 64_000;
/// The completions endpoint stops at 16 tokens unless it is given a cap.
const COMPLETIONS_CAP: u64 = 16_384;
/// What a cap of our own leaves for the answer, where a thinking budget would use it up.
const ROOM_FOR_THE_ANSWER: u64 = 16_384;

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
    /// The cap that Anthropic is sent while `max_tokens` is null. Where this is missing, it is 64,000.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_cap: Option<u64>,
}

/// Which settings the operator has left to their defaults.
#[derive(Clone, Copy)]
pub struct Defaulted {
    pub temperature: bool,
    pub top_p: bool,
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
    /// The defaults for a model.
    pub fn new(model: &str) -> Self {
        let mut sampling = Self {
            model: model.to_owned(),
            temperature: Some(PAPER_TEMPERATURE),
            top_p: Some(PAPER_TOP_P),
            max_tokens: None,
            reasoning_effort: None,
            stop: Vec::new(),
            completions: false,
            extra_body: None,
            api: Api::Chat,
            default_cap: None,
        };
        if Provider::of(model) == Provider::Anthropic {
            sampling.default_cap = Some(CLAUDE_CAP);
        }
        // These may repeat themselves without end at a low temperature, and they accept one without a word.
        if is_gemini_3_or_later(model) {
            sampling.temperature = None;
            sampling.top_p = None;
        }
        sampling
    }

    /// Puts the operator's cap in the place of the default one.
    pub fn set_max_tokens(&mut self, max_tokens: u64) {
        self.max_tokens = Some(max_tokens);
        self.default_cap = None;
    }

    /// What the same choices meant in the first release, whose runs must still resume.
    pub fn with_former_defaults(&self, defaulted: Defaulted) -> Self {
        let mut former = self.clone();
        former.default_cap = None;
        if defaulted.temperature {
            former.temperature = Some(PAPER_TEMPERATURE);
        }
        if defaulted.top_p {
            former.top_p = Some(PAPER_TOP_P);
        }
        former
    }

    /// The cap on tokens that is sent first: the operator's, or ours where the API needs one.
    pub fn cap(&self) -> Option<u64> {
        if self.max_tokens.is_some() {
            return self.max_tokens;
        }
        if self.completions {
            return Some(COMPLETIONS_CAP);
        }
        if Provider::of(&self.model) != Provider::Anthropic {
            return None;
        }
        let cap = self.default_cap.unwrap_or(FORMER_CLAUDE_CAP);
        match self.budget_beyond(cap) {
            Some(budget) => Some(budget.saturating_add(ROOM_FOR_THE_ANSWER)),
            None => Some(cap),
        }
    }

    /// Claude's thinking budget, if it would leave no room for an answer under this cap. The API refuses that.
    pub(super) fn budget_beyond(&self, cap: u64) -> Option<u64> {
        match (Provider::of(&self.model), self.thinking()) {
            (Provider::Anthropic, Some(Thinking::Tokens(budget))) if budget >= cap => Some(budget),
            _ => None,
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

/// Gateways put their own words before the name. An alias that ends in `-latest` means a present model.
fn is_gemini_3_or_later(model: &str) -> bool {
    regex!(r"(?i)\bgemini-(?:[3-9]|[1-9][0-9]\b|[a-z-]+-latest$)").is_match(model)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_gemini_3_and_later_go_without_a_temperature() {
        for (model, gets_one) in [
            ("gemini/gemini-3-flash-preview", false),
            ("gemini/models/gemini-3.1-pro-preview", false),
            ("google/gemini-10-pro", false),
            ("gemini/gemini-flash-lite-latest", false),
            ("openrouter/google/gemini-4-carbon", false),
            ("gemini/gemini-2.5-flash-lite", true),
            ("gemini/gemini-1.5-pro-latest", true),
            ("gemini/gemini-exp-1206", true),
            ("gemini/gemma-3-27b-it", true),
        ] {
            assert_eq!(
                Sampling::new(model).temperature.is_some(),
                gets_one,
                "{model}"
            );
        }
    }
}
