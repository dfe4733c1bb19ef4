//! Our own records as JSON: writing them, comparing two of them, and spelling an enum as its JSON word.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::excerpt;

/// How many characters of a changed value are shown.
const SHOWN_CHARACTERS: usize = 60;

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

/// Reads an enum from the word that serde writes for it, in any letter case.
pub fn from_word<T: DeserializeOwned>(word: &str) -> serde_json::Result<T> {
    serde_json::from_value(word.trim().to_lowercase().into())
}

/// One of our own records as compact JSON.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our records have string keys")
}

/// The fields in which two records differ, each as `name: before -> after`. A nested field is named `outer.inner`.
pub fn changed_fields<T: Serialize>(before: &T, after: &T) -> Vec<String> {
    let as_value = |record| serde_json::to_value(record).expect("our records have string keys");
    let mut changes = Vec::new();
    collect_changes("", &as_value(before), &as_value(after), &mut changes);
    changes
}

fn collect_changes(name: &str, before: &Value, after: &Value, changes: &mut Vec<String>) {
    if before == after {
        return;
    }
    let (Value::Object(old_fields), Value::Object(new_fields)) = (before, after) else {
        changes.push(format!(
            "{name}: {} -> {}",
            excerpt(&before.to_string(), SHOWN_CHARACTERS),
            excerpt(&after.to_string(), SHOWN_CHARACTERS)
        ));
        return;
    };
    let added_keys = new_fields
        .keys()
        .filter(|key| !old_fields.contains_key(*key));
    for key in old_fields.keys().chain(added_keys) {
        let path = format!("{name}.{key}");
        collect_changes(
            path.trim_start_matches('.'),
            &before[key],
            &after[key],
            changes,
        );
    }
}
