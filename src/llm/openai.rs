//! OpenAI's chat and completions endpoints, which vLLM, SGLang, Ollama, llama.cpp and OpenRouter also serve.

use serde_json::{Value, json};

use super::{
    Conversation, Ending, PolicyBlock, Protocol, Received, RequestOptions, Tokens, count_of,
    items_of, text_of, without_empty_fields,
};

pub struct OpenAi;

impl Protocol for OpenAi {
    fn host(&self) -> &'static str {
        "https://api.openai.com"
    }

    fn version_path(&self) -> &'static str {
        "/v1"
    }

    fn path(&self, _: &str, options: &RequestOptions) -> String {
        let path = if options.sampling.completions {
            "/completions"
        } else {
            "/chat/completions"
        };
        path.to_owned()
    }

    fn body(&self, model: &str, options: &RequestOptions, prompt: &Conversation) -> Value {
        let sampling = &options.sampling;
        let (input_name, input) = if sampling.completions {
            ("prompt", json!(prompt.text()))
        } else {
            ("messages", json!(prompt))
        };
        let asks_for_usage = options.stream && options.stream_usage;
        without_empty_fields(json!({
            "model": model,
            input_name: input,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            options.cap_name(): sampling.max_tokens,
            "reasoning_effort": sampling.reasoning_effort,
            "stop": sampling.stop,
            "stream": options.stream.then_some(true),
            "stream_options": asks_for_usage.then(|| json!({ "include_usage": true })),
        }))
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        match key {
            Some(key) => vec![("authorization", format!("Bearer {key}"))],
            None => Vec::new(),
        }
    }

    fn read(&self, event: &Value, received: &mut Received) {
        let reply = &mut received.reply;
        let choice = &event["choices"][0];
        let message = if choice["delta"].is_object() {
            &choice["delta"]
        } else {
            &choice["message"]
        };

        // The completions endpoint has `text`. A chat's content is a string, or on some servers a list of parts.
        reply.text += text_of(&choice["text"]);
        reply.text += text_of(&message["content"]);
        for part in items_of(&message["content"]) {
            if matches!(text_of(&part["type"]), "thinking" | "reasoning") {
                reply.reasoning += &thought_in(part);
            } else {
                reply.text += text_of(&part["text"]);
            }
        }
        // Servers differ on the name of this field, and some send both with the same text.
        reply.reasoning += message["reasoning_content"]
            .as_str()
            .unwrap_or(text_of(&message["reasoning"]));

        let usage = &event["usage"];
        if let (Some(input), Some(output)) = (
            usage["prompt_tokens"].as_u64(),
            usage["completion_tokens"].as_u64(),
        ) {
            reply.tokens = tokens_in(usage, input, output);
        }
        // A refusal's own field is all that marks it. Its finish reason is `stop`.
        let refusal = text_of(&message["refusal"]);
        if !refusal.is_empty() {
            reply.text += refusal;
            received.block = Some(PolicyBlock::Refused);
        }
        // OpenRouter has only five reasons, and gives the provider's own, which is more exact, beside them.
        let native_reason = &choice["native_finish_reason"];
        if matches!(
            Ending::of(text_of(native_reason)),
            Ending::CutOff | Ending::Blocked(_)
        ) {
            received.note_finish_reason(native_reason);
        }
        received.note_finish_reason(&choice["finish_reason"]);
        received.is_from_ollama |= event["system_fingerprint"] == "fp_ollama";
    }
}

fn tokens_in(usage: &Value, input: u64, output: u64) -> Tokens {
    // DeepSeek has a name of its own for the cached part.
    let cached = count_of(&usage["prompt_tokens_details"]["cached_tokens"])
        .max(count_of(&usage["prompt_cache_hit_tokens"]));
    // Some servers bill reasoning as output, but show it only in the total.
    let total_output = count_of(&usage["total_tokens"]).saturating_sub(input);
    Tokens {
        input,
        output: output.max(total_output),
        cached,
        reasoning: count_of(&usage["completion_tokens_details"]["reasoning_tokens"]),
    }
}

/// The text of a part that holds reasoning. Mistral puts it in a list of further parts.
fn thought_in(part: &Value) -> String {
    let mut thought = format!("{}{}", text_of(&part["text"]), text_of(&part["thinking"]));
    for inner in items_of(&part["thinking"]) {
        thought += text_of(&inner["text"]);
    }
    thought
}
