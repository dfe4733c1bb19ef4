//! What Python's `json` module writes although JSON does not allow it.

use std::borrow::Cow;

use regex::Captures;

use crate::text::regex;

/// Turns `NaN` and the infinities into `null`, and half of a surrogate pair into the replacement character.
///
/// A data frame writes `NaN` for a missing value, and a reply that was cut inside a character ends with half a pair.
pub fn made_standard(json: &str) -> Cow<'_, str> {
    // A whole string is one match, so that the word NaN inside it stays.
    regex!(r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity"#).replace_all(json, |found: &Captures| {
        if found[0].starts_with('"') {
            without_lone_surrogates(&found[0]).into_owned()
        } else {
            "null".to_owned()
        }
    })
}

pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    if !regex!(r"\\u[dD][89a-fA-F]").is_match(json) {
        return json.into();
    }
    // A whole pair and any other escape are matched too, so that neither is taken for a lone half.
    let escapes = regex!(r"(?i)\\ud[89ab]..\\ud[c-f]..|(?<lone>\\ud[89a-f]..)|\\.");
    let mend = |found: &Captures| match found.name("lone") {
        Some(_) => r"\ufffd".to_owned(),
        None => found[0].to_owned(),
    };
    escapes.replace_all(json, mend)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_what_json_forbids_is_changed() {
        let written = r#"[NaN, -Infinity, "NaN \" NaN", "\ud83d\ud83d\ude00\ude00", "\\ud83d"]"#;
        assert_eq!(
            serde_json::from_str::<Value>(&made_standard(written)).unwrap(),
            json!([
                null,
                null,
                "NaN \" NaN",
                "\u{fffd}\u{1f600}\u{fffd}",
                "\\ud83d"
            ])
        );
    }
}
