//! Finds code that stands between tags, as some models are trained to write it, and not between fences.

use super::blocks::{Block, last_line, unindented};
use crate::text::regex;

/// A tag that has not been closed yet.
struct Opening {
    /// In lower case.
    name: String,
    start: usize,
    end: usize,
    starts_line: bool,
}

/// What stands in `[PYTHON]`, `<code>` or `<solution>`. Where that has fences of its own, they say what the code is.
pub fn blocks(reply: &str) -> Vec<Block> {
    let tags =
        regex!(r"(?i)(?:<pre>)?(?:\[(/?)(python)\]|<(/?)(code|solution|python)(?: [^<>\n]*)?>)");
    let mut blocks = Vec::new();
    let mut open: Option<Opening> = None;
    for (index, found) in tags.captures_iter(reply).enumerate() {
        let (_, [slash, name]) = found.extract();
        let span = found.get_match().range();
        let before = reply[..span.start].trim_end_matches(' ');
        let tag = Opening {
            name: name.to_lowercase(),
            start: span.start,
            end: span.end,
            starts_line: before.is_empty() || before.ends_with(['\n', '>']),
        };
        if slash.is_empty() {
            // A tag in the middle of a line of code is a part of that code.
            if tag.starts_line || open.as_ref().is_none_or(|open| !open.starts_line) {
                open = Some(tag);
            }
        } else if let Some(opening) = open.take_if(|open| open.name == tag.name) {
            let text = &reply[opening.end..span.start];
            let ends_line = regex!(r"^(?:</pre>)? *(?:\r?\n|$)").is_match(&reply[span.end..]);
            if (opening.starts_line && ends_line) || text.contains('\n') {
                blocks.push(opening.block(reply, text, span.end));
            }
        } else if index == 0 {
            // The prompt has ended with the opening tag.
            let opening = Opening { start: 0, ..tag };
            blocks.push(opening.block(reply, &reply[..span.start], span.end));
        }
    }
    if let Some(opening) = open.filter(|open| open.starts_line) {
        blocks.push(Block {
            is_closed: false,
            ..opening.block(reply, &reply[opening.end..], reply.len())
        });
    }
    blocks.retain(|block| !block.text.is_empty() && !block.text.contains("```"));
    blocks
}

impl Opening {
    fn block(&self, reply: &str, text: &str, end: usize) -> Block {
        let text = text
            .trim_start_matches(' ')
            .trim_start_matches('\n')
            .trim_end();
        let lines: Vec<&str> = text.lines().collect();
        Block {
            label: match self.name.as_str() {
                "code" | "solution" => String::new(),
                language => language.to_owned(),
            },
            lead_in: last_line(&reply[..self.start]),
            text: unindented(&lines, usize::MAX),
            is_closed: true,
            end,
        }
    }
}
