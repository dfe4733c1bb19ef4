//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{
    Conversation, Protocol, Received, RequestOptions, Thinking, Tokens, count_of, items_of,
    text_of, without_empty_fields,
};

pub struct Anthropic;

impl Protocol for Anthropic {
    fn host(&self) -> &'static str {
        "https://api.anthropic.com"
    }

    fn version_path(&self) -> &'static str {
        "/v1"
    }

    fn path(&self, _: &str, _: &RequestOptions) -> String {
        "/messages".to_owned()
    }

    fn body(&self, model: &str, options: &RequestOptions, prompt: &Conversation) -> Value {
        let sampling = &options.sampling;
        let (thinking, output_config) = match sampling.thinking() {
            None => (Value::Null, Value::Null),
            Some(Thinking::Tokens(tokens)) => (
                json!({ "type": "enabled", "budget_tokens": tokens }),
                Value::Null,
            ),
            Some(Thinking::Level(level)) => {
                // Newer models show nothing of their thinking unless they are asked to.
                let display = options.show_thinking.then_some("summarized");
                let thinking =
                    without_empty_fields(json!({ "type": "adaptive", "display": display }));
                (thinking, json!({ "effort": level }))
            }
        };
        let messages: Vec<Value> = prompt
            .turns()
            .map(|turn| json!({ "role": turn.role, "content": turn.content }))
            .collect();
        without_empty_fields(json!({
            "model": model,
            "system": prompt.instructions(),
            "messages": messages,
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "thinking": thinking,
            "output_config": output_config,
            "stop_sequences": sampling.stop,
            "stream": options.stream.then_some(true),
        }))
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
        if let Some(key) = key {
            headers.push(("x-api-key", key.to_owned()));
        }
        headers
    }

    fn read(&self, event: &Value, received: &mut Received) {
        let reply = &mut received.reply;
        // A whole message has a list of blocks. A stream has the start of one block, and then additions to it.
        let streamed = [&event["content_block"], &event["delta"]];
        for block in items_of(&event["content"]).iter().chain(streamed) {
            reply.text += text_of(&block["text"]);
            reply.reasoning += text_of(&block["thinking"]);
        }
        update_tokens(&mut reply.tokens, &event["message"]["usage"]);
        update_tokens(&mut reply.tokens, &event["usage"]);
        received.note_finish_reason(&event["stop_reason"]);
        received.note_finish_reason(&event["delta"]["stop_reason"]);
        received.has_clean_end |= event["type"] == "message_stop";
        match text_of(&event["type"]) {
            "message_start" => received.is_thinking = true,
            "content_block_start" => {
                received.is_thinking =
                    text_of(&event["content_block"]["type"]).contains("thinking");
            }
            _ if event["delta"]["text"].is_string() => received.is_thinking = false,
            "message_delta" => received.is_thinking = false,
            _ => {}
        }
    }
}

/// The counts are running totals, and an event may leave some out, so the highest of each stands.
fn update_tokens(tokens: &mut Tokens, usage: &Value) {
    let cached = count_of(&usage["cache_read_input_tokens"]);
    // Unlike the other providers, Anthropic counts the cache's tokens apart from the input.
    let input = count_of(&usage["input_tokens"])
        .saturating_add(count_of(&usage["cache_creation_input_tokens"]))
        .saturating_add(cached);
    let reasoning = count_of(&usage["output_tokens_details"]["thinking_tokens"]);
    tokens.input = tokens.input.max(input);
    tokens.cached = tokens.cached.max(cached);
    tokens.output = tokens.output.max(count_of(&usage["output_tokens"]));
    tokens.reasoning = tokens.reasoning.max(reasoning);
}
