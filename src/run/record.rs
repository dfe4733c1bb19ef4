//! The records in a run's folder. Their field names are part of the format, and `schema/` is generated from them.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::judge::{Outcome, Verdict};
use crate::language::Language;
use crate::llm::{Conversation, PolicyBlock, Reply, Sampling};
use crate::problem::{Delivery, ItemId, Scenario, Shard, Tokens, Usage};
use crate::scenario::repair::Feedback;

pub const FORMAT: u32 = 1;

/// `run.json`: everything that decides what the answers are. A run's folder takes no other, except for more samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub format: u32,
    pub model: String,
    pub scenario: Scenario,
    pub language: Language,
    /// The model reasons before it answers, in the execution scenario.
    pub cot: bool,
    /// Null when the answers came from a file.
    pub asking: Option<Asking>,
    /// Set when the run is one part of a whole.
    pub shard: Option<Shard>,
}

/// How a model is asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Asking {
    /// The digest of the prompt's template, or of the file of messages.
    pub prompt: String,
    /// The system message that the operator gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    /// The edition of the language that the prompts name, such as `C++23`. A run that is continued keeps its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edition: Option<String>,
    /// Samples for each item. Null for repair, which has one for each program.
    pub n: Option<usize>,
    pub feedback: Option<Feedback>,
    pub sampling: Sampling,
}

/// A line of `replies.jsonl`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SavedReply {
    pub id: ItemId,
    pub sample: usize,
    /// The digest of what was asked. A reply to anything else is not used. For a reply from a file, it is the reply's own.
    #[serde(rename = "asked")]
    pub question_digest: String,
    #[serde(flatten)]
    pub reply: Reply,
    /// The server that gave it, without credentials.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// Why the reply cannot be graded. Such a reply is kept only to be read, and its sample is asked for again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// When it arrived. An older reply, or one from a file, does not record that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub received_at: Option<DateTime<Utc>>,
    /// It takes the place of a reply that was cut off under a lower cap. Only an older run has such replies.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asked_again: bool,
    /// Our label of the batch that it came from, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
}

/// A line of `sent-prompts.jsonl`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SentPrompt {
    pub id: ItemId,
    /// The same as in the replies to it.
    #[serde(rename = "asked")]
    pub question_digest: String,
    pub messages: Conversation,
}

/// A line of `results.jsonl`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GradedSample {
    pub id: ItemId,
    /// From 0.
    pub sample: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    pub answer: Answer,
}

/// One answer, and how it came about.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// The program or value that was graded.
    #[serde(rename = "answer")]
    pub text: String,
    /// Set if the program is in another language than the run's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    /// In repair: whether the program passed already, and so was kept. Null if that is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<bool>,
    /// With the id and sample, it names the reply in `replies.jsonl` that the answer is from.
    #[serde(rename = "asked", default, skip_serializing_if = "Option::is_none")]
    pub question_digest: Option<String>,
    /// What had to be changed in the request. It is not written here, because the summary gathers it.
    #[serde(skip)]
    pub adjustments: Vec<String>,
    /// The server that the reply came from. The summary gathers this too.
    #[serde(skip)]
    pub address: Option<String>,
    /// Why the reply ended, in the provider's own word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finish_reason: Option<String>,
    /// Set if the sample is a fault because of the provider's policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked: Option<PolicyBlock>,
    /// The reply ended at the cap on tokens.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    /// An earlier reply was cut off under a lower cap, and this one takes its place. Only an older run has such answers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asked_again: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// The reply came from a batch, and has that price.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub batched: bool,
    /// The verdict that the answers file itself gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed_in_file: Option<bool>,
}

/// A line of `differences.jsonl`: a sample that the answers file itself grades otherwise.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Difference<'a> {
    pub id: &'a ItemId,
    pub sample: usize,
    pub verdict: Verdict,
    pub passed_in_file: bool,
}

impl Identity {
    /// How many samples a model is asked for on each item. `None` for repair, and for answers from a file.
    pub fn samples(&self) -> Option<usize> {
        self.asking.as_ref()?.n
    }

    /// The names that the file of models may know the model by: the run's own, and then the provider's.
    pub fn model_names(&self) -> Vec<&str> {
        let mut names = vec![self.model.as_str()];
        if let Some(asking) = &self.asking {
            names.push(&asking.sampling.model);
        }
        names
    }
}

impl SavedReply {
    pub fn delivery(&self) -> Delivery {
        match self.batch {
            Some(_) => Delivery::Batch,
            None => Delivery::Ordinary,
        }
    }
}

impl GradedSample {
    /// The tokens of these samples' replies.
    pub fn usage(samples: &[Self]) -> Usage {
        let mut usage = Usage::default();
        for sample in samples {
            let delivery = if sample.answer.batched {
                Delivery::Batch
            } else {
                Delivery::Ordinary
            };
            if let Some(tokens) = sample.answer.tokens {
                usage.add(tokens, delivery, sample.passed().is_some());
            }
        }
        usage
    }

    /// `None` for a fault, which is never scored.
    pub fn passed(&self) -> Option<bool> {
        match self.outcome.verdict {
            Verdict::Fault => None,
            verdict => Some(verdict == Verdict::Accepted),
        }
    }

    /// Whether the repair worked, if one was tried.
    pub fn repaired(&self) -> Option<bool> {
        if self.answer.kept == Some(false) {
            self.passed()
        } else {
            None
        }
    }

    /// Set if the answers file has a verdict for the sample, and ours is the opposite.
    pub fn difference(&self) -> Option<Difference<'_>> {
        let passed_in_file = self.answer.passed_in_file?;
        if self.passed()? == passed_in_file {
            return None;
        }
        Some(Difference {
            id: &self.id,
            sample: self.sample,
            verdict: self.outcome.verdict,
            passed_in_file,
        })
    }
}
