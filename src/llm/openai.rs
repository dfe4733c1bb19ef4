//! OpenAI's chat and completions endpoints, which vLLM, SGLang, Ollama, llama.cpp and OpenRouter also serve.

use serde_json::{Value, json};

use super::{Protocol, Reply, Tokens, Wording, sparse, text};

/// The completions endpoint stops at 16 tokens unless it is given a cap.
pub const COMPLETIONS_CAP: u64 = 16_384;

pub struct OpenAi;

impl Protocol for OpenAi {
    fn address(&self) -> (&'static str, &'static str) {
        ("https://api.openai.com", "/v1")
    }

    fn request(&self, name: &str, wording: &Wording, prompt: &str) -> (String, Value) {
        let sampling = &wording.sampling;
        let cap = if wording.max_completion_tokens {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        let body = json!({
            "model": name,
            "messages": (!sampling.completions).then(|| json!([{ "role": "user", "content": prompt }])),
            "prompt": sampling.completions.then_some(prompt),
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            cap: sampling.max_tokens,
            "reasoning_effort": sampling.reasoning_effort,
            "stop": sampling.stop,
            "stream": wording.stream.then_some(true),
            "stream_options": (wording.stream && wording.stream_usage).then(|| json!({ "include_usage": true })),
        });
        (
            if sampling.completions {
                "/completions"
            } else {
                "/chat/completions"
            }
            .to_owned(),
            sparse(body),
        )
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}")))
            .into_iter()
            .collect()
    }

    fn read(&self, event: &Value, reply: &mut Reply) -> bool {
        let choice = &event["choices"][0];
        let message = if choice["delta"].is_object() {
            &choice["delta"]
        } else {
            &choice["message"]
        };
        reply
            .text
            .extend([text(&choice["text"]), text(&message["content"])]);
        reply.text.extend(
            message["content"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|part| text(&part["text"])),
        );
        reply.reasoning += message["reasoning_content"]
            .as_str()
            .unwrap_or(text(&message["reasoning"]));
        reply.cut_off |= choice["finish_reason"] == "length";
        if let Some((input, output)) = event["usage"]["prompt_tokens"]
            .as_u64()
            .zip(event["usage"]["completion_tokens"].as_u64())
        {
            reply.tokens = Tokens { input, output };
        }
        !text(&choice["finish_reason"]).is_empty() || choice["message"].is_object()
    }
}
