//! Whole replies with every field that the providers' SDKs require.
//!
//! Each counts 1,000 input tokens, of which 400 are cached, and 300 output tokens, of which 200 are reasoning.

use serde_json::{Value, json};

pub const THOUGHT: &str = "A draft:\n```python\nprint('draft')\n```";

pub fn tokens(replies: u64) -> Value {
    json!({ "input": 1000 * replies, "output": 300 * replies, "cached": 400 * replies, "reasoning": 200 * replies })
}

/// The reply in the protocol that is served at this path.
pub fn reply_at(path: &str, answer: &str) -> Value {
    if path.ends_with("/completions") {
        chat_completion(answer)
    } else if path.ends_with("/responses") {
        response(answer)
    } else if path.contains("/messages") {
        claude_message(answer)
    } else {
        gemini_content(answer)
    }
}

fn chat_completion(answer: &str) -> Value {
    json!({
        "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "tiny",
        "choices": [{ "index": 0, "finish_reason": "stop", "message": { "role": "assistant", "content": answer } }],
        "usage": {
            "prompt_tokens": 1000, "completion_tokens": 300, "total_tokens": 1300,
            "prompt_tokens_details": { "cached_tokens": 400 }, "completion_tokens_details": { "reasoning_tokens": 200 },
        },
    })
}

pub fn response(answer: &str) -> Value {
    let message = |phase: &str, text: &str| {
        json!({
            "id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "phase": phase,
            "content": [{ "type": "output_text", "text": text, "annotations": [] }],
        })
    };
    json!({
        "id": "resp_1", "object": "response", "created_at": 1.0, "model": "tiny", "status": "completed",
        "error": null, "incomplete_details": null, "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        "output": [
            { "id": "rs_1", "type": "reasoning", "summary": [{ "type": "summary_text", "text": THOUGHT }] },
            message("commentary", "I will now answer."),
            message("final_answer", answer),
        ],
        "usage": {
            "input_tokens": 1000, "output_tokens": 300, "total_tokens": 1300,
            "input_tokens_details": { "cached_tokens": 400, "cache_write_tokens": 0 },
            "output_tokens_details": { "reasoning_tokens": 200 },
        },
    })
}

fn claude_message(answer: &str) -> Value {
    json!({
        "id": "msg_1", "type": "message", "role": "assistant", "model": "tiny", "stop_reason": "end_turn",
        "content": [{ "type": "thinking", "thinking": THOUGHT, "signature": "s" }, { "type": "text", "text": answer }],
        "usage": {
            "input_tokens": 500, "cache_creation_input_tokens": 100, "cache_read_input_tokens": 400,
            "output_tokens": 300, "output_tokens_details": { "thinking_tokens": 200 },
        },
    })
}

fn gemini_content(answer: &str) -> Value {
    let parts = json!([{ "text": THOUGHT, "thought": true }, { "text": answer }]);
    json!({
        "candidates": [{ "content": { "role": "model", "parts": parts }, "finishReason": "STOP" }],
        "usageMetadata": {
            "promptTokenCount": 1000, "cachedContentTokenCount": 400, "candidatesTokenCount": 100, "thoughtsTokenCount": 200,
        },
    })
}

/// The events of a streamed response that says `delta`, and then ends as `last` is.
pub fn response_events(delta: &str, last: &Value) -> Vec<Value> {
    let mut first = response("");
    first["status"] = json!("in_progress");
    first["output"] = json!([]);
    vec![
        json!({ "type": "response.created", "sequence_number": 0, "response": first }),
        json!({
            "type": "response.output_text.delta", "sequence_number": 1, "item_id": "msg_1",
            "output_index": 0, "content_index": 0, "logprobs": [], "delta": delta,
        }),
        json!({ "type": format!("response.{}", last["status"].as_str().unwrap()), "sequence_number": 2, "response": last }),
    ]
}

pub fn stream(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect()
}
