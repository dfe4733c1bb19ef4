//! Pure functions of text that every layer needs: patterns, digests, JSON, and the wording of messages.

mod digest;
mod json;
mod link;
mod message;
mod setting;

pub use digest::{digest, stable_hash};
pub(crate) use json::display_as_serde;
pub use json::{changed_fields, from_word, to_json};
pub use link::WebLink;
pub use message::{UsageError, counted, dollars, excerpt, some_of};
pub use setting::Setting;

/// A regular expression that is compiled on first use. A test compiles every one of them, so this cannot panic later.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*COMPILED
    }};
}
pub(crate) use regex;
