//! OpenAI's Responses API, which is all that some of its models serve.

use serde_json::{Value, json};

use super::openai::OpenAi;
use super::{
    Conversation, PolicyBlock, Protocol, Received, RequestOptions, Tokens, count_of, items_of,
    text_of, without_empty_fields,
};

pub struct Responses;

impl Protocol for Responses {
    fn host(&self) -> &'static str {
        OpenAi.host()
    }

    fn version_path(&self) -> &'static str {
        OpenAi.version_path()
    }

    fn path(&self, _: &str, _: &RequestOptions) -> String {
        "/responses".to_owned()
    }

    fn body(&self, model: &str, options: &RequestOptions, prompt: &Conversation) -> Value {
        let sampling = &options.sampling;
        let mut input = Vec::new();
        for message in prompt.messages() {
            input.push(json!({ "role": message.role, "content": message.text() }));
        }
        let effort = sampling.reasoning_effort.as_ref();
        without_empty_fields(json!({
            "model": model,
            "input": input,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "max_output_tokens": sampling.max_tokens,
            "reasoning": effort.map(|effort| json!({ "effort": effort })),
            // Unlike a chat, a response is kept by the provider unless it is told otherwise.
            "store": false,
            "stream": options.stream.then_some(true),
        }))
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        OpenAi.headers(key)
    }

    fn read(&self, event: &Value, received: &mut Received) {
        let delta = text_of(&event["delta"]);
        match text_of(&event["type"]) {
            "response.output_text.delta" => received.reply.text += delta,
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                received.reply.reasoning += delta;
            }
            "response.output_item.added" => {
                received.is_thinking = event["item"]["type"] == "reasoning"
            }
            "response.refusal.delta" => {
                received.reply.text += delta;
                received.block = Some(PolicyBlock::Refused);
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                read_response(&event["response"], received);
                received.has_clean_end = true;
            }
            "error" => received.error = Some(event.clone()),
            // A body that is not streamed is the response itself, and has no type.
            "" => read_response(event, received),
            _ => {}
        }
    }
}

fn read_response(response: &Value, received: &mut Received) {
    // The last event repeats the whole output, and only there can a remark be told from the answer.
    let output = items_of(&response["output"]);
    if !output.is_empty() {
        received.reply.text.clear();
        received.reply.reasoning.clear();
    }
    for item in output {
        read_item(item, received);
    }

    let usage = &response["usage"];
    received.reply.tokens = Tokens {
        input: count_of(&usage["input_tokens"]),
        output: count_of(&usage["output_tokens"]),
        cached: count_of(&usage["input_tokens_details"]["cached_tokens"]),
        reasoning: count_of(&usage["output_tokens_details"]["reasoning_tokens"]),
    };
    // The reason why a response is incomplete says more than its status does, so it goes first.
    received.note_finish_reason(&response["incomplete_details"]["reason"]);
    received.note_finish_reason(&response["status"]);
    if !response["error"].is_null() {
        received.error = Some(response["error"].clone());
    }
}

fn read_item(item: &Value, received: &mut Received) {
    let is_answer = item["type"] == "message" && item["phase"] != "commentary";
    let parts = items_of(&item["summary"])
        .iter()
        .chain(items_of(&item["content"]));
    for part in parts {
        if part["type"] == "refusal" {
            received.reply.text += text_of(&part["refusal"]);
            received.block = Some(PolicyBlock::Refused);
        } else if is_answer {
            received.reply.text += text_of(&part["text"]);
        } else {
            received.reply.reasoning += text_of(&part["text"]);
        }
    }
}
