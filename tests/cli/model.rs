//! A model on loopback. It speaks the three protocols, and refuses a request that its provider would refuse.

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use crate::common::*;
use crate::server::{Server, reply};

pub const KEY: &str = "made-up-key-0123456789";
pub const PROVIDERS: [&str; 3] = ["openai", "anthropic", "gemini"];

/// A reply that solves every [`echo`] problem.
pub const ECHO: &str = "```python\nprint(input())\n```";

pub fn echo(id: &str) -> Value {
    problem(
        id,
        &format!("Print the input of {id}."),
        &[("1", "1"), ("2", "2")],
    )
}

pub fn body(request: &Request) -> Value {
    request.body_json().unwrap()
}

pub fn prompt(request: &Request) -> String {
    let body = body(request);
    let places = [
        "/messages/0/content",
        "/contents/0/parts/0/text",
        "/input/0/content",
        "/prompt",
    ];
    text(places.iter().find_map(|place| body.pointer(place)).unwrap()).to_owned()
}

pub fn fenced(code: &str) -> String {
    format!("Here it is.\n```python\n{code}\n```")
}

pub fn says(request: &Request, answer: &str) -> ResponseTemplate {
    ends(request, answer, false)
}

/// Each reply reasons first, and counts 7 input and 5 output tokens.
pub fn ends(request: &Request, answer: &str, cut_off: bool) -> ResponseTemplate {
    let (path, body) = (request.url.path(), body(request));
    let has = |name: &str, value: &str| request.headers.get(name).is_some_and(|sent| sent == value);
    let (first, rest) = answer.split_at(answer.floor_char_boundary(answer.len() / 2));
    let thought = "```python\nprint(input(), 'a thought')\n```";
    let (is_valid, events, whole) = if path == "/v1/messages" {
        let reason = if cut_off { "max_tokens" } else { "end_turn" };
        let delta = |delta: Value| json!({ "type": "content_block_delta", "delta": delta });
        (
            has("x-api-key", KEY)
                && has("anthropic-version", "2023-06-01")
                && body["max_tokens"].is_u64(),
            vec![
                json!({ "type": "message_start", "message": { "content": [], "usage": { "input_tokens": 7, "output_tokens": 1 } } }),
                delta(json!({ "type": "thinking_delta", "thinking": thought })),
                json!({ "type": "ping" }),
                delta(json!({ "type": "text_delta", "text": first })),
                delta(json!({ "type": "text_delta", "text": rest })),
                json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 5 } }),
                json!({ "type": "message_stop" }),
            ],
            json!({
                "content": [{ "type": "thinking", "thinking": thought }, { "type": "text", "text": answer }],
                "stop_reason": reason, "usage": { "input_tokens": 7, "output_tokens": 5 },
            }),
        )
    } else if path.starts_with("/v1beta/models/") {
        let last = |parts: Value| {
            json!({
                "candidates": [{ "content": { "parts": parts }, "finishReason": if cut_off { "MAX_TOKENS" } else { "STOP" } }],
                "usageMetadata": { "promptTokenCount": 7, "candidatesTokenCount": 3, "thoughtsTokenCount": 2 },
            })
        };
        let start = json!({ "candidates": [{ "content": { "parts": [{ "text": first }] } }] });
        let thought = json!({ "text": thought, "thought": true });
        (
            has("x-goog-api-key", KEY),
            vec![start, last(json!([{ "text": rest }, thought]))],
            last(json!([{ "text": answer }, thought])),
        )
    } else {
        let reason = if cut_off { "length" } else { "stop" };
        let usage = json!({ "prompt_tokens": 7, "completion_tokens": 5 });
        let choice = |field: &str, text: &str, reason: Option<&str>| match path {
            "/v1/completions" => json!([{ "text": text, "finish_reason": reason }]),
            _ => {
                json!([{ field: { "content": text, "reasoning_content": thought }, "finish_reason": reason }])
            }
        };
        let mut events = vec![
            json!({ "choices": choice("delta", first, None) }),
            json!({ "choices": choice("delta", rest, Some(reason)) }),
        ];
        events.extend(
            (body["stream_options"]["include_usage"] == true)
                .then(|| json!({ "choices": [], "usage": usage })),
        );
        (
            has("authorization", &format!("Bearer {KEY}"))
                && matches!(path, "/v1/completions" | "/v1/chat/completions"),
            events,
            json!({ "choices": choice("message", answer, Some(reason)), "usage": usage }),
        )
    };
    if !is_valid {
        return reply(401, format!("{path} does not take {:?}", request.headers));
    }
    if body["stream"] == true || request.url.query() == Some("alt=sse") {
        return reply(
            200,
            events
                .iter()
                .map(|event| format!("event: part\r\ndata: {event}\r\n\r\n"))
                .collect::<String>(),
        );
    }
    reply(200, whole.to_string())
}

impl Bench {
    /// A bench whose release v1 has so many [`echo`] problems, named p00, p01 and so on.
    pub fn of_echoes(count: usize) -> Self {
        let problems: Vec<Value> = (0..count).map(|n| echo(&format!("p{n:02}"))).collect();
        let bench = Self::holding(&problems);
        bench.ok("release create");
        bench
    }

    /// Starts a model, and gives this bench its keys.
    pub fn model(
        &mut self,
        answer: impl Fn(&Request, usize) -> ResponseTemplate + Send + Sync + 'static,
    ) -> Server {
        self.env.extend(PROVIDERS.map(|provider| {
            (
                format!("{}_API_KEY", provider.to_uppercase()),
                KEY.to_owned(),
            )
        }));
        Server::start(answer)
    }
}

impl Server {
    pub fn flags(&self, provider: &str) -> String {
        format!("--model {provider}/org/tiny --base-url {}", self.url)
    }
}
