//! Small helpers that belong to no one module.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A regular expression that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*COMPILED
    }};
}
pub(crate) use regex;

/// Gives an enum that serde writes as a bare word the same spelling in `Display`.
macro_rules! display_as_serde {
    ($($kind:ty),+) => {$(
        impl std::fmt::Display for $kind {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, formatter)
            }
        }
    )+};
}
pub(crate) use display_as_serde;

/// Reads such a word back, in any letter case.
pub fn from_word<T: serde::de::DeserializeOwned>(word: &str) -> anyhow::Result<T> {
    Ok(serde_json::from_value(word.trim().to_lowercase().into())?)
}

/// The SHA-256 of the parts, in hex. Lengths are hashed too, so moving a boundary changes it.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:x}", hasher.finalize())
}

/// A number that depends on the text alone, on every machine and in every version.
pub fn number_of(text: &str) -> u64 {
    u64::from_str_radix(&digest([text])[..16], 16).unwrap_or_default()
}

/// A thread that panicked has failed the whole command already, so its poison adds nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One of our own records as compact JSON.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our records have string keys")
}

/// The fields in which two records differ, each as `name: before -> after`.
pub fn changed_fields<T: Serialize>(before: &T, after: &T) -> Vec<String> {
    fn compare(name: &str, before: &Value, after: &Value) -> Vec<String> {
        match (before, after) {
            _ if before == after => Vec::new(),
            (Value::Object(old), Value::Object(new)) => {
                let keys = old
                    .keys()
                    .chain(new.keys().filter(|key| !old.contains_key(*key)));
                keys.flat_map(|key| {
                    compare(
                        format!("{name}.{key}").trim_start_matches('.'),
                        &before[key],
                        &after[key],
                    )
                })
                .collect()
            }
            _ => vec![format!(
                "{name}: {} -> {}",
                excerpt(&before.to_string(), 60),
                excerpt(&after.to_string(), 60)
            )],
        }
    }
    let value = |record| serde_json::to_value(record).expect("our records have string keys");
    compare("", &value(before), &value(after))
}

/// At most about `limit` characters of `text`: its start and its end.
pub fn excerpt(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let head = text.char_indices().nth(limit / 2).map_or(0, |(at, _)| at);
    let tail = text
        .char_indices()
        .nth_back(limit / 2)
        .map_or(0, |(at, c)| at + c.len_utf8());
    format!("{}...{}", &text[..head], &text[tail..])
}

/// The mean of shares, from 0 to 100. `None` over none.
pub fn percent(passes: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = passes.fold((0.0, 0.0), |(sum, count), pass| (sum + pass, count + 1.0));
    (count > 0.0).then(|| 100.0 * sum / count)
}

/// "1 problem", "2 problems".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn some_of<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 5;
    let shown = names
        .iter()
        .take(SHOWN)
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ");
    if names.len() > SHOWN {
        format!("{shown} and {} more", names.len() - SHOWN)
    } else {
        shown
    }
}

/// A request that the flags cannot mean. The command exits with status 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Property tests try the same cases on every run.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn an_excerpt_keeps_both_ends_and_whole_characters() {
        assert_eq!(excerpt("åßçðé", 5), "åßçðé");
        assert_eq!(excerpt("åßçðéƒ", 4), "åß...éƒ");
    }

    /// A pattern is compiled on first use, and a rare branch may not be used for months.
    #[test]
    fn every_pattern_in_the_source_compiles() {
        let literal = Regex::new(r##"(?s)regex!\(\s*r(?:"([^"]*)"|#"(.*?)"#)"##).unwrap();
        let mut count = 0;
        for file in
            crate::files::under(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref()).unwrap()
        {
            for found in literal.captures_iter(&std::fs::read_to_string(&file).unwrap()) {
                let (_, [pattern]) = found.extract();
                Regex::new(pattern).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
                count += 1;
            }
        }
        assert!(count > 50);
    }

    #[test]
    fn a_digest_sees_boundaries() {
        assert_ne!(digest(["ab", "c"]), digest(["a", "bc"]));
    }
}
