//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Protocol, Reply, Wording, sparse, text};

/// The API needs a cap. A model that allows less says how much, and the cap comes down to that.
pub const CAP: u64 = 64_000;

pub struct Anthropic;

impl Protocol for Anthropic {
    fn address(&self) -> (&'static str, &'static str) {
        ("https://api.anthropic.com", "/v1")
    }

    fn request(&self, name: &str, wording: &Wording, prompt: &str) -> (String, Value) {
        let sampling = &wording.sampling;
        let thinking = sampling.thinking().map(|thinking| match thinking {
            Ok(tokens) => json!({ "type": "enabled", "budget_tokens": tokens }),
            Err(_) => json!({ "type": "adaptive" }),
        });
        let body = json!({
            "model": name,
            "messages": [{ "role": "user", "content": prompt }],
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "thinking": thinking,
            "output_config": sampling.thinking().and_then(Result::err).map(|level| json!({ "effort": level })),
            "stop_sequences": sampling.stop,
            "stream": wording.stream.then_some(true),
        });
        ("/messages".to_owned(), sparse(body))
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("x-api-key", key.to_owned()))
            .into_iter()
            .chain([("anthropic-version", "2023-06-01".to_owned())])
            .collect()
    }

    fn read(&self, event: &Value, reply: &mut Reply) -> bool {
        for block in event["content"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&event["content_block"], &event["delta"]])
        {
            reply.text += text(&block["text"]);
            reply.reasoning += text(&block["thinking"]);
        }
        // Counts are running totals.
        for usage in [&event["message"]["usage"], &event["usage"]] {
            reply.tokens.input = usage["input_tokens"].as_u64().unwrap_or(reply.tokens.input);
            reply.tokens.output = usage["output_tokens"]
                .as_u64()
                .unwrap_or(reply.tokens.output);
        }
        let reason = event["stop_reason"]
            .as_str()
            .or(event["delta"]["stop_reason"].as_str());
        reply.cut_off |= matches!(reason, Some("max_tokens" | "model_context_window_exceeded"));
        reason.is_some() || event["type"] == "message_stop"
    }
}
