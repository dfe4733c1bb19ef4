//! Ids in other tools' JSON, which may be strings or numbers.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The text of an id that was written as a string or as a whole number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id(pub String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) if !text.trim().is_empty() => Ok(Self(text.trim().to_owned())),
            // Data frames turn a column of whole numbers into floats.
            Value::Number(number) if number.as_f64().is_some_and(|value| value.fract() == 0.0) => {
                Ok(Self(number.to_string().trim_end_matches(".0").to_owned()))
            }
            other => Err(D::Error::custom(format!(
                "an id must be a string or a whole number, not {other}"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_may_be_numbers() {
        let ids: Vec<Id> = serde_json::from_str(r#"[3100, 3100.0, " 3100 "]"#).unwrap();
        assert!(ids.iter().all(|id| id.0 == "3100"));
        assert!(serde_json::from_str::<Id>("3.5").is_err());
    }
}
