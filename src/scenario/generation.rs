//! Generation: the statement in, a program out, graded on every test.

use serde_json::{Value, json};

use crate::language::Language;
use crate::problem::Content;

pub fn values(content: &Content, language: Language) -> Value {
    let starter_code = content.starter_in(language).unwrap_or_default();
    json!({ "title": content.title, "statement": content.statement.trim(), "starter_code": starter_code.trim_end() })
}
