//! The operator's own additions to the body of each request.

use anyhow::{Result, bail};
use serde_json::Value;

use crate::text::{Setting, UsageError};

/// Where the protocols carry the prompt.
const PROMPT_FIELDS: [&str; 4] = ["messages", "prompt", "contents", "input"];
/// Where they ask for several replies at once. Gemini takes both spellings.
const COUNT_FIELDS: [&str; 5] = [
    "/n",
    "/generationConfig/candidateCount",
    "/generationConfig/candidate_count",
    "/generation_config/candidateCount",
    "/generation_config/candidate_count",
];

/// Refuses additions after which a reply would not be this model's one answer to our prompt.
pub fn check(extra: &Value, model: &str) -> Result<()> {
    let asks_for_several = COUNT_FIELDS
        .iter()
        .filter_map(|field| extra.pointer(field))
        .any(|count| !count.is_null() && *count != 1);
    let mistake = if let Some(field) = PROMPT_FIELDS
        .iter()
        .find(|field| extra.get(field).is_some())
    {
        format!(
            "would replace the {field} of every request, so no problem would be asked; {} changes the prompt",
            Setting("prompt")
        )
    } else if extra.get("model").is_some_and(|named| named != model) {
        format!(
            "names another model than {}, which would get the credit; {} sets the name in the run",
            Setting("model"),
            Setting("name")
        )
    } else if asks_for_several {
        format!(
            "asks for several replies in one, which would be mixed up; {} sets the number of samples",
            Setting("n")
        )
    } else if extra["echo"] == true {
        "sets echo, after which the prompt's own example would be graded".to_owned()
    } else {
        return Ok(());
    };
    bail!(UsageError(format!("{} {mistake}", Setting("extra_body"))))
}

/// Writes `extra` over `body`. Where both are objects, their fields are merged one by one.
pub fn merge(body: &mut Value, extra: &Value) {
    match (body, extra) {
        (Value::Object(fields), Value::Object(extra_fields)) => {
            for (name, value) in extra_fields {
                merge(fields.entry(name).or_insert(Value::Null), value);
            }
        }
        (body, extra) => *body = extra.clone(),
    }
}
