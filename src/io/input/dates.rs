//! Dates as other tools and people write them.

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

const DIGITS_IN_A_YEAR: usize = 4;

/// Reads a date or time that starts with its year, or a Unix time in seconds or milliseconds.
///
/// A time with no offset is UTC. Day-first and month-first dates are refused, because they cannot be told apart.
pub fn parse_date(text: &str) -> Result<DateTime<Utc>> {
    let normalised = text
        .trim()
        .trim_end_matches(" UTC")
        .replace('/', "-")
        .replacen(' ', "T", 1);
    unix_time(&normalised)
        .or_else(|| calendar_time(&normalised))
        .with_context(|| format!("cannot read the date {text:?}: write it as YYYY-MM-DD"))
}

/// The number of digits tells seconds from milliseconds, and both from a day such as `20240310`.
fn unix_time(text: &str) -> Option<DateTime<Utc>> {
    let number = text.parse::<u64>().ok()? as i64;
    match text.len() {
        9..=10 => DateTime::from_timestamp(number, 0),
        12..=13 => DateTime::from_timestamp_millis(number),
        _ => None,
    }
}

fn calendar_time(text: &str) -> Option<DateTime<Utc>> {
    if text.bytes().take_while(u8::is_ascii_digit).count() < DIGITS_IN_A_YEAR {
        return None;
    }
    if let Ok(time) = DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M:%S%.f%#z") {
        return Some(time.to_utc());
    }
    for format in ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"] {
        if let Ok(time) = NaiveDateTime::parse_from_str(text, format) {
            return Some(time.and_utc());
        }
    }
    for format in ["%Y-%m-%d", "%Y%m%d"] {
        if let Ok(day) = NaiveDate::parse_from_str(text, format) {
            return Some(day.and_time(NaiveTime::MIN).and_utc());
        }
    }
    None
}

/// Reads the first or last day of a window of dates. A time of day other than midnight is refused.
pub fn parse_day(text: &str) -> Result<NaiveDate> {
    let time = parse_date(text)?;
    ensure!(
        time.time() == NaiveTime::MIN,
        "a window is made of whole UTC days: write YYYY-MM-DD"
    );
    Ok(time.date_naive())
}

/// Deserialises a day that is either quoted or written as a TOML date.
pub fn toml_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NaiveDate, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    let time = parse_date(&text).map_err(D::Error::custom)?;
    Ok(time.date_naive())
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
}
