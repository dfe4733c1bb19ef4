//! Asks language models, and finds the answers in their replies.
//!
//! A [`Prompt`] template makes a [`Conversation`]. The [`Client`] sends it in the provider's [`Protocol`], and
//! [`extract`] finds the program or value in the [`Reply`]. No model is listed here. What a model does not accept is
//! learnt from the server's refusal, and the request is sent again without it.

mod anthropic;
mod batch;
mod budget;
mod client;
mod context;
mod conversation;
mod dispatch;
mod ending;
mod endpoint;
mod exchange;
mod extra_body;
pub mod extract;
mod gemini;
mod header;
mod openai;
mod prompt;
mod queue;
mod refusals;
mod response;
mod responses_api;
mod sampling;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::problem::{Delivery, Tokens};

pub use batch::{BatchResult, Batches, Submission};
pub use budget::{BYTES_FOR_A_TOKEN, Budget};
pub use client::Client;
pub use conversation::{Conversation, Role};
pub use ending::{Ending, PolicyBlock};
pub use header::Header;
pub use prompt::{Prompt, Style, problem_values};
use sampling::Thinking;
pub use sampling::{Api, Defaulted, Sampling};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    pub text: String,
    /// What the provider gave apart from the text. It is never graded.
    pub reasoning: String,
    /// It ended at the cap on tokens.
    pub cut_off: bool,
    /// Why it ended, in the provider's own word. Null if the provider gave none, or if none was recorded.
    #[serde(default)]
    pub finish_reason: Option<String>,
    pub tokens: Tokens,
    /// What the server counted for earlier tries that failed.
    #[serde(default, skip_serializing_if = "Tokens::is_zero")]
    pub tokens_of_failed_tries: Tokens,
    /// What tries may have cost that broke off before the server counted them. Only a limit on spending goes by it.
    #[serde(default, skip_serializing_if = "Tokens::is_zero")]
    pub assumed_tokens: Tokens,
    /// Set, with the cause, if the reply outgrew the server's context. It is a fault, and is not asked for again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overflow: Option<String>,
    /// What had to be changed in the request for the server to answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<String>,
}

/// Why one prompt got no reply that can be graded. It says nothing of the model's skill.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    pub cause: String,
    pub block: Option<PolicyBlock>,
    /// What did arrive, if anything did.
    pub reply: Option<Box<Reply>>,
    /// The server turned the prompt down or cut it short, and is likely to do so again.
    is_rejection: bool,
}

pub type ReplyOrFault = Result<Reply, Fault>;

/// How a model is reached. None of it changes a reply, so a run may be resumed with other values.
#[derive(Clone)]
pub struct Transport {
    /// By default, the provider's own address.
    pub base_url: Option<url::Url>,
    /// How many requests are under way at once.
    pub concurrency: usize,
    /// The most requests in a second.
    pub rate: Option<f64>,
    pub retries: u32,
    /// The longest wait for a reply to begin, or to grow.
    pub timeout: Duration,
    pub stream: bool,
    /// Finish reasons that are not known here, and with which this server ends a complete reply.
    pub complete_reasons: Vec<String>,
    /// Sent with every request, in the place of any of ours with the same name.
    pub headers: Vec<Header>,
}

/// What is posted for one prompt, apart from the headers.
#[derive(Clone, Serialize)]
pub struct Request {
    pub url: String,
    pub body: Value,
}

/// The operator's settings, as they stand after what the server has refused so far.
#[derive(Clone)]
struct RequestOptions {
    sampling: Sampling,
    stream: bool,
    /// Ask an OpenAI-compatible stream for its token counts.
    stream_usage: bool,
    /// Ask Claude for a summary of its thinking.
    show_thinking: bool,
    /// The cap on tokens is sent as `max_completion_tokens`, and not as `max_tokens`.
    uses_newer_cap_name: bool,
    has_tried_both_cap_names: bool,
    /// How these differ from what the operator asked for, in words.
    adjustments: Vec<String>,
}

/// What the events of one response add up to.
#[derive(Default)]
struct Received {
    reply: Reply,
    /// A block that the provider reports elsewhere than in the finish reason.
    block: Option<PolicyBlock>,
    /// What Gemini must be sent to go on with this reply.
    continuation_token: Option<String>,
    /// An error that the server reports inside a response.
    error: Option<Value>,
    /// The body is one whole JSON value, or the stream has had its closing event.
    has_clean_end: bool,
    /// The model may be thinking in private, and so show no sign of work.
    is_thinking: bool,
    is_from_ollama: bool,
}

/// One provider's way of asking and answering.
trait Protocol: Sync {
    /// The provider's own address.
    fn host(&self) -> &'static str;

    /// What follows a bare host, such as `/v1`.
    fn version_path(&self) -> &'static str;

    /// What follows the version.
    fn path(&self, model: &str, options: &RequestOptions) -> String;

    fn body(&self, model: &str, options: &RequestOptions, prompt: &Conversation) -> Value;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;

    /// Takes in one event of a stream, or a whole body.
    fn read(&self, event: &Value, received: &mut Received);
}

impl Default for Transport {
    fn default() -> Self {
        Self {
            base_url: None,
            concurrency: 8,
            rate: None,
            retries: 5,
            // A reasoning model may think for many minutes before it sends anything.
            timeout: Duration::from_secs(1800),
            stream: true,
            complete_reasons: Vec::new(),
            headers: Vec::new(),
        }
    }
}

impl Reply {
    /// All the tokens that were paid for to get it.
    pub fn tokens_spent(&self) -> Tokens {
        let mut tokens = self.tokens;
        tokens.add(self.tokens_of_failed_tries);
        tokens
    }

    /// Adds a later part of the same reply.
    fn append(&mut self, part: Self) {
        self.text += &part.text;
        self.reasoning += &part.reasoning;
        self.cut_off = part.cut_off;
        self.finish_reason = part.finish_reason;
        self.tokens.add(part.tokens);
        self.tokens_of_failed_tries.add(part.tokens_of_failed_tries);
        self.assumed_tokens.add(part.assumed_tokens);
    }
}

impl Fault {
    pub fn not_asked(cause: &str) -> Self {
        Self::of(format!("not asked, because {cause}"))
    }

    pub fn of(cause: String) -> Self {
        Self {
            cause,
            block: None,
            reply: None,
            is_rejection: false,
        }
    }
}

impl Received {
    /// Records a finish reason, if the value is one. Azure may filter a reply after it has sent `stop`, and gateways add
    /// a `stop` of their own to any stream, so a good reason gives way to a later one and a bad reason does not.
    fn note_finish_reason(&mut self, value: &Value) {
        let known = self.reply.finish_reason.as_deref();
        if !text_of(value).is_empty()
            && known.is_none_or(|known| Ending::of(known) == Ending::Complete)
        {
            self.reply.finish_reason = Some(text_of(value).to_owned());
        }
    }

    /// A number that grows whenever an event shows that the model is at work.
    fn size(&self) -> u64 {
        let reply = &self.reply;
        let bytes = reply.text.len() + reply.reasoning.len();
        reply.tokens.output.saturating_add(bytes as u64)
    }
}

impl RequestOptions {
    fn cap_name(&self) -> &'static str {
        if self.uses_newer_cap_name {
            "max_completion_tokens"
        } else {
            "max_tokens"
        }
    }
}

/// The object without its null fields and empty lists, which some servers refuse.
fn without_empty_fields(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != Value::Array(Vec::new()));
    }
    object
}

/// The text of a JSON string. Any other value has none.
fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The value of a JSON count. Any other value counts nothing.
fn count_of(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// The items of a JSON array. Any other value has none.
fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
