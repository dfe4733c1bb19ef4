//! Reads a server's message about a bad request, and changes the request so that the next try may be accepted.

use reqwest::StatusCode;

use super::{PolicyBlock, RequestOptions};
use crate::text::regex;

/// A cap of our own is not lowered past this.
const LEAST_CAP: u64 = 1024;
/// Models' limits are round numbers. This tells them from the length of a prompt, which a message may also give.
const LIMITS_ARE_MULTIPLES_OF: u64 = 64;

/// Whether a refusal may blame the content of the request, and not only the key, the account or the address.
/// `server_works` says that the server has replied under these settings.
pub fn may_concern_one_prompt(status: StatusCode, message: &str, server_works: bool) -> bool {
    let status_allows_it = match status {
        StatusCode::UNAUTHORIZED => false,
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => server_works,
        // A gateway may limit what one prompt can cost.
        StatusCode::PAYMENT_REQUIRED => regex!(r"(?i)\bprompt\b").is_match(message),
        _ => status.is_client_error(),
    };
    status_allows_it && !is_about_access(message)
}

/// Whether the key, the account or the model's name is at fault. Some providers give these the status of a bad request.
fn is_about_access(message: &str) -> bool {
    let key = regex!(
        r"(?i)api[ _-]?key|\[key\]|authenticat|unauthori[sz]ed|permission[ _](?:denied|error)"
    );
    let account = regex!(r"(?i)billing|insufficient[ _](?:quota|funds|credits|balance)");
    let model = regex!(
        r"(?i)(?:invalid|unknown|no such|not a valid) model\b|model_not_found|\bmodel\b.{0,80}(?:not found|not exist)"
    );
    key.is_match(message) || account.is_match(message) || model.is_match(message)
}

/// Whether the account may spend no more. Gemini's ordinary rate limit speaks of a quota and of billing, so those words
/// alone do not count.
pub fn is_spending_limit(message: &str) -> bool {
    let limit = regex!(
        r"(?ix) insufficient_quota | spend(?:ing)?[\ _](?:limit|cap) | billing[\ _]hard[\ _]limit
        | credit[\ _]balance | credits\ are\ depleted | API\ usage\ limits | budget_exceeded | budget\ has\ been\ exceeded"
    );
    limit.is_match(message)
}

/// Whether the model is served only through OpenAI's Responses API.
pub fn calls_for_responses_api(message: &str) -> bool {
    regex!(r"(?i)v1/responses|Responses API").is_match(message)
}

/// Whether Anthropic wants to be told which workspace the key is to use.
pub fn calls_for_workspace(message: &str) -> bool {
    message.contains("anthropic-workspace-id")
}

/// Whether the prompt leaves too little room for the reply.
pub fn is_about_length(message: &str) -> bool {
    regex!(r"(?i)context|too long").is_match(message)
}

/// The block that an error reports, if it is about the provider's policy.
pub fn block_in(message: &str) -> Option<PolicyBlock> {
    let filter = regex!(
        r"(?ix) \bflagged\b | invalid_prompt | \bmoderation\b | guardrail | \bsafety\b | \brecitation\b
        | content[\ _-]?(?:policy|filter|management) | (?:usage|cyber|bio|misalignment)[\ _]polic | prohibited[\ _]content
        | data_?inspection_?failed | (?:inappropriate|sensitive|unsafe)\ content | content\ exists\ risk"
    );
    if filter.is_match(message) {
        Some(PolicyBlock::Filtered)
    } else if regex!(r"(?i)\brefusal\b").is_match(message) {
        Some(PolicyBlock::Refused)
    } else {
        None
    }
}

/// A lower cap on tokens to try: the model's limit if the message gives it, and otherwise three quarters of the present
/// cap. `None` if the message is not about size, or the cap cannot be lowered.
pub fn lower_cap(options: &RequestOptions, message: &str) -> Option<u64> {
    let cap = options.sampling.max_tokens?;
    if cap <= LEAST_CAP || !regex!(r"(?i)token|context").is_match(message) {
        return None;
    }
    let numbers = regex!(r"\b[0-9]{4,6}\b")
        .find_iter(message)
        .filter_map(|number| number.as_str().parse().ok());
    let limit = numbers
        .filter(|number: &u64| *number < cap && number.is_multiple_of(LIMITS_ARE_MULTIPLES_OF))
        .max();
    Some(limit.unwrap_or(cap * 3 / 4).max(LEAST_CAP))
}

/// Makes one change that the message calls for, and says whether there was one to make.
pub fn adapt(options: &mut RequestOptions, message: &str, may_lower_cap: bool) -> bool {
    // Gemini has its own names for two of the settings.
    let message = message
        .to_lowercase()
        .replace("topp", "top_p")
        .replace("maxoutputtokens", "max_tokens");
    let adjustment = if refuses_cap_name(options, &message) {
        let refused = options.cap_name();
        options.uses_newer_cap_name = !options.uses_newer_cap_name;
        options.has_tried_both_cap_names = true;
        format!("{refused} is refused, so the cap goes by its other name")
    } else if message.contains("top_p") && options.sampling.top_p.is_some() {
        // This comes first, so that temperature stays where only one of the two may be set.
        options.sampling.top_p = None;
        "top_p is refused, and is not sent".to_owned()
    } else if message.contains("temperature") && options.sampling.temperature.is_some() {
        options.sampling.temperature = None;
        "temperature is refused, and is not sent".to_owned()
    } else if regex!(r"\bdisplay\b").is_match(&message) && options.show_thinking {
        options.show_thinking = false;
        "display is refused, so thinking may stay hidden".to_owned()
    } else if message.contains("stream_options") && options.stream_usage {
        options.stream_usage = false;
        "stream_options is refused, so tokens may go uncounted".to_owned()
    } else if regex!(r"\bstream").is_match(&message) && options.stream {
        options.stream = false;
        "streaming is refused, so replies come whole".to_owned()
    } else if may_lower_cap
        && message.contains("max_tokens")
        // A lower cap cannot help where the cap is said to be too low for the thinking budget.
        && !message.contains("budget")
        && let Some(cap) = lower_cap(options, &message)
    {
        options.sampling.max_tokens = Some(cap);
        format!("the cap comes down to {cap} tokens")
    } else {
        return false;
    };
    options.adjustments.push(adjustment);
    true
}

/// Whether the server wants the cap under its other name. A refusal of the older name counts only if it offers the newer.
fn refuses_cap_name(options: &RequestOptions, message: &str) -> bool {
    let says_unknown =
        regex!(r"unsupported|not supported|unrecognized|unknown|unexpected|not permitted|instead");
    options.sampling.max_tokens.is_some()
        && !options.has_tried_both_cap_names
        && says_unknown.is_match(message)
        && message.contains(options.cap_name())
        && message.contains("max_completion_tokens")
}
