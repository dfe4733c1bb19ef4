//! Google's Gemini API.

use std::time::Duration;

use serde_json::{Value, json};

use super::{
    Conversation, PolicyBlock, Protocol, Received, RequestOptions, Role, Thinking, Tokens,
    count_of, items_of, text_of, without_empty_fields,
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

    fn body(&self, _: &str, options: &RequestOptions, prompt: &Conversation) -> Value {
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
        let mut contents = Vec::new();
        for turn in prompt.turns() {
            let role = match turn.role {
                Role::Assistant => "model",
                _ => "user",
            };
            contents.push(json!({ "role": role, "parts": [{ "text": turn.text() }] }));
        }
        let instructions = prompt
            .instructions()
            .map(|text| json!({ "parts": [{ "text": text }] }));
        without_empty_fields(json!({
            "systemInstruction": instructions,
            "contents": contents,
            "generationConfig": without_empty_fields(config),
        }))
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        match key {
            Some(key) => vec![("x-goog-api-key", key.to_owned())],
            None => Vec::new(),
        }
    }

    fn read(&self, event: &Value, received: &mut Received) {
        let reply = &mut received.reply;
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
            let reasoning = count_of(&usage["thoughtsTokenCount"]);
            reply.tokens = Tokens {
                input: count_of(&usage["promptTokenCount"]),
                output: count_of(&usage["candidatesTokenCount"]).saturating_add(reasoning),
                cached: count_of(&usage["cachedContentTokenCount"]),
                reasoning,
            };
        }
        received.note_finish_reason(&candidate["finishReason"]);
        if candidate["finishReason"] == "CONTINUATION" {
            let token = candidate["continuationToken"].as_str();
            received.continuation_token = token.map(str::to_owned);
        }
        // A blocked prompt gets no candidate at all.
        let block_reason = &event["promptFeedback"]["blockReason"];
        if block_reason.is_string() {
            received.note_finish_reason(block_reason);
            received.block = Some(PolicyBlock::Filtered);
        }
    }
}

/// Turns a request's body into one that asks for the rest of its reply.
pub fn continue_with(body: &mut Value, token: String) {
    body["continuationToken"] = Value::String(token);
}

/// The wait that Google asks for in the body of an error, such as `"retryDelay": "37s"`. It sends no header for it.
pub fn retry_delay(body: &str) -> Option<Duration> {
    let body: Value = serde_json::from_str(body).ok()?;
    // Its streaming and OpenAI-compatible endpoints put the error in an array.
    let error = &items_of(&body).first().unwrap_or(&body)["error"];
    let delay = items_of(&error["details"])
        .iter()
        .find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
