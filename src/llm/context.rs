//! Notices that a server has dropped the start of a conversation to make it fit the model's context.
//!
//! Ollama does that in silence, and by default has room for only a few thousand tokens. A prompt that is too long loses its
//! start, or its first turns, and fewer tokens are then reported for it than it must have. A reply that is too long pushes
//! the prompt out while it is written, and the two then add up to more than the context. Ollama gives that size at `/api/ps`.

use std::time::Duration;

use serde_json::Value;

use super::endpoint::Endpoint;
use super::{Conversation, Fault, Reply, ReplyOrFault, Tokens, count_of, items_of, text_of};
use crate::io::http;

/// No server cuts a prompt to fewer tokens by default. A smaller count that cannot be true is a server's placeholder.
const SHORTEST_CUT_PROMPT: u64 = 1024;
/// A cut prompt fills the context or half of it, but for the few tokens that are always kept.
const KEPT_TOKENS: u64 = 5;
/// Even a statement that is full of numbers has this many bytes to a token.
const FEWEST_BYTES_FOR_A_TOKEN: usize = 2;
const LISTING_TIMEOUT: Duration = Duration::from_secs(30);
const LISTING_LIMIT: usize = 1 << 20;
const ADVICE: &str = "give the server a larger context, which for Ollama is OLLAMA_CONTEXT_LENGTH";

/// The context with which Ollama has loaded the model. `None` if it does not say.
pub async fn size_at_ollama(client: &reqwest::Client, endpoint: &Endpoint) -> Option<u64> {
    let request = endpoint.with_headers(client.get(endpoint.url("/../api/ps")));
    let response = request.timeout(LISTING_TIMEOUT).send().await.ok()?;
    let listing = http::body(response, LISTING_LIMIT).await.ok()??;
    let listing: Value = serde_json::from_str(&listing).ok()?;
    let untagged = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    let loaded = items_of(&listing["models"])
        .iter()
        .find(|loaded| untagged(text_of(&loaded["name"])) == untagged(&endpoint.model))?;
    Some(count_of(&loaded["context_length"])).filter(|size| *size > 0)
}

/// A prompt that was cut short is a fault, which any reply to it would have met. A reply that outgrew the context is only
/// marked, because asking again for the long replies alone would raise the score.
pub fn check(prompt: &Conversation, mut reply: Reply, context: Option<u64>) -> ReplyOrFault {
    let Tokens { input, output, .. } = reply.tokens;
    let loss = if is_cut_short(prompt, reply.tokens, context) {
        Some("dropped the rest")
    } else if context.is_some_and(|context| may_have_lost_turns(prompt, input, context)) {
        Some("may have had no room for its first turns")
    } else {
        None
    };
    if let Some(loss) = loss {
        let cause =
            format!("the server read only {input} tokens of the prompt, and {loss}; {ADVICE}");
        return Err(Fault {
            reply: Some(Box::new(reply)),
            is_rejection: true,
            ..Fault::of(cause)
        });
    }
    if let Some(context) = context
        && input.saturating_add(output) > context
    {
        reply.overflow = Some(format!(
            "the prompt and the reply have {} tokens, so the server dropped their start to fit its context of {context}; {ADVICE}, and make a new run",
            input.saturating_add(output)
        ));
    }
    Ok(reply)
}

fn is_cut_short(prompt: &Conversation, tokens: Tokens, context: Option<u64>) -> bool {
    let input = tokens.input;
    if let Some(context) = context
        && (input.abs_diff(context) <= KEPT_TOKENS
            || (context / 2..=context / 2 + KEPT_TOKENS).contains(&input))
    {
        return true;
    }
    // Some servers count the cached part of a prompt apart from the rest.
    input >= SHORTEST_CUT_PROMPT
        && input.saturating_add(tokens.cached) < fewest_tokens(&prompt.text())
}

/// Whole turns are dropped until the rest fits, which leaves no telling count. So it is enough that the whole may not
/// fit, and that one more turn may not have fitted.
fn may_have_lost_turns(prompt: &Conversation, input: u64, context: u64) -> bool {
    let most_tokens = |text: String| (text.len() / FEWEST_BYTES_FOR_A_TOKEN) as u64;
    let mut earlier_turns: Vec<u64> = prompt
        .turns()
        .map(|turn| most_tokens(turn.text()))
        .collect();
    earlier_turns.pop();
    most_tokens(prompt.text()) > context
        && earlier_turns
            .iter()
            .any(|turn| input.saturating_add(*turn) > context)
}

/// A word takes a token or more. Some gateways estimate a token for every four bytes, and a tenth is left for doubt.
fn fewest_tokens(text: &str) -> u64 {
    let fewest = text.split_whitespace().count().min(text.len() / 4);
    fewest as u64 * 9 / 10
}
