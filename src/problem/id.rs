//! The id of a problem, which is compared without regard to letter case.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

/// LiveCodeBench's `question_id`, such as `abc301_a`, `1873_A` or `3100`.
///
/// Other tools change the letter case of ids, so two ids are equal, hash alike and sort together if they differ in
/// case alone. An id is still printed and stored as it was written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct ProblemId(String);

/// The id of something that a model is asked: a problem, or an item derived from one, such as `abc301_a-0`.
pub type ItemId = ProblemId;

impl ProblemId {
    /// The id as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The form that goes into a digest or a hash, so that those do not depend on letter case either.
    pub fn to_lowercase(&self) -> String {
        self.0.to_ascii_lowercase()
    }

    fn lowercase_bytes(&self) -> impl Iterator<Item = u8> {
        self.0.bytes().map(|byte| byte.to_ascii_lowercase())
    }
}

impl From<&str> for ProblemId {
    fn from(text: &str) -> Self {
        Self(text.trim().to_owned())
    }
}

impl From<String> for ProblemId {
    fn from(text: String) -> Self {
        Self::from(text.as_str())
    }
}

impl From<ProblemId> for String {
    fn from(id: ProblemId) -> Self {
        id.0
    }
}

impl AsRef<str> for ProblemId {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ProblemId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl PartialEq for ProblemId {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for ProblemId {}

impl Ord for ProblemId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.lowercase_bytes().cmp(other.lowercase_bytes())
    }
}

impl PartialOrd for ProblemId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for ProblemId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.to_lowercase().hash(hasher);
    }
}

/// In a schema an id is a plain string.
impl JsonSchema for ProblemId {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn letter_case_is_kept_and_never_compared() {
        let upper = ProblemId::from(" 1873_B ");
        assert_eq!(serde_json::to_string(&upper).unwrap(), "\"1873_B\"");
        assert!(HashSet::from([upper.clone()]).contains(&"1873_b".into()));
        assert!(ProblemId::from("1873_a") < upper);
    }
}
