//! Values that other tools spell in several ways.

use anyhow::{Result, anyhow};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// An id written as a string or as a number.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Id(pub String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) if !text.trim().is_empty() => Ok(Self(text.trim().to_owned())),
            // Data frames turn a column of whole numbers into floats.
            Value::Number(number) if number.as_f64().is_some_and(|n| n.fract() == 0.0) => {
                Ok(Self(number.to_string().trim_end_matches(".0").to_owned()))
            }
            other => Err(D::Error::custom(format!(
                "an id must be a string or a whole number, not {other}"
            ))),
        }
    }
}

/// Reads a date or time that starts with its year, or a Unix time in seconds or milliseconds.
/// A time with no offset is UTC. Day-first and month-first dates are refused, because they cannot be told apart.
pub fn parse_date(text: &str) -> Result<DateTime<Utc>> {
    let plain = text
        .trim()
        .trim_end_matches(" UTC")
        .replace('/', "-")
        .replacen(' ', "T", 1);
    let unix = || match (plain.len(), plain.parse().ok()?) {
        (9..=10, seconds) => DateTime::from_timestamp(seconds, 0),
        (12..=13, millis) => DateTime::from_timestamp_millis(millis),
        _ => None,
    };
    let zoned = || {
        DateTime::parse_from_str(&plain, "%Y-%m-%dT%H:%M:%S%.f%#z")
            .ok()
            .map(|time| time.to_utc())
    };
    let time = |format| NaiveDateTime::parse_from_str(&plain, format).ok();
    let day = |format| {
        NaiveDate::parse_from_str(&plain, format)
            .ok()
            .map(|day| day.and_time(NaiveTime::MIN))
    };
    let naive = || {
        time("%Y-%m-%dT%H:%M:%S%.f")
            .or_else(|| time("%Y-%m-%dT%H:%M"))
            .or_else(|| day("%Y-%m-%d"))
            .or_else(|| day("%Y%m%d"))
            .map(|time| time.and_utc())
    };
    let year_first = plain.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    year_first
        .then(|| unix().or_else(zoned).or_else(naive))
        .flatten()
        .ok_or_else(|| anyhow!("cannot read the date {text:?}: write it as YYYY-MM-DD"))
}

/// An end of a window, which is made of whole days.
pub fn parse_day(text: &str) -> Result<NaiveDate> {
    let time = parse_date(text)?;
    anyhow::ensure!(
        time.time() == NaiveTime::MIN,
        "a window is made of whole UTC days: write YYYY-MM-DD"
    );
    Ok(time.date_naive())
}

/// A day, quoted or written as a TOML date.
pub fn toml_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NaiveDate, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    parse_date(&text)
        .map(|date| date.date_naive())
        .map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unambiguous_dates_are_read() {
        for text in [
            "2024-03-10",
            "2024/3/10",
            "20240310",
            "2024-03-10T00:00:00",
            "2024-03-10 00:00:00.000",
            "2024-03-10T00:00:00Z",
            "2024-03-10 09:00:00+0900",
            "2024-03-09T19:00:00-05:00",
            "1710028800",
            "1710028800000",
        ] {
            assert_eq!(
                parse_date(text).unwrap().timestamp(),
                1_710_028_800,
                "{text}"
            );
        }
    }

    #[test]
    fn ambiguous_dates_are_refused() {
        for text in ["03/10/2024", "10-03-24", "2024", "45361", "2024-02-30", ""] {
            assert!(parse_date(text).is_err(), "{text}");
        }
    }

    #[test]
    fn ids_may_be_numbers() {
        let ids: Vec<Id> = serde_json::from_str(r#"[3100, 3100.0, " 3100 "]"#).unwrap();
        assert!(ids.iter().all(|id| id.0 == "3100"));
        assert!(serde_json::from_str::<Id>("3.5").is_err());
    }
}
