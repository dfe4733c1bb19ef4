//! Rewords a request by what the server said was wrong with it.

use super::Wording;
use crate::text::regex;

/// A cap of our own is not lowered past this.
const LEAST_CAP: u64 = 1024;

/// Gemini gives a bad key the status of a bad request.
pub fn is_about_the_key(message: &str) -> bool {
    regex!(r"(?i)api[ _-]?key").is_match(message)
}

/// Too long, or against the provider's policy.
pub fn is_about_the_prompt(message: &str) -> bool {
    regex!(r"(?i)context|too long|flagged|invalid_prompt|content[ _](?:policy|filter|management)")
        .is_match(message)
}

/// The largest smaller number in the message is the model's limit, unless that is the prompt's length.
pub fn lower_cap(wording: &Wording, message: &str) -> Option<u64> {
    let is_about_size = regex!(r"(?i)token|context").is_match(message);
    let cap = wording
        .sampling
        .max_tokens
        .filter(|cap| is_about_size && *cap > LEAST_CAP)?;
    let numbers = regex!(r"\b[0-9]{4,6}\b")
        .find_iter(message)
        .filter_map(|number| number.as_str().parse().ok());
    let limit = numbers
        .filter(|number: &u64| *number < cap && number.is_multiple_of(64))
        .max();
    Some(limit.unwrap_or(cap * 3 / 4).max(LEAST_CAP))
}

/// Says whether anything could be changed. Only a cap that the operator did not choose may be lowered.
pub fn adapt(wording: &mut Wording, message: &str, may_lower_cap: bool) -> bool {
    let lower = lower_cap(wording, message).filter(|_| may_lower_cap);
    let said = message
        .to_lowercase()
        .replace("topp", "top_p")
        .replace("maxoutputtokens", "max_tokens");
    let sampling = &mut wording.sampling;
    let other_cap = if wording.max_completion_tokens {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    let is_unknown =
        regex!(r"unsupported|not supported|unrecognized|unknown|unexpected|not permitted|instead")
            .is_match(&said);
    let change = match sampling.max_tokens {
        Some(_)
            if is_unknown
                && said.contains(other_cap)
                && (wording.max_completion_tokens || said.contains("max_completion_tokens"))
                && !wording.cap_renamed =>
        {
            (wording.max_completion_tokens, wording.cap_renamed) =
                (!wording.max_completion_tokens, true);
            format!("{other_cap} is refused, so the cap goes by its other name")
        }
        // Where only one of the two may be set, temperature stays.
        _ if said.contains("top_p") && sampling.top_p.take().is_some() => {
            "top_p is refused, and is not sent".to_owned()
        }
        _ if said.contains("temperature") && sampling.temperature.take().is_some() => {
            "temperature is refused, and is not sent".to_owned()
        }
        _ if said.contains("stream_options") && std::mem::take(&mut wording.stream_usage) => {
            "stream_options is refused, so tokens may go uncounted".to_owned()
        }
        _ if regex!(r"\bstream").is_match(&said) && std::mem::take(&mut wording.stream) => {
            "streaming is refused, so replies come whole".to_owned()
        }
        _ if let Some(cap) = lower.filter(|_| said.contains("max_tokens")) => {
            format!(
                "the cap comes down to {} tokens",
                sampling.max_tokens.insert(cap)
            )
        }
        _ => return false,
    };
    wording.changes.push(change);
    true
}
