//! What a provider's finish reason says about a reply.
//!
//! Only a reason that is listed here as complete lets a reply count as whole. Providers add reasons often, and half a
//! program must not be scored as a wrong one. The words are those in the SDKs of OpenAI, Anthropic, Google and Mistral,
//! and those of Bedrock, Cohere, Together, Zhipu and Hugging Face's server, which gateways pass on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{display_as_serde, regex};

/// What the operator writes to accept replies that come with no finish reason.
pub const NO_REASON: &str = "none";

const COMPLETE: [&str; 7] = [
    "stop",
    "end_turn",
    "stop_sequence",
    "eos",
    "eos_token",
    "complete",
    // The status of OpenAI's Responses API, which NeMo-Skills stores as the reason.
    "completed",
];

const CUT_OFF: [&str; 8] = [
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
    // The Responses API ends a model that reasons for too long, and vLLM one that repeats itself.
    "reasoning_deadline_exceeded",
    "repetition",
    // Gemini's reply can be continued if a token comes with this reason. Without one, it is all that there will be.
    "continuation",
];

const FILTERED: [&str; 16] = [
    "content_filter",
    "content_filtered",
    "guardrail_intervened",
    "sensitive",
    "error_toxic",
    "safety",
    "recitation",
    "language",
    "blocklist",
    "prohibited_content",
    "spii",
    "escalation",
    "model_armor",
    "image_safety",
    "image_prohibited_content",
    "image_recitation",
];

const REFUSED: &str = "refusal";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// The model finished of its own accord.
    Complete,
    /// The model used up its tokens. That is its own doing, so the reply is graded as it stands.
    CutOff,
    Blocked(PolicyBlock),
    /// The server failed, so another try is a fair one.
    Broken,
    /// It may be the model's own doing. Trying again until a reply ends otherwise would then raise the score.
    Unknown,
}

/// How a provider's policy kept a prompt from being answered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PolicyBlock {
    /// A filter stopped the prompt or the reply.
    Filtered,
    /// The provider marked the reply as a refusal.
    Refused,
}

display_as_serde!(PolicyBlock);

impl Ending {
    pub fn of(finish_reason: &str) -> Self {
        let word = finish_reason.to_lowercase();
        let word = word.as_str();
        if COMPLETE.contains(&word) {
            Self::Complete
        } else if CUT_OFF.contains(&word) {
            Self::CutOff
        } else if FILTERED.contains(&word) {
            Self::Blocked(PolicyBlock::Filtered)
        } else if word == REFUSED {
            Self::Blocked(PolicyBlock::Refused)
        } else if word == NO_REASON
            || regex!(r"error|abort|fail|cancel|resource|malformed|other|unspecified")
                .is_match(word)
        {
            Self::Broken
        } else {
            Self::Unknown
        }
    }
}
