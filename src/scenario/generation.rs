//! Generation: the statement in, a program out, graded on every test.

use serde_json::{Value, json};

use crate::problem::Content;

pub fn values(content: &Content) -> Value {
    json!({ "title": content.title, "statement": content.statement.trim(), "starter_code": content.starter_code.trim_end() })
}
