//! Parses the reply of `/data/submitSource`: one submission's code, and the tests that it ran.

use serde_json::Value;

use crate::problem::{Case, is_cut};
use crate::text::regex;

pub struct Submission {
    /// The id of its problem, such as `1873_A`.
    pub problem: String,
    pub source: String,
    /// Only those that are whole.
    pub tests: Vec<Case>,
}

impl Submission {
    /// `None` if the reply is of another kind.
    pub fn read(reply: &Value) -> Option<Self> {
        let field = |name: &str| reply.get(name)?.as_str();
        let contest = regex!(r"/(?:contest|gym)/([0-9]+)/").captures(field("href")?)?;
        let index = regex!(r"^\(([A-Za-z0-9]+)\)").captures(field("problemName")?)?;
        let stated_count: usize = field("testCount")?.parse().ok()?;
        // Every test has fields of its own, so a count above the number of fields is wrong.
        let test_count = stated_count.min(reply.as_object()?.len());

        let mut tests = Vec::new();
        for number in 1..=test_count {
            if let Some(input) = whole_text(reply, &format!("input#{number}"))
                && let Some(output) = whole_text(reply, &format!("answer#{number}"))
            {
                tests.push(Case { input, output });
            }
        }
        Some(Self {
            problem: format!("{}_{}", &contest[1], &index[1]),
            source: field("source")?.to_owned(),
            tests,
        })
    }
}

/// A test's input or answer, unless it is missing or cut short.
fn whole_text(reply: &Value, field: &str) -> Option<String> {
    let text = reply.get(field)?.as_str()?;
    if text.is_empty() || is_cut(text) {
        return None;
    }
    Some(text.replace("\r\n", "\n"))
}
