//! Google's Gemini API.

use serde_json::{Value, json};

use super::{
    Protocol, Reply, RequestOptions, Thinking, Tokens, items_of, text_of, without_empty_fields,
};

pub struct Gemini;

impl Protocol for Gemini {
    fn host(&self) -> &'static str {
        "https://generativelanguage.googleapis.com"
    }

    fn version_path(&self) -> &'static str {
        "/v1beta"
    }

    fn path(&self, model: &str, options: &RequestOptions) -> String {
        let method = if options.stream {
            "streamGenerateContent?alt=sse"
        } else {
            "generateContent"
        };
        format!("/models/{}:{method}", model.trim_start_matches("models/"))
    }

    fn body(&self, _: &str, options: &RequestOptions, prompt: &str) -> Value {
        let sampling = &options.sampling;
        let thinking = match sampling.thinking() {
            None => Value::Null,
            Some(Thinking::Tokens(tokens)) => json!({ "thinkingBudget": tokens }),
            Some(Thinking::Level(level)) => json!({ "thinkingLevel": level }),
        };
        let config = json!({
            "temperature": sampling.temperature,
            "topP": sampling.top_p,
            "maxOutputTokens": sampling.max_tokens,
            "thinkingConfig": thinking,
            "stopSequences": sampling.stop,
        });
        json!({
            "contents": [{ "role": "user", "parts": [{ "text": prompt }] }],
            "generationConfig": without_empty_fields(config),
        })
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        match key {
            Some(key) => vec![("x-goog-api-key", key.to_owned())],
            None => Vec::new(),
        }
    }

    fn read(&self, event: &Value, reply: &mut Reply) -> bool {
        let candidate = &event["candidates"][0];
        for part in items_of(&candidate["content"]["parts"]) {
            if part["thought"] == true {
                reply.reasoning += text_of(&part["text"]);
            } else {
                reply.text += text_of(&part["text"]);
            }
        }
        let usage = &event["usageMetadata"];
        if usage.is_object() {
            let count = |name: &str| usage[name].as_u64().unwrap_or(0);
            reply.tokens = Tokens {
                input: count("promptTokenCount"),
                output: count("candidatesTokenCount") + count("thoughtsTokenCount"),
            };
        }
        reply.cut_off |= candidate["finishReason"] == "MAX_TOKENS";
        // A blocked prompt gets no candidate at all.
        candidate["finishReason"].is_string() || event["promptFeedback"]["blockReason"].is_string()
    }
}
