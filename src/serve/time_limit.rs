//! A time limit that a request brings.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Refusal;
use crate::sandbox::Limits;
use crate::text::regex;

pub const LONGEST_SECONDS: f64 = 120.0;

/// Seconds of CPU time for each test: a number, or as TACO and CodeContests write them.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number of seconds")]
pub enum TimeLimit {
    Seconds(f64),
    /// Such as `2.0 seconds`. Of a range, the upper end counts.
    Words(String),
    Parts {
        seconds: u32,
        nanos: Option<u32>,
    },
}

impl TimeLimit {
    pub fn applied_to(&self, limits: Limits) -> Result<Limits, Refusal> {
        let seconds = match self {
            Self::Seconds(seconds) => *seconds,
            // A limit of zero in this form stands for one that the dataset does not know.
            Self::Parts {
                seconds: 0,
                nanos: None | Some(0),
            } => return Ok(limits),
            Self::Parts { seconds, nanos } => {
                f64::from(*seconds) + f64::from(nanos.unwrap_or(0)) / 1e9
            }
            Self::Words(words) => {
                let found = regex!(r"^(?:[0-9.]+ *- *)?([0-9.]+) *(?:s|secs?|seconds?)?$")
                    .captures(words.trim());
                found
                    .and_then(|found| found[1].parse().ok())
                    .unwrap_or(f64::NAN)
            }
        };
        applied(limits, seconds, "time_limit")
    }
}

/// The limits with this much CPU time, and as long again for sleeping. `field` is where the request gave it.
pub fn applied(limits: Limits, seconds: f64, field: &str) -> Result<Limits, Refusal> {
    if !(0.01..=LONGEST_SECONDS).contains(&seconds) {
        return Err(Refusal::invalid(format!(
            "{field} must be from 0.01 to {LONGEST_SECONDS} seconds"
        )));
    }
    let milliseconds = (seconds * 1000.0).round() as u64;
    Ok(Limits {
        cpu_ms: milliseconds,
        wall_ms: milliseconds,
        ..limits
    })
}
