//! Google's Gemini API.

use serde_json::{Value, json};

use super::{Protocol, Reply, Tokens, Wording, sparse, text};

pub struct Gemini;

impl Protocol for Gemini {
    fn address(&self) -> (&'static str, &'static str) {
        ("https://generativelanguage.googleapis.com", "/v1beta")
    }

    fn request(&self, name: &str, wording: &Wording, prompt: &str) -> (String, Value) {
        let sampling = &wording.sampling;
        let thinking = sampling.thinking().map(|thinking| match thinking {
            Ok(tokens) => json!({ "thinkingBudget": tokens }),
            Err(level) => json!({ "thinkingLevel": level }),
        });
        let config = json!({
            "temperature": sampling.temperature,
            "topP": sampling.top_p,
            "maxOutputTokens": sampling.max_tokens,
            "thinkingConfig": thinking,
            "stopSequences": sampling.stop,
        });
        let method = if wording.stream {
            "streamGenerateContent?alt=sse"
        } else {
            "generateContent"
        };
        let body = json!({ "contents": [{ "role": "user", "parts": [{ "text": prompt }] }], "generationConfig": sparse(config) });
        (
            format!("/models/{}:{method}", name.trim_start_matches("models/")),
            body,
        )
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("x-goog-api-key", key.to_owned()))
            .into_iter()
            .collect()
    }

    fn read(&self, event: &Value, reply: &mut Reply) -> bool {
        let candidate = &event["candidates"][0];
        for part in candidate["content"]["parts"]
            .as_array()
            .into_iter()
            .flatten()
        {
            *(if part["thought"] == true {
                &mut reply.reasoning
            } else {
                &mut reply.text
            }) += text(&part["text"]);
        }
        let count = |name: &str| event["usageMetadata"][name].as_u64().unwrap_or(0);
        if event["usageMetadata"].is_object() {
            reply.tokens = Tokens {
                input: count("promptTokenCount"),
                output: count("candidatesTokenCount") + count("thoughtsTokenCount"),
            };
        }
        reply.cut_off |= candidate["finishReason"] == "MAX_TOKENS";
        candidate["finishReason"].is_string() || event["promptFeedback"]["blockReason"].is_string()
    }
}
