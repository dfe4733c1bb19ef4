//! Parses the reply of `/data/submitSource`: one submission's code, and the tests that it ran.

use serde_json::Value;

use crate::problem::Case;
use crate::text::regex;

/// The site keeps this many characters of a test, CRLF counted, and adds three dots.
const KEPT: usize = 511;

pub struct Submission {
    pub problem: String,
    pub source: String,
    /// Only those that are whole.
    pub tests: Vec<Case>,
}

/// A short grid may end in dots and be whole, so the length decides. A copy may have had its line ends changed.
pub fn is_cut(text: &str) -> bool {
    let Some(kept) = text
        .trim_end_matches(['\r', '\n'])
        .strip_suffix("...")
        .filter(|kept| kept.len() <= 4 * KEPT)
    else {
        return false;
    };
    let as_crlf = kept.replace("\r\n", "\n").replace('\n', "\r\n");
    [kept, &as_crlf]
        .iter()
        .any(|kept| kept.chars().count() == KEPT)
}

impl Submission {
    /// `None` if the reply is of another kind.
    pub fn read(reply: &Value) -> Option<Self> {
        let field = |name: &str| reply.get(name)?.as_str();
        let contest = regex!(r"/(?:contest|gym)/([0-9]+)/").captures(field("href")?)?;
        let index = regex!(r"^\(([A-Za-z0-9]+)\)").captures(field("problemName")?)?;
        let test = |number: usize| {
            let whole = |name| {
                field(&format!("{name}#{number}")).filter(|text| !text.is_empty() && !is_cut(text))
            };
            Some(Case {
                input: whole("input")?.replace("\r\n", "\n"),
                output: whole("answer")?.replace("\r\n", "\n"),
            })
        };
        let count = field("testCount")?
            .parse::<usize>()
            .ok()?
            .min(reply.as_object()?.len());
        Some(Self {
            problem: format!("{}_{}", &contest[1], &index[1]),
            source: field("source")?.to_owned(),
            tests: (1..=count).filter_map(test).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_test_is_told_from_a_grid_that_ends_in_dots() {
        let cut = format!("2\r\n{}...", "7".repeat(KEPT - 3));
        assert!(is_cut(&cut) && is_cut(&format!("{}\n", cut.replace('\r', ""))));
        assert!(!is_cut("2 3\r\n#..\r\n...") && !is_cut(&".".repeat(5000)));
    }
}
