//! Parses the reply of `/data/submitSource`: one submission's code, and the tests that it ran.

use serde_json::Value;

use crate::problem::Case;
use crate::text::regex;

/// The site keeps this many characters of a test, CRLF counted, and adds three dots.
const KEPT_CHARACTERS: usize = 511;

pub struct Submission {
    /// The id of its problem, such as `1873_A`.
    pub problem: String,
    pub source: String,
    /// Only those that are whole.
    pub tests: Vec<Case>,
}

/// Whether the site has cut this input or output short.
/// A small grid may end in dots and be whole, so the length decides.
pub fn is_cut(text: &str) -> bool {
    let Some(kept) = text.trim_end_matches(['\r', '\n']).strip_suffix("...") else {
        return false;
    };
    // This spares copying a large test below.
    if kept.len() > KEPT_CHARACTERS * char::MAX_LEN_UTF8 {
        return false;
    }
    // A copy of the test may have had its line ends changed.
    let with_crlf = kept.replace("\r\n", "\n").replace('\n', "\r\n");
    kept.chars().count() == KEPT_CHARACTERS || with_crlf.chars().count() == KEPT_CHARACTERS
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_test_is_told_from_a_grid_that_ends_in_dots() {
        let cut = format!("2\r\n{}...", "7".repeat(KEPT_CHARACTERS - 3));
        assert!(is_cut(&cut) && is_cut(&format!("{}\n", cut.replace('\r', ""))));
        assert!(!is_cut("2 3\r\n#..\r\n...") && !is_cut(&".".repeat(5000)));
    }
}
